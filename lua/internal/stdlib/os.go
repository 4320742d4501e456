package stdlib

import (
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
	e := EnvOf(s)
	if len(e.files) > 0 { // as C's exit does: a host that runs no finalizers will not wait for them
		_ = block(s, e.flushAll)
	}
	if e.Exit != nil {
		e.Exit(s, exit.Code, exit.Close)
	}
	s.Abort(exit)
	return 0
}

func osRemove(s *vm.State) vm.Results {
	name := hostString(s, 1)
	if err := block(s, func() error { return os.Remove(name) }); err != nil {
		return failureOn(s, "remove", name, err)
	}
	return one(s, vm.True)
}

func osRename(s *vm.State) vm.Results {
	from, to := hostString(s, 1), hostString(s, 2)
	err := block(s, func() error { return stream.Rename(from, to) })
	if err != nil && s.Gopher {
		return failureOn(s, "rename", from+" "+to, err)
	}
	return outcome(s, vm.True, err)
}

func osTmpname(s *vm.State) vm.Results {
	var name string
	err := acquire(s, func() (err error) {
		name, err = stream.TemporaryName()
		return err
	})
	if err != nil {
		s.Errorf("unable to generate a unique filename")
	}
	return one(s, s.Strings().New(name))
}

// osSetlocale knows only the C locale.
func osSetlocale(s *vm.State) vm.Results {
	s.CheckOption(2, "all", "all", "collate", "ctype", "monetary", "numeric", "time")
	if s.Get(1) != vm.Nil {
		if name := s.Text(s.CheckString(1)); name != "" && name != "C" && name != "POSIX" {
			return one(s, vm.Nil)
		}
	}
	return one(s, s.Strings().New("C"))
}
