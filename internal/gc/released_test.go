package gc

import (
	"testing"

	"github.com/tenure/tenure/stats"
)

// Nothing may read a page that has gone back. Only Windows enforces that, by ending these tests.

func TestAnImageOfCodeWithReleasedGaps(t *testing.T) {
	config := Config{Limit: 16 * stats.MiB}
	thread := running(t, config)
	for range 200 {
		thread.PushRoot(value(must(thread.AllocateIn(InCode, bytesType.Header().WithLength(8000)))))
	}
	last := ref(thread.PopRoot())
	copy(thread.Memory.TailBytes(last), "kept")
	thread.NewHandle(value(last), "")
	thread.TruncateRoots(0)
	image := must(thread.Image())
	if !thread.heap.spaces.Code.HasHoles() {
		t.Fatal("no gap was released")
	}
	copied := must(image.NewHeap(config, nil))
	if got := string(copied.mem.TailBytes(last)[:4]); got != "kept" {
		t.Errorf("the copy holds %q", got)
	}
	check(copied.Verify())
	check(copied.Close())
}

func TestACardScanThatNeedsIdlePagesKeepsTheCardsItIsReading(t *testing.T) {
	const wide = 20 << 20 / 8
	thread := running(t, Config{Limit: 30 * stats.MiB, Nursery: 256 * stats.KiB})
	s := thread.heap.spaces
	check(thread.SetPaused(true))
	list, shrunk := thread.rootList(slotsType, 0, 100_000), thread.rootList(slotsType, 0, wide)
	check(thread.Collect(stats.OpFull, false))
	v := thread.newBytes(8)
	thread.store(shrunk(), wide-1, v) // its deck stays dirty
	must(thread.Shorten(shrunk(), 1))
	for i := range 40 {
		v := thread.newBytes(2000)
		thread.store(list(), i*64, v)
	}
	limit, before := s.Account.Limit, s.Large.High
	s.Account.Limit = s.Account.Used + s.Account.Reserve
	check(thread.exclusively(func() error {
		thread.heap.beginPause(request{op: stats.OpToTenured})
		thread.heap.collectToTenured(true)
		if s.Account.Limit = limit; s.Large.High != before {
			t.Errorf("the large objects ended at %#x, and now at %#x", before, s.Large.High)
		}
		thread.heap.endPause()
		return nil
	}))
	check(thread.Verify())
}
