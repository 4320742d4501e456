package gc

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

const (
	firstNursery = 256 << 10
	// periodFactor bounds allocation between full collections, in old live sizes or in nurseries,
	// so that old garbage is finalized and given back even when nothing is promoted. For live sizes
	// it doubles, at most maxBackoff times, while those collections find next to nothing.
	periodFactor = 16
	maxBackoff   = 4
	// tablePages allows for rounding in the side tables: each space starts new pages of each.
	tablePages = 20 * 4096
)

// policy is what the heap remembers in order to choose operations and sizes.
type policy struct {
	paused bool // only the limit and explicit requests collect
	// fullFinalizes keeps objects with finalizers alive through young collections.
	fullFinalizes bool

	nurseryWanted size // what the load calls for; the limit may allow less
	survived      size // the last nursery
	filled        size // the last nursery
	allocatedLast size // the heap's total at the last collection
	lasting       bool // the last collection promoted nearly all that was young, so aging would only copy it twice
	agingFull     bool // the last aging collection freed too little

	oldBudget     size // the next full collection comes when the old generation passes it
	oldLive       size // after the last full collection
	allocatedThen size // the heap's total, then
	tenuredTop    addr // then
	backoff       int
	rested        bool // no thread has run, come or gone since the shared budget compacted the heap
}

func (h *Heap) startPolicy() {
	h.policy.nurseryWanted = min(firstNursery, h.spaces.Geometry.Nursery)
	h.policy.tenuredTop = h.spaces.Tenured.Top
	h.policy.oldLive = h.oldSize()
	h.policy.oldBudget = h.budgetFor(h.oldSize())
	h.sizeYoungSpaces()
}

// oldSize gives what only a full collection can free.
func (h *Heap) oldSize() size {
	s := h.spaces
	return s.Tenured.Occupied + s.Code.Occupied + s.Large.ObjectPages + s.Large.VectorsPages + h.charged
}

// usable gives the bytes that objects and charges could take, once the side tables have their share.
func (h *Heap) usable() size {
	capacity, _ := h.spaces.Account.Capacity()
	return less(capacity-capacity/22, h.spaces.Account.Reserve+tablePages)
}

func less(a, b size) size { return a - min(a, b) }

// sizeYoungSpaces keeps the young spaces within half of the room that the old ones leave, so that
// their survivors always have somewhere to go.
func (h *Heap) sizeYoungSpaces() {
	s := h.spaces
	free := less(h.usable(), h.oldSize()+s.Tenured.Gaps())
	share := max(free/(2*(1+2*space.AgingRatio)), size(MinNursery))
	share = 1 << (bits.Len64(uint64(share)) - 1) // steps, so that pages do not come and go
	n, tight := min(h.policy.nurseryWanted, share), share < s.Geometry.Nursery
	s.Nursery.Resize(n, tight)
	s.Aging[0].Resize(space.AgingRatio*n, tight)
	s.Aging[1].Resize(space.AgingRatio*n, tight)
}

// suitsNursery reports whether an object of n bytes should start young, and grows the nursery if
// that is all it takes.
func (h *Heap) suitsNursery(n size) bool {
	s := h.spaces
	if n > s.Geometry.LargeThreshold() {
		return false
	}
	if n > s.Nursery.Size/4 {
		h.wantNursery(4 * n)
		h.sizeYoungSpaces()
	}
	return n <= s.Nursery.Size/4
}

func (h *Heap) wantNursery(n size) {
	p := &h.policy
	p.nurseryWanted = min(max(p.nurseryWanted, object.AlignUp(n, space.BitmapSpan)), h.spaces.Geometry.Nursery)
}

// mayCollectYoung says no where pins have left the nursery so little room that collecting again
// would make no progress. Allocation then overflows into tenured for a while.
func (h *Heap) mayCollectYoung() bool {
	nursery := &h.spaces.Nursery
	return !h.policy.paused && (nursery.ResidentsEnd == 0 || h.allocated-h.policy.allocatedLast >= nursery.Size/8)
}

// chooseOperation picks the collection for a full nursery.
func (h *Heap) chooseOperation() (stats.Operation, stats.Cause) {
	p, s := &h.policy, h.spaces
	switch {
	case h.oldSize() > p.oldBudget:
		return stats.OpFull, stats.CauseOldBudget
	case h.allocated-p.allocatedThen > periodFactor*max(p.oldLive<<p.backoff, s.Geometry.Nursery):
		return stats.OpFull, stats.CausePeriodic
	case p.lasting:
		return stats.OpToTenured, stats.CauseNurseryFull
	case s.Aging[h.active].Free() >= p.survived+p.survived/4+s.Nursery.Size/16:
		return stats.OpNursery, stats.CauseNurseryFull
	case p.agingFull || p.survived > p.filled/2:
		return stats.OpToTenured, stats.CauseNurseryFull
	}
	return stats.OpAging, stats.CauseNurseryFull
}

// budgetFor gives the old budget for a live size: twice that, in whole segments, but short of the
// limit by a quarter of the room left, which the young spaces need.
func (h *Heap) budgetFor(live size) size {
	segment := size(h.config.Segment)
	wanted := max(2*live, live+space.AgingRatio*h.policy.nurseryWanted)
	wanted = (wanted + segment - 1) / segment * segment
	return min(wanted, live+less(h.usable(), live)/4*3)
}

// setOldBudget ends a full collection that a request of pending bytes waits for, and reports
// whether the budget rose.
func (h *Heap) setOldBudget(pending size) (grew bool) {
	p := &h.policy
	p.oldLive, p.allocatedThen, p.tenuredTop = h.oldSize(), h.allocated, h.spaces.Tenured.Top
	if h.isExhausted(pending) {
		pending = 0 // it will be refused
	} else {
		h.spaces.Account.Reserve = reserveFor(h.spaces.Account.Limit)
	}
	live := p.oldLive + pending
	budget := h.budgetFor(live)
	// A budget that still leaves most of the wanted headroom stands, unless it is far too generous.
	if ceiling := live + less(h.usable(), live)/4*3; p.oldBudget <= min(2*budget, ceiling) && p.oldBudget >= budget-(budget-live)/4 {
		return false
	}
	grew = budget > p.oldBudget
	p.oldBudget = budget
	return grew
}

// adjustPeriod follows a full collection that found the old generation at a size of before.
func (h *Heap) adjustPeriod(cause stats.Cause, before size) {
	if p := &h.policy; h.oldSize() < before-before/16 {
		p.backoff = 0
	} else if cause == stats.CausePeriodic {
		p.backoff = min(p.backoff+1, maxBackoff)
	}
}

// isExhausted reports, after a full collection, whether n more bytes would leave too little room
// to make progress in.
func (h *Heap) isExhausted(n size) bool {
	usable := h.usable()
	return h.oldSize()+n > usable-usable/16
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

// giveBackPages keeps the pages that the old generation will refill before its next collection.
func (h *Heap) giveBackPages(cause stats.Cause) {
	s := h.spaces
	if cause == stats.CauseLimit || cause == stats.CauseSharedBudget {
		s.Trim()
		return
	}
	headroom := less(h.policy.oldBudget, h.oldSize())
	if cause != stats.CauseOldBudget { // nothing says that it is being refilled
		headroom = min(headroom, h.oldSize())
	}
	spare := min(headroom, less(h.usable(), h.oldSize()+s.Tenured.Gaps())/2)
	s.Code.Trim()
	s.Tenured.Shrink(less(spare, s.Tenured.Gaps()))
	s.Large.Shrink(less(spare, (s.Tenured.High-s.Tenured.Top)/2))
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
