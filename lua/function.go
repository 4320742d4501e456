package lua

import (
	"errors"
	"fmt"
	"strings"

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

// NewFunction makes a Lua function.
func (s *State) NewFunction(f Func) (function Value, err error) {
	if f == nil {
		return Value{}, wrongType("function", TypeNil)
	}
	err = s.do(func() { function = s.wrap(s.newFunction(f)) })
	return function, err
}

// May collect.
func (s *State) newFunction(f Func) vm.Value { return s.vm.NewFunction(nativeFor(f, f), 0) }

// nativeFor takes the Go function that the host gave as origin.
func nativeFor(f Func, origin any) *vm.Native {
	return hostNative(origin, func(m *vm.State) vm.Results { return ownerOf(m).invoke(f) })
}

// hostNative takes a call that ends in invoke.
func hostNative(origin any, call func(*vm.State) vm.Results) *vm.Native {
	return &vm.Native{Call: call, Resume: afterYield, Waits: hostWaits, Origin: origin, Title: originTitle{}}
}

var hostWaits = []vm.Wait{{For: vm.AwaitsResume, Slots: 1}, {For: vm.AwaitsHost, Slots: 1}, {For: vm.AwaitsCall, Slots: 1, Want: vm.All}}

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
	if e, ok := err.(*argumentError); ok { //nolint:errorlint // a wrapped error has a message of its own to show
		text := problem{e.err}.Error()
		s.noteGoError(e.err, "("+text+")")
		m.ArgError(vm.Slot(e.position), text)
	}
	if v, ok := s.valueRaisedBy(err); ok {
		s.noteCauseOf(err)
		m.Throw(s.open(v))
	}
	s.noteGoError(err, fmt.Sprint(err))
	m.Errorf("%v", err)
}

// valueRaisedBy gives the Value of a *RuntimeError, if that is set and still alive.
func (s *State) valueRaisedBy(err error) (Value, bool) {
	e, ok := err.(*RuntimeError) //nolint:errorlint // as in raise
	if !ok {
		return Value{}, false
	}
	_, dead := s.lookUp(e.Value)
	return e.Value, e.Value.state == nil && (!e.Value.IsNil() || e.isNil) || dead == nil
}

func (s *State) noteCauseOf(err error) {
	if e, ok := errors.AsType[*RuntimeError](err); ok && e.cause != nil {
		s.noteGoError(e.cause, e.Message)
	}
}

// raised is the panic with which a Check method leaves a Go function.
type raised struct{ err error }

// problem is an error as a script is told it, without the words of ErrWrongType.
type problem struct{ err error }

func (p problem) Error() string {
	return strings.TrimPrefix(fmt.Sprint(p.err), ErrWrongType.Error()+": ")
}
func (p problem) Unwrap() error { return p.err }

type argumentError struct {
	position int
	err      error
}

func (e *argumentError) Error() string {
	return fmt.Sprintf("bad argument #%d (%v)", e.position, e.err)
}
func (e *argumentError) Unwrap() error { return e.err }

// asArgumentError takes the machine's wording off what a Check method raised about one argument.
func asArgumentError(err error, position int) error {
	_, named, isBad := strings.Cut(err.Error(), fmt.Sprintf("bad argument #%d to '", position))
	if _, text, ok := strings.Cut(named, "' ("); isBad && ok {
		return &argumentError{position, fmt.Errorf("%w: %s", ErrWrongType, strings.TrimSuffix(text, ")"))}
	}
	return err
}

// Preload makes a module that is written in Go. The first require of the name calls loader, and
// gives its first result.
func (s *State) Preload(name string, loader Func) error {
	if loader == nil {
		return wrongType("function", TypeNil)
	}
	return s.do(func() {
		function := s.newFunction(loader)
		preload := s.vm.Tables().RawGetField(s.vm.Registry(), stdlib.PreloadKey)
		if !s.vm.IsTable(preload) { // only the debug library can do that
			s.vm.Abort(wrongType("table of loaders", types[s.vm.Type(preload)]))
		}
		s.vm.Tables().RawSetField(preload, name, function)
	})
}
