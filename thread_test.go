package tenure_test

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

// collectGoUntil runs Go's collector until done.
func collectGoUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); runtime.GC() {
		if time.Since(start) > 20*time.Second {
			t.Fatal("still waiting until ", what)
		}
	}
}

func keptMap(heap *tenure.Heap) (m tenure.Handle) {
	check(heap.Do(func(s tenure.Scope) error { m = s.Keep(must(s.NewMap()).Value(), "shared"); return nil }))
	return m
}

func TestThousandsOfGoroutinesBorrowThreadsAndGiveThemBack(t *testing.T) {
	const goroutines, turns = 3000, 5
	heap := newHeap(t, tenure.Config{Limit: 32 * tenure.MiB, Nursery: 256 * tenure.KiB})
	shared := keptMap(heap)
	var inside, group sync.WaitGroup
	inside.Add(goroutines)
	for n := range goroutines {
		group.Go(func() {
			for turn := range turns {
				check(heap.Do(func(s tenure.Scope) error {
					key := must(s.NewString(fmt.Sprint(n, "/", turn)))
					if turn == 0 { // without parking
						inside.Done()
						inside.Wait()
					}
					must(s.NewSized(blobType, 500))
					return shared.Get(s).Map().Set(key, key)
				}))
			}
		})
	}
	group.Wait()
	check(heap.Do(func(s tenure.Scope) error {
		m := shared.Get(s).Map()
		for key, value := range m.Range {
			if got, _ := m.GetString(key.Text()); !got.Equal(value) || !key.Equal(value) {
				t.Errorf("%s has changed", key.Text())
			}
		}
		if idle := len(must(heap.Threads())); m.Len() != goroutines*turns || idle > 2*runtime.GOMAXPROCS(0) {
			t.Errorf("%d keys, and %d threads", m.Len(), idle)
		}
		return heap.Verify()
	}))
}

func TestOneGoroutineAlwaysBorrowsOneThread(t *testing.T) {
	heap := newHeap(t, tenure.Config{})
	for range 20 {
		check(heap.Do(func(s tenure.Scope) error { return errorOf(s.New(cellType)) }))
		runtime.GC()
	}
	if threads := must(heap.Threads()); len(threads) != 1 || threads[0].ID != 1 {
		t.Errorf("got %+v", threads)
	}
}

func TestBorrowedThreadsNestAndCallTheHeap(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: 4 * tenure.MiB, StressEvery: 3, Verify: true})
	var nest func(depth int) error
	nest = func(depth int) error {
		if depth == 0 {
			return must(heap.NewThread("innermost")).Do(func(s tenure.Scope) error { return s.Collect(2) })
		}
		return heap.Do(func(s tenure.Scope) error {
			text := must(s.NewString(fmt.Sprint(depth)))
			err := errors.Join(nest(depth-1), heap.Run(stats.OpCompact), s.Park(func() error { return heap.Collect(0) }))
			if text.Text() != fmt.Sprint(depth) {
				t.Errorf("%d became %q", depth, text.Text())
			}
			return err
		})
	}
	check(nest(40))
}

func TestMistakesWithBorrowedThreadsAreNamed(t *testing.T) {
	heap := newHeap(t, tenure.Config{Verify: true})
	var ended tenure.Value
	_ = caught(func() {
		_ = heap.Do(func(s tenure.Scope) error { ended = must(s.New(cellType)); panic(errors.New("oops")) })
	})
	err := heap.Do(func(s tenure.Scope) error {
		cell := must(s.New(cellType))
		expectError(t, "an earlier borrower's value", caught(func() { ended.Get(item) }), tenure.ErrScopeClosed)
		check(s.Park(func() error {
			expectError(t, "a value within Park", caught(func() { cell.Get(item) }), tenure.ErrParked)
			return nil
		}))
		check(heap.Do(func(inner tenure.Scope) error {
			expectError(t, "an outer value", caught(func() { inner.Keep(cell, "") }), tenure.ErrForeignThread)
			return nil
		}))
		cancel := must(heap.Subscribe(func(stats.Event) {
			expectError(t, "Do in a callback", heap.Do(nil), tenure.ErrCallback)
			expectError(t, "a value in a callback", caught(func() { cell.Get(item) }), tenure.ErrCallback)
		}))
		check(heap.Collect(0))
		cancel()
		check(heap.Close())
		t.Errorf("read %v from a closed heap", cell.Get(item).Kind())
		return nil
	})
	expectError(t, "Close under a scope", err, tenure.ErrClosed)
	for range 3 {
		expectError(t, "Do after Close", heap.Do(nil), tenure.ErrClosed)
	}
}

