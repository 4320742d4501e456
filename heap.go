package tenure

import (
	"errors"
	"sync/atomic"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// Heap is one guest's memory, made by New. Any goroutine may call its methods, except one whose own
// thread is running: most of them wait for every thread to stop.
type Heap gc.Heap

func (h *Heap) core() *gc.Heap { return (*gc.Heap)(h) }

// New makes a heap. It reserves address space, and takes memory only as objects need it.
func New(config Config) (*Heap, error) {
	h, err := gc.New(config.core())
	return (*Heap)(h), err
}

// Close gives back all of the heap's memory, once each thread is parked or in a call that may
// collect. Any use afterwards gets ErrClosed.
func (h *Heap) Close() error { return h.orCallbackFault(h.core().Close()) }

// DroppedHeaps counts the heaps that became unreachable without Close, and whose memory therefore
// went back only when Go's collector found them.
func DroppedHeaps() int64 { return gc.Dropped() }

// orCallbackFault adds to err the panic of a callback that nobody has been told of yet.
func (h *Heap) orCallbackFault(err error) error {
	if fault := h.core().TakeCallbackFault(); fault != nil {
		return errors.Join(err, fault)
	}
	return err
}

// Run performs one operation.
func (h *Heap) Run(op stats.Operation) error {
	if op >= stats.Operations {
		return mistake(ErrBadIndex, "operation %d: they are numbered 0 to %d", op, stats.Operations-1)
	}
	return h.orCallbackFault(h.core().Collect(op, false))
}

// Collect collects generation 0, 1 or 2 and those younger, or with -1 all of them. A collection of
// everything also compacts or grows where the policy would.
func (h *Heap) Collect(generation int) error {
	op, err := operationFor(generation)
	if err != nil {
		return err
	}
	return h.orCallbackFault(h.core().Collect(op, true))
}

func operationFor(generation int) (stats.Operation, error) {
	switch generation {
	case 0:
		return stats.OpNursery, nil
	case 1:
		return stats.OpAging, nil
	case 2, -1:
		return stats.OpFull, nil
	}
	return 0, mistake(ErrBadIndex, "generation %d: there are 0, 1 and 2, and -1 means all", generation)
}

// SetLimit changes the limit. Lowering it collects, compacts and gives pages back. It fails, and
// changes nothing, with ErrAboveCeiling or ErrBelowLive.
func (h *Heap) SetLimit(limit stats.Bytes) error { return h.orCallbackFault(h.core().SetLimit(limit)) }

// Ceiling gives the highest limit that the heap can have.
func (h *Heap) Ceiling() stats.Bytes { return h.core().Ceiling() }

// Threads describes each thread's allocation. A running thread is counted up to its last buffer.
func (h *Heap) Threads() ([]stats.Thread, error) { return h.core().Threads() }

// Pins describes the pin queue of the last collection.
func (h *Heap) Pins() (stats.Pins, error) { return h.core().PinStats() }

// ResetPins empties what Pins reports, until the next collection. It unpins nothing.
func (h *Heap) ResetPins() error { return h.core().ResetPinStats() }

// Room says how full each space is. Threads' allocation buffers count as occupied.
func (h *Heap) Room() (stats.Room, error) { return h.core().Room() }

// Stats gives the parts that flags ask for. It waits for no thread and no collection, so it may be
// called from anywhere. For a closed heap it gives the final counters together with ErrClosed.
func (h *Heap) Stats(flags stats.Flags) (stats.Heap, error) { return h.core().Stats(flags) }

// Subscribe calls notify at the end of each pause, until cancel. Subscribers are called in the
// order of subscription, without allocating, while the threads are still stopped: notify must be
// quick, and may call nothing on the heap but Stats and cancel.
func (h *Heap) Subscribe(notify func(stats.Event)) (cancel func(), err error) {
	// Within a callback the list cannot change, so the flag is what ends the calls.
	var cancelled atomic.Bool
	remove, err := h.core().Subscribe(func(e stats.Event) {
		if !cancelled.Load() {
			notify(e)
		}
	})
	return func() { cancelled.Store(true); remove() }, err
}

// Verify checks the whole heap, and names the first invariant that it finds broken.
func (h *Heap) Verify() error { return h.core().Verify() }
