package lua

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/gopher/parse"
)

func TestAContextEndsEveryWayOfWaiting(t *testing.T) {
	L := newState(t)
	for _, source := range []string{
		"while true do end", "while true do pcall(function() while true do end end) end",
		"coroutine.wrap(function() while true do end end)()", "channel.make():receive()",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		L.SetContext(ctx)
		equal(t, errors.Is(errorIn(t, L.DoString(source), "deadline exceeded"), context.DeadlineExceeded), true)
		cancel()
	}
	L.RemoveContext()
	shows(t, run(t, L, "return 1"), "1")
}

func TestGoroutinesShareAPrototypeAndAChannel(t *testing.T) {
	chunk, err := parse.Parse(strings.NewReader("results:send({square = n * n})"), "job")
	equal(t, err, nil)
	proto, err := Compile(chunk, "job")
	equal(t, err, nil)
	results := make(LChannel)
	var group sync.WaitGroup
	for n := range 4 {
		group.Go(func() {
			L := NewState(Options{MaxHeap: tenure.MiB})
			defer L.Close()
			L.SetGlobal("n", LNumber(n))
			L.SetGlobal("results", results)
			equal(t, L.CallByParam(P{Fn: L.NewFunctionFromProto(proto), Protect: true}), nil)
		})
	}
	L := newState(t)
	L.SetGlobal("results", results)
	shows(t, run(t, L, "local sum = 0 for _ = 1, 4 do sum = sum + select(2, results:receive()).square end return sum"), "14")
	group.Wait()
}

func TestAStateOutlivesAGoroutineThatExitsInIt(t *testing.T) {
	L := newState(t)
	L.Register("exit", func(*LState) int { runtime.Goexit(); return 0 })
	L.Register("call", func(L *LState) int { L.Call(0, 0); return 0 })
	L.Register("spawn", func(L *LState) int {
		var group sync.WaitGroup
		group.Go(func() { t.Error("it returned", L.CallByParam(P{Fn: L.Get(1), Protect: true})) })
		group.Wait()
		return L.GetTop()
	})
	for _, body := range []string{"exit()", "pcall(call, exit)", "coroutine.wrap(exit)()", "table.sort({1, 2}, exit)"} {
		shows(t, run(t, L, "local n = 1 return n + select(2, spawn(function() "+body+" end, 2))"), "3")
		var group sync.WaitGroup
		group.Go(func() { t.Error("it returned", L.DoString(body)) })
		group.Wait()
		equal(t, L.GetTop(), 0)
	}
}

func TestTheClockRunsWhileAScriptSleeps(t *testing.T) {
	L := newState(t)
	L.Register("sleep", func(*LState) int { time.Sleep(50 * time.Millisecond); return 0 })
	equal[LValue](t, run(t, L, "local before = os.clock() sleep() return os.clock() - before > 0.03"), LTrue)
}

func TestACoroutineKeepsItsContextOnceGoHasDroppedIt(t *testing.T) {
	type key struct{}
	L := newState(t)
	L.Register("whose", func(L *LState) int {
		if L.Push(LString("none")); L.Context() != nil {
			L.Push(L.Context().Value(key{}).(LString))
		}
		return 1
	})
	named := func(name LString) context.Context { return context.WithValue(t.Context(), key{}, name) }
	body := run(t, L, "function body() while true do coroutine.yield(whose()) end end return body").(*LFunction)
	start := func(name string) {
		co, _ := L.NewThread()
		_, err, _ := L.Resume(co, body)
		equal(t, err, nil)
		L.SetGlobal(name, co)
	}
	start("bare")
	L.SetContext(named("parent"))
	start("child")
	start("changed")
	start("removed")
	run(t, L, "given, plain = coroutine.create(body), coroutine.create(body)")
	L.GetGlobal("changed").(*LState).SetContext(named("second"))
	L.GetGlobal("removed").(*LState).RemoveContext()
	L.GetGlobal("given").(*LState).SetContext(named("own"))
	L.SetContext(named("resumer"))
	for name, want := range map[string]string{"bare": "none", "child": "parent", "changed": "second", "removed": "none", "given": "own", "plain": "resumer"} {
		proxy := weak.Make(L.GetGlobal(name).(*LState))
		for range 2 { // the first finds what must be settled
			run(t, L, "collectgarbage()")
		}
		equal(t, proxy.Value(), nil)
		shows(t, run(t, L, "return select(2, coroutine.resume("+name+"))"), want)
	}
}
