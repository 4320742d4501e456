package lua

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

func newState(t *testing.T, limit ...int) *LState {
	L := NewState(Options{MaxHeap: tenure.MiB * stats.Bytes(append(limit, 4)[0])})
	t.Cleanup(L.Close)
	return L
}

// run gives a chunk's first result.
func run(t *testing.T, L *LState, source string) LValue {
	t.Helper()
	top := L.GetTop()
	if err := L.DoString(source); err != nil {
		t.Fatal(err)
	}
	defer L.SetTop(top)
	return L.Get(top + 1)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func shows(t *testing.T, got any, want string) {
	t.Helper()
	equal(t, fmt.Sprint(got), want)
}

func errorIn(t *testing.T, err error, want string) *ApiError {
	t.Helper()
	e, ok := errors.AsType[*ApiError](err)
	if !ok || !strings.Contains(e.Error(), want) {
		t.Fatalf("got %v, want an ApiError with %q", err, want)
	}
	return e
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	_ = errorIn(t, err, want)
}

func protect(L *LState, body func()) error {
	return L.CallByParam(P{Protect: true, Fn: L.NewFunction(func(*LState) int { body(); return 0 })})
}

func pairsOf(tb *LTable) (pairs []string) {
	tb.ForEach(func(k, v LValue) { pairs = append(pairs, k.String()+"="+v.String()) })
	return pairs
}

func TestTheStackOfAGoFunctionIsItsOwn(t *testing.T) {
	L := newState(t)
	L.Push(LString("below"))
	L.Register("shuffle", func(L *LState) int {
		L.Insert(LString("first"), 1)
		L.Remove(-1)
		L.Replace(2, L.CheckNumber(2)*2)
		L.SetTop(4)
		return L.GetTop()
	})
	shows(t, run(t, L, `local a, b, c, d = shuffle(1, "x", 3) return a .. b .. c .. tostring(d)`), "first2xnil")
	shows(t, []any{L.GetTop(), L.Get(1)}, "[1 below]")
	failsWith(t, L.DoString(`shuffle({}, 1)`), "<string>:1: bad argument #2 to shuffle (number expected, got table)")
}

func TestErrorsHaveTheirKindAndValue(t *testing.T) {
	L := newState(t)
	L.Register("crash", func(*LState) int { panic("oops") })
	equal(t, errorIn(t, L.DoString("x = = 1"), "line:1(column:5) near '='").Type, ApiErrorSyntax)
	equal(t, errorIn(t, L.DoFile("absent.lua"), "absent.lua").Type, ApiErrorFile)
	equal(t, errorIn(t, L.DoString("crash()"), "oops").Type, ApiErrorPanic)
	e := errorIn(t, L.DoString("t = {} error(t)"), "in main chunk")
	equal(t, e.Object, L.GetGlobal("t"))
	equal(t, L.GetTop(), 0)
}

func TestOnlyTheOpenedLibrariesAreThere(t *testing.T) {
	L := NewState(Options{SkipOpenLibs: true, MaxHeap: tenure.MiB})
	defer L.Close()
	shows(t, pairsOf(L.G.Global), "[]")
	failsWith(t, L.DoString(`return ("x"):upper()`), "attempt to index")
	for _, open := range []LGFunction{OpenPackage, OpenBase, OpenString} {
		L.Pop(open(L))
	}
	L.PreloadModule("answer", func(L *LState) int { L.Push(LNumber(42)); return 1 })
	shows(t, run(t, L, `return ("x"):upper() .. require("answer") .. type(os) .. type(io)`), "X42nilnil")
	failsWith(t, L.DoString(`require("os")`), "not found")
}

func TestACallStackSizeIsABound(t *testing.T) {
	L := NewState(Options{CallStackSize: 10, MaxHeap: tenure.MiB})
	defer L.Close()
	run(t, L, "function down(n) if n > 0 then down(n - 1) end end down(5)")
	failsWith(t, L.DoString("down(20)"), "stack overflow")
}

func TestCoroutinesYieldFromGoAndFromLua(t *testing.T) {
	L := newState(t)
	L.Register("pause", func(L *LState) int { return L.Yield(L.Get(1)) })
	body := run(t, L, "return function(n) return coroutine.yield(pause(n + 1) + 1) + 1 end").(*LFunction)
	co, _ := L.NewThread()
	var steps []any
	for n := range 4 {
		state, err, values := L.Resume(co, body, LNumber(n*10))
		steps = append(steps, state, err, values)
	}
	shows(t, steps, "[1 <nil> [1] 1 <nil> [11] 0 <nil> [21] 2 can not resume a dead thread []]")
}

func TestAnEnvironmentIsTheFunctionsAlone(t *testing.T) {
	L := newState(t)
	fn, err := L.LoadString("x = y")
	env := L.NewTable()
	env.RawSetString("y", LTrue)
	L.SetFEnv(fn, env)
	equal(t, errors.Join(err, L.CallByParam(P{Fn: fn, Protect: true})), nil)
	shows(t, []any{slices.Sorted(slices.Values(pairsOf(env))), L.GetGlobal("x")}, "[[x=true y=true] nil]")
}
