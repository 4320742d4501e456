package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// cycleMarking is how far a cycle has come through the places that marking starts from.
type cycleMarking struct {
	handles    int  // those before it are marked
	droppedAt  addr // a pass over the Dropped cards has come so far; 0 if there is none
	caughtUp   bool // with the young spaces and the roots, once
	rootsKnown bool // and in this pause
	rechecked  bool // every Unsettled card, in this pause
	undone     work // by the threads, since the last slice
}

func (c *cycle) beginMarking() {
	h, m := c.heap, &c.heap.kit.marker
	h.kit.watch.turnTo(&h.kit.event.Marking)
	m.begin(c)
	h.kit.revivals.beginCycle()
	h.kit.finalizers.marked = 0
	if h.pinQueue.loosen(h); len(h.pinQueue.loosened) > 0 {
		c.emptied = false // marking gives old objects their cards back, and only a young collection the residents
	}
	for _, t := range h.world.threads {
		t.markedRoots = 0
	}
	for obj := range h.pins.old {
		m.shade(value(obj))
	}
	h.eachFixedRoot(func(root *value) { m.mark(*root) })
}

// markSome does the most urgent piece of marking, and reports whether there was none left. Marking is
// over when a pause finds nothing to do with the young spaces empty and every root looked at again.
func (c *cycle) markSome() bool {
	h, m := c.heap, &c.heap.kit.marker
	h.kit.watch.turnTo(&h.kit.event.Marking)
	for !h.isSliceOver() {
		switch {
		case len(m.stack) > 0:
			m.drainStack(h.sliceEnd - h.work)
		case m.dropped || c.droppedAt != 0:
			c.findDropped()
		case c.markSomeRoots():
		case !c.caughtUp:
			c.catchUp()
		case c.retainSome():
		case c.resolveSome():
		case !c.rootsKnown:
			c.catchUp()
		case c.unaided && !c.rechecked:
			c.resolveAll()
		default:
			return true
		}
		h.work, m.work, m.mode = h.work+m.work, 0, 0
	}
	return false
}

func (c *cycle) findDropped() {
	m := &c.heap.kit.marker
	if c.droppedAt == 0 {
		m.dropped, c.droppedAt = false, c.heap.spaces.Code.Lo
	}
	if run, ok := c.nextNoted(&c.droppedAt, space.Dropped, droppedCards, &m.work); ok {
		m.pushDropped(run)
	} else {
		c.droppedAt = 0
	}
}

// nextNoted takes notes off the next run of cards that has the first of them, moves the cursor past it,
// and counts the search.
func (c *cycle) nextNoted(cursor *addr, notes space.CardBits, most int, counted *work) (span, bool) {
	for _, filled := range c.heap.oldSpaces() {
		if rest := filled.Within(span{Lo: *cursor, Hi: filled.Hi}); rest.Size() > 0 {
			run := c.heap.spaces.Notes.NextRun(rest, notes&-notes, notes, most)
			*counted += 1 + bitmapWork(min(run.Lo-rest.Lo, 4*space.DeckSize))/16
			if run.Size() > 0 {
				*cursor = run.Hi
				return run, true
			}
		}
	}
	return span{}, false
}

// markSomeRoots marks a chunk of the roots that there can be many of, and reports whether any was
// left. What changes behind it is seen by the barrier, or by a young collection.
func (c *cycle) markSomeRoots() bool {
	h, m := c.heap, &c.heap.kit.marker
	some := func(cursor *int, end int, root func(i int) value) bool {
		first := *cursor
		for end = min(end, first+markChunk/word); *cursor < end; *cursor++ {
			m.mark(root(*cursor))
			m.work += 2 * slotWork
		}
		return *cursor > first
	}
	for _, t := range h.world.threads {
		if t.markedRoots = min(t.markedRoots, len(t.roots)); some(&t.markedRoots, len(t.roots), t.Root) {
			return true
		}
	}
	f := &h.kit.finalizers
	f.marked = max(f.marked, f.head)
	return some(&f.marked, f.queue.Len, func(i int) value { return *f.queued(h, i) }) ||
		some(&c.handles, h.handles.slots.len, func(i int) value {
			v := h.handles.slots.at(i).value
			c.windows.recordEntry(h, v, inHandle, i)
			return v
		})
}

// catchUp marks what the barrier does not see: the young objects, the stacks and the few roots.
func (c *cycle) catchUp() {
	h, m := c.heap, &c.heap.kit.marker
	c.emptyYoungSpaces()
	h.kit.watch.turnTo(&h.kit.event.Marking)
	c.caughtUp, c.rootsKnown = true, true
	h.eachFixedRoot(func(root *value) { m.mark(*root) })
	h.eachResident(func(obj ref) {
		for _, slots := range h.mem.SlotRanges(obj) {
			m.visit(slots)
		}
	})
	for _, r := range h.pins.ranges {
		for _, w := range r.Words {
			if m.covers(value(w)) {
				m.mark(value(h.objectAt(addr(w))))
			}
		}
	}
}

// retainSome keeps some of the objects that will be finalized, and so all that they refer to, in a
// colour of their own: weak values let go of it, and the threads may still make it black.
func (c *cycle) retainSome() bool {
	h, m := c.heap, &c.heap.kit.marker
	l, first := &h.kit.finalizers.registered, h.kit.finalizers.registered.read
	m.mode = retaining
	for end := min(l.Len, first+len(m.cold)); l.read < end; l.read++ {
		m.mark(value(l.at(h, l.read).ref()))
		m.work += entryWork
	}
	l.kept = l.read
	return l.read > first
}

func (c *cycle) endMarking() {
	h := c.heap
	h.kit.marker.cover(object.FirstImmediate) // from here on it only watches
	h.kit.marker.stack = nil
	h.pinQueue.loosened = h.pinQueue.loosened[:0]
	h.kit.finalizers.registered.rewind()
	c.beginClearing()
}

// isWatching reports whether the cycle needs to know where some references are.
func (c *cycle) isWatching() bool { return c.windows.any() || len(c.heap.pinQueue.loosened) > 0 }

// watch records the slots that lead into windows, and gives those that lead to young objects the
// cards that a cemented one has done without.
func (c *cycle) watch(slots span, context ref) {
	h := c.heap
	for a := slots.Lo; a < slots.Hi; a += word {
		v := *h.mem.Slot(a)
		if context != 0 {
			c.windows.recordContext(h, v, context)
			continue
		}
		if h.spaces.Young.Contains(addr(v)) && len(h.pinQueue.loosened) > 0 {
			h.spaces.Cards.Dirty(a)
		}
		c.windows.recordSlot(h, v, a)
	}
}
