// Idle keeps ten thousand states open, each with the standard library and one short script behind
// it, and prints the KiB of RSS that each takes.
//
//	idle new|template
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/bench/programs/usage"
	"github.com/tenure/tenure/lua"
)

const count, script = 10_000, `greeting = string.format("%s, %d", "hello", math.floor(1.5))`

func used(state *lua.State) *lua.State {
	must.Get(state.RunString(context.Background(), "idle", script))
	return state
}

func main() {
	options := lua.Options{Heap: tenure.Config{Limit: 64 * tenure.MiB}}
	switch os.Args[len(os.Args)-1] {
	case "new":
		measure(func() *lua.State { return used(must.Get(lua.New(options))) })
	case "template":
		template := must.Get(must.Get(lua.New(options)).Template())
		measure(func() *lua.State { return used(must.Get(template.New(lua.CloneOptions{}))) })
	default:
		log.Fatal("usage: idle new|template")
	}
}

// measure asks Go for no collection: its garbage is part of the cost.
func measure(open func() *lua.State) {
	states, before := make([]*lua.State, count), usage.RSS(os.Getpid())
	for i := range states {
		states[i] = open()
	}
	fmt.Println(float64(usage.RSS(os.Getpid())-before) / count / 1024)
	runtime.KeepAlive(states)
}
