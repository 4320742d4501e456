package lua_test

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"testing"

	"github.com/tenure/tenure/lua"
)

// usesOf tries a table in every way that a state takes a value.
func usesOf(s *lua.State, v lua.Value) map[string]error {
	own, _ := s.NewTable()
	identity, _ := s.LoadString(background, "identity", "return ...")
	returner, _ := s.NewFunction(func(c lua.Call) error { return c.Return(v) })
	return map[string]error{
		"callee":    second(s.Call(background, v)),
		"argument":  second(s.Call(background, identity, v)),
		"result":    second(s.Call(background, returner)),
		"global":    s.SetGlobal("x", v),
		"nested":    second(s.ValueOf([]any{v})),
		"key":       second(own.Get(v)),
		"item":      own.SetField("x", v),
		"metatable": own.SetMetatable(v),
		"list":      second(s.ValueOf([]lua.Value{v})),
		"keep":      second(s.Keep(v, "")),
		"index":     second(s.Index(background, v, lua.Int(1))),
		"equal":     second(own.Equal(v)),
	}
}

func methodsOf(v lua.Value) map[string]error {
	return map[string]error{
		"Field": second(v.Field("x")), "Set": v.Set(lua.Int(1), lua.Int(1)), "Append": v.Append(lua.Int(1)), "Len": second(v.Len()),
		"Range": v.Range(func(_, _ lua.Value) error { return nil }), "Freeze": v.Freeze(), "Decode": v.Decode(new(any)),
		"JSON": second(v.MarshalJSON()), "Metatable": second(v.Metatable()),
	}
}

func expectAll(t *testing.T, uses map[string]error, want error) {
	t.Helper()
	for name, err := range uses {
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}

func TestAValueFromAnotherStateIsRefused(t *testing.T) {
	s, other := newState(t, small), newState(t, small)
	expectAll(t, usesOf(s, must(other.NewTable())), lua.ErrForeignState)
	expect(t, s, "return x", "nil")
}

func TestAValueEndsWithItsScope(t *testing.T) {
	s := newState(t, small)
	var scoped, argument lua.Value
	var call lua.Call
	func() {
		defer func() { _ = recover() }()
		check(s.Scope(func() error { scoped = must(s.NewTable()); panic("out") }))
	}()
	must(s.Call(background, must(s.NewFunction(func(c lua.Call) error { call, argument = c, c.Arg(1); return nil })), must(s.NewTable())))
	for _, v := range []lua.Value{scoped, argument} {
		check(s.Scope(func() error { // another takes its place
			must(s.NewTable())
			expectAll(t, usesOf(s, v), lua.ErrScopeClosed)
			expectAll(t, methodsOf(v), lua.ErrScopeClosed)
			return nil
		}))
	}
	expectError(t, second(s.Call(background, must(s.NewFunction(func(lua.Call) error { return call.Return() })))), lua.ErrScopeClosed)
}

func TestAReleasedValueIsRefused(t *testing.T) {
	s := newState(t, small)
	kept := must(s.Keep(must(s.NewTable()), "first"))
	v := must(s.Resolve(kept))
	check(s.Release(kept))
	must(s.Keep(lua.String("takes its place"), "second"))
	expectAll(t, usesOf(s, v), lua.ErrReleased)
	expectAll(t, methodsOf(v), lua.ErrReleased)
	expectAll(t, map[string]error{"twice": s.Release(kept), "resolve": second(s.Resolve(kept)), "zero": second(s.Resolve(lua.Kept{}))}, lua.ErrReleased)
}

func TestAClosedStateIsRefused(t *testing.T) {
	for name, end := range map[string]func(*lua.State) error{
		"state":    func(s *lua.State) error { return s.Close(background) },
		"in scope": func(s *lua.State) error { return s.Scope(func() error { return s.Close(background) }) },
		"heap":     func(s *lua.State) error { return s.Heap().Close() },
		"heap, from a Go function": func(s *lua.State) error {
			check(s.SetGlobal("close", s.Heap().Close))
			expectError(t, fail(s, "coroutine.wrap(pcall)(close) return {}"), lua.ErrClosed)
			return nil
		},
		"heap, while running": func(s *lua.State) error {
			closed := make(chan error)
			check(s.SetGlobal("start", func() { go func() { closed <- s.Heap().Close() }() }))
			expectError(t, fail(s, "start() while true do local t = {} end"), lua.ErrClosed)
			return <-closed
		},
		"Goexit": func(s *lua.State) error {
			check(s.SetGlobal("quit", runtime.Goexit))
			var group sync.WaitGroup
			group.Go(func() { t.Error("returned:", fail(s, "pcall(quit)")) })
			group.Wait()
			expectError(t, fail(s, "return"), lua.ErrClosed)
			return s.Close(background)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newState(t, small)
			v := must(s.NewTable())
			check(end(s))
			expectAll(t, methodsOf(v), lua.ErrClosed)
			expectAll(t, map[string]error{
				"run": fail(s, "return"), "global": second(s.Global("x")), "template": second(s.Template()),
				"scope": s.Scope(func() error { return nil }), "close": s.Close(background), "zero": fail(new(lua.State), "return"),
			}, lua.ErrClosed)
		})
	}
}

