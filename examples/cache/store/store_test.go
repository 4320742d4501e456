package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func nothing(tenure.Value) error { return nil }

func newStore(t *testing.T, limit stats.Bytes) *Store {
	heap := must(tenure.New(tenure.Config{Limit: limit}))
	t.Cleanup(func() { must(0, heap.Close()) })
	return must(New(heap, limit))
}

func TestLiveDataStaysAtTwoThirdsOfTheLimit(t *testing.T) {
	for largest, limit := range map[int]stats.Bytes{100: 4 * tenure.MiB, 4000: 32 * tenure.MiB, 100_000: 32 * tenure.MiB} {
		c := newStore(t, limit)
		var group sync.WaitGroup
		for n := range 2 {
			group.Go(func() {
				random, puts := rand.New(rand.NewPCG(1, uint64(n))), int(limit)/(largest/2+100)
				for range puts {
					must(0, c.Put(fmt.Sprint(random.IntN(2*puts)), random.IntN(largest), nothing))
				}
			})
		}
		group.Wait()
		must(0, c.heap.Run(stats.OpCompact))
		live, refusals := must(c.heap.Room()).Occupied(), must(c.heap.Stats(stats.WantCounts)).Counts.Refusals
		if live < limit*65/100 || live > limit*70/100 || refusals > 0 {
			t.Errorf("values of up to %d bytes: %v live, %d refusals", largest, live, refusals)
		}
	}
}

func TestWhatIsReadStaysAndWhatIsReplacedEvictsNothing(t *testing.T) {
	c := newStore(t, 2*tenure.MiB)
	must(0, c.Put("unread", 1000, nothing))
	for range 5000 {
		must(0, c.Put("read", 1000, nothing))
	}
	if !must(c.Get("unread", nothing)) {
		t.Error("replacing one entry evicted another")
	}
	for i := range 5000 {
		if must(0, c.Put(fmt.Sprint(i), 1000, nothing)); !must(c.Get("read", nothing)) {
			t.Fatalf("an entry in use was evicted after %d others", i)
		}
	}
	if must(c.Get("unread", nothing)) {
		t.Error("an idle entry was not evicted")
	}
	if err := c.Put("huge", 1<<20, nothing); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
}
