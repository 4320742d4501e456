package stream

import (
	"os"
	"os/exec"
	"syscall"
)

const shellPath = "cmd.exe"

func shellCommand(line string) *exec.Cmd {
	cmd := exec.Command(shellPath)
	// cmd parses its own command line, and does not undo Go's quoting of arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: shellPath + " /c " + line}
	return cmd
}

// Rename is C's rename, but that it replaces a file, as it does on other systems.
func Rename(from, to string) error { return os.Rename(from, to) }

func openWithoutPolling(name string, flag int) (*os.File, error) {
	return os.OpenFile(name, flag, newFileMode)
}
