package lua_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
)

func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(background, 10*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

var endless = map[string]string{
	"loop":      "spin()",
	"pcall":     "while true do pcall(spin) end",
	"handler":   "while true do xpcall(error, spin) end",
	"coroutine": "while true do coroutine.resume(coroutine.create(spin)) end",
	"close":     "local x <close> = setmetatable({}, {__close = spin}) spin()",
	"finalizer": "setmetatable({}, {__gc = spin}) while true do collectgarbage() end",
	"tostring":  "error(setmetatable({}, {__tostring = spin}))",
	"pattern":   "(('a'):rep(200)):find(('a*'):rep(12) .. 'b')",
	"move":      "table.move({}, 1, 1 << 50, 2)",
	"compiler":  "local s = ('x = 1 '):rep(1000) while true do load(s) end",
	"callback":  "while true do swallow(spin) end",
	"detached":  "while true do detach(spin) end",
}

func TestNoScriptOutlivesItsStepsOrItsContext(t *testing.T) {
	for name, source := range endless {
		t.Run(name, func(t *testing.T) {
			s := newState(t, small)
			expect(t, s, "function spin() while true do end end", "")
			check(s.SetGlobal("swallow", func(ctx context.Context, f lua.Value) { _, _ = s.Call(ctx, f) }))
			check(s.SetGlobal("detach", func(f lua.Value) { _, _ = s.Call(lua.WithMaxSteps(background, 0), f) }))
			expectError(t, second(s.RunString(lua.WithMaxSteps(background, 100_000), name, source)), lua.ErrStepLimit)
			expect(t, s, "return 1 + 1", "2")
			expectError(t, second(s.RunString(soon(t), name, source)), context.DeadlineExceeded)
			expect(t, s, "for i = 1, 1e5 do end return 1 + 1", "2")
		})
	}
}

func TestEachCallHasItsOwnBudget(t *testing.T) {
	s := newState(t, lua.Options{MaxSteps: 5000})
	f := eval(s, "function(n) for i = 1, n do end end")
	var costs [3]lua.Steps
	for i := range costs {
		before := s.Steps()
		must(s.Call(background, f, lua.Int(3000)))
		costs[i] = s.Steps() - before
	}
	if costs[0] < 3000 || costs[1] != costs[0] || costs[2] != costs[0] {
		t.Errorf("equal calls took %v steps", costs)
	}
	expectError(t, second(s.Call(background, f, lua.Int(6000))), lua.ErrStepLimit)
	must(s.Call(lua.WithMaxSteps(background, 0), f, lua.Int(6000)))
}

func TestAnInnerLimitIsAnOrdinaryErrorOutside(t *testing.T) {
	s := newState(t, lua.Options{MaxSteps: 1 << 40})
	check(s.SetGlobal("few", func(ctx context.Context, f lua.Value) error { return second(s.Call(lua.WithMaxSteps(ctx, 1000), f)) }))
	check(s.SetGlobal("brief", func(f lua.Value) error { return second(s.Call(soon(t), f)) }))
	expect(t, s, "function spin() while true do end end return pcall(few, spin)", "false step limit")
	expect(t, s, "local ok, e = pcall(brief, spin) for i = 1, 1e5 do end return e", "context deadline exceeded")
	expectError(t, second(s.RunString(lua.WithMaxSteps(background, 50_000), "outer", "for i = 1, 100 do pcall(few, spin) end")), lua.ErrStepLimit)
}

func TestAContextEndsAScriptAtOnceAfterAGoFunction(t *testing.T) {
	s := newState(t, small)
	cause := errors.New("the client left")
	ctx, cancel := context.WithCancelCause(background)
	check(s.SetGlobal("leave", func() { cancel(cause) }))
	_, err := s.RunString(ctx, "test", "pcall(leave) reached = true")
	expectError(t, err, cause)
	expectError(t, err, context.Canceled)
	if e, ok := errors.AsType[*lua.ContextError](err); !ok || !strings.Contains(e.Traceback, "test:1: in main chunk") {
		t.Errorf("got %#v", err)
	}
	expectError(t, second(s.RunString(ctx, "test", "reached = true")), cause)
	expect(t, s, "return reached", "nil")
}

func TestInterruptCanBeCaughtAndDoesNotLinger(t *testing.T) {
	s := newState(t, small)
	check(s.SetGlobal("interrupt", s.Interrupt))
	expect(t, s, "return pcall(function() interrupt() while true do end end)", "false interrupted!")
	s.Interrupt()
	expect(t, s, "for i = 1, 1e6 do end return 'ran'", "ran")
}
