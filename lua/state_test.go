package lua_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

func TestValuesCrossUnchanged(t *testing.T) {
	s := newState(t, stressed)
	in := []lua.Value{
		lua.Nil(), lua.Bool(true), lua.Bool(false), lua.Int(-1), lua.Int(math.MinInt64), lua.Float(2), lua.Float(math.Inf(-1)),
		lua.String(""), lua.String("a\x00b"), lua.String(strings.Repeat("long", 50)), lua.Null(), must(s.NewTable()),
	}
	for range 40 {
		in = append(in, lua.Int(math.MaxInt64))
	}
	out := must(s.RunString(background, "echo", "return ...", in...))
	if len(out) != len(in) {
		t.Fatalf("%d results for %d arguments", len(out), len(in))
	}
	for i := range in {
		if !must(in[i].Equal(out[i])) || in[i].IsInt() != out[i].IsInt() || in[i].String() != out[i].String() {
			t.Errorf("%v came back as %v", in[i], out[i])
		}
	}
}

func TestCallOneGivesTheFirstResult(t *testing.T) {
	s := newState(t, stressed)
	echo := eval(s, "function(...) return ... end")
	if !must(s.CallOne(background, echo)).IsNil() || must(s.CallOne(background, echo, lua.String("a"), lua.Int(2))).String() != "a" {
		t.Error("it gave something else")
	}
}

func TestANaNFromTheHostForgesNothing(t *testing.T) {
	s := newState(t, small)
	for _, bits := range []uint64{math.MaxUint64, 0xfffc_0000_0000_1000, 0x7ff0_0000_0000_0001} {
		check(s.SetGlobal("x", math.Float64frombits(bits)))
		expect(t, s, "return math.type(x), x ~= x", "float true")
	}
}

func TestTablesAreReadAndBuiltRaw(t *testing.T) {
	s := newState(t, stressed)
	long := strings.Repeat("k", 100)
	table := must(s.ValueOf([]lua.Value{lua.String("a"), lua.Int(1 << 60)}))
	check(table.SetMetatable(eval(s, "{__index = function() return 'meta' end, __newindex = error}")))
	check(errors.Join(table.Append(lua.Bool(true)), table.SetField("x", lua.String(long)), table.Set(lua.String(long), lua.Int(7))))
	var seen []string
	check(table.Range(func(key, item lua.Value) error {
		seen = append(seen, strings.ReplaceAll(key.String()+"="+item.String(), long, "long"))
		return table.Set(key, item)
	}))
	if got, want := strings.Join(seen, " "), "1=a 2=1152921504606846976 3=true x=long long=7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if must(table.Len()) != 3 || must(must(table.Field(long)).Int()) != 7 || !must(table.Field("absent")).IsNil() {
		t.Error("a raw read is wrong")
	}
	if got := must(s.Index(background, table, lua.String("absent"))).String(); got != "meta" {
		t.Errorf("Index gave %s", got)
	}
	expectMessage(t, s.SetIndex(background, table, lua.Int(9), lua.Int(9)), "table value")
	expectMessage(t, table.Set(lua.Nil(), lua.Int(1)), "index is nil")
	expectMessage(t, table.Set(lua.Float(math.NaN()), lua.Int(1)), "index is NaN")
}

func TestFreezeReachesEveryTable(t *testing.T) {
	s := newState(t, small)
	expect(t, s, "key = {} t = setmetatable({inner = {1}, [key] = 1}, {}) t.self = t", "")
	check(eval(s, "t").Freeze())
	for _, change := range []string{
		"t.x = 1", "t.self = nil", "t.inner[1] = 2", "key.x = 1", "getmetatable(t).__index = {}", "rawset(t, 1, 1)",
		"setmetatable(t, nil)", "table.insert(t.inner, 1)", "table.remove(t.inner)", "table.move({5}, 1, 1, 1, t.inner)",
	} {
		expectMessage(t, fail(s, change), "frozen")
	}
	expectMessage(t, eval(s, "t").SetField("x", lua.Int(1)), "frozen")
	expect(t, s, "return t.self.inner[1], #t.inner", "1 1")
}

func TestCallsThatReturnTablesLeaveTheHeapFlat(t *testing.T) {
	s := newState(t, lua.Options{Heap: tenure.Config{Limit: tenure.MiB}})
	f := eval(s, "function(i) return {i, i} end")
	live := func() stats.Bytes {
		check(s.Heap().Collect(-1))
		return must(s.Heap().Room()).Occupied()
	}
	before := live()
	for i := range 1_000_000 {
		check(s.Scope(func() error { return second(s.Call(background, f, lua.Int(int64(i)))) }))
	}
	if after := live(); after > before+tenure.KiB {
		t.Errorf("live bytes went from %v to %v", before, after)
	}
}

func TestAKeptValueOutlivesItsScope(t *testing.T) {
	s := newState(t, stressed)
	var kept lua.Kept
	check(s.Scope(func() (err error) {
		kept, err = s.Keep(eval(s, "setmetatable({n = 5}, {__gc = function() gone = true end})"), "test")
		return err
	}))
	expect(t, s, "collectgarbage() return gone", "nil")
	if n := must(must(must(s.Resolve(kept)).Field("n")).Int()); n != 5 {
		t.Errorf("n is %d", n)
	}
	check(s.Release(kept))
	expect(t, s, "collectgarbage() return gone", "true")
}

