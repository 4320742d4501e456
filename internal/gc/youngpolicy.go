package gc

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

const (
	firstNursery = 256 << 10
	// youngWork is what a young collection should do at most, for a nursery no larger than the default.
	youngWork = 3_000_000
)

// youngAllowance gives the work of a young collection. Whoever asks for a larger nursery allows more.
func (h *Heap) youngAllowance() work {
	return youngWork * work(max(h.spaces.Geometry.Nursery, size(defaultNursery))>>20) / work(defaultNursery>>20)
}

// isNurseryOverdue reports whether the nursery should be emptied before it is full, since a program
// that has changed its ways has made more work than the last collections foretold.
func (h *Heap) isNurseryOverdue() bool {
	if h.isSmall() {
		return false
	}
	h.lockTables()
	defer h.unlockTables()
	return work(h.dirtyCards())*cardWork+h.kit.strings.youngWork() > h.youngAllowance()*2/3 && h.mayCollectYoung()
}

// fitNursery sizes the nursery by the work that it took to empty it.
func (h *Heap) fitNursery(done work) {
	p, s := &h.policy, h.spaces
	allowed := float64(h.youngAllowance())
	switch n := float64(h.kit.event.Before.Nursery.Occupied); {
	case float64(done) > allowed:
		p.nurseryBound = max(size(n*max(allowed/float64(done), 0.25)), min(firstNursery, s.Geometry.Nursery))
	case float64(done) < allowed/2:
		p.nurseryBound = min(p.nurseryBound+p.nurseryBound/8, s.Geometry.Nursery)
	}
	p.nurseryBound = object.AlignDown(p.nurseryBound, space.BitmapSpan)
}

// sizeYoungSpaces keeps the young spaces within half of the room that the old ones leave, so that
// their survivors always have somewhere to go.
func (h *Heap) sizeYoungSpaces() {
	s := h.spaces
	free := min(h.openRoom(), h.config.Budget.youngRoom(h.oldSize()))
	share := max(free/(2*(1+2*space.AgingRatio)), size(MinNursery))
	share = 1 << (bits.Len64(uint64(share)) - 1) // steps, so that pages do not come and go
	n, tight := min(h.policy.nurseryWanted, h.policy.nurseryBound, share), share < s.Geometry.Nursery
	nursery, aging := space.FitYoung(n, free)
	s.Nursery.Resize(nursery, tight)
	s.Aging[0].Resize(aging, tight)
	s.Aging[1].Resize(aging, tight)
	s.MakeRoom(less(nursery+2*aging, s.Nursery.Committed()+s.Aging[0].Committed()+s.Aging[1].Committed()))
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

// agingRoom gives what aging may still take. All of it may have to be copied again in one pause.
func (h *Heap) agingRoom() size {
	aging := &h.spaces.Aging[h.active]
	return min(aging.Free(), less(size(h.youngAllowance())*2/3, aging.Occupied))
}

// chooseOperation picks the collection for a full nursery.
func (h *Heap) chooseOperation() (stats.Operation, stats.Cause) {
	p, s := &h.policy, h.spaces
	switch {
	case h.isSmall() && h.oldSize() > p.oldBudget:
		return stats.OpFull, stats.CauseOldBudget
	case h.cycle.step == idle && h.kit.revivals.callForWholeHeap(): // an interrupted one leaves a cycle, which must end
		return stats.OpFull, stats.CauseOldBudget
	case h.isSmall() && h.isPeriodOver():
		return stats.OpFull, stats.CausePeriodic
	case p.lasting || h.isNurseryOverdue():
		return stats.OpToTenured, stats.CauseNurseryFull
	case h.agingRoom() >= p.survived+p.survived/4+s.Nursery.Size/16:
		return stats.OpNursery, stats.CauseNurseryFull
	case p.agingFull || p.survived > p.filled/2:
		return stats.OpToTenured, stats.CauseNurseryFull
	}
	return stats.OpAging, stats.CauseNurseryFull
}
