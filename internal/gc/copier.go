package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// copyBuffer is the most that the copier claims at a time.
const copyBuffer = 32 << 10

// destination is a space that survivors are copied into.
type destination interface {
	Claim(need, want size) (span, bool)
	Unclaim(rest span)
}

// copier moves the survivors of a young collection.
type copier struct {
	heap   *Heap
	mem    object.Memory
	starts space.Bitmap
	cards  space.Cards
	weak   weakSlots

	gen                       generation
	condemned, young, nursery span
	// home is the aging half that will be in use afterwards. It is always condemned whole, so its
	// objects need no card for one another.
	home span

	to               destination
	start, here, end addr // of the buffer
	// grey is the next copy to scan. Each old copy's second word links to the next.
	grey greyLink
	last object.Form
	// work holds what has no old copy: objects that stay, and (with the low bit set) ephemerons
	// whose keys have turned out to live.
	work       []uint64
	overflowed bool

	attribute         bool // note survivors in the mark bitmap, to find their threads
	inCards           bool
	lastOnCard        ref
	keptAny, stranded bool
	copied            size // into the current destination,
	copiedFromAging   size // and the part of that which came from aging
	leftNursery       size
}

// copyInto changes the destination.
func (c *copier) copyInto(to destination) {
	c.returnBuffer()
	promoted := &c.heap.kit.event.Promoted
	c.leftNursery += c.copied - c.copiedFromAging
	promoted[0] += stats.Bytes(c.copied - c.copiedFromAging)
	if c.to == destination(&c.heap.spaces.Tenured) {
		promoted[1] += stats.Bytes(c.copiedFromAging)
		c.heap.aged += c.copied
	}
	c.heap.work += copyWork(c.copied)
	c.to, c.copied, c.copiedFromAging = to, 0, 0
}

func (c *copier) returnBuffer() {
	s, cycle, rest := c.heap.spaces, &c.heap.cycle, span{Lo: c.here, Hi: c.end}
	if rest.Size() > 0 {
		if c.to.Unclaim(rest); s.Tenured.Unswept.Contains(rest.Lo) {
			s.Marks.UnsetRange(rest)
		}
	}
	if c.start >= c.young.Hi && cycle.followsStores() {
		cycle.changes.promoted = append(cycle.changes.promoted, span{Lo: c.start, Hi: c.here})
	}
	c.start, c.here, c.end = 0, 0, 0
}

// refill finds room for n bytes. When aging is full, the rest of the survivors go to tenured.
func (c *copier) refill(n size) bool {
	c.returnBuffer()
	s := c.heap.spaces
	run, ok := c.to.Claim(n, max(n, copyBuffer))
	if tenured := destination(&s.Tenured); !ok && c.to != tenured {
		c.copyInto(tenured)
		return c.refill(n)
	}
	if !ok && !c.stranded && s.MakeRoomWithinBounds(n+space.ReleaseStep) {
		return c.refill(n)
	}
	if s.Tenured.Unswept.Contains(run.Lo) { // what a cycle promotes survives it
		s.Marks.SetRange(run)
	}
	c.heap.work += gapWork
	c.start, c.here, c.end = run.Lo, run.Lo, run.Hi
	return ok
}

// survivor keeps v alive, and gives what it has become.
func (c *copier) survivor(v value) value {
	if c.condemned.Contains(addr(v)) {
		return value(c.evacuate(ref(v)))
	}
	return v
}

// evacuate copies the condemned obj unless that is done, and gives its new reference.
func (c *copier) evacuate(obj ref) ref {
	mem := c.mem
	h := *mem.Header(obj)
	if h&object.Forwarded != 0 {
		return ref(h - object.Forwarded)
	}
	if h&(object.Kept|object.Waiting) != 0 {
		return c.evacuateFlagged(obj)
	}
	shape := h.Shape()
	n := shape.Size(h)
	if c.here+n > c.end && !c.refill(n) {
		c.stranded = true
		c.keepInPlace(obj)
		return obj
	}
	from, to := addr(obj), c.here
	c.here = to + n
	if n <= 128 {
		for i := size(0); i < n-2*word; i += 2 * word {
			*mem.Pair(to + i) = *mem.Pair(from + i)
		}
		*mem.Pair(to + n - 2*word) = *mem.Pair(from + n - 2*word)
	} else {
		copy(mem.Bytes(to, to+n), mem.Bytes(from, from+n))
	}
	c.starts.Set(to)
	*mem.Header(obj) = header(to) | object.Forwarded
	if shape.Traits&object.HasSlots != 0 {
		*mem.Word(from + word) = uint64(c.grey)
		c.grey = greyLink(obj)
	}
	c.copied += n
	if !c.nursery.Contains(from) {
		c.copiedFromAging += n
	} else if c.attribute {
		c.heap.spaces.Marks.Set(from)
	}
	return ref(to)
}

