package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// hashSet holds entries by their payloads, so that neither probing nor moving one touches its object.
// The top of a payload chooses a shard, and the rest a slot in it, with linear probing.
//
// It changes its size in a wave, a shard at a time. Every shard of a layout has one size, and only
// count decides when they change: hashes are seeded, and a run must not depend on the seed.
type hashSet struct {
	now, next hashLayout
	boundary  payload // those below it have moved to next
	count     int
}

type hashLayout struct {
	bits   uint8  // that choose the shard
	slots  int    // in each
	shards []addr // never written once the wave is over, so copies of a heap can share it
}

func (l *hashLayout) capacity() int  { return l.slots << l.bits }
func (l *hashLayout) width() payload { return payloads >> l.bits }

func (l *hashLayout) move(forward func(addr) addr) {
	l.shards = slices.Clone(l.shards)
	for i, start := range l.shards {
		l.shards[i] = forward(start)
	}
}

// shard is one open-addressed table. It always has an empty slot, unless it has none at all.
type shard struct {
	slots []uint64
	bits  uint8
}

func (l *hashLayout) shardFor(mem object.Memory, p payload) shard {
	if l.slots == 0 {
		return shard{}
	}
	start := l.shards[p>>(payloadBits-l.bits)]
	return shard{mem.Words(start, start+size(l.slots)*word), l.bits}
}

func (hs *hashSet) layoutFor(p payload) *hashLayout {
	if p < hs.boundary {
		return &hs.next
	}
	return &hs.now
}

func (hs *hashSet) shardFor(mem object.Memory, p payload) shard {
	return hs.layoutFor(p).shardFor(mem, p)
}

// after gives the first payload of the shard after that of p.
func (hs *hashSet) after(p payload) payload { return p | (hs.layoutFor(p).width() - 1) + 1 }

func (s shard) home(p payload) int {
	return int(uint64(p<<s.bits%payloads) * uint64(len(s.slots)) >> payloadBits)
}

func (s shard) next(i int) int {
	if i+1 == len(s.slots) {
		return 0
	}
	return i + 1
}

func (s shard) place(e entry) {
	i := s.home(e.payload())
	for s.slots[i] != 0 {
		i = s.next(i)
	}
	s.slots[i] = uint64(e)
}

// isCrowded reports whether an entry would lie very far from its home. One that does not leaves a slot empty.
func (s shard) isCrowded(p payload) bool {
	for i, empty, left := s.home(p), 0, len(s.slots)/4; left > 0; i, left = s.next(i), left-1 {
		if s.slots[i] == 0 {
			if empty++; empty == 2 {
				return false
			}
		}
	}
	return true
}

// position gives the slot of e, or -1.
func (s shard) position(e entry) int {
	for i := s.home(e.payload()); s.slots[i] != 0; i = s.next(i) {
		if s.slots[i] == uint64(e) {
			return i
		}
	}
	return -1
}

// remove empties a slot, and moves back the entries that had probed past it.
func (s shard) remove(hole int) {
	for i := s.next(hole); s.slots[i] != 0; i = s.next(i) {
		// With distances taken around the table, an entry may move if the hole is no further than its home.
		if uint(i-hole) <= uint(i-s.home(entry(s.slots[i]).payload())) {
			s.slots[hole], hole = s.slots[i], i
		}
	}
	s.slots[hole] = 0
}

// update follows the survivors, and counts the dead. It starts at an empty slot, which no probe
// crosses, and places an entry again only if one before it in its cluster has gone.
func (s shard) update(fates Fates, marks space.Bitmap) (dead int) {
	const ahead = 32
	if len(s.slots) == 0 {
		return 0
	}
	start, opened := 0, false
	for s.slots[start] != 0 {
		start++
	}
	for i := s.next(start); i != start; i = s.next(i) {
		if i+ahead < len(s.slots) {
			object.Prefetch(marks.Word(addr(entry(s.slots[i+ahead]).ref())))
		}
		e := entry(s.slots[i])
		if e == 0 {
			opened = false
			continue
		}
		switch obj, alive := fates.Fate(e.ref()); {
		case !alive:
			s.slots[i], opened = 0, true
			dead++
		case opened:
			s.slots[i] = 0
			s.place(e.with(obj))
		default:
			s.slots[i] = uint64(e.with(obj))
		}
	}
	return dead
}

