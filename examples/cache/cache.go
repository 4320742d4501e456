package main

import (
	"errors"
	"io"

	"github.com/tenure/tenure"
)

var blobType = tenure.MustType(tenure.TypeSpec{Name: "blob", Tail: tenure.BytesTail})

// cache maps strings to bytes within a heap's limit. Each goroutine brings its own thread, and the
// map locks itself.
type cache struct {
	heap    *tenure.Heap
	entries tenure.Handle
}

func newCache(config tenure.Config) (*cache, error) {
	heap, err := tenure.New(config)
	if err != nil {
		return nil, err
	}
	c := &cache{heap: heap}
	err = c.withThread("setup", func(t *tenure.Thread) error {
		return t.Do(func(s tenure.Scope) error {
			entries, err := s.NewMap()
			c.entries = s.Keep(entries.Value(), "cache entries")
			return err
		})
	})
	if err != nil {
		return nil, errors.Join(err, heap.Close())
	}
	return c, nil
}

func (c *cache) withThread(name string, f func(*tenure.Thread) error) error {
	t, err := c.heap.NewThread(name)
	if err != nil {
		return err
	}
	return errors.Join(f(t), t.Close())
}

// put reads size bytes from r straight into the heap. A short read leaves the old value.
func (c *cache) put(t *tenure.Thread, key string, size int, r io.Reader) error {
	return t.Do(func(s tenure.Scope) error {
		entries := c.entries.Get(s).Map()
		var blob tenure.Value
		err := evicting(entries, func() (err error) {
			blob, err = s.NewSized(blobType, size)
			return err
		})
		if err != nil {
			return err
		}
		if n, err := blob.ReadFrom(r); err != nil {
			return err
		} else if n < int64(size) {
			return io.ErrUnexpectedEOF
		}
		return evicting(entries, func() error {
			name, err := s.NewString(key)
			if err != nil {
				return err
			}
			return entries.Set(name, blob)
		})
	})
}

// evicting repeats try while it is refused, dropping every fourth entry each time: a refusal costs
// a full collection, so it should buy more than one entry's room.
func evicting(entries tenure.Map, try func() error) error {
	for {
		err := try()
		if !errors.Is(err, tenure.ErrOutOfMemory) || entries.Len() == 0 {
			return err
		}
		seen := 0
		for key := range entries.Range {
			if seen++; seen%4 == 1 {
				entries.Delete(key)
			}
		}
	}
}

// get calls announce with the value's size, or -1, and then writes the value to w from where it
// lies. A slow w holds up no collection, and an eviction meanwhile does not disturb it.
func (c *cache) get(t *tenure.Thread, key string, announce func(size int) error, w io.Writer) error {
	return t.Do(func(s tenure.Scope) error {
		blob, found := c.entries.Get(s).Map().GetString(key)
		size := -1
		if found {
			size = blob.Len()
		}
		err := s.Park(func() error { return announce(size) })
		if found && err == nil {
			_, err = blob.WriteTo(w)
		}
		return err
	})
}
