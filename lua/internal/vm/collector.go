package vm

import (
	"math/bits"

	"github.com/tenure/tenure/stats"
)

// collector is how the script has set the collector up.
type collector struct {
	// Pause and StepMultiplier are kept for collectgarbage to give back. They change nothing.
	Pause, StepMultiplier int

	stopped, incremental bool
	finalizing, closing  bool
	lastingShapes        int
	lateModes
}

// InFinalizer reports whether a finalizer is running, during which collectgarbage does nothing.
func (s Collector) InFinalizer() bool { return s.finalizing }

// IsStopped reports whether automatic collection is stopped.
func (s Collector) IsStopped() bool { return s.stopped }

// SetStopped stops or restarts automatic collection. May collect.
func (s Collector) SetStopped(stopped bool) {
	s.stopped = stopped
	s.collecting(func() error { return s.t.SetPaused(stopped) })
}

// IsIncremental reports whether the mode is incremental, in which only full collections finalize.
func (s Collector) IsIncremental() bool { return s.incremental }

// SetIncremental changes the mode. May collect.
func (s Collector) SetIncremental(incremental bool) {
	s.incremental = incremental
	s.collecting(func() error { return s.t.SetYoungFinalization(!incremental) })
}

// Occupied gives the bytes of all objects. May collect.
func (s Collector) Occupied() stats.Bytes { return s.occupied() }

func (s Collector) occupied(keep ...*Value) (n stats.Bytes) {
	s.collecting(func() (err error) {
		n, err = s.t.Occupied()
		return err
	}, keep...)
	return n
}

// May collect.
func (s Collector) room() (room stats.Room) {
	s.collecting(func() (err error) {
		room, err = s.t.Room()
		return err
	})
	return room
}

func (s Collector) countFullCollections() int64 {
	heap, _ := s.t.Heap().Stats(stats.WantCounts) // the heap is open, since the state is running
	return heap.Counts.Generations[2]
}

// The steps of a collection that a script asks for. What a young one copies, the script has paid for
// in making it. A full one also takes a step for each four bytes that stay, counted coarsely: the exact
// number depends on when stacks were shrunk and weak tables cleared.
const (
	youngCollectionCost = 1 << 10
	fullCollectionCost  = 1 << 15
	leastCountedHeap    = stats.MiB
)

// CollectAll performs a full collection, and runs the finalizers. May collect.
func (s Collector) CollectAll() {
	s.Burn(fullCollectionCost)
	s.Debug().dropDecoded()
	s.Tables().applyLateModes()
	s.collecting(s.t.CollectAll)
	if live := s.Occupied(); live >= leastCountedHeap {
		s.Burn(1 << (bits.Len64(uint64(live)) - 1) / 4)
	}
	s.RunFinalizers()
}

// CollectYoung collects both young spaces, and runs the finalizers. May collect.
func (s Collector) CollectYoung() {
	s.Burn(youngCollectionCost)
	s.Tables().considerLateModes()
	s.collecting(func() error { return s.t.Collect(stats.OpToTenured) })
	s.RunFinalizers()
}

// afterCollections does the chores that follow a collection, once it is safe to. May collect.
func (s Collector) afterCollections() {
	if s.decoded.charge > 0 && s.decoded.epoch != s.epoch {
		s.Debug().dropDecoded()
	}
	if s.searchEpoch != s.epoch && !s.stopped {
		s.Tables().considerLateModes()
	}
}

// RunFinalizers runs those that are due, unless one is running. Their errors become warnings.
// May collect.
func (s Collector) RunFinalizers() {
	if s.finalizing || !s.t.FinalizersDue() {
		return
	}
	mask, hookPC := s.hookMask, s.hookPC
	s.finalizing = true
	defer func() { s.finalizing, s.hookMask, s.hookPC = false, mask, hookPC }()
	s.ensure(NativeSlots)
	s.hookMask = 0
	for s.Try(nil, s.callFinalizers) != nil {
		s.warnOfFinalizer()
	}
}

func (s Collector) callFinalizers() {
	for s.t.FinalizersDue() {
		obj := s.t.NextFinalizable().Value()
		if handler := s.Metamethod(obj, EventGC); handler != Nil {
			s.Push(handler)
			s.Push(obj)
			s.callFromGo(1, 0, thenFinalizer)
		}
	}
}

// warnOfFinalizer pops the error of one.
func (s Collector) warnOfFinalizer() {
	message := "error object is not a string"
	if v := s.Pop(); s.IsString(v) {
		message = s.Excerpt(v)
	}
	if s.Warn != nil {
		s.Warn([]byte("error in __gc ("+message+")"), false)
	}
}

// Shutdown closes the main coroutine's pending variables, and runs every finalizer. It drops all
// frames, so a native function must not return after it. May collect.
func (s Collector) Shutdown() {
	s.Coroutines().closeEverything(Nil, false)
	s.closing = true
	s.t.QueueAllFinalizers()
	s.RunFinalizers()
}
