package graph

import (
	"iter"

	"github.com/tenure/tenure/stats"
)

// pathWindow is how many references at each end of a long route a path looks at.
const pathWindow = 96

// routes is a tree of references that reaches every reachable node. It is indexed by node.
type routes struct {
	via     column // the last edge of the route
	depth   column
	gateway sparse // of a node deeper than pathWindow: the one on its route at that depth
	weights wide
}

// router searches breadth first, counting only the references that a path shows. It puts off
// passing locals until the lasting names have reached all they can, and temporaries until last.
type router struct {
	routes
	g       *Graph
	order   column // the queue, which ends as the nodes in an order that has parents first
	parts   column // nodes behind hidden references, to expand at no distance
	delayed [2]struct {
		edges column
		next  uint32
	}
}

func findRoutes(g *Graph) routes {
	j := g.job
	r := &router{g: g, order: j.column(1), parts: j.column(0)}
	r.via, r.depth, r.gateway = j.column(g.Len()), j.column(g.Len()), j.sparse()
	r.delayed[0].edges, r.delayed[1].edges = j.column(0), j.column(0)
	j.begin("finding paths", 2*int(g.Len()))
	for next := uint32(0); next < r.order.len || r.admitDelayed(); next++ {
		if n := r.order.at(next); n == Root || g.label(r.via.at(n)).Kind() != Hidden {
			r.expand(n)
		}
	}
	j.release(&r.parts, &r.delayed[0].edges, &r.delayed[1].edges)
	r.weigh()
	j.release(&r.order)
	return r.routes
}

func (r *router) expand(n Node) {
	g := r.g
	for r.parts.push(n); r.parts.len > 0; {
		g.job.tick()
		from := r.parts.pop()
		for e, end := g.edges(from); e < end; e++ {
			if !r.leadsOn(e) {
				continue
			}
			switch g.label(e).Kind() {
			case Passing:
				r.delayed[0].edges.push(e)
			case Temporary:
				r.delayed[1].edges.push(e)
			case Hidden:
				r.parts.push(r.take(from, e))
			default:
				r.take(from, e)
			}
		}
	}
}

func (r *router) leadsOn(e edge) bool {
	to := r.g.held(e)
	return to != Root && r.via.at(to) == 0
}

func (r *router) take(from Node, e edge) Node {
	to, depth := r.g.targets.at(e), r.depth.at(from)
	r.via.set(to, e)
	r.depth.set(to, depth+1)
	if depth == pathWindow {
		r.gateway.set(to, from)
	} else if depth > pathWindow {
		r.gateway.set(to, r.gateway.at(from))
	}
	r.order.push(to)
	return to
}

// admitDelayed queues the best references that were put off, and reports whether any led on.
func (r *router) admitDelayed() bool {
	before := r.order.len
	for i := range r.delayed {
		for d := &r.delayed[i]; d.next < d.edges.len; d.next++ {
			if e := d.edges.at(d.next); r.leadsOn(e) {
				r.take(r.g.source(e), e)
			}
		}
		if r.order.len > before {
			return true
		}
	}
	return false
}

func (r *router) weigh() {
	g := r.g
	r.weights = g.job.wide(g.Len())
	for r.order.len > 0 {
		g.job.tick()
		n := r.order.pop()
		weight := g.sizes.at(n)
		for c := range r.routedFrom(g, n) {
			weight += r.weights.at(c)
		}
		r.weights.set(n, weight)
	}
}

// routedFrom yields the nodes whose routes end with a reference of n.
func (r *routes) routedFrom(g *Graph, n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for e, end := g.edges(n); e < end; e++ {
			if to := g.targets.at(e); r.via.at(to) == e && !yield(to) {
				return
			}
		}
	}
}

func (r *routes) weight(n Node) stats.Bytes { return stats.Bytes(r.weights.at(n)) }

func (r *routes) reaches(n Node) bool { return n == Root || r.via.at(n) != 0 }

// arrival gives the label by which the route to n ends.
func (a *Analysis) arrival(n Node) Label { return a.label(a.via.at(n)) }

// previous gives the node before n on its route.
func (a *Analysis) previous(n Node) Node { return a.source(a.via.at(n)) }

// walkRouted visits top and every node whose route passes through it.
func (a *Analysis) walkRouted(top Node, visit func(Node)) {
	pending := a.job.column(0)
	defer a.job.release(&pending)
	for pending.push(top); pending.len > 0; {
		a.job.tick()
		n := pending.pop()
		visit(n)
		for c := range a.routedFrom(a.Graph, n) {
			pending.push(c)
		}
	}
}
