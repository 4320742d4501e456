package lua_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing/fstest"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

func Example() {
	state, err := lua.New(lua.Options{Heap: tenure.Config{Limit: 8 * tenure.MiB}, Stdout: os.Stdout})
	if err != nil {
		log.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	defer state.Close(ctx) //nolint:errcheck // the state is closed whatever a finalizer does

	_, err = state.RunString(ctx, "greedy.lua", `print("hello, " .. ...) return ("x"):rep(1 << 30)`, lua.String("world"))
	fmt.Println(errors.Is(err, lua.ErrOutOfMemory))
	// Output:
	// hello, world
	// true
}

// In the examples below, must and check stand for the handling of an error.

func ExampleWithMaxSteps() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	_, err := state.RunString(lua.WithMaxSteps(ctx, 10_000), "spin.lua", `while true do pcall(function() while true do end end) end`)
	fmt.Println(err)
	// Output: step limit
}

func ExampleRuntimeError() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	_, err := state.Run(ctx, must(lua.Compile("deny.lua", `error{status = 403}`)))
	if e, ok := errors.AsType[*lua.RuntimeError](err); ok {
		fmt.Println(must(e.Value.Field("status")))
		fmt.Println(e.Traceback)
	}
	// Output:
	// 403
	// stack traceback:
	// 	[C]: in function 'error'
	// 	deny.lua:1: in main chunk
}

func ExampleState_Scope() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	square := must(state.LoadString(ctx, "square.lua", `local n = ... return {n = n, square = n * n}`))
	for n := range int64(3) {
		// Each table can be collected once its scope has ended.
		check(state.Scope(func() error {
			results, err := state.Call(ctx, square, lua.Int(n))
			if err == nil {
				fmt.Println(must(results[0].Field("square")))
			}
			return err
		}))
	}
	// Output:
	// 0
	// 1
	// 4
}

func ExampleFunc() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{Stdout: os.Stdout}))
	defer func() { check(state.Close(ctx)) }()

	check(state.SetGlobal("add", func(c lua.Call) error {
		return c.Return(lua.Int(c.CheckInt(1) + c.CheckInt(2)))
	}))
	check(state.SetGlobal("split", strings.Split)) // any other function goes through Wrap
	must(state.RunString(ctx, "calls.lua", `print(add(1, 2), split("a,b", ",")[2]) print(pcall(add, 1))`))
	// Output:
	// 3	b
	// false	bad argument #2 to 'add' (number expected, got no value)
}

func ExampleClass() {
	type account struct{ balance int }
	accounts := &lua.Class[*account]{
		Name: "Account",
		Methods: map[string]lua.Func{
			"withdraw": lua.Wrap(func(a *account, amount int) (int, error) {
				if amount > a.balance {
					return 0, errors.New("insufficient funds")
				}
				a.balance -= amount
				return a.balance, nil
			}),
		},
	}
	ctx := context.Background()
	state := must(lua.New(lua.Options{Stdout: os.Stdout}))
	defer func() { check(state.Close(ctx)) }()

	mine := must(accounts.New(state, &account{100}))
	_, err := state.RunString(ctx, "spend.lua", `local account = ... print(account:withdraw(70)) account:withdraw(70)`, mine)
	fmt.Println(err)
	// Output:
	// 30
	// spend.lua:1: insufficient funds
}

func ExampleState_Resume() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	check(state.SetGlobal("ask", func(c lua.Call) error { return c.Yield(c.Arg(1)) }))
	dialogue := must(state.NewCoroutine(must(state.LoadString(ctx, "dialogue.lua", `return "hello, " .. ask("name?")`))))
	fmt.Println(state.Resume(ctx, dialogue))
	fmt.Println(state.Resume(ctx, dialogue, lua.String("Ada")))
	// Output:
	// [name?] false <nil>
	// [hello, Ada] true <nil>
}

func ExampleValue_Decode() {
	type cart struct {
		Prices []int `lua:"prices"`
		Total  int   `lua:"total,omitempty"`
	}
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	results := must(state.RunString(ctx, "total.lua", `local c = ... c.total = c.prices[1] + c.prices[2] return c`,
		must(state.ValueOf(cart{Prices: []int{3, 4}}))))
	var priced cart
	check(results[0].Decode(&priced))
	fmt.Printf("%+v\n", priced)
	// Output: {Prices:[3 4] Total:7}
}

