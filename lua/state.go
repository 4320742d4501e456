package lua

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// State is one Lua world. One goroutine uses it at a time, but for Heap, Host and Interrupt.
type State struct {
	// These never change.
	vm          *vm.State
	thread      *raw.Thread
	heap        *tenure.Heap
	options     Options
	conventions *conventions

	interrupted atomic.Bool

	// The thread's lock guards all below: see entry.go.
	env    stdlib.Env
	closed bool
	broken bool // a panic or a Goexit has passed through the machine

	scopes    []scope
	lastScope uint64
	kept      keptTable
	classes   []classEntry
	spare     []Value // the results of the next calls are cut from it
	spareSize int

	calls        []callContext // that run scripts; outermost first
	primed       bool          // the machine will call onInterrupt after its next slice of fuel
	steps        Steps
	activations  []*activation
	callsVersion uint64 // changes with calls
	scopeDue     bool   // the innermost Go function has no scope yet
	depth        int    // how many of those are in use

	tasks    map[uint64]*Task // that have not ended, by serial
	lastTask uint64
	task     *Task // that is running

	report   report
	goErrors []goError   // the last few that Go functions raised during the outermost call
	charged  stats.Bytes // by the host

	firstScopes [2]scope
	firstCalls  [1]callContext
}

// New makes a state with the standard library. The caller must Close it.
func New(options Options) (*State, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options.Converters = slices.Clone(options.Converters)
	heap, err := tenure.New(options.Heap)
	if err != nil {
		return nil, err
	}
	machine, err := vm.New(heap)
	if err != nil {
		return nil, errors.Join(err, heap.Close())
	}
	s := newState(machine, heap, &options)
	if err := s.do(func() { stdlib.Open(machine, options.forLibrary()) }); err != nil {
		return nil, errors.Join(err, heap.Close())
	}
	return s, nil
}

func newState(machine *vm.State, heap *tenure.Heap, options *Options) *State {
	s := &State{vm: machine, thread: machine.Thread(), heap: heap, options: *options, conventions: conventionsFor(options)}
	s.scopes, s.calls = s.firstScopes[:1], s.firstCalls[:0]
	s.env = stdlib.Env{
		Stdin: guardReader(options.Stdin), Stdout: guardWriter(options.Stdout), Stderr: guardWriter(options.Stderr),
		Modules: guardFS(options.Modules),
		Context: s.context, Watch: s.watch, OnOutputError: guardReport(options.OnOutputError), Exit: exit,
		AroundRelief: aroundRelief, Owner: s,
	}
	stdlib.Install(machine, &s.env)
	machine.OnInterrupt, machine.GoGarbage = onInterrupt, options.OnGoGarbage
	machine.IsEnding, machine.LocatesErrors = isEnding, true
	if options.OnRefusal != nil {
		machine.OnRefusal = s.onRefusal
	}
	return s
}

func (s *State) onRefusal(refusal *stats.Refusal) error {
	return safely(func() error {
		s.options.OnRefusal(s.heap, refusal)
		return nil
	})
}

func ownerOf(machine *vm.State) *State { return stdlib.EnvOf(machine).Owner.(*State) }

func exit(machine *vm.State, code int, closes bool) {
	if closes {
		machine.CloseMainVariables()
	}
	machine.Abort(&ExitError{Code: code, Close: closes})
}

// Close abandons the tasks and runs the finalizers, as one call under ctx and its step budget, closes the files that
// scripts left open, and gives all memory back. If ctx has ended it runs no finalizer, and does not
// wait for a pipe that is full. Whatever error it returns, the state is closed, unless that is ErrBusy.
func (s *State) Close(ctx context.Context) error {
	if s == nil || s.vm == nil {
		return ErrClosed
	} else if !s.thread.TryLock() {
		return ErrBusy
	}
	defer s.thread.Unlock()
	switch {
	case s.closed:
		return ErrClosed
	case s.depth > 0 && !s.broken:
		return ErrBusy
	}
	var err error
	if ctx.Err() == nil && s.unpark() == nil {
		err = s.finalize(ctx)
	}
	s.closed = true
	s.dropTasks()
	defer s.vm.Retire()
	return errors.Join(err, s.env.Close(ctx), s.heap.Close())
}

// finalize parks the state when it is done.
func (s *State) finalize(ctx context.Context) error {
	returned := false
	defer func() {
		s.broken = s.broken || !returned
		s.vm.Leave()
	}()
	limits := s.beginCall(ctx)
	err := s.closeTasks()
	if err == nil || isClosingExit(err) {
		err = cmp.Or(err, s.try(nil, s.vm.Collector().Shutdown))
	}
	for again := err; isClosingExit(again); {
		again = s.try(nil, s.vm.Collector().RunFinalizers)
	}
	s.endCall(limits)
	returned = true
	return err
}

func isClosingExit(err error) bool {
	exit, ok := errors.AsType[*ExitError](err)
	return ok && exit.Close
}

// Heap gives the state's heap, for its statistics, its limit and its events. Any goroutine may use
// it at any time, and so may the state's Go functions.
func (s *State) Heap() *tenure.Heap { return s.heap }

// Host gives Options.Host.
func (s *State) Host() any { return s.options.Host }

// Globals gives the table of global variables.
func (s *State) Globals() (globals Value, err error) {
	err = s.do(func() { globals = s.wrap(s.vm.Globals()) })
	return globals, err
}

// Global reads a global variable, without metamethods.
func (s *State) Global(name string) (v Value, err error) {
	err = s.do(func() { v = s.wrap(s.rawField(s.vm.Globals(), name)) })
	return v, err
}

// SetGlobal writes a global variable, without metamethods. The value is a Value, or anything else
// that ValueOf converts.
func (s *State) SetGlobal(name string, value any) error {
	return s.do(func() {
		v := s.encode(value, nil)
		s.vm.Tables().RawSetField(s.vm.Globals(), name, v)
	})
}

// SetWarnings says whether warnings are written to Stderr. At first they are not.
func (s *State) SetWarnings(on bool) error {
	return s.do(func() { s.env.Warnings = on })
}

// Charge counts Go memory that is held for the state against its limit, until Uncharge or Close.
// At the limit it fails with a *stats.Refusal, which a Go function should return.
func (s *State) Charge(n stats.Bytes) error {
	return s.do(func() {
		s.vm.Charge(n)
		s.charged += max(n, 0)
	})
}

// Uncharge takes back up to n bytes of what Charge has counted.
func (s *State) Uncharge(n stats.Bytes) error {
	return s.do(func() {
		n = min(max(n, 0), s.charged)
		s.vm.Uncharge(n)
		s.charged -= n
	})
}

// DispatchStats describes the inline caches of a state's field and method sites.
type DispatchStats struct {
	// Lookups in the cache that megamorphic sites share.
	MegamorphicHits, MegamorphicMisses int64
	// How many sites have gone from cold to monomorphic, on to polymorphic, and on to megamorphic.
	ToMonomorphic, ToPolymorphic, ToMegamorphic int64
	// Of the sites that became polymorphic: how many test only a value's tag, and how many a shape.
	PolymorphicByTag, PolymorphicByShape int64
}

// DispatchStats gives the state's dispatch statistics, also after Close.
func (s *State) DispatchStats() DispatchStats { return DispatchStats(s.vm.Dispatch()) }