// fetch asks for the slot where a search for p starts.
func (hs *hashSet) fetch(mem object.Memory, p payload) {
	s := hs.shardFor(mem, p)
	object.Prefetch(&s.slots[s.home(p)])
}

func (hs *hashSet) add(mem object.Memory, e entry) {
	hs.shardFor(mem, e.payload()).place(e)
	hs.count++
}

func (hs *hashSet) each(mem object.Memory, visit func(entry)) {
	for p := payload(0); p < payloads; p = hs.after(p) {
		for _, w := range hs.shardFor(mem, p).slots {
			if w != 0 {
				visit(entry(w))
			}
		}
	}
}

func (hs *hashSet) isResizing() bool { return hs.next.slots != 0 }

// capacity gives the slots of the smaller layout in use.
func (hs *hashSet) capacity() int {
	if hs.isResizing() {
		return min(hs.now.capacity(), hs.next.capacity())
	}
	return hs.now.capacity()
}

// startResizing begins a wave towards n slots, or as far as a step of bounded size can go.
func (hs *hashSet) startResizing(n int) {
	n = max(n, hs.now.capacity()/4)
	var bits uint8
	for n>>bits > space.SegmentWords {
		bits++
	}
	hs.next = hashLayout{bits: bits, slots: space.RoundSegment(n >> bits), shards: make([]addr, 1<<bits)}
}

// stepWidth gives the payloads that one step of the wave moves: a shard of the coarser layout.
func (hs *hashSet) stepWidth() payload { return max(hs.now.width(), hs.next.width()) }

// stepSlots gives the slots that the next step takes, before it frees any.
func (hs *hashSet) stepSlots() int { return int(hs.stepWidth()/hs.next.width()) * hs.next.slots }

// resizeOn takes one step of the wave, or reports that it does not fit.
func (hs *hashSet) resizeOn(s *space.Spaces) bool {
	lo, hi := hs.boundary, hs.boundary+hs.stepWidth()
	made := hs.next.shards[lo/hs.next.width() : hi/hs.next.width()]
	for i := range made {
		segment, ok := s.NewSegment(hs.next.slots)
		if !ok {
			for _, start := range made[:i] {
				s.FreeSegment(start)
			}
			return false
		}
		made[i] = segment.Lo
	}
	for p := lo; p < hi && hs.now.slots > 0; p += hs.now.width() {
		for _, w := range hs.now.shardFor(s.Memory, p).slots {
			if w != 0 {
				hs.next.shardFor(s.Memory, entry(w).payload()).place(entry(w))
			}
		}
		s.FreeSegment(hs.now.shards[p/hs.now.width()])
	}
	if hs.boundary = hi; hi == payloads {
		*hs = hashSet{now: hs.next, count: hs.count}
	}
	return true
}

// freeSome frees one shard of a set that is of no further use, and reports whether it had one.
func (hs *hashSet) freeSome(s *space.Spaces) bool {
	switch last := len(hs.now.shards) - 1; {
	case hs.boundary > 0 && last >= int(hs.boundary/hs.now.width()), hs.boundary == 0 && last >= 0:
		s.FreeSegment(hs.now.shards[last])
		hs.now.shards = hs.now.shards[:last]
	case hs.boundary > 0:
		hs.next.shards = hs.next.shards[:hs.boundary/hs.next.width()]
		*hs = hashSet{now: hs.next}
	default:
		*hs = hashSet{}
		return false
	}
	return true
}

// clone gives the same set, for a copy of its heap.
func (hs hashSet) clone() hashSet {
	hs.next.shards = slices.Clone(hs.next.shards)
	return hs
}
