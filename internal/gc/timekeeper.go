package gc

import "github.com/tenure/tenure/stats"

// Timekeeper books the processor time of a heap's threads. It may read the heap, and changes nothing in it.
type Timekeeper interface {
	// Attached gives t a Meter, and Detached takes it away. Both come under the world lock, with t parked.
	Attached(t *Thread)
	Detached(t *Thread)
	// Closed follows the last Detached of a heap that is closing.
	Closed()
	// Settle books what t owes to its frames. It comes on t's own goroutine.
	Settle(t *Thread)
	// BeforePause and AfterPause come while the threads are stopped, on the goroutine that collects.
	BeforePause()
	AfterPause(stats.Operation)
}

// Timekeeper gives the heap's, or nil.
func (s Stopped) Timekeeper() Timekeeper { return s.heap.timekeeper }

// SetTimekeeper changes the timekeeper, which may be nil. Closing the heap takes it away too.
func (s Stopped) SetTimekeeper(k Timekeeper) {
	h := s.heap
	for _, t := range h.world.threads {
		if h.timekeeper != nil {
			h.timekeeper.Detached(t)
		}
		if k != nil {
			k.Attached(t)
		}
	}
	h.timekeeper = k
}

// Observer gives the heap's observer, or nil, to a running thread or to whoever has stopped it.
func (t *Thread) Observer() Observer { return t.heap.observer }

// Timekeeper gives the heap's, or nil, to a running thread.
func (t *Thread) Timekeeper() Timekeeper { return t.heap.timekeeper }

// settleTime comes before t's frames change, and at its safepoints.
func (t *Thread) settleTime() {
	if t.Meter != nil && t.Meter.IsDue() {
		t.heap.timekeeper.Settle(t)
	}
}
