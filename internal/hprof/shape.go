package hprof

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tenure/tenure/internal/graph"
)

// What the readers of an export compute sizes from.
const (
	headerSize      = 16
	arrayHeaderSize = 24
	referenceSize   = 8
	weakSize        = headerSize + referenceSize
)

// An object with more names than this, or met after this many classes, keeps them in its array.
const (
	maxFields  = 255
	maxClasses = 10000
)

// Nameless references get fields too, but only among this many first ones.
const maxParts = 3

// shape is how one object is exported: as an instance with a field for each named reference, then
// perhaps "items", an array of the other references, and "data", an array that makes up its size.
// A remainder too small for an array is made up with fields of type long.
type shape struct {
	labels []graph.Label
	fields []graph.Node
	items  []item
	weak   int64 // among the items
	data   int64
	longs  int64
}

type item struct {
	to     graph.Node
	isWeak bool
}

func (s *shape) describe(g *graph.Graph, n graph.Node, withNames bool) {
	*s = shape{labels: s.labels[:0], fields: s.fields[:0], items: s.items[:0]}
	for to, label := range g.References(n) {
		switch kind := label.Kind(); {
		case kind == graph.Weak:
			s.items, s.weak = append(s.items, item{to, true}), s.weak+1
		case kind == graph.Index || kind == graph.Key || kind == graph.Temporary || !withNames || len(s.fields) >= maxParts && g.Name(label) == graph.Name{}:
			s.items = append(s.items, item{to, false})
		case len(s.fields) == maxFields:
			s.describe(g, n, false)
			return
		default:
			s.labels, s.fields = append(s.labels, label), append(s.fields, to)
		}
	}
	missing := max(0, int64(g.Size(n))-s.size()) &^ 7
	if s.data = max(0, missing-referenceSize-arrayHeaderSize); s.data == 0 {
		s.longs = missing / 8
	}
}

func (s *shape) slots() int64 {
	return int64(len(s.fields)+min(1, len(s.items))) + min(1, s.data) + s.longs
}

func (s *shape) instanceSize() int64 { return headerSize + referenceSize*s.slots() }

func (s *shape) itemsSize() int64 {
	return arrayHeaderSize*int64(min(1, len(s.items))) + referenceSize*int64(len(s.items))
}

// size covers the instance, its items, their weak references and its data, which lie in that order.
func (s *shape) size() int64 {
	return s.instanceSize() + s.itemsSize() + weakSize*s.weak + arrayHeaderSize*min(1, s.data) + s.data
}

// key appends what tells the shape's class from others.
func (s *shape) key(key []byte, t graph.TypeID) []byte {
	key = binary.LittleEndian.AppendUint32(key, uint32(t))
	key = append(key, byte(min(1, len(s.items))), byte(min(1, s.data)), byte(s.longs))
	for _, l := range s.labels {
		key = binary.LittleEndian.AppendUint32(key, uint32(l))
	}
	return key
}

// names gives the fields of the shape's class, and the class's own name, such as table{id,name}.
func (s *shape) names(g *graph.Graph, t graph.TypeID) (class string, fields []string) {
	var shown []string
	uses := map[string]int{}
	for _, l := range s.labels {
		name := g.Name(l)
		text := graph.Printable(cmp.Or(name.Text, "part"))
		if name.Kind == graph.Hidden || name.Kind == graph.Link {
			text = "<" + text + ">"
		} else if len(shown) < 4 {
			shown = append(shown, text)
		}
		if uses[text]++; uses[text] > 1 {
			text += fmt.Sprint("#", uses[text])
		}
		fields = append(fields, text)
	}
	if len(s.items) > 0 {
		fields = append(fields, "<items>")
	}
	if s.data > 0 {
		fields = append(fields, "<data>")
	}
	if class = g.Types[t].Name; len(shown) > 0 {
		class += "{" + strings.Join(shown, ",") + "}"
	}
	return class, fields
}
