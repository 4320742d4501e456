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

	// The weak slots that hold references: so far in this cycle, and with each of those sizes. Growth that
	// they do not share is not their doing.
	targets, trustedTargets, foundTargets int
}

const (
	suspectShare = 8 // one in so many of the sample, if revived, makes a cycle suspect
	// One suspect cycle proves little: a list that grows is copied once.
	suspectStreak = 2
)

func sampleHash(obj ref) uint64 { return uint64(obj) * scatter }

func samplePlace(obj ref) uint64 { return sampleHash(obj) >> 58 }

func (r *revivals) beginCycle() {
	r.watched, r.chosen, r.revived, r.targets = r.chosen, [64]ref{}, 0, 0
}

// choose offers the sample the weak slots among some items.
func (r *revivals) choose(m *marker, it items) {
	offer := func(v value) {
		if !m.covers(v) {
			return
		}
		r.targets++
		if least := &r.chosen[samplePlace(ref(v))]; (*least == 0 || sampleHash(ref(v)) < sampleHash(*least)) && m.mem.IsMortal(ref(v)) {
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
	switch r.foundLive, r.foundTargets = live, r.targets; {
	case sampled == 0 && r.suspectCycles > 0 && r.chosen != [64]ref{}:
	case sampled > 0 && bits.OnesCount64(r.revived)*suspectShare >= sampled:
		r.suspectCycles++
	default:
		r.suspectCycles, r.trustedLive, r.trustedTargets = 0, live, r.targets
	}
	r.trustedLive, r.trustedTargets = min(r.trustedLive, live), min(r.trustedTargets, r.targets)
}

// trust follows a whole-heap collection, which has freed or moved much of the sample.
func (r *revivals) trust(live size) {
	if r.trustedTargets = r.foundTargets; live < r.foundLive {
		r.trustedTargets = int(float64(r.foundTargets) * float64(live) / float64(r.foundLive))
	}
	r.chosen, r.trustedLive, r.foundLive = [64]ref{}, live, live
}

func (r *revivals) callForWholeHeap() bool {
	return r.suspectCycles >= suspectStreak && r.foundLive > r.trustedLive+r.trustedLive/2 &&
		r.foundTargets > r.trustedTargets+r.trustedTargets/8
}

// mustOutrunRevivals reports whether that collection has been interrupted. Its marking then goes on at
// the next allocation, before the threads can copy the entries again.
func (h *Heap) mustOutrunRevivals() bool {
	return h.cycle.step == marking && h.cycle.hurried && h.kit.revivals.callForWholeHeap()
}
