package graph

import (
	"cmp"
	"iter"

	"github.com/tenure/tenure/stats"
)

// pathWindow is how many references at each end of a long route a path looks at.
const pathWindow = 96

// routes is a tree of references that reaches every reachable node. It is indexed by node.
type routes struct {
	via column // the last edge of the route
	// Only for a node deeper than pathWindow: its depth, and the node on its route at that depth.
	depth, gateway sparse
	weights        wide
}

// router searches breadth first, counting only the references that a path shows. It puts off
// passing locals until the lasting names have reached all they can, and temporaries until last.
type router struct {
	routes
	g *Graph
	// The queue keeps every node that it has held. These columns are indexed by position in it.
	queue, parents, depths column
	parts                  column // the positions of nodes behind hidden references, to expand at no distance
	delayed                [2]delayed
}

// delayed is a queue of edges, with the positions of their sources.
type delayed struct {
	edges, sources column
	next           uint32
}

// isPartMark is set in the depth of a node that was expanded as a part.
const isPartMark = 1 << 31

func findRoutes(g *Graph) routes {
	j := g.job
	r := &router{g: g, queue: j.column(1), parents: j.column(1), depths: j.column(1), parts: j.column(0)}
	r.via, r.depth, r.gateway = j.column(g.Len()), j.sparse(), j.sparse()
	for i := range r.delayed {
		r.delayed[i] = delayed{edges: j.column(0), sources: j.column(0)}
	}
	j.begin("finding paths", 2*int(g.Len()))
	for next := uint32(0); next < r.queue.len || r.admitDelayed(); next++ {
		if r.depths.at(next)&isPartMark == 0 {
			r.expand(next)
		}
	}
	for i := range r.delayed {
		j.release(&r.delayed[i].edges, &r.delayed[i].sources)
	}
	j.release(&r.parts, &r.depths)
	r.weigh()
	j.release(&r.queue, &r.parents)
	return r.routes
}

func (r *router) expand(from uint32) {
	for g := r.g; ; from = r.parts.pop() {
		g.job.tick()
		for e, end := g.edges(r.queue.at(from)); e < end; e++ {
			if !r.leadsOn(e) {
				continue
			}
			switch g.label(e).Kind() {
			case Passing:
				r.delayed[0].add(from, e)
			case Temporary:
				r.delayed[1].add(from, e)
			case Hidden:
				r.parts.push(r.queue.len)
				r.take(from, e, isPartMark)
			default:
				r.take(from, e, 0)
			}
		}
		if r.parts.len == 0 {
			return
		}
	}
}

func (d *delayed) add(from uint32, e edge) {
	d.sources.push(from)
	d.edges.push(e)
}

func (r *router) leadsOn(e edge) bool {
	to := r.g.held(e)
	return to != Root && r.via.at(to) == 0
}

func (r *router) take(from uint32, e edge, mark uint32) {
	to, depth := r.g.targets.at(e), r.depths.at(from)&^isPartMark+1
	r.via.set(to, e)
	r.queue.push(to)
	r.parents.push(from)
	r.depths.push(depth | mark)
	if depth > pathWindow {
		parent := r.queue.at(from)
		r.depth.set(to, depth)
		r.gateway.set(to, cmp.Or(r.gateway.at(parent), parent))
	}
}

// admitDelayed queues the best references that were put off, and reports whether any led on.
func (r *router) admitDelayed() bool {
	before := r.queue.len
	for i := range r.delayed {
		for d := &r.delayed[i]; d.next < d.edges.len; d.next++ {
			if e := d.edges.at(d.next); r.leadsOn(e) {
				r.take(d.sources.at(d.next), e, 0)
			}
		}
		if r.queue.len > before {
			return true
		}
	}
	return false
}

func (r *router) weigh() {
	g := r.g
	r.weights = g.job.wide(g.Len())
	for at := r.queue.len - 1; at > 0; at-- {
		g.job.tick()
		n, parent := r.queue.at(at), r.queue.at(r.parents.at(at))
		weight := r.weights.at(n) + g.sizes.at(n)
		r.weights.set(n, weight)
		r.weights.set(parent, r.weights.at(parent)+weight)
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
