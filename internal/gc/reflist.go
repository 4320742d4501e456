package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/space"
)

// entry is a reference and a number in one word.
type entry uint64

const (
	entryRefBits = 37
	payloadBits  = 64 - entryRefBits
)

func newEntry(obj ref, payload uint32) entry { return entry(payload)<<entryRefBits | entry(obj/word) }

func (e entry) ref() ref           { return ref(e&(1<<entryRefBits-1)) * word }
func (e entry) payload() uint32    { return uint32(e >> entryRefBits) }
func (e entry) with(obj ref) entry { return newEntry(obj, e.payload()) }

// refList holds entries in the order of their arrival. Since that is roughly their order of age, a
// young collection looks only at the end of it.
type refList struct {
	space.Vector
	// No entry before from[nurseryOnly] is in the nursery, and none before from[allYoung] is young,
	// but for the pinned ones, which would otherwise hold those marks back for as long as they stay.
	from   [2]int
	pinned []int // their indexes, in order
}

// startFor gives the first entry that a collection of gen could move or free, and forgets the
// pinned entries from there on.
func (l *refList) startFor(h *Heap, gen generation) (start int) {
	if gen != everything {
		start = l.from[gen]
		for _, i := range l.pinned {
			if obj := entry(*h.spaces.Word(&l.Vector, i)).ref(); h.copier.condemned.Contains(addr(obj)) && !h.pinQueue.holds(obj) {
				start = min(start, i)
			}
		}
	}
	before, _ := slices.BinarySearch(l.pinned, start)
	if l.pinned = l.pinned[:before]; gen == everything && cap(l.pinned) > 0 {
		l.pinned = nil // an image shares no memory with its heap
	}
	return start
}

// sweep rewrites or drops each entry that a collection of gen could affect.
func (l *refList) sweep(h *Heap, gen generation, rewrite func(entry) (entry, bool)) {
	s, start := h.spaces, l.startFor(h, gen)
	words, kept := s.Words(&l.Vector), start
	from := [2]int{l.Len, l.Len}
	if l.from[allYoung] < start {
		from[allYoung] = l.from[allYoung]
	}
	for _, w := range words[start:] {
		e, keep := rewrite(entry(w))
		if !keep {
			continue
		}
		if a := addr(e.ref()); a < s.Young.Hi && h.pinQueue.holds(e.ref()) {
			l.pinned = append(l.pinned, kept)
		} else if a < s.Young.Hi {
			from[allYoung] = min(from[allYoung], kept)
			if s.Nursery.Contains(a) {
				from[nurseryOnly] = min(from[nurseryOnly], kept)
			}
		}
		words[kept] = uint64(e)
		kept++
	}
	l.Len, l.from = kept, [2]int{min(from[0], kept), min(from[1], kept)}
}

// update follows the survivors, and drops the dead after showing them to died, which may be nil.
func (l *refList) update(h *Heap, gen generation, fates Fates, died func(entry)) {
	l.sweep(h, gen, func(e entry) (entry, bool) {
		obj, alive := fates.Fate(e.ref())
		if !alive && died != nil {
			died(e)
		}
		return e.with(obj), alive
	})
}

func (l *refList) shrink(h *Heap) { h.spaces.Shorten(&l.Vector, 2*l.Len) }

// growVector makes room for need() words in a vector, which the table lock covers. May collect.
func (t *Thread) growVector(v *space.Vector, need func() int) error {
	return t.growTable(func() int { return need() + need()/2 }, func(n int) bool {
		return v.Cap >= need() || t.heap.spaces.Grow(v, n)
	})
}

// growTable calls grow with the words that a side table should have. Both callbacks run under the
// table lock, and a collection may come between them. May collect.
func (t *Thread) growTable(words func() int, grow func(words int) bool) error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	h := t.heap
	defer h.leave()
	h.lockTables()
	n := size(words()) * word
	h.unlockTables()
	return t.growOld(n, func() bool {
		h.lockTables()
		defer h.unlockTables()
		return grow(words())
	})
}

// insert runs add under the table lock. While add reports that its table is full, insert calls
// grow and tries again. It gives obj's reference afterwards. May collect.
func (t *Thread) insert(obj ref, add func(ref) bool, grow func() error) (ref, error) {
	for {
		t.heap.lockTables()
		added := add(obj)
		t.heap.unlockTables()
		if added {
			return obj, nil
		}
		var err error
		if obj, err = t.keeping(obj, grow); err != nil {
			return obj, err
		}
	}
}
