// Embedding repeats one thing that an embedder does, on Tenure or on gopher-lua, and prints the CPU
// nanoseconds that each took. That counts Go's collector, and leaves out the setting up.
//
//	embedding tenure|gopher|gopher-lean fresh|into-lua|into-go|argo
//
// gopher-lean has the options that make gopher-lua's states cheapest.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	gopher "github.com/yuin/gopher-lua"

	"github.com/tenure/tenure/bench/argo"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/bench/programs/usage"
)

// Both engines run the same scripts. Each gives the sum of 1 to n.
const (
	addSource  = "return function(a, b) return a + b end"
	loopSource = "return function(add, n) local sum = 0 for i = 1, n do sum = add(sum, i) end return sum end"
)

// job does something n times.
type job func(n int)

// engine sets the jobs up.
type engine interface {
	fresh() job
	intoLua() job
	intoGo() job
	check(context.Context, argo.Check) (argo.Health, error)
}

func checkSum(n int, sum int64) {
	if want := int64(n) * int64(n+1) / 2; sum != want {
		log.Fatalf("the sum is %d, and should be %d", sum, want)
	}
}

func argoJob(e engine) (j job, batch int) {
	checks := must.Get(argo.Checks(os.Getenv(argo.Variable)))
	return func(int) {
		for _, c := range checks {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
			if got := must.Get(e.check(ctx, c)); got != c.Want {
				log.Fatalf("%s: got %q, want %q", c.Name, got, c.Want)
			}
			cancel()
		}
	}, len(checks)
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: embedding ENGINE JOB")
	}
	var e engine
	switch os.Args[1] {
	case "tenure":
		e = newTenure()
	case "gopher":
		e = newGopher(gopher.Options{})
	case "gopher-lean":
		e = newGopher(gopher.Options{SkipOpenLibs: true, MinimizeStackMemory: true, RegistrySize: 128, RegistryMaxSize: 1 << 20})
	default:
		log.Fatalf("there is no engine %q", os.Args[1])
	}
	switch os.Args[2] {
	case "fresh":
		measure(e.fresh(), 1000)
	case "into-lua":
		measure(e.intoLua(), 500_000)
	case "into-go":
		measure(e.intoGo(), 500_000)
	case "argo":
		measure(argoJob(e))
	default:
		log.Fatalf("there is no job %q", os.Args[2])
	}
}

func measure(j job, batch int) { fmt.Println(usage.CPUTimeOfOne(j, batch)) }
