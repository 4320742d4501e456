package graph

import (
	"cmp"
	"slices"
)

const (
	maxHubs = 1000
	// Where there are more shared objects than that, a hub has at least this many deep references.
	minSpokes = 64
	// A heap has no hubs unless the depths of its deep objects add up to this, as in a list of 3,000.
	minDepths = 1 << 22
)

// IsDeep reports whether n is far down a chain.
func (a *Analysis) IsDeep(n Node) bool { return a.depth.at(n) != 0 }

// Hubs gives shared objects that deep ones refer to, such as the shape and the metatable of a linked list's
// links, each with its immediate dominator. Every path to a hub passes that dominator. So if it gets a
// reference to the hub, any others can be dropped, and all objects retain what they did.
func (a *Analysis) Hubs() (_ map[Node]Node, err error) {
	defer Catch(&err)
	isHub, hubs := a.job.set(a.Len()), map[Node]Node{}
	defer a.job.release(&isHub.words)
	for _, hub := range a.sharedByDeep() {
		isHub.add(hub)
	}
	for n := range a.Len() {
		a.job.tick()
		for c := range a.dominated(n) {
			if isHub.has(c) {
				hubs[c] = n
			}
		}
	}
	return hubs, nil
}

// sharedByDeep gives the objects with several references, those with the most from deep objects first.
func (a *Analysis) sharedByDeep() []Node {
	isShared, spokes := a.job.set(a.Len()), a.job.sparse()
	defer a.job.release(&isShared.words, &spokes.words)
	var depths uint64
	for n := range a.Len() {
		a.job.tick()
		depths += uint64(a.depth.at(n))
		for e, end := a.edges(n); e < end; e++ {
			if to := a.targets.at(e); a.via.at(to) != e {
				isShared.add(to)
			}
			if to := a.held(e); a.IsDeep(n) {
				spokes.set(to, spokes.at(to)+1)
			}
		}
	}
	if depths < minDepths {
		return nil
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
