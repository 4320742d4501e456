package lua_test

import (
	"fmt"

	"github.com/tenure/tenure"
	lua "github.com/tenure/tenure/lua/gopher"
)

func Example() {
	L := lua.NewState(lua.Options{MaxHeap: 4 * tenure.MiB})
	defer L.Close()
	L.Register("double", func(L *lua.LState) int {
		L.Push(L.CheckNumber(1) * 2)
		return 1
	})
	if err := L.DoString(`return double(21), pcall(string.rep, "x", 2^30)`); err != nil {
		fmt.Println(err)
	}
	fmt.Println(L.Get(1), L.Get(2), L.Get(3))
	// Output: 42 false not enough memory
}
