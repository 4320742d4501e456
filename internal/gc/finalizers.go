package gc

import (
	"slices"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// finalizerTable holds the objects that want to be finalized. The queue always has room for all of
// them, so that a collection can fill it without allocating.
type finalizerTable struct {
	registered refList
	queue      space.Vector // of references; those from head on are roots
	head       int
}

func (f *finalizerTable) due() bool { return f.head < f.queue.Len }

func (f *finalizerTable) queued(h *Heap) []uint64 { return h.spaces.Words(&f.queue)[f.head:] }

func (f *finalizerTable) queueNeed() int { return f.queue.Len + f.registered.Len + 1 }

// AddFinalizer arranges for obj to be queued, once, when it becomes unreachable. It gives obj's
// reference afterwards. May collect.
func (t *Thread) AddFinalizer(obj ref) (ref, error) {
	h := t.heap
	f := &h.finalizers
	return t.insert(obj, func(obj ref) bool {
		at := h.mem.Header(obj)
		if *at&object.Finalizable != 0 {
			return true
		}
		if f.registered.Len == f.registered.Cap || f.queueNeed() > f.queue.Cap {
			return false
		}
		*at |= object.Finalizable
		h.spaces.Append(&f.registered.Vector, uint64(newEntry(obj, 0)))
		return true
	}, func() error {
		if err := t.growVector(&f.registered.Vector, func() int { return f.registered.Len + 1 }); err != nil {
			return err
		}
		return t.growVector(&f.queue, f.queueNeed)
	})
}

// NextFinalizable takes the next object off the queue, or gives nil.
func (t *Thread) NextFinalizable() ref {
	h := t.heap
	f := &h.finalizers
	h.lockTables()
	defer h.unlockTables()
	var obj ref
	if f.due() {
		obj = ref(f.queued(h)[0])
		*h.mem.Header(obj) &^= object.Finalizable
		f.head++
	}
	t.FinalizersDue = f.due()
	return obj
}

// QueueAllFinalizers queues every registered object, reachable or not.
func (t *Thread) QueueAllFinalizers() {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	h.finalizers.queueWhere(h, everything, func(ref) bool { return true })
	t.FinalizersDue = h.finalizers.due()
}

// queueDead queues the registered objects that tracing has not reached, and gives their slots.
func (f *finalizerTable) queueDead(h *Heap, gen generation, t tracer) []uint64 {
	return f.queueWhere(h, gen, func(obj ref) bool { return !t.isAlive(obj) })
}

// queueWhere queues objects in the reverse of the order in which they were registered.
func (f *finalizerTable) queueWhere(h *Heap, gen generation, doomed func(ref) bool) []uint64 {
	s := h.spaces
	if f.head > 0 {
		f.queue.Len, f.head = copy(s.Words(&f.queue), f.queued(h)), 0
	}
	first := f.queue.Len
	f.registered.sweep(h, gen, func(e entry) (entry, bool) {
		if !doomed(e.ref()) {
			return e, true
		}
		s.Append(&f.queue, uint64(e.ref()))
		return e, false
	})
	added := s.Words(&f.queue)[first:]
	slices.Reverse(added)
	return added
}

func (f *finalizerTable) shrink(h *Heap) {
	f.registered.shrink(h)
	h.spaces.Shorten(&f.queue, 2*(f.queue.Len+f.registered.Len))
}
