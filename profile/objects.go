package profile

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// partsPerOwner bounds the parts that are written with their owner, and named with its help.
const partsPerOwner = 1024

type ownedPart struct{ object, owner object.Ref }

// writeObjects writes each reachable object, and after it the parts that it owns.
func (s *snapshot) writeObjects() {
	s.census.Reached.EachBatch(func(batch []object.Ref) {
		s.census.Touch(batch)
		for _, obj := range batch {
			if s.err == nil && !s.kindOf(obj).part {
				if s.writeObject(obj, 0); len(s.parts) > 0 {
					s.writeOwnedParts()
				}
			}
		}
	})
	orphan := func(obj object.Ref) {
		if s.partsLeft > 0 && s.err == nil && s.kindOf(obj).part {
			s.writePart(obj, 0)
			s.writeOwnedParts()
		}
	}
	for _, part := range s.rootParts {
		orphan(part)
	}
	if s.partsLeft > 0 {
		s.census.Reached.Each(orphan)
	}
}

func (s *snapshot) writeOwnedParts() {
	for i := 0; i < len(s.parts); i++ { // parts add their own
		s.writePart(s.parts[i].object, s.parts[i].owner)
	}
	s.parts = s.parts[:0]
}

func (s *snapshot) notePart(target, owner object.Ref) {
	if s.kindOf(target).part && len(s.parts) < partsPerOwner {
		s.parts = append(s.parts, ownedPart{target, owner})
	}
}

func (s *snapshot) writePart(part, owner object.Ref) {
	if s.written.Add(part) {
		s.partsLeft--
		s.writeObject(part, owner)
	}
}

func (s *snapshot) writeInFull(obj, owner object.Ref) {
	form := *s.census.FormOf(obj)
	o, size := &s.object, stats.Bytes(form.Size)
	o.ID, o.Type, o.Size, o.Arena = trace.ObjectID(obj), s.kindOf(obj).id, size, s.heap.SpaceOf(obj)
	o.Stack, o.Weight, o.Charge = 0, size, 0
	if s.noted.Has(obj) {
		s.addNotes(obj)
	}
	if s.namer != nil {
		o.Label = clip(s.namer.Label(raw.Ref(obj)), maxLabel)
	}
	s.continued = false
	n := 0
	if lo, hi := object.Addr(obj)+form.First, object.Addr(obj)+form.End; form.IsPlain && hi-lo <= trace.MaxList*object.Word {
		for a := lo; a < hi; a += object.Word {
			if v := *s.memory.Slot(a); v.IsRef() {
				s.slots[n], s.references[n] = raw.Offset(a), trace.Reference{To: trace.ObjectID(v)}
				n++
			}
		}
	} else {
		n = s.gatherReferences(obj, owner)
	}
	s.writeReferences(obj, owner, n)
}

func (s *snapshot) addNotes(obj object.Ref) {
	o := &s.object
	o.Charge = s.charges[obj]
	if e, tracked := s.objects.partFor(o.Arena).find(obj); tracked {
		o.Stack, o.Weight = e.stack, e.amount().bytes
		if o.Size != e.size { // a stack shrinks
			o.Weight = max(o.Size, stats.Bytes(e.amount().objects*float64(o.Size)))
		}
	}
}

// gatherReferences writes the references of obj a full list at a time, and counts those that it leaves.
func (s *snapshot) gatherReferences(obj, owner object.Ref) (n int) {
	s.census.EachReference(obj, func(slot object.Addr, target object.Ref, weak bool) {
		if n == trace.MaxList {
			s.writeReferences(obj, owner, n)
			n = 0
		}
		s.slots[n], s.references[n] = raw.Offset(slot), trace.Reference{To: trace.ObjectID(target), Weak: weak}
		n++
	})
	return n
}

// writeReferences names the first n references, and writes them: with their object, unless that is done.
func (s *snapshot) writeReferences(obj, owner object.Ref, n int) {
	list, named := s.references[:n], false
	if s.namer != nil && n > 0 {
		if kept, ok := s.namer.References(raw.Ref(obj), raw.Ref(owner), s.slots[:n], list); ok {
			list, named = kept, true
		}
	}
	for i := range list {
		r := &list[i]
		if !named {
			s.nameAsDeclared(obj, object.Addr(s.slots[i]), r)
		}
		if len(r.Name) > maxName || len(r.Function) > maxLabel {
			r.Name, r.Function = clip(r.Name, maxName), clip(r.Function, maxLabel)
		}
		s.notePart(object.Ref(r.To), obj)
	}
	if !s.continued {
		s.object.References, s.continued = list, true
		s.put(&s.object)
	} else if len(list) > 0 {
		s.more.References = list
		s.put(&s.more)
	}
}
