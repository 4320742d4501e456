package raw

import (
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// Blueprint is all that an allocation needs to know: a type and a length.
type Blueprint struct {
	header object.Header
	size   object.Size
}

// BlueprintOf gives the blueprint of an object of the type with an empty tail.
func BlueprintOf(typ *tenure.Type) Blueprint {
	h := (*object.Type)(typ).Header()
	return Blueprint{h, h.Size()}
}

// WithLength gives b with a tail of n bytes or slots. A pair is two slots. Allocation refuses a
// length below zero or above 4,294,967,295.
func (b Blueprint) WithLength(n int) Blueprint {
	shape := b.header.Shape()
	size := object.Size(shape.Fixed) + min(object.Size(n), 1<<58)*object.Size(shape.ItemSize)
	return Blueprint{object.Header(uint32(b.header)) | object.Header(n)<<object.LengthShift, max((size+7)&^7, object.MinSize)}
}

// Header gives the first word of such an object, for code that allocates from a zone itself.
func (b Blueprint) Header() uint64 { return uint64(b.header) }

// Size gives the bytes that such an object takes.
func (b Blueprint) Size() Offset { return Offset(b.size) }

// TryNew is the fast path of New, and inlines. It never collects, and gives 0 when New is needed.
func (t *Thread) TryNew(b Blueprint) Ref {
	here := t.core.Here
	if here+b.size > t.core.End {
		return 0
	}
	t.core.Here = here + b.size
	*(*object.Header)(unsafe.Add(t.core.Memory.Base, here)) = b.header
	return Ref(here)
}

// New makes an object whose words are zero and whose slots are nil. Until the thread next may
// collect, Init can fill it. At the limit the error is a *stats.Refusal. May collect.
func (t *Thread) New(b Blueprint) (Ref, error) {
	if obj := t.TryNew(b); obj != 0 {
		return obj, nil
	}
	return t.newIn(gc.InNursery, b)
}

// NewTenured is New for an object that is known to live long: it starts in the old generation.
// May collect.
func (t *Thread) NewTenured(b Blueprint) (Ref, error) { return t.newIn(gc.InTenured, b) }

// NewCode is New for a code block, which never moves: a pointer into it is good for as long as the
// block is reachable. It is not executable. May collect.
func (t *Thread) NewCode(b Blueprint) (Ref, error) { return t.newIn(gc.InCode, b) }

// Extend is New for a copy of obj with a longer tail, whose further part is zeroed. Its length is most,
// or least if the limit is near. obj must not be pinned or be a host object, and is of no further use if
// Extend succeeds: so a large one needs room only for the difference. May collect.
func (t *Thread) Extend(obj Ref, least, most int) (Ref, error) {
	t.Check(Value(obj))
	least = max(least, t.Length(obj))
	grown, err := t.core.Extend(object.Ref(obj), least, max(least, most))
	return Ref(grown), err
}

func (t *Thread) newIn(place gc.Placement, b Blueprint) (Ref, error) {
	if b.size != b.header.Size() {
		return 0, t.core.Refuse(b.size)
	}
	obj, err := t.core.AllocateIn(place, b.header)
	return Ref(obj), err
}
