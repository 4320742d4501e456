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

	forms   [1 << formBits]Form // direct-mapped
	touched object.Header       // takes loads whose only purpose is to fetch their cache lines
}

const (
	formBits = 7
	golden   = 0x9E3779B97F4A7C15
)

// Form is the layout of the objects that have one header.
type Form struct {
	object.Form
	// IsPlain says that all their slots are simply strong. Otherwise it takes EachReference to tell.
	IsPlain bool

	objects int64 // that are reachable, and not yet in the totals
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
	for i := range c.forms {
		c.count(&c.forms[i])
	}
	c.stack, c.waiting = nil, nil
	return c
}

// FormOf lends the form of an object, until the next call.
func (c *Census) FormOf(obj ref) *Form {
	h := *c.mem.Header(obj)
	f := c.placeOf(h)
	if f.Header != h {
		c.meet(f, h)
	}
	return f
}

func (c *Census) placeOf(h object.Header) *Form { return &c.forms[uint64(h)*golden>>(64-formBits)] }

//go:noinline
func (c *Census) meet(f *Form, h object.Header) {
	c.count(f)
	f.Form, f.IsPlain = h.Form(), h.IsPlain()
}

// count adds the objects that have had a form to the totals.
func (c *Census) count(f *Form) {
	if f.objects == 0 {
		return
	}
	typ := f.Header.Type()
	if missing := int(typ) + 1 - len(c.Types); missing > 0 {
		c.Types = append(c.Types, make([]TypeCount, missing)...)
	}
	c.Types[typ] = TypeCount{c.Types[typ].Objects + f.objects, f.Header}
	c.Bytes, f.objects = c.Bytes+stats.Bytes(f.objects)*stats.Bytes(f.Size), 0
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
	for {
		if len(c.waiting) == 0 {
			c.drainQuickly()
		}
		if len(c.stack) == 0 {
			return
		}
		obj := c.stack[len(c.stack)-1]
		c.stack = c.stack[:len(c.stack)-1]
		f := c.FormOf(obj)
		if f.objects++; len(c.waiting) > 0 {
			c.wake(obj)
		}
		if !f.IsPlain {
			c.scanLinks(obj)
			continue
		}
		for _, v := range c.mem.Values(addr(obj)+f.First, addr(obj)+f.End) {
			if v.IsRef() {
				c.reach(ref(v))
			}
		}
	}
}

// drainQuickly is drain without a call. It stops at an object that needs one, and leaves that on the stack.
func (c *Census) drainQuickly() {
	mem, stack, n := c.mem, c.stack[:cap(c.stack)], len(c.stack)
	var last ref // that was met again, as a shared shape is
objects:
	for n > 0 {
		obj := stack[n-1]
		h := *mem.Header(obj)
		f := c.placeOf(h)
		if f.Header != h || !f.IsPlain || int((f.End-f.First)/word) >= len(stack)-n {
			break
		}
		n--
		for a, hi := addr(obj)+f.First, addr(obj)+f.End; a < hi; a += word {
			v := *mem.Slot(a)
			if v == 0 || ref(v) == obj || ref(v) == last || !v.IsRef() {
				continue
			}
			members := c.Reached.wordOf(ref(v))
			if members == nil {
				stack[n], n = obj, n+1
				break objects
			}
			if bit := bitOf(ref(v)); *members&bit == 0 {
				*members |= bit
				stack[n], n = ref(v), n+1
			} else {
				last = ref(v)
			}
		}
		f.objects++
	}
	c.stack = stack[:n]
}

// Touch fetches the headers of some objects side by side, so that each need not wait for memory in turn.
func (c *Census) Touch(objects []ref) {
	mem, all := c.mem, object.Header(0)
	for _, obj := range objects {
		all |= *mem.Header(obj)
	}
	c.touched = all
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
