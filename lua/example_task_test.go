package lua_test

import (
	"context"
	"fmt"

	"github.com/tenure/tenure/lua"
)

func ExampleTask() {
	ctx := context.Background()
	state := must(lua.New(small))
	defer func() { check(state.Close(ctx)) }()

	check(state.SetGlobal("ask", func(c lua.Call) error { return c.Suspend(c.Arg(1)) }))
	task := must(state.Start(must(state.LoadString(ctx, "form.lua", `
		for _ = 1, 1e5 do end
		local answers = coroutine.wrap(function() coroutine.yield(ask("name?")) end)
		return "hello, " .. answers()`))))
	for task.Status() != lua.TaskDone {
		values, status, err := task.Run(ctx, 10_000)
		if check(err); status != lua.TaskPaused {
			fmt.Println(status, values)
		}
		if status == lua.TaskSuspended {
			check(task.Answer(lua.String("Ada")))
		}
	}
	// Output:
	// suspended [name?]
	// done [hello, Ada]
}

func ExampleWhere() {
	ctx := lua.WithMaxSteps(context.Background(), 10_000)
	state := must(lua.New(small))
	defer func() { check(state.Close(ctx)) }()

	_, err := state.RunString(ctx, "tenants/ada/main.lua", "local function spin()\n while true do end\nend\nspin()")
	fmt.Println(err)
	for frame := lua.Where(err); frame != nil; frame = frame.Caller {
		fmt.Printf("%s:%d in %s\n", frame.Source, frame.Line, frame.Function)
	}
	// Output:
	// step limit
	// tenants/ada/main.lua:2 in spin
	// tenants/ada/main.lua:4 in main chunk
}
