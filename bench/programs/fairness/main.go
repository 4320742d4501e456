// Fairness shares two goroutines among a thousand endless scripts and a short one, in slices. It prints how long
// the short one took, as a multiple of its share: the time in which an even part of the steps covers its own.
package main

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
)

const (
	endless, workers           = 1000, 2
	slice            lua.Steps = 10_000
)

var endlessScripts = []string{
	`while true do end`,
	`local function f() return f() end f()`,
	`while true do pcall(error, {}) end`,
	`local t = {} for i = 1, math.huge do t[i % 1000] = {tostring(i)} end`,
	`for _ in coroutine.wrap(function() while true do coroutine.yield(1) end end) do end`,
	`while true do ("word "):rep(100):gsub("%a+", string.upper) end`,
	`setmetatable({}, {__index = function() while true do end end}).x()`,
	`while true do table.sort({5, 3, 1, 4, 2}, function(a, b) return a < b end) end`,
}

func start(source string) *lua.Task {
	state := must.Get(lua.New(lua.Options{Heap: tenure.Config{Limit: 2 * tenure.MiB}, Stdout: io.Discard}))
	return must.Get(state.Start(must.Get(state.LoadString(context.Background(), "script", source))))
}

func main() {
	short := start(`local sum = 0 for i = 1, 100000 do sum = sum + i % 7 end return sum`)
	ready, done := make(chan *lua.Task, endless+1), make(chan struct{})
	for i := range endless {
		ready <- start(endlessScripts[i%len(endlessScripts)])
	}
	ready <- short
	var steps atomic.Int64
	began := time.Now()
	for range workers {
		go func() {
			for task := range ready {
				before := task.Steps()
				_, status, err := task.Run(context.Background(), slice)
				must.Do(err)
				if steps.Add(int64(task.Steps() - before)); status == lua.TaskDone {
					close(done)
					return
				}
				ready <- task
			}
		}()
	}
	<-done
	turns := (short.Steps() + slice - 1) / slice
	share := float64(turns*slice) * (endless + 1)
	fmt.Printf("%.3f of its share: %d steps in %v\n", float64(steps.Load())/share, short.Steps(), time.Since(began).Round(time.Millisecond))
}
