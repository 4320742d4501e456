package hprof

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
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

// An object's references to hubs stay references past this many.
const maxAddresses = 32

// shape is how one object is exported: as an instance with a field for each named reference and each hub
// that it adopts, then perhaps "items", an array of the other references, and "data", an array that makes up
// its size. Fields of type long have the addresses of hubs, and make up a remainder too small for an array.
type shape struct {
	heap *graph.Analysis
	hubs *hubs

	addresses []link
	adopted   []graph.Node
	labels    []graph.Label
	fields    []graph.Node
	items     []item
	weak      int64 // among the items
	data      int64
	longs     int64
}

type link struct {
	label graph.Label
	to    graph.Node
}

type item struct {
	to     graph.Node
	isWeak bool
}

func (s *shape) describe(n graph.Node, withNames bool) {
	g := s.heap
	*s = shape{heap: g, hubs: s.hubs, addresses: s.addresses[:0], labels: s.labels[:0], fields: s.fields[:0], items: s.items[:0]}
	s.adopted = s.hubs.adopted[n]
	for to, label := range g.References(n) {
		switch kind := label.Kind(); {
		case kind == graph.Weak:
			s.items, s.weak = append(s.items, item{to, true}), s.weak+1
		case withNames && s.hubs.isByAddress(n, to) && len(s.addresses) < maxAddresses:
			s.addresses = append(s.addresses, link{label, to})
		case kind == graph.Index || kind == graph.Key || kind == graph.Temporary || !withNames || len(s.fields) >= maxParts && g.Name(label) == graph.Name{}:
			s.items = append(s.items, item{to, false})
		case len(s.fields) == maxFields:
			s.describe(n, false)
			return
		default:
			s.labels, s.fields = append(s.labels, label), append(s.fields, to)
		}
	}
	if s.size() > int64(g.Size(n)) { // the true size says more than the address of the runtime's own object
		s.addresses = slices.DeleteFunc(s.addresses, func(l link) bool { return l.label.Kind() == graph.Hidden })
	}
	missing := max(0, int64(g.Size(n))-s.size()) &^ 7
	if rest := missing - referenceSize - arrayHeaderSize; rest > 0 {
		s.data = rest
	} else {
		s.longs = missing / 8
	}
}

func (s *shape) slots() int64 {
	return int64(len(s.fields)+len(s.adopted)+len(s.addresses)+min(1, len(s.items))) + min(1, s.data) + s.longs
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
	key = append(key, byte(min(1, len(s.items))), byte(min(1, s.data)), byte(s.longs), byte(len(s.addresses)))
	key = binary.LittleEndian.AppendUint32(key, uint32(len(s.adopted)))
	for _, l := range s.addresses {
		key = binary.LittleEndian.AppendUint32(key, uint32(l.label))
	}
	for _, l := range s.labels {
		key = binary.LittleEndian.AppendUint32(key, uint32(l))
	}
	return key
}

// class gives the shape's class, with a name such as table{id,name}.
func (s *shape) class(t graph.TypeID) exportedClass {
	var shown []string
	uses := map[string]int{}
	spell := func(l graph.Label) string {
		name := s.heap.Name(l)
		text := graph.Printable(cmp.Or(name.Text, "part"))
		switch {
		case name.Kind == graph.Hidden || name.Kind == graph.Link:
			text = "<" + text + ">"
		case name.Kind == graph.Index || name.Kind == graph.Key:
			text = "[" + text + "]"
		case len(shown) < 4:
			shown = append(shown, text)
		}
		if uses[text]++; uses[text] > 1 {
			text += fmt.Sprint("#", uses[text])
		}
		return text
	}
	c := exportedClass{name: s.heap.Types[t].Name}
	for _, l := range s.labels {
		c.fields = append(c.fields, spell(l))
	}
	for i := range s.adopted {
		c.fields = append(c.fields, fmt.Sprintf("<shared %d>", i+1))
	}
	for _, l := range s.addresses {
		c.longs = append(c.longs, "&"+spell(l.label))
	}
	for i := range s.longs {
		c.longs = append(c.longs, fmt.Sprintf("<word %d>", i+1))
	}
	if len(s.items) > 0 {
		c.fields = append(c.fields, "<items>")
	}
	if s.data > 0 {
		c.fields = append(c.fields, "<data>")
	}
	if len(shown) > 0 {
		c.name += "{" + strings.Join(shown, ",") + "}"
	}
	return c
}
