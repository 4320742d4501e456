package gc

import "github.com/tenure/tenure/internal/object"

// censusStack bounds the objects that wait to be scanned. A full stack means a rescan.
const censusStack = 1 << 18

// Census knows which objects are reachable. It marks with bits of its own, in Go memory, and writes
// nothing to the heap. It is good while the threads stay stopped.
type Census struct {
	heap             *Heap
	reached, scanned ObjectSet
	stack            []ref
	overflowed       bool
	waiting          map[ref][]ref // what becomes reachable if the key does
}

// TakeCensus marks from the roots.
func (s Stopped) TakeCensus() *Census {
	c := &Census{heap: s.heap, waiting: map[ref][]ref{}}
	s.EachRoot(func(root NamedRoot) {
		if root.Object != 0 {
			c.reach(root.Object)
			c.drain()
		}
	})
	for c.overflowed {
		c.overflowed = false
		c.reached.each(func(obj ref) {
			if !c.scanned.Has(obj) {
				c.scan(obj)
				c.drain()
			}
		})
	}
	c.scanned, c.stack, c.waiting = ObjectSet{}, nil, nil
	return c
}

// Reaches reports whether obj is reachable.
func (c *Census) Reaches(obj ref) bool { return c.reached.Has(obj) }

// EachReachable visits the reachable objects in order of address.
func (c *Census) EachReachable(visit func(ref)) { c.reached.each(visit) }

// All counts every object, the uncollected dead included.
func (c *Census) All() (objects int64, bytes size) {
	h, s := c.heap, c.heap.spaces
	count := func(obj ref) { objects, bytes = objects+1, bytes+h.mem.Header(obj).Size() }
	for _, run := range h.claims {
		h.eachClaimed(run.span, func(obj ref) bool { count(obj); return true })
	}
	for _, filled := range h.filledSpaces() {
		switch {
		case filled.Size() == 0:
		case filled == s.Tenured.Filled(): // most of a heap, so it is not walked
			objects, bytes = objects+int64(s.Starts.Count(filled.Lo, filled.Hi)/word), bytes+s.Tenured.Occupied
		default:
			h.eachObjectIn(filled, filled, count)
		}
	}
	return objects, bytes
}

// plainSlots gives all the slots of obj, if they are simply strong.
func (c *Census) plainSlots(obj ref) (lo, hi addr, ok bool) {
	h := *c.heap.mem.Header(obj)
	lo, hi = h.Shape().Slots(obj, h)
	return lo, hi, h&object.Weakness == 0 && h.Shape().Traits&(object.IsContext|object.HasPairs) == 0
}

// EachReference visits the slots of obj, and of its stacks, that refer to reachable objects.
func (c *Census) EachReference(obj ref, visit func(slot addr, target ref, weak bool)) {
	if lo, hi, ok := c.plainSlots(obj); ok {
		for a := lo; a < hi; a += word {
			if v := *c.heap.mem.Slot(a); v.IsRef() {
				visit(a, ref(v), false)
			}
		}
		return
	}
	c.eachLink(obj, func(slot addr, target ref, weak bool, needs ref) {
		if c.Reaches(target) {
			visit(slot, target, weak || needs != 0 && !c.Reaches(needs))
		}
	})
}

func (c *Census) reach(obj ref) {
	if !c.reached.Add(obj) {
		return
	}
	if len(c.stack) < censusStack {
		c.stack = append(c.stack, obj)
	} else {
		c.overflowed = true
	}
}

func (c *Census) drain() {
	for last := len(c.stack) - 1; last >= 0; last = len(c.stack) - 1 {
		obj := c.stack[last]
		c.stack = c.stack[:last]
		c.scan(obj)
	}
}

func (c *Census) scan(obj ref) {
	c.scanned.Add(obj)
	if len(c.waiting) > 0 {
		for _, dependant := range c.waiting[obj] {
			c.reach(dependant)
		}
		delete(c.waiting, obj)
	}
	if lo, hi, ok := c.plainSlots(obj); ok {
		for _, v := range c.heap.mem.Values(lo, hi) {
			if v.IsRef() && !c.reached.Has(ref(v)) {
				c.reach(ref(v))
			}
		}
		return
	}
	c.eachLink(obj, func(_ addr, target ref, weak bool, needs ref) {
		switch {
		case weak:
		case needs == 0 || c.Reaches(needs):
			c.reach(target)
		case !c.Reaches(target):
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
