// Gopher runs a script on gopher-lua, with the "bit" module that some benchmarks need.
//
//	gopher SCRIPT [ARG...]
package main

import (
	"os"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/programs/must"
)

func bitwise(op func(a, b uint32) uint32) lua.LGFunction {
	return func(state *lua.LState) int {
		state.Push(lua.LNumber(int32(op(uint32(state.CheckInt64(1)), uint32(state.CheckInt64(2))))))
		return 1
	}
}

func main() {
	state := lua.NewState(lua.Options{CallStackSize: 1 << 16, RegistrySize: 1 << 20})
	state.PreloadModule("bit", func(state *lua.LState) int {
		state.Push(state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{
			"band":   bitwise(func(a, b uint32) uint32 { return a & b }),
			"bxor":   bitwise(func(a, b uint32) uint32 { return a ^ b }),
			"lshift": bitwise(func(a, b uint32) uint32 { return a << b }),
			"rshift": bitwise(func(a, b uint32) uint32 { return a >> b }),
		}))
		return 1
	})
	args := state.NewTable()
	for i, arg := range os.Args[1:] {
		args.RawSetInt(i, lua.LString(arg))
	}
	state.SetGlobal("arg", args)
	must.Do(state.DoFile(os.Args[1]))
}
