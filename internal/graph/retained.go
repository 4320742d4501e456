package graph

import (
	"iter"

	"github.com/tenure/tenure/stats"
)

// dominatorTree is indexed by node. Root as a child or a sibling means none.
type dominatorTree struct {
	retained       wide
	child, sibling column
}

func newDominatorTree(g *Graph) dominatorTree {
	j := g.job
	nodes, dominator := findDominators(g)
	t := dominatorTree{j.wide(g.Len()), j.column(g.Len()), j.column(g.Len())}
	j.begin("adding up retained sizes", int(nodes.len))
	for w := nodes.len - 1; w > 0; w-- {
		j.tick()
		n, above := nodes.at(w), nodes.at(dominator.at(w))
		retained := t.retained.at(n) + g.sizes.at(n)
		t.retained.set(n, retained)
		t.retained.set(above, t.retained.at(above)+retained)
		t.sibling.set(n, t.child.at(above))
		t.child.set(above, n)
	}
	j.release(&nodes, &dominator)
	return t
}

// Retained gives the bytes that would come free with n: none if it is unreachable already.
func (a *Analysis) Retained(n Node) stats.Bytes { return stats.Bytes(a.retained.at(n)) }

// dominated yields the nodes whose immediate dominator is n.
func (t *dominatorTree) dominated(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := t.child.at(n); c != Root && yield(c); {
			c = t.sibling.at(c)
		}
	}
}

// walkRetained visits top and all that it retains, depth first. leave may be nil.
func (a *Analysis) walkRetained(top Node, enter, leave func(Node)) {
	above := a.job.column(0)
	defer a.job.release(&above)
	for n := top; ; {
		a.job.tick()
		enter(n)
		if c := a.child.at(n); c != Root {
			above.push(n)
			n = c
			continue
		}
		for {
			if leave != nil {
				leave(n)
			}
			if n == top {
				return
			}
			if next := a.sibling.at(n); next != Root {
				n = next
				break
			}
			n = above.pop()
		}
	}
}
