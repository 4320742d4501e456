// Cache serves requests from a cache of two million entries, in a Go map ("go") or on Tenure's safe
// tier ("tenure"), and prints the bytes of the values that it read. Three requests in four read an
// entry into a new response, which is garbage in Go's heap either way; the fourth replaces one.
package main

import (
	"bytes"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
)

const entries, requests, valueSize = 2_000_000, 10_000_000, 130

type cache interface {
	put(key string, value []byte)
	get(key string) []byte
}

type goEntry struct {
	hits  uint64
	value []byte
}

type goCache map[string]*goEntry

func (c goCache) put(key string, value []byte) { c[key] = &goEntry{value: bytes.Clone(value)} }

func (c goCache) get(key string) []byte {
	e := c[key]
	e.hits++
	return bytes.Clone(e.value)
}

var (
	entryType = tenure.MustType(tenure.TypeSpec{Name: "entry", Words: []string{"hits"}, Tail: tenure.BytesTail})
	hits      = entryType.Word("hits")
)

type tenureCache struct {
	thread *tenure.Thread
	table  tenure.Handle
}

func newTenureCache() *tenureCache {
	c := &tenureCache{thread: must.Get(must.Get(tenure.New(tenure.Config{})).NewThread("cache"))}
	must.Do(c.thread.Do(func(s tenure.Scope) error {
		c.table = s.Keep(must.Get(s.NewMap()).Value(), "cache")
		return nil
	}))
	return c
}

func (c *tenureCache) put(key string, value []byte) {
	must.Do(c.thread.Do(func(s tenure.Scope) error {
		e := must.Get(s.NewSized(entryType, len(value)))
		e.CopyIn(value, 0)
		return c.table.Get(s).Map().Set(must.Get(s.NewString(key)), e)
	}))
}

func (c *tenureCache) get(key string) (value []byte) {
	must.Do(c.thread.Do(func(s tenure.Scope) error {
		e, _ := c.table.Get(s).Map().GetString(key)
		e.SetWord(hits, e.Word(hits)+1)
		value = e.Bytes()
		return nil
	}))
	return value
}

func main() {
	var c cache
	switch os.Args[len(os.Args)-1] {
	case "go":
		c = goCache{}
	case "tenure":
		c = newTenureCache()
	default:
		log.Fatal("usage: cache go|tenure")
	}
	value, random, read := make([]byte, valueSize), rand.New(rand.NewPCG(1, 2)), 0
	for i := range entries {
		c.put("user:"+strconv.Itoa(i), value)
	}
	for i := range requests {
		if key := "user:" + strconv.Itoa(random.IntN(entries)); i%4 == 0 {
			c.put(key, value)
		} else {
			read += len(c.get(key))
		}
	}
	fmt.Println(read)
}
