package main

import (
	"context"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/argo"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
)

// tenureEngine runs under a memory limit and a step budget, which gopher-lua does not have.
type tenureEngine struct {
	state  *lua.State
	checks *argo.Tenure
}

var background = context.Background()

func newTenure() engine {
	options := lua.Options{Heap: tenure.Config{Limit: 16 * tenure.MiB}, MaxSteps: 1 << 40}
	return tenureEngine{must.Get(lua.New(options)), argo.NewTenure()}
}

func (e tenureEngine) check(ctx context.Context, c argo.Check) (argo.Health, error) {
	return e.checks.Check(ctx, c)
}

func (e tenureEngine) fresh() job {
	template := must.Get(e.state.Template())
	return func(n int) {
		for range n {
			must.Do(must.Get(template.New(lua.CloneOptions{})).Close(background))
		}
	}
}

func (e tenureEngine) function(source string) lua.Value {
	return must.Get(e.state.RunString(background, "bench", source))[0]
}

func (e tenureEngine) intoLua() job {
	add := e.function(addSource)
	return func(n int) {
		var sum int64
		for i := range int64(n) {
			result := must.Get(e.state.CallOne(background, add, lua.Int(sum), lua.Int(i+1)))
			sum = must.Get(result.Int())
		}
		checkSum(n, sum)
	}
}

func (e tenureEngine) intoGo() job {
	loop := e.function(loopSource)
	add := must.Get(e.state.NewFunction(func(c lua.Call) error { return c.Return(lua.Int(c.CheckInt(1) + c.CheckInt(2))) }))
	return func(n int) {
		results := must.Get(e.state.Call(background, loop, add, lua.Int(int64(n))))
		checkSum(n, must.Get(results[0].Int()))
	}
}
