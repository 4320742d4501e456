package raw

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/object"
)

// Offset is a distance in bytes, from an object's start to one of its fields.
type Offset uint64

// OffsetOf gives the offset of a type's raw word or slot. It panics if there is none of that name.
func OffsetOf(typ *tenure.Type, field string) Offset {
	t := (*object.Type)(typ)
	if i := slices.Index(t.Spec().Words, field); i >= 0 {
		return Offset(object.Word).Plus(i)
	}
	if i := slices.Index(t.Spec().Slots, field); i >= 0 {
		return Offset(t.Shape().FirstSlot).Plus(i)
	}
	panic(fmt.Sprintf("raw: type %q has no field %q", typ.Name(), field))
}

// TailOffset gives the offset of a type's tail.
func TailOffset(typ *tenure.Type) Offset { return Offset((*object.Type)(typ).Shape().Fixed) }

// Plus gives the offset that is n slots further on.
func (o Offset) Plus(n int) Offset { return o + Offset(n)*object.Word }

// ErrStale is what a tenurecheck build panics with when a reference outlives a collection.
var ErrStale = errors.New("raw: stale reference: the object has moved or died since a call that may collect")

// Check panics with ErrStale, in a tenurecheck build, if v is a stale reference. The accessors call
// it; a runtime that does its own pointer arithmetic can too.
func (t *Thread) Check(v Value) {
	if object.Checked {
		t.checkSlow(v)
	}
}

func (t *Thread) checkSlow(v Value) {
	if v.IsRef() && !t.core.Memory.Header(object.Ref(v)).IsLive() {
		panic(fmt.Errorf("%w: %#x", ErrStale, uint64(v)))
	}
}

// Base gives the address that references are offsets from. It is fixed for the heap's life.
func (t *Thread) Base() unsafe.Pointer { return t.core.Memory.Base }

// Load reads a slot.
func (t *Thread) Load(obj Ref, at Offset) Value {
	if object.Checked {
		t.checkSlow(Value(obj))
	}
	return *(*Value)(unsafe.Add(t.core.Memory.Base, Offset(obj)+at))
}

// Init writes a slot without the barrier. It is for an object allocated since the thread last may
// have collected, and for values that are not references.
func (t *Thread) Init(obj Ref, at Offset, v Value) {
	if object.Checked {
		t.checkSlow(Value(obj))
		t.checkSlow(v)
	}
	*(*Value)(unsafe.Add(t.core.Memory.Base, Offset(obj)+at)) = v
}

// Store writes a slot, with the barrier.
func (t *Thread) Store(obj Ref, at Offset, v Value) {
	if object.Checked {
		t.checkSlow(Value(obj))
		t.checkSlow(v)
	}
	*(*Value)(unsafe.Add(t.core.Memory.Base, Offset(obj)+at)) = v
	if object.Value(v)-object.FirstRef < t.core.StoreSpan {
		t.remember(obj, at)
	}
}

//go:noinline
func (t *Thread) remember(obj Ref, at Offset) { t.core.Remember(object.Addr(obj) + object.Addr(at)) }

// Touch is the barrier for n slots from at that were written through Slots. It also covers any
// reordering of their values until the thread next may collect.
func (t *Thread) Touch(obj Ref, at Offset, n int) {
	t.Check(Value(obj))
	lo := object.Addr(obj) + object.Addr(at)
	t.core.BarrierRange(object.Ref(obj), object.Range{Lo: lo, Hi: lo + object.Size(n)*object.Word})
}

// Word points to a raw word.
func (t *Thread) Word(obj Ref, at Offset) *uint64 {
	t.Check(Value(obj))
	return (*uint64)(unsafe.Add(t.core.Memory.Base, Offset(obj)+at))
}

func (t *Thread) header(obj Ref) *object.Header {
	t.Check(Value(obj))
	return (*object.Header)(unsafe.Add(t.core.Memory.Base, obj))
}

// Length gives the number of bytes or slots in an object's tail.
func (t *Thread) Length(obj Ref) int { return t.header(obj).Length() }

// Bytes lends a tail of bytes.
func (t *Thread) Bytes(obj Ref) []byte {
	t.Check(Value(obj))
	return t.core.Memory.TailBytes(object.Ref(obj))
}

// Slots lends a tail of slots or pairs. Writing references to it needs Touch.
func (t *Thread) Slots(obj Ref) []Value {
	h := *t.header(obj)
	return unsafe.Slice((*Value)(unsafe.Add(t.Base(), h.Shape().Tail(object.Ref(obj)))), h.Length())
}

// Is reports whether an object is of the blueprint's type.
func (t *Thread) Is(obj Ref, b Blueprint) bool { return t.header(obj).Type() == b.header.Type() }

// TypeOf gives an object's type. Is and Tag are faster.
func (t *Thread) TypeOf(obj Ref) *tenure.Type {
	return (*tenure.Type)(object.Lookup(t.header(obj).Type()))
}

// Tag gives the byte that an object has from its TypeSpec, or from SetTag.
func (t *Thread) Tag(obj Ref) uint8 { return uint8(*t.header(obj) >> object.TagShift) }

// SetTag changes an object's tag.
func (t *Thread) SetTag(obj Ref, tag uint8) {
	h := t.header(obj)
	*h = *h&^(0xFF<<object.TagShift) | object.Header(tag)<<object.TagShift
}

// Weakness gives the weakness of an object's tail.
func (t *Thread) Weakness(obj Ref) tenure.Weakness {
	return tenure.Weakness(*t.header(obj) & object.Weakness)
}

// SetWeakness changes the weakness of a tail of slots or pairs. Only pairs have keys.
func (t *Thread) SetWeakness(obj Ref, w tenure.Weakness) {
	t.core.SetWeakness(object.Ref(obj), object.Header(w))
}

// EachObject visits every object of the blueprint's type, with the other threads stopped. Some may
// be unreachable, and those must not be stored anywhere but in a root. visit must make no call
// that may collect. May collect, before it starts.
func (t *Thread) EachObject(b Blueprint, visit func(Ref)) error {
	return t.core.EachObject(func(obj object.Ref) {
		if t.Is(Ref(obj), b) {
			visit(Ref(obj))
		}
	})
}
