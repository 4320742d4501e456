// Package store maps strings to bytes in a Tenure heap, for any number of goroutines.
//
// It keeps its entries to two thirds of the heap's memory, by evicting a few for each that it adds. The
// rest is the collector's room to work in. A cache that waited for a refusal would make each of them
// cost a collection of the whole heap.
package store

import (
	"errors"
	"fmt"
	"hash/maphash"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

const (
	// Shards keep goroutines from waiting for each other. Each is large enough for its share of the
	// keys to be even.
	maxShards, smallestShard = 64, 8 * tenure.MiB

	// entryOverhead is what an entry takes beside the bytes of its key and value: its fields, two
	// headers, their padding, and its place in the map.
	entryOverhead = 88
)

// ErrTooLarge is an entry that would push out too many others.
var ErrTooLarge = errors.New("the entry is too large for this cache")

// Store is a cache. It holds no Thread: each call borrows one.
type Store struct {
	heap   *tenure.Heap
	seed   maphash.Seed
	roots  tenure.Handle // of shardsType
	shards []shard
}

var shardsType = tenure.MustType(tenure.TypeSpec{Name: "shards", Tail: tenure.SlotsTail})

// New makes a store for a heap that has memory to itself: its limit, or its budget.
func New(heap *tenure.Heap, memory stats.Bytes) (*Store, error) {
	capacity := memory / 3 * 2
	n := min(max(capacity/smallestShard, 1), maxShards)
	c := &Store{heap: heap, seed: maphash.MakeSeed(), shards: make([]shard, n)}
	err := heap.Do(func(s tenure.Scope) error {
		roots, err := s.NewSized(shardsType, len(c.shards))
		if err != nil {
			return err
		}
		for i := range c.shards {
			root, err := newShardRoot(s)
			if err != nil {
				return err
			}
			roots.SetAt(i, root)
			c.shards[i].capacity = capacity / n
		}
		c.roots = s.Keep(roots, "cache entries")
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Store) shardFor(s tenure.Scope, key string) (*shard, tenure.Value) {
	i := int(maphash.String(c.seed, key) % uint64(len(c.shards)))
	return &c.shards[i], c.roots.Get(s).At(i)
}

// Put gives key a value of size bytes, which fill writes straight into the heap. If fill fails, the old
// value stays.
func (c *Store) Put(key string, size int, fill func(value tenure.Value) error) error {
	if most := c.shards[0].capacity / 8; size < 0 || stats.Bytes(size) > most-stats.Bytes(len(key)) {
		return fmt.Errorf("%w: a key and its value can have %v", ErrTooLarge, most)
	}
	return c.heap.Do(func(s tenure.Scope) error {
		name, err := s.NewString(key)
		if err != nil {
			return err
		}
		entry, err := s.NewSized(entryType, size)
		if err != nil {
			return err
		}
		entry.Set(entryKey, name)
		if err := fill(entry); err != nil {
			return err
		}
		shard, root := c.shardFor(s, key)
		return shard.add(s, root, entry)
	})
}

// Get calls read with the value of key, if it has one. read may block, and an eviction meanwhile does
// not disturb it.
func (c *Store) Get(key string, read func(value tenure.Value) error) (found bool, err error) {
	err = c.heap.Do(func(s tenure.Scope) error {
		_, root := c.shardFor(s, key)
		var entry tenure.Value
		if entry, found = root.Get(shardEntries).Map().GetString(key); !found {
			return nil
		}
		entry.SetWord(wasRead, 1)
		return read(entry)
	})
	return found, err
}
