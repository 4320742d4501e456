package gc

import (
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

const (
	// periodFactor bounds allocation between full collections, in old live sizes or in nurseries,
	// so that old garbage is finalized and given back even when nothing is promoted. For live sizes
	// it doubles, at most maxBackoff times, while those collections find next to nothing.
	periodFactor = 16
	maxBackoff   = 4
)

// policy is what the heap remembers in order to choose operations and sizes.
type policy struct {
	paused bool // only the limit and explicit requests collect
	// fullFinalizes keeps objects with finalizers alive through young collections.
	fullFinalizes bool

	nurseryWanted size // what the load calls for; the limit may allow less
	nurseryBound  size // what keeps its pauses short
	survived      size // the last nursery
	filled        size // the last nursery
	allocatedLast size // the heap's total at the last collection
	lasting       bool // the last collection promoted nearly all that was young, so aging would only copy it twice
	agingFull     bool // the last aging collection freed too little

	oldBudget     size // the old generation is collected by the time that it passes this
	oldLive       size // as the last full collection or cycle found it
	allocatedThen size // the heap's total, then
	tenuredTop    addr // then
	backoff       int
	openRoom      size // then, or when the sweep under way began
	aged          size // when it began
	soughtNoGaps  bool // the last cycle had no windows
	rested        bool // no thread has run, come or gone since the shared budget compacted the heap
}

func (h *Heap) startPolicy() {
	h.policy.nurseryWanted = min(firstNursery, h.spaces.Geometry.Nursery)
	h.policy.nurseryBound = h.spaces.Geometry.Nursery
	h.policy.tenuredTop = h.spaces.Tenured.Top
	h.policy.oldLive, h.policy.openRoom = h.oldSize(), h.openRoom()
	h.policy.oldBudget = h.budgetFor(h.oldSize())
	h.sizeYoungSpaces()
}

// oldSize gives what only a full collection or a cycle can free.
func (h *Heap) oldSize() size {
	s := h.spaces
	return s.Tenured.Occupied + s.Code.Occupied + s.Large.ObjectPages + s.Large.VectorsPages + h.charged
}

// usable gives the bytes that objects and charges could take, once the side tables have their share.
func (h *Heap) usable() size {
	capacity, _ := h.spaces.Account.Capacity()
	return less(capacity-capacity/22, h.spaces.Account.Reserve+h.spaces.Overhead)
}

func less(a, b size) size { return a - min(a, b) }

// budgetFor gives the old budget for a live size: twice that, in whole segments, but short of the
// limit by a quarter of the room left, which the young spaces need.
func (h *Heap) budgetFor(live size) size {
	segment := size(h.config.Segment)
	wanted := max(2*live, live+space.AgingRatio*h.policy.nurseryWanted)
	wanted = (wanted + segment - 1) / segment * segment
	return min(wanted, h.highestBudget(live))
}

func (h *Heap) highestBudget(live size) size { return live + less(h.usable(), live)/4*3 }

// setOldBudget ends a collection that found so much live, and that a request of pending bytes waits
// for. It reports whether the budget rose.
func (h *Heap) setOldBudget(found, pending size) (grew bool) {
	p := &h.policy
	p.oldLive, p.allocatedThen, p.tenuredTop, p.openRoom = found, h.allocated, h.spaces.Tenured.Top, h.openRoom()
	if h.isExhausted(found + pending) {
		pending = 0 // it will be refused
	} else {
		h.spaces.Account.Reserve = reserveFor(h.spaces.Account.Limit)
	}
	live := p.oldLive + pending
	budget := h.budgetFor(live)
	// A budget that still leaves most of the wanted headroom stands, unless it is far too generous.
	if ceiling := h.highestBudget(live); p.oldBudget <= min(2*budget, ceiling) && p.oldBudget >= budget-(budget-live)/4 {
		return false
	}
	grew = budget > p.oldBudget
	p.oldBudget = budget
	return grew
}

// endCycleBudget is setOldBudget for a cycle. The next starts before the budget is spent, so that is
// a little higher. What came in meanwhile is not known to live, and earns only a part of the room.
func (h *Heap) endCycleBudget() {
	s, p := h.spaces, &h.policy
	now := h.oldSize()
	live := min(h.kit.marker.reached+s.Large.VectorsPages+h.charged, now)
	h.adjustPeriod(h.cycle.cause, h.pacer.oldSize, live)
	if h.setOldBudget(live, 0); h.cycle.hurried {
		h.kit.revivals.trust(live)
	} else {
		h.kit.revivals.endCycle(live)
	}
	kept := min(live+h.kit.marker.retained, now)
	p.oldBudget = max(p.oldBudget, min(h.budgetFor(kept)+kept/8, h.highestBudget(live)), now+(h.budgetFor(now)-now)/3)
}

// runway gives the part of the budget that is left when a cycle starts.
func (p *policy) runway() size { return less(p.oldBudget, p.oldLive) / 5 }

// isSmall reports whether the old generation is collected all at once.
func (h *Heap) isSmall() bool {
	return h.cycle.step == idle && h.oldSize()+h.spaces.Aging[h.active].Occupied+h.policy.survived <= smallHeap
}

func (h *Heap) isPeriodOver() bool {
	p := &h.policy
	return h.allocated-p.allocatedThen > periodFactor*max(p.oldLive<<p.backoff, h.spaces.Geometry.Nursery)
}

// isCycleDue reports whether one should start before the old generation takes n more bytes.
func (h *Heap) isCycleDue(n size) (stats.Cause, bool) {
	switch p := &h.policy; {
	case h.isSmall():
		return 0, false
	case h.oldSize()+n+p.runway() > p.oldBudget:
		return stats.CauseOldBudget, true
	case h.isPeriodOver():
		return stats.CausePeriodic, true
	case p.soughtNoGaps && h.openRoom() < h.wantedRoom()/2 && h.waste() > h.wantedRoom():
		return stats.CauseLimit, true // its sweep made them, and windows need open room for their leads
	}
	// Open room goes only to objects that fit no gap, so while it holds steady it may be small.
	return stats.CauseLimit, less(h.openRoom(), n) < min(h.policy.openRoom-h.policy.openRoom/4, h.wantedRoom())
}

// openRoom gives the bytes that objects of any size could still take. A sweep hides it for a while.
func (h *Heap) openRoom() size {
	if h.spaces.Tenured.IsSweeping() {
		return less(h.policy.openRoom, h.aged-h.policy.aged)
	}
	return less(h.usable(), h.oldSize()+h.spaces.Tenured.Crumbs())
}

// wantedRoom gives the open room that cycles try to keep, so that the next has time to run.
func (h *Heap) wantedRoom() size { return less(h.usable(), h.policy.oldLive) / 2 }

// waste gives the bytes of tenured's gaps that only moving objects can give back.
func (h *Heap) waste() size { return min(h.spaces.Tenured.Crumbs(), h.spaces.Tenured.Idle()) }

// gapsToGain gives how much of the waste a cycle that starts now should turn into open room.
func (h *Heap) gapsToGain(cause stats.Cause) size {
	if cause == stats.CauseStress {
		return h.spaces.Tenured.Filled().Size() * size(h.counts.Generations[2]%2)
	}
	// Gaps that are still there when the budget is spent were too small, or the heap has shrunk.
	toGain := 2 * less(h.waste(), h.spaces.Tenured.Occupied/4)
	if cause == stats.CauseLimit || h.openRoom() < h.wantedRoom()/2 {
		toGain = max(toGain, less(h.wantedRoom()*3/2, h.openRoom()))
	}
	return min(toGain, h.waste())
}

// slidesInsteadOfWindows reports whether a heap that wants its gaps back is only a few windows wide.
func (h *Heap) slidesInsteadOfWindows(cause stats.Cause) bool {
	return h.oldSize()+h.spaces.Tenured.Gaps() <= 2*smallHeap && h.gapsToGain(cause) > h.spaces.Tenured.Occupied/8
}

// wantsEvacuation is wantsCompaction for a whole-heap pause that has swept already.
func (h *Heap) wantsEvacuation(r request) bool {
	if r.cause == stats.CauseLimit {
		now, ifCompacted := h.fits(r.pending)
		return !now && ifCompacted
	}
	return h.waste() > 2*h.budgetFor(h.spaces.Tenured.Occupied)-h.spaces.Tenured.Occupied
}

// adjustPeriod follows a collection that took the old generation from a size of before to one of after.
func (h *Heap) adjustPeriod(cause stats.Cause, before, after size) {
	if p := &h.policy; after < before-before/16 {
		p.backoff = 0
	} else if cause == stats.CausePeriodic {
		p.backoff = min(p.backoff+1, maxBackoff)
	}
}

// isExhausted reports whether so much live data would leave too little room to make progress in.
func (h *Heap) isExhausted(live size) bool {
	usable := h.usable()
	return live > usable-usable/16
}

// wantsCompaction decides, once tenured's live bytes are known, between sweeping and sliding.
// unused is the free room that tenured had below its top when the collection began.
func (h *Heap) wantsCompaction(live, unused, pending size) bool {
	s := h.spaces
	extent := s.Tenured.Filled().Size()
	gaps := extent - live
	outside := less(h.usable(), h.oldSize()-s.Tenured.Occupied+extent+pending)
	switch {
	case gaps < extent/16:
		return false
	case gaps > outside: // near the limit: the young spaces and large objects cannot use gaps
		return true
	case s.Tenured.Top > h.policy.tenuredTop && unused > extent/4: // it grew past gaps that were too small
		return true
	}
	return extent > 2*h.budgetFor(live) // the heap has shrunk, and its pages should go back
}

// releaseSome takes a step towards keeping only the pages that the old generation will refill before
// its next collection, and reports whether one was left.
func (h *Heap) releaseSome(cause stats.Cause) bool {
	s := h.spaces
	headroom := less(h.policy.oldBudget, h.oldSize())
	if cause == stats.CausePeriodic || cause == stats.CauseRequested { // nothing says that it is being refilled
		headroom = min(headroom, h.oldSize())
	}
	spare := min(headroom, h.openRoom()/2)
	return s.Code.ShrinkSome(0) || s.Tenured.ShrinkSome(less(spare, s.Tenured.Gaps())) ||
		s.Large.Idle() > less(spare, less(s.Tenured.High, s.Tenured.Top)/2) && s.Large.ReleaseSome() ||
		s.Tenured.Idle() > headroom+headroom/4+space.ReleaseStep && s.Tenured.ReleaseSome() ||
		s.Code.Idle() > space.DeckSize && s.Code.ReleaseSome()
}

// SetPaused stops or restarts the collections that the policy would choose. While they are stopped
// a full nursery overflows into tenured. May collect.
func (t *Thread) SetPaused(paused bool) error {
	return t.exclusively(func() error { t.heap.policy.paused = paused; return nil })
}

// SetYoungFinalization says whether young collections queue finalizers. May collect.
func (t *Thread) SetYoungFinalization(on bool) error {
	return t.exclusively(func() error { t.heap.policy.fullFinalizes = !on; return nil })
}
