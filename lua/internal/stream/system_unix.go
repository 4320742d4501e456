//go:build unix

package stream

import (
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