func ExampleState_FromJSON() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	document := must(state.FromJSON([]byte(`{"id": 9007199254740992, "tags": [], "labels": {}, "owner": null}`), lua.KeepNulls))
	must(state.RunString(ctx, "next.lua", `local d = ... d.id = d.id + 1`, document))
	fmt.Println(string(must(json.Marshal(document))))
	// Output: {"id":9007199254740993,"tags":[],"labels":{},"owner":null}
}

func ExampleNewConverter() {
	type job struct{ Due time.Time }
	ctx := context.Background()
	state := must(lua.New(lua.Options{Converters: []lua.Converter{lua.NewConverter(
		func(t time.Time) (int64, error) { return t.Unix(), nil },
		func(seconds int64) (time.Time, error) { return time.Unix(seconds, 0).UTC(), nil },
	)}}))
	defer func() { check(state.Close(ctx)) }()

	j := job{time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	results := must(state.RunString(ctx, "delay.lua", `local job = ... job.Due = job.Due + 3600 return job`, must(state.ValueOf(j))))
	check(results[0].Decode(&j))
	fmt.Println(j.Due)
	// Output: 2030-01-01 01:00:00 +0000 UTC
}

func ExampleField() {
	type user struct{ name, role string }
	users := &lua.Class[*user]{Name: "User", Fields: map[string]lua.Field{
		"name": {
			Get: lua.Wrap(func(u *user) string { return u.name }),
			Set: lua.Wrap(func(u *user, name string) { u.name = name }),
		},
		"role": {Get: lua.Wrap(func(u *user) string { return u.role })},
	}}
	ctx := context.Background()
	state := must(lua.New(lua.Options{Stdout: os.Stdout, Converters: []lua.Converter{users.Converter()}}))
	defer func() { check(state.Close(ctx)) }()

	ada := &user{"ada", "guest"}
	check(state.SetGlobal("post", map[string]any{"author": ada, "editor": ada}))
	_, err := state.RunString(ctx, "edit.lua", `
		post.author.name = "Ada"
		print(post.editor.name, post.editor == post.author)
		post.author.role = "admin"`)
	fmt.Println(err)
	// Output:
	// Ada	true
	// edit.lua:4: field 'role' of User is read-only
}

func ExampleList() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{}))
	defer func() { check(state.Close(ctx)) }()

	check(state.SetGlobal("list", lua.List))
	results := must(state.RunString(ctx, "empty.lua", `return {items = list(), labels = {}}`))
	fmt.Println(string(must(json.Marshal(results[0]))))
	// Output: {"items":[],"labels":{}}
}

func ExampleState_Preload() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{Stdout: os.Stdout, Modules: fstest.MapFS{
		"shout.lua": {Data: []byte(`return function(text) return require("strings").upper(text) .. "!" end`)},
	}}))
	defer func() { check(state.Close(ctx)) }()

	check(state.Preload("strings", lua.Wrap(func() map[string]any { return map[string]any{"upper": strings.ToUpper} })))
	must(state.RunString(ctx, "main.lua", `print(require("shout")("héllo"))`))
	// Output: HÉLLO!
}

func ExampleTemplate() {
	ctx := context.Background()
	state := must(lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}, MaxSteps: 1_000_000}))
	check(state.SetGlobal("tenant", func(s *lua.State) any { return s.Host() }))
	results := must(state.RunString(ctx, "handler.lua", `
		local calls = 0
		return function() calls = calls + 1 return tenant(), calls end`))
	handler := must(state.Keep(results[0], "handler"))
	template := must(state.Template())
	check(state.Close(ctx))

	for _, tenant := range []string{"ada", "bob"} {
		clone := must(template.New(lua.CloneOptions{Host: tenant}))
		fmt.Println(clone.Call(ctx, must(clone.Resolve(handler))))
		check(clone.Close(ctx))
	}
	// Output:
	// [ada 1] <nil>
	// [bob 1] <nil>
}
