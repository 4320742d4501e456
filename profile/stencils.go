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
	writer  *trace.Writer
	cut     [1 << stencilBits]cutStencil // direct-mapped
	targets [32]uint64                   // a power of two that is at least stencil.MaxTargets
}

// look is all that the names of a small, plain object's references depend on.
type look struct {
	layout Layout
	// slots has the type; and two bits for each slot, which say whether it holds this object or another.
	slots uint64
}

type cutStencil struct {
	look     look
	stencil  stencil.Stencil // nil until a second object has had this look
	hasParts bool
}

// gather gives the bits of a look for the slots of obj, and lends the other objects in them.
//
//go:noinline
func (s *stencils) gather(obj object.Ref, slots []object.Value) (bits uint64, targets []uint64) {
	bits, n := 1, uint(0)
	for _, v := range slots {
		if bits <<= 2; !v.IsRef() {
			continue
		}
		if bits++; object.Ref(v) != obj {
			s.targets[n%uint(len(s.targets))] = uint64(v)
			bits, n = bits+1, n+1
		}
	}
	return bits, s.targets[:n]
}

// writeByStencil writes an object through a stencil if it can, and in full if not.
func (s *snapshot) writeByStencil(obj, owner object.Ref) {
	h := *s.memory.Header(obj)
	lo, hi, plain := s.census.PlainSlots(obj)
	this := look{layout: 1}
	if s.namer != nil {
		this.layout = s.namer.Layout(raw.Ref(obj), raw.Ref(owner))
	}
	if !plain || this.layout == 0 || hi-lo > stencil.MaxTargets*object.Word || h.Type() == bridge.SafeTypes.MapEntries || s.noted.Has(obj) {
		s.writeInFull(obj, owner)
		return
	}
	var targets []uint64
	this.slots, targets = s.stencils.gather(obj, s.memory.Values(lo, hi))
	this.slots = this.slots<<16 | uint64(h.Type())
	known := &s.stencils.cut[(this.slots*golden+uint64(this.layout))*golden>>(64-stencilBits)]
	if known.look == this && known.stencil != nil && known.stencil.Write(uint64(obj), stats.Bytes(h.Size()), s.heap.SpaceOf(obj), targets) {
		for i := 0; known.hasParts && i < len(targets); i++ {
			s.notePart(object.Ref(targets[i]), obj)
		}
		return
	}
	s.writeInFull(obj, owner)
	if known.look != this {
		*known = cutStencil{look: this}
	} else if slices.EqualFunc(s.object.References, targets, func(r trace.Reference, to uint64) bool { return uint64(r.To) == to }) {
		known.stencil = stencil.Cut(s.stencils.writer, &s.object)
		known.hasParts = slices.ContainsFunc(targets, func(to uint64) bool { return s.kindOf(object.Ref(to)).part })
	}
}
