package vm

import (
	"errors"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// Value is a Lua value.
type Value = raw.Value

// The fixed values.
const (
	Nil   = raw.Nil
	False = raw.False
	True  = raw.True
)

type ref = raw.Ref

// addr is the offset of any byte in the heap, or within an object. An object's Value converts to its
// address, and only an address has arithmetic.
type addr uint64

// The write barrier.
const (
	cardShift = 8
	deckShift = 18
	dirtyCard = 3
	logEntry  = 2 * word
)

// memory reads and writes the heap. With the cores and the workspace, it has all of the package's pointer arithmetic.
type memory struct{ origin unsafe.Pointer }

func (m memory) scalar(obj Value, field addr) *uint64 {
	return (*uint64)(unsafe.Add(m.origin, addr(obj)+field))
}
func (m memory) u8(a addr) *uint8                { return (*uint8)(unsafe.Add(m.origin, a)) }
func (m memory) u32(a addr) *uint32              { return (*uint32)(unsafe.Add(m.origin, a)) }
func (m memory) instruction(a addr) *instruction { return (*instruction)(unsafe.Add(m.origin, a)) }
func (m memory) site(a addr) *site               { return (*site)(unsafe.Add(m.origin, a)) }
func (m memory) record(a addr) *frame            { return (*frame)(unsafe.Add(m.origin, a)) }
func (m memory) values(a addr, n int) []Value {
	return unsafe.Slice((*Value)(unsafe.Add(m.origin, a)), n)
}
func (m memory) bytes(a addr, n int) []byte { return unsafe.Slice(m.u8(a), n) }

// get reads a field of an object, and load the value at any address.
func (m memory) get(obj Value, field addr) Value {
	return *(*Value)(unsafe.Add(m.origin, addr(obj)+field))
}
func (m memory) load(a addr) Value { return *(*Value)(unsafe.Add(m.origin, a)) }

// length gives the length of an object's tail, and 0 for nil.
func (m memory) length(obj Value) int {
	return int(*(*uint32)(unsafe.Add(m.origin, addr(obj)+headerLength)))
}

func (m memory) tagOf(v Value) tag {
	if v >= raw.FirstImmediate {
		return tagNone
	}
	return *(*uint8)(unsafe.Add(m.origin, addr(v)+headerTag))
}

func slots(n int) addr { return addr(n) * word }

func textOf(b []byte) string  { return unsafe.String(unsafe.SliceData(b), len(b)) }
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (s *State) threadField(at raw.Offset) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(s.t), at) }

// bindMemory copies what the cores need from the thread, none of which ever changes.
func (s *State) bindMemory() {
	l := layout.Thread
	s.origin = s.t.Base()
	s.zone = (*[2]addr)(s.threadField(l.Nursery + layout.Zone.Here))
	s.current = (*Value)(s.threadField(l.Context))
	s.cards.origin, s.decks.origin = *(*unsafe.Pointer)(s.threadField(l.Cards)), *(*unsafe.Pointer)(s.threadField(l.Decks))
	s.specials = *(**[raw.SpecialCount]Value)(s.threadField(l.Specials))
	s.youngEnd = *(*addr)(s.threadField(l.YoungEnd))
	s.nurseryStart, s.nurserySpan = *(*addr)(s.threadField(l.NurseryStart)), *(*addr)(s.threadField(l.NurserySpan))
}

// bindCycle copies what changes with the heap's epoch.
func (s *State) bindCycle() {
	l := layout.Thread
	s.storeSpan, s.log, s.guarded = *(*addr)(s.threadField(l.StoreSpan)), *(**int64)(s.threadField(l.Log)), s.t.IsGuarded()
}

// store writes a slot of an object, with the barrier.
func (s *State) store(a addr, v Value) {
	*(*Value)(unsafe.Add(s.origin, a)) = v
	if addr(v-raw.FirstRef) < s.storeSpan {
		s.remember(a)
	}
}

// storeInStack writes a slot of the running coroutine's stack, which is a root and so has no barrier.
func (m memory) storeInStack(a addr, v Value) { *(*Value)(unsafe.Add(m.origin, a)) = v }

// storeInNew has no barrier either: nothing may have collected since obj was made.
func (m memory) storeInNew(obj Value, field addr, v Value) {
	*(*Value)(unsafe.Add(m.origin, addr(obj)+field)) = v
}

// remember is the barrier's taken branch.
//
//go:noinline
func (s *State) remember(a addr) {
	if a-s.nurseryStart >= s.nurserySpan {
		s.t.Store(0, raw.Offset(a), s.load(a))
	}
}

// allocate makes an object, and updates the values that keep points to. May collect.
func (s *State) allocate(b raw.Blueprint, keep ...*Value) Value {
	if obj := s.t.TryNew(b); obj != 0 {
		return obj.Value()
	}
	if obj := s.t.TryNewWatched(b); obj != 0 {
		return obj.Value()
	}
	return s.allocateWith(s.t.New, b, keep...)
}

