package inspect

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// censusStack bounds the objects that wait to be scanned. Those beyond it wait in a bitmap.
const censusStack = 1 << 18

// Census knows which objects are reachable. It marks with bits of its own, in Go memory, and writes
// nothing to the heap. It is good while the threads stay stopped.
type Census struct {
	Reached ObjectSet
	Bytes   stats.Bytes // of those objects
	Types   []TypeCount // by type

	mem     object.Memory
	stack   []ref
	dropped *ObjectSet    // reached, with no room on the stack
	waiting map[ref][]ref // what becomes reachable if the key does

	// The last header met, and whether all the slots of such an object are simply strong.
	last  object.Form
	plain bool
}

// TypeCount counts the reachable objects of a type.
type TypeCount struct {
	Objects int64
	Header  object.Header // of one of them
}

// TakeCensus marks from the roots.
func TakeCensus(world gc.Stopped) *Census {
	c := &Census{mem: world.Memory(), waiting: map[ref][]ref{}}
	start := func(obj ref) {
		c.push(obj)
		c.drain()
	}
	EachRoot(world, func(root Root) {
		if root.Object != 0 && c.Reached.Add(root.Object) {
			start(root.Object)
		}
	})
	for dropped := c.dropped; dropped != nil; dropped = c.dropped {
		c.dropped = nil
		dropped.Each(start)
	}
	c.stack, c.waiting = nil, nil
	return c
}

func (c *Census) meet(h object.Header) { c.last, c.plain = h.Form(), h.IsPlain() }

// PlainSlots gives all the slots of a reachable object, if they are simply strong. Otherwise it
// takes EachReference to tell.
func (c *Census) PlainSlots(obj ref) (lo, hi addr, ok bool) {
	if h := *c.mem.Header(obj); h != c.last.Header {
		c.meet(h)
	}
	return addr(obj) + c.last.First, addr(obj) + c.last.End, c.plain
}

// EachReference visits the slots of obj, and of its stacks, that refer to reachable objects.
func (c *Census) EachReference(obj ref, visit func(slot addr, target ref, weak bool)) {
	c.mem.EachLink(obj, func(l object.Link) {
		if c.Reached.Has(l.Target) {
			visit(l.Slot, l.Target, l.Weak || l.Needs != 0 && !c.Reached.Has(l.Needs))
		}
	})
}

func (c *Census) reach(obj ref) {
	if c.Reached.Add(obj) {
		c.push(obj)
	}
}

func (c *Census) push(obj ref) {
	if len(c.stack) < censusStack {
		if len(c.stack) == cap(c.stack) {
			c.stack = append(make([]ref, 0, max(4*len(c.stack), 1<<8)), c.stack...)
		}
		c.stack = append(c.stack, obj)
		return
	}
	if c.dropped == nil {
		c.dropped = new(ObjectSet)
	}
	c.dropped.Add(obj)
}

func (c *Census) drain() {
	mem := c.mem
	for len(c.stack) > 0 {
		obj := c.stack[len(c.stack)-1]
		c.stack = c.stack[:len(c.stack)-1]
		if h := *mem.Header(obj); h != c.last.Header {
			c.meet(h)
			if missing := int(h.Type()) + 1 - len(c.Types); missing > 0 {
				c.Types = append(c.Types, make([]TypeCount, missing)...)
			}
			c.Types[h.Type()].Header = h
		}
		c.Types[c.last.Header.Type()].Objects++
		c.Bytes += stats.Bytes(c.last.Size)
		if len(c.waiting) > 0 {
			c.wake(obj)
		}
		if !c.plain {
			c.scanLinks(obj)
			continue
		}
		for a, hi := addr(obj)+c.last.First, addr(obj)+c.last.End; a < hi; a += word {
			if a = c.reachQuickly(a, hi); a < hi {
				c.reach(ref(*mem.Slot(a)))
			}
		}
	}
}

// reachQuickly is reach for the slots from a up to hi. It stops at one that needs memory.
func (c *Census) reachQuickly(a, hi addr) addr {
	for mem := c.mem; a < hi; a += word {
		v := *mem.Slot(a)
		if !v.IsRef() {
			continue
		}
		members := c.Reached.wordOf(ref(v))
		if members == nil {
			break
		}
		if n := len(c.stack); *members&bitOf(ref(v)) == 0 {
			if n == cap(c.stack) {
				break
			}
			*members |= bitOf(ref(v))
			c.stack = c.stack[:n+1]
			c.stack[n] = ref(v)
		}
	}
	return a
}

func (c *Census) wake(key ref) {
	for _, dependant := range c.waiting[key] {
		c.reach(dependant)
	}
	delete(c.waiting, key)
}

func (c *Census) scanLinks(obj ref) {
	c.mem.EachLink(obj, func(l object.Link) {
		switch {
		case l.Weak:
		case l.Needs == 0 || c.Reached.Has(l.Needs):
			c.reach(l.Target)
		case !c.Reached.Has(l.Target):
			c.waiting[l.Needs] = append(c.waiting[l.Needs], l.Target)
		}
	})
}
