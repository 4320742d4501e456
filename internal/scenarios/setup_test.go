// Package scenarios tests the heap through its public API, in situations that need several of its parts.
package scenarios

import (
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

var (
	blob  = tenure.MustType(tenure.TypeSpec{Name: "blob", Tail: tenure.BytesTail})
	array = tenure.MustType(tenure.TypeSpec{Name: "array", Tail: tenure.SlotsTail})
	cell  = tenure.MustType(tenure.TypeSpec{Name: "cell", Slots: []string{"key", "value", "next"}})

	blobs, arrays, cells = raw.BlueprintOf(blob), raw.BlueprintOf(array), raw.BlueprintOf(cell)
	nextAt               = raw.OffsetOf(cell, "next")
	tailAt               = raw.TailOffset(array)
)

func must[T any](v T, err error) T { check(err); return v }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func safeHeap(t *testing.T, c tenure.Config) (*tenure.Heap, *tenure.Thread) {
	h := must(tenure.New(c))
	t.Cleanup(func() { _ = h.Close() })
	return h, must(h.NewThread("main"))
}

func rawHeap(t *testing.T, c tenure.Config) (*tenure.Heap, *raw.Thread) {
	h := must(tenure.New(c))
	th := must(raw.NewThread(h, "main"))
	check(th.Unpark())
	t.Cleanup(func() { _ = th.Close(); _ = h.Close() })
	return h, th
}

// fill keeps blobs of n bytes in s until the heap refuses, and gives the refusal.
func fill(s tenure.Scope, n int) error {
	for {
		if _, err := s.NewSized(blob, n); err != nil {
			return err
		}
	}
}
