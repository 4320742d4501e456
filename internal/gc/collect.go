package gc

import (
	"fmt"

	"github.com/tenure/tenure/stats"
)

// request asks for one pause.
type request struct {
	op    stats.Operation
	cause stats.Cause
	// byPolicy lets a full collection turn into compact or grow, once it knows what is live, and spares
	// a slice the young collection that it does not need.
	byPolicy bool
	pending  size // bytes that an allocation is waiting for
	// packsLargeFor is the thread whose allocation needs the large objects moved together too, or nil.
	packsLargeFor *Thread
	// interrupted, if set, can end a whole-heap pause early.
	interrupted func() bool
}

// generation says how much of the heap a collection condemns.
type generation int

const (
	nurseryOnly generation = iota
	allYoung
	everything
)

// collect runs one operation while the threads are stopped. It reports whether any survivor had
// nowhere to go.
func (h *Heap) collect(r request) (stranded bool) {
	if k := h.timekeeper; k != nil {
		k.BeforePause()
		defer func() { k.AfterPause(h.kit.event.Operation) }()
	}
	h.beginPause(r)
	before := h.work
	switch {
	case r.op == stats.OpNursery:
		h.collectNursery()
	case r.op == stats.OpAging:
		h.collectAging()
	case r.op == stats.OpToTenured:
		h.collectToTenured(!h.policy.fullFinalizes)
	case r.op == stats.OpSlice:
		h.collectSlice(r)
	case r.interrupted != nil:
		h.collectInSlices(r)
	default:
		h.collectFull(r)
	}
	h.kit.watch.turnTo(&h.kit.event.Bookkeeping)
	if r.cause == stats.CauseNurseryFull {
		h.fitNursery(h.work - before)
	}
	if r.cause == stats.CauseRequested && (r.op != stats.OpSlice || !r.byPolicy) { // its cycle's later slices are the policy's
		h.counts.Explicit++
	}
	h.endPause()
	return h.kit.copier.stranded
}

func (h *Heap) collectSlice(r request) {
	c := &h.cycle
	if !r.byPolicy {
		h.collectToTenured(!h.policy.fullFinalizes)
	}
	if c.step == idle {
		c.begin(r.cause, h.gapsToGain(r.cause))
	}
	c.slice(h.sliceSize())
}

func (h *Heap) beginPause(r request) {
	e, c := &h.kit.event, &h.cycle
	*e = stats.Event{Operation: r.op, Cause: r.cause, Start: h.world.askedAt}
	h.kit.watch.start(e.Start, &e.Stopping)
	h.kit.watch.turnTo(&e.Bookkeeping)
	for _, t := range h.world.threads {
		t.retireBuffer()
		t.emptyLog()
	}
	h.kit.copier.stranded, h.collectedYoung = false, false
	c.emptied, c.rootsKnown, c.rechecked = false, false, false
	e.Before = h.room()
	h.checkIfAsked()
}

func (h *Heap) endPause() {
	e := &h.kit.event
	if h.collectedYoung {
		h.sizeYoungSpaces()
		h.assignLanes()
	}
	for _, t := range h.world.threads {
		t.Epoch++
		t.FinalizersDue = h.kit.finalizers.due()
		if t.setBarrier(); h.collectedYoung {
			t.atCollection = t.retired
		}
	}
	h.pacer.space(h)
	h.checkIfAsked()
	e.After, e.Stage = h.room(), h.cycle.step.stage()
	h.world.askedAt = h.kit.watch.stop() // where a further operation in this stop starts
	e.Total = h.world.askedAt.Sub(e.Start)
	h.announce(e)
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
	return t.exclusively(func() error {
		if op == stats.OpFull && byPolicy {
			return t.collectInterruptibly(r)
		}
		t.heap.collect(r)
		return nil
	})
}

// canInterrupt reports whether a whole-heap pause that t causes goes in slices.
func (t *Thread) canInterrupt() bool { return t.interrupted != nil && t.heap.isWorthInterrupting() }

// collectInterruptibly runs a whole-heap collection. The threads are stopped.
func (t *Thread) collectInterruptibly(r request) error {
	if t.canInterrupt() {
		if r.interrupted = t.interrupted; r.interrupted() {
			return ErrInterrupted
		}
	}
	if t.heap.collect(r); t.heap.cycle.step != idle {
		return ErrInterrupted
	}
	return nil
}
