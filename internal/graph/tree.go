package graph

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/tenure/tenure/stats"
)

// Branch is an object of the dominator tree.
type Branch struct {
	Node Node   `json:"-"`
	Type string `json:"type"`
	// Name is the last step of Path.
	Name     string      `json:"name"`
	Path     string      `json:"path"`
	Location string      `json:"location,omitempty"`
	Size     stats.Bytes `json:"bytes"`
	Retained stats.Bytes `json:"retained_bytes"`
	Children []*Branch   `json:"children,omitempty"` // the largest first
	// Rest counts the children that are left out, with what they retain.
	Rest Count `json:"rest"`
}

// The bounds of a Tree's shape, so that neither one array nor one list takes all of its budget.
const (
	maxChildren = 25
	maxLevels   = 40
)

// Tree gives the dominator tree, pruned to the budget's number of branches that retain the most.
func (a *Analysis) Tree(budget int) *Branch {
	trunk := a.branch(Root)
	var waiting buds
	a.offerChildren(&waiting, trunk, 1)
	for ; budget > 1 && len(waiting) > 0; budget-- {
		next := heap.Pop(&waiting).(bud)
		b := a.branch(next.node)
		next.parent.Children = append(next.parent.Children, b)
		next.parent.Rest.Add(Count{-1, -b.Retained})
		a.offerChildren(&waiting, b, next.level+1)
	}
	return trunk
}

func (a *Analysis) branch(n Node) *Branch {
	b := &Branch{
		Node: n, Type: Printable(a.Types[a.TypeOf(n)].Name), Path: a.Path(n),
		Location: Printable(a.Sites[a.SiteOf(n)].Location()), Size: a.Size(n), Retained: a.Retained(n),
	}
	if name := a.Name(a.arrival(n)); name.Kind != Hidden {
		b.Name = write([]step{{Name: name, times: 1}})
	} else if name.Text != "" {
		b.Name = "(" + shorten(name.Text, maxShownText) + ")"
	}
	return b
}

// offerChildren counts all of b's children as its rest, and lets the largest wait for a place.
func (a *Analysis) offerChildren(waiting *buds, b *Branch, level int) {
	var largest []bud
	for c := range a.dominated(b.Node) {
		next := bud{b, c, a.Retained(c), level}
		b.Rest.Add(Count{1, next.retained})
		if len(largest) < maxChildren || next.compare(largest[maxChildren-1]) < 0 {
			at, _ := slices.BinarySearchFunc(largest, next, bud.compare)
			largest = slices.Insert(largest[:min(len(largest), maxChildren-1)], at, next)
		}
	}
	if level <= maxLevels {
		for _, next := range largest {
			heap.Push(waiting, next)
		}
	}
}

// bud is a child that may become a Branch.
type bud struct {
	parent   *Branch
	node     Node
	retained stats.Bytes
	level    int
}

func (b bud) compare(other bud) int {
	return cmp.Or(cmp.Compare(other.retained, b.retained), cmp.Compare(b.node, other.node))
}

// buds is a heap with the largest first.
type buds []bud

func (h buds) Len() int           { return len(h) }
func (h buds) Less(i, j int) bool { return h[i].compare(h[j]) < 0 }
func (h buds) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *buds) Push(b any)        { *h = append(*h, b.(bud)) }

func (h *buds) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
