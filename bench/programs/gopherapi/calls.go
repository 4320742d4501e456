package main

import (
	"context"
	"log"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/programs/must"
)

// result gives the value of some Lua expressions.
func result[T lua.LValue](L *lua.LState, source string) T {
	must.Do(L.DoString("return " + source))
	defer L.Pop(1)
	return L.Get(-1).(T)
}

func call(L *lua.LState, fn lua.LValue, args ...lua.LValue) lua.LValue {
	must.Do(L.CallByParam(lua.P{Fn: fn, NRet: 1, Protect: true}, args...))
	v := L.Get(-1)
	L.Pop(1)
	return v
}

// fromLua repeats a statement in loops of Lua's, a thousand at a time.
func fromLua(L *lua.LState, statement string) func(int) {
	loop := result[*lua.LFunction](L, "function() for i = 1, 1000 do "+statement+" end end")
	return func(i int) {
		if i%1000 == 0 {
			call(L, loop)
		}
	}
}

const (
	record = `{name = "web", kind = "Pod", replicas = 3, ready = true, phase = "Running", port = 8080, zone = "b", weight = 0.5}`
	list   = `{10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160}`
)

var (
	fields = [...]string{"name", "kind", "replicas", "ready", "phase", "port", "zone", "weight"}
	// Sink keeps a result from being optimised away.
	Sink  lua.LValue
	count int
)

