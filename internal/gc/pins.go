package gc

import (
	"slices"

	"github.com/tenure/tenure/stats"
)

// pinTable holds the explicit pins, with their counts, and the conservative ranges.
type pinTable struct {
	young, old map[ref]int
	ranges     []*ConservativeRange
}

// ConservativeRange is Go memory whose words may or may not be references. A collection reads
// Words while the threads are stopped, so only a running thread may change it or its elements.
type ConservativeRange struct {
	Words []uint64
	Kind  stats.PinKind
}

func (h *Heap) pinsFor(obj ref) *map[ref]int {
	if addr(obj) < h.spaces.Young.Hi {
		return &h.pins.young
	}
	return &h.pins.old
}

// Pin keeps obj alive and in place until as many calls of Unpin. It never collects.
func (t *Thread) Pin(obj ref) {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	counts := h.pinsFor(obj)
	if *counts == nil {
		*counts = map[ref]int{}
	}
	(*counts)[obj]++
	h.cycle.noteStore(0, value(obj))
}

// Unpin takes back one Pin.
func (t *Thread) Unpin(obj ref) error {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	switch counts := *h.pinsFor(obj); counts[obj] {
	case 0:
		return ErrNotPinned
	case 1:
		delete(counts, obj)
	default:
		counts[obj]--
	}
	return nil
}

// AddRange makes collections scan r until RemoveRange.
func (t *Thread) AddRange(r *ConservativeRange) {
	t.heap.lockTables()
	defer t.heap.unlockTables()
	t.heap.pins.ranges = append(t.heap.pins.ranges, r)
}

// RemoveRange ends the scanning of r.
func (t *Thread) RemoveRange(r *ConservativeRange) {
	t.heap.lockTables()
	defer t.heap.unlockTables()
	t.heap.pins.ranges = slices.DeleteFunc(t.heap.pins.ranges, func(other *ConservativeRange) bool { return other == r })
}
