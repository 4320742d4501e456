package gc

import (
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// The side tables refer to objects without keeping them alive: interned strings, finalizers, host
// objects, identities, and the observer's own. This file has what they all go through.

// Fates tells, once a collection has traced, what becomes of each object.
type Fates interface {
	// Fate gives where obj is after the collection, if it survives.
	Fate(obj ref) (ref, bool)
}

// updateTables applies a collection to the side tables. The dead still lie where they were, but their
// headers may be spoilt.
func (h *Heap) updateTables(gen generation, condemned span, fates Fates) {
	h.kit.watch.turnTo(&h.kit.event.SideTables)
	h.kit.strings.update(h, gen, fates)
	h.kit.finalizers.registered.update(h, gen, fates)
	h.hosts.update(h, gen, fates)
	h.identities.update(h, gen, fates)
	if h.observer != nil {
		h.observer.Collected(condemned, fates)
	}
}

// shrinkSomeTable gives back a few pages that a side table has stopped using, and reports whether it did.
func (h *Heap) shrinkSomeTable() bool {
	return h.kit.strings.shrinkSome(h) || h.kit.finalizers.shrinkSome(h) || h.hosts.objects.shrinkSome(h)
}

// isShortOfRoom reports whether the pause under way should leave the tables no slack.
func (h *Heap) isShortOfRoom() bool {
	return h.kit.event.Cause == stats.CauseLimit && h.kit.event.Operation != stats.OpSlice
}

// moveSegments follows the side tables' pages. No cycle is under way.
func (h *Heap) moveSegments(forwardRun func(addr) addr) {
	forward := h.spaces.MoveSegments(forwardRun)
	for _, v := range [...]*space.Vector{&h.kit.strings.young.Vector, &h.kit.finalizers.registered.Vector, &h.kit.finalizers.queue, &h.hosts.objects.Vector} {
		v.Move(forward)
	}
	h.kit.strings.now.move(forward)
	h.kit.strings.next.move(forward)
}

// growVector takes one step towards room for need() words in a vector, which the table lock covers.
// May collect.
func (t *Thread) growVector(v *space.Vector, need func() int) error {
	return t.growTable(func() int {
		if v.Cap >= need() {
			return 0
		}
		return v.Growth()
	}, func() bool { return v.Cap >= need() || t.heap.spaces.Grow(v) })
}

// growTable calls grow, which takes so many words, unless that is none. Both callbacks run under the
// table lock, and a collection may come between them. May collect.
func (t *Thread) growTable(words func() int, grow func() bool) error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	h := t.heap
	defer h.leave()
	h.lockTables()
	n := size(words()) * word
	h.unlockTables()
	if n == 0 {
		return nil
	}
	return t.growOld(n, func() bool {
		h.lockTables()
		defer h.unlockTables()
		return grow()
	})
}

// insert runs add under the table lock. While add reports that its table is full, insert calls
// grow and tries again. It gives obj's reference afterwards. May collect.
func (t *Thread) insert(obj ref, add func(ref) bool, grow func() error) (ref, error) {
	for {
		t.heap.lockTables()
		added := add(obj)
		t.heap.unlockTables()
		if added {
			return obj, nil
		}
		var err error
		if obj, err = t.keeping(obj, grow); err != nil {
			return obj, err
		}
	}
}
