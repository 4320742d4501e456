package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

const cacheLine = 64

// copyFromDirtyCards keeps alive what the spaces outside the condemned range refer to.
func (c *copier) copyFromDirtyCards(wanted space.CardBits) {
	h, s, e := c.heap, c.heap.spaces, &c.heap.kit.event
	h.kit.watch.turnTo(&e.CardScan)
	for i := range s.Aging {
		if aging := &s.Aging[i]; !c.condemned.Contains(aging.Lo) {
			c.scanCards(aging.Filled(), wanted)
		}
	}
	c.scanCards(s.Tenured.Filled(), wanted)
	c.scanCards(s.Large.Used(), wanted)
	h.kit.watch.turnTo(&e.CodeScan)
	e.CodeBlocksScanned += c.scanCards(s.Code.Filled(), wanted)
	h.kit.watch.turnTo(&e.Copying)
}

// cardBatch is a few runs of cards on their way through the cache. Scattered cards each miss it several
// times in turn, and waiting for a batch of them takes little longer than waiting for one.
type cardBatch struct {
	runs [16]span
	n    int
}

// add asks for the first card's slots and its start bits, and reports whether the batch is full.
func (b *cardBatch) add(h *Heap, run span) bool {
	for a := run.Lo; a < run.Lo+space.CardSize; a += cacheLine {
		object.Prefetch(h.mem.Word(a))
	}
	if run.Lo < h.spaces.Large.Lo {
		object.Prefetch(h.spaces.Starts.Word(run.Lo))
	}
	b.runs[b.n] = run
	b.n++
	return b.n == len(b.runs)
}

// take empties the batch, once it has asked for the header of the object that each run starts in.
func (b *cardBatch) take(h *Heap) []span {
	const startsLine size = cacheLine / word * space.BitmapSpan // what one line of start bits describes
	s, runs := h.spaces, b.runs[:b.n]
	for _, run := range runs {
		// Within a wide object, the search for its start goes back through several lines.
		if run.Lo < s.Large.Lo && s.IsCommitted(run.Lo) && *s.Starts.Word(run.Lo) == 0 {
			for back := startsLine; back <= 4*startsLine; back += startsLine {
				object.Prefetch(s.Starts.Word(run.Lo - back))
			}
		}
	}
	for _, run := range runs {
		if run.Lo < s.Large.Lo && s.IsCommitted(run.Lo) {
			object.Prefetch(h.mem.Word(h.startBefore(s.RegionOf(run.Lo), run.Lo)))
		}
	}
	b.n = 0
	return runs
}

// scanCards cleans the dirty cards of a space, and counts the objects in them. Visiting their slots
// dirties again the cards that need it.
func (c *copier) scanCards(filled span, wanted space.CardBits) (objects int) {
	h := c.heap
	var batch cardBatch
	c.lastOnCard = 0
	cards, decks := c.cards.Scan(filled, wanted, space.PointsToYoung, func(run span) {
		if batch.add(h, run) {
			objects += c.scanRuns(filled, batch.take(h))
		}
	})
	h.work += work(cards)*cardWork + work(decks)*missWork
	h.kit.event.CardsScanned += cards
	h.kit.event.DecksScanned += decks
	return objects + c.scanRuns(filled, batch.take(h))
}

// scanRuns also scans the copies that it makes, while they are still in the cache.
func (c *copier) scanRuns(filled span, runs []span) (objects int) {
	h, cycle := c.heap, &c.heap.cycle
	if filled.Lo >= c.young.Hi && cycle.needsCards() {
		cycle.changes.cards = append(cycle.changes.cards, runs...)
	}
	for _, run := range runs {
		c.fetchYoung(span{Lo: run.Lo, Hi: min(run.Lo+space.CardSize, filled.Hi)})
	}
	c.inCards = true
	for _, run := range runs {
		h.eachObjectIn(filled, run, func(obj ref) {
			if obj != c.lastOnCard {
				objects++
			}
			c.lastOnCard = obj
			c.scan(obj, run)
		})
	}
	c.inCards = false
	c.drainCopies()
	return objects
}

// fetchYoung asks for the condemned objects that the words of a card seem to refer to.
func (c *copier) fetchYoung(card span) {
	if !c.heap.spaces.IsCommitted(card.Lo) {
		return
	}
	for _, v := range c.mem.Values(card.Lo, card.Hi) {
		if c.condemned.Contains(addr(v)) {
			object.Prefetch(c.mem.Word(addr(v)))
			object.Prefetch(c.mem.Word(addr(v) + cacheLine))
		}
	}
}

// dirtyCards estimates how many cards of the old generation are dirty, from a few of the dirty decks.
// The threads may be running.
func (h *Heap) dirtyCards() (cards int) {
	for _, filled := range h.oldSpaces() {
		cards += h.spaces.Cards.Estimate(filled, space.PointsToYoung)
	}
	return cards
}