func TestAWrongTypeIsRefused(t *testing.T) {
	s := newState(t, small)
	text, table := eval(s, "'text'"), must(s.NewTable())
	_, _, resumeErr := s.Resume(background, table)
	expectAll(t, map[string]error{
		"Field": second(text.Field("x")), "Set": lua.Nil().Set(text, text), "Len": second(lua.Int(1).Len()), "Int": second(text.Int()),
		"fraction": second(lua.Float(0.5).Int()), "Float": second(table.Float()), "Text": second(table.Text()), "Status": second(table.Status()),
		"Range": text.Range(nil), "Freeze": text.Freeze(), "metatable": table.SetMetatable(text), "Resume": resumeErr,
		"coroutine": second(s.NewCoroutine(table)), "function": second(s.NewFunction(nil)), "chunk": second(s.Run(background, nil)),
		"template": second(new(lua.Template).New(lua.CloneOptions{})),
	}, lua.ErrWrongType)
	expectMessage(t, second(s.Call(background, table)), "attempt to call a table value")
}

type unruly func()

func (u unruly) Write([]byte) (int, error)    { u(); return 0, nil }
func (u unruly) Read([]byte) (int, error)     { u(); return 0, nil }
func (u unruly) Open(string) (fs.File, error) { u(); return nil, nil }
func (u unruly) MarshalText() ([]byte, error) { u(); return nil, nil }

func TestTheHostsStreamsCanNeitherReenterNorUnwind(t *testing.T) {
	var s *lua.State
	u := unruly(func() { panic(fail(s, "return")) })
	s = newState(t, lua.Options{Stdin: u, Stdout: u, Modules: u})
	expectError(t, fail(s, "io.write('x')"), lua.ErrBusy)
	expectMessage(t, fail(s, "assert(io.read())"), lua.ErrBusy.Error())
	expectMessage(t, fail(s, "require('m')"), "'m'")
	expectError(t, second(s.ValueOf(u)), lua.ErrBusy)
	expect(t, s, "return 'usable'", "usable")
}

func TestAGoFunctionCannotCloseOrCopyItsState(t *testing.T) {
	s := newState(t, small)
	check(s.SetGlobal("close", s.Close))
	check(s.SetGlobal("copy", func() error { return second(s.Template()) }))
	expectError(t, fail(s, "close()"), lua.ErrBusy)
	expectError(t, fail(s, "copy()"), lua.ErrBusy)
}

func TestTwoGoroutinesGetErrorsAndCorruptNothing(t *testing.T) {
	s := newState(t, small)
	check(s.SetGlobal("yield", func(context.Context) { runtime.Gosched() }))
	f := eval(s, "function(n) local t = {} for i = 1, 20 do t[i] = {n} if i % 8 == 0 then yield() end end return t[20][1] end")
	var group sync.WaitGroup
	for n := range int64(4) {
		group.Go(func() {
			for range 500 {
				err := s.Scope(func() error {
					results, err := s.Call(background, f, lua.Int(n))
					if err == nil && must(results[0].Int()) != n {
						t.Errorf("%d got %v", n, results)
					}
					return err
				})
				if err != nil && !errors.Is(err, lua.ErrBusy) {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	expect(t, s, "return 'usable'", "usable")
}

func TestANestedCallThatEndsItsGoroutineFailsTheCallAroundIt(t *testing.T) {
	for _, nested := range []string{"quit()", "coroutine.wrap(pcall)(quit)", "pcall(table.sort, {1, 2}, quit)", "pcall(error) quit()"} {
		s := newState(t, small)
		check(s.SetGlobal("quit", runtime.Goexit))
		check(s.SetGlobal("nest", func() {
			var group sync.WaitGroup
			group.Go(func() { t.Error("returned:", fail(s, nested)) })
			group.Wait()
		}))
		expectError(t, fail(s, "pcall(nest) return 1"), lua.ErrClosed)
	}
}
