package vm

import (
	"errors"
	"sync/atomic"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// The special objects.
const (
	specialGlobals = iota
	specialRegistry
	specialMain      // the main coroutine, or the root of the task that is running
	specialHostMain  // the main coroutine, while a task is running
	specialRootShape // in the code space, so that it never moves
	specialLasting   // the newest lasting shape
	specialNoMemory
	specialError      // the value being thrown
	specialWeakTables // see weakness.go
	specialVeil       // see veil.go
	specialEmpty
	specialLetters   // a list of the one-byte strings, filled as they are needed
	specialMetas     // for each Type that has no metatables of its own
	specialTypeNames = specialMetas + int(typeCount)
	specialEvents    = specialTypeNames + int(typeCount)
	specialCount     = specialEvents + int(eventCount)
)

// The registry's positions.
const registryMain, registryGlobals = 1, 2

var _ [raw.SpecialCount - specialCount]struct{}

// State is one Lua state. It belongs to one goroutine at a time, but for Interrupt.
type State struct {
	memory

	// The machine's registers, as addresses in the current coroutine's stacks. reload moves them
	// after a collection.
	pc         addr // the instruction that the top frame is at, if it is a Lua function's
	base       addr // the top frame's first register; the function lies below
	top        addr // in a Lua frame, it is good only in step and after an open producer
	limit      addr // of the exposed slots
	frame      addr // the top frame's record
	frameLimit addr // the last place for a record
	stack      addr // the first slot
	frames     addr // the first record
	fuel       int64

	// What the cores need, and which never changes.
	zone                                *[2]addr // in the thread: the nursery's position and its end
	current                             *Value   // in the thread
	cards, decks                        memory
	youngEnd, nurseryStart, nurserySpan addr
	specials                            *[raw.SpecialCount]Value
	rootShape                           Value
	headers                             headers
	hashSeeds                           [2]uint64
	opcodes                             *[256]opcodeInfo
	typeOfTag                           *[tagTable + 1]Type

	// What they need of the heap's cycle, as of the last reload.
	storeSpan addr
	log       *int64 // nil unless the heap follows stores
	guarded   bool   // see guard.go

	// The cores' own.
	coreLimit, coreFrameLimit uintptr // limit and frameLimit, as pointers
	exit                      coreExit
	pendingThen               continuation
	hiddenFuel                int64              // see probe.go
	runWritten                int64              // the unboxedRun.written of a run that is to be resumed
	spills                    [spillSlots]uint64 // for the assembly's temporaries
	wide                      *wideRegisters     // see unboxedMark

	shapeCache     *shapeCache
	hasShapeCache  bool // and not emptyShapeCache
	dispatch       DispatchStats
	uncachedMisses int

	textCache     *textCache
	uncachedTexts int

	timing *timing // nil unless a CPU profile runs

	t     *raw.Thread
	epoch uint64 // of the heap, at the last reload

	// The host's function that was last called, until the next collection.
	lastHosted Value
	lastNative *Native

	next       func(*State) Results // what the top frame runs next, if it is a native function's
	returned   bool                 // a frame has returned to Go
	goDepth    int                  // Calls and Trys under way
	pcalls     int                  // under way in the current coroutine, and begun since it was resumed
	outerCalls int                  // the resumes under way, and the pcalls of the resumers
	resumedAt  int                  // goDepth when the current coroutine was resumed
	stampsHold bool                 // those in the current coroutine's frames count what the profiler was last given
	level      int                  // resumes under way
	unwinding
	budget
	halting
	hooks
	collector
	reliefs
	proxyHooks
	decodings
	ending ending

	interrupted atomic.Bool
	heapClosed  bool
	refusal     *stats.Refusal
	scratch     [64]byte

	Dialect
	// LocatesErrors has each Failure of a TryAsHost say where it happened.
	LocatesErrors bool
	// Host is for the package that embeds the machine.
	Host any
	// Warn receives the pieces of each warning.
	Warn func(piece []byte, more bool)
	// OnRefusal, if set, runs while the state is parked, before a memory error unwinds. Its
	// error is the reason for an Abort.
	OnRefusal func(*stats.Refusal) error
	// GoGarbage, if set, is told when a charge is taken back for Go memory that has become garbage.
	GoGarbage func(stats.Bytes)
}

// Dialect is the settings of the language and its libraries, which an Image keeps.
type Dialect struct {
	// Compat runs scripts as gopher-lua does: see docs/gopher-lua.md.
	Compat bool
	// Gopher goes further, for gopher-lua's API: see gopherwords.go.
	Gopher bool
	// Grants is for the standard library.
	Grants uint8
}

// headers holds the first words of the objects that the cores allocate, without their lengths.
type headers struct{ cell, box, table, vector, closure Value }

func newState(heap *tenure.Heap) (*State, error) {
	t, err := raw.NewThread(heap, "lua")
	if err != nil {
		return nil, err
	}
	s := &State{t: t, shapeCache: &emptyShapeCache, hashSeeds: hashSeeds, headers: headers{
		cell: Value(newCell.Header()), box: Value(newBox.Header()), table: Value(newTable.Header()),
		vector: Value(newVector.Header()), closure: Value(newClosure.Header()),
	}}
	s.opcodes, s.typeOfTag, s.wide = &opcodes, &typeOfTag, spareWideRegisters.Get().(*wideRegisters)
	s.haltEnd = noHalt
	s.SetSteps(Unlimited)
	s.bindMemory()
	if err := t.Unpark(); err != nil {
		return s, err
	}
	profile.SetRuntime(t, (*profiled)(s))
	err = t.Cooperate(func() bool { return s.IsEnding != nil && s.IsEnding(s) })
	s.bindCycle()
	return s, err
}

// New makes a state, with no libraries, on a heap that has no other. It is parked: see Enter.
func New(heap *tenure.Heap) (*State, error) {
	s, err := newState(heap)
	if err != nil {
		return nil, err
	}
	if err := s.createMain(); err != nil {
		return nil, errors.Join(err, s.t.Close())
	}
	if failure := s.TryAsHost(nil, s.populate); failure != nil {
		return nil, errors.Join(s.refusal, s.t.Close())
	}
	s.Leave()
	return s, nil
}

func (s *State) createMain() error {
	main, err := s.Coroutines().newContext()
	if err != nil {
		return err
	}
	s.specials[specialMain] = main
	s.Coroutines().enterContext(main)
	s.context().SetLocal(localStatus, raw.Int(int64(Running)))
	return nil
}

func (s *State) populate() {
	s.specials[specialNoMemory] = s.Strings().New("not enough memory")
	s.specials[specialEmpty] = s.Strings().intern(nil)
	for i, name := range eventNames {
		s.specials[specialEvents+i] = s.Strings().New(name)
	}
	for i, name := range typeNames {
		s.specials[specialTypeNames+i] = s.Strings().New(name)
	}
	s.rootShape = s.allocateWith(s.t.NewCode, newShape)
	s.t.SetWeakness(s.rootShape.Ref(), tenure.WeakValues)
	*s.scalar(s.rootShape, shapeLast), *s.scalar(s.rootShape, shapeLacks) = uint64(firstField-1), 1<<eventCount-1
	s.specials[specialRootShape], s.specials[specialLasting] = s.rootShape, s.rootShape
	s.specials[specialLetters] = s.allocate(newList.WithLength(256))
	s.specials[specialGlobals] = s.Tables().New(0, 48)
	s.specials[specialRegistry] = s.Tables().New(2, 4)
	s.Tables().RawSetInt(s.Registry(), registryMain, s.specials[specialMain])
	s.Tables().RawSetInt(s.Registry(), registryGlobals, s.Globals())
}

// Enter makes a parked state run, which every other method but Interrupt needs. May collect.
func (s *State) Enter() error {
	if err := s.t.Unpark(); err != nil {
		s.heapClosed = true
		return err
	}
	if s.epoch != s.t.Epoch() {
		s.reload()
	}
	return nil
}

// Leave parks the state.
func (s *State) Leave() {
	if !s.heapClosed {
		s.save()
		s.t.Park()
	}
}

// IsHeapClosed reports whether the state has found its heap closed. It must not be entered again.
func (s *State) IsHeapClosed() bool { return s.heapClosed }

// Thread gives the state's thread, for roots and handles. Calls on it that may collect are not allowed.
func (s *State) Thread() *raw.Thread { return s.t }

// Globals gives the table of global variables.
func (s *State) Globals() Value { return s.specials[specialGlobals] }

// Registry gives the registry.
func (s *State) Registry() Value { return s.specials[specialRegistry] }

func (s *State) context() *raw.Context { return s.t.Context(s.t.Current()) }

// save tells the collector how much of the stacks is in use.
func (s *State) save() {
	c := s.context()
	c.SetTop(int((s.top - s.stack) / word))
	c.SetCallTop(int((s.frame + frameSize - s.frames) / word))
}

// reload follows the stacks to wherever they have moved, and forgets the caches of addresses.
func (s *State) reload() {
	ctx := s.t.Current().Value()
	stack, frames := s.stacksOf(ctx)
	s.base, s.top, s.frame = s.base-s.stack+stack, s.top-s.stack+stack, s.frame-s.frames+frames
	s.stack, s.frames = stack, frames
	s.limit = stack + slots(s.context().Limit())
	s.frameLimit = frames + addr(s.length(Value(frames-stackData))) - frameSize
	if last, applies := s.depthLimit(); applies {
		s.frameLimit = min(s.frameLimit, frames+last)
	}
	if epoch := s.t.Epoch(); s.epoch != epoch {
		s.epoch, s.lastHosted, s.lastNative, s.lastHook = epoch, Nil, nil, Nil
		if s.caches().forgetShapes(); s.textCache != nil {
			*s.textCache = textCache{}
		}
		s.bindCycle()
	}
}

// stacksOf gives the addresses of a coroutine's first slot and first frame record.
func (s *State) stacksOf(ctx Value) (stack, frames addr) {
	return addr(s.get(ctx, contextValues)) + stackData, addr(s.get(ctx, contextCalls)) + stackData
}
