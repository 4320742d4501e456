// Saving measures saved states.
//
//	saving clone          the nanoseconds of a fresh clone, closed again
//	saving workflow       those of saving a small workflow, restoring it and closing it; and the file's bytes
//	saving KIND MEBIBYTES for each byte that is live: the nanoseconds of saving, those of restoring, the peak bytes
//	                      of memory, and the file's bytes
package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/bench/programs/usage"
	"github.com/tenure/tenure/lua"
)

//go:embed workflow.lua
var workflow string

var background = context.Background()

func request(c lua.Call) error { return c.Suspend(c.Args(1)...) }

var workflowOptions = lua.Options{Heap: tenure.Config{Limit: 16 * tenure.MiB}, Names: map[string]any{"request": request}}

func clone() {
	template := must.Get(must.Get(lua.New(workflowOptions)).Template())
	fmt.Println(usage.CPUTimeOfOne(func(n int) {
		for range n {
			must.Do(must.Get(template.New(lua.CloneOptions{})).Close(background))
		}
	}, 1000))
}

// runUntil answers a task's requests up to one, or to its end, and gives the last values.
func runUntil(task *lua.Task, step string) []lua.Value {
	for {
		values, status, err := task.Run(background, 0)
		if must.Do(err); status == lua.TaskDone || values[0].String() == step {
			return values
		}
		must.Do(task.Answer(lua.String("id-" + values[0].String())))
	}
}

func saveWorkflow() {
	state := must.Get(lua.New(workflowOptions))
	must.Do(state.SetGlobal("request", request))
	order := must.Get(state.FromJSON([]byte(`{"id": 1042, "customer": "ada@example.com", "items": [
		{"sku": "lamp", "count": 1, "price": 39.5}, {"sku": "bulb", "count": 4, "price": 2.25}, {"sku": "shade", "count": 1, "price": 12}]}`)))
	runUntil(must.Get(state.Start(must.Get(state.LoadString(background, "order.lua", workflow)), order)), "charge")

	dropped, drop := context.WithCancel(background) // closing with it abandons no task
	drop()
	var file bytes.Buffer
	roundTrip := func() *lua.State {
		file.Reset()
		must.Do(state.Save(background, &file))
		return must.Get(lua.Restore(background, bytes.NewReader(file.Bytes()), workflowOptions))
	}
	if steps := runUntil(must.Get(roundTrip().Tasks())[0], "")[0].String(); steps != "5" {
		log.Fatalf("the restored workflow takes %s steps", steps)
	}
	fmt.Println(usage.CPUTimeOfOne(func(n int) {
		for range n {
			must.Do(roundTrip().Close(dropped))
		}
	}, 100), file.Len())
}

// Each kind adds item i to the global data, and checks them all.
var kinds = map[string][2]string{
	"records": {
		`data[i] = {id = i, name = "user " .. i, score = i / 8, tags = {"a", "b"}}`,
		`for i = 1, n do assert(data[i].id == i and data[i].name == "user " .. i) end`,
	},
	// References that lead anywhere, and objects as keys.
	"graph": {
		`local node = {peer = data[math.random(i)]} data[i] = node data[node] = i`,
		`for i = 1, n do assert(data[data[i]] == i) end`,
	},
	"links": {
		`data = {next = data}`,
		`for i = 1, n do data = data.next end assert(next(data) == nil)`,
	},
}

func cpuTime() time.Duration {
	var used syscall.Rusage
	must.Do(syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func saveLarge(kind [2]string, size int) {
	debug.SetMaxStack(256 << 10) // a deeper Go stack ends the process
	options, empty := lua.Options{Heap: tenure.Config{Limit: 4 * tenure.GiB}}, usage.RSS(os.Getpid())
	state := must.Get(lua.New(options))
	results := must.Get(state.RunString(background, "fill", `
		local kibibytes = ...
		data, n = {}, 0
		repeat
			while collectgarbage("count") < kibibytes do
				for i = n + 1, n + 1000 do `+kind[0]+` end
				n = n + 1000
			end
			collectgarbage()
		until collectgarbage("count") > 0.95 * kibibytes
		return collectgarbage("count") * 1024, n`, lua.Int(int64(size)<<10)))
	live := must.Get(results[0].Float())

	file := must.Get(os.CreateTemp("", "saving"))
	must.Do(os.Remove(file.Name()))
	start := cpuTime()
	must.Do(state.Save(background, file))
	saving := cpuTime() - start
	must.Do(state.Close(background))
	debug.FreeOSMemory()

	written := must.Get(file.Seek(0, 1))
	must.Get(file.Seek(0, 0))
	start = cpuTime()
	state = must.Get(lua.Restore(background, file, options))
	restoring, peak := cpuTime()-start, usage.PeakRSS(os.Getpid())-empty
	must.Get(state.RunString(background, "check", kind[1]))
	fmt.Println(float64(saving)/live, float64(restoring)/live, float64(peak)/live, float64(written)/live, results[1])
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "clone":
		clone()
	case len(args) == 1 && args[0] == "workflow":
		saveWorkflow()
	case len(args) == 2 && kinds[args[0]][0] != "":
		saveLarge(kinds[args[0]], must.Get(strconv.Atoi(args[1])))
	default:
		log.Fatal("usage: saving clone | workflow | KIND MEBIBYTES")
	}
}
