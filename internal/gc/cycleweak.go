package gc

import (
	"sync/atomic"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// A cycle settles weak slots in two passes over its Unsettled cards, with the threads running between
// the slices of each.
//
// The first, near the end of marking, marks all that the slots keep alive, and flags each ephemeron's
// key that is in doubt. If such a key is reached after all, that pass is made once more, and now lists
// the pairs that wait for each key, so that chains resolve in linear time.
//
// The second clears the slots. All must seem to be cleared at
// the moment when marking ends, or a thread could take a dead object from one slot after losing it in
// another: so until the second pass is over, a thread settles a card itself before it looks there.
const (
	vacantNote = space.Unsettled | space.Undecided // the key of a strong pair that has no value
	weakNote   = vacantNote | space.Guarded

	unsettledCards = 16 // at a time
)

type cycleWeakness struct {
	resolving bool // the first pass has begun, and what is scanned now goes through it at once
	resolved  bool
	missedKey bool // a flagged key has been painted, with no waiters listed
	listing   bool
	// waiters has an entry for each waiting pair: its address, under the hash of its key and its bucket.
	waiters hashSet
	// imprecise says that the waiters did not fit, and some ephemerons were taken for strong.
	imprecise bool

	guarded atomic.Bool // some card may be Guarded
	guardAt addr        // none is, below it
}

func (c *cycle) resolveSome() bool {
	h := c.heap
	switch {
	case !c.resolving:
		c.resolving, c.cursor = true, h.spaces.Code.Lo
	case c.resolved && c.missedKey && !c.listing:
		c.resolved, c.listing, c.cursor = false, true, h.spaces.Code.Lo
	case c.resolved:
		return false
	}
	h.kit.watch.turnTo(&h.kit.event.WeakSlots)
	for m := &h.kit.marker; !c.resolved && len(m.stack) < cap(m.stack)/2 && h.work+m.work < h.sliceEnd; {
		c.resolved = !c.resolveNext(&c.cursor)
	}
	h.kit.watch.turnTo(&h.kit.event.Marking)
	return true
}

// resolveAll is the first pass again, at once, for pairs that an unaided thread may have changed.
func (c *cycle) resolveAll() {
	h := c.heap
	h.kit.watch.turnTo(&h.kit.event.WeakSlots)
	for at := h.spaces.Code.Lo; c.resolveNext(&at); {
	}
	h.sliceEnd += h.kit.marker.work
	c.rechecked = true
	h.kit.watch.turnTo(&h.kit.event.Marking)
}

func (c *cycle) resolveNext(cursor *addr) bool {
	h, m := c.heap, &c.heap.kit.marker
	run, ok := c.nextNoted(cursor, weakNote, unsettledCards, &m.work)
	if ok {
		m.work += work(run.Size()/space.CardSize) * cardWork
		c.fetchDoubts(run)
		h.eachObjectOn(run, func(obj ref) {
			if c.isScanned(obj) {
				c.resolve(itemsOf(h.mem, obj, run))
			}
		})
	}
	return ok
}

// fetchDoubts asks for the marks of all that some cards seem to refer to, and then for the white objects.
func (c *cycle) fetchDoubts(run span) {
	m := &c.heap.kit.marker
	c.heap.eachObjectOn(run, func(obj ref) {
		it := itemsOf(m.mem, obj, run)
		m.fetchMarks(it.span)
		for _, v := range m.mem.Values(it.Lo, it.Hi) {
			if m.isInDoubt(v) {
				object.Prefetch(m.mem.Word(addr(v)))
			}
		}
	})
}

// resolve marks all that some items keep alive, and leaves notes on those that may have to be cleared.
func (c *cycle) resolve(it items) {
	for item := it.Lo; item < it.Hi; item += it.step {
		if it.step == word {
			c.resolveValue(it, item, item, 0)
		} else {
			c.resolveValue(it, item, item+word, c.resolveKey(it, item))
		}
	}
}

// resolveKey gives the key of a pair, if the pair dies with it.
func (c *cycle) resolveKey(it items, pair addr) ref {
	m := &c.heap.kit.marker
	key := *m.mem.Slot(pair)
	if !m.isInDoubt(key) {
		return 0
	}
	m.work += missWork
	switch {
	case it.weakness&object.WeakKeys != 0 && m.mem.IsMortal(ref(key)):
		m.weak.postpone(pair, weakNote)
		return ref(key)
	case *m.mem.Slot(pair + word) == object.Nil && !m.mem.IsScalar(ref(key)):
		m.weak.postpone(pair, vacantNote)
	default:
		m.mark(key)
	}
	return 0
}

func (c *cycle) resolveValue(it items, item, slot addr, needs ref) {
	m := &c.heap.kit.marker
	v := *m.mem.Slot(slot)
	if !m.isInDoubt(v) {
		return
	}
	m.work += missWork
	switch {
	case it.weakness&object.WeakValues != 0 && m.mem.IsMortal(ref(v)):
		m.weak.postpone(item, weakNote)
	case needs == 0 || !c.wait(item, needs):
		m.mark(v)
	case m.colors.Of(needs) == space.Retained:
		mode := m.mode
		m.mode = retaining
		m.mark(v)
		m.mode = mode
	}
}

// beginClearing ends the guard at once if a slice is enough for that, or if a thread would ignore it.
func (c *cycle) beginClearing() {
	h := c.heap
	h.kit.watch.turnTo(&h.kit.event.WeakSlots)
	c.guardAt = h.spaces.Code.Lo
	c.guarded.Store(true)
	if c.unaided {
		c.decideAll()
	} else {
		c.unguardSome(h.sliceEnd - h.work)
	}
}

// decideAll leaves the second pass nothing to do. The caller holds the world lock and the table lock.
func (c *cycle) decideAll() {
	var counted work
	for at := c.heap.spaces.Code.Lo; ; {
		run, ok := c.nextNoted(&at, space.Undecided|space.Guarded, unsettledCards, &counted)
		if !ok {
			break
		}
		c.decide(run)
	}
	c.guarded.Store(false)
}

// unguardSome goes ahead of the second pass through the Guarded cards. It adds nothing to the heap's
// work and takes nothing off the pass's, so it changes nothing but how soon the guard ends.
func (c *cycle) unguardSome(most work) {
	for counted := work(0); counted < most; {
		run, ok := c.nextNoted(&c.guardAt, space.Guarded, unsettledCards, &counted)
		if !ok {
			c.guarded.Store(false)
			return
		}
		counted += work(run.Size()/space.CardSize) * decideWork
		c.decideNoted(run)
	}
}

// decideWork is the work of deciding a card.
const decideWork = 3 * cardWork

// clearSome is the second pass.
func (c *cycle) clearSome() bool {
	for h := c.heap; !h.isSliceOver(); {
		run, ok := c.nextNoted(&c.cursor, space.Unsettled, unsettledCards, &h.work)
		if !ok {
			return true
		}
		h.work += work(run.Size()/space.CardSize) * decideWork
		c.decideNoted(run)
	}
	return false
}

func (c *cycle) decideNoted(cards span) {
	c.eachUndecided(cards, c.decide)
}

// eachUndecided takes the note off each run of Undecided cards.
func (c *cycle) eachUndecided(cards span, visit func(run span)) {
	notes := c.heap.spaces.Notes
	for a := notes.NextCard(cards, space.Undecided); a < cards.Hi; a = notes.NextCard(span{Lo: a, Hi: cards.Hi}, space.Undecided) {
		run := span{Lo: a}
		for ; a < cards.Hi && *notes.Card(a)&space.Undecided != 0; a += space.CardSize {
			*notes.Card(a) &^= space.Undecided | space.Guarded
		}
		run.Hi = a
		visit(run)
	}
}

func (c *cycle) decide(run span) {
	c.heap.eachObjectOn(run, func(obj ref) { c.decideItems(itemsOf(c.heap.mem, obj, run)) })
}

// decideItems clears the weak values that nothing but finalizers reaches, and the pairs whose keys are dead.
func (c *cycle) decideItems(it items) {
	h := c.heap
	colorOf := func(v value) space.Color {
		if v.IsRef() && addr(v) >= h.spaces.Young.Hi {
			return h.spaces.Of(ref(v))
		}
		return space.Black
	}
	for item := it.Lo; item < it.Hi; item += it.step {
		if slot := item + it.step - word; it.weakness&object.WeakValues != 0 {
			if color := colorOf(*h.mem.Slot(slot)); color == space.White || color == space.Retained && h.mem.IsMortal(ref(*h.mem.Slot(slot))) {
				*h.mem.Slot(slot) = object.Nil
			}
		}
		switch key := *h.mem.Slot(item); {
		case it.step == word || colorOf(key) != space.White:
		case it.weakness != 0:
			*h.mem.Pair(item) = [2]uint64{}
		default: // the pair is vacant, and another thread may be filling it, which takes no Settle
			atomic.CompareAndSwapUint64(h.mem.Word(item), uint64(key), 0)
		}
	}
}

// IsGuarded reports whether a weak tail may still refer to a dead object. It turns true only in a pause.
func (t *Thread) IsGuarded() bool { return t.heap.cycle.guarded.Load() }

// Settle clears those of obj's slots within part that a cycle has found dead, and has not come to yet.
// It never collects.
func (t *Thread) Settle(obj ref, part span) {
	if t.heap.cycle.step == clearingSlots {
		t.heap.settle(obj, part)
	}
}

func (h *Heap) settle(obj ref, part span) {
	c, it := &h.cycle, itemsOf(h.mem, obj, part)
	if it.Size() == 0 || addr(obj) < h.spaces.Young.Hi {
		return
	}
	h.lockTables()
	defer h.unlockTables()
	c.eachUndecided(span{Lo: object.AlignDown(it.Lo, space.CardSize), Hi: it.Hi}, func(run span) {
		if h.spaces.Large.Contains(run.Lo) { // whose list of runs is the world lock's
			c.decideItems(itemsOf(h.mem, obj, run))
		} else {
			h.eachObjectIn(span{Lo: h.spaces.RegionOf(run.Lo).Lo}, run, func(obj ref) { c.decideItems(itemsOf(h.mem, obj, run)) })
		}
	})
}
