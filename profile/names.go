package profile

import (
	"strconv"

	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/trace"
)

// nameAsDeclared names the reference in a slot of obj by what the heap knows.
func (s *snapshot) nameAsDeclared(obj object.Ref, slot object.Addr, r *trace.Reference) {
	h := *s.memory.Header(obj)
	shape, safe := h.Shape(), &bridge.SafeTypes
	first, end := shape.Slots(obj, h)
	tail := shape.Tail(obj)
	switch {
	case slot < first || slot >= end: // on a context's stacks
		r.Kind = trace.RefTemporary
	case slot < tail:
		r.Kind, r.Name = trace.RefField, s.kindOf(obj).spec.Slots[(slot-first)/object.Word]
		if h.Type() == safe.Map || shape.Traits&object.IsContext != 0 && s.kindOf(object.Ref(r.To)).part {
			r.Kind = trace.RefInternal
		}
	case h.Type() == safe.MapDirectory:
		r.Kind = trace.RefInternal
	case h.Type() == safe.MapEntries:
		s.nameByKey(slot, safe.KeyOf(obj, slot), r)
	case shape.Traits&object.HasPairs != 0:
		s.nameByKey(slot, tail+object.AlignDown(slot-tail, 2*object.Word), r)
	default:
		r.Kind, r.Index = trace.RefIndex, int64((slot-tail)/object.Word)
	}
}

func (s *snapshot) nameByKey(slot, keySlot object.Addr, r *trace.Reference) {
	key := raw.Value(*s.memory.Slot(keySlot))
	switch r.Kind = trace.RefEntry; {
	case slot == keySlot:
		r.Kind = trace.RefKey
	case key.IsInt():
		r.Kind, r.Index = trace.RefIndex, key.Int()
	case key.IsFloat():
		r.Name = strconv.FormatFloat(key.Float(), 'g', -1, 64)
	case key == raw.True || key == raw.False:
		r.Name = strconv.FormatBool(key == raw.True)
	case key.IsRef():
		s.nameByObject(object.Ref(key), r)
	}
}

func (s *snapshot) nameByObject(key object.Ref, r *trace.Reference) {
	switch typ := s.memory.Header(key).Type(); typ {
	case bridge.SafeTypes.String:
		text := s.memory.TailBytes(key)
		r.Kind, r.Name = trace.RefField, string(text[:min(len(text), maxName+1)])
	case bridge.SafeTypes.Int:
		r.Kind, r.Index = trace.RefIndex, int64(*s.memory.Word(object.Addr(key) + object.Word))
	default:
		r.Name = object.Lookup(typ).Spec().Name
	}
}
