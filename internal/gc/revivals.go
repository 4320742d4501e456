package gc

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
)

// What a thread stores during marking survives the cycle, even if only a weak slot had it, and its new
// holder is dropped at once. So a program that copies a weak table in every cycle would never lose an
// entry. revivals watches a sample of the weak slots' targets for that, and calls for a whole-heap
// collection where the heap grows on it.
type revivals struct {
	// A cycle chooses a sample, and the next watches it. Each place has the target of least hash.
	chosen, watched [64]ref
	revived         uint64 // a bit for each watched target that the threads have got to before the marker

	suspectCycles int  // in a row
	trustedLive   size // as the last collection that was not suspect found it
	foundLive     size // as the last of all did
}

const (
	suspectShare = 8 // one in so many of the sample, if revived, makes a cycle suspect
	// One suspect cycle proves little: a list that grows is copied once.
	suspectStreak = 2
)

func sampleHash(obj ref) uint64 { return uint64(obj) * scatter }

func samplePlace(obj ref) uint64 { return sampleHash(obj) >> 58 }

func (r *revivals) beginCycle() { r.watched, r.chosen, r.revived = r.chosen, [64]ref{}, 0 }

// choose offers the sample the weak slots among some items.
func (r *revivals) choose(m *marker, it items) {
	offer := func(v value) {
		if least := &r.chosen[samplePlace(ref(v))]; m.covers(v) && (*least == 0 || sampleHash(ref(v)) < sampleHash(*least)) && m.mem.IsMortal(ref(v)) {
			*least = ref(v)
		}
	}
	for item := it.Lo; item < it.Hi; item += it.step {
		if it.weakness&object.WeakKeys != 0 {
			offer(*m.mem.Slot(item))
		}
		if it.weakness&object.WeakValues != 0 {
			offer(*m.mem.Slot(item + it.step - word))
		}
	}
}

// notice is told of each object that is marked for what a thread has done.
func (r *revivals) notice(obj ref) {
	if place := samplePlace(obj); r.watched[place] == obj {
		r.revived |= 1 << place
	}
}

// endCycle judges a cycle within which the threads have run. One with no sample changes no verdict.
func (r *revivals) endCycle(live size) {
	sampled := 0
	for _, obj := range r.watched {
		if obj != 0 {
			sampled++
		}
	}
	switch r.foundLive = live; {
	case sampled == 0 && r.suspectCycles > 0 && r.chosen != [64]ref{}:
	case sampled > 0 && bits.OnesCount64(r.revived)*suspectShare >= sampled:
		r.suspectCycles++
	default:
		r.suspectCycles, r.trustedLive = 0, live
	}
	r.trustedLive = min(r.trustedLive, live)
}

// trust follows a whole-heap collection, which has freed or moved much of the sample.
func (r *revivals) trust(live size) { r.chosen, r.trustedLive, r.foundLive = [64]ref{}, live, live }

func (r *revivals) callForWholeHeap() bool {
	return r.suspectCycles >= suspectStreak && r.foundLive > r.trustedLive+r.trustedLive/2
}
