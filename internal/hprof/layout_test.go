package hprof

import (
	"testing"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

func TestSizesFollowTheLayoutThatTheJVMDeclares(t *testing.T) {
	for layout, want := range map[Layout][3]stats.Bytes{ // a pair, an array of 4 bytes, and a stack of 100 words
		{12, 4, 16, 8}:  {24, 24, 872},
		{8, 4, 12, 8}:   {16, 16, 864},
		{8, 8, 12, 8}:   {24, 16, 856},
		{12, 4, 16, 16}: {32, 32, 880},
		{16, 8, 20, 8}:  {32, 24, 864},
		{16, 8, 24, 64}: {64, 64, 896},
	} {
		s := newSketch(graph.ID(layout.Alignment))
		s.class("jdk/internal/misc/Unsafe", 0,
			member{"ARRAY_BYTE_BASE_OFFSET", typeLong, uint64(layout.ArrayHeader)}, member{"ARRAY_OBJECT_INDEX_SCALE", typeLong, uint64(layout.Reference)})
		pair := s.class("Pair", 0, member{name: "number", typ: typeInt}, reference("data"))
		s.instance(s.class("jdk/internal/vm/StackChunk", 0, member{name: "size", typ: typeInt}), body{}.u32(100))
		for range 40 {
			s.instance(pair, body{}.u32(7).ids(s.bytes(4)))
		}
		a, info := s.analyse(t)
		sizes := map[string]stats.Bytes{}
		for _, row := range a.ByType {
			sizes[row.Name] = row.UnreachableBytes / stats.Bytes(row.UnreachableObjects)
		}
		if got := [...]stats.Bytes{sizes["Pair"], sizes["byte[]"], sizes[stackChunk]}; got != want || info.Layout != layout {
			t.Errorf("%v: got %d in %v, want %d", layout, got, info.Layout, want)
		}
	}
}

func TestWithoutADeclarationTheSpacingOfArraysGivesTheLayout(t *testing.T) {
	for _, want := range []Layout{usualLayout(8, 4), usualLayout(8, 8), usualLayout(12, 4), usualLayout(12, 8), usualLayout(16, 8)} {
		var s spacing
		at := graph.ID(8)
		for _, o := range []object{{tag: itemObjectArray, length: 9}, {tag: itemPrimitiveArray, body: 4}, {tag: itemInstance}} {
			o.id, at = at, at+graph.ID(want.array(&o))
			s.see(&o)
		}
		if got := s.layout(8); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
