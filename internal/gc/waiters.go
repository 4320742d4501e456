package gc

import "github.com/tenure/tenure/internal/object"

// The pairs that wait for one key form a binary tree of buckets, so that no payload has more than a
// few entries. A pair goes to the first bucket with room, on a path that its own address chooses.
// No entry is removed, so a full bucket stays full.
type bucket uint64 // 1 is the root

const (
	bucketSize = 4
	scatter    = 0x9E3779B97F4A7C15
)

func (b bucket) payload(key ref) payload {
	return payloadOf((uint64(key) + uint64(b)*scatter) * scatter)
}

// eachWaiter visits the pairs with a payload, and reports whether they fill a bucket.
func (c *cycle) eachWaiter(p payload, visit func(pair addr)) (full bool) {
	c.heap.kit.marker.work += missWork
	s, count := c.waiters.shardFor(c.heap.mem, p), 0
	for i := s.home(p); s.slots[i] != 0; i = s.next(i) {
		if e := entry(s.slots[i]); e.payload() == p {
			visit(addr(e.ref()))
			count++
		}
	}
	return count >= bucketSize
}

// wait makes a pair wait for its key, or reports that there is no room for that.
func (c *cycle) wait(pair addr, key ref) bool {
	h, w := c.heap, &c.waiters
	if *h.mem.Header(key) |= object.Awaited; !c.listing {
		return true
	}
	b, listed := bucket(1), false
	for path := uint64(pair) * scatter; w.count > 0 && c.eachWaiter(b.payload(key), func(a addr) { listed = listed || a == pair }); path <<= 1 {
		b = 2*b + bucket(path>>63)
	}
	if listed {
		return true
	}
	if !w.isResizing() && w.count >= w.countAt(usualLoad) {
		w.startResizing(max(2*w.capacity(), 1))
	}
	// A wave takes a step whenever the load has risen by that step's share of waveLoad.
	if w.isResizing() && (w.count-w.countAt(usualLoad))*int(payloads) >= w.countAt(waveLoad)*int(w.boundary) {
		h.kit.marker.work += segmentWork
		c.imprecise = c.imprecise || !w.resizeOn(h.spaces)
	}
	e := newEntry(ref(pair), b.payload(key))
	if c.imprecise = c.imprecise || w.shardFor(h.mem, e.payload()).isCrowded(e.payload()); c.imprecise {
		return false
	}
	w.add(h.mem, e)
	return true
}

// wakeWaiters marks the values that wait for key, in the colour that it is being painted.
func (c *cycle) wakeWaiters(key ref) {
	if m := &c.heap.kit.marker; m.mode != retaining {
		*m.mem.Header(key) &^= object.Awaited
	}
	if c.missedKey = c.resolving; c.waiters.count > 0 {
		c.wakeFrom(1, key)
	}
}

func (c *cycle) wakeFrom(b bucket, key ref) {
	m := &c.heap.kit.marker
	full := c.eachWaiter(b.payload(key), func(pair addr) {
		if *m.mem.Slot(pair) == value(key) {
			m.keep(pair + word)
		}
	})
	if full {
		c.wakeFrom(2*b, key)
		c.wakeFrom(2*b+1, key)
	}
}