func TestSyntaxErrorsSayWhetherMoreCouldHelp(t *testing.T) {
	s := newState(t, small)
	for source, want := range map[string]lua.SyntaxError{
		"if x then":                       {Source: "a.lua", Line: 1, Message: "'end' expected near <eof>", Incomplete: true},
		"\uFEFF#!/bin/lua\r\n\r\nx = = 1": {Source: "a.lua", Line: 3, Message: "unexpected symbol near '='"},
	} {
		for _, err := range []error{second(lua.Compile("a.lua", source)), second(s.LoadString(background, "a.lua", source))} {
			if got, ok := errors.AsType[*lua.SyntaxError](err); !ok || *got != want {
				t.Errorf("%q: got %#v, want %#v", source, err, want)
			}
		}
	}
	expectError(t, second(s.LoadFile(background, t.TempDir()+"/absent.lua")), fs.ErrNotExist)
}

func TestRuntimeErrorsCarryTheValueAndOutliveTheState(t *testing.T) {
	s := newState(t, stressed)
	e, _ := errors.AsType[*lua.RuntimeError](fail(s, "local function f() error{code = 7} end\nf()"))
	if must(must(e.Value.Field("code")).Int()) != 7 || e.Message != "(error object is a table value)" ||
		!strings.Contains(e.Traceback, "test:1: in local 'f'\n\ttest:2: in main chunk") {
		t.Errorf("got %#v", e)
	}
	expectMessage(t, fail(s, "error(setmetatable({}, {__tostring = function() return 'mine' end}))"), "mine")
	expectMessage(t, fail(s, "error(setmetatable({}, {__tostring = function(e) error(e) end}))"), "")
	if huge := fail(s, "error(('x'):rep(1 << 20))"); len(huge.Error()) > 70_000 {
		t.Errorf("a message of %d bytes", len(huge.Error()))
	}
	e, _ = errors.AsType[*lua.RuntimeError](fail(s, "error('text')"))
	check(s.Close(background))
	if e.Error() != "test:1: text" || must(e.Value.Text()) != e.Error() {
		t.Errorf("got %#v", e)
	}
}

func TestAStateGoesOnAfterItsLimit(t *testing.T) {
	s := newState(t, small)
	for _, greedy := range []string{"local t = {} for i = 1, 1e9 do t[i] = {} end", "return ('x'):rep(1 << 30)"} {
		refusal, ok := errors.AsType[*stats.Refusal](fail(s, greedy))
		if !ok || refusal.Limit != small.Heap.Limit || !errors.Is(refusal, lua.ErrOutOfMemory) {
			t.Errorf("%s: got %v", greedy, refusal)
		}
		expect(t, s, "return #('x'):rep(1 << 20)", "1048576")
	}
	expectError(t, second(s.LoadString(background, "big", strings.Repeat("x = {1, 2}\n", 200_000))), lua.ErrOutOfMemory)
	expectError(t, s.SetGlobal("big", make([]byte, 8<<20)), lua.ErrOutOfMemory)
	expect(t, s, "return big", "nil")
}

func TestTheSandboxIsTheDefault(t *testing.T) {
	withheld := map[lua.Grant]string{
		lua.GrantFiles:        "io.open or io.lines or dofile or loadfile or os.remove or os.rename or os.tmpname",
		lua.GrantProcesses:    "os.execute or io.popen",
		lua.GrantEnvironment:  "os.getenv",
		lua.GrantExit:         "os.exit",
		lua.GrantDebug:        "debug.getinfo or debug.sethook or debug.getregistry",
		lua.GrantBinaryChunks: "load(string.dump(function() end))",
		lua.GrantSearchers:    "package.loadlib or package.searchpath",
	}
	for granted := lua.Grant(0); granted <= lua.GrantAll; granted = max(1, granted<<1) {
		s := newState(t, lua.Options{Grants: granted})
		for grant, expression := range withheld {
			if got := eval(s, expression).Truthy(); got != (grant == granted) {
				t.Errorf("with grant %d, %s is %v", granted, expression, got)
			}
		}
	}
	s := newState(t, small)
	expectMessage(t, second(s.LoadString(background, "dumped", eval(s, "string.dump(function() end)").String())), "binary chunk")
}

func TestOutputArrivesByTheEndOfEachCall(t *testing.T) {
	var out, errOut strings.Builder
	s := newState(t, lua.Options{Stdin: strings.NewReader("in\n"), Stdout: &out, Stderr: &errOut})
	check(s.SetWarnings(true))
	expectMessage(t, fail(s, "print(io.read()) warn('w') io.write('tail') error('x')"), "x")
	if out.String() != "in\ntail" || errOut.String() != "Lua warning: w\n" {
		t.Errorf("got %q and %q", &out, &errOut)
	}
}

