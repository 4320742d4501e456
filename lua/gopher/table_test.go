package lua

import (
	"runtime"
	"strconv"
	"sync"
	"testing"
)

func TestAnObjectIsOnePointerThroughCollectionsAndClose(t *testing.T) {
	L := newState(t)
	built, ud := &LTable{}, L.NewUserData()
	built.RawSetString("self", built)
	built.RawSet(ud, LTrue)
	L.SetGlobal("built", built)
	made := run(t, L, "made = {built.self, next(built, 'self'), print} return made").(*LTable)
	function := made.RawGetInt(3)
	run(t, L, "for i = 1, 2e4 do local _ = {i} end collectgarbage()")
	for range 2 {
		equal[LValue](t, L.GetGlobal("made"), made)
		equal[LValue](t, made.RawGetInt(1), built)
		equal[LValue](t, made.RawGetInt(2), ud)
		equal(t, L.GetGlobal("print"), function)
		L.Close()
	}
}

func TestResultsOfAnySizeAreReadAfterClose(t *testing.T) {
	for _, n := range []int{3, 40_000} {
		L := newState(t, 16)
		equal(t, L.DoString("local t = {} for i = 1, "+strconv.Itoa(n)+" do t[i] = {id = 'n' .. i} end return t"), nil)
		L.Close()
		result := L.Get(-1).(*LTable)
		result.RawSetString("seen", LTrue)
		equal(t, result.Len(), n)
		shows(t, L.GetField(result.RawGetInt(n), "id"), "n"+strconv.Itoa(n))
		failsWith(t, L.DoString("return 1"), "closed")

		next := newState(t, 16)
		next.SetGlobal("t", result)
		shows(t, run(t, next, "return t.seen and t[2].id"), "n2")
	}
}

func TestClosedStatesDoNotSeeEachOthersLibraries(t *testing.T) {
	first, second, third := newState(t), newState(t), newState(t)
	run(t, third, "math.pi = 3")
	floor := second.GetField(second.GetGlobal("math"), "floor")
	pis := []LValue{}
	for _, L := range []*LState{first, second, third, newState(t)} {
		L.Close()
		pis = append(pis, L.GetField(L.GetGlobal("math"), "pi"))
		L.SetField(L.GetGlobal("math"), "pi", LFalse)
	}
	shows(t, pis, "[3.141592653589793 3.141592653589793 3 3.141592653589793]")
	equal(t, second.GetField(second.GetGlobal("math"), "floor"), floor)
}

func TestATableCannotBeInTwoStates(t *testing.T) {
	first, second, shared := newState(t), newState(t), &LTable{}
	first.SetGlobal("t", shared)
	failsWith(t, protect(second, func() { second.SetGlobal("t", shared) }), "cannot be in two states")
	failsWith(t, protect(second, func() { second.SetGlobal("f", run(t, first, "return function() end")) }), "cannot enter another")
	shows(t, run(t, first, "t.x = 1 return t.x"), "1")
}

// readOften reads enough for a table to get a view.
func readOften(tb *LTable, key string) (v LValue) {
	for range 8 * readsBeforeView {
		v = tb.RawGetString(key)
	}
	return v
}

func TestAViewEndsWithEveryKindOfChange(t *testing.T) {
	L := newState(t)
	tb := run(t, L, "t = {1, n = 0, child = {}} return t").(*LTable)
	L.Register("read", func(L *LState) int { L.Push(readOften(tb, "n")); return 1 })
	for i, change := range []func(){
		func() { tb.RawSetString("n", LNumber(1)) },
		func() { L.SetTable(tb, LString("n"), LNumber(2)) },
		func() { run(t, L, "t.n = 3") },
		func() { shows(t, run(t, L, "read() t.n = 4 return read()"), "4") },
		func() { run(t, L, "coroutine.wrap(function() read() t.n = 5 end)()") },
		func() { L.Close(); tb.RawSetString("n", LNumber(6)) },
	} {
		readOften(tb, "n")
		equal(t, tb.view.Load() != nil, true)
		change()
		equal[LValue](t, tb.RawGetString("n"), LNumber(i+1))
	}
}

func TestATraversalMayRemoveKeys(t *testing.T) {
	L := newState(t)
	for _, tb := range []*LTable{{}, run(t, L, "return {}").(*LTable)} {
		for _, traverse := range []func(visit func(k, v LValue)){tb.ForEach, func(visit func(k, v LValue)) {
			for k, v := tb.Next(LNil); k != LNil; k, v = tb.Next(k) {
				visit(k, v)
			}
		}} {
			for i := range 40 {
				tb.Append(LTrue)
				tb.RawSetString("k"+strconv.Itoa(i), LTrue)
			}
			visits := 0
			traverse(func(k, _ LValue) {
				visits++
				tb.RawSet(k, LNil)
				readOften(tb, "k0")
			})
			shows(t, []any{visits, pairsOf(tb)}, "[80 []]")
		}
	}
}

func TestGoroutinesReadOneTableAtOnce(t *testing.T) {
	tb := run(t, newState(t), "return {name = 'x', {}}").(*LTable)
	first := tb.RawGetInt(1)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			shows(t, readOften(tb, "name"), "x")
			equal(t, len(pairsOf(tb)), 2)
			equal(t, tb.RawGetInt(1), first)
		})
	}
	group.Wait()
}

func TestMaxNPassesOverHoles(t *testing.T) {
	L := newState(t)
	tb := run(t, L, "return {1, [1000] = 1, [2^40] = 1, [-5] = 1, x = 1}").(*LTable)
	equal(t, tb.MaxN(), 1000)
	readOften(tb, "x")
	equal(t, tb.MaxN(), 1000)
	L.Close()
	equal(t, tb.MaxN(), 1000)
}

func TestAUserdataThatItsMetatableHoldsIsOneObject(t *testing.T) {
	L := newState(t)
	ud, meta := L.NewUserData(), L.NewTable()
	ud.Metatable = meta
	meta.RawSetString("owner", ud)
	L.SetGlobal("ud", ud)
	equal[LValue](t, run(t, L, "return rawequal(ud, getmetatable(ud).owner)"), LTrue)
}

func TestAListThatIsReadInOrderShowsEachChange(t *testing.T) {
	L := newState(t)
	tb := run(t, L, "t = {0.5, -1, 2^40, 4, 5, 'six', 7, 8, 9, 10, 11, 12} return t").(*LTable)
	items := func(n int) (all []LValue) {
		for i := range n {
			all = append(all, tb.RawGetInt(i+1))
		}
		return all
	}
	before := items(13)
	L.Register("second", func(L *LState) int { L.Push(items(2)[1]); return 1 })
	run(t, L, "for i = 1, 20 do t[2] = i + 0.5 assert(second() == i + 0.5) end t[2] = 2")
	items(1)
	tb.RawSetInt(3, LNumber(3))
	shows(t, tb.RawGetInt(3), "3")
	items(1)
	tb.Remove(2)
	shows(t, tb.RawGetInt(2), "3")
	items(1)
	L.Close()
	tb.RawSetInt(2, LTrue)
	for other := newState(t); other.m.version.Load() < 100; other.SetGlobal("t", tb) {
		other.G.Global.ForEach(func(_, _ LValue) {})
		shows(t, tb.RawGetInt(2), "true")
	}
	runtime.GC()
	shows(t, before, "[0.5 -1 1099511627776 4 5 six 7 8 9 10 11 12 nil]")
	equal[LValue](t, before[1], LNumber(-1))
}
