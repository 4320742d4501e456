package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// evacuator empties one window. Each object that can move is copied into a gap elsewhere, and its old
// header forwards to the copy until every reference has been changed.
type evacuator struct {
	heap   *Heap
	mem    object.Memory
	window span
	moved  []ref // the old places
	deep   []ref // the contexts with deep stacks that have been updated; many leads can name one
}

const deepStack = 32 * slotsPerLead

// evacuateSome empties the next window, and reports whether there was none.
func (c *cycle) evacuateSome() bool {
	h, ws := c.heap, &c.windows
	if !ws.any() {
		return true
	}
	w := &ws.list[ws.next]
	if !w.givenUp {
		c.emptyYoungSpaces() // which may give it up
	}
	h.kit.watch.turnTo(&h.kit.event.Compaction)
	if !w.givenUp {
		h.kit.evacuator.evacuate(w)
	}
	if w.withheld {
		h.reopen(w.deck.span())
	}
	ws.end(h, w)
	ws.next++
	return false
}

func (h *Heap) reopen(deck span) {
	tenured, from := &h.spaces.Tenured, deck.Lo
	if before := h.startCovering(tenured.Filled(), deck.Lo); before != 0 && addr(before) < deck.Lo {
		from = addr(before) + h.mem.Header(before).Size()
	}
	h.work += bitmapWork(deck.Size())
	tenured.Reopen(deck.Lo, from)
}

func (e *evacuator) evacuate(w *window) {
	h, ws := e.heap, &e.heap.cycle.windows
	*e = evacuator{heap: h, mem: h.mem, window: w.deck.span(), moved: e.moved[:0], deep: e.deep[:0]}
	// A conservative word can point into the part of the last object that lies beyond the window.
	h.resolvePins(span{Lo: e.window.Lo, Hi: e.window.Hi + h.spaces.Geometry.LargeThreshold()}, true)
	ws.numbers[w.deck-ws.first] = 0 // nothing will lead here

	// An object with a finalizer moves only if the cycle knows its entry.
	ws.eachLead(h, w, func(span) {}, func(kind lead, i int) {
		if l := &h.kit.finalizers.registered; kind == inFinalizers && i < l.Len && e.window.Contains(addr(l.at(h, i).ref())) {
			*l.at(h, i) = newEntry(e.move(l.at(h, i).ref()), 0)
		}
	})
	h.eachStart(e.window, func(obj ref) {
		if *e.mem.Header(obj)&object.Finalizable == 0 {
			e.move(obj)
		}
	})
	if len(e.moved) > 0 {
		e.updateReferences(w)
		e.updateTables()
		e.vacate()
	}
}

// move gives where obj is afterwards.
func (e *evacuator) move(obj ref) ref {
	h, s := e.heap, e.heap.spaces
	if h.pinQueue.holds(obj) || h.pins.old[obj] > 0 {
		return obj
	}
	n := e.mem.Header(obj).Size()
	to, ok := s.Tenured.Claim(n, n)
	if !ok {
		return obj
	}
	copy(e.mem.Bytes(to.Lo, to.Hi), e.mem.Bytes(addr(obj), addr(obj)+n))
	s.Starts.Set(to.Lo)
	s.Starts.Unset(addr(obj))
	*e.mem.Header(obj) = header(to.Lo) | object.Forwarded
	e.moved = append(e.moved, obj)
	h.work += missWork + copyWork(n)/2
	return ref(to.Lo)
}

// Fate gives where an object is now.
func (e *evacuator) Fate(obj ref) (ref, bool) {
	if e.window.Contains(addr(obj)) && *e.mem.Header(obj)&object.Forwarded != 0 {
		return ref(*e.mem.Header(obj) - object.Forwarded), true
	}
	return obj, true
}

func (e *evacuator) update(slot *value) {
	if e.window.Contains(addr(*slot)) {
		obj, _ := e.Fate(ref(*slot))
		*slot = value(obj)
	}
}

func (e *evacuator) updateReferences(w *window) {
	h := e.heap
	var batch cardBatch
	h.cycle.windows.eachLead(h, w, func(card span) {
		if batch.add(h, card) {
			e.updateCards(batch.take(h)...)
		}
	}, func(kind lead, i int) {
		if kind == inHandle {
			e.update(&h.handles.slots.at(i).value)
		}
	})
	e.updateCards(batch.take(h)...)
	e.updateCards(e.window)
	h.eachResident(func(obj ref) { e.updateObject(obj, whole) })
	h.eachFixedRoot(e.update)
	for _, t := range h.world.threads {
		h.work += work(len(t.roots))
		for i := range t.roots {
			e.update(&t.roots[i])
		}
	}
	for _, from := range e.moved {
		obj, _ := e.Fate(from)
		e.updateObject(obj, whole)
		e.introduce(obj)
	}
}

func (e *evacuator) updateCards(runs ...span) {
	for _, run := range runs {
		e.heap.work += cardWork
		e.heap.eachObjectOn(run, func(obj ref) { e.updateObject(obj, run) })
	}
}

// updateObject changes the slots of obj within part, or all of a context's.
func (e *evacuator) updateObject(obj ref, part span) {
	h := *e.mem.Header(obj)
	if h.Shape().Traits&object.IsContext == 0 {
		lo, hi := h.Shape().Slots(obj, h)
		e.updateSlots(span{Lo: lo, Hi: hi}.Within(part))
		return
	}
	if e.mem.Context(obj).Top > deepStack {
		if slices.Contains(e.deep, obj) {
			return
		}
		e.deep = append(e.deep, obj)
	}
	e.updateSlots(e.mem.SlotRanges(obj)[0]) // first, since the stacks themselves may have moved
	e.updateSlots(e.mem.Context(obj).ValueSlots())
	e.updateSlots(e.mem.Context(obj).RetainedSlots())
}

func (e *evacuator) updateSlots(slots span) {
	e.heap.work += work(slots.Size() / word)
	for a := slots.Lo; a < slots.Hi; a += word {
		e.update(e.mem.Slot(a))
	}
}

// introduce gives a copy the cards and the leads that its original had.
func (e *evacuator) introduce(obj ref) {
	h := e.heap
	isContext := e.mem.Header(obj).Shape().Traits&object.IsContext != 0
	for _, slots := range e.mem.SlotRanges(obj) {
		for a := slots.Lo; a < slots.Hi; a += word {
			v, holder := *e.mem.Slot(a), a
			if isContext {
				holder = addr(obj)
				h.cycle.windows.recordContext(h, v, obj)
			} else {
				h.cycle.windows.recordSlot(h, v, a)
			}
			if h.spaces.Young.Contains(addr(v)) {
				h.spaces.Cards.Dirty(holder)
			}
		}
	}
}

func (e *evacuator) updateTables() {
	h := e.heap
	h.kit.watch.turnTo(&h.kit.event.SideTables)
	for _, from := range e.moved {
		to, _ := e.Fate(from)
		if h.hosts.follow(h, from, to); h.kit.strings.mayHold(*e.mem.Header(to)) {
			h.kit.strings.follow(e.mem, from, to)
			h.work += missWork
		}
		if h.observer != nil {
			h.observer.Moved(from, to)
		}
	}
	h.identities.updateDeck(h, deckOf(e.window.Lo), e)
	h.kit.watch.turnTo(&h.kit.event.Compaction)
}

func (e *evacuator) vacate() {
	for _, from := range e.moved {
		to, _ := e.Fate(from)
		e.heap.spaces.Tenured.Vacate(span{Lo: addr(from), Hi: addr(from) + e.mem.Header(to).Size()})
	}
}