func TestModulesComeFromFilesAndFromGo(t *testing.T) {
	options := stressed
	options.Modules = fstest.MapFS{
		"a/b.lua":    {Data: []byte("\uFEFF#!lua\r\nreturn ...")},
		"c/init.lua": {Data: []byte("return require('native').twice(21)")},
	}
	s, loads := newState(t, options), 0
	check(s.Preload("native", lua.Wrap(func() map[string]any {
		loads++
		return map[string]any{"twice": func(n int) int { return 2 * n }}
	})))
	expect(t, s, "return require('a.b'), require('c'), require('native').twice(1)", "a.b 42 2")
	expectMessage(t, fail(s, "require('absent')"), "module 'absent' not found")
	if loads != 1 {
		t.Errorf("loaded %d times", loads)
	}
}

func TestCloseRunsFinalizersWithinItsLimits(t *testing.T) {
	var out strings.Builder
	prepare := func(body string) *lua.State {
		out.Reset()
		s := newState(t, lua.Options{Stdout: &out})
		expect(t, s, "keep = setmetatable({}, {__gc = function() "+body+" end})", "")
		return s
	}
	if check(prepare("io.write('bye')").Close(background)); out.String() != "bye" {
		t.Errorf("got %q", &out)
	}
	ended, cancel := context.WithCancel(background)
	cancel()
	if check(prepare("io.write('bye')").Close(ended)); out.Len() != 0 {
		t.Errorf("got %q", &out)
	}
	s := prepare("while true do end")
	expectError(t, s.Close(lua.WithMaxSteps(background, 1000)), lua.ErrStepLimit)
	expectError(t, second(s.Heap().Room()), lua.ErrClosed)
	expectError(t, prepare("while true do end").Close(soon(t)), context.DeadlineExceeded)
}

func TestExitEndsTheCallAndNotTheState(t *testing.T) {
	s := newState(t, lua.Options{Grants: lua.GrantExit})
	const guard = "closed = false local x <close> = setmetatable({}, {__close = function() closed = true end}) "
	for source, want := range map[string]lua.ExitError{
		"pcall(os.exit, 3)":                    {Code: 3},
		"coroutine.wrap(os.exit)(false, true)": {Code: 1, Close: true},
	} {
		if got, ok := errors.AsType[*lua.ExitError](fail(s, guard+source)); !ok || *got != want || eval(s, "closed").Truthy() != want.Close {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func TestCoroutinesAreDrivenFromGo(t *testing.T) {
	s := newState(t, stressed)
	co := must(s.NewCoroutine(eval(s, "function(a) local b = coroutine.yield(a + 1, 'x') return b * 2 end")))
	results, done, err := s.Resume(background, co, lua.Int(1))
	if err != nil || done || len(results) != 2 || results[0].String() != "2" || must(co.Status()) != lua.StatusSuspended {
		t.Fatal(results, done, err)
	}
	if results, done, err = s.Resume(background, co, lua.Int(21)); err != nil || !done || results[0].String() != "42" {
		t.Fatal(results, done, err)
	}
	_, _, err = s.Resume(background, co)
	expectMessage(t, err, "dead coroutine")

	const guard = "local x <close> = setmetatable({}, {__close = function() closed = true end})\n"
	co = must(s.NewCoroutine(eval(s, "function() "+guard+"error('inside') end")))
	_, done, err = s.Resume(background, co)
	if e, ok := errors.AsType[*lua.RuntimeError](err); !ok || !done || !strings.Contains(e.Traceback, "test:2: in function") {
		t.Errorf("got %#v", err)
	}
	expectMessage(t, s.CloseCoroutine(background, co), "inside")
	expect(t, s, "return closed", "true")

	_, done, err = s.Resume(lua.WithMaxSteps(background, 100), must(s.NewCoroutine(eval(s, "function() while true do end end"))))
	if expectError(t, err, lua.ErrStepLimit); !done {
		t.Error("the coroutine lives on")
	}
	_, _, err = s.Resume(background, must(s.NewCoroutine(eval(s, "function() return ('x'):rep(1 << 30) end"))))
	expectError(t, err, lua.ErrOutOfMemory)
}

func TestAnEmptyPathIsAnErrorWithoutStdin(t *testing.T) {
	expectError(t, second(newState(t, small).LoadFile(background, "")), fs.ErrNotExist)
}

func TestABinaryChunkThatCannotLoadIsASyntaxError(t *testing.T) {
	for _, grants := range []lua.Grant{0, lua.GrantBinaryChunks} {
		err := fail(newState(t, lua.Options{Grants: grants}), "\x1bLua")
		if _, ok := errors.AsType[*lua.SyntaxError](err); !ok {
			t.Errorf("got %#v", err)
		}
	}
}

func TestALibraryHasEachNameOnce(t *testing.T) {
	s := newState(t, lua.Options{Compat: true, Grants: lua.GrantAll})
	expect(t, s, `
		for _, library in pairs(package.loaded) do
			local seen = {}
			for name in pairs(library) do assert(not seen[name], name) seen[name] = true end
		end
		return type(getmetatable(io.stdout).__gc)`, "function")
}
