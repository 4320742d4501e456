package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// copyFromDirtyCards keeps alive what the spaces outside the condemned range refer to.
func (c *copier) copyFromDirtyCards(wanted space.CardBits) {
	h, s, e := c.heap, c.heap.spaces, &c.heap.event
	c.inCards = true
	h.watch.turnTo(&e.CardScan)
	for i := range s.Aging {
		if aging := &s.Aging[i]; !c.condemned.Contains(aging.Lo) {
			c.scanCards(aging.Filled(), wanted)
		}
	}
	c.scanCards(s.Tenured.Filled(), wanted)
	c.scanCards(s.Large.Used(), wanted)
	h.watch.turnTo(&e.CodeScan)
	e.CodeBlocksScanned += c.scanCards(s.Code.Filled(), wanted)
	h.watch.turnTo(&e.Copying)
	c.inCards = false
}

// scanCards cleans the dirty cards of a space, and counts the objects in them. Visiting their slots
// dirties again the cards that need it.
func (c *copier) scanCards(filled span, wanted space.CardBits) (objects int) {
	var last ref
	cards, decks := c.cards.Scan(filled, wanted, space.PointsToYoung, func(run span) {
		c.heap.eachObjectIn(filled, run, func(obj ref) {
			if obj != last {
				objects++
			}
			last = obj
			c.scan(obj, run)
		})
	})
	c.heap.event.CardsScanned += cards
	c.heap.event.DecksScanned += decks
	return objects
}

// eachObjectIn visits the objects that overlap run, a part of the space that fills filled.
// In the nursery it finds only residents.
func (h *Heap) eachObjectIn(filled, run span, visit func(ref)) {
	s := h.spaces
	if run.Lo >= s.Large.Lo {
		for _, large := range s.Large.From(run.Lo) {
			if large.Lo >= run.Hi {
				break
			}
			if large.Occupied != 0 {
				visit(ref(large.Lo))
			}
		}
		return
	}
	if first := h.startCovering(filled, run.Lo); first != 0 && addr(first) < run.Lo {
		visit(first)
	}
	h.eachStart(run, visit)
}

// startCovering gives the object with a start bit that holds the byte at a, or 0.
func (h *Heap) startCovering(filled span, a addr) ref {
	floor := max(less(a, h.spaces.Geometry.LargeThreshold()), filled.Lo)
	if start := h.spaces.Starts.Previous(a, floor); start != 0 && a < start+h.mem.Header(ref(start)).Size() {
		return ref(start)
	}
	return 0
}

// eachStart visits the objects whose start bits lie in r.
func (h *Heap) eachStart(r span, visit func(ref)) {
	starts := h.spaces.Starts
	for a := starts.Next(r.Lo, r.Hi); a < r.Hi; a = starts.Next(a+object.MinSize, r.Hi) {
		visit(ref(a))
	}
}

// filledSpaces gives the part of each space that can hold objects, in order of address.
func (h *Heap) filledSpaces() [6]span {
	s := h.spaces
	return [...]span{s.Aging[0].Filled(), s.Nursery.Filled(), s.Aging[1].Filled(), s.Code.Filled(), s.Tenured.Filled(), s.Large.Used()}
}

// eachClaimed visits the objects of a run of the nursery.
func (h *Heap) eachClaimed(run span, visit func(ref) bool) {
	for a := run.Lo; a < run.Hi && *h.mem.Header(ref(a)) != 0 && visit(ref(a)); {
		a += h.mem.Header(ref(a)).Size()
	}
}

// eachObject visits every object, the uncollected dead included, while the threads are stopped.
func (h *Heap) eachObject(visit func(ref)) {
	for _, run := range h.claims {
		h.eachClaimed(run.span, func(obj ref) bool { visit(obj); return true })
	}
	for _, filled := range h.filledSpaces() {
		if filled.Size() > 0 {
			h.eachObjectIn(filled, filled, visit)
		}
	}
}

// EachObject visits every object, the uncollected dead included. visit must not collect.
// May collect, before it starts.
func (t *Thread) EachObject(visit func(ref)) error {
	return t.exclusively(func() error { t.heap.eachObject(visit); return nil })
}
