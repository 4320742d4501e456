// Marking fills a Lua heap with trees of records, and prints the wall seconds that a full
// collection takes for each live GiB.
//
//	marking MEBIBYTES
package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

const source = `
local function tree(depth)
  if depth == 0 then return {value = depth} end
  return {left = tree(depth - 1), right = tree(depth - 1)}
end
forest = {}
while collectgarbage("count") < ... * 1024 do forest[#forest + 1] = tree(12) end
`

func main() {
	state := must.Get(lua.New(lua.Options{}))
	must.Get(state.RunString(context.Background(), "forest", source, lua.Int(must.Get(strconv.ParseInt(os.Args[1], 10, 64)))))
	var seconds []float64
	must.Get(state.Heap().Subscribe(func(e stats.Event) {
		seconds = append(seconds, e.Total.Seconds()*float64(stats.GiB)/float64(e.After.Occupied()))
	}))
	for range 5 {
		must.Do(state.Heap().Run(stats.OpFull))
	}
	slices.Sort(seconds)
	fmt.Println(seconds[len(seconds)/2])
}
