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

// openStored opens a file that never waits, and gives nil for any other.
func openStored(name string, flag int) (storedFile, error) {
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir(): // C opens no directory here
		return nil, syscall.EISDIR
	case err == nil && canWait(info.Mode()):
		return nil, nil
	}
	return os.OpenFile(name, flag, newFileMode)
}
