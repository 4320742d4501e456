package main

import (
	"bytes"
	"errors"
	"hash/maphash"
	"sync"

	"github.com/coocood/freecache"
	"github.com/maypok86/otter/v2"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/examples/cache/store"
)

// Tenure and freecache are given their memory. The others cannot be, so they hold as many entries as
// Tenure does, and take what they take.
const (
	memory   = 1 << 30
	capacity = memory / 3 * 2
)

func weigh(key string, value []byte) uint32 { return uint32(len(key) + len(value) + 88) }

type tenureCache struct{ *store.Store }

func inTenure() cache {
	return tenureCache{must.Get(store.New(must.Get(tenure.New(tenure.Config{Limit: memory})), memory))}
}

func (c tenureCache) get(key string, into []byte) (n int) {
	must.Get(c.Get(key, func(v tenure.Value) error { n = v.CopyOut(into, 0); return nil }))
	return n
}

func (c tenureCache) put(key string, value []byte) {
	must.Do(c.Put(key, len(value), func(v tenure.Value) error { v.CopyIn(value, 0); return nil }))
}

type freeCache struct{ *freecache.Cache }

func inFreecache() cache { return freeCache{freecache.NewCache(memory)} }

func (c freeCache) get(key string, into []byte) int {
	value, err := c.GetWithBuf([]byte(key), into)
	if errors.Is(err, freecache.ErrNotFound) {
		return 0
	}
	return len(must.Get(value, err))
}

func (c freeCache) put(key string, value []byte) { must.Do(c.Set([]byte(key), value, 0)) }

type otterCache struct{ *otter.Cache[string, []byte] }

func inOtter() cache {
	return otterCache{otter.Must(&otter.Options[string, []byte]{MaximumWeight: capacity, Weigher: weigh})}
}

func (c otterCache) get(key string, into []byte) int {
	value, _ := c.GetIfPresent(key)
	return copy(into, value)
}

func (c otterCache) put(key string, value []byte) { c.Set(key, bytes.Clone(value)) }

// goMaps evicts first in, first out.
type goMaps struct {
	seed   maphash.Seed
	shards [goShards]goShard
}

const goShards = 64

type goShard struct {
	sync.Mutex
	values map[string][]byte
	order  []string
	used   uint32
}

func inGoMaps() cache {
	c := &goMaps{seed: maphash.MakeSeed()}
	for i := range c.shards {
		c.shards[i].values = map[string][]byte{}
	}
	return c
}

func (c *goMaps) lock(key string) *goShard {
	s := &c.shards[maphash.String(c.seed, key)%goShards]
	s.Lock()
	return s
}

func (c *goMaps) get(key string, into []byte) int {
	s := c.lock(key)
	value := s.values[key]
	s.Unlock()
	return copy(into, value)
}

func (c *goMaps) put(key string, value []byte) {
	value = bytes.Clone(value)
	s := c.lock(key)
	defer s.Unlock()
	if _, found := s.values[key]; found { // the other worker has just put the same value
		return
	}
	s.values[key], s.order = value, append(s.order, key)
	for s.used += weigh(key, value); s.used > capacity/goShards; s.order = s.order[1:] {
		oldest := s.order[0]
		s.used -= weigh(oldest, s.values[oldest])
		delete(s.values, oldest)
	}
}
