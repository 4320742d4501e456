package stdlib

import (
	"errors"
	"syscall"

	"github.com/tenure/tenure/lua/internal/stream"
	"github.com/tenure/tenure/lua/internal/vm"
)

// A call that may wait runs with the state parked. A script never sees the error of one that was
// stopped: heed raises the interrupt, or aborts, or else a read restarts. The functions named try leave that to their caller,
// which has something to put right first. All may collect.

// systemCallCost is the steps that a call on the system or on the host is taken to be.
const systemCallCost = 256

func tryBlock(s *vm.State, call func() error) (err error) {
	s.Burn(systemCallCost)
	EnvOf(s).systemCalls++
	s.Blocking(func() { err = call() })
	return err
}

func block(s *vm.State, call func() error) error { return heed(s, tryBlock(s, call)) }

// heed gives err, unless the script has been told to stop.
func heed(s *vm.State, err error) error {
	if err != nil && EnvOf(s).stop() != stream.Proceed {
		s.Blocking(s.Interrupt) // which ends the slice of fuel
		s.Burn(0)
	}
	return err
}

// tryAcquire is tryBlock for a call that needs descriptors. Files that are garbage may hold some.
func tryAcquire(s *vm.State, call func() error) error {
	err := tryBlock(s, call)
	if (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)) && !s.Collector().InFinalizer() {
		s.Collector().CollectAll()
		err = tryBlock(s, call)
	}
	return err
}

func acquire(s *vm.State, call func() error) error { return heed(s, tryAcquire(s, call)) }

func (f *file) tryBlock(s *vm.State, call func() error) error {
	e, canRestart := EnvOf(s), s.Tasks().CanRestart()
	return tryBlock(s, func() error {
		if out := e.standard[stdout]; f.follows && out != nil {
			_ = out.stream.Flush() // it is not this call's error
		}
		e.mayPause = canRestart
		defer func() { e.mayPause = false }()
		return call()
	})
}

func (f *file) block(s *vm.State, call func() error) error { return heed(s, f.tryBlock(s, call)) }
