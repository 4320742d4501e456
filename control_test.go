package tenure_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

// guest is a heap with one thread and one list of blobs.
type guest struct {
	*tenure.Heap
	thread *tenure.Thread
	list   tenure.Handle
}

func newGuest(t *testing.T, config tenure.Config) *guest {
	g := &guest{Heap: newHeap(t, config)}
	g.thread = must(g.NewThread("guest"))
	check(g.thread.Do(func(s tenure.Scope) error { g.list = s.Keep(tenure.Value{}, "list"); return nil }))
	return g
}

// keep adds n bytes to the list, a KiB at a time.
func (g *guest) keep(n stats.Bytes) (err error) {
	for ; n > 0 && err == nil; n -= tenure.KiB {
		err = g.thread.Do(func(s tenure.Scope) error {
			blob, err := s.NewSized(blobType, 1024-32-8)
			if err != nil {
				return err
			}
			cell, err := s.New(cellType)
			if err == nil {
				cell.Set(item, blob)
				cell.Set(next, g.list.Get(s))
				g.list.Set(s, cell)
			}
			return err
		})
	}
	return err
}

func (g *guest) drop() {
	check(g.thread.Do(func(s tenure.Scope) error { g.list.Set(s, tenure.Value{}); return nil }))
}

func (g *guest) memory() stats.Memory { return must(g.Stats(stats.WantMemory)).Memory }

