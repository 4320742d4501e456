package tenure_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

// caught gives the error that f panics with.
func caught(f func()) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = p.(error)
		}
	}()
	f()
	return nil
}

func expectError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestEachMistakeInAScopePanicsWithItsError(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: tenure.MiB, Verify: true})
	thread, sibling, stranger := must(heap.NewThread("a")), must(heap.NewThread("b")), must(newHeap(t, tenure.Config{}).NewThread("c"))
	var siblings, strangers, ended tenure.Value
	var strangersHandle tenure.Handle
	var strangersPin tenure.Pin
	var endedScope tenure.Scope
	check(sibling.Do(func(s tenure.Scope) error { siblings = must(s.New(cellType)); return nil }))
	check(stranger.Do(func(s tenure.Scope) error {
		strangers = must(s.New(cellType))
		strangersHandle, strangersPin = s.Keep(strangers, ""), strangers.Pin()
		return nil
	}))
	check(thread.Do(func(s tenure.Scope) error { ended, endedScope = must(s.New(cellType)), s; return nil }))

	check(thread.Do(func(s tenure.Scope) error {
		cell, array, blob := must(s.New(cellType)), must(s.NewSized(arrayType, 2)), must(s.NewSized(blobType, 4))
		interned, table := must(s.Intern("fixed")), must(s.NewMap())
		released, unpinned, charge, words := s.Keep(cell, ""), cell.Pin(), must(s.Charge(100, "")), s.NewRange(stats.PinOther, 1)
		released.Release(s)
		unpinned.Unpin(s)
		check(charge.Release(s))
		words.Release(s)
		s.Keep(cell, "takes a released handle's place")
		cell.Pin()
		var inner tenure.Value
		check(s.Do(func(s tenure.Scope) error { inner = must(s.New(cellType)); return nil }))

		for want, mistakes := range map[error][]func(){
			tenure.ErrScopeClosed: {
				func() { ended.Get(item) }, func() { inner.Kind() }, func() { cell.Set(item, inner) },
				func() { _, _ = endedScope.New(cellType) }, func() { _ = tenure.Scope{}.Poll() },
				func() { _, _ = s.Eval(func(tenure.Scope) (tenure.Value, error) { return inner, nil }) },
			},
			tenure.ErrForeignHeap: {
				func() { cell.Set(item, strangers) }, func() { strangersHandle.Get(s) }, func() { strangersPin.Unpin(s) },
				func() { _ = table.Set(strangers, cell) }, func() { _ = table.Set(cell, strangers) }, func() { _, _ = s.NewWeak(strangers) },
			},
			tenure.ErrForeignThread: {func() { array.SetAt(0, siblings) }, func() { cell.Equal(siblings) }},
			tenure.ErrParked: {
				func() { _ = s.Park(func() error { cell.Get(item); return nil }) },
				func() { _ = s.Park(func() error { return s.Park(nil) }) },
			},
			tenure.ErrWrongType: {
				func() { array.Get(item) }, func() { array.SetWord(hits, 1) }, func() { cell.Get(tenure.Slot{}) },
				func() { tenure.Value{}.Get(item) }, func() { tenure.Int(1).Len() }, func() { cell.Int() },
				func() { tenure.Int(1).Float() }, func() { tenure.Float(1).Bool() }, func() { cell.Map() }, func() { cell.Host() },
				func() { blob.At(0) }, func() { array.CopyIn([]byte("x"), 0) }, func() { cell.Text() }, func() { cell.Len() },
				func() { cellType.Slot("hits") }, func() { _, _ = s.NewSized(cellType, 1) }, func() { _, _ = s.New(nil) },
				func() { _, _ = s.New(new(tenure.Type)) }, func() { _, _ = s.New(table.Value().Type()) },
				func() { table.Value().Type().Word("count") }, func() { table.Value().At(0) }, func() { tenure.Map{}.Len() },
				func() { _ = table.Set(tenure.Value{}, cell) }, func() { array.SetWeakness(tenure.WeakKeys) },
				func() { blob.SetWeakness(tenure.WeakValues) }, func() { _, _ = array.ReadFrom(strings.NewReader("x")) },
			},
			tenure.ErrBadIndex: {
				func() { array.At(2) }, func() { array.SetAt(-1, cell) }, func() { blob.CopyIn([]byte("xy"), 3) },
				func() { blob.CopyOut(nil, 5) }, func() { _, _ = s.NewSized(blobType, -1) }, func() { _, _ = s.NewSized(pairsType, 3) },
				func() { _, _ = s.Charge(-1, "") }, func() { _, _ = s.NewHost(nil, 0, -1) }, func() { _ = s.Collect(3) },
				func() { s.NewRange(stats.PinExplicit, 1) }, func() { s.NewRange(stats.PinStack, 1).SetWord(s, 1, 0) },
				func() { array.SetWeakness(1) }, func() { _ = table.Reserve(-1) },
			},
			tenure.ErrReleased: {
				func() { released.Get(s) }, func() { released.Set(s, cell) }, func() { released.Release(s) },
				func() { tenure.Handle{}.Get(s) }, func() { _ = charge.Release(s) }, func() { words.Set(s, 0, cell) },
				func() { tenure.Range{}.Release(s) },
			},
			tenure.ErrImmutable: {func() { interned.CopyIn([]byte("x"), 0) }, func() { _, _ = interned.ReadFrom(strings.NewReader("x")) }},
			tenure.ErrNotPinned: {func() { unpinned.Unpin(s) }, func() { unpinned.Pointer(s) }, func() { tenure.Pin{}.Unpin(s) }},
			tenure.ErrNoFrame:   {func() { s.PopFrame() }, func() { s.SetLine(1) }},
		} {
			for i, mistake := range mistakes {
				expectError(t, fmt.Sprint("mistake ", i), caught(mistake), want)
				check(s.Collect(i % 3))
			}
		}
		expectError(t, "Do in a scope", thread.Do(nil), tenure.ErrThreadBusy)
		expectError(t, "Close in a scope", thread.Close(), tenure.ErrThreadBusy)
		return nil
	}))
}

