package stream

import (
	"context"
	"os/exec"
	"syscall"
)

const shellPath = "cmd.exe"

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, shellPath)
	// cmd parses its own command line, and does not undo Go's quoting of arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: shellPath + " /c " + line}
	return cmd
}
