package gc

import (
	"errors"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

var (
	slotsType = object.MustRegister(object.Spec{Name: "test slots", Tail: object.SlotsTail})
	bytesType = object.MustRegister(object.Spec{Name: "test bytes", Tail: object.BytesTail})
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

// running gives a running thread on a new heap.
func running(t *testing.T, config Config) *Thread {
	h, thread := must(New(config)), new(Thread)
	check(h.Attach(thread, "test"))
	check(thread.Unpark())
	t.Cleanup(func() { _, _ = thread.Close(), h.Close() })
	return thread
}

func (t *Thread) newSlots(n int) ref { return must(t.Allocate(slotsType.Header().WithLength(n))) }

func TestPanicInCallbackLeavesTheHeapUsable(t *testing.T) {
	thread := running(t, Config{Limit: stats.MiB, Verify: true, NearLimit: func(stats.Refusal) stats.Bytes { panic("oops") }})
	if _, err := thread.Allocate(bytesType.Header().WithLength(2 << 20)); !errors.Is(err, stats.ErrOutOfMemory) {
		t.Fatalf("got %v, want a refusal", err)
	}
	if err := thread.heap.TakeCallbackFault(); !errors.Is(err, ErrCallback) {
		t.Errorf("got %v, want ErrCallback", err)
	}
	check(thread.heap.TakeCallbackFault())
	check(thread.Collect(stats.OpFull, false))
}

func TestCallbackCannotDeadlockItsHeap(t *testing.T) {
	thread := running(t, Config{Limit: stats.MiB})
	var fromCallback error
	must(thread.heap.Subscribe(func(stats.Event) { _, fromCallback = thread.heap.Room() }))
	check(thread.Collect(stats.OpNursery, false))
	if !errors.Is(fromCallback, ErrCallback) {
		t.Errorf("got %v, want ErrCallback", fromCallback)
	}
}

func deepIn(frames int, f func()) {
	if frames == 0 {
		f()
	} else {
		deepIn(frames-1, f)
	}
}

func TestCallbackIsKnownAtAnyDepthAndThroughAnotherHeaps(t *testing.T) {
	outer, inner := running(t, Config{Limit: stats.MiB}), running(t, Config{Limit: stats.MiB})
	var refusals []error
	must(outer.heap.Subscribe(func(stats.Event) { check(inner.Collect(stats.OpNursery, false)) }))
	must(inner.heap.Subscribe(func(stats.Event) {
		deepIn(5000, func() { refusals = append(refusals, outer.heap.RefuseCallback(), inner.heap.RefuseCallback()) })
	}))
	check(outer.Collect(stats.OpNursery, false))
	if len(refusals) != 2 || !errors.Is(refusals[0], ErrCallback) || !errors.Is(refusals[1], ErrCallback) {
		t.Errorf("got %v, want ErrCallback twice", refusals)
	}
}

func TestCallbackIsNotBlamedForAnotherHeaps(t *testing.T) {
	ours, theirs := running(t, Config{Limit: stats.MiB}), running(t, Config{Limit: stats.MiB})
	entered, asked, done := make(chan struct{}), make(chan error, 1), make(chan error)
	must(theirs.heap.Subscribe(func(stats.Event) {
		close(entered)
		if err := <-asked; err != nil {
			t.Errorf("another heap's callback got %v", err)
		}
	}))
	must(ours.heap.Subscribe(func(stats.Event) { asked <- theirs.heap.RefuseCallback() }))
	go func() { done <- theirs.Collect(stats.OpNursery, false) }()
	<-entered
	check(ours.Collect(stats.OpNursery, false))
	check(<-done)
}

func TestStackMarksTellNumbersApart(t *testing.T) {
	numbers := []uint64{1, 2, 3, 4, 5, 6, 1 << 40, 1<<64 - 1}
	for _, marked := range numbers {
		callMarked(marked, func() {
			for _, asked := range numbers {
				if got := stackIsMarked(asked); got != (asked == marked) {
					t.Errorf("within %d, %d gives %v", marked, asked, got)
				}
			}
		})
	}
}

func TestHeapCallGivesUpWhenACollectionWaitsForItsCaller(t *testing.T) {
	stalled := make(chan stats.Thread, 1000)
	thread := running(t, Config{Limit: stats.MiB, StallTime: 10 * time.Millisecond, Stalled: func(t stats.Thread, _ time.Duration) { stalled <- t }})
	other, done := new(Thread), make(chan error)
	check(thread.Spawn(other, "other"))
	go func() { done <- errors.Join(other.Unpark(), other.Collect(stats.OpNursery, false), other.Close()) }()
	if named := <-stalled; named.Name != "test" {
		t.Errorf("the diagnostic names %+v", named)
	}
	if _, err := thread.heap.Room(); !errors.Is(err, ErrStalled) {
		t.Errorf("got %v, want ErrStalled", err)
	}
	thread.Park()
	check(<-done)
	must(thread.heap.Room())
}

func TestLoanKeepsTheMappingPastClose(t *testing.T) {
	budget := must(NewBudget(64 * stats.MiB))
	thread := running(t, Config{Budget: budget})
	lent := thread.Memory.TailBytes(must(thread.Allocate(bytesType.Header().WithLength(8 << 20))))
	thread.Lend()
	thread.Park()
	check(thread.heap.Close())
	clear(lent)
	check(thread.EndLoan())
	if left := budget.Committed(); left != 0 {
		t.Errorf("%v are left after the loan", left)
	}
}
