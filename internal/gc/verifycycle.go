package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// The invariants of a cycle under way.
const (
	greyIsFindable  invariant = "grey-is-findable"  // a grey object has a task or a Dropped card
	blackHidesNone  invariant = "black-hides-none"  // marking will come to each white target of a scanned object or a handle
	doubtIsNoted    invariant = "doubt-is-noted"    // a scanned weak slot whose target is in doubt has an Unsettled card
	liveAvoidsDead  invariant = "live-avoids-dead"  // after marking, only a slot on an Undecided card leads to a dead object
	windowKnowsLead invariant = "window-knows-lead" // a window has recorded each card and handle that leads into it
)

// cycleVerifier knows what the cycle is yet to look at.
type cycleVerifier struct {
	*verifier
	tasks map[ref]bool
	leads map[knownLead]bool
}

type knownLead struct {
	window deckNumber
	card   addr
	handle int
}

func (v *verifier) checkCycle() {
	if v.cycle.step == idle || v.err != nil {
		return
	}
	c := cycleVerifier{v, map[ref]bool{}, map[knownLead]bool{}}
	for _, t := range v.kit.marker.stack {
		c.tasks[task(t).object()] = true
	}
	ws := &v.cycle.windows
	for i := range ws.list {
		w := &ws.list[i]
		ws.eachLead(v.Heap, w, func(card span) { c.leads[knownLead{window: w.deck, card: card.Lo}] = true }, func(kind lead, i int) {
			c.leads[knownLead{window: w.deck, handle: i}] = c.leads[knownLead{window: w.deck, handle: i}] || kind == inHandle
		})
	}
	v.eachObject(c.checkObject)
	c.checkRoots()
}

func (c *cycleVerifier) checkRoots() {
	c.eachRoot(func(root *value) {
		if root.IsRef() && c.isDead(ref(*root)) {
			c.fail(liveAvoidsDead, "a root holds %s", c.name(ref(*root)))
		}
	})
	for i := range c.cycle.handles {
		v := c.handles.slots.at(i).value
		if c.cycle.step == marking && c.isHidden(v, space.Black) {
			c.fail(blackHidesNone, "handle %d holds %s", i, c.name(ref(v)))
		}
		if w := c.cycle.windows.around(v); w != nil && !c.leads[knownLead{window: w.deck, handle: i}] {
			c.fail(windowKnowsLead, "handle %d holds %s", i, c.name(ref(v)))
		}
	}
}

// isHidden reports whether v is an old object that lacks the colour of its holder, and has no task.
func (c *cycleVerifier) isHidden(v value, holder space.Color) bool {
	if !c.kit.marker.covers(v) || c.tasks[ref(v)] {
		return false
	}
	color := c.spaces.Of(ref(v))
	return color == space.White || color == space.Retained && holder == space.Black
}

func (c *cycleVerifier) checkObject(obj ref) {
	s, color, isOld := c.spaces, space.Black, addr(obj) >= c.spaces.Young.Hi
	if isOld && s.IsUnswept(addr(obj)) {
		color = s.Of(obj)
	}
	isDropped := isOld && *s.Notes.Card(addr(obj))&space.Dropped != 0 && (c.kit.marker.dropped || c.cycle.droppedAt != 0)
	if color == space.Grey && !isDropped && !c.tasks[obj] {
		c.fail(greyIsFindable, "%s has neither", c.name(obj))
	}
	isScanned := isOld && !c.tasks[obj] && (color == space.Black || color == space.Retained && !isDropped)
	isContext := c.mem.Header(obj).Shape().Traits&object.IsContext != 0
	c.mem.EachLink(obj, func(l object.Link) {
		holder := l.Slot
		if isContext {
			holder = addr(obj)
		}
		if c.isDead(l.Target) && (!isOld || !c.isNoted(obj, l.Slot, space.Undecided)) {
			c.fail(liveAvoidsDead, "%s refers to %s", c.name(obj), c.name(l.Target))
		}
		isWritten := *s.Cards.Card(holder) != 0 && (isContext || c.cycle.needsCards()) || isContext && c.isAttached(obj)
		if isScanned && !isWritten {
			c.checkLink(obj, color, l, holder)
		}
	})
}

// isNoted reports whether the card of the item that a slot belongs to has a note.
func (c *cycleVerifier) isNoted(obj ref, slot addr, note space.CardBits) bool {
	it := itemsOf(c.mem, obj, span{Lo: slot, Hi: slot + word})
	return it.Size() > 0 && *c.spaces.Notes.Card(it.Lo)&note != 0
}

func (c *cycleVerifier) checkLink(obj ref, color space.Color, l object.Link, holder addr) {
	if c.cycle.step == marking && c.isHidden(value(l.Target), color) && !c.isNoted(obj, l.Slot, space.Unsettled) {
		if l.Weak || l.Needs != 0 {
			c.fail(doubtIsNoted, "%s refers to %s", c.name(obj), c.name(l.Target))
		}
		c.fail(blackHidesNone, "%s refers to %s", c.name(obj), c.name(l.Target))
	}
	if w := c.cycle.windows.around(value(l.Target)); w != nil && deckOf(holder) != w.deck &&
		!c.leads[knownLead{window: w.deck, card: object.AlignDown(holder, space.CardSize)}] {
		c.fail(windowKnowsLead, "%s refers to %s", c.name(obj), c.name(l.Target))
	}
}
