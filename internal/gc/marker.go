package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// markChunk bounds the slots scanned at a time, so that a wide array or a deep stack fills neither the
// mark stack nor a slice.
const markChunk = 256 * word

// task is an entry of the mark stack: a reference with flags in its low bits, and above it a part.
// Part 0 is the whole object. Of a context, part n is the first n chunks of its stack. Of a tail it is a
// tailPart.
type task uint64

const (
	retaining task = 1 << iota // it paints Retained, and not Black
	forced                     // the object has a colour already, and must be scanned all the same
	warm                       // the object has been fetched

	partShift = 40
	maxPart   = 1 << (64 - partShift)
	// partsRoom is the room that objects leave on the stack for the parts of one.
	partsRoom = 64
)

func (t task) object() ref  { return ref(t & (1<<partShift - word)) }
func (t task) part() uint64 { return uint64(t >> partShift) }

// marker finds the live objects, for a whole-heap collection or for a cycle.
//
// An object is painted when it is taken off the stack. One that does not fit on the stack, or that
// the barrier has seen, gets a hint of its colour and a Dropped card, by which it is found again.
type marker struct {
	heap   *Heap
	mem    object.Memory
	colors space.Colors
	weak   weakSlots
	notes  space.Cards // where the Dropped and Unsettled cards are
	floor  value
	cycle  *cycle // nil in a whole-heap collection

	stack   []uint64
	mode    task // retaining, or 0: that of the task under way
	dropped bool // some card is Dropped
	team    *team

	work              work // done since the caller last took it
	reached, retained size // about the bytes painted in each colour

	markLoop
}

// begin starts to mark the whole heap, or for a cycle the old generation. A cycle leaves a part of
// the stack to the young collections within it.
func (m *marker) begin(c *cycle) {
	h, s := m.heap, m.heap.spaces
	*m = marker{heap: h, mem: h.mem, colors: s.Colors, notes: s.Cards, floor: object.FirstRef, cycle: c, stack: s.MarkStack()}
	m.weak = weakSlots{heap: h, tracer: m, notes: s.Cards, weakNote: space.Unsettled, vacantNote: space.Unsettled}
	if c != nil {
		m.notes, m.floor, m.stack = s.Notes, value(s.Young.Hi), m.stack[:0:cap(m.stack)/4*3]
		m.weak.notes, m.weak.weakNote, m.weak.vacantNote = s.Notes, weakNote, vacantNote
	}
	m.cover(m.floor)
	s.Code.Condemn()
	s.Tenured.Condemn()
	s.Large.Condemn()
}

// cover makes the marker take every object below floor for alive.
func (m *marker) cover(floor value) {
	m.floor, m.weak.subject = floor, span{Lo: addr(floor), Hi: addr(object.FirstImmediate)}
}

func (m *marker) color() space.Color {
	if m.mode == retaining {
		return space.Retained
	}
	return space.Black
}

// adopt makes the marker go on in the colour of obj.
func (m *marker) adopt(obj ref) {
	if m.mode = 0; !m.isAlive(obj) {
		m.mode = retaining
	}
}

// covers reports whether v refers to an object that the marker decides the fate of.
func (m *marker) covers(v value) bool { return v-m.floor < object.FirstImmediate-m.floor }

func (m *marker) isAlive(obj ref) bool { return value(obj) < m.floor || m.colors.IsReached(obj) }

func (m *marker) isInDoubt(v value) bool { return m.covers(v) && !m.colors.IsReached(ref(v)) }

func (m *marker) needsPaint(obj ref) bool {
	return !m.colors.IsReached(obj) && (m.mode != retaining || m.colors.Of(obj) == space.White)
}

func (m *marker) hasRoom() bool { return len(m.stack)+partsRoom < cap(m.stack) }

func (m *marker) push(t task) { m.stack = append(m.stack, uint64(t|m.mode)) }

func (m *marker) mark(v value) {
	switch {
	case !m.covers(v) || !m.needsPaint(ref(v)):
	case m.hasRoom():
		m.push(task(v))
	case m.mode == retaining:
		m.drop(ref(v), space.Retained)
	default:
		m.drop(ref(v), space.Grey)
	}
}

// shade is mark for the threads, which leave the stack alone.
func (m *marker) shade(v value) {
	if m.isInDoubt(v) {
		m.heap.kit.revivals.notice(ref(v))
		m.drop(ref(v), space.Grey)
	}
}

func (m *marker) drop(obj ref, hint space.Color) {
	m.colors.Hint(obj, hint)
	m.notes.AddShared(addr(obj), space.Dropped)
	m.dropped = true
}

// droppedCards is the most cards that pushDropped takes at a time, so that an empty stack has room.
const droppedCards = 8

// pushDropped finds the dropped objects of a run of cards again. A retained object may have been
// scanned already, and twice does no harm.
func (m *marker) pushDropped(run span) {
	m.work += work(run.Size()/space.CardSize) * cardWork
	m.heap.eachObjectIn(run, run, func(obj ref) {
		if color := m.colors.Of(obj); color == space.Grey || color == space.Retained {
			m.adopt(obj)
			m.push(task(obj) | forced)
		}
	})
}

func (m *marker) survivor(v value) value {
	m.mark(v)
	return v
}

func (m *marker) keep(slot addr) { m.mark(*m.mem.Slot(slot)) }

func (m *marker) visit(slots span) {
	m.work += work(slots.Size()/word) * slotWork
	for _, v := range m.mem.Values(slots.Lo, slots.Hi) {
		if m.isInDoubt(v) {
			m.mark(v)
		}
	}
}