func TestHandleReadsFollowWritesAndMovesOnOtherThreads(t *testing.T) {
	heap := newHeap(t, tenure.Config{Verify: true})
	elsewhere := func(f func(tenure.Scope)) { check(heap.Do(func(s tenure.Scope) error { f(s); return nil })) }
	check(heap.Do(func(s tenure.Scope) error {
		handle := s.Keep(tenure.Value{}, "")
		for op := range stats.Operation(stats.Operations) {
			elsewhere(func(s tenure.Scope) { handle.Set(s, must(s.NewString(op.String()))) })
			before := handle.Get(s)
			if check(heap.Run(op)); before.Text() != op.String() || must(before.Identity()) != must(handle.Get(s).Identity()) {
				t.Errorf("the handle is stale after %v", op)
			}
		}
		elsewhere(handle.Release)
		expectError(t, "a released handle", caught(func() { handle.Get(s) }), tenure.ErrReleased)
		return nil
	}))
}

func TestDroppedThreadsAreClosed(t *testing.T) {
	heap := newHeap(t, tenure.Config{Verify: true})
	kept := must(heap.NewThread("kept"))
	pool := sync.Pool{New: func() any { return must(heap.NewThread("pooled")) }}
	for range 200 {
		thread := pool.New().(*tenure.Thread)
		check(thread.Do(func(s tenure.Scope) error { return errorOf(s.New(cellType)) }))
		pool.Put(thread)
	}
	collectGoUntil(t, "one thread is left", func() bool { return len(must(heap.Threads())) == 1 })
	check(kept.Do(func(s tenure.Scope) error { return s.Collect(2) }))
}

func TestDroppedHeapIsReleasedAndCounted(t *testing.T) {
	budget, before := must(tenure.NewBudget(16*tenure.MiB)), tenure.DroppedHeaps()
	keepCycle := func(s tenure.Scope) error {
		s.Keep(must(s.NewHost(s, tenure.MiB, 0)), "a cycle through Go's heap")
		return nil
	}
	check(must(must(tenure.New(tenure.Config{Budget: budget})).NewThread("careless")).Do(keepCycle))
	check(must(tenure.New(tenure.Config{Budget: budget})).Do(keepCycle))
	collectGoUntil(t, "both are released", func() bool { return budget.Committed() == 0 && tenure.DroppedHeaps() >= before+2 })
}

func BenchmarkLookUp(b *testing.B) {
	heap := must(tenure.New(tenure.Config{}))
	defer func() { check(heap.Close()) }()
	for name, newDo := range map[string]func() func(func(tenure.Scope) error) error{
		"Heap.Do":   func() func(func(tenure.Scope) error) error { return heap.Do },
		"Thread.Do": func() func(func(tenure.Scope) error) error { return must(heap.NewThread("own")).Do },
	} {
		b.Run(name, func(b *testing.B) {
			b.RunParallel(func(turns *testing.PB) {
				do, own := newDo(), keptMap(heap)
				check(do(func(s tenure.Scope) error { return own.Get(s).Map().Set(must(s.NewString("key")), tenure.Int(1)) }))
				lookUp := func(s tenure.Scope) error { own.Get(s).Map().GetString("key"); return nil }
				for turns.Next() {
					check(do(lookUp))
				}
			})
		})
	}
}
