//go:build unix

package stream

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

const shellPath = "/bin/sh"

func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command(shellPath, "-c", line)
	cmd.Args[0] = "sh"
	return cmd
}

// Rename is C's rename. Unlike os.Rename, it lets a directory replace an empty one.
func Rename(from, to string) error { return syscall.Rename(from, to) }

// openWithoutPolling is os.OpenFile for a file that never waits. That would try to add it to Go's poller, in
// five calls on the system.
func openWithoutPolling(name string, flag int) (*os.File, error) {
	for {
		fd, err := syscall.Open(name, flag|syscall.O_CLOEXEC, newFileMode)
		if err == nil {
			return os.NewFile(uintptr(fd), name), nil
		} else if !errors.Is(err, syscall.EINTR) {
			return nil, &os.PathError{Op: "open", Path: name, Err: err}
		}
	}
}
