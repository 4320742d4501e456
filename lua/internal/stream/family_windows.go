package stream

import (
	"os"
	"os/exec"
	"runtime"

	"golang.org/x/sys/windows"
)

// family is a job object, which the children of its members join. Without one, only the shells are killed.
type family struct{ job windows.Handle }

func newFamily() *family {
	job, err := windows.CreateJobObject(nil, nil)
	f := &family{job}
	if err == nil {
		runtime.AddCleanup(f, func(job windows.Handle) { _ = windows.CloseHandle(job) }, job)
	}
	return f
}

func (f *family) start(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.WithHandle(func(shell uintptr) { _ = windows.AssignProcessToJobObject(f.job, windows.Handle(shell)) })
	runtime.KeepAlive(f)
	return nil
}

func (f *family) kill([]*os.Process) {
	_ = windows.TerminateJobObject(f.job, 1)
	runtime.KeepAlive(f)
}
