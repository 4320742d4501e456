package tenure

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// Heap is one guest's memory. Any goroutine may call its methods, except one whose own thread is
// running: most of them wait for every thread to stop.
type Heap gc.Heap

func (h *Heap) core() *gc.Heap { return (*gc.Heap)(h) }

// New makes a heap. It reserves address space, and takes memory only as objects need it.
func New(config Config) (*Heap, error) {
	h, err := gc.New(config.core())
	return (*Heap)(h), err
}

// Close gives back all of the heap's memory. Any use afterwards gets ErrClosed.
func (h *Heap) Close() error { return h.core().Close() }

// Run performs one of the six operations.
func (h *Heap) Run(op stats.Operation) error { return h.core().Collect(op, false) }

// Room says how full each space is. Threads' allocation buffers count as occupied.
func (h *Heap) Room() (stats.Room, error) { return h.core().Room() }

// Stats gives the parts that flags ask for. It waits for no thread and no collection, so it may be
// called from anywhere. For a closed heap it gives the final counters together with ErrClosed.
func (h *Heap) Stats(flags stats.Flags) (stats.Heap, error) { return h.core().Stats(flags) }

// Subscribe calls notify at the end of each collection, until cancel. Subscribers are called in the
// order of subscription, without allocating, while the threads are still stopped: notify must be
// quick, and may call nothing on the heap but Stats.
func (h *Heap) Subscribe(notify func(stats.Event)) (cancel func(), err error) {
	return h.core().Subscribe(notify)
}

// Verify checks the whole heap, and names the first invariant that it finds broken.
func (h *Heap) Verify() error { return h.core().Verify() }
