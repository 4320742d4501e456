package scenarios

import (
	"errors"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

func allocate4MiB(b *tenure.Budget) error {
	h, err := tenure.New(tenure.Config{Limit: 16 * tenure.MiB, Budget: b})
	if err != nil {
		return err
	}
	defer func() { _ = h.Close() }()
	return must(h.NewThread("main")).Do(func(s tenure.Scope) error { _, err := s.NewSized(blob, 4<<20); return err })
}

func TestBudgetReclaimsFromARefusedHeap(t *testing.T) {
	b := must(tenure.NewBudget(32 * tenure.MiB))
	_, greedy := safeHeap(t, tenure.Config{Limit: 64 * tenure.MiB, Budget: b})
	_ = greedy.Do(func(s tenure.Scope) error { return fill(s, 1000) })
	// The greedy heap is idle now, and holds nothing but garbage.
	if err := allocate4MiB(b); err != nil {
		t.Error(err)
	}
	if err := b.Resize(8 * tenure.MiB); err != nil {
		t.Error(err)
	}
}

func TestBudgetReclaimsAfterARelease(t *testing.T) {
	b := must(tenure.NewBudget(32 * tenure.MiB))
	h, cache := safeHeap(t, tenure.Config{Limit: 64 * tenure.MiB, Budget: b})
	var kept tenure.Handle
	check(cache.Do(func(s tenure.Scope) error { kept = s.Keep(must(s.NewSized(blob, 28<<20)), "all"); return nil }))
	collections := func() int64 { return must(h.Stats(stats.WantCounts)).Counts.Generations[2] }
	if allocate4MiB(b) == nil {
		t.Fatal("the budget should be spent")
	}
	before := collections()
	if _ = allocate4MiB(b); collections() != before {
		t.Error("an untouched heap was compacted again")
	}
	check(cache.Do(func(s tenure.Scope) error { kept.Release(s); return nil }))
	if err := allocate4MiB(b); err != nil {
		t.Error(err)
	}
}

func TestRequestAboveTheLimitBlamesTheLimit(t *testing.T) {
	b := must(tenure.NewBudget(32 * tenure.MiB))
	_, other := safeHeap(t, tenure.Config{Limit: 32 * tenure.MiB, Budget: b})
	check(other.Do(func(s tenure.Scope) error { s.Keep(must(s.NewSized(blob, 20<<20)), "all"); return nil }))
	_, th := safeHeap(t, tenure.Config{Limit: 16 * tenure.MiB, Budget: b})
	err := th.Do(func(s tenure.Scope) error { _, err := s.NewSized(blob, 1<<30); return err })
	if r, ok := errors.AsType[*stats.Refusal](err); !ok || r.Bound != stats.BoundLimit {
		t.Errorf("1 GiB under a limit of 16 MiB: %v", err)
	}
}
