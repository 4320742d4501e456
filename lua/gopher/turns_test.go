package lua

import (
	"context"
	"runtime"
	"testing"
	"time"
)

// overlap starts a call, and then a second while the first is in its Go function "lower". That does then, and
// the second stays in a Go function until the first has ended. It gives the errors of both.
func overlap(t *testing.T, L *LState, first func() error, then func()) (lower, upper error) {
	t.Helper()
	isInLower, isInUpper, hasEnded := make(chan bool), make(chan bool), make(chan bool)
	L.Register("lower", func(*LState) int { close(isInLower); <-isInUpper; then(); return 0 })
	L.Register("upper", func(*LState) int { close(isInUpper); <-hasEnded; return 0 })
	co, _ := L.NewThread()
	go func() {
		defer close(hasEnded)
		lower = first()
	}()
	<-isInLower
	if upper = co.DoString("local n = 20 upper() return n + 1"); upper == nil {
		shows(t, co.Get(-1), "21")
	}
	return lower, upper
}

func TestGoroutinesThatWaitForEachOtherInOneStateFailClearly(t *testing.T) {
	defer func(old time.Duration) { longestTurn = old }(longestTurn)
	longestTurn = 2 * time.Millisecond
	L := newState(t)
	L.Register("call", func(L *LState) int { L.Call(0, 0); return 0 })
	for _, body := range []string{"lower()", "pcall(lower)", "call(lower)", "coroutine.wrap(lower)()", "table.sort({1, 2}, lower)"} {
		fn := run(t, L, "return function() "+body+" wentOn = true end").(*LFunction)
		for _, then := range []func(){func() {}, func() { panic("failed") }} {
			co, _ := L.NewThread()
			for _, first := range []func() error{
				func() error { return co.CallByParam(P{Fn: fn, Protect: true}) },
				func() error { _, err, _ := L.Resume(co, fn); return err },
			} {
				lower, upper := overlap(t, L, first, then)
				failsWith(t, lower, "give each goroutine its own state")
				equal(t, upper, nil)
				equal(t, co.GetTop()+L.GetTop()+L.m.depth, 0)
				equal(t, L.G.CurrentThread, L)
				shows(t, run(t, L, "collectgarbage() return wentOn or coroutine.running()"), "nil")
			}
			equal(t, L.Status(co), "dead")
		}
	}
}

func TestAContextOrCloseOrAnExitEndsTheWaitForATurn(t *testing.T) {
	L := newState(t)
	co, _ := L.NewThread()
	first := func() error { return co.DoString("lower()") }
	_, upper := overlap(t, L, first, runtime.Goexit)
	equal(t, upper, nil)

	ctx, cancel := context.WithCancel(t.Context())
	co.SetContext(ctx)
	lower, upper := overlap(t, L, first, cancel)
	failsWith(t, lower, "context canceled")
	equal(t, upper, nil)

	co.RemoveContext()
	lower, upper = overlap(t, L, first, L.Close)
	failsWith(t, lower, "closed")
	failsWith(t, upper, "closed")
	equal(t, L.m.isReleased, true)
}

func TestACallGoesOnOnceALaterOneHasEnded(t *testing.T) {
	L := newState(t)
	ch, isIn, done := make(LChannel), make(chan bool), make(chan error)
	L.SetGlobal("ch", ch)
	L.Register("receive", func(L *LState) int { close(isIn); L.Push(<-ch); return 1 })
	co, _ := L.NewThread()
	go func() { done <- co.DoString("got = receive()") }()
	<-isIn
	run(t, L, "ch:send(7)")
	equal(t, <-done, nil)
	shows(t, L.GetGlobal("got"), "7")
}
