package profile

import (
	"slices"

	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/stencil"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

const stencilBits = 8

// stencils spares a snapshot the naming and most of the encoding of objects that look like earlier ones.
type stencils struct {
	writer *trace.Writer
	cut    [1 << stencilBits]cutStencil // direct-mapped
}

// look is all that the names of a small, plain object's references depend on.
type look struct {
	layout Layout
	// slots has the type; and two bits for each slot, which say whether it holds this object or another.
	slots uint64
}

type cutStencil struct {
	look    look
	stencil stencil.Stencil // nil until a second object has had this look
	parts   []uint8         // the slots to look for parts in
}

// writeObject writes an object through a stencil if it can, and in full if not.
func (s *snapshot) writeObject(obj, owner object.Ref) {
	form, this := s.census.FormOf(obj), look{layout: 1}
	if s.stencils.writer == nil || !form.IsPlain || form.End-form.First > stencil.MaxTargets*object.Word || s.noted.Has(obj) {
		s.writeInFull(obj, owner)
		return
	}
	if s.namer != nil {
		this.layout = s.namer.Layout(raw.Ref(obj), raw.Ref(owner))
	}
	slots := s.memory.Values(object.Addr(obj)+form.First, object.Addr(obj)+form.End)
	this.slots = lookOfSlots(obj, slots)<<16 | uint64(form.Header.Type())
	known := &s.stencils.cut[(this.slots+uint64(this.layout))*golden>>(64-stencilBits)]
	if known.look != this || known.stencil == nil || !known.stencil.Write(obj, stats.Bytes(form.Size), s.heap.SpaceOf(obj), slots) {
		s.writeModel(obj, owner, this, known, slots)
		return
	}
	for _, i := range known.parts {
		s.notePart(object.Ref(slots[i]), obj)
	}
}

// lookOfSlots is look.slots, without the type.
func lookOfSlots(obj object.Ref, slots []object.Value) uint64 {
	bits := uint64(1)
	for _, v := range slots {
		if bits <<= 2; v == 0 { // as most are, in a small table
			continue
		} else if object.Ref(v) == obj {
			bits++
		} else if v.IsRef() {
			bits += 2
		}
	}
	return bits
}

// writeModel writes an object in full, and cuts a stencil if it is the second to have its look.
func (s *snapshot) writeModel(obj, owner object.Ref, this look, known *cutStencil, slots []object.Value) {
	s.writeInFull(obj, owner)
	if this.layout == 0 || s.memory.Header(obj).Type() == bridge.SafeTypes.MapEntries {
		return
	} else if known.look != this {
		*known = cutStencil{look: this}
		return
	}
	targets := make([]uint8, 0, len(slots))
	for i, v := range slots {
		isKept := slices.ContainsFunc(s.object.References, func(r trace.Reference) bool { return r.To == trace.ObjectID(v) })
		if isKept && object.Ref(v) != obj {
			targets = append(targets, uint8(i))
		}
	}
	if slices.EqualFunc(s.object.References, targets, func(r trace.Reference, i uint8) bool { return uint64(r.To) == uint64(slots[i]) }) {
		known.stencil, known.parts = stencil.Cut(s.stencils.writer, &s.object, targets), nil
		if slices.ContainsFunc(targets, func(i uint8) bool { return s.kindOf(object.Ref(slots[i])).part }) {
			known.parts = targets
		}
	}
}
