package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// step is what a cycle is doing. doc.go describes each.
type step uint8

const (
	idle step = iota
	marking
	clearingSlots
	queueingFinalizers
	pruningFinalizers
	pruningHosts
	pruningIdentities
	pruningStrings
	sweepingCode
	sweepingTenured
	sweepingLarge
	evacuating
	shrinkingTables
	releasing
)

func (s step) stage() stats.Stage {
	switch {
	case s == idle:
		return stats.StageIdle
	case s == marking:
		return stats.StageMarking
	case s < sweepingCode:
		return stats.StageClearing
	case s < evacuating:
		return stats.StageSweeping
	case s == evacuating:
		return stats.StageEvacuating
	}
	return stats.StageReleasing
}

// cycle is a collection of the old generation that goes on in slices, with the threads running in
// between. Its step changes only in a pause. What the threads write, they write under the table lock.
type cycle struct {
	heap  *Heap
	step  step
	cause stats.Cause
	// unaided says that it has met a thread that follows only the released rules: see barrier.go.
	unaided bool
	// hurried says that a whole-heap collection began it. The next goes on with it, or none might ever end.
	hurried bool
	emptied bool // the young spaces have been, in this pause
	cursor  addr // of a step that goes through the old spaces

	cycleMarking
	cycleWeakness
	cycleTables
	windows windows
	changes changes
}

// isPastMarking reports whether white objects are dead, as far as they are still there.
func (c *cycle) isPastMarking() bool { return c.step > marking && c.step < evacuating }

// followsStores reports whether the barrier must show the cycle every reference that is stored.
func (c *cycle) followsStores() bool { return c.step == marking || c.windows.any() }

// isDead reports whether obj has been found dead, and waits to be swept.
func (h *Heap) isDead(obj ref) bool {
	return h.cycle.isPastMarking() && h.spaces.IsUnswept(addr(obj)) && h.spaces.Of(obj) == space.White
}

// Fate gives obj itself, unless it is dead.
func (c *cycle) Fate(obj ref) (ref, bool) { return obj, !c.heap.isDead(obj) }

// begin starts a cycle, which will evacuate windows for so many bytes of gaps.
func (c *cycle) begin(cause stats.Cause, toGain size) {
	h := c.heap
	h.kit.standing.forget(h)
	c.step, c.cause, c.unaided = marking, cause, h.unaided > 0
	c.hurried = h.kit.event.Operation != stats.OpSlice
	c.cycleMarking, c.cycleWeakness, c.cycleTables = cycleMarking{}, cycleWeakness{}, cycleTables{}
	c.windows.choose(h, toGain)
	h.policy.soughtNoGaps = toGain == 0
	h.pacer.begin(h)
	c.beginMarking()
}

// slice works until the heap's work has grown by so much, or the cycle has ended.
func (c *cycle) slice(most work) {
	h := c.heap
	h.sliceEnd, c.undone = h.work+most+c.undone, 0
	c.windows.setAside(h)
	for c.step != idle && !h.isSliceOver() {
		before := h.work
		if c.proceed() {
			c.advance()
		}
		h.pacer.done += h.work - before
	}
	c.windows.setAside(h)
}

// proceed does some of the current step, and reports whether that is over.
func (c *cycle) proceed() bool {
	h, s, e := c.heap, c.heap.spaces, &c.heap.kit.event
	switch c.step {
	case marking:
		return c.markSome()
	case clearingSlots:
		h.kit.watch.turnTo(&e.WeakSlots)
		return c.clearSome()
	case sweepingCode:
		h.kit.watch.turnTo(&e.CodeSweep)
		return h.sweepSome(&s.Code)
	case sweepingTenured:
		h.kit.watch.turnTo(&e.DataSweep)
		return h.sweepSome(&s.Tenured)
	case sweepingLarge:
		h.kit.watch.turnTo(&e.DataSweep)
		return h.sweepSomeLarge()
	case evacuating:
		return c.evacuateSome()
	case shrinkingTables:
		h.kit.watch.turnTo(&e.SideTables)
		return !h.spendOn(segmentWork, c.waiters.freeSome(s) || s.Shorten(&c.windows.arena, 0) || h.shrinkSomeTable())
	case releasing:
		h.kit.watch.turnTo(&e.Release)
		return !h.spendOn(releaseWork, h.releaseSome(c.cause))
	}
	h.kit.watch.turnTo(&e.SideTables)
	return c.pruneSome()
}

