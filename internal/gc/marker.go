package gc

import (
	"math/bits"
	"sync/atomic"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// markChunk bounds the slots scanned at a time, so that a wide array does not fill the mark stack.
const markChunk = 256 * word

// task is an entry of the mark stack: a reference, and above it the part of that object's tail to
// scan. Part 0 is the whole object, which is not yet marked. Part 1 is the whole tail, and the
// halves of part n are 2n and 2n+1, so that the oldest tasks are the largest.
type task = uint64

const (
	partShift = 40
	maxPart   = 1 << (64 - partShift)
)

// marker finds the live objects of a full collection.
//
// An object is marked, in every word, when it is taken off the stack. One that does not fit on the
// stack gets only its first bit and a Dropped card, by which it is found again. A large object has
// Kept instead, and Grey as well if it did not fit.
type marker struct {
	heap    *Heap
	mem     object.Memory
	marks   space.Bitmap
	largeLo addr
	weak    *weakSlots

	stack   []task
	last    object.Form
	nowhere uint64 // stands for a bitmap word, until markPlain has one
	dropped bool   // some card is Dropped
	team    *team  // set while other markers run
}

func (m *marker) begin() {
	h, s := m.heap, m.heap.spaces
	*m = marker{heap: h, mem: h.mem, marks: s.Marks, largeLo: s.Large.Lo, weak: &h.weak, stack: s.MarkStack()}
	h.weak.begin(m)
}

func (m *marker) isAlive(obj ref) bool {
	if addr(obj) >= m.largeLo {
		return *m.mem.Header(obj)&object.Kept != 0
	}
	return m.marks.Has(addr(obj))
}

func (m *marker) mark(v value) {
	switch {
	case !v.IsRef() || m.isAlive(ref(v)):
	case len(m.stack) < cap(m.stack):
		m.stack = append(m.stack, task(v))
	default:
		m.drop(addr(v))
	}
}

func (m *marker) drop(a addr) {
	if a >= m.largeLo {
		m.claim(m.mem.Word(a), uint64(object.Kept), uint64(object.Kept|object.Grey))
	} else {
		m.claim(m.marks.Word(a), space.Bit(a), space.Bit(a))
	}
	m.heap.spaces.Cards.AddShared(a, space.Dropped)
	m.dropped = true
}

// claim sets some bits of a word, unless one of those in taken is set already.
func (m *marker) claim(at *uint64, taken, set uint64) bool {
	for {
		old := *at
		if old&taken != 0 {
			return false
		}
		if m.team == nil {
			*at = old | set
			return true
		}
		if atomic.CompareAndSwapUint64(at, old, old|set) {
			return true
		}
	}
}

// claimObject marks the n bytes at a, and reports whether this marker was the first to.
func (m *marker) claimObject(a addr, n size) bool {
	if a >= m.largeLo {
		return m.claim(m.mem.Word(a), uint64(object.Kept), uint64(object.Kept))
	}
	if !m.claim(m.marks.Word(a), space.Bit(a), space.Mask(a, a+n)) {
		return false
	}
	for next := object.AlignUp(a+1, space.BitmapSpan); next < a+n; next += space.BitmapSpan {
		m.add(m.marks.Word(next), space.Mask(next, a+n))
	}
	return true
}

func (m *marker) survivor(v value) value {
	m.mark(v)
	return v
}

func (m *marker) keep(slot addr) { m.mark(*m.mem.Slot(slot)) }

func (m *marker) visit(lo, hi addr) {
	for _, v := range m.mem.Values(lo, max(lo, hi)) {
		if n := len(m.stack); !v.IsRef() {
			continue
		} else if addr(v) >= m.largeLo || n == cap(m.stack) {
			m.mark(v)
		} else if !m.marks.Has(addr(v)) {
			m.stack = m.stack[:n+1]
			m.stack[n] = task(v)
		}
	}
}

func (m *marker) drain() {
	for m.drainStack(); m.dropped; {
		m.dropped = false
		for _, filled := range m.heap.filledSpaces() {
			m.heap.spaces.Cards.Scan(filled, space.Dropped, space.Dropped, func(run span) {
				m.heap.eachObjectIn(run, run, m.scanIfDropped)
			})
		}
	}
}

func (m *marker) scanIfDropped(obj ref) {
	a, at := addr(obj), m.mem.Header(obj)
	switch {
	case a >= m.largeLo && *at&object.Grey != 0:
		*at &^= object.Kept | object.Grey
	case a < m.largeLo && m.marks.Has(a) && !m.marks.Has(a+word):
		*m.marks.Word(a) &^= space.Bit(a)
	default:
		return
	}
	m.scan(obj)
	m.drainStack()
}

// drainStack performs tasks until there are none, and shares them with the team on the way.
func (m *marker) drainStack() {
	for untilSharing := shareInterval; len(m.stack) > 0; untilSharing-- {
		untilSharing = m.markPlain(untilSharing)
		if last := len(m.stack) - 1; last >= 0 {
			next := m.stack[last]
			m.stack = m.stack[:last]
			m.perform(next)
		}
		if untilSharing <= 0 {
			m.team.share(m)
			untilSharing = shareInterval
		}
	}
}

// markPlain is scan in a loop that calls nothing, for small, plain objects. It stops before any other
// task, or when it has done most, and gives what is left of most.
//
// It gathers the marks of one bitmap word in a register, and writes them when it moves on to another.
// Two markers may then scan the same object, which does no harm, and saves a locked write for each.
func (m *marker) markPlain(most int) int {
	const widest = 63 * word // its marks lie in at most two words of the bitmap
	mem, marks := m.mem, m.marks
	stack, n := m.stack[:cap(m.stack)], len(m.stack)
	at, gathered := &m.nowhere, uint64(0)
	for ; n > 0 && most > 0; most-- {
		obj := addr(stack[n-1])
		if obj >= m.largeLo || len(stack)-n < 64 {
			break
		}
		if h := *mem.Header(ref(obj)); h != m.last.Header {
			if h&object.Waiting != 0 || !h.IsPlain() || h.Size() > widest {
				break
			}
			m.last = h.Form()
		}
		n--
		if next := marks.Word(obj); next != at {
			m.add(at, gathered)
			at, gathered = next, *next
		}
		all, shift := uint64(1)<<(m.last.Size/word%64)-1, obj/word%64
		if gathered>>shift&1 != 0 {
			continue
		}
		gathered |= all << shift
		if rest := all >> 1 >> (63 - shift); rest != 0 {
			m.add(marks.Word(obj+space.BitmapSpan), rest)
		}
		for a, hi := obj+m.last.First, obj+m.last.End; a < hi; a += word {
			if v := *mem.Slot(a); v.IsRef() && addr(v) != obj && (addr(v) >= m.largeLo || !marks.Has(addr(v))) {
				stack[n] = task(v)
				n++
			}
		}
	}
	m.add(at, gathered)
	m.stack = m.stack[:n]
	return most
}

// add sets some bits of a word.
func (m *marker) add(at *uint64, set uint64) {
	if m.team == nil {
		*at |= set
	} else if set&^*at != 0 {
		atomic.OrUint64(at, set)
	}
}

func (m *marker) perform(t task) {
	if obj, part := ref(t&(1<<partShift-1)), t>>partShift; part == 0 {
		m.scan(obj)
	} else {
		m.scanTail(obj, part)
	}
}

// scan marks obj, unless that is done, and pushes what it refers to.
func (m *marker) scan(obj ref) {
	if m.isAlive(obj) {
		return
	}
	if *m.mem.Header(obj)&object.Waiting != 0 {
		m.weak.wake(obj, func(pair addr) {
			if v := *m.mem.Slot(pair + word); v != value(obj) {
				m.mark(v)
			}
		})
	}
	h := *m.mem.Header(obj)
	shape := h.Shape()
	if !m.claimObject(addr(obj), shape.Size(h)) {
		return
	}
	if shape.Traits&object.IsContext != 0 {
		m.scanContext(obj)
		return
	}
	lo, _ := shape.Slots(obj, h)
	m.visit(lo, shape.Tail(obj))
	if h&object.Weakness != 0 {
		m.weak.scan(obj, whole)
	} else if shape.SlotSize != 0 {
		m.scanTail(obj, 1)
	}
}

// scanTail marks through the start of one part of a strong tail, and leaves the rest on the stack.
func (m *marker) scanTail(obj ref, part uint64) {
	h := *m.mem.Header(obj)
	slots := partOf(obj, h, part)
	for slots.Size() > markChunk && 2*part < maxPart && len(m.stack) < cap(m.stack) {
		m.stack = append(m.stack, task(obj)|(2*part+1)<<partShift)
		part *= 2
		slots = partOf(obj, h, part)
	}
	if h.Shape().Traits&object.HasPairs == 0 {
		m.visit(slots.Lo, slots.Hi)
		return
	}
	for pair := slots.Lo; pair < slots.Hi; pair += 2 * word {
		if *m.mem.Slot(pair + word) != object.Nil {
			m.visit(pair, pair+2*word)
		} else if m.mem.Slot(pair).IsRef() {
			m.weak.postpone(pair) // a key without a value is held weakly
		}
	}
}

// partOf gives the slots of a part of a tail. It starts at a pair.
func partOf(obj ref, h header, part uint64) span {
	depth := bits.Len64(part) - 1
	tail, pairs, i := h.Shape().Tail(obj), uint64(h.Length()+1)/2, part-1<<depth
	edge := func(i uint64) addr { return tail + addr(min(2*(i*pairs>>depth), uint64(h.Length())))*word }
	return span{Lo: edge(i), Hi: edge(i + 1)}
}

// Fate gives obj itself, if it is marked.
func (m *marker) Fate(obj ref) (ref, bool) { return obj, m.isAlive(obj) }
