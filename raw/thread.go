package raw

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Thread is one goroutine's access to a heap. It is running or parked. Only a running thread may
// touch the heap, and a collection waits for every running thread to reach a safepoint: a call that
// may collect. So a thread polls in long loops, and parks before it blocks.
type Thread struct{ core gc.Thread }

func newThread() *Thread { return &Thread{gc.Thread{Unaided: true}} }

// NewThread makes a parked thread. The name is for diagnostics. A goroutine that has a running
// thread on the heap calls Spawn instead.
func NewThread(h *tenure.Heap, name string) (*Thread, error) {
	t := newThread()
	if err := (*gc.Heap)(h).Attach(&t.core, name); err != nil {
		return nil, err
	}
	return t, nil
}

// Spawn makes another, parked, thread on t's heap. May collect.
func (t *Thread) Spawn(name string) (*Thread, error) {
	child := newThread()
	if err := t.core.Spawn(&child.core, name); err != nil {
		return nil, err
	}
	return child, nil
}

// Close ends the thread, whether it is running or parked.
func (t *Thread) Close() error { return t.core.Close() }

// Heap gives the thread's heap.
func (t *Thread) Heap() *tenure.Heap { return (*tenure.Heap)(t.core.Heap()) }

// Park stops a running thread: it holds up no collection, and must not touch the heap.
func (t *Thread) Park() { t.core.Park() }

// Unpark starts a parked thread. It fails, and leaves it parked, if the heap is closed. May collect.
func (t *Thread) Unpark() error { return t.core.Unpark() }

// Poll is a safepoint that costs one atomic load. It reports whether Interrupt has been called since
// the last Poll. After ErrClosed, here or from any other call, the heap's memory is gone. May collect.
func (t *Thread) Poll() (interrupted bool, err error) { return t.core.Poll() }

// Interrupt makes the thread's next Poll report true. Any goroutine may call it.
func (t *Thread) Interrupt() { t.core.Interrupt() }

// Publish must come between filling a new object and storing it where another thread may read it
// without synchronising. It costs nothing on amd64.
func (t *Thread) Publish() { t.core.Publish() }

// Epoch changes with every pause. A cache of bare references is good while it stays the same.
func (t *Thread) Epoch() uint64 { return t.core.Epoch }

// Collect performs one operation. May collect.
func (t *Thread) Collect(op stats.Operation) error { return t.core.Collect(op, false) }

// CollectAll performs a full collection, which compacts or grows if the policy would. May collect.
func (t *Thread) CollectAll() error { return t.core.Collect(stats.OpFull, true) }

// SetPaused stops or restarts automatic collection. While it is stopped a full nursery overflows
// into tenured, and only the limit and explicit requests collect. May collect.
func (t *Thread) SetPaused(paused bool) error { return t.core.SetPaused(paused) }

// SetLimit is Heap.SetLimit for a running thread. May collect.
func (t *Thread) SetLimit(limit stats.Bytes) error { return t.core.SetLimit(limit) }

// Charge counts Go memory against the heap's limit, until Uncharge. It fails like an allocation.
// May collect.
func (t *Thread) Charge(n stats.Bytes) error { return t.core.Charge(object.Size(max(n, 0))) }

// Uncharge takes back a charge. May collect.
func (t *Thread) Uncharge(n stats.Bytes) error { return t.core.Uncharge(object.Size(max(n, 0))) }

// Allocated gives the bytes that the thread has allocated.
func (t *Thread) Allocated() stats.Bytes { return stats.Bytes(t.core.Allocated()) }

// Occupied gives the bytes of all objects, counting the dead that are not yet collected.
// May collect.
func (t *Thread) Occupied() (stats.Bytes, error) { return t.core.Occupied() }

// Room is Heap.Room for a running thread. May collect.
func (t *Thread) Room() (stats.Room, error) { return t.core.Room() }

// Verify is Heap.Verify for a running thread. May collect.
func (t *Thread) Verify() error { return t.core.Verify() }

// FailAllocation makes the thread's nth allocation from now fail as if at the limit, for testing a
// runtime's error paths. Zero cancels that.
func (t *Thread) FailAllocation(n int) { t.core.FailAllocation(n) }
