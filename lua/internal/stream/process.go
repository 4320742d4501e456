package stream

import (
	"context"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Status is how a process ended: Lua's "exit" or "signal", and the code.
type Status struct {
	Signaled bool
	Code     int
}

// Shell runs commands with /bin/sh, or cmd on Windows. A child inherits these streams; nil is the
// null device. Flush the Files over them first. A writer that is not an os.File is written from
// another goroutine while the child runs. When the context ends, the shell is killed.
type Shell struct {
	// Stdin is a file because a child would drain any other reader, needed or not.
	Stdin          *os.File
	Stdout, Stderr io.Writer
}

// HasShell is os.execute with no command.
func HasShell() bool {
	_, err := exec.LookPath(shellPath)
	return err == nil
}

func (s Shell) command(ctx context.Context, line string) *exec.Cmd {
	cmd := shellCommand(ctx, line)
	if s.Stdin != nil {
		cmd.Stdin = s.Stdin
	}
	cmd.Stdout, cmd.Stderr = s.Stdout, s.Stderr
	// The shell's own children may hold its output open after it has gone.
	cmd.WaitDelay = 100 * time.Millisecond
	return cmd
}

// Execute is os.execute.
func (s Shell) Execute(ctx context.Context, line string) (Status, error) {
	cmd := s.command(ctx, line)
	if err := cmd.Start(); err != nil {
		return Status{}, err
	}
	return wait(cmd)
}

// Popen is io.popen, with mode "r" or "w". ctx must last as long as the File is wanted.
func (s Shell) Popen(ctx context.Context, line, mode string) (*File, error) {
	if mode != "r" && mode != "w" {
		return nil, ErrMode
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd, f := s.command(ctx, line), &File{isProcess: true}
	if mode == "r" {
		f.reader, cmd.Stdout = ours, theirs
	} else {
		ours, theirs = theirs, ours
		f.writer, cmd.Stdin = ours, theirs
	}
	// Closing a pipe loses nothing, so those errors are of no interest.
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = ours.Close() })
	f.release = func() (Status, error) {
		stop()
		_ = ours.Close()
		return wait(cmd)
	}
	return f, nil
}

func wait(cmd *exec.Cmd) (Status, error) {
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return Status{}, err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Status{Signaled: true, Code: int(status.Signal())}, nil
	}
	return Status{Code: cmd.ProcessState.ExitCode()}, nil
}
