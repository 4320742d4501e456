package gc

import (
	"bytes"
	"encoding/binary"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

const (
	// mostStanding bounds the old spaces of a heap that keeps a copy of them.
	mostStanding = 512 << 10
	// standingRatio bounds the Go memory of the copy and the proof, in sizes of the old spaces.
	standingRatio = 6
	// A heap waits for so many requests before it takes the copy, and as many again before it makes a proof.
	// That doubles, up to mostDoublings times, while proofs fail before they have served paybackUses times.
	leastWait, mostDoublings, paybackUses = 4, 8, 32
)

// standing spares a small heap that is asked for one full collection after another the marking of what
// stands still, such as a runtime's library. Comparing memory is many times faster than tracing it.
//
// No barrier sees a store between old objects, so it keeps a copy of the old spaces, and a proof that
// some objects are alive: a tree of strong links from the special objects. The proof holds for as long
// as the words that it rests on equal the copy's. So the marks come out as tracing would leave them.
type standing struct {
	code, tenured span
	copied        []byte // both, with zeroes for their gaps
	specials      [SpecialCount]value
	proof

	requests  int // in a row, since it was last forgotten
	doublings int
}

type proof struct {
	// closed is the objects that are marked unread: each is unchanged, and refers only to objects of the tree.
	closed []span
	open   []ref  // the tree's other objects, which are scanned as roots
	words  []addr // of open objects: what makes the tree's links, and makes them strong
	depths []depth
}

// depth says that the tree has links in so many slots of a context's value stack.
type depth struct {
	context ref
	slots   uint32
}

// wait is odd, since what is replaced each time takes two addresses in turn.
func (st *standing) wait() int { return leastWait<<st.doublings + 1 }

func (st *standing) covers(a addr) bool { return st.code.Contains(a) || st.tenured.Contains(a) }

func (st *standing) copyOf(r span) []byte {
	if st.code.Contains(r.Lo) {
		return st.copied[r.Lo-st.code.Lo:][:r.Size()]
	}
	return st.copied[st.code.Size()+r.Lo-st.tenured.Lo:][:r.Size()]
}

func (st *standing) isSame(mem object.Memory, r span) bool {
	return st.covers(r.Lo) && st.covers(r.Hi-1) && bytes.Equal(mem.Bytes(r.Lo, r.Hi), st.copyOf(r))
}

func (st *standing) isSameWord(mem object.Memory, a addr) bool {
	return st.covers(a) && *mem.Word(a) == binary.NativeEndian.Uint64(st.copyOf(span{Lo: a, Hi: a + word}))
}

// forget must come before anything but a requested full collection frees or moves an old object.
func (st *standing) forget(h *Heap) {
	if st.requests = 0; st.copied != nil {
		h.spaces.Account.Give(standingRatio * size(len(st.copied)))
		*st = standing{doublings: st.doublings}
	}
}

// markStanding starts the marking of a whole-heap collection with what is proved to be alive.
func (m *marker) markStanding() {
	h, st := m.heap, &m.heap.kit.standing
	if st.requests < 2*st.wait() {
		return
	}
	if !st.holds(h) {
		if st.doublings = min(st.doublings+1, mostDoublings); st.requests >= 2*st.wait()+paybackUses {
			st.doublings = 0
		}
		st.forget(h)
		return
	}
	for _, run := range st.closed {
		m.colors.Marks.SetRange(run)
	}
	for _, obj := range st.open {
		m.mark(value(obj))
	}
}

func (st *standing) holds(h *Heap) bool {
	for i, v := range &st.specials {
		if v != object.Nil && v != h.kit.specials[i] {
			return false
		}
	}
	for _, a := range st.words {
		if !st.isSameWord(h.mem, a) {
			return false
		}
	}
	for _, d := range st.depths {
		if h.mem.Context(d.context).Top < d.slots {
			return false
		}
	}
	for _, run := range st.closed {
		if !st.isSame(h.mem, run) {
			return false
		}
	}
	return true
}

// noteCollection follows a whole-heap collection.
func (st *standing) noteCollection(h *Heap) {
	if e := &h.kit.event; e.Cause != stats.CauseRequested || e.Operation != stats.OpFull {
		st.forget(h)
		return
	}
	switch st.requests++; st.requests {
	case st.wait():
		st.takeCopy(h)
	case 2 * st.wait():
		(&prover{standing: st, heap: h}).prove()
	}
}

func (st *standing) takeCopy(h *Heap) {
	s := h.spaces
	code, tenured := s.Code.Filled(), s.Tenured.Filled()
	n := code.Size() + tenured.Size()
	if capacity, _ := s.Account.Capacity(); n == 0 || n > mostStanding || 8*standingRatio*n > less(capacity, s.Account.Used) ||
		!s.Account.Take(standingRatio*n) {
		st.forget(h)
		return
	}
	st.code, st.tenured, st.copied, st.specials = code, tenured, make([]byte, n), h.kit.specials
	for _, filled := range [...]span{code, tenured} {
		h.eachStart(filled, func(obj ref) {
			r := h.extentOf(obj)
			copy(st.copyOf(r), h.mem.Bytes(r.Lo, r.Hi))
		})
	}
}

func (h *Heap) extentOf(obj ref) span {
	return span{Lo: addr(obj), Hi: addr(obj) + h.mem.Header(obj).Size()}
}
