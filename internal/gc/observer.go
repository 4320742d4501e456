package gc

import "github.com/tenure/tenure/stats"

// Observer follows objects through their lives. It may read the heap, and changes nothing in it.
type Observer interface {
	// SampleAfter gives the bytes that t may allocate before the next allocation to report.
	// Zero reports every one.
	SampleAfter(t *Thread) size
	// Allocated reports a new object of n bytes, which has only its header yet, and then does as
	// SampleAfter. Threads call it concurrently.
	Allocated(t *Thread, obj ref, n size) (sampleAfter size)
	// Collected comes while the threads are stopped, once the fate of each object in condemned is
	// known. A full collection calls it for its young phases too, and a cycle once, before it sweeps.
	Collected(condemned span, fates Fates)
	// Moved comes while the threads are stopped, for an object of tenured that a cycle has moved.
	Moved(from, to ref)
	// Refused comes while the other threads are stopped, before t learns of the refusal.
	Refused(t *Thread, refusal *stats.Refusal)
}

// setObserver changes the observer, which may be nil, while the threads are stopped.
func (h *Heap) setObserver(o Observer) {
	h.observer = o
	for _, t := range h.world.threads {
		t.scheduleSample()
		t.setZoneEnd()
	}
}

// SetObserver changes the observer, for a caller that is not a running thread.
func (h *Heap) SetObserver(o Observer) error {
	return h.exclusively(func() error { h.setObserver(o); return nil })
}

func (t *Thread) scheduleSample() {
	t.nextSample = ^size(0)
	if o := t.heap.observer; o != nil {
		t.nextSample = t.Allocated() + o.SampleAfter(t)
	}
}
