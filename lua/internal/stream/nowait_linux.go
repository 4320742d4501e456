package stream

import "golang.org/x/sys/unix"

// writeWithoutWaiting fails with EAGAIN if there is no room, and otherwise where the kernel is too old.
func writeWithoutWaiting(fd int, data []byte) (int, error) {
	return unix.Pwritev2(fd, [][]byte{data}, -1, unix.RWF_NOWAIT)
}
