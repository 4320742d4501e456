// Gopherapi prints the nanoseconds of CPU time that one repeat of a job takes on gopher-lua, or on whatever
// go.mod puts in its place. With no argument it lists the jobs, each with the most that Tenure may take of
// gopher-lua's time.
//
//	gopherapi [JOB]
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/programs/usage"
)

// service prepares a whole program's work, and gives one repeat of it and how many make a batch.
type service func() (repeat func(i int), batch int)

var services = map[string]service{"argo": argoCheck, "eval": evalInProcess}

func main() {
	if len(os.Args) < 2 {
		for _, name := range slices.Sorted(maps.Keys(services)) {
			fmt.Println(name, 0.5)
		}
		for _, name := range slices.Sorted(maps.Keys(calls)) {
			fmt.Println(name, 2)
		}
		return
	}
	repeat, batch := prepare(os.Args[1])
	fmt.Println(usage.CPUTimeOfOne(func(repeats int) {
		for i := range repeats {
			repeat(i)
		}
	}, batch))
}

func prepare(job string) (repeat func(i int), batch int) {
	if start := services[job]; start != nil {
		return start()
	} else if calls[job] == nil {
		log.Fatalf("there is no job %q", job)
	}
	batch = 200_000
	if job == "NewState" || job == "DoString" || job == "NewThread" || job == "PCall-error" {
		batch = 2000
	}
	return calls[job](lua.NewState()), batch
}
