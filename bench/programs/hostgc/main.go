// Hostgc keeps a list in a Tenure heap, and prints the median seconds that runtime.GC then takes.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime"
	"slices"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/raw"
)

var (
	cellType = tenure.MustType(tenure.TypeSpec{Name: "cell", Slots: []string{"next"}})
	cell     = raw.BlueprintOf(cellType)
	next     = raw.OffsetOf(cellType, "next")
)

func main() {
	objects := flag.Int("objects", 0, "how many to keep")
	flag.Parse()
	t := must.Get(raw.NewThread(must.Get(tenure.New(tenure.Config{})), "guest"))
	must.Do(t.Unpark())
	list := t.PushRoot(raw.Nil)
	for range *objects {
		c := must.Get(t.New(cell))
		t.Init(c, next, t.Root(list))
		t.SetRoot(list, c.Value())
	}

	times := make([]time.Duration, 2001)
	for i := range times {
		start := time.Now()
		runtime.GC()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	fmt.Println(times[len(times)/2].Seconds())

	for c := t.Root(list); c != raw.Nil; c = t.Load(c.Ref(), next) {
		*objects--
	}
	if *objects != 0 {
		log.Fatal("the list has changed")
	}
}
