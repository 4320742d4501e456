package stdlib

import (
	"context"
	"fmt"
	"os"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

var osFunctions = []function{
	plain("clock", osClock),
	plain("date", osDate),
	plain("difftime", osDifftime),
	granted(GrantProcesses, "execute", osExecute),
	granted(GrantExit, "exit", osExit),
	granted(GrantEnvironment, "getenv", osGetenv),
	granted(GrantFiles, "remove", osRemove),
	granted(GrantFiles, "rename", osRename),
	plain("setlocale", osSetlocale),
	plain("time", osTime),
	granted(GrantFiles, "tmpname", osTmpname),
}

func pushOS(s *vm.State) vm.Slot { return pushLibrary(s, osFunctions, 0) }

func (e *Env) context() context.Context {
	if e.Context == nil {
		return context.Background()
	}
	return e.Context()
}

// shell flushes all output, so that a child's comes after it, and gives the streams for one.
func (e *Env) shell() stream.Shell {
	_ = e.Flush() // it is not the child's error
	for f := range e.files {
		_ = f.stream.Flush()
	}
	input, _ := e.Stdin.(*os.File)
	return stream.Shell{Stdin: input, Stdout: e.Stdout, Stderr: e.Stderr}
}

func osExecute(s *vm.State) vm.Results {
	if s.Get(1) == vm.Nil {
		return one(s, vm.Bool(stream.HasShell()))
	}
	var (
		status stream.Status
		err    error
	)
	e, line := EnvOf(s), hostString(s, 1)
	ctx := e.context()
	block(s, func() { status, err = e.shell().Execute(ctx, line) })
	return processOutcome(s, status, err)
}

// ExitError is the reason for the Abort when a script calls os.exit and the Env has no Exit.
type ExitError struct {
	Code  int
	Close bool
}

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

func osExit(s *vm.State) vm.Results {
	exit := &ExitError{Close: vm.Truthy(s.Get(2))}
	if v := s.Get(1); v == vm.False {
		exit.Code = 1
	} else if v != vm.True {
		exit.Code = int(s.OptInt(1, 0))
	}
	if e := EnvOf(s); e.Exit != nil {
		e.Exit(s, exit.Code, exit.Close)
	}
	s.Abort(exit)
	return 0
}

func osGetenv(s *vm.State) vm.Results {
	if value, ok := os.LookupEnv(hostString(s, 1)); ok {
		return one(s, s.String(value))
	}
	return one(s, vm.Nil)
}

func osRemove(s *vm.State) vm.Results {
	var err error
	name := hostString(s, 1)
	if block(s, func() { err = os.Remove(name) }); err != nil {
		return failure(s, err, name+": ")
	}
	return one(s, vm.True)
}

func osRename(s *vm.State) vm.Results {
	var err error
	from, to := hostString(s, 1), hostString(s, 2)
	block(s, func() { err = os.Rename(from, to) })
	return outcome(s, vm.True, err)
}

func osTmpname(s *vm.State) vm.Results {
	var (
		name string
		err  error
	)
	if block(s, func() { name, err = stream.TemporaryName() }); err != nil {
		s.Errorf("unable to generate a unique filename")
	}
	return one(s, s.String(name))
}

// osSetlocale knows only the C locale.
func osSetlocale(s *vm.State) vm.Results {
	s.CheckOption(2, "all", "all", "collate", "ctype", "monetary", "numeric", "time")
	if s.Get(1) != vm.Nil {
		if name := s.Text(s.CheckString(1)); name != "" && name != "C" && name != "POSIX" {
			return one(s, vm.Nil)
		}
	}
	return one(s, s.String("C"))
}
