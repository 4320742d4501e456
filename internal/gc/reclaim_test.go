package gc

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/tenure/tenure/stats"
)

func TestRunningHeapsGiveWayToEachOther(t *testing.T) {
	const heaps = 32
	budget := must(NewBudget(heaps * stats.MiB))
	var group sync.WaitGroup
	for range heaps {
		group.Go(func() {
			thread := running(t, Config{Limit: 16 * stats.MiB, Budget: budget})
			defer thread.Park()
			kept := thread.rootList(slotsType, 0, 1000)
			for i := range 300_000 {
				obj, err := thread.Allocate(bytesType.Header().WithLength(100))
				if err != nil {
					t.Error(err)
					return
				}
				thread.store(kept(), i%1000, value(obj))
			}
		})
	}
	group.Wait()
}

func TestTheRefusalFallsOnTheHeapThatHoldsMoreThanItsShare(t *testing.T) {
	config := Config{Budget: must(NewBudget(32 * stats.MiB))}
	hog := running(t, config)
	var err error
	for err == nil {
		var obj ref
		obj, err = hog.Allocate(bytesType.Header().WithLength(1000))
		hog.PushRoot(value(obj))
	}
	if refusal, ok := errors.AsType[*stats.Refusal](err); !ok || refusal.Bound != stats.BoundBudget || refusal.Live < 32*stats.MiB/10*7 {
		t.Fatalf("the hog got %v", err)
	}
	hog.Park()
	for range 3 {
		small := running(t, config)
		for i := range 20_000 {
			if v := small.newBytes(100); i%10 == 0 {
				small.PushRoot(v)
			}
		}
		small.Park()
	}
}

func TestABudgetWaitsOnceForAHeapThatItsAskerIsRunning(t *testing.T) {
	config := Config{Budget: must(NewBudget(4 * stats.MiB))}
	held, asker := running(t, config), running(t, config)
	held.newBytes(2 << 20)
	for i := range 2 {
		start := time.Now()
		if _, err := asker.Allocate(bytesType.Header().WithLength(2 << 20)); !errors.Is(err, stats.ErrOutOfMemory) {
			t.Fatalf("got %v, want a refusal", err)
		}
		if i == 0 && time.Since(start) < givingWayTime || held.heap.ignoredAt != held.heap.world.safepoints+1 {
			t.Error("it did not wait, or would wait again")
		}
	}
	held.Park()
	asker.newBytes(2 << 20)
}
