package graph

import (
	"testing"

	"github.com/tenure/tenure/stats"
)

// sketch describes a heap in any order. An object's id is 8 times its node.
type sketch struct {
	objects []sketched
}

type sketched struct {
	typ, file  string
	size       stats.Bytes
	references []link
}

type link struct {
	to   Node
	name Name
}

func newSketch() *sketch { return &sketch{objects: make([]sketched, 1)} }

func (s *sketch) add(from Node, name Name, typ string, size stats.Bytes) Node {
	s.objects = append(s.objects, sketched{typ: typ, size: size})
	n := Node(len(s.objects) - 1)
	s.link(from, name, n)
	return n
}

func (s *sketch) link(from Node, name Name, to Node) {
	s.objects[from].references = append(s.objects[from].references, link{to, name})
}

// fill hangs n strings of 100 bytes from a node, allocated at line 1 of file.
func (s *sketch) fill(from Node, n int, file string) {
	for i := range n {
		s.objects[s.add(from, Name{Kind: Key, Text: decimal(int64(i))}, "string", 100)].file = file
	}
}

func (s *sketch) describe(b *Builder) error {
	types, sites := map[string]TypeID{}, map[string]SiteID{}
	for n, o := range s.objects[1:] {
		if types[o.typ] == 0 {
			types[o.typ] = b.Type(Type{Name: o.typ})
		}
		b.Object(ID(8*(n+1)), types[o.typ], o.size)
		if o.file != "" {
			if sites[o.file] == 0 {
				sites[o.file] = b.Site(Site{Stack: []Frame{{File: o.file, Line: 1}}})
			}
			b.AllocatedAt(sites[o.file], 1)
		}
		for _, l := range o.references {
			b.Reference(8*ID(l.to), b.Label(l.name))
		}
	}
	for _, l := range s.objects[Root].references {
		b.Root(8*ID(l.to), b.Label(l.name))
	}
	return nil
}

func (s *sketch) analyse(t *testing.T) *Analysis { return analyse(t, s.describe) }

func analyse(t *testing.T, describe func(*Builder) error) *Analysis {
	t.Helper()
	g, err := Build(t.Context(), Options{}, describe)
	if err != nil {
		t.Fatal(err)
	}
	a, err := Analyse(g)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func field(name string) Name  { return Name{Kind: Field, Text: name} }
func global(name string) Name { return Name{Kind: Global, Text: name} }
