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
