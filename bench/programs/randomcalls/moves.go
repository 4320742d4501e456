package main

import (
	_ "embed"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

//go:embed script.lua
var script string

func (g *game) setUp() {
	for range 2 {
		keep(g, &g.tables, g.L.NewTable())
		keep(g, &g.userdata, g.L.NewUserData())
		g.lists = append(g.lists, g.L.NewTable())
	}
	echo := g.L.NewFunction(func(L *lua.LState) int { return L.GetTop() })
	g.objects = append(g.objects, echo, g.script.RawGetString("echo"))
	g.say(g.objects, g.lists[0], g.lists[1])
	for _, name := range []string{"inherits", "computes"} {
		g.metatables = append(g.metatables, g.call(name, g.L.NewTable())[0].(*lua.LTable))
	}
	inGo := g.L.NewTable()
	inGo.RawSetString("__call", echo)
	inGo.RawSetString("__index", echo)
	g.metatables = append(g.metatables, inGo)
	for _, meta := range g.metatables {
		g.say(meta)
		for _, event := range events {
			g.say(meta.RawGetString(event))
		}
	}
	g.say(g.call("libraries"))
	g.L.SetTop(0)
}

var events = []string{"__index", "__newindex", "__call", "__eq", "__lt", "__concat", "__tostring"}

func (g *game) table() *lua.LTable { return pick(g, g.tables) }
func (g *game) list() *lua.LTable  { return pick(g, g.lists) }

// index is of the stack, or just past its top.
func (g *game) index() int {
	if top := g.L.GetTop(); top > 0 && g.IntN(2) == 0 {
		return -1 - g.IntN(top)
	}
	return 1 + g.IntN(g.L.GetTop()+1)
}

func (g *game) metatable() lua.LValue {
	if g.IntN(3) == 0 {
		return lua.LNil
	}
	return pick(g, g.metatables)
}

func (g *game) tableOrUserdata() lua.LValue {
	if g.IntN(3) == 0 {
		return pick(g, g.userdata)
	}
	return g.table()
}

// scalar is a key that has the same text in every run.
func (g *game) scalar() lua.LValue {
	if g.IntN(2) == 0 {
		return lua.LString(g.name())
	}
	return pick(g, scalars[:len(scalars)-1])
}

// indexed gives what to index and a key. An error names the key, so that is no object unless there is none.
func (g *game) indexed() (lua.LValue, lua.LValue) {
	if g.IntN(2) == 0 {
		return g.table(), g.key()
	}
	return g.value(), lua.LString(g.name())
}

func seen(items ...any) []any { return items }

type move struct {
	name string
	make func(g *game) []any
}

var moves []move

func init() { moves = slices.Concat(stackMoves, tableMoves, metaMoves, callMoves) }

var stackMoves = []move{
	{"stack", func(g *game) (all []any) {
		for range 6 {
			switch L := g.L; g.IntN(6) {
			case 0:
				L.Push(g.value())
			case 1:
				L.Pop(g.IntN(L.GetTop() + 1))
			case 2:
				L.SetTop(g.IntN(6))
			case 3:
				L.Insert(g.value(), g.index())
			case 4:
				L.Remove(g.index())
			default:
				L.Replace(g.index(), g.value())
			}
			all = append(all, g.stack())
		}
		return all
	}},
	{"To", func(g *game) []any {
		L, i := g.L, g.index()
		return seen(L.Get(i), L.ToBool(i), L.ToInt(i)%1000, L.ToNumber(i), L.ToString(i), L.ToTable(i) != nil, L.ToFunction(i) != nil, L.ToUserData(i) != nil)
	}},
	{"Check", func(g *game) []any {
		L, n := g.L, 1+g.IntN(4)
		g.say(L.Get(n))
		return seen(pick(g, []func() any{
			func() any { return L.CheckAny(n) }, func() any { return L.CheckBool(n) },
			func() any { return L.CheckInt(n) }, func() any { return L.CheckInt64(n) },
			func() any { return L.CheckNumber(n) }, func() any { return L.CheckString(n) },
			func() any { return L.CheckTable(n) }, func() any { return L.CheckFunction(n) },
			func() any { return L.CheckUserData(n) }, func() any { return L.CheckOption(n, []string{"k0", "12"}) },
			func() any { return L.OptBool(n, true) }, func() any { return L.OptInt(n, 7) },
			func() any { return L.OptNumber(n, 7) }, func() any { return L.OptString(n, "d") },
			func() any { return L.OptTable(n, g.tables[0]) }, func() any { return L.OptUserData(n, g.userdata[0]) },
		})())
	}},
}

var tableMoves = []move{
	{"NewTable", func(g *game) []any { return seen(keep(g, &g.tables, g.L.CreateTable(g.IntN(3), g.IntN(20)))) }},
	{"zero table", func(g *game) []any { return seen(keep(g, &g.tables, &lua.LTable{Metatable: lua.LNil})) }},
	{"script's table", func(g *game) []any { return seen(keep(g, &g.tables, g.call("new", g.value())[0].(*lua.LTable))) }},
	{"NewUserData", func(g *game) []any {
		ud := g.L.NewUserData()
		ud.Value, ud.Metatable = g.Int(), g.metatable()
		return seen(keep(g, &g.userdata, ud))
	}},
	{"RawSet", func(g *game) []any { g.L.RawSet(g.table(), g.value(), g.value()); return nil }},
	{"RawSetInt", func(g *game) []any {
		tb := g.table()
		tb.RawSetInt(1+g.IntN(pick(g, []int{10, 10, 100, 5000})), g.value())
		return seen(tb.Len(), tb.MaxN(), g.call("length", g.table()))
	}},
	{"RawSetString", func(g *game) []any {
		for tb := g.table(); g.IntN(5) > 0; {
			tb.RawSetString(g.name(), g.value())
		}
		return nil
	}},
	{"RawGet", func(g *game) (all []any) {
		for tb := g.table(); g.IntN(12) > 0; {
			all = append(all, tb.RawGet(g.key()), tb.RawGetInt(g.IntN(10)+1), tb.RawGetString(g.name()))
		}
		return all
	}},
	{"ForEach", func(g *game) []any { return seen(g.pairs(g.table())) }},
	{"Next", func(g *game) []any {
		tb, erases, pairs := g.table(), g.IntN(8) == 0, []string(nil)
		for k, v := tb.Next(lua.LNil); k != lua.LNil; k, v = tb.Next(k) {
			if pairs = append(pairs, g.show(k)+"="+g.show(v)); erases {
				tb.RawSet(k, lua.LNil)
			}
		}
		slices.Sort(pairs)
		return seen(pairs)
	}},
	{"Append", func(g *game) []any {
		list := g.list()
		for range 1 + g.IntN(12) {
			list.Append(g.key())
		}
		return seen(list.Len(), list.MaxN())
	}},
	{"Insert", func(g *game) []any {
		list := g.list()
		list.Insert(1+g.IntN(list.Len()+1), g.key())
		return seen(g.pairs(list))
	}},
	{"Remove", func(g *game) []any {
		list := g.list()
		return seen(list.Remove(1+g.IntN(list.Len()+1)), g.L.ObjLen(list))
	}},
	{"script's list", func(g *game) []any { return seen(g.call("rotate", g.list())) }},
	{"script's rawset", func(g *game) []any { return seen(g.call("rawset", g.table(), g.key(), g.value())) }},
	{"script's count", func(g *game) []any { return seen(g.call("count", g.table())) }},
}

var metaMoves = []move{
	{"SetMetatable", func(g *game) []any { g.L.SetMetatable(g.tableOrUserdata(), g.metatable()); return nil }},
	{"Metatable", func(g *game) []any {
		g.table().Metatable, pick(g, g.userdata).Metatable = g.metatable(), g.metatable()
		return seen(g.table().Metatable, pick(g, g.userdata).Metatable)
	}},
	{"script's setmetatable", func(g *game) []any {
		return seen(g.call("setmetatable", g.table(), g.metatable())[0].(*lua.LTable).Metatable)
	}},
	{"keep", func(g *game) []any { return seen(g.call("keep", g.tableOrUserdata())) }},
	{"what was kept", func(g *game) []any { return seen(g.call("useKept", lua.LString(g.name()), g.metatable())) }},
	{"Env", func(g *game) []any {
		fn := g.script.RawGetString("inEnv").(*lua.LFunction)
		if g.IntN(2) == 0 {
			fn.Env = g.table()
		}
		return seen(g.call("useEnv", g.table(), lua.LBool(g.IntN(4) == 0)), fn.Env)
	}},
	{"GetMetatable", func(g *game) []any {
		v := g.tableOrUserdata()
		return seen(g.L.GetMetatable(v), g.L.GetMetaField(v, pick(g, events)), g.call("getmetatable", v))
	}},
	{"GetTable", func(g *game) []any { return seen(g.L.GetTable(g.indexed())) }},
	{"GetField", func(g *game) []any { return seen(g.L.GetField(g.value(), g.name())) }},
	{"SetTable", func(g *game) []any { v, key := g.indexed(); g.L.SetTable(v, key, g.value()); return nil }},
	{"SetField", func(g *game) []any { g.L.SetField(g.value(), g.name(), g.value()); return nil }},
	{"script's get", func(g *game) []any { v, key := g.indexed(); return seen(g.call("get", v, key)) }},
	{"script's set", func(g *game) []any { v, key := g.indexed(); return seen(g.call("set", v, key, g.value())) }},
	{"compare", func(g *game) []any {
		a, b := g.value(), g.value()
		g.say(a, b, g.L.Equal(a, b), g.L.RawEqual(a, b), g.call("equal", a, b))
		return seen(g.L.LessThan(a, b))
	}},
	{"Concat", func(g *game) []any { return seen(g.L.Concat(g.scalar(), g.value(), g.scalar())) }},
	{"text", func(g *game) []any { v := g.scalar(); return seen(g.L.ToStringMeta(v), g.call("describe", v)) }},
	{"global", func(g *game) []any {
		g.L.SetGlobal(g.name(), g.value())
		return seen(g.L.GetGlobal(g.name()), g.call("global", lua.LString(g.name()), lua.LString(g.name()), g.value()))
	}},
	{"registry", func(g *game) []any {
		registry := g.L.Get(lua.RegistryIndex)
		g.L.SetField(registry, g.name(), g.value())
		return seen(g.L.GetField(registry, g.name()))
	}},
}

var callMoves = []move{
	{"PCall", func(g *game) []any {
		err := g.L.CallByParam(lua.P{Fn: g.value(), NRet: g.IntN(4) - 1, Protect: true}, g.values(3)...)
		return seen(err, g.stack())
	}},
	{"handler", func(g *game) []any {
		fail, echo := g.script.RawGetString("fail"), g.script.RawGetString("echo").(*lua.LFunction)
		return seen(g.L.CallByParam(lua.P{Fn: fail, Protect: true, Handler: echo}, g.key()), g.stack())
	}},
	{"Error", func(g *game) []any {
		v := g.key()
		return seen(g.call("pcall", g.L.NewFunction(func(L *lua.LState) int { L.Error(v, 1); return 0 })))
	}},
	{"nested", func(g *game) []any {
		if g.depth++; g.depth < 4 {
			g.call("pcall", g.L.NewFunction(func(*lua.LState) int { g.move(); g.move(); return 0 }))
		}
		g.depth--
		return nil
	}},
	{"NewClosure", func(g *game) []any {
		swap := g.L.NewClosure(func(L *lua.LState) int {
			L.Push(L.Get(lua.UpvalueIndex(1)))
			L.Replace(lua.UpvalueIndex(1), L.Get(1))
			return 1
		}, g.value())
		g.objects = append(g.objects, swap)
		return seen(swap, g.call("pcall", swap, g.value()))
	}},
	{"upvalue", func(g *game) []any {
		closure := g.call("capture", g.value())[0].(*lua.LFunction)
		name, v := g.L.GetUpvalue(closure, 1)
		return seen(name, v, g.L.SetUpvalue(closure, 1, g.value()), g.call("pcall", closure))
	}},
	{"SetFEnv", func(g *game) []any {
		chunk, err := g.L.LoadString("k1 = ... return k0")
		g.L.SetFEnv(chunk, g.table())
		return seen(err, g.L.GetFEnv(chunk), g.call("pcall", chunk, g.value()))
	}},
	{"Resume", func(g *game) []any {
		if len(g.coroutines) == 0 || g.IntN(4) == 0 {
			co, _ := g.L.NewThread()
			g.coroutines = append(g.coroutines, co)
		}
		co, yield := pick(g, g.coroutines), g.L.NewFunction(func(L *lua.LState) int { return L.Yield(L.Get(1)) })
		g.L.SetGlobal("yield", yield)
		state, err, values := g.L.Resume(co, g.script.RawGetString("generate").(*lua.LFunction), g.key(), g.value())
		return seen(state, err, values, g.L.Status(co))
	}},
	{"garbage", func(g *game) []any {
		return seen(g.call("litter", lua.LNumber(g.IntN(1500)), lua.LBool(g.IntN(40) == 0)))
	}},
}
