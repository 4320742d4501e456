package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// changes is what a young collection has found or made in the old generation, for the cycle around it.
// The copier only lists it, since it shares the mark stack and its own work is half done.
type changes struct {
	promoted []span // black from the start, and not yet scanned
	contexts []writtenContext
	cards    []span
	// inCards says that some store since the last young collection has left only a dirty card.
	inCards bool
}

type writtenContext struct {
	obj  ref
	from uint32 // the first slot of its stack that may have changed
}

// needsCards reports whether the cycle must see the dirty cards. A promotion into a window changes
// slots with no barrier.
func (c *cycle) needsCards() bool {
	return c.followsStores() && (c.unaided || c.changes.inCards || c.windows.any())
}

// absorb follows a young collection.
func (c *cycle) absorb() {
	h, m, changed := c.heap, &c.heap.kit.marker, &c.changes
	if c.followsStores() {
		h.kit.watch.turnTo(&h.kit.event.Marking)
		earlier := len(m.stack)
		for _, run := range changed.promoted {
			c.scanPromoted(run)
		}
		for _, ctx := range changed.contexts {
			if c.isScanned(ctx.obj) {
				m.rescanContext(ctx.obj, ctx.from)
			}
		}
		c.markChangedRoots()
		for _, run := range changed.cards {
			m.work += work(run.Size()/space.CardSize) * cardWork / 2
			h.eachObjectOn(run, func(obj ref) {
				if h.mem.Header(obj).Shape().Traits&object.IsContext == 0 && c.isScanned(obj) {
					m.scanPart(obj, run)
				}
			})
		}
		for _, t := range m.stack[earlier:] {
			h.kit.revivals.notice(task(t).object())
		}
		h.work, m.work, m.mode = h.work+m.work, 0, 0
	}
	*changed = changes{promoted: changed.promoted[:0], contexts: changed.contexts[:0], cards: changed.cards[:0]}
}

// markChangedRoots follows the young collection through the roots that marking has passed. Starting
// them again instead might never end.
func (c *cycle) markChangedRoots() {
	m := &c.heap.kit.marker
	m.mode = 0
	for _, t := range c.heap.world.threads {
		for i := t.changedRoots; c.step == marking && i < min(t.markedRoots, len(t.roots)); i++ {
			m.mark(t.roots[i])
			m.work += slotWork
		}
	}
}

// isScanned reports whether the marker may not come to the old obj again, and if so takes its colour.
func (c *cycle) isScanned(obj ref) bool {
	c.heap.kit.marker.adopt(obj)
	_, survives := c.heap.kit.marker.Fate(obj)
	return survives
}

func (c *cycle) scanPromoted(run span) {
	m := &c.heap.kit.marker
	m.mode = 0
	last, plain := object.Form{}, false
	for a := run.Lo; a < run.Hi; a += last.Size {
		if h := *m.mem.Header(ref(a)); h != last.Header {
			last, plain = h.Form(), h.IsPlain() && !c.isWatching()
		}
		switch {
		case plain:
			m.visit(span{Lo: a + last.First, Hi: a + last.End})
		case last.Header.Shape().Traits&object.IsContext != 0:
			m.rescanContext(ref(a), 0)
		default:
			m.scanPart(ref(a), whole)
		}
	}
}

// noteStore is what the barrier tells the cycle: that the slot at a was given v. The caller holds the
// table lock.
func (c *cycle) noteStore(a addr, v value) {
	if c.step == marking {
		c.heap.kit.marker.shade(v)
	}
	c.windows.recordSlot(c.heap, v, a)
}

// noteHandle is noteStore for a handle.
func (c *cycle) noteHandle(index uint32, v value) {
	if c.step == marking {
		c.heap.kit.marker.shade(v)
	}
	c.windows.recordEntry(c.heap, v, inHandle, int(index))
}

// scanAgain follows some of obj's slots becoming strong. The next slice scans obj on top of its own
// work, or a thread could keep marking from ever ending. The caller holds the table lock.
func (c *cycle) scanAgain(obj ref) {
	m := &c.heap.kit.marker
	if c.step != marking || !m.covers(value(obj)) || m.colors.Of(obj) == space.White {
		return
	}
	if m.colors.Of(obj) != space.Grey {
		c.undone += work(m.mem.Header(obj).Size()/word) * 4 * slotWork
	}
	m.colors.Fade(obj)
	m.drop(obj, space.Grey)
}
