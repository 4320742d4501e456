package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// markChunk bounds the slots scanned at a time, so that a wide array does not fill the mark stack.
const markChunk = 256 * word

// marker finds the live objects of a full collection.
//
// An object's first mark bit is set when it is reached and the rest when it is scanned, so one that
// the full stack dropped can be found again. A large object has Kept and Grey instead.
type marker struct {
	heap    *Heap
	mem     object.Memory
	marks   space.Bitmap
	largeLo addr

	// stack holds references, and the rest of a long scan as a reference below an odd address.
	stack   []uint64
	dropped span // covers the objects that did not fit on it
}

func (m *marker) begin() {
	h, s := m.heap, m.heap.spaces
	*m = marker{heap: h, mem: h.mem, marks: s.Marks, largeLo: s.Large.Lo, stack: s.MarkStack()}
	h.weak.begin(m)
}

func (m *marker) isAlive(obj ref) bool {
	if addr(obj) >= m.largeLo {
		return *m.mem.Header(obj)&object.Kept != 0
	}
	return m.marks.Has(addr(obj))
}

func (m *marker) mark(v value) {
	if !v.IsRef() || m.isAlive(ref(v)) {
		return
	}
	a := addr(v)
	if a >= m.largeLo {
		*m.mem.Header(ref(v)) |= object.Kept | object.Grey
	} else {
		m.marks.Set(a)
	}
	switch {
	case len(m.stack) < cap(m.stack)-2: // two words stay free for the rest of a long scan
		m.stack = append(m.stack, uint64(v))
	case m.dropped.Hi == 0:
		m.dropped = span{Lo: a, Hi: a + word}
	default:
		m.dropped = span{Lo: min(m.dropped.Lo, a), Hi: max(m.dropped.Hi, a+word)}
	}
}

func (m *marker) survivor(v value) value {
	m.mark(v)
	return v
}

func (m *marker) keep(slot addr) { m.mark(*m.mem.Slot(slot)) }

func (m *marker) visit(lo, hi addr) {
	for a := lo; a < hi; a += word {
		if v := *m.mem.Slot(a); v.IsRef() && (addr(v) >= m.largeLo || !m.marks.Has(addr(v))) {
			m.mark(v)
		}
	}
}

func (m *marker) drain() {
	for m.drainStack(); m.dropped.Hi != 0; {
		dropped := m.dropped
		m.dropped = span{}
		for _, filled := range m.heap.filledSpaces() {
			if run := (span{Lo: max(filled.Lo, dropped.Lo), Hi: min(filled.Hi, dropped.Hi)}); run.Lo < run.Hi {
				m.heap.eachObjectIn(run, run, m.scanIfDropped)
			}
		}
	}
}

func (m *marker) scanIfDropped(obj ref) {
	unscanned := *m.mem.Header(obj)&object.Grey != 0
	if a := addr(obj); a < m.largeLo {
		unscanned = m.marks.Has(a) && !m.marks.Has(a+word)
	}
	if unscanned {
		m.scan(obj)
		m.drainStack()
	}
}

func (m *marker) drainStack() {
	for last := len(m.stack) - 1; last >= 0; last = len(m.stack) - 1 {
		item := m.stack[last]
		if item&1 == 0 {
			m.stack = m.stack[:last]
			m.scan(ref(item))
		} else {
			obj := ref(m.stack[last-1])
			m.stack = m.stack[:last-1]
			m.scanTail(obj, addr(item-1))
		}
	}
}

func (m *marker) scan(obj ref) {
	at := m.mem.Header(obj)
	if *at&object.Waiting != 0 {
		m.heap.weak.wake(obj, func(pair addr) { m.keep(pair + word) })
	}
	h := *at
	shape := h.Shape()
	if a := addr(obj); a < m.largeLo {
		m.marks.Fill(a, a+shape.Size(h))
	} else {
		*at &^= object.Grey
	}
	lo, hi := shape.Slots(obj, h)
	switch {
	case h&object.Weakness == 0 && shape.Traits&(object.IsContext|object.HasPairs) == 0 && hi-lo <= markChunk:
		m.visit(lo, hi)
	case shape.Traits&object.IsContext != 0:
		m.scanContext(obj)
	case h&object.Weakness != 0:
		m.visit(lo, shape.Tail(obj))
		m.heap.weak.scan(obj, whole)
	default:
		m.visit(lo, shape.Tail(obj))
		m.scanTail(obj, shape.Tail(obj))
	}
}

// scanTail marks through one chunk of a strong tail, and leaves the rest on the stack.
func (m *marker) scanTail(obj ref, from addr) {
	h := *m.mem.Header(obj)
	_, hi := h.Shape().Slots(obj, h)
	if hi-from > markChunk {
		hi = from + markChunk
		m.stack = append(m.stack, uint64(obj), uint64(hi)|1)
	}
	if h.Shape().Traits&object.HasPairs == 0 {
		m.visit(from, hi)
		return
	}
	for pair := from; pair < hi; pair += 2 * word {
		if *m.mem.Slot(pair + word) != object.Nil {
			m.visit(pair, pair+2*word)
		} else if m.mem.Slot(pair).IsRef() {
			m.heap.weak.postpone(pair) // a key without a value is held weakly
		}
	}
}

// Fate gives obj itself, if it is marked.
func (m *marker) Fate(obj ref) (ref, bool) { return obj, m.isAlive(obj) }
