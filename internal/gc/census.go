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
		s.EachObject(func(obj ref) {
			if c.reached.Has(obj) && !c.scanned.Has(obj) {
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

// EachReference visits the slots of obj, and of its stacks, that refer to reachable objects.
func (c *Census) EachReference(obj ref, visit func(slot addr, target ref, weak bool)) {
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
	if shape.Traits&object.HasSlots == 0 {
		return
	}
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
