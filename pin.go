package tenure

import (
	"sync"
	"unsafe"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Pin keeps an object alive and in place, beyond any scope. An object may have many.
type Pin struct {
	handle Handle // so that nobody can take back a pin that is not theirs
}

// Pin pins an object until Unpin.
func (v Value) Pin() Pin {
	t, obj, _ := v.hold()
	defer t.release()
	t.core.Pin(obj)
	return Pin{t.keep(object.Value(obj), "pin")}
}

// Unpin ends the pin, on any thread of its heap.
func (p Pin) Unpin(s Scope) {
	t := s.hold()
	defer t.release()
	if err := t.core.Unpin(object.Ref(t.take(p.handle, ErrNotPinned))); err != nil {
		panic(err)
	}
}

// Pointer gives the address of the pinned object's tail of bytes, for a system call. It is good until
// Unpin or the heap's Close. What is done with it is unchecked: WriteTo and ReadFrom are the safe way.
func (p Pin) Pointer(s Scope) unsafe.Pointer {
	t := s.hold()
	defer t.release()
	obj := object.Ref(t.load(p.handle, ErrNotPinned))
	return unsafe.Pointer(unsafe.SliceData(t.bytesOf(obj)))
}

// Range is words that collections scan conservatively: one that, read as a reference, points at or
// into an object pins it, and any other is ignored. Any thread of its heap may use it.
type Range struct{ state *rangeState }

type rangeState struct {
	handle Handle // tells the heap, and whether the range has been released

	mu      sync.Mutex
	core    gc.ConservativeRange
	isValue []bool // the word came from Set, so Get can trust it
}

// NewRange makes a range of length zero words, of the kind stats.PinStack, PinStatic or PinOther.
func (s Scope) NewRange(kind stats.PinKind, length int) Range {
	if kind == stats.PinExplicit || kind >= stats.PinKinds || length < 0 {
		panic(mistake(ErrBadIndex, "a range of kind %v and length %d", kind, length))
	}
	t := s.hold()
	defer t.release()
	r := &rangeState{core: gc.ConservativeRange{Kind: kind, Words: make([]uint64, length)}, isValue: make([]bool, length)}
	r.handle = t.keep(object.Nil, "range")
	t.core.AddRange(&r.core)
	return Range{r}
}

func (r Range) with(s Scope, f func(*Thread, *rangeState)) {
	t := s.hold()
	defer t.release()
	if r.state == nil {
		panic(ErrReleased)
	}
	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	t.load(r.state.handle, ErrReleased)
	f(t, r.state)
}

// Set puts v in word i, which pins it if it is an object.
func (r Range) Set(s Scope, i int, v Value) {
	r.with(s, func(t *Thread, r *rangeState) {
		checkIndex(i, len(r.isValue))
		r.core.Words[i], r.isValue[i] = uint64(t.unwrap(v)), true
	})
}

// SetWord puts any bits in word i.
func (r Range) SetWord(s Scope, i int, word uint64) {
	r.with(s, func(_ *Thread, r *rangeState) {
		checkIndex(i, len(r.isValue))
		r.core.Words[i], r.isValue[i] = word, false
	})
}

// Get gives the bits of word i, and the value that Set put there. After SetWord the value is nil:
// bits never turn into a reference.
func (r Range) Get(s Scope, i int) (v Value, word uint64) {
	r.with(s, func(t *Thread, r *rangeState) {
		checkIndex(i, len(r.isValue))
		if word = r.core.Words[i]; r.isValue[i] {
			v = t.wrap(object.Value(word))
		}
	})
	return v, word
}

// Release ends the scanning of the range.
func (r Range) Release(s Scope) {
	r.with(s, func(t *Thread, r *rangeState) {
		t.take(r.handle, ErrReleased)
		t.core.RemoveRange(&r.core)
	})
}
