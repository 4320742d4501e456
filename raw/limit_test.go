package raw_test

import (
	"errors"
	"os"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// extend adds objects with one link each to a list, until it has added n bytes or is refused.
func (r *runner) extend(list raw.Root, b raw.Blueprint, n stats.Bytes) error {
	for ; n > 0; n -= stats.Bytes(b.Size()) {
		link, err := r.New(b)
		if err != nil {
			return err
		}
		r.Init(link, slotsTail, r.Root(list))
		r.SetRoot(list, link.Value())
	}
	return nil
}

func TestSeventyPercentOfTheLimitCanLive(t *testing.T) {
	page := stats.Bytes(os.Getpagesize())
	for _, config := range []tenure.Config{
		{Limit: max(tenure.MiB, 64*page)}, {Limit: max(tenure.MiB, 128*page), Ceiling: 4 * tenure.GiB}, {Limit: 16 * tenure.MiB},
	} {
		limit := config.Limit
		for _, length := range []int{1, 100, 5000} {
			r := run(t, config)
			b := slots.WithLength(length)
			err := r.extend(r.PushRoot(raw.Nil), b, limit*7/10)
			for i := 0; i < 64 && err == nil; i++ {
				err = r.extend(r.PushRoot(raw.Nil), b, limit/32)
				r.PopRoot()
			}
			if peak := r.counters().Memory.PeakCommitted; err != nil || peak > limit {
				t.Errorf("limit %v, %d slots: %v, with a peak of %v", limit, length, err, peak)
			}
		}
	}
}

func TestAPeakOwesNothingToTheMappingsLastHeap(t *testing.T) {
	const ceiling = 4 * tenure.GiB
	first := run(t, tenure.Config{Ceiling: ceiling})
	first.Park()
	if err := first.Heap().Close(); err != nil {
		t.Fatal(err)
	}
	if peak := run(t, tenure.Config{Limit: 2 * tenure.MiB, Ceiling: ceiling}).counters().Memory.PeakCommitted; peak > 2*tenure.MiB {
		t.Errorf("a new heap's peak is %v", peak)
	}
}

func TestRefusalHasFiguresAndLeavesAReserve(t *testing.T) {
	const limit = 4 * tenure.MiB
	r := run(t, tenure.Config{Limit: limit, Verify: true})
	list := r.PushRoot(raw.Nil)
	for range 3 {
		refusal, ok := errors.AsType[*stats.Refusal](r.extend(list, slots.WithLength(6), limit))
		if !ok || refusal.Bound != stats.BoundLimit || refusal.Requested != 64 || refusal.Limit != limit || refusal.Live < limit*7/10 {
			t.Fatalf("got %+v", refusal)
		}
		if err := r.extend(list, slots.WithLength(6), 8*tenure.KiB); err != nil {
			t.Errorf("the error path has no room: %v", err)
		}
		r.SetRoot(list, raw.Nil)
	}
	for _, length := range []int{-1, 1 << 30, 1 << 40} {
		if _, err := r.New(slots.WithLength(length)); !errors.Is(err, tenure.ErrOutOfMemory) {
			t.Errorf("a length of %d gave %v", length, err)
		}
	}
	if s := r.counters(); s.Counts.Refusals != 6 || s.Memory.PeakCommitted > limit {
		t.Errorf("got %+v", s)
	}
}

func TestFragmentedHeapTakesLargerObjects(t *testing.T) {
	const limit = 16 * tenure.MiB
	for _, length := range []int{50, 100_000} {
		r := run(t, tenure.Config{Limit: limit})
		list := r.PushRoot(raw.Nil)
		if err := r.extend(list, slots.WithLength(2), limit); !errors.Is(err, tenure.ErrOutOfMemory) {
			t.Fatal(err)
		}
		for link := r.Root(list); link != raw.Nil; link = r.Load(link.Ref(), slotsTail) {
			if dropped := r.Load(link.Ref(), slotsTail); dropped != raw.Nil {
				r.Store(link.Ref(), slotsTail, r.Load(dropped.Ref(), slotsTail))
			}
		}
		err := r.extend(list, slots.WithLength(length), limit*3/10)
		if peak := r.counters().Memory.PeakCommitted; err != nil || peak > limit {
			t.Errorf("%d slots: %v, with a peak of %v", length, err, peak)
		}
		check(r.Verify())
	}
}

func TestFailAllocationFailsOnlyThatOne(t *testing.T) {
	r := run(t, verified)
	r.FailAllocation(3)
	for i := 1; i <= 5; i++ {
		if _, err := r.New(cell); errors.Is(err, tenure.ErrOutOfMemory) != (i == 3) {
			t.Errorf("allocation %d gave %v", i, err)
		}
	}
}
