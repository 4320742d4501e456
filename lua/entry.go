package lua

import (
	"runtime/debug"
	"time"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Every use of the machine takes three steps: it takes the thread's lock, unparks the thread, and runs in a
// TryAsHost. Within that, a mistake of the host's is an Abort with the named error.
//
// While the host's own code runs, the state is parked and unlocked, so that the code can use it.
// Another goroutine may slip in then. Its calls nest inside like any others, since whoever must
// get the state back waits until the depth is its own again.

func (s *State) enter() error {
	if s == nil || s.vm == nil {
		return ErrClosed
	}
	if !s.thread.TryLockAndUnpark() {
		if err := s.enterSlowly(); err != nil {
			return err
		}
	} else if s.broken || s.closed {
		s.thread.ParkAndUnlock()
		return ErrClosed
	}
	if s.vm.Follow(); s.scopeDue {
		s.openDueScope()
	}
	return nil
}

func (s *State) enterSlowly() error {
	if !s.thread.TryLock() {
		return ErrBusy
	}
	err := s.unpark()
	if err != nil {
		s.thread.Unlock()
	}
	return err
}

func (s *State) unpark() error {
	if s.closed || s.broken || s.vm.IsHeapClosed() {
		return ErrClosed
	}
	return s.vm.Enter()
}

// leave is deferred. A panic or a Goexit leaves the machine halfway, and fit only for Close.
func (s *State) leave(returned *bool) {
	if !*returned {
		s.broken = true
		s.vm.ForgetTry()
	}
	s.vm.LeaveAndUnlock()
}

// do runs body, which runs no script.
func (s *State) do(body func()) error {
	if err := s.enter(); err != nil {
		return err
	}
	returned := false
	defer s.leave(&returned)
	err := s.try(nil, body)
	returned = true
	return err
}

func (s *State) try(handler func(*vm.State, vm.Value) vm.Value, body func()) error {
	if failure := s.vm.TryAsHost(handler, body); failure != nil {
		return s.errorFor(failure)
	}
	return nil
}

// reclaim waits until the state is free and at most depth Go functions are under way.
func (s *State) reclaim(depth int) {
	for {
		if s.thread.TryLock() {
			if s.depth <= depth || s.broken {
				return
			}
			s.thread.Unlock()
		}
		time.Sleep(50 * time.Microsecond)
	}
}

// callOut runs the host's code, and gives its error or its panic. The caller must then check that
// the state is not broken. May collect.
func (s *State) callOut(f Func, c Call) (err error) {
	depth, returned := s.depth, false
	s.vm.LeaveAndUnlock()
	defer func() {
		if !returned {
			err = errorForPanic(recover())
			s.comeBack(depth)
		}
	}()
	err = f(c)
	returned = true
	if !s.thread.TryLockAndUnpark() {
		s.comeBack(depth)
	} else if s.depth > depth {
		s.thread.ParkAndUnlock()
		s.comeBack(depth)
	}
	if s.scopeDue = false; !s.broken {
		s.vm.Follow()
	}
	return err
}

// comeBack waits for the state, after the host's code.
func (s *State) comeBack(depth int) {
	s.reclaim(depth)
	s.scopeDue = false
	s.broken = s.vm.IsHeapClosed() || s.vm.Enter() != nil || s.broken
}

func errorForPanic(panicked any) error {
	if r, ok := panicked.(raised); ok {
		return r.err
	}
	return &PanicError{Value: panicked, Stack: string(debug.Stack())}
}