func TestMistakesOutsideAScopeAreErrors(t *testing.T) {
	heap := must(tenure.New(tenure.Config{}))
	thread, closed := must(heap.NewThread("open")), must(heap.NewThread("closed"))
	check(closed.Close())
	expectError(t, "a closed thread", closed.Do(nil), tenure.ErrClosed)
	expectError(t, "a zero thread", new(tenure.Thread).Do(nil), tenure.ErrClosed)
	expectError(t, "generation 3", heap.Collect(3), tenure.ErrBadIndex)
	expectError(t, "operation 6", heap.Run(stats.Operations), tenure.ErrBadIndex)
	for _, spec := range []tenure.TypeSpec{{}, {Name: "tenure.Map"}, {Name: "twice", Slots: []string{"a", "a"}}} {
		expectError(t, spec.Name, errorOf(tenure.NewType(spec)), tenure.ErrBadConfig)
	}
	for _, config := range []tenure.Config{{Limit: -1}, {Limit: 1}, {Nursery: 1}, {Ceiling: 1 << 50}} {
		expectError(t, "New", errorOf(tenure.New(config)), tenure.ErrBadConfig)
	}

	check(heap.Close())
	for i, err := range []error{
		heap.Close(), heap.Collect(0), heap.Run(stats.OpFull), heap.SetLimit(tenure.MiB), heap.Verify(), heap.ResetPins(),
		errorOf(heap.Room()), errorOf(heap.Pins()), errorOf(heap.Threads()), errorOf(heap.Stats(0)),
		errorOf(heap.NewThread("")), errorOf(heap.Subscribe(nil)), thread.Do(nil), thread.Close(),
	} {
		expectError(t, fmt.Sprint("call ", i, " after Close"), err, tenure.ErrClosed)
	}
}

