package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/space"
)

// refList holds entries in the order of their arrival. Since that is roughly their order of age, a
// young collection looks only at the end of it. While a cycle is clearing, some may be zero.
type refList struct {
	space.Vector
	// No entry before from[nurseryOnly] is in the nursery, and none before from[allYoung] is young,
	// but for the pinned ones, which would otherwise hold those marks back for as long as they stay.
	from   [2]int
	pinned []int // their indexes, in order

	// A cycle has been through the entries before read, and has moved those that it kept to before
	// kept. Those between are zero. A collection that moves entries takes both back.
	read, kept int
}

// rewriter gives what becomes of the entry at index from, which moves to index to unless that is zero.
type rewriter func(e entry, from, to int) entry

func (l *refList) at(h *Heap, i int) *entry { return (*entry)(h.spaces.Word(&l.Vector, i)) }

// startFor gives the first entry that a collection of gen could move or free.
func (l *refList) startFor(h *Heap, gen generation) int {
	if gen == everything {
		return 0
	}
	start := l.from[gen]
	for _, i := range l.pinned {
		if obj := l.at(h, i).ref(); h.kit.copier.condemned.Contains(addr(obj)) && !h.pinQueue.holds(obj) {
			start = min(start, i)
		}
	}
	return start
}

// sweep rewrites or drops each entry that a collection of gen could affect.
func (l *refList) sweep(h *Heap, gen generation, rewrite rewriter) {
	start := l.startFor(h, gen)
	if start < l.read {
		l.kept = min(l.kept, start)
		l.read, start = l.kept, l.kept
	}
	l.sweepFrom(h, start, start, rewrite)
}

// sweepFrom rewrites the entries from start on, and moves them down to kept.
func (l *refList) sweepFrom(h *Heap, start, kept int, rewrite rewriter) {
	s := h.spaces
	before, _ := slices.BinarySearch(l.pinned, kept)
	l.pinned = l.pinned[:before]
	from := [2]int{l.Len, l.Len}
	for gen, first := range l.from {
		if first < start {
			from[gen] = first
		}
	}
	h.work += work(l.Len-start) * entryWork
	for i := start; i < l.Len; i++ {
		e := *l.at(h, i)
		if e != 0 {
			e = rewrite(e, i, kept)
		}
		if e == 0 {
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
		*l.at(h, kept) = e
		kept++
	}
	l.Len, l.from = kept, [2]int{min(from[0], kept), min(from[1], kept)}
}

// pruneSome is a sweep of the whole list, a slice at a time, by a rewriter that moves no object.
// It reports whether it has finished.
func (l *refList) pruneSome(h *Heap, rewrite rewriter) bool {
	for ; l.read < l.from[allYoung]; l.read++ {
		if h.work += entryWork; h.isSliceOver() {
			return false
		}
		e := *l.at(h, l.read)
		if *l.at(h, l.read) = 0; e != 0 {
			e = rewrite(e, l.read, l.kept)
		}
		if e == 0 {
			continue
		}
		if i, pinned := slices.BinarySearch(l.pinned, l.read); pinned {
			l.pinned[i] = l.kept
		}
		*l.at(h, l.kept) = e
		l.kept++
	}
	l.sweepFrom(h, l.read, l.kept, rewrite)
	l.rewind()
	return true
}

func (l *refList) rewind() { l.read, l.kept = 0, 0 }

// update follows the survivors, and drops the dead.
func (l *refList) update(h *Heap, gen generation, fates Fates) {
	l.sweep(h, gen, func(e entry, _, _ int) entry {
		if obj, alive := fates.Fate(e.ref()); alive {
			return e.with(obj)
		}
		return 0
	})
}

// shrinkSome leaves room for one more entry, or two vectors that grow in turn would shrink each other.
func (l *refList) shrinkSome(h *Heap) bool { return h.spaces.Shorten(&l.Vector, 2*l.Len+1) }

func (l refList) clone() refList {
	l.Vector, l.pinned = l.Clone(), append([]int(nil), l.pinned...)
	return l
}
