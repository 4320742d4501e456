// Slices runs a script as a task that is paused after each STEPS steps, or as a plain call if that is 0.
//
//	slices STEPS SCRIPT [ARGUMENT...]
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: slices STEPS SCRIPT [ARGUMENT...]")
	}
	ctx, slice := context.Background(), lua.Steps(must.Get(strconv.Atoi(os.Args[1])))
	state := must.Get(lua.New(lua.Options{Heap: tenure.Config{Limit: tenure.GiB}, Grants: lua.GrantAll, Stdout: os.Stdout}))
	must.Do(state.SetGlobal("arg", os.Args[3:]))
	function := must.Get(state.LoadFile(ctx, os.Args[2]))
	if slice == 0 {
		must.Get(state.Call(ctx, function))
		return
	}
	for task := must.Get(state.Start(function)); task.Status() == lua.TaskPaused; {
		_, _, err := task.Run(ctx, slice)
		must.Do(err)
	}
}
