// Threads allocates short-lived lists on some threads of one heap, and prints the objects made in a
// second of wall time.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

const lists, length = 10_000_000, 20 // for each thread

var (
	cellType   = tenure.MustType(tenure.TypeSpec{Name: "cell", Slots: []string{"item", "next"}})
	cell       = raw.BlueprintOf(cellType)
	item, next = raw.OffsetOf(cellType, "item"), raw.OffsetOf(cellType, "next")
)

func buildAndSum(t *raw.Thread) (sum int64) {
	list := raw.Nil
	for i := range int64(length) {
		c := t.TryNew(cell)
		if c == 0 {
			t.PushRoot(list)
			c = must.Get(t.New(cell))
			list = t.PopRoot()
		}
		t.Init(c, item, raw.Int(i))
		t.Init(c, next, list)
		list = c.Value()
	}
	for ; list != raw.Nil; list = t.Load(list.Ref(), next) {
		sum += t.Load(list.Ref(), item).Int()
	}
	return sum
}

func main() {
	threads := flag.Int("threads", 1, "how many")
	pauseFile := flag.String("pauses", os.DevNull, "write each pause, in nanoseconds, to this `file`")
	flag.Parse()
	heap := must.Get(tenure.New(tenure.Config{}))
	var pauses []byte
	must.Get(heap.Subscribe(func(e stats.Event) { pauses = fmt.Appendln(pauses, e.Total.Nanoseconds()) }))

	var group sync.WaitGroup
	start := time.Now()
	for range *threads {
		group.Go(func() {
			t := must.Get(raw.NewThread(heap, "allocator"))
			must.Do(t.Unpark())
			for range lists {
				if buildAndSum(t) != length*(length-1)/2 {
					log.Fatal("a list has changed")
				}
			}
			must.Do(t.Close())
		})
	}
	group.Wait()
	fmt.Println(float64(*threads*lists*length) / time.Since(start).Seconds())
	must.Do(os.WriteFile(*pauseFile, pauses, 0o666))
}
