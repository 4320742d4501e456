package gc

import (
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
	cycle := &c.heap.cycle
	listed := filled.Lo >= c.young.Hi && cycle.needsCards()
	cards, decks := c.cards.Scan(filled, wanted, space.PointsToYoung, func(run span) {
		if listed {
			cycle.changes.cards = append(cycle.changes.cards, run)
		}
		c.heap.eachObjectIn(filled, run, func(obj ref) {
			if obj != last {
				objects++
			}
			last = obj
			c.scan(obj, run)
		})
	})
	c.heap.work += work(cards)*cardWork + work(decks)*missWork
	c.heap.event.CardsScanned += cards
	c.heap.event.DecksScanned += decks
	return objects
}