// spendOn counts a piece of work if it was done, and gives that back.
func (h *Heap) spendOn(piece work, done bool) bool {
	if done {
		h.work += piece
	}
	return done
}

// advance goes on to the next step.
func (c *cycle) advance() {
	h, s := c.heap, c.heap.spaces
	c.step, c.cursor = c.step+1, s.Code.Lo
	switch c.step {
	case clearingSlots:
		c.endMarking()
	case queueingFinalizers:
		c.guarded.Store(false)
		c.unqueued = h.kit.finalizers.registered.Len
	case sweepingCode:
		if h.observer != nil {
			h.observer.Collected(whole, c)
		}
		s.Code.BeginSweep()
	case sweepingTenured:
		h.policy.openRoom, h.policy.aged = h.openRoom(), h.aged
		s.Tenured.BeginSweep()
		c.windows.withhold(h)
	case shrinkingTables:
		h.kit.watch.turnTo(&h.kit.event.Bookkeeping)
		h.endCycleBudget()
	case releasing + 1:
		c.step = idle
		h.pacer.end(h)
	}
}

// abandon ends a cycle that is still marking, as if it had never begun.
func (c *cycle) abandon() {
	h, s := c.heap, c.heap.spaces
	for _, filled := range h.oldSpaces() {
		for filled.Lo < filled.Hi {
			filled.Lo = s.Notes.NextRun(filled, space.Dropped|weakNote, space.Dropped|weakNote, space.DeckSize).Hi
		}
	}
	s.Code.Reprieve()
	s.Tenured.Reprieve()
	s.Large.Reprieve(&s.Colors)
	c.windows.forget()
	for c.waiters.freeSome(s) || s.Shorten(&c.windows.arena, 0) {
	}
	h.kit.finalizers.registered.rewind()
	h.pinQueue.recement(h)
	h.kit.marker.stack, c.step = nil, idle
}

// clearTheWay leaves no cycle under way.
func (c *cycle) clearTheWay() {
	if c.step == marking {
		c.abandon()
	} else if c.step != idle {
		c.slice(endless)
		c.heap.counts.Generations[2]++
	}
}

// emptyYoungSpaces promotes every young survivor, once in a pause. That is no part of a slice's work.
func (c *cycle) emptyYoungSpaces() {
	if h := c.heap; !c.emptied {
		before := h.work
		h.collectToTenured(!h.policy.fullFinalizes)
		h.sliceEnd += h.work - before
		h.pacer.done -= h.work - before
	}
}

func (h *Heap) sweepSome(swept *space.Swept) bool {
	// A small slice is a test's, and stops within a small heap too.
	piece := size(min(h.sliceEnd-h.work, space.SweepPiece))
	for swept.IsSweeping() && !h.isSliceOver() {
		h.work += 1 + bitmapWork(piece) + work(swept.SweepOn(piece))*gapWork
	}
	return !swept.IsSweeping()
}

func (h *Heap) sweepSomeLarge() bool {
	const runs = 64
	s := h.spaces
	h.work += bitmapWork(s.Large.SweepOn(runs, s.Cards, &s.Colors))/8 + work(min(runs, len(s.Large.Runs)))*missWork + work(len(s.Large.Runs))
	return s.Large.Unswept.Size() == 0
}

// place makes a new object of the old generation survive the cycle under way, if there is one.
// One that is carded may be filled with no barrier. The caller holds the table lock.
func (c *cycle) place(obj ref, h header, carded bool) {
	if s := c.heap.spaces; s.IsUnswept(addr(obj)) {
		s.Paint(obj, h.Size(), space.Black)
	}
	c.changes.inCards = c.changes.inCards || carded && c.followsStores() && h.Shape().Traits&object.HasSlots != 0
}
