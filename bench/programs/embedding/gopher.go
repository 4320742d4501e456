package main

import (
	"context"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/argo"
	"github.com/tenure/tenure/bench/programs/must"
)

// gopherEngine makes its calls with no context, since one slows each of gopher-lua's instructions.
type gopherEngine struct {
	options lua.Options
	state   *lua.LState
	checks  *argo.Gopher
}

func newGopher(options lua.Options) engine {
	return gopherEngine{options, lua.NewState(options), argo.NewGopher(options)}
}

func (e gopherEngine) check(ctx context.Context, c argo.Check) (argo.Health, error) {
	return e.checks.Check(ctx, c)
}

func (e gopherEngine) fresh() job {
	return func(n int) {
		for range n {
			lua.NewState(e.options).Close()
		}
	}
}

func (e gopherEngine) function(source string) lua.LValue {
	must.Do(e.state.DoString(source))
	defer e.state.Pop(1)
	return e.state.Get(-1)
}

func (e gopherEngine) call(function, a, b lua.LValue) int64 {
	must.Do(e.state.CallByParam(lua.P{Fn: function, NRet: 1, Protect: true}, a, b))
	result := e.state.Get(-1).(lua.LNumber)
	e.state.Pop(1)
	return int64(result)
}

func (e gopherEngine) intoLua() job {
	add := e.function(addSource)
	return func(n int) {
		var sum int64
		for i := range n {
			sum = e.call(add, lua.LNumber(sum), lua.LNumber(i+1))
		}
		checkSum(n, sum)
	}
}

func (e gopherEngine) intoGo() job {
	loop := e.function(loopSource)
	add := e.state.NewFunction(func(state *lua.LState) int {
		state.Push(state.CheckNumber(1) + state.CheckNumber(2))
		return 1
	})
	return func(n int) { checkSum(n, e.call(loop, add, lua.LNumber(n))) }
}
