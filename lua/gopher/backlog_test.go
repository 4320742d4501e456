package lua

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tenure/tenure"
)

const floodItems = 1500

// flood appends more than a MiB.
func flood(tb *LTable) *LTable {
	for i := range floodItems {
		tb.Append(LString(strconv.Itoa(i+1) + strings.Repeat(" ", 1000)))
	}
	return tb
}

// overfull gives a state that has less room than its table t needs, and a higher ceiling.
func overfull(t *testing.T) (*LState, *LTable) {
	L := NewState(Options{MaxHeap: 4 * tenure.MiB})
	t.Cleanup(L.Close)
	L.SetMx(1)
	tb := flood(run(t, L, "t = {kept = 1, changed = 2, removed = 3} return t").(*LTable))
	tb.RawSetString("changed", LString("new"))
	tb.RawSetString("removed", LNil)
	tb.RawSet(LTrue, L.NewTable())
	tb.Insert(1, LString("0"))
	tb.Remove(-1)
	return L, tb
}

func checkWhole(t *testing.T, tb *LTable) {
	t.Helper()
	shows(t, []any{tb.Len(), tb.RawGetString("kept"), tb.RawGetString("changed"), tb.RawGetString("removed"), tb.RawGet(LTrue).Type()}, "[1500 1 new nil table]")
	pairs := 0
	tb.ForEach(func(k, v LValue) {
		if n, ok := k.(LNumber); ok {
			equal(t, LVAsNumber(v), n-1)
		}
		equal(t, tb.RawGet(k), v)
		pairs++
	})
	equal(t, pairs, floodItems+3)
}

func TestAStorePastTheLimitWaitsForRoom(t *testing.T) {
	L, tb := overfull(t)
	for range 2 {
		checkWhole(t, tb)
		_ = refusalIn(t, L.DoString("return 1"))
	}
	L.SetMx(4)
	shows(t, run(t, L, "return #t .. t.changed .. t[1500] + 0"), "1500new1499")
	checkWhole(t, tb)
}

func TestAStorePastTheLimitOutlastsClose(t *testing.T) {
	L, tb := overfull(t)
	L.Close()
	checkWhole(t, tb)
}

func TestStoresWaitForATableOnlyWhileItLives(t *testing.T) {
	L, _ := overfull(t)
	_ = refusalIn(t, L.DoString("return 1"))
	L.SetGlobal("t", LNil)
	L.SetGlobal("later", LTrue)
	shows(t, run(t, L, "return later"), "true")
}

func TestAnUpvaluePastTheLimitWaitsForRoom(t *testing.T) {
	L := newState(t, 1)
	get := run(t, L, "local v return function() return v end").(*LFunction)
	L.SetUpvalue(get, 1, flood(L.NewTable()))
	equal(t, get.Upvalues[0].Value().(*LTable).Len(), floodItems)
	_ = refusalIn(t, L.CallByParam(P{Fn: get, Protect: true}))
	L.SetUpvalue(get, 1, LTrue)
	shows(t, L.callOne(get), "true")
}
