package scenarios

import (
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func TestOnePinDoesNotHoldTheNurserysPages(t *testing.T) {
	h, th := rawHeap(t, tenure.Config{Limit: 256 * tenure.MiB})
	for range 2 << 20 {
		must(th.New(cells))
	}
	check(th.Collect(stats.OpNursery))
	for range 120_000 {
		must(th.New(cells))
	}
	th.Pin(must(th.New(blobs.WithLength(100))))
	if err := th.SetLimit(2 * tenure.MiB); err != nil {
		t.Errorf("%v; committed %v", err, must(h.Stats(stats.WantMemory)).Memory.Committed)
	}
}

func TestLargeObjectsFitWhereTheCeilingIsTwiceTheLimit(t *testing.T) {
	_, th := safeHeap(t, tenure.Config{Limit: 64 * tenure.MiB, Ceiling: 128 * tenure.MiB})
	check(th.Do(func(s tenure.Scope) error {
		all := must(s.NewSized(array, 52))
		for i := range 52 {
			check(s.Do(func(s tenure.Scope) error { all.SetAt(i, must(s.NewSized(blob, 1<<20))); return nil }))
		}
		for i := 0; i < 52; i++ {
			if i%10 != 1 {
				all.SetAt(i, tenure.Value{})
			}
		}
		if _, err := s.NewSized(blob, 16<<20); err != nil {
			t.Error(err)
		}
		return nil
	}))
}

func TestExtendedObjectFillsMostOfTheLimit(t *testing.T) {
	const limit = 16 * tenure.MiB
	h, th := rawHeap(t, tenure.Config{Limit: limit, Verify: true})
	list := th.PushRoot(must(th.New(arrays.WithLength(16))).Value())
	for n := 0; stats.Bytes(8*n) < limit*7/10; n++ {
		if obj := th.Root(list).Ref(); n == th.Length(obj) {
			th.SetRoot(list, must(th.Extend(obj, n+n/8, 2*n)).Value())
		}
		v := raw.Int(int64(n))
		if n%1000 == 0 {
			v = must(th.New(blobs.WithLength(n / 1000))).Value()
		}
		th.Store(th.Root(list).Ref(), tailAt.Plus(n), v)
	}
	check(th.Collect(stats.OpCompact))
	for n, v := range th.Slots(th.Root(list).Ref())[:limit*7/10/8] {
		if n%1000 == 0 && th.Length(v.Ref()) != n/1000 || n%1000 != 0 && v != raw.Int(int64(n)) {
			t.Fatalf("slot %d holds %#x", n, v)
		}
	}
	if peak := must(h.Stats(stats.WantMemory)).Memory.PeakCommitted; peak > limit {
		t.Errorf("the peak was %v", peak)
	}
}