// drain finishes the marking of a whole-heap collection.
func (m *marker) drain() {
	for m.drainStack(endless); m.dropped; {
		m.dropped = false
		for _, rest := range m.heap.filledSpaces() {
			for rest.Lo < rest.Hi {
				run := m.notes.NextRun(rest, space.Dropped, space.Dropped, droppedCards)
				m.pushDropped(run)
				m.drainStack(endless)
				rest.Lo = run.Hi
			}
		}
	}
}

// drainStack performs tasks until there are none, or it has done about so much work.
func (m *marker) drainStack(most work) {
	for end := m.work + most; m.work < end && len(m.stack)+m.colds > 0; {
		if m.markPlain(end); m.colds == len(m.cold) || len(m.stack) == 0 {
			m.fetchCold()
		} else if m.work < end {
			last := len(m.stack) - 1
			next := task(m.stack[last])
			m.stack = m.stack[:last]
			m.perform(next)
		}
	}
	m.fetchCold()
	m.mode = 0
}

func (m *marker) perform(t task) {
	m.work += objectWork
	m.mode = t & retaining
	switch obj := t.object(); {
	case t.part() == 0:
		if t&forced != 0 || m.needsPaint(obj) {
			m.scan(obj, t&forced != 0)
		}
	case m.mem.Header(obj).Shape().Traits&object.IsContext != 0:
		m.scanStack(obj, t.part())
	default:
		m.scanTail(obj, tailPart(t.part()))
	}
}

// scan paints obj, and pushes what it refers to.
func (m *marker) scan(obj ref, again bool) {
	if *m.mem.Header(obj)&object.Waiting != 0 {
		m.weak.wake(obj, func(pair addr) {
			if v := *m.mem.Slot(pair + word); v != value(obj) {
				m.mark(v)
			}
		})
	}
	h := *m.mem.Header(obj)
	shape := h.Shape()
	n := shape.Size(h)
	if !m.colors.Paint(obj, n, m.color()) && m.team != nil && !again {
		return
	}
	if m.mode == retaining {
		m.retained += n
	} else {
		m.reached += n
	}
	if h&object.Awaited != 0 && m.cycle != nil && m.team == nil {
		m.cycle.wakeWaiters(obj)
	}
	switch lo, hi := shape.Slots(obj, h); {
	case shape.Traits&object.IsContext != 0:
		m.scanContext(obj)
	case hi-lo <= markChunk:
		m.scanPart(obj, span{Lo: lo, Hi: hi})
	default:
		m.scanPart(obj, span{Lo: lo, Hi: shape.Tail(obj)})
		m.scanTail(obj, wholeTail(hi-shape.Tail(obj)))
	}
}

// scanTail scans the start of one part of a tail, and leaves the rest on the stack, where the oldest
// tasks are thus the largest.
func (m *marker) scanTail(obj ref, part tailPart) {
	h := *m.mem.Header(obj)
	_, end := h.Shape().Slots(obj, h)
	tail := span{Lo: h.Shape().Tail(obj), Hi: end}
	for part.chunks() > 1 && len(m.stack)+m.colds < cap(m.stack) {
		var upper tailPart
		if part, upper = part.halves(); upper.of(tail).Size() > 0 {
			m.push(task(obj) | task(upper)<<partShift)
		}
	}
	m.scanPart(obj, part.of(tail))
}

// scanPart marks through the slots of obj, which is no context, that lie within part.
func (m *marker) scanPart(obj ref, part span) {
	h := *m.mem.Header(obj)
	shape := h.Shape()
	lo, hi := shape.Slots(obj, h)
	slots := span{Lo: lo, Hi: hi}.Within(part)
	m.watch(slots, 0)
	if h.IsPlain() {
		m.visit(slots)
		return
	}
	m.visit(slots.Within(span{Hi: shape.Tail(obj)}))
	it := itemsOf(m.mem, obj, slots)
	m.work += work(it.Size()/word) * 2 * slotWork
	m.fetchMarks(it.span)
	if it.weakness != 0 {
		if m.weak.scan(it); m.cycle != nil && m.team == nil {
			m.heap.kit.revivals.choose(m, it)
		}
	} else {
		m.scanPairs(it.span)
	}
	if m.cycle != nil && m.cycle.resolving {
		m.cycle.resolve(it)
	}
}

// fetchMarks asks for the marks of what some slots refer to, where the tests on them would be hard to predict.
func (m *marker) fetchMarks(slots span) {
	for _, v := range m.mem.Values(slots.Lo, slots.Hi) {
		if m.covers(v) && addr(v) < m.colors.LargeLo {
			object.Prefetch(m.colors.Marks.Word(addr(v)))
		}
	}
}

func (m *marker) scanPairs(pairs span) {
	for pair := pairs.Lo; pair < pairs.Hi; pair += 2 * word {
		if key, v := *m.mem.Slot(pair), *m.mem.Slot(pair + word); v != object.Nil {
			m.mark(key)
			m.mark(v)
		} else if m.isInDoubt(key) {
			m.weak.postpone(pair, m.weak.vacantNote)
		}
	}
}

// watch shows slots to a cycle that needs to know where some references are. Those of a stack go by
// the card of their context.
func (m *marker) watch(slots span, context ref) {
	if m.cycle != nil && m.cycle.isWatching() {
		m.work += work(slots.Size()/word) * slotWork
		m.cycle.watch(slots, context)
	}
}

// Fate gives obj itself, if it survives.
func (m *marker) Fate(obj ref) (ref, bool) {
	return obj, m.isAlive(obj) || m.colors.Of(obj) != space.White
}
