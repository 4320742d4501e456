// Floodredis sends an unchanged miniredis scripts that take endless memory, and prints each reply. It is for
// the drop-in: on gopher-lua it takes all of the machine's.
package main

import (
	"fmt"
	"strings"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/proto"

	"github.com/tenure/tenure/bench/programs/must"
)

func main() {
	server := must.Get(miniredis.Run())
	defer server.Close()
	client := must.Get(proto.Dial(server.Addr()))
	for _, script := range []string{
		"return string.rep('x', 2^33)",
		"local t = {} while true do t[#t + 1] = {} end",
		"local t = {} for i = 1, 1e12 do t[i] = i end",
		"local s = 'x' while true do s = s .. s end",
		"redis.call('SET', 'k', 'served') return redis.call('GET', 'k')",
	} {
		fmt.Println(strings.Join(strings.Fields(must.Get(client.Do("EVAL", script, "0"))), " "))
	}
}
