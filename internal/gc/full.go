package gc

import (
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// collectFull runs OpFull, OpCompact or OpGrow, all at once.
func (h *Heap) collectFull(r request) {
	s, e := h.spaces, &h.kit.event
	h.cycle.clearTheWay()
	unused, before := s.Tenured.Gaps(), h.oldSize()
	// Finalizers wait for the marking, so that one collection's all run in their proper order.
	h.collectToTenured(false)
	stayed := h.kit.copier.stranded || len(h.pinQueue.cemented) > 0
	h.uncement()
	h.markEverything()

	filled := s.Tenured.Filled()
	if r.op == stats.OpCompact || r.byPolicy && filled.Size() > 0 &&
		h.wantsCompaction(s.Marks.Count(filled.Lo, filled.Hi), unused, r.pending) {
		e.Operation = stats.OpCompact
		h.compact()
	} else {
		h.updateTables(everything, whole, &h.kit.marker)
		h.kit.watch.turnTo(&e.DataSweep)
		s.Tenured.Sweep()
	}
	h.kit.watch.turnTo(&e.DataSweep)
	h.sweepYoungAndLarge()
	h.kit.watch.turnTo(&e.CodeSweep)
	s.Code.Sweep()
	if t := r.packsLargeFor; t != nil {
		h.compactLarge(t.donor, r.pending)
	}
	if stayed {
		h.kit.watch.turnTo(&e.Release)
		s.Trim()
		h.collectToTenured(false)
	}
	h.kit.watch.turnTo(&e.SideTables)
	for h.shrinkSomeTable() {
	}
	h.kit.watch.turnTo(&e.Bookkeeping)
	h.kit.standing.noteCollection(h)
	h.adjustPeriod(r.cause, before, h.oldSize())
	h.endWholeHeapPause(r)
}

func (h *Heap) endWholeHeapPause(r request) {
	e := &h.kit.event
	h.kit.revivals.trust(h.oldSize())
	if grew := h.setOldBudget(h.oldSize(), r.pending); r.op == stats.OpGrow && !grew {
		h.policy.oldBudget = min(h.policy.oldBudget+size(h.config.Segment), h.budgetFor(max(h.oldSize(), h.policy.oldBudget)))
	} else if grew && r.byPolicy && e.Operation == stats.OpFull {
		e.Operation = stats.OpGrow
	}
	h.kit.watch.turnTo(&e.Release)
	if r.cause == stats.CauseLimit || r.cause == stats.CauseSharedBudget {
		h.spaces.Trim()
	}
	for h.releaseSome(r.cause) {
	}
}

func (h *Heap) markEverything() {
	m := &h.kit.marker
	h.kit.watch.turnTo(&h.kit.event.Marking)
	m.begin(nil)
	m.markStanding()
	h.resolvePins(whole, false)
	for _, p := range h.pinQueue.entries {
		m.mark(value(p.at))
	}
	for _, v := range &h.kit.specials {
		if m.isInDoubt(v) {
			m.mark(v)
		}
	}
	h.eachRootButSpecials(func(root *value) { m.mark(*root) })
	m.drainTogether(func() bool { return false })
	m.drain()
	m.weak.settle(everything)
}

// sweepYoungAndLarge frees the dead among the young residents and the large objects.
func (h *Heap) sweepYoungAndLarge() {
	s := h.spaces
	for _, y := range s.YoungSpaces() {
		if y.ResidentsEnd != 0 {
			s.Starts.Intersect(s.Marks, y.Filled())
			s.Marks.Clear(y.Filled())
			y.Reset(true)
		}
	}
	s.Large.SweepOn(len(s.Large.Runs), s.Cards, &s.Colors)
}

// uninterruptible is the old generation up to which a whole-heap collection is too short to interrupt.
const uninterruptible = 4 * smallHeap

func (h *Heap) isWorthInterrupting() bool {
	return h.oldSize()+h.spaces.Tenured.Gaps() > uninterruptible
}

// collectInSlices is a whole-heap collection for a thread that can be interrupted: cycles with no thread
// running between their slices. An interruption leaves one under way, to go on as usual.
//
// Sliding cannot stop halfway, so where tenured must be compacted it evacuates windows, cycle after cycle
// for as long as that gains room.
func (h *Heap) collectInSlices(r request) {
	c := &h.cycle
	if c.step == marking && !c.hurried {
		c.abandon()
	}
	if !h.finishCycle(r) {
		return
	}
	h.collectToTenured(false)
	if c.begin(r.cause, 0); !c.isWatching() {
		for c.markSomeRoots() {
		}
		h.kit.marker.drainTogether(r.interrupted)
	}
	if !h.finishCycle(r) {
		return
	}
	if c.imprecise {
		h.collectFull(r)
		return
	}
	h.endWholeHeapPause(r)
	for waste := h.waste(); r.byPolicy && h.wantsEvacuation(r); waste = h.waste() {
		h.kit.event.Operation = stats.OpCompact
		if c.begin(r.cause, waste); !h.finishCycle(r) {
			return
		}
		if h.endWholeHeapPause(r); h.waste()+space.DeckSize > waste-waste/32 {
			return
		}
	}
}

// finishCycle reports whether it was not interrupted.
func (h *Heap) finishCycle(r request) bool {
	for h.cycle.step != idle && !r.interrupted() {
		h.cycle.slice(h.sliceSize())
	}
	return h.cycle.step == idle
}
