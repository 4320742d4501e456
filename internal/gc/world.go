package gc

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure/stats"
)

// The bits of a thread's state.
const (
	threadParked = 1 << iota // it touches nothing in the heap
	threadStop               // the holder of the world lock wants it parked
	threadClosed
	threadInterrupted // for the runtime; the heap only carries it
	threadRested      // it has not run since the shared budget compacted the heap
)

// spinTime is how long to look before sleeping: it outlasts most young pauses, which are shorter than a wake-up.
const spinTime = 100 * time.Microsecond

// spinUntil reports whether done came true within spinTime.
func spinUntil(done func() bool) bool {
	const looksPerClockReading = 256
	for start := time.Now(); time.Since(start) < spinTime; {
		for range looksPerClockReading {
			if done() {
				return true
			}
		}
	}
	return false
}

// world is the set of threads, and the lock that is needed to stop them.
type world struct {
	sync.Mutex
	sleepers   atomic.Int32 // threads in Lock
	threads    []*Thread
	safepoints uint64 // how often a thread has taken the lock
	lastID     int
	stopped    bool
	closed     bool
	askedAt    time.Time     // when the threads were last asked to stop
	parkings   chan struct{} // a thread that was asked to stop signals here; made with the first thread
}

// locked runs f under the world lock, for a caller that is not a running thread.
func (h *Heap) locked(f func()) error {
	if err := h.lock(); err != nil {
		return err
	}
	defer h.leave()
	if h.world.closed {
		return ErrClosed
	}
	f()
	return nil
}

// enter takes the world lock and stops every thread, for a caller that is not one of them.
// It gives up after the stall time: the caller may well be the goroutine that it waits for.
func (h *Heap) enter() error {
	if err := h.lock(); err != nil {
		return err
	}
	err := ErrClosed
	if !h.world.closed {
		err = h.stopThreads(nil)
	}
	if err != nil {
		h.leave()
	}
	return err
}

// leave lets the threads go on, and releases the world lock.
func (h *Heap) leave() {
	w := &h.world
	if !w.closed {
		h.publish()
	}
	if w.stopped {
		w.stopped = false
		for _, t := range w.threads {
			t.state.And(^uint32(threadStop))
		}
	}
	w.Unlock()
}

// stopThreads waits until every thread but self is parked. They stay so until leave.
// It fails only where self is nil.
func (h *Heap) stopThreads(self *Thread) error {
	w := &h.world
	w.askedAt = time.Now()
	if w.stopped {
		return nil
	}
	w.stopped = true
	for _, t := range w.threads {
		if t != self {
			t.state.Or(threadStop)
		}
	}
	for _, t := range w.threads {
		for t != self && !h.awaitParked(t) {
			waited := time.Since(w.askedAt)
			if self == nil {
				return stallError(t.describe(false), waited)
			}
			h.reportStall(t, waited)
		}
	}
	h.callbacks.stall.Store(nil)
	return nil
}

// stopIdleThreads is stopThreads without the waiting, and reports whether all are parked.
func (h *Heap) stopIdleThreads() bool {
	h.world.stopped, h.world.askedAt = true, time.Now()
	parked := true
	for _, t := range h.world.threads {
		parked = t.state.Or(threadStop)&threadParked != 0 && parked
	}
	return parked
}

func (h *Heap) awaitParked(t *Thread) bool {
	if t.IsParked() || spinUntil(t.IsParked) {
		return true
	}
	timeout := time.NewTimer(h.config.StallTime)
	defer timeout.Stop()
	for !t.IsParked() {
		select {
		case <-h.world.parkings:
		case <-timeout.C:
			return t.IsParked()
		}
	}
	return true
}

func stallError(t stats.Thread, waited time.Duration) error {
	return fmt.Errorf("%w: thread %d (%q) has kept the heap waiting for %v; it must poll, or park before it blocks or calls the Heap",
		ErrStalled, t.ID, t.Name, waited.Round(time.Millisecond))
}

// IsParked reports whether t is parked. Any goroutine may call it.
func (t *Thread) IsParked() bool { return t.state.Load()&threadParked != 0 }

// Park promises that the running thread t touches nothing in the heap until Unpark.
func (t *Thread) Park() {
	if t.state.Add(threadParked)&threadStop != 0 {
		t.signalParked()
	}
}

func (t *Thread) signalParked() {
	select {
	case t.heap.world.parkings <- struct{}{}:
	default:
	}
}

// Unpark makes the parked thread t run again, once no collection is under way. If it fails, t stays
// parked. May collect.
func (t *Thread) Unpark() error {
	if t.state.Add(^uint32(threadParked-1))&(threadStop|threadClosed|threadRested) == 0 {
		return nil
	}
	err := t.waitForWorld()
	if err != nil {
		t.Park()
	}
	return err
}

// Poll is a safepoint. It reports, and takes back, a request from Interrupt. May collect.
func (t *Thread) Poll() (interrupted bool, err error) {
	t.settleTime()
	state := t.state.Load()
	if state&(threadStop|threadClosed) != 0 {
		err = t.waitForWorld()
	}
	if err == nil && t.heap.cycle.step != idle {
		err = t.doChores()
	}
	if state&threadInterrupted != 0 {
		t.state.And(^uint32(threadInterrupted))
	}
	return state&threadInterrupted != 0, err
}

// Interrupt makes t's next Poll report true. Any goroutine may call it.
func (t *Thread) Interrupt() { t.state.Or(threadInterrupted) }

func (t *Thread) waitForWorld() error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	t.heap.world.Unlock()
	return nil
}

// lockWorld takes the world lock for a running thread, which is parked while it waits. May collect.
func (t *Thread) lockWorld() error {
	w := &t.heap.world
	if !w.TryLock() {
		t.Park()
		w.await()
		t.state.And(^uint32(threadParked))
	}
	if t.state.Load()&threadClosed != 0 {
		w.Unlock()
		return ErrClosed
	}
	w.safepoints++
	if t.state.Load()&threadRested != 0 {
		t.state.And(^uint32(threadRested))
		t.heap.policy.rested = false
	}
	return nil
}

// stopOthers stops every other thread. t holds the world lock.
func (t *Thread) stopOthers() {
	_ = t.heap.stopThreads(t) // a thread waits for as long as it takes
}

// exclusively runs f with every other thread stopped. May collect.
func (t *Thread) exclusively(f func() error) error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	defer t.heap.leave()
	t.stopOthers()
	return f()
}

// exclusively runs f with every thread stopped.
func (h *Heap) exclusively(f func() error) error {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.leave()
	return f()
}
