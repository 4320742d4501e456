// Cachefifo keeps 1.3 million values of 100 to 900 bytes, first in and first out, in a 1 GiB heap
// ("tenure") or in Go maps ("go"). It prints the longest operation in ms, and fails if any value was
// wrong or refused.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
)

const workers, entries, operations = 2, 650_000, 4_000_000 // entries and operations are for each worker

type cache struct {
	get func(key string, into []byte) int
	set func(key string, value []byte) error
}

var (
	blob = tenure.MustType(tenure.TypeSpec{Name: "blob", Tail: tenure.BytesTail})
	list = tenure.MustType(tenure.TypeSpec{Name: "list", Tail: tenure.SlotsTail})
)

func inHeap(heap *tenure.Heap) cache {
	t, next := must.Get(heap.NewThread("worker")), 0
	var values, order tenure.Handle
	must.Do(t.Do(func(s tenure.Scope) error {
		values, order = s.Keep(must.Get(s.NewMap()).Value(), "values"), s.Keep(must.Get(s.NewSized(list, entries)), "order")
		return nil
	}))
	return cache{func(key string, into []byte) (n int) {
		must.Do(t.Do(func(s tenure.Scope) error {
			if v, ok := values.Get(s).Map().GetString(key); ok {
				n = v.CopyOut(into, 0)
			}
			return nil
		}))
		return n
	}, func(key string, value []byte) error {
		return t.Do(func(s tenure.Scope) error {
			m, ring := values.Get(s).Map(), order.Get(s)
			b, err := s.NewSized(blob, len(value))
			if err != nil {
				return err
			}
			b.CopyIn(value, 0)
			k, err := s.NewString(key)
			if err != nil {
				return err
			}
			if next = (next + 1) % entries; !ring.At(next).IsNil() {
				m.Delete(ring.At(next))
			}
			ring.SetAt(next, k)
			return m.Set(k, b)
		})
	}}
}

func inGo() cache {
	values, order, next := map[string][]byte{}, make([]string, entries), 0
	return cache{func(key string, into []byte) int { return copy(into, values[key]) }, func(key string, value []byte) error {
		next = (next + 1) % entries
		delete(values, order[next])
		order[next], values[key] = key, slices.Clone(value)
		return nil
	}}
}

func main() {
	if len(os.Args) != 2 || os.Args[1] != "go" && os.Args[1] != "tenure" {
		log.Fatal("usage: cachefifo go|tenure")
	}
	heap := must.Get(tenure.New(tenure.Config{Limit: tenure.GiB}))
	var group sync.WaitGroup
	var faults atomic.Int64
	longest := make([]time.Duration, workers)
	for w := range workers {
		c := inGo
		if os.Args[1] == "tenure" {
			c = func() cache { return inHeap(heap) }
		}
		group.Go(func() {
			c, random := c(), rand.New(rand.NewPCG(uint64(w), 1))
			got, value := make([]byte, 1024), make([]byte, 1024)
			for range operations {
				f := random.Float64()
				id := int(f * f * f * 3e6)
				key, size, start := "user:session:"+strconv.Itoa(id), 100+id*7919%800, time.Now()
				if n := c.get(key, got); n == 0 {
					if value[0], value[size-1] = byte(id), byte(id>>8); c.set(key, value[:size]) != nil {
						faults.Add(1)
					}
				} else if n != size || got[0] != byte(id) || got[n-1] != byte(id>>8) {
					faults.Add(1)
				}
				longest[w] = max(longest[w], time.Since(start))
			}
		})
	}
	group.Wait()
	if n := faults.Load(); n > 0 {
		log.Fatalf("%d values were wrong or refused", n)
	}
	fmt.Printf("%.1f\n", slices.Max(longest).Seconds()*1000)
}