func (s *State) allocateWith(place func(raw.Blueprint) (raw.Ref, error), b raw.Blueprint, keep ...*Value) Value {
	var obj raw.Ref
	s.collecting(func() (err error) {
		obj, err = place(b)
		return err
	}, keep...)
	return obj.Value()
}

// extend replaces an object with a longer one, which the caller must install before anything else can
// fail. May collect.
func (s *State) extend(obj Value, least, most int, keep ...*Value) Value {
	return s.resize(obj, func(obj ref) (ref, error) { return s.t.Extend(obj, least, most) }, keep)
}

// shorten is the opposite of extend. May collect.
func (s *State) shorten(obj Value, n int, keep ...*Value) Value {
	return s.resize(obj, func(obj ref) (ref, error) { return s.t.Shorten(obj, n) }, keep)
}

func (s *State) resize(obj Value, replace func(ref) (ref, error), keep []*Value) Value {
	var resized ref
	old := s.t.PushRoot(obj)
	s.collecting(func() (err error) {
		resized, err = replace(s.t.Root(old).Ref())
		return err
	}, keep...)
	s.t.TruncateRoots(old)
	return resized.Value()
}

// headroom gives the bytes that objects can take before the limit is near. May collect.
func (s *State) headroom(keep ...*Value) (n stats.Bytes) {
	s.collecting(func() (err error) {
		n, err = s.t.Headroom()
		return err
	}, keep...)
	return n
}

// collecting runs f, a call on the heap that may collect, and raises its error.
func (s *State) collecting(f func() error, keep ...*Value) {
	s.check(s.Collector().tryCollecting(f, keep...))
}

// callHeap is one try of tryCollecting.
func (s *State) callHeap(f func() error, keep ...*Value) error {
	if s.interrupted.Load() {
		s.forfeitFuel() // a collection can take longer than any slice
	}
	first := s.pushRoots(keep)
	s.save()
	err := f()
	if err != nil && errors.Is(err, tenure.ErrClosed) {
		s.heapClosed = true
		return err
	}
	if s.reload(); len(keep) > 0 { // otherwise f may leave roots
		s.popRoots(first, keep)
	}
	return err
}

// pushRoots keeps values alive until popRoots updates them, and drops any roots that came after them.
func (s *State) pushRoots(keep []*Value) raw.Root {
	first := s.t.NextRoot()
	for _, v := range keep {
		s.t.PushRoot(*v)
	}
	return first
}

func (s *State) popRoots(first raw.Root, keep []*Value) {
	for i, v := range keep {
		*v = s.t.Root(first + raw.Root(i))
	}
	s.t.TruncateRoots(first)
}

// check raises a refusal as Lua's memory error. Any other error from the heap ends the run.
func (s *State) check(err error) {
	if err == nil {
		return
	}
	s.isChanging = false // a message handler may run
	if errors.Is(err, raw.ErrInterrupted) {
		s.endForInterrupt(err)
	}
	refusal, ok := errors.AsType[*stats.Refusal](err)
	if !ok {
		s.Abort(err)
	}
	if refusal.Where == nil {
		refusal.Where = s.locate()
	}
	if s.OnRefusal != nil && refusal != s.refusal {
		s.reportRefusal(refusal)
	}
	s.refusal = refusal
	s.fuel -= int64(refusal.Live) / 4
	s.unwind(s.specials[specialNoMemory])
}

// RaiseRefusal raises the memory error for a refusal that Go code has met.
func (s *State) RaiseRefusal(r *stats.Refusal) { s.check(r) }

func (s *State) reportRefusal(refusal *stats.Refusal) {
	var err error
	if s.Blocking(func() { err = s.OnRefusal(refusal) }); err != nil {
		s.Abort(err)
	}
}

// Charge counts Go memory against the limit, or raises the memory error. May collect.
func (s *State) Charge(n stats.Bytes) { s.collecting(func() error { return s.t.Charge(n) }) }

// Uncharge takes back a charge. May collect.
func (s *State) Uncharge(n stats.Bytes) { s.collecting(func() error { return s.t.Uncharge(n) }) }

// DropCharge takes back a charge for Go memory that has become garbage. It raises nothing, so it
// can be deferred. May collect.
func (s *State) DropCharge(n stats.Bytes) { (&meter{s: s, charged: n}).release() }

// Pin keeps an object and its lent bytes in place until Unpin, which must be deferred.
func (s *State) Pin(v Value) { s.t.Pin(v.Ref()) }

// Unpin takes back a Pin.
func (s *State) Unpin(v Value) {
	if !s.heapClosed {
		s.check(s.t.Unpin(v.Ref()))
	}
}

// Blocking parks the state while f runs, so that f holds up no collection. f must not touch the
// state, nor any lent bytes that are not pinned. May collect.
func (s *State) Blocking(f func()) {
	s.collecting(func() error {
		s.t.Park()
		f()
		return s.t.Unpark()
	})
	if s.interrupted.Load() {
		s.forfeitFuel() // the interrupt may be what ended the wait
	}
}
