package gc

import (
	"sort"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// spanHasPin flags a destination whose span holds the start of a pinned object.
const spanHasPin = 1

// slideStep bounds the bytes moved at a time, and so the pages in use twice.
const slideStep = 256 << 10

// compactor slides tenured's marked objects down. An object's new address is that of the first
// live word in its span, from a table, plus the live words between the two, from the mark bitmap.
// The count starts again at each pinned object, which stays.
type compactor struct {
	*marker
	spaces *space.Spaces
	marks  space.Bitmap
	filled span
	moving span  // what lies above the first gap
	pins   []pin // tenured's section of the pin queue
}

// compact replaces the sweep of tenured.
func (h *Heap) compact() {
	s := h.spaces
	h.kit.watch.turnTo(&h.kit.event.Compaction)
	c := &h.kit.compactor
	*c = compactor{marker: &h.kit.marker, spaces: s, marks: s.Marks, filled: s.Tenured.Filled(), pins: h.pinQueue.section(s.Tenured.Range)}
	c.moving = span{Lo: s.Marks.NextClear(c.filled.Lo, c.filled.Hi), Hi: c.filled.Hi}
	h.hosts.update(h, everything, c.marker) // it renumbers objects, which it cannot while they move
	c.plan()
	s.Cards.Clear(s.Tenured.Used())
	c.updateReferences()
	h.updateTables(everything, whole, c)
	h.kit.watch.turnTo(&h.kit.event.Compaction)
	c.slide()
	s.Marks.Clear(c.filled)
	s.ForgetDestinations(c.filled)
	for len(c.pins) > 0 && s.Tenured.ReleaseSome() {
	}
}

func (c *compactor) plan() {
	next, pins := c.filled.Lo, c.pins
	for lo := c.filled.Lo; lo < c.filled.Hi; lo += space.DestinationSpan {
		destination, from, hi := uint64(next), lo, min(lo+space.DestinationSpan, c.filled.Hi)
		for ; len(pins) > 0 && pins[0].at < hi; pins = pins[1:] {
			destination |= spanHasPin
			next, from = pins[0].at, pins[0].at
		}
		*c.spaces.Destination(lo) = destination
		next += c.marks.Count(from, hi)
	}
}

// forward gives the new address of the marked word at a, in tenured.
func (c *compactor) forward(a addr) addr {
	from, destination := object.AlignDown(a, space.DestinationSpan), addr(*c.spaces.Destination(a))
	if destination&spanHasPin != 0 {
		destination -= spanHasPin
		if i := sort.Search(len(c.pins), func(i int) bool { return c.pins[i].at > a }); i > 0 && c.pins[i-1].at >= from {
			from, destination = c.pins[i-1].at, c.pins[i-1].at
		}
	}
	return destination + c.marks.Count(from, a)
}

// Fate gives where obj will be, if it is marked.
func (c *compactor) Fate(obj ref) (ref, bool) {
	alive := c.isAlive(obj)
	if alive && c.filled.Contains(addr(obj)) {
		obj = ref(c.forward(addr(obj)))
	}
	return obj, alive
}

func (c *compactor) updateReferences() {
	c.heap.eachRoot(func(root *value) {
		if c.filled.Contains(addr(*root)) {
			*root = value(c.forward(addr(*root)))
		}
	})
	for _, filled := range c.heap.filledSpaces() {
		if filled.Size() > 0 && filled != c.filled {
			c.heap.eachObjectIn(filled, filled, func(obj ref) {
				if c.isAlive(obj) {
					c.updateObject(obj)
				}
			})
		}
	}
	c.updateTenured()
}

// updateTenured updates the objects of each marked run, and gives them their start bits and their
// cards where they are going.
func (c *compactor) updateTenured() {
	starts, pins := c.spaces.Starts, c.pins
	starts.Clear(c.filled)
	to, last, isContext := c.filled.Lo, object.Form{}, false
	for a := c.marks.Next(c.filled.Lo, c.filled.Hi); a < c.filled.Hi; a = c.marks.Next(a, c.filled.Hi) {
		for end := c.marks.NextClear(a, c.filled.Hi); a < end; {
			if len(pins) > 0 && pins[0].at == a {
				to, pins = a, pins[1:]
			}
			if h := *c.mem.Header(ref(a)); h != last.Header {
				last, isContext = h.Form(), h.Shape().Traits&object.IsContext != 0
			}
			if isContext && c.updateObject(ref(a)) || !isContext && c.updateSlots(a+last.First, a+last.End) {
				c.spaces.Cards.DirtyRange(to, to+last.Size)
			}
			starts.Set(to)
			a, to = a+last.Size, to+last.Size
		}
	}
}

// updateObject points obj's slots, and a context's stacks, at the new addresses.
func (c *compactor) updateObject(obj ref) (holdsYoung bool) {
	for _, slots := range c.mem.SlotRanges(obj) {
		holdsYoung = c.updateSlots(slots.Lo, slots.Hi) || holdsYoung
	}
	return holdsYoung
}

func (c *compactor) updateSlots(lo, hi addr) (holdsYoung bool) {
	for a := lo; a < hi; a += word {
		if slot := c.mem.Slot(a); c.moving.Contains(addr(*slot)) {
			*slot = value(c.forward(addr(*slot)))
		} else if c.spaces.Young.Contains(addr(*slot)) {
			holdsYoung = true
		}
	}
	return holdsYoung
}

// slide moves each run of marked words, and rebuilds the free lists.
func (c *compactor) slide() {
	tenured, pins := &c.spaces.Tenured, c.pins
	hadHoles := tenured.HasHoles()
	c.spaces.Account.Overdraft = true
	tenured.Empty()
	for lo := c.marks.Next(c.filled.Lo, c.filled.Hi); lo < c.filled.Hi; {
		to, stop := tenured.Top, min(lo+slideStep, c.filled.Hi)
		if len(pins) > 0 && pins[0].at == lo {
			to, pins = lo, pins[1:]
		}
		if len(pins) > 0 {
			stop = min(stop, pins[0].at)
		}
		run := span{Lo: lo, Hi: c.marks.NextClear(lo, stop)}
		if to != lo {
			if hadHoles && !tenured.Commit(to, to+run.Size()+object.MinSize) {
				panic("tenure: the operating system took back pages of a heap during compaction")
			}
			copy(c.mem.Bytes(to, to+run.Size()), c.mem.Bytes(run.Lo, run.Hi))
			if hadHoles {
				tenured.Release(max(to+run.Size()+object.MinSize, less(run.Lo, slideStep)), run.Hi)
			}
		}
		tenured.Append(span{Lo: to, Hi: to + run.Size()})
		lo = c.marks.Next(run.Hi, c.filled.Hi)
	}
	c.spaces.Account.Overdraft = false
	if !hadHoles {
		c.mem.Spoil(tenured.Top, c.filled.Hi)
	}
}
