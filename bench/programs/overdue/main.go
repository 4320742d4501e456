// Overdue prints by how many milliseconds a call outlasts its context, in a heap of 256 MiB that is full
// of short strings.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
)

const (
	fill    = `t = {} pcall(function() for i = 1, 1e9 do t[i] = "k" .. i end end) for i = 1, 1e4 do t[#t] = nil end`
	insist  = `while true do pcall(string.rep, "x", 64 << 20) end`
	timeout = 20 * time.Millisecond
)

func main() {
	state := must.Get(lua.New(lua.Options{Heap: tenure.Config{Limit: 256 * tenure.MiB}}))
	must.Get(state.RunString(context.Background(), "fill", fill))
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	start := time.Now()
	if _, err := state.RunString(ctx, "insist", insist); !errors.Is(err, context.DeadlineExceeded) {
		log.Fatalf("the script ended with %v", err)
	}
	fmt.Println((time.Since(start) - timeout).Seconds() * 1000)
}
