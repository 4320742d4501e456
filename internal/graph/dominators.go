package graph

// dominators is the state of Lengauer and Tarjan's algorithm, with path compression. It names each
// reachable node by its rank in a depth-first search, in which Root is 0.
type dominators struct {
	g   *Graph
	job *job

	nodes column // the node of each rank
	// The search's tree. Once a rank is done, its entry is a link of the forest that is compressed.
	parent column
	semi   column
	best   column // the rank of least semidominator on the compressed way up
	// First the head of a rank's bucket, then its link in another's, and at last its dominator.
	dominator column
	// The predecessors that come later in the search. Earlier ones go straight into semi.
	laterEnd, later column
	stack           column
}

// findDominators gives the reachable nodes, each after its dominators, and for each of them the
// position of its immediate dominator.
func findDominators(g *Graph) (nodes, dominator column) {
	j := g.job
	d := &dominators{g: g, job: j, nodes: j.column(1), parent: j.column(1), stack: j.column(0)}
	j.begin("finding dominators", 4*int(g.Len()))
	ranks := d.search()
	d.collectPredecessors(&ranks)
	j.release(&ranks)
	d.findSemidominators()
	for w := uint32(1); w < d.nodes.len; w++ {
		if relative := d.dominator.at(w); relative != d.semi.at(w) {
			d.dominator.set(w, d.dominator.at(relative))
		}
	}
	j.release(&d.parent, &d.semi, &d.best, &d.laterEnd, &d.later, &d.stack)
	return d.nodes, d.dominator
}

// search ranks the reachable nodes. The parents serve as its stack of nodes.
func (d *dominators) search() (ranks column) {
	g := d.g
	ranks = d.job.column(g.Len())
	resume := d.job.column(0)
	v := uint32(0)
	for e, end := g.edges(Root); e < end || v != 0; {
		if e == end {
			v = d.parent.at(v)
			_, end = g.edges(d.nodes.at(v))
			e = resume.pop()
			continue
		}
		to := g.held(e)
		e++
		if to != Root && ranks.at(to) == 0 {
			d.job.tick()
			resume.push(e)
			d.parent.push(v)
			v = d.nodes.len
			d.nodes.push(to)
			ranks.set(to, v)
			e, end = g.edges(to)
		}
	}
	d.job.release(&resume)
	return ranks
}

func (d *dominators) collectPredecessors(ranks *column) {
	n := d.nodes.len
	d.semi, d.laterEnd = d.job.column(n), d.job.column(n)
	for w := range n {
		d.semi.set(w, d.parent.at(w))
	}
	d.eachEdge(ranks, func(v, w uint32) {
		if v > w {
			d.laterEnd.set(w, d.laterEnd.at(w)+1)
		} else if v < d.semi.at(w) {
			d.semi.set(w, v)
		}
	})
	var total uint32
	for w := range n {
		count := d.laterEnd.at(w)
		d.laterEnd.set(w, total)
		total += count
	}
	d.later = d.job.column(total)
	d.eachEdge(ranks, func(v, w uint32) {
		if v > w {
			d.later.set(d.laterEnd.at(w), v)
			d.laterEnd.set(w, d.laterEnd.at(w)+1)
		}
	})
}

// eachEdge goes in the order of loading, which is the order of the columns.
func (d *dominators) eachEdge(ranks *column, visit func(v, w uint32)) {
	for n := range d.g.Len() {
		d.job.tick()
		v := ranks.at(n)
		if v == 0 && n != Root {
			continue
		}
		for e, end := d.g.edges(n); e < end; e++ {
			if to := d.g.held(e); to != Root {
				visit(v, ranks.at(to))
			}
		}
	}
}

// findSemidominators leaves in dominator either a rank's dominator, if that is its semidominator,
// or a lesser rank with the same dominator.
func (d *dominators) findSemidominators() {
	n := d.nodes.len
	d.best, d.dominator = d.job.column(n), d.job.column(n)
	for w := n - 1; ; w-- {
		d.job.tick()
		d.emptyBucket(w)
		if w == 0 {
			d.dominator.set(0, 0)
			return
		}
		semi := d.semi.at(w)
		for i := d.laterEnd.at(w - 1); i < d.laterEnd.at(w); i++ {
			semi = min(semi, d.semi.at(d.eval(d.later.at(i), w)))
		}
		d.semi.set(w, semi)
		d.best.set(w, w)
		if semi == d.parent.at(w) {
			d.dominator.set(w, semi)
		} else {
			d.dominator.set(w, d.dominator.at(semi))
			d.dominator.set(semi, w)
		}
	}
}

// emptyBucket settles the ranks whose semidominator is w.
func (d *dominators) emptyBucket(w uint32) {
	for v := d.dominator.at(w); v != 0; {
		next := d.dominator.at(v)
		if u := d.eval(v, w); d.semi.at(u) < w {
			d.dominator.set(v, u)
		} else {
			d.dominator.set(v, w)
		}
		v = next
	}
}

// eval gives the rank of least semidominator among v and its ancestors above the rank current.
func (d *dominators) eval(v, current uint32) uint32 {
	for d.parent.at(v) > current {
		d.stack.push(v)
		v = d.parent.at(v)
	}
	for d.stack.len > 0 {
		above := v
		v = d.stack.pop()
		if d.semi.at(d.best.at(above)) < d.semi.at(d.best.at(v)) {
			d.best.set(v, d.best.at(above))
		}
		d.parent.set(v, d.parent.at(above))
	}
	return d.best.at(v)
}
