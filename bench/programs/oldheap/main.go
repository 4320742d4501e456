// Oldheap times a Lua loop that makes short-lived tables, beside an old heap of some kind and size.
// It prints the loop's CPU seconds, and writes its young pauses to a file.
//
//	oldheap PAUSES KIND MEBIBYTES
package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"strconv"

	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

//go:embed oldheap.lua
var source string

func main() {
	state := must.Get(lua.New(lua.Options{Grants: lua.GrantAll}))
	var pauses []byte
	watch := must.Get(state.NewFunction(func(lua.Call) error {
		_, err := state.Heap().Subscribe(func(e stats.Event) {
			if e.Operation.Generation() < 2 {
				pauses = append(strconv.AppendInt(pauses, e.Total.Nanoseconds(), 10), '\n')
			}
		})
		return err
	}))
	mebibytes := lua.Int(must.Get(strconv.ParseInt(os.Args[3], 10, 64)))
	results := must.Get(state.RunString(context.Background(), "oldheap.lua", source, lua.String(os.Args[2]), mebibytes, watch))
	must.Do(os.WriteFile(os.Args[1], pauses, 0o666))
	fmt.Println(must.Get(results[0].Float()))
}
