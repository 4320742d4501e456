package lua

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// activation is a Go function under way. It serves each later one at its depth.
//
// A call that passes and returns only numbers stores no Go pointer, and opens no scope unless the
// function uses its state.
type activation struct {
	state  *State
	serial uint64 // 0 once the function has returned
	depth  int
	scope  int // 0 until it has one

	bare    []vm.Value // the arguments; one that is a reference is stale, and its Value is in objects
	objects []Value

	ending  ending
	result  vm.Value // if ending is returnsBare
	results []Value
	next    Func // runs after the yield

	ctx     context.Context
	canEnd  bool   // a context under way may end
	version uint64 // State.callsVersion, when those two were found
}

// ending is how a Go function gives its results.
type ending uint8

const (
	returnsNothing ending = iota
	returnsBare
	returnsValues
	yieldsValues
	suspendsTask
)

// Arguments past this many count against the limit, and their memory is not kept for the next call.
const manyArguments = 64

func (s *State) prepareActivation() *activation {
	if s.depth == len(s.activations) {
		s.activations = append(s.activations, &activation{state: s, depth: s.depth + 1})
	}
	a := s.activations[s.depth]
	a.ctx, a.canEnd, a.version = s.context(), s.canAnyContextEnd(), s.callsVersion
	return a
}

func (s *State) activate(a *activation) {
	s.depth++
	s.lastScope++
	a.serial, a.scope, a.ending, s.scopeDue = s.lastScope, 0, returnsNothing, true
}

// openDueScope opens the scope of the innermost Go function.
func (s *State) openDueScope() {
	s.scopeDue, s.activations[s.depth-1].scope = false, s.openScope()
}

// deactivate must come before an error unwinds past the function, and so is deferred wherever one
// can be raised.
func (s *State) deactivate(a *activation) {
	if a.serial, s.depth = 0, a.depth-1; a.scope != 0 {
		s.closeScopeOf(a)
	}
}

func (s *State) closeScopeOf(a *activation) {
	if !s.broken && !s.vm.IsHeapClosed() {
		s.closeScopes(a.scope)
	}
}

// prepareAndInvoke is invoke for an activation that is out of date, or has no room for the arguments.
func (s *State) prepareAndInvoke(f Func) vm.Results {
	a, n := s.prepareActivation(), int(s.vm.Top())
	if n > manyArguments {
		size := 2 * stats.Bytes(n) * stats.Bytes(unsafe.Sizeof(Value{}))
		s.vm.Charge(size)
		defer s.vm.DropCharge(size)
		defer func() { a.bare, a.objects = nil, nil }()
	}
	if n > cap(a.bare) {
		a.bare, a.objects = make([]vm.Value, n), make([]Value, n)
	}
	return s.invoke(f)
}

func (s *State) invoke(f Func) vm.Results {
	if uint(s.depth) >= uint(len(s.activations)) {
		return s.prepareAndInvoke(f)
	}
	a, n := s.activations[s.depth], uint(s.vm.Top())
	if a.version != s.callsVersion || n > uint(cap(a.bare)) {
		return s.prepareAndInvoke(f)
	}
	a.bare = a.bare[:n]
	s.activate(a)
	bare, hasObjects := a.bare, false
	for i := range bare {
		v := s.vm.Argument(i)
		if bare[i] = v; v.IsRef() {
			hasObjects = true
		}
	}
	if hasObjects {
		s.wrapObjects(a)
	}
	err := s.callOut(f, Call{a, a.serial})
	if err != nil || a.ending > returnsBare || s.broken || s.vm.IsSpent() || a.canEnd && s.endedContext() != nil {
		return s.conclude(a, err)
	}
	if s.deactivate(a); a.ending == returnsNothing {
		return 0
	}
	s.vm.Push(a.result)
	return 1
}

func (s *State) wrapObjects(a *activation) {
	s.openDueScope()
	for i, v := range a.bare {
		if v.IsRef() {
			a.objects[i] = s.wrapOther(v)
		}
	}
}

// argument touches nothing that changes but the activation, since the state is parked.
func (a *activation) argument(i int) Value {
	switch v := a.bare[i]; {
	case v.IsRef():
		return a.objects[i]
	case v.IsInt():
		return a.state.adopt(Int(v.Int()))
	case v.IsFloat():
		return a.state.adopt(heldFloat(v.Float()))
	case v.IsImmediate():
		return Value{word: uint64(v), place: placeOf(TypeUserdata, formBits, 0, 0)}
	case v != vm.Nil:
		return a.state.adopt(Bool(v == vm.True))
	}
	return Value{}
}

// conclude ends the call of a Go function in any way that may raise an error.
func (s *State) conclude(a *activation, err error) vm.Results {
	defer s.deactivate(a)
	m, results := s.vm, a.results
	if cap(results) > manyArguments {
		a.results = nil
	}
	if s.broken {
		if cause, ok := errors.AsType[*PanicError](err); ok {
			m.Abort(fmt.Errorf("%w: %w", ErrClosed, cause))
		}
		m.Abort(ErrClosed)
	}
	m.Burn(0)
	s.checkContexts()
	m.SetTop(0)
	switch {
	case err != nil:
		s.raise(err)
	case a.ending == returnsNothing:
	case a.ending == returnsBare:
		m.Push(a.result)
	case a.ending == yieldsValues:
		return s.yield(a, results)
	case a.ending == suspendsTask:
		return s.suspend(results)
	default:
		s.pushAll(results)
	}
	return vm.Results(m.Top())
}

// yield leaves the continuation, or nil, in the frame's first slot.
func (s *State) yield(a *activation, values []Value) vm.Results {
	next := vm.Nil
	if f := a.next; f != nil {
		a.next = nil
		next = s.newFunction(f)
	}
	s.vm.Push(next)
	s.pushAll(values)
	return s.vm.Coroutines().Yield(len(values))
}

// afterYield is also what follows a suspension.
func afterYield(m *vm.State) vm.Results {
	next := m.Get(1)
	switch next {
	case vm.Nil: // which is also hasAnswer
		return vm.Results(max(m.Top()-1, 0))
	case hasFailure:
		ownerOf(m).raiseFailure()
	}
	m.Insert(1, vm.Nil)
	return m.CallThen(int(m.Top())-2, vm.All)
}
