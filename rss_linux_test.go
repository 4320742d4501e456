//go:build !race

package tenure_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

func residentBytes() stats.Bytes {
	debug.FreeOSMemory()
	var size, resident int
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &resident))
	return stats.Bytes(resident * os.Getpagesize())
}

func TestLimitBoundsRealMemoryAndPagesGoBack(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	const limit, slack = 64 * tenure.MiB, 3 * tenure.MiB
	before, g := residentBytes(), newGuest(t, tenure.Config{Limit: limit})
	expectError(t, "filling", g.keep(limit), tenure.ErrOutOfMemory)
	if full := residentBytes() - before; full < limit*7/10 || full > g.memory().Committed+slack || g.memory().PeakCommitted > limit {
		t.Errorf("%v are resident, with %+v", full, g.memory())
	}
	g.drop()
	check(g.Collect(-1))
	if left := residentBytes() - before; left > limit/4 {
		t.Errorf("%v are resident in an empty heap", left)
	}
	check(g.Close())
	if left := residentBytes() - before; left > slack {
		t.Errorf("%v are resident after Close", left)
	}
}

func TestTenThousandHeapsLiveAtOnce(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	before := residentBytes()
	heaps, threads, texts := make([]*tenure.Heap, 10_000), make([]*tenure.Thread, 10_000), make([]tenure.Handle, 10_000)
	for i := range heaps {
		heaps[i] = must(tenure.New(tenure.Config{Limit: 4 * tenure.MiB}))
		threads[i] = must(heaps[i].NewThread("tenant"))
		check(threads[i].Do(func(s tenure.Scope) error {
			texts[i] = s.Keep(must(s.NewString(fmt.Sprint(i))), "")
			return s.Collect(0)
		}))
	}
	open := residentBytes() - before
	for i, heap := range heaps {
		check(threads[i].Do(func(s tenure.Scope) error {
			if got := texts[i].Get(s).Text(); got != fmt.Sprint(i) {
				t.Errorf("heap %d holds %q", i, got)
			}
			return nil
		}))
		check(heap.Close())
	}
	// The pool may keep 16 MiB for a moment.
	if left := residentBytes() - before; open > 10_000*64*tenure.KiB || left > 24*tenure.MiB {
		t.Errorf("%v were resident, and %v still are", open, left)
	}
}