// calls prepare the common uses of the API. A table is one that a script has made, unless the job builds it.
var calls = map[string]func(L *lua.LState) func(i int){
	"NewState": func(*lua.LState) func(int) { return func(int) { lua.NewState().Close() } },
	"DoString": func(L *lua.LState) func(int) {
		return func(i int) { must.Do(L.DoString("local n = " + strconv.Itoa(i) + " x = n * 2")) }
	},
	"Push-Get-Pop": func(L *lua.LState) func(int) {
		return func(int) {
			L.Push(lua.LTrue)
			Sink = L.Get(-1)
			L.Pop(1)
		}
	},
	"GetGlobal": func(L *lua.LState) func(int) { return func(int) { Sink = L.GetGlobal("print") } },
	"SetGlobal": func(L *lua.LState) func(int) { return func(i int) { L.SetGlobal("n", lua.LNumber(i)) } },
	"GetField": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, record)
		return func(i int) { Sink = L.GetField(t, fields[i%8]) }
	},
	"SetField": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, record)
		return func(i int) { L.SetField(t, fields[i%8], lua.LString(fields[i%7])) }
	},
	"RawGetString": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, record)
		return func(i int) { Sink = t.RawGetString(fields[i%8]) }
	},
	"RawSetString": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, record)
		return func(i int) { t.RawSetString(fields[i%8], lua.LNumber(i)) }
	},
	"RawGetInt": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, list)
		return func(i int) { Sink = t.RawGetInt(i%16 + 1) }
	},
	"RawGetInt-large": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, "(function() local t = {} for i = 1, 2^15 do t[i] = i + 0.5 end return t end)()")
		return func(i int) { Sink = t.RawGetInt(i%(1<<15) + 1) }
	},
	"RawGetString-large": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, "(function() local t = "+record+" for i = 1, 2^15 do t['k' .. i] = i end return t end)()")
		return func(i int) { Sink = t.RawGetString(fields[i%8]) }
	},
	// These two read too little at a time for the copy that Tenure makes of a table that Go keeps reading.
	"Go-function-list": func(L *lua.LState) func(int) {
		L.Register("read", func(L *lua.LState) int {
			for t, i := L.CheckTable(1), 1; i <= 8; i++ {
				Sink = t.RawGetInt(i)
			}
			return 0
		})
		must.Do(L.DoString("t = {0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5}"))
		return fromLua(L, "read(t)")
	},
	"Go-function-table": func(L *lua.LState) func(int) {
		L.Register("read", func(L *lua.LState) int {
			for _, name := range fields {
				Sink = L.CheckTable(1).RawGetString(name)
			}
			return 0
		})
		must.Do(L.DoString("t = " + record))
		return fromLua(L, "read(t)")
	},
	"GetGlobal-PCall": func(L *lua.LState) func(int) {
		must.Do(L.DoString("function add(a, b) return a + b end"))
		return func(i int) { Sink = call(L, L.GetGlobal("add"), lua.LNumber(i), lua.LNumber(1)) }
	},
	"RawSetInt": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, list)
		return func(i int) { t.RawSetInt(i%16+1, lua.LNumber(i)) }
	},
	"Len": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, list)
		return func(int) { count += t.Len() }
	},
	"ForEach": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, record)
		return func(int) { t.ForEach(func(_, v lua.LValue) { Sink = v }) }
	},
	"ForEach-list": func(L *lua.LState) func(int) {
		t := result[*lua.LTable](L, list)
		return func(int) { t.ForEach(func(_, v lua.LValue) { Sink = v }) }
	},
	"Next": func(L *lua.LState) func(int) {
		t, key := result[*lua.LTable](L, record), lua.LNil
		return func(int) { key, Sink = t.Next(key) }
	},
	"Append": func(L *lua.LState) func(int) {
		var t *lua.LTable
		return func(i int) {
			if i%100_000 == 0 {
				t = L.NewTable()
			}
			t.Append(lua.LNumber(i))
		}
	},
	"NewTable-fill": func(L *lua.LState) func(int) { return func(int) { Sink = newRecord(L) } },
	"PCall": func(L *lua.LState) func(int) {
		add := result[*lua.LFunction](L, "function(a, b) return a + b end")
		return func(i int) { Sink = call(L, add, lua.LNumber(i), lua.LNumber(1)) }
	},
	"PCall-context": func(L *lua.LState) func(int) {
		add := result[*lua.LFunction](L, "function(a, b) return a + b end")
		ctx, cancel := context.WithCancel(context.Background())
		L.SetContext(context.WithValue(ctx, &count, cancel))
		return func(i int) { Sink = call(L, add, lua.LNumber(i), lua.LNumber(1)) }
	},
	"PCall-error": func(L *lua.LState) func(int) {
		fail := result[*lua.LFunction](L, `function() error("no") end`)
		return func(int) {
			if L.CallByParam(lua.P{Fn: fail, Protect: true}) == nil {
				log.Fatal("there was no error")
			}
		}
	},
	"PCall-table-in": func(L *lua.LState) func(int) {
		read := result[*lua.LFunction](L, "function(t) return t.port end")
		return func(int) { Sink = call(L, read, newRecord(L)) }
	},
	"PCall-table-out": func(L *lua.LState) func(int) {
		build := result[*lua.LFunction](L, "function() return "+record+" end")
		return func(int) { Sink = call(L, build).(*lua.LTable).RawGetString("phase") }
	},
	"Go-function": func(L *lua.LState) func(int) {
		L.Register("add", func(L *lua.LState) int {
			L.Push(L.CheckNumber(1) + L.CheckNumber(2))
			return 1
		})
		return fromLua(L, "add(i, 1)")
	},
	"Go-function-string": func(L *lua.LState) func(int) {
		L.Register("rest", func(L *lua.LState) int {
			L.Push(lua.LString(L.CheckString(1)[1:]))
			return 1
		})
		return fromLua(L, `rest("/index.html")`)
	},
	"method": func(L *lua.LState) func(int) {
		registerCounter(L)
		must.Do(L.DoString("c = counter()"))
		return fromLua(L, "c:add(1)")
	},
	"NewUserData": func(L *lua.LState) func(int) {
		registerCounter(L)
		return fromLua(L, "counter()")
	},
	"NewThread": func(L *lua.LState) func(int) {
		body := result[*lua.LFunction](L, "function(n) return n end")
		return func(int) {
			co, _ := L.NewThread()
			resume(L, co, body)
		}
	},
	"Resume": func(L *lua.LState) func(int) {
		body := result[*lua.LFunction](L, "function(n) while true do n = coroutine.yield(n) end end")
		co, _ := L.NewThread()
		return func(int) { resume(L, co, body) }
	},
}

func newRecord(L *lua.LState) *lua.LTable {
	t := L.NewTable()
	for i, name := range fields {
		t.RawSetString(name, lua.LNumber(i))
	}
	return t
}

func resume(L, co *lua.LState, body *lua.LFunction) {
	_, err, values := L.Resume(co, body, lua.LTrue)
	must.Do(err)
	Sink = values[0]
}

func registerCounter(L *lua.LState) {
	L.SetField(L.NewTypeMetatable("counter"), "__index", L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
		"add": func(L *lua.LState) int {
			*L.CheckUserData(1).Value.(*int) += L.CheckInt(2)
			return 0
		},
	}))
	L.Register("counter", func(L *lua.LState) int {
		ud := L.NewUserData()
		ud.Value = new(int)
		L.SetMetatable(ud, L.GetTypeMetatable("counter"))
		L.Push(ud)
		return 1
	})
}
