package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// finalizerTable holds the objects that want to be finalized. The queue always has room for all of
// them, so that a collection can fill it without allocating.
type finalizerTable struct {
	registered refList
	queue      space.Vector // of references; those from head on are roots
	head       int
	clean      int // no root of the queue before it is young
	marked     int // a cycle has marked those before it
}

func (f *finalizerTable) due() bool { return f.head < f.queue.Len }

func (f *finalizerTable) queued(h *Heap, i int) *value { return (*value)(h.spaces.Word(&f.queue, i)) }

func (f *finalizerTable) queueNeed() int { return f.queue.Len + f.registered.Len + 1 }

// AddFinalizer arranges for obj to be queued, once, when it becomes unreachable. It gives obj's
// reference afterwards. May collect.
func (t *Thread) AddFinalizer(obj ref) (ref, error) {
	h := t.heap
	f := &h.kit.finalizers
	return t.insert(obj, h.registerFinalizer, func() error {
		if err := t.growVector(&f.registered.Vector, func() int { return f.registered.Len + 1 }); err != nil {
			return err
		}
		return t.growVector(&f.queue, f.queueNeed)
	})
}

// TryAddFinalizer is AddFinalizer where that needs no lock and no more room.
func (t *Thread) TryAddFinalizer(obj ref) bool {
	return !t.heap.shared && t.heap.registerFinalizer(obj)
}

// registerFinalizer reports false if the table is full.
func (h *Heap) registerFinalizer(obj ref) bool {
	f, at := &h.kit.finalizers, h.mem.Header(obj)
	if *at&object.Finalizable != 0 {
		return true
	}
	if f.registered.Len == f.registered.Cap || f.queueNeed() > f.queue.Cap {
		return false
	}
	*at |= object.Finalizable
	h.spaces.Append(&f.registered.Vector, uint64(newEntry(obj, 0)))
	h.cycle.spareFromFinalizing(obj)
	return true
}

// NextFinalizable takes the next object off the queue, or gives nil.
func (t *Thread) NextFinalizable() ref {
	h := t.heap
	f := &h.kit.finalizers
	h.lockTables()
	defer h.unlockTables()
	var obj ref
	if f.due() {
		obj = ref(*f.queued(h, f.head))
		*h.mem.Header(obj) &^= object.Finalizable
		f.head++
	}
	t.FinalizersDue, t.isFinalizing = f.due(), f.due()
	return obj
}

// Finalizable gives the objects that are queued, the next first, and those that are registered, the oldest first.
func (t *Thread) Finalizable() (queued, registered []value) {
	h := t.heap
	f := &h.kit.finalizers
	h.lockTables()
	defer h.unlockTables()
	for i := f.head; i < f.queue.Len; i++ {
		queued = append(queued, *f.queued(h, i))
	}
	for i := range f.registered.Len {
		if e := *f.registered.at(h, i); e != 0 {
			registered = append(registered, value(e.ref()))
		}
	}
	return queued, registered
}

// QueueAllFinalizers queues every registered object, reachable or not.
func (t *Thread) QueueAllFinalizers() {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	h.kit.finalizers.queueWhere(h, everything, func(ref) bool { return true })
	t.FinalizersDue = h.kit.finalizers.due()
}

// queueWhere queues objects in the reverse of the order in which they were registered, and gives the
// index of the first.
func (f *finalizerTable) queueWhere(h *Heap, gen generation, doomed func(ref) bool) (first int) {
	f.dropTaken(h)
	first = f.queue.Len
	f.registered.sweep(h, gen, func(e entry, _, _ int) entry {
		if !doomed(e.ref()) {
			return e
		}
		h.spaces.Append(&f.queue, uint64(e.ref()))
		return 0
	})
	for i, j := first, f.queue.Len-1; i < j; i, j = i+1, j-1 {
		*f.queued(h, i), *f.queued(h, j) = *f.queued(h, j), *f.queued(h, i)
	}
	h.work += work(f.queue.Len-first) * finalizerWork
	return first
}

// dropTaken makes the room of the objects that have been taken off the queue free again.
func (f *finalizerTable) dropTaken(h *Heap) {
	n := h.spaces.DropFront(&f.queue, f.head)
	f.head, f.clean, f.marked = f.head-n, max(f.clean-n, 0), max(f.marked-n, 0)
}

// copyYoung keeps the young objects of the queue alive.
func (f *finalizerTable) copyYoung(c *copier) {
	clean := f.queue.Len
	for i := max(f.head, f.clean); i < f.queue.Len; i++ {
		root := f.queued(c.heap, i)
		if *root = c.survivor(*root); c.young.Contains(addr(*root)) {
			clean = min(clean, i)
		}
	}
	f.clean = clean
}

func (f *finalizerTable) shrinkSome(h *Heap) bool {
	f.dropTaken(h)
	return f.registered.shrinkSome(h) || h.spaces.Shorten(&f.queue, 2*f.queueNeed())
}

func (f finalizerTable) clone() finalizerTable {
	f.registered, f.queue = f.registered.clone(), f.queue.Clone()
	return f
}
