package vm

import "github.com/tenure/tenure/raw"

// Limits of nesting. A message handler may go a little past each.
const (
	// MaxStack is the most slots that a coroutine's stack can have.
	MaxStack     = 1_000_000
	handlerSlots = 4000
	// maxNesting bounds the pcalls, resumes and calls from Go that are under way.
	maxNesting     = 200
	handlerNesting = 20

	// NativeSlots is how many values a native function may push before it must call Reserve.
	NativeSlots = 16
)

// Slot is a position in the current native function's frame, from 1. Its arguments come first.
type Slot int

func (s *State) slot(i Slot) addr      { return s.base + addr(i-1)*word }
func (s *State) register(r uint8) addr { return s.base + addr(r)*word }

// Top gives the last slot in use, which at first is the number of arguments.
func (s *State) Top() Slot { return Slot((s.top - s.base) / word) }

// Get reads a slot. One above the top reads as nil.
func (s *State) Get(i Slot) Value {
	if a := s.slot(i); a < s.top {
		return s.load(a)
	}
	return Nil
}

// Set writes a slot that is in use.
func (s *State) Set(i Slot, v Value) {
	s.t.Check(v)
	s.storeInStack(s.slot(i), v)
}

// Push adds a slot, for which there must be room. It never collects.
func (s *State) Push(v Value) {
	s.t.Check(v)
	if s.top >= s.limit {
		panic("vm: push without room")
	}
	s.storeInStack(s.top, v)
	s.top += word
}

// Pop removes the last slot, and gives its value.
func (s *State) Pop() Value {
	s.top -= word
	return s.load(s.top)
}

// SetTop drops slots, or adds nils for which there must be room.
func (s *State) SetTop(n Slot) {
	for s.top < s.slot(n+1) {
		s.Push(Nil)
	}
	s.top = s.slot(n + 1)
}

// Insert puts v in slot i, and moves those from there up. There must be room.
func (s *State) Insert(i Slot, v Value) {
	s.Push(Nil)
	moved := s.values(s.slot(i), int(s.Top()-i+1))
	copy(moved[1:], moved)
	moved[0] = v
}

// Remove takes slot i out, and moves those above it down.
func (s *State) Remove(i Slot) {
	moved := s.values(s.slot(i), int(s.Top()-i+1))
	copy(moved, moved[1:])
	s.top -= word
}

// Reserve makes room to push n values and NativeSlots more, or reports that the stack would pass
// MaxStack. A collection takes back any room beyond 300 slots above the top. May collect.
func (s *State) Reserve(n int) bool {
	if n > MaxStack || s.top+slots(n+NativeSlots) > s.stack+slots(s.maxStack()) {
		return false
	}
	s.ensure(n + NativeSlots)
	return true
}

func (s *State) maxStack() int { return max(MaxStack, s.handlerStack*b2i(s.handlerDepth > 0)) }

// ensure makes room for n slots above the top, and for one more frame. May collect.
func (s *State) ensure(n int, keep ...*Value) {
	if s.top+slots(n) > s.limit || s.frame >= s.frameLimit {
		s.growStacks(n, keep...)
	}
}

func (s *State) growStacks(n int, keep ...*Value) {
	need := int((s.top-s.stack)/word) + n
	if last, applies := s.depthLimit(); need > s.maxStack() || applies && s.frame-s.frames >= last {
		s.overflow("stack overflow")
	}
	s.collecting(func() error {
		ctx, err := s.t.ReserveCalls(s.t.Current(), int((s.frame-s.frames+2*frameSize)/word))
		if err == nil {
			err = s.expose(ctx, need, s.maxStack())
		}
		return err
	}, keep...)
}

// expose is Expose that goes no further than most beyond what is needed. Only growing checks for an overflow, which must
// come at the same depth however the stack has grown. May collect.
func (s *State) expose(ctx ref, need, most int) error {
	most = max(most, need, s.t.Context(ctx).Limit())
	ctx, err := s.t.Expose(ctx, need)
	if err == nil {
		s.t.Context(ctx).LowerLimit(most)
	}
	return err
}

func (s *State) overflow(message string) {
	if s.handlerDepth > 0 && s.hasOverflowed {
		s.unwind(s.Strings().New("error in error handling"))
	}
	s.hasOverflowed = true
	s.runtimeError("%s", message)
}

func (s *State) isTooNested() bool {
	return s.goDepth+s.outerCalls+s.pcalls >= maxNesting+handlerNesting*b2i(s.handlerDepth > 0)
}

func (s *State) checkNesting() {
	if s.isTooNested() {
		s.overflow("C stack overflow")
	}
}

// A deep stack gets a floor some frames below its top, so that young collections do not rescan it
// all. The frame at the floor is flagged, and its return moves the floor further down.
const (
	floorDistance = 4 * raw.ExposedSlack // slots
	floorFrames   = 32
)

func (s *State) raiseFloor() {
	if int((s.base-s.stack)/word)-s.context().Floor() > floorDistance {
		s.placeFloor()
	}
}

func (s *State) placeFloor() {
	base, at := s.base, s.frame
	for i := 0; i < floorFrames && at > s.frames; i++ {
		base, at = base-addr(s.record(at).delta), at-frameSize
	}
	floor := 0
	if at > s.frames {
		s.record(at).flags |= atFloor
		floor = int((s.destination(base, s.record(at)) - s.stack) / word)
	}
	s.context().SetFloor(floor)
}

// HasRoom reports whether one more value can be pushed, as a Try needs.
func (s *State) HasRoom() bool { return s.top < s.limit }

// Slots lends the slots of the current native function's frame that are in use.
func (s *State) Slots() []Value { return s.values(s.base, int(s.Top())) }

// FreeSlots lends the NativeSlots that are above the top, if there is room. Extend then takes those
// that have been filled.
func (s *State) FreeSlots() *[NativeSlots]Value {
	if s.top+NativeSlots*word > s.limit {
		return nil
	}
	return (*[NativeSlots]Value)(s.values(s.top, NativeSlots))
}

// Extend raises the top by n slots, or lowers it for a negative n.
func (s *State) Extend(n int) { s.top += slots(n) }
