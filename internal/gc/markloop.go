package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// near is how far from the last object the processor is likely to have fetched the next.
const near = 1 << 10

// markLoop is the state of the marker's inner loop.
type markLoop struct {
	last     object.Form
	previous addr
	// cold holds tasks for objects that lie far off. They are fetched together, so that the processor
	// waits for memory once for all of them.
	cold    [24]uint64
	colds   int
	nowhere uint64 // stands for a bitmap word, until markPlain has one
}

// fetchCold puts the cold tasks back on the stack, with their objects and their marks in the cache.
func (m *marker) fetchCold() {
	if m.colds == 0 {
		return
	}
	cold := m.cold[:m.colds]
	for _, t := range cold {
		a := addr(task(t).object())
		object.Prefetch(m.mem.Word(a))
		object.Prefetch(m.mem.Word(a + cacheLine - word))
		object.Prefetch(m.colors.Marks.Word(a))
	}
	for _, t := range cold {
		if obj := task(t).object(); m.mem.Header(obj).Shape().Traits&object.IsContext != 0 {
			m.fetchStacks(obj)
		}
		m.stack = append(m.stack, t|uint64(warm))
	}
	m.work += missWork + work(m.colds)*farWork
	m.colds = 0
}

func (m *marker) fetchStacks(obj ref) {
	ctx := m.mem.Context(obj)
	for _, a := range [...]addr{addr(obj) + 2*cacheLine, addr(ctx.Calls), addr(ctx.Values), addr(ctx.Values) + cacheLine, addr(ctx.Values) + 2*cacheLine} {
		object.Prefetch(m.mem.Word(a))
	}
}

// markPlain is perform in a loop that calls nothing, for small, plain objects. It sets tasks for far
// objects aside, and stops before any other task, or when the marker's work has reached end.
//
// It gathers the marks of one bitmap word in a register, and writes them when it moves on to another.
// Two markers may then scan the same object, which does no harm, and saves a locked write for each.
func (m *marker) markPlain(end work) {
	const widest = 63 * word // its marks lie in at most two words of the bitmap
	mem, marks, largeLo := m.mem, m.colors.Marks, m.colors.LargeLo
	stack, n, left := m.stack[:cap(m.stack)], len(m.stack), end-m.work
	at, gathered := &m.nowhere, uint64(0)
	special := retaining | forced
	if m.cycle != nil && m.cycle.isWatching() {
		special = ^task(0)
	}
	for n > 0 && left > 0 {
		t := task(stack[n-1])
		obj := addr(t &^ (word - 1))
		if obj >= largeLo {
			break
		}
		if t&warm == 0 && obj-m.previous+near > 2*near {
			m.cold[m.colds] = uint64(t)
			if n, m.colds = n-1, m.colds+1; m.colds == len(m.cold) {
				break
			}
			continue
		}
		if m.previous = obj; t&special != 0 || len(stack)-n < 2*partsRoom+len(m.cold) {
			break
		}
		if h := *mem.Header(ref(obj)); h != m.last.Header {
			if h&(object.Waiting|object.Awaited) != 0 || !h.IsPlain() || h.Size() > widest {
				break
			}
			m.last = h.Form()
		}
		n--
		if next := marks.Word(obj); next != at {
			m.colors.Add(at, gathered)
			at, gathered = next, *next
		}
		all, shift := uint64(1)<<(m.last.Size/word%64)-1, obj/word%64
		if gathered>>shift&1 != 0 {
			continue
		}
		gathered |= all << shift
		if rest := all >> 1 >> (63 - shift); rest != 0 {
			m.colors.Add(marks.Word(obj+space.BitmapSpan), rest)
		}
		m.reached += m.last.Size
		left -= nearWork + work((m.last.End-m.last.First)/word)*slotWork
		for a, hi := obj+m.last.First, obj+m.last.End; a < hi; a += word {
			if v := *mem.Slot(a); m.covers(v) && addr(v) != obj && (addr(v) >= largeLo || !marks.Has(addr(v))) {
				stack[n] = uint64(v)
				n++
			}
		}
	}
	m.colors.Add(at, gathered)
	m.stack, m.work = m.stack[:n], end-left
}
