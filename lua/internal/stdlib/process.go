package stdlib

import (
	"context"
	"maps"
	"os"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// job gives the job of the call under way.
func (e *Env) job() *stream.Job {
	ctx := context.Background()
	if e.Context != nil {
		ctx = e.Context()
	}
	if e.jobs == nil {
		e.jobs = map[<-chan struct{}]*stream.Job{}
	}
	if e.jobs[ctx.Done()] == nil {
		maps.DeleteFunc(e.jobs, func(_ <-chan struct{}, job *stream.Job) bool { return job.HasExpired() })
		e.jobs[ctx.Done()] = stream.NewJob(ctx)
	}
	return e.jobs[ctx.Done()]
}

// EndProcesses ends all that was started under a context which has ended. May collect.
func EndProcesses(s *vm.State, ctx context.Context) {
	e := EnvOf(s)
	if job := e.jobs[ctx.Done()]; job != nil {
		delete(e.jobs, ctx.Done())
		s.Blocking(func() { e.watching(neverStop, job.End) })
	}
}

// shellOf gives the shell for a child of the call under way.
func shellOf(s *vm.State) stream.Shell {
	e := EnvOf(s)
	input, _ := e.Stdin.(*os.File)
	return stream.Shell{Stdin: input, Stdout: e.Stdout, Stderr: e.Stderr, Variables: ownVariables(s), Job: e.job(), Watch: e.stop}
}

func osExecute(s *vm.State) vm.Results {
	if s.Get(1) == vm.Nil {
		if s.Compat {
			return one(s, oneIf(stream.HasShell()))
		}
		return one(s, vm.Bool(stream.HasShell()))
	}
	var status stream.Status
	e, line, shell := EnvOf(s), hostString(s, 1), shellOf(s)
	err := acquire(s, func() (err error) {
		if err = e.flushAll(); err == nil { // so that the child's output comes after ours
			status, err = shell.Execute(line)
		}
		return err
	})
	if s.Compat {
		return one(s, oneIf(err != nil || status != stream.Status{}))
	}
	return processOutcome(s, status, err)
}

func oneIf(condition bool) vm.Value {
	if condition {
		return vm.SmallInt(1)
	}
	return vm.SmallInt(0)
}

func ioPopen(s *vm.State) vm.Results {
	e, shell := EnvOf(s), shellOf(s)
	return openWithMode(s, func(line, mode string) (*stream.File, error) {
		if err := e.flushAll(); err != nil {
			return nil, err
		}
		return shell.Popen(line, mode)
	})
}

// processOutcome returns how a process ended: in compat mode, as gopher-lua's close does. May collect.
func processOutcome(s *vm.State, status stream.Status, err error) vm.Results {
	switch {
	case err != nil:
		return failure(s, err, "")
	case s.Compat && status.Signaled:
		return one(s, vm.SmallInt(-1))
	case s.Compat:
		return one(s, vm.SmallInt(status.Code))
	}
	succeeded, how := vm.Nil, "exit"
	if status.Signaled {
		how = "signal"
	} else if status.Code == 0 {
		succeeded = vm.True
	}
	s.Push(succeeded)
	s.Push(s.Strings().New(how))
	s.Push(vm.SmallInt(status.Code))
	return 3
}
