package gc

import (
	"sync"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// tracer is what weak slots need from the copier or the marker.
type tracer interface {
	isAlive(obj ref) bool   // so far
	keep(slot addr)         // treat the slot as strong
	survivor(v value) value // keep v alive, and give what it has become
	drain()
}

// weakSlots settles weak tails within one pause. Tracing leaves an Unsettled card on each weak slot whose target is
// not yet known to live, and three passes over those cards decide them. A young collection lists the
// first of them instead, since its few cards lie far apart in a large heap.
//
// An ephemeron whose key is in doubt waits on that key, so that chains resolve in linear time and
// no memory. The key's header holds the address of the latest such pair in place of its tag and
// length, and each pair's key slot holds what it displaced.
type weakSlots struct {
	heap    *Heap
	tracer  tracer
	subject span // the tracer takes whatever lies outside it for alive, and leaves it alone
	notes   space.Cards
	// What it notes for a weak slot, and for the key of a strong pair that has no value.
	weakNote, vacantNote space.CardBits

	unsettled, ephemerons bool // some card is Unsettled; some ephemeron is in doubt
	resolving             bool // the first pass has begun, and newly found ephemerons wait at once

	lists  bool
	list   *unsettledList // borrowed for one pause
	listed int
}

type unsettledList [4096]items

var unsettledLists = sync.Pool{New: func() any { return new(unsettledList) }}

const (
	keptBits       = object.TagShift // of a waiting key's header
	waitingSlot    = 0xFFFB << 48    // no value has these top bits
	displacedMask  = 1<<(64-keptBits) - 1
	anotherWaiting = displacedMask + 1
)

// items is a part of a weak tail, widened to whole pairs.
type items struct {
	span
	step     size
	weakness header
}

func itemsOf(mem object.Memory, obj ref, part span) items {
	h := *mem.Header(obj)
	shape := h.Shape()
	it := items{step: word, weakness: h & object.Weakness}
	if shape.Traits&object.HasPairs != 0 {
		it.step = 2 * word
	} else if it.weakness == 0 {
		return it
	}
	tail := shape.Tail(obj)
	_, end := shape.Slots(obj, h)
	if part = part.Within(span{Lo: tail, Hi: end}); part.Size() > 0 {
		it.span = span{Lo: tail + object.AlignDown(part.Lo-tail, it.step), Hi: part.Hi}
	}
	return it
}

// concerns reports whether the tracer could do anything with an item.
func (w *weakSlots) concerns(it items, item addr) bool {
	return w.subject.Contains(addr(*w.heap.mem.Slot(item))) || w.subject.Contains(addr(*w.heap.mem.Slot(item + it.step - word)))
}

func (w *weakSlots) inDoubt(v value) bool {
	return w.subject.Contains(addr(v)) && !w.tracer.isAlive(ref(v))
}

// isDead reports whether a weak slot that holds v must be cleared, were tracing over.
func (w *weakSlots) isDead(v value) bool {
	return w.inDoubt(v) && w.heap.mem.IsMortal(ref(v))
}

func (w *weakSlots) postpone(slot addr, note space.CardBits) {
	w.unsettled = true
	w.notes.AddShared(slot, note)
}

// enlist reports whether the list has taken some items, which then need no cards.
func (w *weakSlots) enlist(it items) bool {
	if !w.lists || w.listed == len(w.list) {
		return false
	}
	if w.list == nil {
		w.list = unsettledLists.Get().(*unsettledList)
	}
	w.list[w.listed] = it
	w.listed++
	return true
}

// scan does for some items of a weak tail all that can be done before tracing is over.
func (w *weakSlots) scan(it items) {
	mem, listed := w.heap.mem, false
	for item := it.Lo; item < it.Hi; item += it.step {
		if !w.concerns(it, item) {
			continue
		}
		if it.step != word && it.weakness == object.WeakValues && *mem.Slot(item + word) != object.Nil {
			w.tracer.keep(item)
		}
		for slot := item; slot < item+it.step; slot += word {
			if v := *mem.Slot(slot); w.inDoubt(v) {
				if listed = listed || w.enlist(it); !listed {
					w.postpone(item, w.weakNote)
				}
				w.ephemerons = w.ephemerons || it.weakness == object.WeakKeys
			} else if v.IsRef() {
				w.tracer.keep(slot)
			}
		}
	}
	if w.resolving {
		w.resolveEphemerons(it)
	}
}

// settle finishes tracing. Weak values are cleared before any object is resurrected for its
// finalizer, and weak keys afterwards.
func (w *weakSlots) settle(gen generation) {
	w.heap.kit.watch.turnTo(&w.heap.kit.event.WeakSlots)
	w.resolving = true
	w.retryEphemerons()
	w.tracer.drain()
	f := &w.heap.kit.finalizers
	if first := f.queueWhere(w.heap, gen, func(obj ref) bool { return !w.tracer.isAlive(obj) }); first < f.queue.Len {
		w.eachUnsettled(0, w.clearValues)
		for i := first; i < f.queue.Len; i++ {
			*f.queued(w.heap, i) = w.tracer.survivor(*f.queued(w.heap, i))
		}
		w.tracer.drain()
	}
	w.resolving = false
	w.eachUnsettled(space.Unsettled, w.decide)
	w.tracer.drain() // only value-like objects, which refer to nothing
	if w.list != nil {
		unsettledLists.Put(w.list)
		w.list, w.listed = nil, 0
	}
}

func (w *weakSlots) retryEphemerons() {
	if w.resolving && w.ephemerons {
		w.eachUnsettled(0, w.resolveEphemerons)
	}
}

func (w *weakSlots) eachUnsettled(clean space.CardBits, pass func(items)) {
	for i := 0; i < w.listed; i++ {
		pass(w.list[i])
	}
	if !w.unsettled {
		return
	}
	for _, filled := range w.heap.filledSpaces() {
		w.notes.Scan(filled, space.Unsettled, clean, func(run span) {
			w.heap.eachObjectIn(filled, run, func(obj ref) {
				if w.tracer.isAlive(obj) && *w.heap.mem.Header(obj)&object.Waiting == 0 {
					pass(itemsOf(w.heap.mem, obj, run))
				}
			})
		})
	}
}

func (w *weakSlots) resolveEphemerons(it items) {
	if it.weakness != object.WeakKeys {
		return
	}
	for pair := it.Lo; pair < it.Hi; pair += it.step {
		switch key := *w.heap.mem.Slot(pair); {
		case isWaiting(key) || !w.inDoubt(*w.heap.mem.Slot(pair + word)):
		case w.isDead(key):
			w.wait(pair, ref(key))
		default:
			w.tracer.keep(pair + word)
		}
	}
}

func isWaiting(key value) bool { return key>>48 == waitingSlot>>48 }

func (w *weakSlots) wait(pair addr, key ref) {
	h := w.heap.mem.Header(key)
	displaced := waitingSlot | value(*h>>keptBits)
	if *h&object.Waiting != 0 {
		displaced |= anotherWaiting
	}
	*w.heap.mem.Slot(pair) = displaced
	*h = *h&(1<<keptBits-1) | object.Waiting | header(pair/word)<<keptBits
}

// wake restores key, which has turned out to live, and each pair that waits on it.
func (w *weakSlots) wake(key ref, ready func(pair addr)) {
	for h := w.heap.mem.Header(key); *h&object.Waiting != 0; {
		pair := addr(*h>>keptBits) * word
		displaced := *w.heap.mem.Slot(pair)
		*h = *h&(1<<keptBits-1) | header(displaced&displacedMask)<<keptBits
		if displaced&anotherWaiting == 0 {
			*h &^= object.Waiting
		}
		*w.heap.mem.Slot(pair) = value(key)
		ready(pair)
	}
}

func (w *weakSlots) clearValues(it items) {
	if it.weakness&object.WeakValues == 0 {
		return
	}
	for item := it.Lo; item < it.Hi; item += it.step {
		if slot := w.heap.mem.Slot(item + it.step - word); w.isDead(*slot) {
			*slot = object.Nil
		}
	}
}

// decide clears the slots whose targets have died, and keeps the others.
func (w *weakSlots) decide(it items) {
	w.clearValues(it)
	mem := w.heap.mem
	for item := it.Lo; item < it.Hi; item += it.step {
		if !w.concerns(it, item) && !isWaiting(*mem.Slot(item)) {
			continue
		}
		if key := *mem.Slot(item); it.step != word &&
			(isWaiting(key) || w.isDead(key) || w.inDoubt(key) && *mem.Slot(item + word) == object.Nil && !mem.IsScalar(ref(key))) {
			*mem.Pair(item) = [2]uint64{}
		}
		for slot := item; slot < item+it.step; slot += word {
			if mem.Slot(slot).IsRef() {
				w.tracer.keep(slot)
			}
		}
	}
}

// SetWeakness changes which slots of obj's tail are weak, as far as it has such slots.
func (t *Thread) SetWeakness(obj ref, weakness header) {
	h := t.heap
	t.Settle(obj, whole)
	h.lockTables() // AddFinalizer writes the same word
	defer h.unlockTables()
	at := h.mem.Header(obj)
	if shape := at.Shape(); shape.SlotSize == 0 {
		weakness = 0
	} else if shape.Traits&object.HasPairs == 0 {
		weakness &= object.WeakValues
	}
	was := *at & object.Weakness
	if weakness &= object.Weakness; was != weakness {
		*at = *at&^object.Weakness | weakness
	}
	if was&^weakness != 0 {
		h.cycle.scanAgain(obj)
	}
}
