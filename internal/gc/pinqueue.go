package gc

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// A pinned young object is cemented once cementAfter slots of dirty cards have led to it in one
// collection. It is then a root until the next full collection or cycle, and those cards can be clean.
const (
	cementAfter = 64
	maxCemented = 256
)

// pin is a candidate, and then a pinned object.
type pin struct {
	at       addr
	size     size
	typeID   object.TypeID
	kind     stats.PinKind
	cardHits uint8
}

// pinQueue holds the pins of the running collection, and afterwards of the last one.
type pinQueue struct {
	entries    []pin // in order of address
	candidates int
	isReset    bool // the statistics leave the entries out; a running thread may still read them
	cemented   []pin
	// loosened were cemented when a cycle began. They stay until its marking has given their cards back.
	loosened []pin
}

// resolvePins fills the queue with the objects within condemned that must stay where they are.
func (h *Heap) resolvePins(condemned span, young bool) {
	q := &h.pinQueue
	h.stagePins(condemned, young)
	q.candidates, q.isReset = len(q.entries), false
	slices.SortFunc(q.entries, func(a, b pin) int { return cmp.Compare(a.at, b.at) })

	// An entry that falls within the object before it is a duplicate.
	resolved := q.entries[:0]
	for _, p := range q.entries {
		if n := len(resolved); n > 0 && p.at < resolved[n-1].at+resolved[n-1].size {
			resolved[n-1].kind = min(resolved[n-1].kind, p.kind)
		} else if obj := h.objectAt(p.at); obj != 0 {
			at := *h.mem.Header(obj)
			resolved = append(resolved, pin{at: addr(obj), size: at.Size(), typeID: at.Type(), kind: p.kind})
		}
	}
	q.entries = resolved

	// A full collection resolves three times, and its marking sees the most.
	if len(resolved) >= h.kit.event.PinnedObjects {
		h.kit.event.PinnedObjects, h.kit.event.PinnedBytes = len(resolved), 0
		for _, p := range resolved {
			h.kit.event.PinnedBytes += stats.Bytes(p.size)
		}
	}
}

func (h *Heap) stagePins(condemned span, young bool) {
	q := &h.pinQueue
	q.entries = q.entries[:0]
	stage := func(a addr, kind stats.PinKind) {
		if condemned.Contains(a) && value(a).IsRef() {
			q.entries = append(q.entries, pin{at: a, kind: kind})
		}
	}
	for obj := range h.pins.young {
		stage(addr(obj), stats.PinExplicit)
	}
	if !young {
		for obj := range h.pins.old {
			stage(addr(obj), stats.PinExplicit)
		}
	}
	for _, kept := range [...][]pin{q.cemented, q.loosened} {
		for _, p := range kept {
			stage(p.at, p.kind)
		}
	}
	for _, r := range h.pins.ranges {
		for _, w := range r.Words {
			stage(addr(w), r.Kind)
		}
	}
}

// objectAt gives the object that holds the byte at a, or 0. The threads are stopped.
func (h *Heap) objectAt(a addr) ref {
	if obj := h.startAt(a); obj != 0 && !h.isDead(obj) {
		return obj
	}
	return 0
}

func (h *Heap) startAt(a addr) (found ref) {
	s := h.spaces
	if s.Large.Contains(a) {
		if runs := s.Large.From(a); len(runs) > 0 && a-runs[0].Lo < runs[0].Occupied {
			return ref(runs[0].Lo)
		}
		return 0
	}
	h.sortClaims()
	if i := h.claimAbove(a); i < len(h.claims) && h.claims[i].Contains(a) {
		h.eachClaimed(h.claims[i].span, func(obj ref) bool {
			if a < addr(obj)+h.mem.Header(obj).Size() {
				found = obj
			}
			return found == 0
		})
		return found
	}
	for _, filled := range h.filledSpaces() {
		if filled.Contains(a) {
			return h.startCovering(filled, a)
		}
	}
	return 0
}

// section gives the entries of one space.
func (q *pinQueue) section(r span) []pin {
	from := func(a addr) int {
		return sort.Search(len(q.entries), func(i int) bool { return q.entries[i].at >= a })
	}
	return q.entries[from(r.Lo):from(r.Hi)]
}

func (q *pinQueue) holds(obj ref) bool {
	return len(q.section(span{Lo: addr(obj), Hi: addr(obj) + word})) > 0
}

// countCardTo notes that a dirty card leads to obj, which stays where it is.
func (h *Heap) countCardTo(obj ref) {
	q := &h.pinQueue
	section := q.section(span{Lo: addr(obj), Hi: addr(obj) + word})
	if len(section) == 0 || h.isCemented(obj) || len(q.cemented) >= maxCemented {
		return
	}
	p := &section[0]
	if p.cardHits++; p.cardHits == cementAfter {
		*h.mem.Header(obj) |= object.Cemented
		q.cemented = append(q.cemented, *p)
	}
}

func (h *Heap) isCemented(obj ref) bool {
	return len(h.pinQueue.cemented) > 0 && *h.mem.Header(obj)&object.Cemented != 0
}

// uncement lets the cemented objects move and die again. Any card might lead to one.
func (h *Heap) uncement() {
	q := &h.pinQueue
	if len(q.cemented) == 0 {
		return
	}
	for _, p := range q.cemented {
		*h.mem.Header(ref(p.at)) &^= object.Cemented
	}
	q.cemented = q.cemented[:0]
	h.eachObject(func(obj ref) {
		at := *h.mem.Header(obj)
		for a, hi := at.Shape().Slots(obj, at); a < hi; a += word {
			if h.spaces.Young.Contains(addr(*h.mem.Slot(a))) {
				h.spaces.Cards.Dirty(a)
			}
		}
	})
}

// loosen is uncement for a cycle.
func (q *pinQueue) loosen(h *Heap) {
	for _, p := range q.cemented {
		*h.mem.Header(ref(p.at)) &^= object.Cemented
	}
	q.cemented, q.loosened = q.loosened[:0], q.cemented
}

// recement takes loosen back.
func (q *pinQueue) recement(h *Heap) {
	for _, p := range q.loosened {
		if at := h.mem.Header(ref(p.at)); *at&object.Cemented == 0 {
			*at |= object.Cemented
			q.cemented = append(q.cemented, p)
		}
	}
	q.loosened = q.loosened[:0]
}

// PinStats describes the pin queue of the last collection.
func (h *Heap) PinStats() (pins stats.Pins, err error) {
	err = h.locked(func() { pins = h.describePins(len(h.pinQueue.entries)) })
	return pins, err
}

// describePins lists only the first few objects.
func (h *Heap) describePins(few int) stats.Pins {
	if h.pinQueue.isReset {
		return stats.Pins{}
	}
	pins := stats.Pins{Candidates: h.pinQueue.candidates}
	for i, p := range h.pinQueue.entries {
		if pins.Bytes[p.kind] += stats.Bytes(p.size); i < few {
			pins.Objects = append(pins.Objects, stats.PinnedObject{
				Offset: uint64(p.at), Space: h.spaces.SpaceOf(p.at), Kind: p.kind,
				Type: object.Lookup(p.typeID).Spec().Name, Size: stats.Bytes(p.size),
			})
		}
	}
	return pins
}

// ResetPinStats forgets the last collection's queue.
func (h *Heap) ResetPinStats() error {
	return h.locked(func() { h.pinQueue.isReset = true })
}
