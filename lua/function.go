package lua

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Func is a Go function for Lua, in the form that allocates nothing. Wrap makes one from any typed
// function. The state is parked while it runs, so it may block, and may use the state and its heap.
//
// An error that it returns, or its panic, is raised in Lua as a message; if no script catches that,
// the call's error unwraps to it. A *RuntimeError raises its Value, and a *stats.Refusal Lua's
// memory error. An *ExitError ends the call.
//
// The clones of a template share its Funcs, and may run them at once.
type Func func(c Call) error

// activation is a Go function under way. It serves each later one at its depth.
type activation struct {
	state        *State
	serial       uint64 // of its scope, or 0 once it has returned
	depth, scope int
	ctx          context.Context
	args         []Value
	results      []Value
	yields       bool
	next         Func // runs after the yield
}

// Arguments past this many count against the limit, and their memory is not kept for the next call.
const manyArguments = 64

// NewFunction makes a Lua function.
func (s *State) NewFunction(f Func) (function Value, err error) {
	if f == nil {
		return Value{}, wrongType("function", TypeNil)
	}
	err = s.do(func() { function = s.wrap(s.newFunction(f)) })
	return function, err
}

// May collect.
func (s *State) newFunction(f Func) vm.Value {
	call := func(m *vm.State) vm.Results {
		if m.Top() > manyArguments {
			return ownerOf(m).invokeCharged(f)
		}
		return ownerOf(m).invoke(f)
	}
	return s.vm.NewFunction(&vm.Native{Call: call, Resume: afterYield}, 0)
}

// activate opens the scope of a Go function.
func (s *State) activate() *activation {
	if s.depth == len(s.activations) {
		s.activations = append(s.activations, &activation{state: s, depth: s.depth + 1})
	}
	a := s.activations[s.depth]
	s.depth++
	a.scope, a.ctx = s.openScope(), s.context()
	a.serial, a.results, a.yields = s.lastScope, a.results[:0], false
	return a
}

// deactivate must come before an error unwinds past the function, and so is deferred wherever one
// can be raised.
func (s *State) deactivate(a *activation) {
	a.serial, a.ctx, s.depth = 0, nil, a.depth-1
	if cap(a.args)+cap(a.results) > 4*manyArguments {
		a.args, a.results = nil, nil
	}
	if !s.broken && !s.vm.IsHeapClosed() {
		s.closeScopes(a.scope)
	}
}

func (s *State) invokeCharged(f Func) vm.Results {
	size := 2 * stats.Bytes(s.vm.Top()) * stats.Bytes(unsafe.Sizeof(Value{}))
	s.vm.Charge(size)
	defer s.vm.DropCharge(size)
	return s.invoke(f)
}

func (s *State) invoke(f Func) vm.Results {
	a, args := s.activate(), s.vm.Slots()
	if len(args) > cap(a.args) {
		a.args = make([]Value, len(args), len(args)+4)
	}
	a.args = a.args[:len(args)]
	s.wrapAll(a.args, args)
	err := s.callOut(f, Call{a, a.serial})
	if err != nil || a.yields || s.broken || s.vm.IsSpent() || s.endedContext() != nil || !s.pushQuickly(a.results) {
		return s.conclude(a, err)
	}
	n := len(a.results)
	s.deactivate(a)
	return vm.Results(n)
}

// conclude ends the call of a Go function in any way that may raise an error.
func (s *State) conclude(a *activation, err error) vm.Results {
	defer s.deactivate(a)
	m := s.vm
	if s.broken {
		m.Abort(ErrClosed)
	}
	m.Burn(0)
	s.checkContexts()
	m.SetTop(0)
	switch {
	case err != nil:
		s.raise(err)
	case a.yields:
		return s.yield(a)
	}
	s.pushAll(a.results)
	return vm.Results(len(a.results))
}

// yield leaves the continuation, or nil, in the frame's first slot.
func (s *State) yield(a *activation) vm.Results {
	next := vm.Nil
	if f := a.next; f != nil {
		a.next = nil
		next = s.newFunction(f)
	}
	s.vm.Push(next)
	s.pushAll(a.results)
	return s.vm.Yield(len(a.results))
}

func afterYield(m *vm.State) vm.Results {
	next := m.Get(1)
	if next == vm.Nil {
		return vm.Results(m.Top() - 1)
	}
	m.Insert(1, vm.Nil)
	return m.CallThen(int(m.Top())-2, vm.All)
}

// raise turns a Go function's error into Lua's.
func (s *State) raise(err error) {
	m := s.vm
	err = usable(err)
	if refusal, ok := errors.AsType[*stats.Refusal](err); ok {
		m.RaiseRefusal(refusal)
	}
	if exit, ok := errors.AsType[*ExitError](err); ok {
		m.Abort(exit)
	}
	s.lastGoError = err
	switch e := err.(type) { //nolint:errorlint // a wrapped error has a message of its own to show
	case *argumentError:
		s.lastGoError = e.err
		m.ArgError(vm.Slot(e.position), strings.TrimPrefix(fmt.Sprint(e.err), ErrWrongType.Error()+": "))
	case *RuntimeError:
		if _, dead := s.lookUp(e.Value); e.Value.state == nil && (!e.Value.IsNil() || e.isNil) || dead == nil {
			s.lastGoError = e.cause
			m.Throw(s.open(e.Value))
		}
	}
	m.Errorf("%v", err)
}

// raised is the panic with which a Check method leaves a Go function.
type raised struct{ err error }

type argumentError struct {
	position int
	err      error
}

func (e *argumentError) Error() string {
	return fmt.Sprintf("bad argument #%d (%v)", e.position, e.err)
}
func (e *argumentError) Unwrap() error { return e.err }

// Preload makes a module that is written in Go. The first require of the name calls loader, and
// gives its first result.
func (s *State) Preload(name string, loader Func) error {
	if loader == nil {
		return wrongType("function", TypeNil)
	}
	return s.do(func() {
		function := s.newFunction(loader)
		preload := s.vm.RawGetField(s.vm.Registry(), stdlib.PreloadKey)
		if !s.vm.IsTable(preload) { // only the debug library can do that
			s.vm.Abort(wrongType("table of loaders", types[s.vm.Type(preload)]))
		}
		s.vm.RawSetField(preload, name, function)
	})
}
