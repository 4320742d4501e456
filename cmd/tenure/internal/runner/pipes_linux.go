package runner

import "golang.org/x/sys/unix"

// widenPipes doubles standard output and error where they are pipes. The last of a script's output
// then fits, however late its reader comes for it.
func widenPipes() {
	for _, fd := range []uintptr{uintptr(unix.Stdout), uintptr(unix.Stderr)} {
		if size, err := unix.FcntlInt(fd, unix.F_GETPIPE_SZ, 0); err == nil {
			_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 2*size) // it may be as wide as is allowed
		}
	}
}
