package gc

import (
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

	heap    *Heap
	stack   []ref
	dropped *ObjectSet    // reached, with no room on the stack
	waiting map[ref][]ref // what becomes reachable if the key does

	// The last header met, and whether all the slots of such an object are simply strong.
	last  form
	plain bool
}

// TypeCount counts the reachable objects of a type.
type TypeCount struct {
	Objects int64
	Header  header // of one of them
}

// TakeCensus marks from the roots.
func (s Stopped) TakeCensus() *Census {
	c := &Census{heap: s.heap, waiting: map[ref][]ref{}}
	start := func(obj ref) {
		c.push(obj)
		c.drain()
	}
	s.EachRoot(func(root NamedRoot) {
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

// All counts every object, the uncollected dead included.
func (c *Census) All() (objects int64, bytes size) {
	h, s := c.heap, c.heap.spaces
	var last form
	for _, run := range h.claims {
		for a := run.Lo; a < run.Hi; a += last.size {
			if next := *h.mem.Header(ref(a)); next == 0 {
				break
			} else if next != last.header {
				last = formOf(next)
			}
			objects, bytes = objects+1, bytes+last.size
		}
	}
	// The spaces that hold most of a heap are not walked.
	occupied := map[span]size{s.Aging[0].Filled(): s.Aging[0].Occupied, s.Aging[1].Filled(): s.Aging[1].Occupied, s.Tenured.Filled(): s.Tenured.Occupied}
	for _, filled := range h.filledSpaces() {
		if n, known := occupied[filled]; known && n > 0 {
			objects, bytes = objects+int64(s.Starts.Count(filled.Lo, filled.Hi)/word), bytes+n
		} else if filled.Size() > 0 {
			h.eachObjectIn(filled, filled, func(obj ref) { objects, bytes = objects+1, bytes+h.mem.Header(obj).Size() })
		}
	}
	return objects, bytes
}

func (c *Census) meet(h header) {
	c.last, c.plain = formOf(h), h&object.Weakness == 0 && h.Shape().Traits&(object.IsContext|object.HasPairs) == 0
}

// PlainSlots gives all the slots of a reachable object, if they are simply strong. Otherwise it
// takes EachReference to tell.
func (c *Census) PlainSlots(obj ref) (lo, hi addr, ok bool) {
	if h := *c.heap.mem.Header(obj); h != c.last.header {
		c.meet(h)
	}
	return addr(obj) + c.last.first, addr(obj) + c.last.end, c.plain
}

// EachReference visits the slots of obj, and of its stacks, that refer to reachable objects.
func (c *Census) EachReference(obj ref, visit func(slot addr, target ref, weak bool)) {
	c.eachLink(obj, func(slot addr, target ref, weak bool, needs ref) {
		if c.Reached.Has(target) {
			visit(slot, target, weak || needs != 0 && !c.Reached.Has(needs))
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
	mem := c.heap.mem
	for len(c.stack) > 0 {
		obj := c.stack[len(c.stack)-1]
		c.stack = c.stack[:len(c.stack)-1]
		if h := *mem.Header(obj); h != c.last.header {
			c.meet(h)
			if missing := int(h.Type()) + 1 - len(c.Types); missing > 0 {
				c.Types = append(c.Types, make([]TypeCount, missing)...)
			}
			c.Types[h.Type()].Header = h
		}
		c.Types[c.last.header.Type()].Objects++
		c.Bytes += stats.Bytes(c.last.size)
		if len(c.waiting) > 0 {
			c.wake(obj)
		}
		if !c.plain {
			c.scanLinks(obj)
			continue
		}
		for a, hi := addr(obj)+c.last.first, addr(obj)+c.last.end; a < hi; a += word {
			if a = c.reachQuickly(a, hi); a < hi {
				c.reach(ref(*mem.Slot(a)))
			}
		}
	}
}

// reachQuickly is reach for the slots from a up to hi. It stops at one that needs memory.
func (c *Census) reachQuickly(a, hi addr) addr {
	for mem := c.heap.mem; a < hi; a += word {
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
	c.eachLink(obj, func(_ addr, target ref, weak bool, needs ref) {
		switch {
		case weak:
		case needs == 0 || c.Reached.Has(needs):
			c.reach(target)
		case !c.Reached.Has(target):
			c.waiting[needs] = append(c.waiting[needs], target)
		}
	})
}

// eachLink visits the references of obj by the rules of weak.go. One that needs an object is strong
// only while that object is reachable.
func (c *Census) eachLink(obj ref, visit func(slot addr, target ref, weak bool, needs ref)) {
	mem := c.heap.mem
	h := *mem.Header(obj)
	shape, weakness := h.Shape(), h&object.Weakness
	link := func(slot addr, weak bool, needs ref) {
		if v := *mem.Slot(slot); v.IsRef() {
			visit(slot, ref(v), weak, needs)
		}
	}
	// mortal gives the object in a slot, if a weak slot would let it die.
	mortal := func(slot addr) ref {
		if v := *mem.Slot(slot); v.IsRef() && mem.Header(ref(v)).Shape().Traits&object.ValueLike == 0 {
			return ref(v)
		}
		return 0
	}
	slot, end := shape.Slots(obj, h)
	for ; slot < shape.Tail(obj); slot += word {
		link(slot, false, 0)
	}
	if shape.Traits&object.IsContext != 0 {
		for _, slots := range tracedStacks(mem.Context(obj)) {
			for a := slots.Lo; a < slots.Hi; a += word {
				link(a, false, 0)
			}
		}
	}
	for ; slot < end && shape.Traits&object.HasPairs == 0; slot += word {
		link(slot, weakness != 0 && mortal(slot) != 0, 0)
	}
	for ; slot+word < end; slot += 2 * word {
		key, v := slot, slot+word
		var weakKey, weakValue ref
		if weakness&object.WeakKeys != 0 {
			weakKey = mortal(key)
		}
		if weakness&object.WeakValues != 0 {
			weakValue = mortal(v)
		}
		keyNeeds := weakValue
		if weakness == object.WeakValues {
			keyNeeds = 0
		}
		link(key, weakKey != 0 || *mem.Slot(v) == object.Nil, keyNeeds)
		link(v, weakValue != 0, weakKey)
	}
}
