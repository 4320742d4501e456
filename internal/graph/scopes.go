package graph

import (
	"cmp"
	"slices"

	"github.com/tenure/tenure/stats"
)

// isScope reports whether the weight of n is mostly in variables, as a stack's is.
func (a *Analysis) isScope(n Node) bool {
	var inVariables stats.Bytes
	for c := range a.routedFrom(a.Graph, n) {
		if a.arrival(c).Kind().isVariable() {
			inVariables += a.weight(c)
		}
	}
	return 2*inVariables > a.weight(n)
}

// inScope finds the hoards among variables: each heavy one, light ones of one name together, then
// holders of one family, and then all that remains.
func (h *hunt) inScope(n Node) (found []hoard) {
	light := h.job.column(0)
	defer h.job.release(&light)
	for c := range h.routedFrom(h.Graph, n) {
		if h.weight(c) < h.floor {
			light.push(c)
		} else if inside := h.under(c); n != Root && len(inside) == 1 && inside[0].tops[0] == c && h.arrival(c).Kind() == Hidden {
			light.push(c) // its path is the scope's own, so it counts with what remains
		} else {
			found = append(found, inside...)
		}
	}
	found = append(found, takeGroups(h, &light, func(l Label) (Label, bool) { return l, l.Kind().isVariable() })...)
	found = append(found, takeGroups(h, &light, func(l Label) (Name, bool) {
		if l.Kind() < Holder {
			return Name{}, false
		}
		return h.Name(l).family(), true
	})...)
	found = h.joinAlike(found)
	if n == Root || len(found) == 0 {
		return found
	}
	h.tally.add(n)
	for light.len > 0 {
		h.walkRouted(light.pop(), h.tally.add)
	}
	if rest := h.tally.take(); rest.Bytes >= h.floor {
		found = append(found, hoard{tops: []Node{n}, except: slices.Clone(found), contents: rest})
	}
	return found
}

// takeGroups removes from nodes each group that is heavy and whose labels have one key.
func takeGroups[K comparable](h *hunt, nodes *column, keyOf func(Label) (K, bool)) (found []hoard) {
	weights := map[K]stats.Bytes{}
	for i := range nodes.len {
		h.job.tick()
		n := nodes.at(i)
		if key, ok := keyOf(h.arrival(n)); ok && (len(weights) < maxInterned || weights[key] > 0) {
			weights[key] += h.weight(n)
		}
	}
	var groups [][]Node
	var kept uint32
	groupOf := map[K]int{}
	for i := range nodes.len {
		n := nodes.at(i)
		key, ok := keyOf(h.arrival(n))
		if !ok || weights[key] < h.floor {
			nodes.set(kept, n)
			kept++
			continue
		}
		if _, ok := groupOf[key]; !ok {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		h.job.charge(24) // with what append leaves behind
		group := append(groups[groupOf[key]], n)
		if h.weight(n) > h.weight(group[0]) {
			group[0], group[len(group)-1] = n, group[0]
		}
		groups[groupOf[key]] = group
	}
	nodes.len = kept
	for _, group := range groups {
		found = append(found, h.of(group))
	}
	return found
}

// joinAlike makes one hoard of those from one origin that have one path, such as handles, or that
// hold each other's objects, such as the two ends of a doubly linked list.
func (h *hunt) joinAlike(hoards []hoard) (joined []hoard) {
	slices.SortStableFunc(hoards, func(x, y hoard) int { return cmp.Compare(y.Bytes, x.Bytes) })
	for _, next := range hoards {
		i := slices.IndexFunc(joined, func(other hoard) bool {
			return other.origin == next.origin && other.except == nil && next.except == nil &&
				(other.mayShare(next) || h.haveOnePath(other.tops[0], next.tops[0]))
		})
		if i < 0 {
			joined = append(joined, next)
			continue
		}
		joined[i].tops = append(joined[i].tops, next.tops...)
		joined[i].shared = joined[i].shared || next.shared
		joined[i].Add(next.Count)
		joined[i].ofType += next.ofType
	}
	return joined
}

// mayShare is for hoards of one origin. A type alone, without a line, says little unless both are lists.
func (h hoard) mayShare(other hoard) bool {
	return h.shared && other.shared && (h.location != "" || h.isList && other.isList)
}

func (a *Analysis) haveOnePath(x, y Node) bool {
	return a.arrival(x) == a.arrival(y) && a.Path(x) == a.Path(y)
}

// areAlike reports whether the routes to x and y end in one name, or in holders of one family.
func (a *Analysis) areAlike(x, y Node) bool {
	l, m := a.arrival(x), a.arrival(y)
	return l == m || l.Kind() >= Holder && a.Name(l).family() == a.Name(m).family()
}
