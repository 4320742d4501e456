package profile

import (
	"fmt"
	"time"

	"github.com/tenure/tenure/internal/inspect"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// snapshot is a census that is ready to be written. It is good while the threads stay stopped.
type snapshot struct {
	*Profile
	census *inspect.Census
	namer  Namer // may be nil
	kinds  []objectKind
	counts trace.SnapshotEnd
	live   stats.Bytes // with charges

	charges    map[object.Ref]stats.Bytes
	noted      inspect.ObjectSet // what is charged or tracked; it spares most objects two lookups
	unattached stats.Bytes       // the charges that no object carries

	out       trace.Sink
	err       error
	written   inspect.ObjectSet // of parts
	partsLeft int64
	object    trace.Object
	more      trace.References
	continued bool // object is written, and more takes the rest of its references
	parts     []ownedPart
	rootParts []object.Ref
	stencils  stencils

	references [trace.MaxList]trace.Reference
	slots      [trace.MaxList]raw.Offset // where each of them is
}

// objectKind is what a snapshot needs of a type, without locks or maps.
type objectKind struct {
	id   trace.TypeID
	part bool
	spec *object.Spec
}

// survey marks and counts. It defines the types that it meets, so that no definition need come
// within the snapshot, where a ring would hold it back.
func (p *Profile) survey() *snapshot {
	s := &snapshot{Profile: p, census: inspect.TakeCensus(p.world)}
	runtime := runtimeOfHeap(p.world)
	if runtime != nil {
		s.namer = runtime.Namer()
	}
	s.unattached, s.charges = p.world.Charges()
	for obj, charge := range s.charges {
		if s.unattached -= charge; s.census.Reached.Has(obj) {
			s.live += charge
		}
	}
	s.kinds = make([]objectKind, len(s.census.Types))
	for i, count := range s.census.Types {
		if count.Objects == 0 {
			continue
		}
		id := p.sites.typeOf(count.Header, runtime)
		s.kinds[i] = objectKind{id, p.sites.definitions.Type(id).Part, object.Lookup(count.Header.Type()).Spec()}
		if s.counts.Objects += count.Objects; s.kinds[i].part {
			s.partsLeft += count.Objects
		}
	}
	s.counts.Bytes = s.census.Bytes
	s.live += s.counts.Bytes + s.unattached
	objects, bytes := p.world.Count()
	s.counts.UnreachableObjects, s.counts.UnreachableBytes = objects-s.counts.Objects, stats.Bytes(bytes)-s.counts.Bytes
	return s
}

func (s *snapshot) kindOf(obj object.Ref) *objectKind { return &s.kinds[s.memory.Header(obj).Type()] }

func (s *snapshot) put(r trace.Record) {
	if s.err == nil {
		s.err = s.out.Write(r)
	}
}

func (s *snapshot) write(opening trace.Snapshot, out trace.Sink) error {
	s.out = out
	s.stencils.writer, _ = out.(*trace.Writer)
	opening.Time, opening.Limit = time.Now(), s.world.Room().Limit
	s.put(&opening)
	for obj := range s.charges {
		s.noted.Add(obj)
	}
	for _, part := range s.objects.parts() {
		for i := range part.entries {
			s.noted.Add(part.entries[i].object)
		}
	}
	inspect.EachRoot(s.world, s.writeRoot)
	if s.unattached > 0 {
		s.put(&trace.Root{Holder: trace.RootCharge, Charge: s.unattached})
	}
	s.writeObjects()
	s.put(&s.counts)
	return s.err
}

func (s *snapshot) writeRoot(root inspect.Root) {
	r := trace.Root{Object: trace.ObjectID(root.Object), Name: root.Name}
	switch root.Holder {
	case inspect.BySpecial:
		if s.namer != nil {
			r.Holder, r.Name = s.namer.Special(raw.Special(root.Index))
		} else {
			r.Holder, r.Name = trace.RootSpecial, fmt.Sprint("special ", root.Index)
		}
	case inspect.ByContext:
		r.Holder, r.Name = trace.RootCoroutine, root.Thread.Name()
		if s.namer != nil {
			r.Name = s.namer.Label(raw.Ref(root.Object))
		}
	case inspect.ByThread:
		r.Holder, r.Name = trace.RootLocal, root.Thread.Name()
		if frames := root.Thread.Frames(); runtimeOf(root.Thread) != nil {
			r.Holder = trace.RootTemporary
		} else if len(frames) > 0 {
			f := frames[len(frames)-1]
			r.Function = clip(fmt.Sprintf("%s (%s:%d)", f.Function, f.File, f.Line), maxLabel)
		}
	case inspect.ByHandle:
		r.Holder = trace.RootHandle
	case inspect.ByCharge:
		r.Holder, r.Charge = trace.RootCharge, root.Charge
		s.unattached -= root.Charge
	case inspect.ByPin:
		r.Holder, r.Name = trace.RootPin, root.Pin.String()
	case inspect.ByFinalizers:
		r.Holder = trace.RootFinalizer
	}
	r.Name = clip(r.Name, maxLabel)
	if s.put(&r); root.Object != 0 && s.kindOf(root.Object).part && len(s.rootParts) < partsPerOwner {
		s.rootParts = append(s.rootParts, root.Object)
	}
}
