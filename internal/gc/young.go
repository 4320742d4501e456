package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// collectNursery copies the nursery's survivors to aging.
func (h *Heap) collectNursery() {
	c, aging := &h.kit.copier, &h.spaces.Aging[h.active]
	c.begin(nurseryOnly, h.spaces.Nursery.Range, aging.Range)
	c.copyInto(aging)
	c.copyFromDirtyCards(space.PointsToNursery)
	c.copyRoots()
	c.finish(!h.policy.fullFinalizes)
}

// collectAging promotes the young objects that older ones refer to, since they would keep cards
// dirty, and copies the other survivors to the idle half.
func (h *Heap) collectAging() {
	c, s := &h.kit.copier, h.spaces
	from, to := &s.Aging[h.active], &s.Aging[1-h.active]
	c.begin(allYoung, span{Lo: min(from.Lo, s.Nursery.Lo), Hi: max(from.Hi, s.Nursery.Hi)}, to.Range)
	c.copyInto(&s.Tenured)
	c.copyFromDirtyCards(space.PointsToYoung)
	c.drain()
	c.copyInto(to)
	c.copyRoots()
	c.finish(!h.policy.fullFinalizes)
	h.active = 1 - h.active
	h.policy.agingFull = to.Occupied > h.agingRoom()
}

// collectToTenured promotes every young survivor.
func (h *Heap) collectToTenured(finalize bool) {
	c := &h.kit.copier
	c.begin(allYoung, h.spaces.Young, span{})
	young, aged := h.spaces.Nursery.Occupied+h.spaces.Aging[h.active].Occupied, h.aged
	c.copyInto(&h.spaces.Tenured)
	c.copyFromDirtyCards(space.PointsToYoung)
	c.copyRoots()
	c.finish(finalize)
	h.policy.agingFull, h.policy.lasting, h.cycle.emptied = false, h.aged-aged > young-young/8, true
}

// begin condemns a range, and pins what must stay in it. From here on a start bit in that range
// means an object that stays.
func (c *copier) begin(gen generation, condemned, home span) {
	h, s := c.heap, c.heap.spaces
	*c = copier{
		heap: h, mem: h.mem, starts: s.Starts, cards: s.Cards, work: s.MarkStack(),
		gen: gen, condemned: condemned, young: s.Young, nursery: s.Nursery.Range, home: home,
		attribute: h.shared,
	}
	h.kit.watch.turnTo(&h.kit.event.Copying)
	c.weak = weakSlots{heap: h, tracer: c, subject: s.Young, notes: s.Cards, weakNote: space.Unsettled, lists: true}
	if h.cycle.step == marking {
		c.work = c.work[len(h.kit.marker.stack):len(h.kit.marker.stack)]
	}
	h.flagAttached(1)
	h.resolvePins(condemned, true)
	for _, y := range s.YoungSpaces() {
		if condemned.Contains(y.Lo) {
			if y != &s.Nursery || y.ResidentsEnd != 0 {
				s.Starts.Clear(y.Filled())
			}
			s.Cards.Clear(y.Used())
		}
	}
	for _, p := range h.pinQueue.entries {
		c.keepInPlace(ref(p.at))
	}
}

// finish copies all that is still reachable, settles the weak references, and empties the
// condemned spaces.
func (c *copier) finish(finalize bool) {
	h, s := c.heap, c.heap.spaces
	if !finalize {
		h.kit.finalizers.registered.sweep(h, c.gen, func(e entry, _, _ int) entry {
			return e.with(ref(c.survivor(value(e.ref()))))
		})
	}
	c.drain()
	c.weak.settle(c.gen)
	c.copyInto(nil)
	h.flagAttached(0)
	h.updateTables(c.gen, c.condemned, c)

	h.kit.watch.turnTo(&h.kit.event.Bookkeeping)
	p := &h.policy
	p.survived, p.filled, p.allocatedLast = c.leftNursery, s.Nursery.Occupied, h.allocated
	c.attributeSurvivors()
	h.claims, h.shuffled = h.claims[:0], false
	for _, y := range s.YoungSpaces() {
		if c.condemned.Contains(y.Lo) {
			y.Reset(c.keptAny)
		}
	}
	if object.Checked {
		s.Nursery.Rotate()
	}
	h.collectedYoung = true
	h.cycle.absorb()
}

// attributeSurvivors tells each thread whether anything from its buffers left the nursery.
func (c *copier) attributeSurvivors() {
	h := c.heap
	for _, t := range h.world.threads {
		t.promoted = !c.attribute && c.leftNursery > 0
	}
	if !c.attribute || c.leftNursery == 0 {
		return
	}
	for _, run := range h.claims {
		run.owner.promoted = run.owner.promoted || h.spaces.Marks.Next(run.Lo, run.Hi) < run.Hi
	}
	h.spaces.Marks.Clear(h.spaces.Nursery.Filled())
}