func boundOf(t *testing.T, err error) stats.Bound {
	t.Helper()
	refusal, ok := errors.AsType[*stats.Refusal](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	return refusal.Bound
}

func TestCollectCountsGenerationsAndStatsHonoursFlags(t *testing.T) {
	g := newGuest(t, verified)
	check(g.keep(10 * tenure.KiB))
	for _, generation := range []int{0, 1, 1, 2, -1, -1} {
		check(g.Collect(generation))
	}
	counts, memory := must(g.Stats(stats.WantCounts)), must(g.Stats(stats.WantMemory))
	if c := counts.Counts; c.Explicit != 6 || c.Generations != [3]int64{1, 2, 3} || counts.Memory != (stats.Memory{}) {
		t.Errorf("got %+v", counts)
	}
	const kept = 10 * tenure.KiB
	if m := memory.Memory; m.Generations != [3]stats.Bytes{0, 0, kept} || m.Promoted != [2]stats.Bytes{kept, kept} || m.Allocated != kept ||
		m.Reserved != must(verified.Reserved()) || m.Committed < kept || memory.Counts != (stats.Counts{}) {
		t.Errorf("got %+v", memory)
	}
}

func TestThreadsReportTheirOwnAllocation(t *testing.T) {
	g := newGuest(t, verified)
	waster := must(g.NewThread("waster"))
	waste := func(s tenure.Scope) error { return errorOf(s.NewSized(blobType, 56)) }
	check(errors.Join(g.keep(tenure.KiB), waster.Do(waste), g.Collect(0), waster.Do(waste)))
	want := [2]stats.Thread{
		{ID: 1, Name: "guest", Allocated: 1024, Promoted: true, Parked: true},
		{ID: 2, Name: "waster", Allocated: 128, SinceCollection: 64, Parked: true},
	}
	if got := must(g.Threads()); [2]stats.Thread(got) != want {
		t.Errorf("got %+v", got)
	}
}

func TestSetLimit(t *testing.T) {
	g := newGuest(t, tenure.Config{Limit: 16 * tenure.MiB, Ceiling: 32 * tenure.MiB})
	expectError(t, "above the ceiling", g.SetLimit(g.Ceiling()+1), tenure.ErrAboveCeiling)
	expectError(t, "20 MiB in 16", g.keep(20*tenure.MiB), tenure.ErrOutOfMemory)
	check(errors.Join(g.SetLimit(g.Ceiling()), g.keep(8*tenure.MiB)))
	g.drop()
	check(g.keep(2 * tenure.MiB))
	err := g.SetLimit(tenure.MiB)
	if !errors.Is(err, tenure.ErrBelowLive) || !strings.Contains(err.Error(), "limit 1.0 MiB, live 2.0 MiB") || g.memory().Limit != 32*tenure.MiB {
		t.Errorf("got %v, and a limit of %v", err, g.memory().Limit)
	}
	if check(g.SetLimit(3 * tenure.MiB)); g.memory().Committed > 3*tenure.MiB {
		t.Errorf("%v are committed", g.memory().Committed)
	}
	expectError(t, "4 MiB in 3", g.keep(2*tenure.MiB), tenure.ErrOutOfMemory)
	check(g.Verify())
}

func TestNearLimitRaisesTheLimitUpToTheCeiling(t *testing.T) {
	g := newGuest(t, tenure.Config{Limit: tenure.MiB, Ceiling: 6 * tenure.MiB, NearLimit: func(r stats.Refusal) stats.Bytes { return 2 * r.Limit }})
	if check(g.keep(3 * tenure.MiB)); g.memory().Limit != 4*tenure.MiB {
		t.Errorf("the limit is %v", g.memory().Limit)
	}
	if boundOf(t, g.keep(4*tenure.MiB)) != stats.BoundLimit || g.memory().Limit != 6*tenure.MiB {
		t.Errorf("the limit is %v", g.memory().Limit)
	}
}

func TestBudgetCollectsIdleHeapsAndThenRefusesTheAsker(t *testing.T) {
	budget := must(tenure.NewBudget(16 * tenure.MiB))
	config := tenure.Config{Limit: 64 * tenure.MiB, Budget: budget}
	idle, busy, capped := newGuest(t, config), newGuest(t, config), newGuest(t, tenure.Config{Limit: tenure.MiB, Budget: budget})
	if bound := boundOf(t, capped.keep(2*tenure.MiB)); bound != stats.BoundLimit {
		t.Errorf("the %v struck", bound)
	}
	check(idle.keep(9 * tenure.MiB))
	idle.drop()
	check(busy.keep(9 * tenure.MiB))
	if left := idle.memory().Committed; left > tenure.MiB {
		t.Errorf("the idle heap still has %v", left)
	}
	if bound := boundOf(t, busy.keep(9*tenure.MiB)); bound != stats.BoundBudget {
		t.Errorf("the %v struck", bound)
	}
	if sum := idle.memory().Committed + busy.memory().Committed + capped.memory().Committed; budget.Committed() != sum || sum > budget.Size() {
		t.Errorf("the heaps have %v, and the budget counts %v", sum, budget.Committed())
	}
	expectError(t, "shrinking", budget.Resize(4*tenure.MiB), tenure.ErrBelowLive)
	check(errors.Join(budget.Resize(32*tenure.MiB), busy.keep(9*tenure.MiB)))
	busy.drop()
	if check(budget.Resize(4 * tenure.MiB)); budget.Committed() > budget.Size() {
		t.Errorf("%v are committed", budget.Committed())
	}
}

func TestOfEqualHeapsTheOldestGivesWayFirst(t *testing.T) {
	budget := must(tenure.NewBudget(64 * tenure.MiB))
	var guests []*guest
	for range 12 {
		g := newGuest(t, tenure.Config{Limit: 2 * tenure.MiB, Budget: budget})
		check(g.keep(600 * tenure.KiB))
		g.drop()
		guests = append(guests, g)
	}
	for i, g := range guests[:4] {
		before := g.memory().Committed
		if check(budget.Resize(budget.Committed() - 1)); g.memory().Committed >= before {
			t.Fatalf("heap %d kept its %v", i, before)
		}
	}
}

func TestBudgetCountsReusesAndTrimsItsPool(t *testing.T) {
	budget := must(tenure.NewBudget(8 * tenure.MiB))
	serve := func(heaps int) {
		var open []*guest
		for range heaps {
			g := newGuest(t, tenure.Config{Limit: 2 * tenure.MiB, Budget: budget, Verify: true})
			check(g.keep(300 * tenure.KiB))
			open = append(open, g)
		}
		// The first is pooled last and so reused first. Later ones, in a tighter budget, may have had smaller nurseries.
		for _, g := range slices.Backward(open) {
			check(g.Close())
		}
	}
	serve(6)
	pooled := budget.Committed()
	if serve(1); pooled < 6*300*tenure.KiB || budget.Committed() > pooled {
		t.Errorf("the pool went from %v to %v", pooled, budget.Committed())
	}
	check(newGuest(t, tenure.Config{Budget: budget}).keep(6 * tenure.MiB))
}

func TestHeapsRaceForABudgetAndStayWithinIt(t *testing.T) {
	budget := must(tenure.NewBudget(12 * tenure.MiB))
	var group sync.WaitGroup
	for range 4 {
		g := newGuest(t, tenure.Config{Limit: 64 * tenure.MiB, Budget: budget, Verify: true})
		must(g.Subscribe(func(stats.Event) {
			if n := budget.Committed(); n > budget.Size() {
				t.Errorf("%v are committed", n)
			}
		}))
		group.Go(func() {
			for range 3 {
				expectError(t, "a greedy heap", g.keep(16*tenure.MiB), tenure.ErrOutOfMemory)
				g.drop()
			}
		})
	}
	group.Wait()
}

// inOwnProcess reports whether the test is in a process of its own, and otherwise runs it in one.
func inOwnProcess(t *testing.T) bool {
	if os.Getenv("TENURE_OWN_PROCESS") != "" {
		return true
	}
	args := append(strings.Fields(os.Getenv("TENURE_TEST_EMULATOR")), must(os.Executable()), "-test.run", "^"+t.Name()+"$")
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = append(cmd.Environ(), "TENURE_OWN_PROCESS=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

func TestStartupLimitsTakeEffectOnce(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	expectError(t, "a tiny segment", tenure.SetStartupLimits(1, 0), tenure.ErrBadConfig)
	check(tenure.SetStartupLimits(8*tenure.MiB, 64*tenure.KiB))
	expectError(t, "a second call", tenure.SetStartupLimits(0, tenure.MiB), tenure.ErrAlreadySet)
	g := newGuest(t, tenure.Config{Nursery: 4 * tenure.MiB})
	check(g.keep(7 * tenure.MiB))
	if size, full := must(g.Room()).Nursery.Size, must(g.Stats(stats.WantCounts)).Counts.Operations[stats.OpGrow]; size != 64*tenure.KiB || full != 0 {
		t.Errorf("the nursery has %v, and the heap grew %d times within one segment", size, full)
	}
}

func TestTheSmallestHeapHoldsDataAndCollects(t *testing.T) {
	const limit = 256 * tenure.KiB
	g := newGuest(t, tenure.Config{Limit: limit, Verify: true})
	for range 20 {
		check(g.keep(limit / 3))
		g.drop()
	}
	expectError(t, "filling", g.keep(limit), tenure.ErrOutOfMemory)
	if peak := g.memory().PeakCommitted; peak > limit {
		t.Errorf("the peak was %v", peak)
	}
}
