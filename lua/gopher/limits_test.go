package lua

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
)

func refusalIn(t *testing.T, err error) *stats.Refusal {
	t.Helper()
	refusal, ok := errors.AsType[*stats.Refusal](errorIn(t, err, "not enough memory"))
	if !ok {
		t.Fatalf("%v has no refusal", err)
	}
	return refusal
}

func TestPassingTheLimitIsAnErrorAndTheStateGoesOn(t *testing.T) {
	L := newState(t, 1)
	for _, source := range []string{
		"return string.rep('x', 2^30)",
		"local t = {} while true do t[#t + 1] = {} end",
		"local c = channel.make(1e4) while true do c:send(('x'):rep(1e4)) end",
	} {
		equal(t, refusalIn(t, L.DoString(source)).Limit, tenure.MiB)
		equal[LValue](t, run(t, L, "return pcall(function() "+source+" end)"), LFalse)
	}
}

func TestTablesThatGoBuildsCount(t *testing.T) {
	L := newState(t, 1)
	_ = refusalIn(t, protect(L, func() { flood(L.NewTable()) }))
	L.SetGlobal("t", flood(L.NewTable())) // with no call to fail, the next one does
	_ = refusalIn(t, L.DoString("return 1"))
	L.SetGlobal("t", LNil)
	shows(t, run(t, L, "return 1"), "1")
}

func TestTheLimitComesFromTheOptionOrTheVariableOrSetMx(t *testing.T) {
	limitOf := func(L *LState) stats.Bytes {
		defer L.Close()
		return refusalIn(t, L.DoString("return ('x'):rep(2^30)")).Limit
	}
	t.Setenv("TENURE_MAX_HEAP", "")
	equal(t, limitOf(NewState()), tenure.GiB)
	t.Setenv("TENURE_MAX_HEAP", "2M")
	equal(t, limitOf(NewState()), 2*tenure.MiB)
	equal(t, limitOf(newState(t, 3)), 3*tenure.MiB)
	L := NewState()
	L.SetMx(5)
	equal(t, limitOf(L), 5*tenure.MiB)
}

func TestSizesAreReadAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{"1572864", "1536k", "1.5M", "1.5Mi", "1.5MB", " 1.5 MiB\r"} {
		equal(t, bytesIn(text), 1.5*(1<<20))
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	for _, variable := range []string{"TENURE_MAX_HEAP", "TENURE_BUDGET"} {
		for _, text := range []string{"lots", "-1M", "0", "64", "1.2.3M", "64X", "99999999999T"} {
			t.Setenv(variable, text)
			L := NewState()
			L.SetGlobal("x", L.NewTable())
			failsWith(t, L.DoString("return 1"), variable+`="`+text+`" is not a size`)
			L.Close()
		}
		t.Setenv(variable, "")
	}
}

func TestTheBudgetBoundsAllStates(t *testing.T) {
	t.Setenv("TENURE_BUDGET", "6M")
	first, second := newState(t, 8), newState(t, 8)
	const hoard = "kept = ('x'):rep(3.5 * 2^20)"
	run(t, first, hoard)
	equal(t, refusalIn(t, second.DoString(hoard)).Bound, stats.BoundBudget)
	first.SetGlobal("kept", LNil)
	first.Close()
	run(t, second, hoard)
}

func TestAStateThatIsNeverClosedIsReleased(t *testing.T) {
	t.Setenv("TENURE_BUDGET", "7M")
	for range 8 {
		L := NewState(Options{MaxHeap: 4 * tenure.MiB})
		cycle := L.NewUserData()
		cycle.Value = L
		L.SetGlobal("cycle", cycle)
		run(t, L, "kept = ('x'):rep(2^21)")
	}
}

func TestAStateThatHandsOutTablesStaysWithinItsLimit(t *testing.T) {
	L := newState(t, 1)
	build := run(t, L, "return function() return {('x'):rep(200)} end")
	kept := run(t, L, "kept = {} return kept")
	for range 20_000 {
		if err := L.CallByParam(P{Fn: build, NRet: 1, Protect: true}); err != nil {
			t.Fatal(err)
		}
		L.Pop(1)
	}
	runtime.GC()
	equal(t, L.GetGlobal("kept"), kept)
}

func TestTheHeapCanBeInspectedFromAGoFunction(t *testing.T) {
	L := newState(t)
	L.Register("committed", func(L *LState) int {
		heap, err := L.Heap().Stats(stats.WantMemory)
		equal(t, err, nil)
		L.Push(LNumber(heap.Memory.Committed))
		return 1
	})
	equal[LValue](t, run(t, L, "local before = committed() kept = ('x'):rep(2^20) return committed() - before >= 2^20"), LTrue)
}

func TestSetMxStaysWithinTheOption(t *testing.T) {
	L := newState(t, 3)
	L.SetMx(1 << 50)
	equal(t, refusalIn(t, L.DoString("return ('x'):rep(2^30)")).Limit, 3*tenure.MiB)
}

func TestAnExplanationNamesTheGlobalAndItsLine(t *testing.T) {
	L := newState(t)
	running, err := profile.Start(L.Heap(), profile.Options{Exact: true})
	equal(t, err, nil)
	run(t, L, "hoard = {}\nfor i = 1, 200 do hoard[i] = ('x'):rep(1000) end")
	report, err := explain.Heap(t.Context(), L.Heap(), 16*tenure.MiB)
	if err != nil || !strings.Contains(report.String(), "hoard") || !strings.Contains(report.String(), "<string>:2") {
		t.Errorf("got %v, %v", report, err)
	}
	equal(t, running.Stop(), nil)
}
