package graph

import (
	"cmp"
	"iter"
	"math/bits"
	"sort"
	"strconv"

	"github.com/tenure/tenure/stats"
)

// ID is what a file calls an object: usually its address.
type ID uint64

// packed is how columns hold an id: one that is aligned and below 32 GiB then fits in 32 bits.
func (id ID) packed() uint64 { return bits.RotateLeft64(uint64(id), -3) }

func unpacked(word uint64) ID { return ID(bits.RotateLeft64(word, 3)) }

// Node numbers an object within a graph, in the order of loading.
type Node = uint32

// Root is the node whose references are the heap's roots. Nothing refers to it, so as a target it
// stands for an object that the file lacks.
const Root Node = 0

// edge numbers a reference. Edge 0 is unused, so that it can mean none.
type edge = uint32

// TypeID is a position in Graph.Types.
type TypeID uint32

// SiteID is a position in Graph.Sites. Zero is an unknown site.
type SiteID uint32

// Type is a kind of object.
type Type struct {
	Name string
	// Auxiliary nodes, such as classes and charges, hold memory but are not counted as objects.
	Auxiliary bool
	// A Part, such as a table's hash part, is not an object to the guest: a suspect is described by
	// the types of the objects that own the parts.
	Part bool
	// An Application type is the program's own, and is named beside the library's type that has its bytes.
	Application bool
	// CountedAs, if set, is the type that its bytes are added up under, as each class's are under one.
	CountedAs TypeID
}

// Frame is a place in the guest's code.
type Frame struct {
	Function string
	File     string
	Line     int
}

// Location gives file:line, or nothing if either is unknown.
func (f Frame) Location() string {
	if f.File == "" || f.Line <= 0 {
		return ""
	}
	return f.File + ":" + strconv.Itoa(f.Line)
}

// Site is where objects were allocated.
type Site struct {
	Stack []Frame // innermost first
}

// Location gives the innermost line that is known.
func (s Site) Location() string {
	for _, f := range s.Stack {
		if at := f.Location(); at != "" {
			return at
		}
	}
	return ""
}

// Count is an amount of objects.
type Count struct {
	Objects int64       `json:"objects"`
	Bytes   stats.Bytes `json:"bytes"`
}

// Add adds other to c.
func (c *Count) Add(other Count) {
	c.Objects += other.Objects
	c.Bytes += other.Bytes
}

// Graph is the objects of one heap at one moment.
type Graph struct {
	Types []Type
	Sites []Site
	// Omitted counts unreachable objects that the file does not list.
	Omitted Count

	job *job
	// By node. The references of a node other than Root are first[n] up to first[n+1].
	ids, sizes   wide
	types, first column
	sites        sparse
	standsFor    sparse // float32 bits: how many objects of its site a sampled one stands for, if not 1
	grips        sparse
	// By edge. Root's come last.
	targets, labels column
	texts           column
}

// Len counts the nodes, with Root.
func (g *Graph) Len() uint32 { return g.types.len }

// ID gives what the file calls n.
func (g *Graph) ID(n Node) ID { return unpacked(g.ids.at(n)) }

// Size gives the bytes of n itself.
func (g *Graph) Size(n Node) stats.Bytes { return stats.Bytes(g.sizes.at(n)) }

// TypeOf gives the type of n.
func (g *Graph) TypeOf(n Node) TypeID { return TypeID(g.types.at(n)) }

// countedAs gives the type that n is added up under.
func (g *Graph) countedAs(n Node) TypeID { return cmp.Or(g.Types[g.TypeOf(n)].CountedAs, g.TypeOf(n)) }

// SiteOf gives the site of n.
func (g *Graph) SiteOf(n Node) SiteID { return SiteID(g.sites.at(n)) }

// References yields the target and the label of each reference of n, the weak ones too.
func (g *Graph) References(n Node) iter.Seq2[Node, Label] {
	return func(yield func(Node, Label) bool) {
		for e, end := g.edges(n); e < end; e++ {
			if to := g.targets.at(e); to != Root && !yield(to, g.label(e)) {
				return
			}
		}
	}
}

func (g *Graph) edges(n Node) (first, end edge) {
	if n == Root {
		return g.first.at(g.Len()), g.targets.len
	}
	return g.first.at(n), g.first.at(n + 1)
}

func (g *Graph) label(e edge) Label { return Label(g.labels.at(e)) }

// held gives what e keeps alive, or Root if it keeps nothing.
func (g *Graph) held(e edge) Node {
	if g.label(e).Kind() == Weak {
		return Root
	}
	return g.targets.at(e)
}

func (g *Graph) source(e edge) Node {
	if e >= g.first.at(g.Len()) {
		return Root
	}
	return Node(sort.Search(int(g.Len()), func(n int) bool { return g.first.at(Node(n)+1) > e }))
}

func (g *Graph) isOfPartType(n Node) bool { return g.Types[g.TypeOf(n)].Part }

// count gives n as an amount.
func (g *Graph) count(n Node) Count {
	if g.Types[g.TypeOf(n)].Auxiliary {
		return Count{Bytes: g.Size(n)}
	}
	return Count{1, g.Size(n)}
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }
