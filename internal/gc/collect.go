package gc

import (
	"fmt"

	"github.com/tenure/tenure/stats"
)

// request asks for one collection.
type request struct {
	op    stats.Operation
	cause stats.Cause
	// byPolicy lets a full collection turn into compact or grow, once it knows what is live.
	byPolicy bool
	pending  size // bytes that an allocation is waiting for
}

// generation says how much of the heap a collection condemns.
type generation int

const (
	nurseryOnly generation = iota
	allYoung
	everything
)

// collect runs one collection while the threads are stopped. It reports whether any survivor had
// nowhere to go.
func (h *Heap) collect(r request) (stranded bool) {
	e := &h.event
	*e = stats.Event{Operation: r.op, Cause: r.cause, Start: h.world.askedAt}
	h.watch.start(e.Start, &e.Stopping)
	h.watch.turnTo(&e.Bookkeeping)
	for _, t := range h.world.threads {
		t.retireBuffer()
	}
	e.Before = h.room()
	h.checkIfAsked()
	switch r.op {
	case stats.OpNursery:
		h.collectNursery()
	case stats.OpAging:
		h.collectAging()
	case stats.OpToTenured:
		h.collectToTenured(!h.policy.fullFinalizes)
	default:
		h.collectFull(r)
	}
	h.watch.turnTo(&e.Bookkeeping)
	h.sizeYoungSpaces()
	h.assignLanes()
	for _, t := range h.world.threads {
		t.Epoch++
		t.atCollection = t.retired
		t.FinalizersDue = h.finalizers.due()
	}
	h.checkIfAsked()
	e.After = h.room()
	h.world.askedAt = h.watch.stop() // where a further collection in this pause starts
	e.Total = h.world.askedAt.Sub(e.Start)
	h.announce(e)
	return h.copier.stranded
}

func explicit(op stats.Operation, byPolicy bool) (request, error) {
	if op >= stats.Operations {
		return request{}, fmt.Errorf("tenure: %d is no operation: they are numbered 0 to %d", op, stats.Operations-1)
	}
	return request{op: op, cause: stats.CauseRequested, byPolicy: byPolicy}, nil
}

// Collect runs op, for a caller that is not a running thread. With byPolicy, OpFull compacts or
// grows where the policy would.
func (h *Heap) Collect(op stats.Operation, byPolicy bool) error {
	r, err := explicit(op, byPolicy)
	if err != nil {
		return err
	}
	return h.exclusively(func() error { h.collect(r); return nil })
}

// Collect is Heap.Collect for a running thread. May collect.
func (t *Thread) Collect(op stats.Operation, byPolicy bool) error {
	r, err := explicit(op, byPolicy)
	if err != nil {
		return err
	}
	return t.exclusively(func() error { t.heap.collect(r); return nil })
}
