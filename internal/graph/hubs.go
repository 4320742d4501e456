package graph

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/tenure/tenure/stats"
)

const (
	maxHubs = 1000
	// Where there are more shared objects than that, a hub has at least this many deep references.
	minSpokes = 64
)

// IsDeep reports whether n is far down a chain.
func (a *Analysis) IsDeep(n Node) bool { return a.depth.at(n) != 0 }

// Hubs gives shared objects that deep ones refer to, such as the shape and the metatable of a linked list's
// links. If all were made roots, no more than budget would change its dominators.
func (a *Analysis) Hubs(budget stats.Bytes) (_ map[Node]bool, err error) {
	defer Catch(&err)
	settled, hubs := a.job.set(a.Len()), map[Node]bool{}
	defer a.job.release(&settled.words)
	for n := range a.dominated(Root) {
		settled.add(n)
	}
	for _, hub := range a.sharedByDeep() {
		if moved, bytes := a.flood(hub, &settled, budget); bytes <= budget {
			for n := range moved {
				settled.add(n)
			}
			hubs[hub], budget = true, budget-bytes
		}
	}
	return hubs, nil
}

// sharedByDeep gives the objects with several references, those with the most from deep objects first.
func (a *Analysis) sharedByDeep() []Node {
	isShared, spokes := a.job.set(a.Len()), a.job.sparse()
	defer a.job.release(&isShared.words, &spokes.words)
	for n := range a.Len() {
		a.job.tick()
		for e, end := a.edges(n); e < end; e++ {
			to := a.targets.at(e)
			if a.via.at(to) != e {
				isShared.add(to)
			}
			if a.IsDeep(n) {
				spokes.set(to, spokes.at(to)+1)
			}
		}
	}
	var shared []Node
	for n := Node(1); n < a.Len(); n++ {
		if isShared.has(n) && spokes.at(n) > 0 {
			shared = append(shared, n)
		}
	}
	if len(shared) > maxHubs {
		shared = slices.DeleteFunc(shared, func(n Node) bool { return spokes.at(n) < minSpokes })
	}
	slices.SortStableFunc(shared, func(x, y Node) int { return cmp.Compare(spokes.at(y), spokes.at(x)) })
	return shared[:min(len(shared), maxHubs)]
}

// flood gives what from leads to without passing a settled object. It stops once that is more than most.
func (a *Analysis) flood(from Node, settled *set, most stats.Bytes) (_ iter.Seq[Node], bytes stats.Bytes) {
	seen := map[Node]bool{}
	for pending := []Node{from}; len(pending) > 0 && bytes <= most; {
		a.job.tick()
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; n == Root || seen[n] || settled.has(n) {
			continue
		}
		seen[n], bytes = true, bytes+a.Size(n)
		for e, end := a.edges(n); e < end && bytes <= most; e++ {
			pending = append(pending, a.held(e))
		}
	}
	return maps.Keys(seen), bytes
}
