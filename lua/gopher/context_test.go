package lua

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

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
