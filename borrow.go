package tenure

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Do runs f in a new scope, on a thread that it borrows from the heap, and returns as Thread.Do does.
// Any number of goroutines may call it at once, and f may call it again. The thread is parked between
// its calls, so f holds up no collection while it blocks or calls the Heap, and any call may collect.
// Within Thread.Do it is a second thread, and belongs in Scope.Park.
func (h *Heap) Do(f func(Scope) error) error {
	if err := h.core().RefuseCallback(); err != nil {
		return err
	}
	idle, habit := h.idleThreads(), habits.Get().(*shelfHabit)
	defer habits.Put(habit)
	t, err := idle.takeOrMake(h, habit)
	if err != nil {
		return err
	}
	defer func() {
		if !idle.put(t, habit) {
			t.closeBorrowed()
		}
	}()
	s, err := t.startBorrowed()
	if err != nil {
		return err
	}
	return t.run(s, f)
}

// startBorrowed waits out any other call, which can only be a mistake with an earlier borrower's scope.
func (t *Thread) startBorrowed() (Scope, error) {
	t.holdAnyway()
	defer t.release()
	if t.halted != nil {
		return Scope{}, t.halted
	}
	return t.open(), nil
}

func (t *Thread) closeBorrowed() {
	t.holdAnyway()
	defer t.release()
	_ = t.core.Close() // it fails only if the heap has closed it
}

// idleThreads has a few shelves for each processor, with room for one thread on each. A thread that finds
// none empty is closed. Unlike a sync.Pool it always finds a thread if there is one, so a program with
// one goroutine uses one thread, and allocates the same in each run.
type idleThreads struct {
	shelves []shelf
	_       [64]byte
	// making lets the goroutines that pile up during a collection reuse each other's threads.
	making sync.Mutex
}

type shelf struct {
	thread atomic.Pointer[Thread]
	_      [56]byte
}

const shelvesPerProcessor = 2

// shelfHabit is the shelf to try first. The pool gives each processor the habit that it had last, so
// each settles on a shelf and a thread of its own.
type shelfHabit struct{ first int }

var habits = sync.Pool{New: func() any { return new(shelfHabit) }}

func (h *Heap) idleThreads() *idleThreads {
	place := h.core().IdleThreads()
	if place.Load() == nil {
		place.CompareAndSwap(nil, &idleThreads{shelves: make([]shelf, shelvesPerProcessor*runtime.GOMAXPROCS(0))})
	}
	return place.Load().(*idleThreads)
}

// search tries each shelf until one will do, and makes that the habit.
func (idle *idleThreads) search(habit *shelfHabit, try func(*shelf) bool) bool {
	if habit.first < len(idle.shelves) && try(&idle.shelves[habit.first]) {
		return true
	}
	for i := range idle.shelves {
		if try(&idle.shelves[i]) {
			habit.first = i
			return true
		}
	}
	return false
}

func (idle *idleThreads) take(habit *shelfHabit) (t *Thread) {
	idle.search(habit, func(s *shelf) bool {
		if s.thread.Load() != nil {
			t = s.thread.Swap(nil)
		}
		return t != nil
	})
	return t
}

func (idle *idleThreads) put(t *Thread, habit *shelfHabit) bool {
	return idle.search(habit, func(s *shelf) bool { return s.thread.Load() == nil && s.thread.CompareAndSwap(nil, t) })
}

func (idle *idleThreads) takeOrMake(h *Heap, habit *shelfHabit) (*Thread, error) {
	if t := idle.take(habit); t != nil {
		return t, nil
	}
	idle.making.Lock()
	defer idle.making.Unlock()
	if t := idle.take(habit); t != nil {
		return t, nil
	}
	return h.attach("Heap.Do", true)
}
