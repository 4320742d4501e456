package gc

import (
	"slices"
	"sync/atomic"

	"github.com/tenure/tenure/internal/cputime"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// Zone is a thread's allocation buffer: zeroed memory from Here up to End.
type Zone struct {
	Here, End, Start addr
	Size             size
}

// Thread is one goroutine's access to a heap. Its fields belong to that goroutine while it runs,
// and to the holder of the world lock while it is stopped.
type Thread struct {
	Zone
	Memory object.Memory
	Cards  space.Cards
	// The barrier is for values less than StoreSpan above FirstRef: the young ones, which lie below
	// YoungEnd, or all references while there is a Log. RefSpan covers all of them always.
	StoreSpan, YoungEnd, RefSpan value
	Log                          *uint64 // the first word of log, or nil
	NurseryStart                 addr
	NurserySpan                  size
	Specials                     *[SpecialCount]value

	Context, Spare ref
	// Epoch counts pauses, so that a cache of addresses can tell when it is stale.
	Epoch uint64
	// FinalizersDue is set by a collection that leaves the finalizer queue non-empty.
	FinalizersDue bool

	// Unaided is set before Attach, for a thread that may not keep the rules of cycles: see barrier.go.
	Unaided bool

	// DefersRefusals gives ErrFinalizersDue in place of a refusal, while finalizers are due.
	DefersRefusals bool
	// isFinalizing says that it is working through the queue of finalizers, or has been told to.
	isFinalizing bool
	graces       int // that it has had: see maxGraces
	waivers      int // that it has left: see WaiveMargin

	state atomic.Uint32
	heap  *Heap
	id    int
	name  string

	// Zone.End falls short of bufferEnd when an allocation must take the slow path to be watched.
	bufferEnd  addr
	nextBuffer size
	donor      ref       // the large object that the allocation under way replaces
	carved     span      // the offsets of its part that a recast object starts with
	adopt      func(ref) // if set, is given the donor's replacement before anything can look for its contents
	claim      int       // the buffer's index in the heap's claims
	lane       int       // its part of the nursery

	retired      size // bytes allocated outside the current buffer; written under the world lock
	atCollection size // retired, at the last collection
	promoted     bool

	nextSample  size // the allocation that passes this total is reported to the observer
	untilStress int
	untilFault  int

	roots        []value
	cleanRoots   int // no root below it is young
	markedRoots  int // a cycle has marked those below it, or else they are above cleanRoots
	changedRoots int // what cleanRoots was before the last young collection
	frames       []Frame

	log         []uint64
	interrupted func() bool // set by Cooperate

	// Meter is set while the heap has a Timekeeper, and changes only while the thread is parked.
	Meter *cputime.Meter

	// Runtime belongs to package profile. The heap only carries it.
	Runtime any

	_ [64]byte // keeps two threads' zones off one cache line
}

// Attach makes t a new, parked thread of the heap.
func (h *Heap) Attach(t *Thread, name string) error {
	if err := h.lock(); err != nil {
		return err
	}
	defer h.leave()
	if h.world.closed {
		return ErrClosed
	}
	if len(h.world.threads) > 0 && !h.shared {
		if err := h.stopThreads(nil); err != nil {
			return err
		}
		h.shared = true
	}
	h.attach(t, name)
	return nil
}

// Spawn is Attach for a caller that is a running thread. May collect.
func (t *Thread) Spawn(child *Thread, name string) error {
	return t.exclusively(func() error {
		t.heap.shared = true
		t.heap.attach(child, name)
		return nil
	})
}

func (h *Heap) attach(t *Thread, name string) {
	w, s := &h.world, h.spaces
	if w.parkings == nil {
		w.parkings = make(chan struct{}, 1)
	}
	w.lastID++
	h.policy.rested = false
	t.heap, t.id, t.name = h, w.lastID, name
	t.Memory, t.Cards, t.Specials = h.mem, s.Cards, &h.kit.specials
	t.YoungEnd, t.RefSpan = value(s.Young.Hi), object.FirstImmediate-object.FirstRef
	t.NurseryStart, t.NurserySpan = s.Nursery.Lo, s.Nursery.Range.Size()
	if t.setBarrier(); t.Unaided {
		t.markUnaided()
	}
	t.nextBuffer, t.untilStress = firstBuffer, h.config.StressEvery
	t.state.Store(threadParked)
	t.scheduleSample()
	if w.threads = append(w.threads, t); h.timekeeper != nil {
		h.timekeeper.Attached(t)
	}
}

// Close ends t, whether it is parked or running. Its roots and contexts are roots no more.
func (t *Thread) Close() error {
	if !t.IsParked() {
		t.Park()
	}
	h := t.heap
	h.world.Lock()
	defer h.leave()
	if t.state.Or(threadClosed)&threadClosed != 0 {
		return ErrClosed
	}
	if h.timekeeper != nil {
		h.timekeeper.Detached(t)
	}
	t.retireBuffer()
	t.emptyLog()
	t.markAided()
	t.SwitchContext(0)
	t.SetSpare(0)
	t.roots, h.policy.rested = nil, false
	h.world.threads = slices.DeleteFunc(h.world.threads, func(other *Thread) bool { return other == t })
	return nil
}

// Heap gives the heap that t works on.
func (t *Thread) Heap() *Heap { return t.heap }

// ID gives the number of t within its heap, from 1.
func (t *Thread) ID() int { return t.id }

// Allocated gives the bytes that t has allocated.
func (t *Thread) Allocated() size { return t.retired + t.Here - t.Start }

// describe reads the zone only if it may: a running thread is counted as of its last buffer.
func (t *Thread) describe(parked bool) stats.Thread {
	total := t.retired
	if parked {
		total = t.Allocated()
	}
	return stats.Thread{
		ID: t.id, Name: t.name, Parked: parked, Promoted: t.promoted,
		Allocated: stats.Bytes(total), SinceCollection: stats.Bytes(total - t.atCollection),
	}
}

// Threads describes each thread, without waiting for any. Stats then counts the buffers of the parked ones.
func (h *Heap) Threads() (threads []stats.Thread, err error) {
	err = h.locked(func() {
		h.world.stopped = true // so that leave takes the requests back
		allocated := h.allocated
		for _, t := range h.world.threads {
			described := t.describe(t.state.Or(threadStop)&threadParked != 0)
			threads, allocated = append(threads, described), allocated+size(described.Allocated)-t.retired
		}
		h.seenAllocated = max(h.seenAllocated, allocated)
	})
	return threads, err
}

// PushRoot keeps v on t's stack of roots, and gives its index. It never collects.
func (t *Thread) PushRoot(v value) int {
	t.roots = append(t.roots, v)
	return len(t.roots) - 1
}

// Root gives the root at index i.
func (t *Thread) Root(i int) value { return t.roots[i] }

// SetRoot changes the root at index i.
func (t *Thread) SetRoot(i int, v value) {
	t.roots[i] = v
	t.cleanRoots = min(t.cleanRoots, i)
}

// RootCount gives the height of t's stack of roots.
func (t *Thread) RootCount() int { return len(t.roots) }

// TruncateRoots drops the roots from index n up.
func (t *Thread) TruncateRoots(n int) {
	t.roots = t.roots[:n]
	t.cleanRoots = min(t.cleanRoots, n)
}

// FitRoots gives the stack of roots room for n more, and not for very many beyond those.
func (t *Thread) FitRoots(n int) {
	if need := len(t.roots) + n; cap(t.roots) < need || cap(t.roots) > 2*need+512 {
		t.roots = append(make([]value, 0, need), t.roots...)
	}
}

// PopRoot drops the last root, and gives it.
func (t *Thread) PopRoot() value {
	v := t.roots[len(t.roots)-1]
	t.TruncateRoots(len(t.roots) - 1)
	return v
}

// keeping runs f, which may collect, and gives obj's reference afterwards.
func (t *Thread) keeping(obj ref, f func() error) (ref, error) {
	t.PushRoot(value(obj))
	err := f()
	return ref(t.PopRoot()), err
}
