package stdlib

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/tenure/tenure/lua/internal/vm"
)

// HasOutput reports whether FlushAll may have anything to do.
func (e *Env) HasOutput() bool { return e.standard[stdout] != nil || len(e.files) > 0 }

// FlushAll writes what is buffered for every file. An error is that file's, and shows at its next use.
func (e *Env) FlushAll() { _ = e.flushAll() }

// goError words a failure of the system as Go does, and so as scripts for gopher-lua expect.
func goError(action, name string, err error) error {
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		err = number
	}
	return &fs.PathError{Op: action, Path: name, Err: err}
}

// failureOn is failure for an action on a named file. May collect.
func failureOn(s *vm.State, action, name string, err error) vm.Results {
	if !s.Gopher {
		return failure(s, err, name+": ")
	}
	return failure(s, errors.New(goError(action, name, err).Error()), "")
}

// keepArguments drops those that Lua 5.1 lacks, and gopher-lua ignores.
func keepArguments(s *vm.State, n vm.Slot) {
	if s.Gopher {
		s.SetTop(min(s.Top(), n))
	}
}
