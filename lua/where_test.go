package lua_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

func TestEveryErrorSaysWhereItHappened(t *testing.T) {
	name := strings.Repeat("long/", 30) + "name.lua"
	for fault, want := range map[string]string{
		`error({})`:                   "inner:2 outer:4 main chunk:6",
		`local _ = 1 + {}`:            "inner:2 outer:4 main chunk:6",
		`pcall(error) broken()`:       "inner:2 outer:4 main chunk:6",
		`while true do end`:           "inner:2 outer:4 main chunk:6",
		`("x"):rep(1 << 30)`:          "inner:2 outer:4 main chunk:6",
		`cancel() while true do end`:  "inner:2 outer:4 main chunk:6",
		`("x"):gsub(".", error)`:      "inner:2 outer:4 main chunk:6",
		`coroutine.yield() return ;;`: ":2",
	} {
		for _, call := range []string{"inner()", "coroutine.wrap(inner)()", "coroutine.wrap(coroutine.wrap(inner))()"} {
			s := newState(t, small)
			ctx, cancel := context.WithCancel(lua.WithMaxSteps(background, 100_000))
			check(s.SetGlobal("cancel", func() { cancel() }))
			check(s.SetGlobal("broken", func() { panic("broken") }))
			err := second(s.RunString(ctx, name, "local function inner()\n"+fault+"\nend local function outer()\n"+call+"\nend\nouter()"))
			var got []string
			for f := lua.Where(fmt.Errorf("wrapped: %w", err)); f != nil && f.Source == name; f = f.Caller {
				got = append(got, fmt.Sprintf("%s:%d", f.Function, f.Line))
			}
			if cancel(); strings.Join(got, " ") != want {
				t.Errorf("%s in %s: %v is at %q, want %s", fault, call, err, got, want)
			}
		}
	}
}

func TestAnErrorHasNoOtherErrorsPlace(t *testing.T) {
	s := newState(t, small)
	for source, want := range map[string]int{
		"coroutine.resume(coroutine.create(error))\nlocal f = coroutine.wrap(type) f(1)\nf()":                                    3,
		"pcall(coroutine.wrap(function() error() end))\nerror()":                                                                 2,
		"local _ <close> = setmetatable({}, {__close = function()\nerror('second') end})\nerror('first')":                        2,
		"local _ <close> = setmetatable({}, {__close = function()\npcall(error) end})\nerror('first')":                           3,
		"setmetatable({}, {__gc = function()\nerror() end}) collectgarbage()\nlocal function f() return 1 + f() end\nreturn f()": 3,
	} {
		if err := fail(s, source); lua.Where(err) == nil || lua.Where(err).Line != want {
			t.Errorf("%s\n%v is at %+v, want line %d", source, err, lua.Where(err), want)
		}
	}
	if err := second(s.Call(background, lua.Int(1))); lua.Where(err) != nil {
		t.Errorf("%v is at %+v", err, lua.Where(err))
	}
	_, _, err := s.Resume(background, must(s.NewCoroutine(eval(s, "function()\nerror() end"))))
	if f := lua.Where(err); f == nil || f.Line != 2 {
		t.Errorf("the error of a coroutine is at %+v", f)
	}
}

func TestARefusalWithAPlaceIsStillARefusal(t *testing.T) {
	refusal, ok := fail(newState(t, small), "\nreturn ('x'):rep(1 << 30)").(*stats.Refusal) //nolint:errorlint // as programs may
	if !ok || refusal.Where.Line != 2 {
		t.Errorf("got %+v", refusal)
	}
}