func (c *copier) evacuateFlagged(obj ref) ref {
	if *c.mem.Header(obj)&object.Kept != 0 {
		if c.inCards {
			c.heap.countCardTo(obj)
		}
		return obj
	}
	c.weak.wake(obj, func(pair addr) { c.push(uint64(pair) | 1) })
	return c.evacuate(obj)
}

// keepInPlace makes obj survive where it stands.
func (c *copier) keepInPlace(obj ref) {
	*c.mem.Header(obj) |= object.Kept | object.Grey
	c.starts.Set(addr(obj))
	c.keptAny = true
	c.push(uint64(obj))
}

func (c *copier) push(item uint64) {
	if len(c.work) == cap(c.work) {
		c.overflowed = true
		return
	}
	c.work = append(c.work, item)
}

// cardBitsFor gives what a card would have to say about a slot that holds the young v.
func (c *copier) cardBitsFor(v value) space.CardBits {
	if c.nursery.Contains(addr(v)) {
		return space.PointsToNursery
	}
	return space.PointsToAging
}

// cardsNeeded gives the card bits that matter for a slot at a.
func (c *copier) cardsNeeded(a addr) space.CardBits {
	switch {
	case c.home.Contains(a):
		return space.PointsToNursery
	case c.nursery.Contains(a):
		return 0
	}
	return space.PointsToYoung
}

// visit keeps the targets of the slots from lo up to hi alive, and dirties the cards of those that
// are still young afterwards.
func (c *copier) visit(lo, hi addr) {
	for a := lo; a < hi; a += word {
		v := *c.mem.Slot(a)
		if !c.young.Contains(addr(v)) {
			continue
		}
		if c.condemned.Contains(addr(v)) {
			v = value(c.evacuate(ref(v)))
			*c.mem.Slot(a) = v
			if addr(v) >= c.young.Hi {
				continue
			}
		}
		c.remember(a, v)
	}
}

// remember dirties the card of the slot at a, which holds the young v, if a collection will need it.
func (c *copier) remember(a addr, v value) {
	if dirty := c.cardBitsFor(v) & c.cardsNeeded(a); dirty != 0 && !c.heap.isCemented(ref(v)) {
		c.cards.Add(a, dirty)
	}
}

// scan visits the slots of obj that lie within part.
func (c *copier) scan(obj ref, part span) {
	h := *c.mem.Header(obj)
	shape := h.Shape()
	lo, hi := shape.Slots(obj, h)
	switch {
	case shape.Traits&object.IsContext != 0:
		if c.mem.Context(obj).Attached == 0 {
			c.scanContext(obj)
		}
		return
	case h&object.Weakness != 0:
		hi = shape.Tail(obj)
		c.weak.scan(itemsOf(c.mem, obj, part))
	}
	c.visit(max(lo, part.Lo), min(hi, part.Hi))
}

var whole = span{Hi: ^addr(0)}

// drain scans until nothing is left to scan.
func (c *copier) drain() {
	for {
		c.drainCopies()
		switch last := len(c.work) - 1; {
		case last >= 0:
			item := addr(c.work[last])
			c.work = c.work[:last]
			if item&1 != 0 {
				c.visit(item-1, item-1+2*word)
			} else {
				c.scanKept(ref(item))
			}
		case c.overflowed:
			c.overflowed = false
			c.recoverDroppedWork()
		default:
			return
		}
	}
}

func (c *copier) scanKept(obj ref) {
	if h := c.mem.Header(obj); *h&object.Grey != 0 {
		*h &^= object.Grey
		c.scan(obj, whole)
	}
}

func (c *copier) recoverDroppedWork() {
	for _, y := range c.heap.spaces.YoungSpaces() {
		if c.condemned.Contains(y.Lo) {
			c.heap.eachStart(y.Filled(), c.scanKept)
		}
	}
	c.weak.retryEphemerons()
}

func (c *copier) isAlive(obj ref) bool {
	return !c.condemned.Contains(addr(obj)) || *c.mem.Header(obj)&(object.Forwarded|object.Kept) != 0
}

func (c *copier) keep(slot addr) { c.visit(slot, slot+word) }

// Fate gives where obj is after the collection, if it survived.
func (c *copier) Fate(obj ref) (ref, bool) {
	if !c.condemned.Contains(addr(obj)) {
		return obj, true
	}
	h := *c.mem.Header(obj)
	if h&object.Forwarded != 0 {
		return ref(h - object.Forwarded), true
	}
	return obj, h&object.Kept != 0
}
