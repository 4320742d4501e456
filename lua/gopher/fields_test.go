package lua

import (
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"
)

// letTimePass ends every watch.
func letTimePass(t *testing.T, L *LState) {
	L.Register("idle", func(*LState) int { return 0 })
	run(t, L, "for _ = 1, 80 do idle() end")
}

// newMetatable gives one that has never been in Lua, whose every handler gives a text.
func newMetatable(L *LState, text string) *LTable {
	meta := L.NewTable()
	handler := L.NewFunction(func(L *LState) int {
		L.SetGlobal("said", LString(text))
		L.Push(LString(text))
		return 1
	})
	for _, event := range []string{"index", "newindex", "call", "len", "unm", "add", "concat", "eq", "lt", "le", "tostring"} {
		meta.RawSetString("__"+event, handler)
	}
	meta.RawSetString("text", LString(text))
	return meta
}

func TestAnAssignedMetatableActsAtOnce(t *testing.T) {
	L := newState(t)
	built, ud := L.NewTable(), L.NewUserData()
	for _, pair := range [][2]LValue{{built, L.NewTable()}, {run(t, L, "return {1}"), run(t, L, "return {}")}, {ud, L.NewUserData()}} {
		L.SetGlobal("v", pair[0])
		L.SetGlobal("w", pair[1])
		for _, use := range []string{
			"_ = v.x", "_ = v[9]", "v.x = 1", "v[9] = 1", "v()", "pcall(v)", "return v()", "_ = #v", "_ = -v", "_ = 1 + v", "_ = '1' + v", "_ = v .. 'x'",
			"_ = v == w", "_ = v < w", "_ = v <= w", "tostring(v)", "table.sort({v, w})", "_ = setmetatable({}, {__index = v}).x",
			"said = getmetatable(v).text", "said = debug.getmetatable(v).text",
		} {
			use := run(t, L, "return function() local _ "+use+" end")
			for _, text := range []string{"veiled", "watched"} {
				if text == "veiled" {
					letTimePass(t, L)
				}
				meta := newMetatable(L, text)
				*metatableField(pair[0]), *metatableField(pair[1]) = meta, meta
				L.callOne(use)
				shows(t, L.GetGlobal("said"), text)
			}
		}
	}
	built.Metatable = LNil
	L.SetGlobal("v", built)
	shows(t, run(t, L, "return v.x or getmetatable(v)"), "nil")
}

func TestAGoFunctionsAssignmentActsOnItsReturn(t *testing.T) {
	L := newState(t)
	tb := run(t, L, "t = {} return t").(*LTable)
	L.Register("assign", func(L *LState) int { tb.Metatable = L.Get(1); return 0 })
	run(t, L, "for i = 1, 100 do assign({__index = {x = i}}) assert(t.x == i) end")
}

func TestAScriptsChangeShowsInTheField(t *testing.T) {
	L := newState(t)
	tb, ud := run(t, L, "t, meta, env = {}, {x = 1}, {} return t").(*LTable), L.NewUserData()
	L.SetGlobal("ud", ud)
	fn, bare := run(t, L, "function f() return x end return f").(*LFunction), run(t, L, "function bare() end return bare").(*LFunction)
	for _, want := range []string{"meta", "env"} {
		L.callOne(run(t, L, "return function(m) local _ = t.x setmetatable(t, m) debug.setmetatable(ud, m) debug.setfenv(ud, m) setfenv(f, m) setfenv(bare, m) end"), L.GetGlobal(want))
		for _, got := range []LValue{tb.Metatable, ud.Metatable, ud.Env, fn.Env, bare.Env} {
			equal(t, got, L.GetGlobal(want))
		}
		letTimePass(t, L)
	}
}

func TestAnAssignedEnvActsAtOnce(t *testing.T) {
	L := newState(t)
	fn := run(t, L, "x = 0 function f() y = x return function() return x end end function sibling() return x end return f").(*LFunction)
	check := run(t, L, "return function() local inner = f() return inner() .. getfenv(f).y .. sibling() end")
	for i := range 4 {
		if i%2 == 0 {
			letTimePass(t, L)
		}
		fn.Env = L.NewTable()
		fn.Env.RawSetString("x", LNumber(i+1))
		equal(t, LVAsNumber(L.callOne(check)), LNumber(110*(i+1)))
	}
	L.Env = fn.Env
	equal[LValue](t, L.callOne(L.GetGlobal("getfenv"), LNumber(0)), fn.Env)
}

func TestFieldsOutlastTheirProxies(t *testing.T) {
	L := newState(t)
	run(t, L, "t, u = setmetatable({}, {__index = {x = 1}}), {} function f() return x end")
	L.GetGlobal("t")
	L.GetGlobal("u").(*LTable).Metatable = run(t, L, "return {__index = {x = 2}}")
	L.GetGlobal("f").(*LFunction).Env = run(t, L, "return {x = 3}").(*LTable)
	L.Register("take", func(*LState) int { return 0 })
	run(t, L, "for _ = 1, 4200 do take({}) end")
	runtime.GC()
	shows(t, run(t, L, "collectgarbage() return t.x .. u.x .. f()"), "123")
}

