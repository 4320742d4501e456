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
	// Each rank's predecessors of greater rank, as a linked list. Lesser ones go straight into semi.
	laterHead, laterRank, laterNext column
	stack                           column
}

// findDominators gives the reachable nodes, each after its dominators, and for each of them the
// position of its immediate dominator.
func findDominators(g *Graph) (nodes, dominator column) {
	j := g.job
	d := &dominators{
		g: g, job: j, nodes: j.column(1), parent: j.column(1), semi: j.column(1),
		laterHead: j.column(1), laterRank: j.column(1), laterNext: j.column(1), stack: j.column(0),
	}
	j.begin("finding dominators", 2*int(g.Len()))
	d.search()
	d.findSemidominators()
	for w := uint32(1); w < d.nodes.len; w++ {
		if relative := d.dominator.at(w); relative != d.semi.at(w) {
			d.dominator.set(w, d.dominator.at(relative))
		}
	}
	j.release(&d.parent, &d.semi, &d.best, &d.laterHead, &d.laterRank, &d.laterNext, &d.stack)
	return d.nodes, d.dominator
}

// search ranks the reachable nodes, and notes their predecessors. The parents serve as its stack.
func (d *dominators) search() {
	g := d.g
	ranks, resume := d.job.column(g.Len()), d.job.column(0)
	defer d.job.release(&ranks, &resume)
	v := uint32(0)
	for e, end := g.edges(Root); e < end || v != 0; {
		if e == end {
			v = d.parent.at(v)
			_, end = g.edges(d.nodes.at(v))
			e = resume.pop()
			continue
		}
		to := g.held(e)
		if e++; to == Root {
			continue
		}
		switch w := ranks.at(to); {
		case w == 0:
			d.job.tick()
			resume.push(e)
			d.parent.push(v)
			d.semi.push(v)
			d.laterHead.push(0)
			v = d.nodes.len
			d.nodes.push(to)
			ranks.set(to, v)
			e, end = g.edges(to)
		case v < w:
			d.semi.set(w, min(v, d.semi.at(w)))
		case v > w && d.semi.at(w) != 0:
			d.laterNext.push(d.laterHead.at(w))
			d.laterHead.set(w, d.laterRank.len)
			d.laterRank.push(v)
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
		for i := d.laterHead.at(w); i != 0 && semi != 0; i = d.laterNext.at(i) {
			semi = min(semi, d.semi.at(d.eval(d.laterRank.at(i), w)))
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
