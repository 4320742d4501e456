package lua_test

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

func ExampleState_Save() {
	ctx := context.Background()
	options := lua.Options{
		Heap: tenure.Config{Limit: 4 * tenure.MiB}, Stdout: os.Stdout,
		Names: map[string]any{"wait": func(c lua.Call) error { return c.Suspend(c.Arg(1)) }},
	}
	state := must(lua.New(options))
	check(state.SetGlobal("wait", options.Names["wait"]))
	task := must(state.Start(must(state.LoadString(ctx, "order.lua", `
		local total = 3 * 14
		print(wait("payment") .. " has paid " .. total)`))))
	fmt.Println(task.Run(ctx, 0))

	var file bytes.Buffer
	check(state.Save(ctx, &file))
	ended, end := context.WithCancel(ctx)
	end()
	check(state.Close(ended)) // its finalizers and pending variables are now for the restored state

	// Later, in any process:
	state = must(lua.Restore(ctx, &file, options))
	defer func() { check(state.Close(ctx)) }()
	task = must(state.Tasks())[0]
	fmt.Println(task.Request())
	check(task.Answer(lua.String("Ada")))
	fmt.Println(task.Run(ctx, 0))
	// Output:
	// [payment] suspended <nil>
	// [payment] <nil>
	// Ada has paid 42
	// [] done <nil>
}

func ExampleRestore() {
	type customer struct{ id, name string }
	database := map[string]*customer{"c1": {"c1", "Ada"}}
	customers := &lua.Class[*customer]{
		Name:   "Customer",
		Fields: map[string]lua.Field{"name": {Get: lua.Wrap(func(c *customer) string { return c.name })}},
		Save:   func(c *customer) ([]byte, error) { return []byte(c.id), nil },
		Restore: func(_ context.Context, id []byte) (*customer, error) {
			if c := database[string(id)]; c != nil {
				return c, nil
			}
			return nil, fmt.Errorf("there is no customer %q", id)
		},
	}
	ctx := context.Background()
	options := lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}, Names: map[string]any{"customer": customers}}
	state := must(lua.New(options))
	defer func() { check(state.Close(ctx)) }()
	results := must(state.RunString(ctx, "greet.lua", `
		local customer = ...
		return function() return "Hello, " .. customer.name end`, must(customers.New(state, database["c1"]))))
	must(state.Keep(results[0], "greet"))
	var file bytes.Buffer
	check(state.Save(ctx, &file))

	database["c1"] = &customer{"c1", "Ada Lovelace"}
	restored := must(lua.Restore(ctx, &file, options))
	defer func() { check(restored.Close(ctx)) }()
	fmt.Println(restored.Call(ctx, must(restored.Resolve(must(restored.Kept("greet"))))))
	// Output: [Hello, Ada Lovelace] <nil>
}
