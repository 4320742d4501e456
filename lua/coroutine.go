package lua

import (
	"context"
	"errors"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Status is the state of a coroutine.
type Status uint8

// The statuses.
const (
	StatusSuspended Status = iota
	StatusRunning
	StatusNormal // it has resumed another
	StatusDead
)

// String gives the name that coroutine.status does.
func (st Status) String() string { return vm.Status(min(st, StatusDead)).String() }

// NewCoroutine makes a suspended coroutine that will run a function.
func (s *State) NewCoroutine(function Value) (co Value, err error) {
	if function.Type() != TypeFunction {
		return Value{}, wrongType("function", function.Type())
	}
	err = s.do(func() { co = s.wrap(s.vm.Coroutines().NewCoroutine(s.open(function))) })
	return co, err
}

// Status gives the status of a coroutine.
func (v Value) Status() (status Status, err error) {
	err = v.use(TypeThread, func(s *State, co vm.Value) { status = Status(s.vm.Coroutines().StatusOf(co)) })
	return status, err
}

// resumer takes a coroutine and its arguments, and returns what coroutine.resume does.
var resumer = vm.Builtin(vm.Native{
	Call:   func(m *vm.State) vm.Results { return m.Coroutines().Resume(m.Check(1, vm.TypeThread), int(m.Top())-1) },
	Resume: func(m *vm.State) vm.Results { return vm.Results(m.Top() - 1) },

	PassesErrorsOn: true,
	Name:           "host.resume", Title: vm.Unseen, Waits: []vm.Wait{{For: vm.AwaitsCoroutine, Slots: 1}},
})

// Resume runs a coroutine until it yields or ends, and gives the values that it yielded or returned.
// done says that it has ended, as it has after any error of its own, of ctx or of the step budget.
func (s *State) Resume(ctx context.Context, co Value, args ...Value) (results []Value, done bool, err error) {
	if co.Type() != TypeThread {
		return nil, false, wrongType("thread", co.Type())
	}
	var traceback string
	err = s.run(ctx, func() {
		m, outcome := s.vm, s.vm.Top()+1
		m.Push(m.NewFunction(resumer, 0))
		s.push(co)
		s.pushAll(args)
		m.Call(1+len(args), vm.All)
		if m.Get(outcome) == vm.False {
			traceback = m.Debug().Traceback(s.open(co), 0)
			m.PassOn(s.top())
		}
		done = m.Coroutines().StatusOf(s.open(co)) == vm.Dead
		results = s.popResults(outcome)
		m.Pop()
	})
	if err == nil {
		return results, done, nil
	}
	if e, ok := errors.AsType[*RuntimeError](err); ok && traceback != "" {
		e.Traceback = traceback
	}
	status, statusErr := co.Status()
	return nil, statusErr == nil && status == StatusDead, err
}

// CloseCoroutine closes the pending variables of a coroutine that is suspended or dead, and leaves it
// dead. As in Lua, the error is the one that had ended it, or the last from a variable.
func (s *State) CloseCoroutine(ctx context.Context, co Value) error {
	if co.Type() != TypeThread {
		return wrongType("thread", co.Type())
	}
	return s.run(ctx, func() {
		if status := s.vm.Coroutines().StatusOf(s.open(co)); status != vm.Suspended && status != vm.Dead {
			s.vm.Errorf("cannot close a %v coroutine", status)
		}
		if v, failed := s.vm.Coroutines().CloseCoroutine(s.open(co)); failed {
			s.vm.Throw(v)
		}
	})
}
