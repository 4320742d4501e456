package profile

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// The entries that each part has room for at first.
const (
	firstSampled = 16
	firstExact   = 4096
)

// objectMap has a part for each generation, so that a collection walks only what it collects.
type objectMap struct {
	nursery, aging, old mapPart
}

type entry struct {
	object   object.Ref
	size     stats.Bytes
	stack    trace.StackID
	interval uint32 // under which it was sampled; 0 in exact mode
}

func (e entry) amount() amount { return amountOf(e.size, e.interval) }

// amountOf divides an object by its chance of being sampled, which makes sums unbiased.
func amountOf(size stats.Bytes, interval uint32) amount {
	if interval == 0 {
		return amount{1, size}
	}
	return scaleSample(size, interval)
}

func scaleSample(size stats.Bytes, interval uint32) amount {
	var weight float64
	if x := float64(size) / float64(interval); x < 1.0/64 { // the series of x / (1 - e^-x) is off by under 1e-10
		weight = math.Round(float64(interval) * (1 + x*(0.5+x*(1.0/12))))
	} else {
		weight = math.Round(float64(size) / -math.Expm1(-x))
	}
	return amount{weight / float64(size), stats.Bytes(weight)}
}

// mapPart is a list of entries and a hash index into it, with linear probing. Allocations and
// collections use only the list: the index catches up when something is looked up.
type mapPart struct {
	entries []entry
	index   []int // 0, or an entry's position plus one; a power of two, at most half full
	indexed int   // entries
}

func newObjectMap(exact bool) (m objectMap) {
	n := firstSampled
	if exact {
		n = firstExact
	}
	for _, part := range m.parts() {
		part.entries = make([]entry, 0, n)
	}
	return m
}

func (m *objectMap) parts() [3]*mapPart { return [...]*mapPart{&m.nursery, &m.aging, &m.old} }

func (m *objectMap) partFor(arena stats.Space) *mapPart {
	switch arena {
	case stats.Nursery:
		return &m.nursery
	case stats.Aging:
		return &m.aging
	}
	return &m.old
}

// add doubles the list where append would grow it by a quarter, and leave four times as much garbage.
func (m *mapPart) add(e entry) {
	if len(m.entries) == cap(m.entries) {
		m.entries = append(make([]entry, 0, 2*len(m.entries)), m.entries...)
	}
	m.entries = append(m.entries, e)
}

// take empties the part, and lends what it held.
func (m *mapPart) take() []entry {
	entries := m.entries
	m.entries, m.index, m.indexed = entries[:0], nil, 0
	return entries
}

func (m *mapPart) home(obj object.Ref) int {
	mixed := uint64(obj) * golden
	position, _ := bits.Mul64((mixed^mixed>>32)*golden, uint64(len(m.index)))
	return int(position)
}

func (m *mapPart) catchUp() {
	if m.index == nil || 2*len(m.entries) > len(m.index) {
		m.index, m.indexed = make([]int, 2<<bits.Len(uint(max(len(m.entries), min(cap(m.entries), firstExact))-1))), 0
	}
	for ; m.indexed < len(m.entries); m.indexed++ {
		i := m.home(m.entries[m.indexed].object)
		for m.index[i] != 0 {
			i = (i + 1) & (len(m.index) - 1)
		}
		m.index[i] = m.indexed + 1
	}
}

// slotOf gives the slot of the index that leads to obj, or else an empty one.
func (m *mapPart) slotOf(obj object.Ref) int {
	m.catchUp()
	i := m.home(obj)
	for m.index[i] != 0 && m.entries[m.index[i]-1].object != obj {
		i = (i + 1) & (len(m.index) - 1)
	}
	return i
}

func (m *mapPart) find(obj object.Ref) (entry, bool) {
	if i := m.slotOf(obj); m.index[i] != 0 {
		return m.entries[m.index[i]-1], true
	}
	return entry{}, false
}

// move follows one object, and reports whether it has an entry.
func (m *mapPart) move(from, to object.Ref) bool {
	hole := m.slotOf(from)
	position, mask := m.index[hole], len(m.index)-1
	if position == 0 {
		return false
	}
	for i := (hole + 1) & mask; m.index[i] != 0; i = (i + 1) & mask {
		if (i-hole)&mask <= (i-m.home(m.entries[m.index[i]-1].object))&mask {
			m.index[hole], hole = m.index[i], i
		}
	}
	m.index[hole], m.entries[position-1].object = 0, to
	m.index[m.slotOf(to)] = position
	return true
}

// Object is an entry of the object map.
type Object struct {
	ID     trace.ObjectID // its offset now, which is also its raw.Ref
	Arena  stats.Space
	Size   stats.Bytes // when it was allocated
	Weight stats.Bytes // as in trace.Allocation
	Site   trace.Site  // with the totals of the whole site
}

// String describes the object in a line.
func (o Object) String() string {
	text := fmt.Sprintf("%v: %q of %v in %v", o.ID, o.Site.Type, o.Size, o.Arena)
	if o.Site.Location != "" {
		text += fmt.Sprintf(", allocated at %q", o.Site.Location)
	}
	return text
}

// Lookup finds a tracked object by its current id. It stops no thread, so a running thread may call it.
func (p *Profile) Lookup(id trace.ObjectID) (Object, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.heap == nil {
		return Object{}, false
	}
	e, ok := p.objects.partFor(p.heap.SpaceOf(object.Ref(id))).find(object.Ref(id))
	if !ok {
		return Object{}, false
	}
	return p.describe(e), true
}

// EachObject calls visit for each tracked object that is not yet freed, until it returns false. It
// ranges over a copy of the map, so visit may do anything.
func (p *Profile) EachObject(visit func(Object) bool) {
	p.mu.Lock()
	var entries []entry
	for _, part := range p.objects.parts() {
		entries = append(entries, part.entries...)
	}
	p.mu.Unlock()
	for _, e := range entries {
		p.mu.Lock()
		if p.heap == nil {
			p.mu.Unlock()
			return
		}
		o := p.describe(e)
		p.mu.Unlock()
		if !visit(o) {
			return
		}
	}
}

func (p *Profile) describe(e entry) Object {
	return Object{
		ID: trace.ObjectID(e.object), Arena: p.heap.SpaceOf(e.object), Size: e.size, Weight: e.amount().bytes,
		Site: p.sites.definitions.Site(e.stack, p.sites.totals[e.stack-1].rounded()),
	}
}

// MapStats describes the object map's hash tables together. A probe is one slot looked at.
type MapStats struct {
	Entries, Slots int
	Load           float64 // entries for each slot
	MeanProbes     float64 // to find an entry
	MaxProbes      int
}

// MapStats describes the object map. It is zero once the profile has stopped.
func (p *Profile) MapStats() (s MapStats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.heap == nil {
		return s
	}
	probes := 0
	for _, part := range p.objects.parts() {
		part.catchUp()
		s.Entries, s.Slots = s.Entries+len(part.entries), s.Slots+len(part.index)
		for i, position := range part.index {
			if position != 0 {
				n := 1 + (i-part.home(part.entries[position-1].object))&(len(part.index)-1)
				probes, s.MaxProbes = probes+n, max(s.MaxProbes, n)
			}
		}
	}
	s.Load, s.MeanProbes = float64(s.Entries)/float64(s.Slots), float64(probes)/float64(max(s.Entries, 1))
	return s
}
