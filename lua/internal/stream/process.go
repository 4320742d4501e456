package stream

import (
	"errors"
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
// another goroutine while the child runs.
type Shell struct {
	// Stdin is a file because a child would drain any other reader, needed or not.
	Stdin          *os.File
	Stdout, Stderr io.Writer
	// Variables are added to the environment, each as NAME=VALUE.
	Variables []string
	Job       *Job
	Watch     Watch
}

// HasShell is os.execute with no command.
func HasShell() bool {
	_, err := exec.LookPath(shellPath)
	return err == nil
}

func (s Shell) command(line string) *exec.Cmd {
	cmd := shellCommand(line)
	if s.Stdin != nil {
		cmd.Stdin = s.Stdin
	}
	cmd.Stdout, cmd.Stderr, cmd.Env = s.Stdout, s.Stderr, append(os.Environ(), s.Variables...)
	// The shell's own children may hold its output open after it has gone.
	cmd.WaitDelay = 100 * time.Millisecond
	return cmd
}

// Execute is os.execute. If its wait is stopped, the command is killed, or soon will be with its Job.
func (s Shell) Execute(line string) (Status, error) {
	p := &process{cmd: s.command(line)}
	if err := s.Job.start(p); err != nil {
		return Status{}, err
	}
	status, err := s.wait(p)
	if errors.Is(err, ErrStopped) && !s.Job.HasExpired() { // the context of a call further out has ended
		newFamily().kill([]*os.Process{p.cmd.Process}) // not the Job's, which has other members
		p.kill()
		s.Job.remove(p)
	}
	return status, err
}

// Popen is io.popen, with mode "r" or "w". Where the system HasTextMode, "b" or "t" may follow.
func (s Shell) Popen(line, mode string) (*File, error) {
	isText := HasTextMode
	if HasTextMode && len(mode) == 2 && (mode[1] == 'b' || mode[1] == 't') {
		mode, isText = mode[:1], mode[1] == 't'
	}
	if mode != "r" && mode != "w" {
		return nil, ErrMode
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p, f := &process{cmd: s.command(line)}, &File{isProcess: true, isText: isText}
	if mode == "r" {
		f.reader, p.cmd.Stdout = s.Watch.Reader(ours), theirs
	} else {
		ours, theirs = theirs, ours
		f.writer, p.cmd.Stdin, p.input = s.Watch.Writer(ours), theirs, f
	}
	// Closing a pipe loses nothing, so those errors are of no interest.
	p.pipe = ours
	err = s.Job.start(p)
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	f.release = func() (Status, error) {
		_ = ours.Close()
		return s.wait(p)
	}
	return f, nil
}

// wait takes p out of its job, unless it is stopped. A script never sees the status of a process
// that was killed because its own call is ending.
func (s Shell) wait(p *process) (Status, error) {
	if s.Watch.await(p.done, Cancel) != nil || s.Watch() == Cancel {
		return Status{}, ErrStopped
	}
	s.Job.remove(p)
	return p.status, p.err
}

// process is a shell that was started.
type process struct {
	cmd     *exec.Cmd
	pipe    *os.File // our end, for Popen
	input   *File    // the File that writes to it, if any
	unwatch func() bool

	done   chan struct{} // closed once the rest is set
	status Status
	err    error
}

func (p *process) reap() {
	defer close(p.done)
	if err := p.cmd.Wait(); p.cmd.ProcessState == nil {
		p.err = err
	} else if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		p.status = Status{Signaled: true, Code: int(status.Signal())}
	} else {
		p.status = Status{Code: p.cmd.ProcessState.ExitCode()}
	}
}

// kill waits for the shell to go, so that it no longer writes to the host's writers.
func (p *process) kill() {
	if !errors.Is(p.cmd.Process.Kill(), os.ErrPermission) {
		<-p.done
	}
}

func (p *process) isRunning() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}
