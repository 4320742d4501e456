//go:build !windows

package stream

import (
	"context"
	"os/exec"
)

const shellPath = "/bin/sh"

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, shellPath, "-c", line)
	cmd.Args[0] = "sh"
	return cmd
}
