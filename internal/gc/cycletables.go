package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// cycleTables is how far a cycle has come through the side tables.
type cycleTables struct {
	unqueued int     // registered finalizers, from the first
	strings  payload // those below it are pruned
	// deadStrings still count until all are pruned, since how many come first depends on the seed.
	deadStrings int
}

// pruneSome takes the dead out of some of the current step's table, and reports whether that is all.
func (c *cycle) pruneSome() bool {
	h := c.heap
	switch c.step {
	case queueingFinalizers:
		return c.queueSome()
	case pruningFinalizers:
		return h.kit.finalizers.registered.pruneSome(h, func(e entry, _, to int) entry {
			c.windows.recordEntry(h, value(e.ref()), inFinalizers, to)
			return e
		})
	case pruningHosts:
		return h.hosts.pruneSome(h, c)
	case pruningIdentities:
		return c.pruneSomeIdentities()
	}
	return c.pruneSomeStrings()
}

// queueSome goes backwards, since finalizers run in the reverse of the order of their registration.
func (c *cycle) queueSome() bool {
	h, f := c.heap, &c.heap.kit.finalizers
	f.dropTaken(h)
	for c.unqueued = min(c.unqueued, f.registered.Len); c.unqueued > 0 && !h.isSliceOver(); c.unqueued-- {
		h.work += entryWork
		if e := f.registered.at(h, c.unqueued-1); addr(e.ref()) >= h.spaces.Young.Hi && !h.spaces.IsReached(e.ref()) {
			h.spaces.Append(&f.queue, uint64(e.ref()))
			*e, h.work = 0, h.work+finalizerWork
		}
	}
	return c.unqueued == 0
}

// spareFromFinalizing keeps an object that has just been registered from passing for one that the
// cycle found unreachable. The caller holds the table lock.
func (c *cycle) spareFromFinalizing(obj ref) {
	if s := c.heap.spaces; c.step > marking && c.step <= queueingFinalizers && s.IsUnswept(addr(obj)) {
		s.Paint(obj, c.heap.mem.Header(obj).Size(), space.Black)
	}
}

// mayHandOut reports whether an interned object that a lookup has found is alive, or has been revived.
// While pairs may still have it for a key, an equal one must be the same one. Once pruning has begun,
// whether it is still there to revive depends on the seed. The caller holds the table lock.
func (c *cycle) mayHandOut(obj ref) bool {
	h := c.heap
	if c.step > pruningStrings || !h.isDead(obj) {
		return true
	}
	at := *h.mem.Header(obj)
	revived := c.step == clearingSlots && at.Shape().Traits&object.ValueLike != 0
	if revived {
		h.spaces.Paint(obj, at.Size(), space.Black)
	}
	return revived
}

func (c *cycle) pruneSomeIdentities() bool {
	h := c.heap
	for _, filled := range h.oldSpaces() {
		for c.cursor = max(c.cursor, filled.Lo); c.cursor < filled.Hi && len(h.identities.old) > 0; c.cursor += space.DeckSize {
			if h.work += entryWork; h.isSliceOver() {
				return false
			}
			h.identities.updateDeck(h, deckOf(c.cursor), c)
		}
	}
	return true
}

func (c *cycle) pruneSomeStrings() bool {
	h, st := c.heap, &c.heap.kit.strings
	s := st.shardFor(h.mem, c.strings)
	h.work += work(len(s.slots)) * entryWork / 2
	c.deadStrings += s.update(c, h.spaces.Marks)
	if c.strings = st.after(c.strings); c.strings < payloads {
		return false
	}
	st.count, c.deadStrings = st.count-c.deadStrings, 0
	return true
}
