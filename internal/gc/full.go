package gc

import "github.com/tenure/tenure/stats"

// collectFull runs OpFull, OpCompact or OpGrow.
func (h *Heap) collectFull(r request) {
	s, e := h.spaces, &h.event
	unused, before := s.Tenured.Gaps(), h.oldSize()
	// Finalizers wait for the marking, so that one cycle's all run in their proper order.
	h.collectToTenured(false)
	stayed := h.copier.stranded || len(h.pinQueue.cemented) > 0
	h.uncement()
	h.markEverything()

	filled := s.Tenured.Filled()
	if r.op == stats.OpCompact || r.byPolicy && filled.Size() > 0 &&
		h.wantsCompaction(s.Marks.Count(filled.Lo, filled.Hi), unused, r.pending) {
		e.Operation = stats.OpCompact
		h.compact()
	} else {
		h.updateTables(everything, whole, &h.marker)
		h.watch.turnTo(&e.DataSweep)
		s.Tenured.Sweep(s.Marks)
	}
	h.watch.turnTo(&e.DataSweep)
	h.sweepYoungAndLarge()
	h.watch.turnTo(&e.CodeSweep)
	s.Code.Sweep(s.Marks)
	if stayed {
		h.watch.turnTo(&e.Release)
		s.Trim()
		h.collectToTenured(false)
	}
	h.watch.turnTo(&e.SideTables)
	h.shrinkTables()
	h.watch.turnTo(&e.Bookkeeping)
	h.adjustPeriod(r.cause, before)

	if grew := h.setOldBudget(r.pending); r.op == stats.OpGrow && !grew {
		h.policy.oldBudget = min(h.policy.oldBudget+size(h.config.Segment), h.budgetFor(max(h.oldSize(), h.policy.oldBudget)))
	} else if grew && r.byPolicy && e.Operation == stats.OpFull {
		e.Operation = stats.OpGrow
	}
	h.watch.turnTo(&e.Release)
	h.giveBackPages(r.cause)
}

func (h *Heap) markEverything() {
	m := &h.marker
	h.watch.turnTo(&h.event.Marking)
	m.begin()
	h.resolvePins(whole, false)
	for _, p := range h.pinQueue.entries {
		m.mark(value(p.at))
	}
	h.eachRoot(func(root *value) { m.mark(*root) })
	if n := h.markerCount(); n > 1 {
		m.drainTogether(n)
	}
	m.drain()
	h.weak.settle(everything)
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
	s.Large.Sweep(s.Cards)
}

// shrinkTables gives back the pages that the side tables have stopped using.
func (h *Heap) shrinkTables() {
	h.strings.shrink(h)
	h.finalizers.shrink(h)
	h.hosts.shrink(h)
	h.identities.shrink()
}
