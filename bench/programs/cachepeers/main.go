// Cachepeers has two goroutines share one cache of about 1 GiB. They ask for eight million keys, some far
// more often than others, and put in a value of 100 to 900 bytes for each that is missing. It prints the
// longest request in ms and the hit rate in percent, and fails if any value was wrong or refused.
package main

import (
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"
)

const workers, requests, keys = 2, 4_000_000, 8_000_000 // requests are for each worker

// cache copies values in and out.
type cache interface {
	get(key string, into []byte) (n int)
	put(key string, value []byte)
}

var caches = map[string]func() cache{"tenure": inTenure, "freecache": inFreecache, "otter": inOtter, "go": inGoMaps}

func main() {
	newCache := caches[os.Args[len(os.Args)-1]]
	if newCache == nil {
		log.Fatal("usage: cachepeers ", slices.Sorted(maps.Keys(caches)))
	}
	c := newCache()
	var group sync.WaitGroup
	var hits [workers]int
	var longest [workers]time.Duration
	for w := range workers {
		group.Go(func() { hits[w], longest[w] = work(c, rand.New(rand.NewPCG(uint64(w), 1))) })
	}
	group.Wait()
	allHits := 0
	for _, n := range hits {
		allHits += n
	}
	fmt.Printf("%.1f %.1f\n", slices.Max(longest[:]).Seconds()*1000, 100*float64(allHits)/(workers*requests))
}

func work(c cache, random *rand.Rand) (hits int, longest time.Duration) {
	got, value := make([]byte, 1024), make([]byte, 1024)
	for range requests {
		f := random.Float64()
		id := int(f * f * f * keys)
		key, size, start := "user:session:"+strconv.Itoa(id), 100+id*7919%800, time.Now()
		if n := c.get(key, got); n == 0 {
			value[0], value[size-1] = byte(id), byte(id>>8)
			c.put(key, value[:size])
		} else if hits++; n != size || got[0] != byte(id) || got[n-1] != byte(id>>8) {
			log.Fatalf("%s has a wrong value", key)
		}
		longest = max(longest, time.Since(start))
	}
	return hits, longest
}