func TestFieldsOutlastProxiesThatWereHeldForLong(t *testing.T) {
	L := newState(t)
	run(t, L, `t, p, co, tagged = {}, newproxy(), coroutine.create(type), newproxy()
		function f() return x end function bare() end`)
	L.Register("take", func(*LState) int { return 0 })
	names := []string{"t", "p", "co", "tagged", "f", "bare", "print"}
	long := map[string]LValue{}
	for _, name := range names {
		long[name] = L.GetGlobal(name)
	}
	letTimePass(t, L)
	run(t, L, "for _ = 1, 4200 do take({}) end")
	table := func(key string, value LValue) *LTable {
		tb := L.NewTable()
		tb.RawSetString(key, value)
		return tb
	}
	long["t"].(*LTable).Metatable = table("__index", table("x", LNumber(1)))
	long["p"].(*LUserData).Metatable = table("__index", table("x", LNumber(2)))
	for i, name := range names[1:] {
		*envField(long[name]) = table("x", LNumber(i+3))
	}
	long["tagged"].(*LUserData).Value = []string{"tag"}
	links := map[string]weak.Pointer[link]{}
	for name, v := range long {
		links[name] = weak.Make(linkOf(v))
	}
	clear(long)
	runtime.GC()
	for range 2 { // the first finds what must be settled
		L.m.inspect(func() { L.m.shed() })
		run(t, L, "collectgarbage()")
	}
	for name, l := range links {
		if l.Value() != nil && name != "print" { // which is watched for another GFunction
			t.Errorf("the proxy of %s is kept", name)
		}
	}
	shows(t, run(t, L, "return t.x .. p.x .. debug.getfenv(p).x .. debug.getfenv(co).x .. f() .. getfenv(bare).x"), "123467")
	for i, name := range names[1:] {
		equal[LValue](t, L.GetField(L.GetFEnv(L.GetGlobal(name)), "x"), LNumber(i+3))
	}
	shows(t, L.GetGlobal("tagged").(*LUserData).Value, "[tag]")
	shows(t, run(t, L, "local u = newproxy() debug.setfenv(u, {x = 1}) return debug.getfenv(u).x"), "1")
}

func TestValuesWithAssignedFieldsAreLetGo(t *testing.T) {
	L := newState(t, 1)
	L.Register("mark", func(L *LState) int {
		L.CheckTable(1).Metatable, L.CheckUserData(2).Value = L.NewTable(), L.NewTable()
		L.CheckFunction(3).Env = L.NewTable()
		return 0
	})
	run(t, L, "for i = 1, 6000 do mark({('x'):rep(200)}, newproxy(), function() return i end) end")
}

func TestENVIsANameLikeAnyOther(t *testing.T) {
	shows(t, run(t, newState(t), "x = tostring(_ENV) local _ENV = {x = 1} return (function() return x .. _ENV.x end)()"), "nil1")
}

func TestALibraryFunctionCanBeGivenAnotherBody(t *testing.T) {
	L := newState(t)
	for _, name := range []string{"type", "ipairs"} {
		fn := L.GetGlobal(name).(*LFunction)
		letTimePass(t, L)
		old := fn.GFunction
		fn.GFunction = func(L *LState) int {
			L.SetGlobal("last", LString(name))
			return old(L)
		}
	}
	shows(t, run(t, L, "local text = type(1) .. last for _, v in ipairs{'!'} do text = text .. v end return text .. last"), "numbertype!ipairs")
}

func TestAnotherGoroutinesReadsLoseNoField(t *testing.T) {
	L := newState(t, 64)
	results := run(t, L, "local t = {} for i = 1, 1e5 do t[i] = {} end return t").(*LTable)
	meta := run(t, L, "return {}")
	var held []*LTable
	run(t, L, "all = {} for i = 1, 2000 do all[i] = {} end return all").(*LTable).ForEach(func(_, v LValue) { held = append(held, v.(*LTable)) })
	var reader sync.WaitGroup
	reader.Go(func() { results.ForEach(func(_, _ LValue) {}) })
	for i := range held {
		held[i].Metatable, held[i] = meta, nil
		for start := time.Now(); time.Since(start) < 50*time.Microsecond; {
			runtime.Gosched()
		}
	}
	reader.Wait()
	shows(t, run(t, L, "local lost = 0 for _, t in ipairs(all) do lost = lost + (getmetatable(t) and 0 or 1) end return lost"), "0")
}

func TestTheProxiesOfReadsStayNearTheLimit(t *testing.T) {
	L := newState(t, 8)
	run(t, L, "local t = {} for i = 1, 7e4 do t[i] = {} end return t").(*LTable).ForEach(func(_, _ LValue) {})
	if kept := L.m.strong.len; kept > 50_000 {
		t.Errorf("%d proxies are kept", kept)
	}
}