func TestCloseUnderAScopeEndsItWithAnError(t *testing.T) {
	for name, meetClose := range map[string]func(*tenure.Heap, tenure.Scope) error{
		"parked": func(heap *tenure.Heap, s tenure.Scope) error { return s.Park(heap.Close) },
		"allocating": func(heap *tenure.Heap, s tenure.Scope) (err error) {
			go func() { check(heap.Close()) }()
			for err == nil {
				err = s.Do(func(s tenure.Scope) error { return errorOf(s.New(cellType)) })
			}
			return err
		},
	} {
		heap := must(tenure.New(tenure.Config{}))
		err := must(heap.NewThread(name)).Do(func(s tenure.Scope) error {
			blob := must(s.NewSized(blobType, 8<<20))
			expectError(t, name, meetClose(heap, s), tenure.ErrClosed)
			t.Errorf("%s: read %d bytes of a closed heap", name, len(blob.Bytes()))
			return nil
		})
		expectError(t, name, err, tenure.ErrClosed)
	}
}

func TestHeapCallFromOwnScopeNamesTheThread(t *testing.T) {
	heap := newHeap(t, tenure.Config{StallTime: 10 * time.Millisecond})
	check(must(heap.NewThread("sleeper")).Do(func(s tenure.Scope) error {
		for _, err := range []error{heap.Collect(0), heap.Close(), errorOf(heap.NewThread(""))} {
			if !errors.Is(err, tenure.ErrStalled) || !strings.Contains(err.Error(), "sleeper") {
				t.Errorf("got %v", err)
			}
		}
		return s.Park(func() error { return heap.Collect(0) })
	}))
}

func TestCallbacksCannotBreakTheHeap(t *testing.T) {
	heap := newHeap(t, tenure.Config{Verify: true})
	thread, idle := must(heap.NewThread("busy")), must(heap.NewThread("idle"))
	var cell tenure.Value
	var cancel func()
	calls := 0
	cancel = must(heap.Subscribe(func(stats.Event) {
		calls++
		cancel()
		must(heap.Stats(stats.WantCounts))
		for _, err := range []error{heap.Collect(0), heap.Close(), idle.Do(nil), idle.Close(), errorOf(heap.NewThread(""))} {
			expectError(t, "calling back", err, tenure.ErrCallback)
		}
		cell.Get(item)
	}))
	err := thread.Do(func(s tenure.Scope) error {
		cell = must(s.New(cellType))
		return s.Collect(0)
	})
	expectError(t, "a panic in a subscriber", err, tenure.ErrCallback)
	if check(heap.Collect(2)); calls != 1 {
		t.Errorf("the subscriber was called %d times", calls)
	}
}

func TestSharingAScopeBetweenGoroutinesCorruptsNothing(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: 4 * tenure.MiB, StressEvery: 50, Verify: true})
	thread := must(heap.NewThread("shared"))
	var busy atomic.Bool
	for deadline := time.Now().Add(20 * time.Second); !busy.Load() && time.Now().Before(deadline); {
		var group sync.WaitGroup
		check(thread.Do(func(s tenure.Scope) error {
			cell := must(s.New(cellType))
			meddle := func() {
				for range 2000 {
					err := caught(func() {
						_ = s.Do(func(s tenure.Scope) error {
							cell.Set(next, must(s.New(cellType)))
							return s.Park(func() error { return nil })
						})
					})
					if errors.Is(err, tenure.ErrThreadBusy) {
						busy.Store(true)
					} else if err != nil && !errors.Is(err, tenure.ErrScopeClosed) && !errors.Is(err, tenure.ErrParked) {
						t.Error(err)
					}
				}
			}
			group.Go(meddle)
			group.Go(func() {
				for range 200 {
					check(heap.Collect(0))
				}
			})
			meddle()
			return nil
		}))
		group.Wait()
		check(heap.Verify())
	}
	if !busy.Load() {
		t.Error("no call got ErrThreadBusy")
	}
}
