package profile

import (
	"fmt"
	"time"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// partsPerOwner bounds the parts that are written with their owner, and named with its help.
const partsPerOwner = 1024

// snapshot is a census that is ready to be written. It is good while the threads stay stopped.
type snapshot struct {
	*Profile
	census *gc.Census
	namer  Namer // may be nil
	kinds  []objectKind
	counts trace.SnapshotEnd
	live   stats.Bytes // with charges

	charges    map[object.Ref]stats.Bytes
	isHost     gc.ObjectSet // spares most objects the map
	unattached stats.Bytes  // the charges that no object carries

	out       func(trace.Record) error
	err       error
	written   gc.ObjectSet // of parts
	partsLeft int
	object    trace.Object
	more      trace.References
	parts     []ownedPart
}

type ownedPart struct{ object, owner object.Ref }

// objectKind is what a snapshot needs of a type, without locks or maps.
type objectKind struct {
	id   trace.TypeID
	part bool
	spec *object.Spec
}

// survey marks and counts. It defines the types that it meets, so that no definition need come
// within the snapshot, where a ring would hold it back.
func (p *Profile) survey() *snapshot {
	s := &snapshot{Profile: p, census: p.world.TakeCensus()}
	runtime := runtimeOfHeap(p.world)
	if runtime != nil {
		s.namer = runtime.Namer()
	}
	s.unattached, s.charges = p.world.Charges()
	for obj, charge := range s.charges {
		if s.unattached -= charge; s.census.Reaches(obj) {
			s.live += charge
			s.isHost.Add(obj)
		}
	}
	s.census.EachReachable(func(obj object.Ref) {
		h := *p.memory.Header(obj)
		s.counts.Objects++
		s.counts.Bytes += stats.Bytes(h.Size())
		for len(s.kinds) <= int(h.Type()) {
			s.kinds = append(s.kinds, objectKind{})
		}
		kind := &s.kinds[h.Type()]
		if kind.id == 0 {
			id := p.sites.typeOf(h, runtime)
			*kind = objectKind{id, p.sites.definitions.Type(id).Part, object.Lookup(h.Type()).Spec()}
		}
		if kind.part {
			s.partsLeft++
		}
	})
	s.live += s.counts.Bytes + s.unattached
	objects, bytes := s.census.All()
	s.counts.UnreachableObjects, s.counts.UnreachableBytes = objects-s.counts.Objects, stats.Bytes(bytes)-s.counts.Bytes
	return s
}

func (s *snapshot) kindOf(obj object.Ref) *objectKind { return &s.kinds[s.memory.Header(obj).Type()] }

func (s *snapshot) put(r trace.Record) {
	if s.err == nil {
		s.err = s.out(r)
	}
}

func (s *snapshot) write(opening trace.Snapshot, out func(trace.Record) error) error {
	s.out = out
	opening.Time, opening.Limit = time.Now(), s.world.Room().Limit
	s.put(&opening)
	s.world.EachRoot(s.writeRoot)
	if s.unattached > 0 {
		s.put(&trace.Root{Holder: trace.RootCharge, Charge: s.unattached})
	}
	s.census.EachReachable(func(obj object.Ref) {
		if s.err == nil && !s.kindOf(obj).part {
			s.writeWithParts(obj)
		}
	})
	if s.partsLeft > 0 {
		s.census.EachReachable(func(obj object.Ref) {
			if s.err == nil && s.kindOf(obj).part {
				s.writePart(obj, 0)
			}
		})
	}
	s.put(&s.counts)
	return s.err
}

func (s *snapshot) writeRoot(root gc.NamedRoot) {
	r := trace.Root{Object: trace.ObjectID(root.Object), Name: root.Name}
	switch root.Holder {
	case gc.BySpecial:
		if s.namer != nil {
			r.Holder, r.Name = s.namer.Special(raw.Special(root.Index))
		} else {
			r.Holder, r.Name = trace.RootSpecial, fmt.Sprint("special ", root.Index)
		}
	case gc.ByContext:
		r.Holder, r.Name = trace.RootCoroutine, root.Thread.Name()
		if s.namer != nil {
			r.Name = s.namer.Label(raw.Ref(root.Object))
		}
	case gc.ByThread:
		r.Holder, r.Name = trace.RootLocal, root.Thread.Name()
		if frames := root.Thread.Frames(); runtimeOf(root.Thread) != nil {
			r.Holder = trace.RootTemporary
		} else if len(frames) > 0 {
			f := frames[len(frames)-1]
			r.Function = clip(fmt.Sprintf("%s (%s:%d)", f.Function, f.File, f.Line), maxLabel)
		}
	case gc.ByHandle:
		r.Holder = trace.RootHandle
	case gc.ByCharge:
		r.Holder, r.Charge = trace.RootCharge, root.Charge
		s.unattached -= root.Charge
	case gc.ByPin:
		r.Holder, r.Name = trace.RootPin, root.Pin.String()
	case gc.ByFinalizers:
		r.Holder = trace.RootFinalizer
	}
	r.Name = clip(r.Name, maxLabel)
	s.put(&r)
}

func (s *snapshot) writeWithParts(obj object.Ref) {
	s.parts = s.parts[:0]
	s.writeObject(obj, 0)
	for i := 0; i < len(s.parts); i++ { // parts add their own
		s.writePart(s.parts[i].object, s.parts[i].owner)
	}
}

func (s *snapshot) writePart(part, owner object.Ref) {
	if s.written.Add(part) {
		s.partsLeft--
		s.writeObject(part, owner)
	}
}

func (s *snapshot) writeObject(obj, owner object.Ref) {
	o, size := &s.object, stats.Bytes(s.memory.Header(obj).Size())
	*o = trace.Object{
		ID: trace.ObjectID(obj), Type: s.kindOf(obj).id, Size: size, Arena: s.heap.SpaceOf(obj), Weight: size,
		References: o.References[:0],
	}
	if s.isHost.Has(obj) {
		o.Charge = s.charges[obj]
	}
	if e, tracked := s.objects.partFor(o.Arena).find(obj); tracked {
		o.Stack, o.Weight = e.stack, e.amount().bytes
		if size != e.size { // a stack shrinks
			o.Weight = max(size, stats.Bytes(e.amount().objects*float64(size)))
		}
	}
	if s.namer != nil {
		o.Label = clip(s.namer.Label(raw.Ref(obj)), maxLabel)
	}
	var record trace.Record = o
	list := &o.References
	s.census.EachReference(obj, func(slot object.Addr, target object.Ref, weak bool) {
		if len(*list) == trace.MaxList {
			s.put(record)
			record, list, s.more.References = &s.more, &s.more.References, s.more.References[:0]
		}
		*list = append(*list, trace.Reference{To: trace.ObjectID(target), Weak: weak})
		if last := len(*list) - 1; !s.name(obj, owner, slot, &(*list)[last]) {
			*list = (*list)[:last]
		} else if len(s.parts) < partsPerOwner && s.kindOf(target).part {
			s.parts = append(s.parts, ownedPart{target, obj})
		}
	})
	s.put(record)
}
