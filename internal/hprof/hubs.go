package hprof

import (
	"maps"
	"slices"

	"github.com/tenure/tenure/internal/graph"
)

// hubs keeps VisualVM from taking quadratic time, as it does on a chain whose links share any object. A deep
// object gives only the address of a hub, and the hub's dominator refers to it instead. That changes no
// object's retainer.
type hubs struct {
	heap        *graph.Analysis
	dominatorOf map[graph.Node]graph.Node
	// adopted has, by dominator, the hubs that it has no reference of its own to.
	adopted map[graph.Node][]graph.Node
}

func findHubs(a *graph.Analysis) (*hubs, error) {
	dominatorOf, err := a.Hubs()
	if err != nil {
		return nil, err
	}
	h := &hubs{a, dominatorOf, map[graph.Node][]graph.Node{}}
	for _, hub := range slices.Sorted(maps.Keys(dominatorOf)) {
		h.adopted[dominatorOf[hub]] = append(h.adopted[dominatorOf[hub]], hub)
	}
	for dominator, dominated := range h.adopted {
		isOwn := map[graph.Node]bool{}
		for to, label := range a.References(dominator) {
			if _, isHub := dominatorOf[to]; isHub && label.Kind() != graph.Weak {
				isOwn[to] = true
			}
		}
		h.adopted[dominator] = slices.DeleteFunc(dominated, func(hub graph.Node) bool { return isOwn[hub] })
	}
	return h, nil
}

// isByAddress reports whether a strong reference may be exported as a number.
func (h *hubs) isByAddress(from, to graph.Node) bool {
	if !h.heap.IsDeep(from) {
		return false
	}
	dominator, isHub := h.dominatorOf[to]
	return isHub && dominator != from
}
