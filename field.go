package tenure

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// Slot names one slot of a type, for Value.Get and Value.Set.
type Slot struct{ field field }

// Word names one raw word of a type, for Value.Word and Value.SetWord.
type Word struct{ field field }

type field struct {
	of     object.TypeID
	offset uint16
}

// Slot finds a slot by name. It panics with ErrWrongType if there is none.
func (t *Type) Slot(name string) Slot {
	h := t.declared()
	return Slot{t.find("slot", name, t.core().Spec().Slots, h.Shape().FirstSlot)}
}

// Word finds a raw word by name. It panics with ErrWrongType if there is none.
func (t *Type) Word(name string) Word {
	t.declared()
	return Word{t.find("word", name, t.core().Spec().Words, object.Word)}
}

func (t *Type) find(what, name string, names []string, first uint16) field {
	i := slices.Index(names, name)
	if i < 0 {
		panic(mistake(ErrWrongType, "%s has no %s %q", t.Name(), what, name))
	}
	return field{t.core().Header().Type(), first + uint16(i)*object.Word}
}

func (f field) in(obj object.Ref, h object.Header) object.Addr {
	if h.Type() != f.of {
		panic(f.mismatch(h))
	}
	return object.Addr(obj) + object.Addr(f.offset)
}

func (f field) mismatch(h object.Header) error {
	if f.of == 0 {
		return mistake(ErrWrongType, "a Slot or a Word must come from a Type")
	}
	return wrongType(h, object.Lookup(f.of).Spec().Name)
}

// Get reads a slot.
func (v Value) Get(slot Slot) Value {
	t, obj, h := v.hold()
	defer t.release()
	return t.wrap(*t.core.Memory.Slot(slot.field.in(obj, h)))
}

// Set writes a slot.
func (v Value) Set(slot Slot, x Value) {
	t, obj, h := v.hold()
	defer t.release()
	t.store(slot.field.in(obj, h), t.unwrap(x))
}

// store is the safe tier's one write to a slot of an object that other threads may see.
func (t *Thread) store(at object.Addr, v object.Value) {
	t.core.Publish()
	*t.core.Memory.Slot(at) = v
	t.core.Barrier(at, v)
}

// Word reads a raw word.
func (v Value) Word(word Word) uint64 {
	t, obj, h := v.hold()
	defer t.release()
	return *t.core.Memory.Word(word.field.in(obj, h))
}

// SetWord writes a raw word.
func (v Value) SetWord(word Word, n uint64) {
	t, obj, h := v.hold()
	defer t.release()
	*t.core.Memory.Word(word.field.in(obj, h)) = n
}

// Len gives the number of bytes or slots in an object's tail.
func (v Value) Len() int {
	t, _, h := v.hold()
	t.release()
	if h.Shape().ItemSize == 0 {
		panic(wrongType(h, "a type with a tail"))
	}
	return h.Length()
}

func tailSlot(obj object.Ref, h object.Header, i int) object.Addr {
	shape := h.Shape()
	if shape.SlotSize == 0 {
		panic(wrongType(h, "a tail of slots"))
	}
	checkIndex(i, h.Length())
	return shape.Tail(obj) + object.Addr(i)*object.Word
}

// settledSlot is tailSlot for a slot that is about to be used, and so must not refer to a dead object.
func (t *Thread) settledSlot(obj object.Ref, h object.Header, i int) object.Addr {
	at := tailSlot(obj, h, i)
	t.core.Settle(obj, object.Range{Lo: at, Hi: at + object.Word})
	return at
}

// At reads slot i of a tail. Pair n is slots 2n and 2n+1.
func (v Value) At(i int) Value {
	t, obj, h := v.hold()
	defer t.release()
	return t.wrap(*t.core.Memory.Slot(t.settledSlot(obj, h, i)))
}

// SetAt writes slot i of a tail.
func (v Value) SetAt(i int, x Value) {
	t, obj, h := v.hold()
	defer t.release()
	at := t.settledSlot(obj, h, i)
	t.store(at, t.unwrap(x))
	// Either half of a pair decides how the other is held, so a cycle must see that again too.
	if h.Shape().Traits&object.HasPairs != 0 {
		other := tailSlot(obj, h, i^1)
		t.core.Barrier(other, *t.core.Memory.Slot(other))
	}
}
