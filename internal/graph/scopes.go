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

// inScope finds the hoards among variables: those that are akin together, then light holders of one
// family, and then all that remains.
func (h *hunt) inScope(n Node) (found []hoard) {
	light := h.job.column(0)
	defer h.job.release(&light)
	for c := range h.routedFrom(h.Graph, n) {
		if kind := h.arrival(c).Kind(); h.weight(c) < h.floor || kind.isVariable() {
			light.push(c)
		} else if inside := h.under(c); n != Root && len(inside) == 1 && inside[0].tops[0] == c && kind == Hidden {
			light.push(c) // its path is the scope's own, so it counts with what remains
		} else {
			found = append(found, inside...)
		}
	}
	groups := h.takeGroups(&light, Kind.isVariable, h.kinOf)
	for _, group := range append(groups, h.takeGroups(&light, func(k Kind) bool { return k >= Passing }, h.familyOf)...) {
		found = append(found, h.inGroup(group, 0)...)
	}
	if found = joinSharers(found); n == Root {
		return found
	}
	return h.withRest(found, []Node{n}, &light)
}

// withRest adds to found, unless that is empty, a hoard of some scopes and their light branches.
func (h *hunt) withRest(found []hoard, scopes []Node, light *column) []hoard {
	if len(found) == 0 {
		return nil
	}
	for _, n := range scopes {
		h.tally.add(n)
	}
	for light.len > 0 {
		h.walkRouted(light.pop(), h.tally.add)
	}
	if rest := h.tally.take(); rest.Bytes >= h.floor {
		found = append(found, hoard{tops: scopes, contents: rest})
	}
	return found
}

// joinSharers makes one hoard of those that hold each other's objects, such as the two ends of a doubly
// linked list.
func joinSharers(hoards []hoard) (joined []hoard) {
	slices.SortStableFunc(hoards, func(x, y hoard) int { return cmp.Compare(y.Bytes, x.Bytes) })
	for _, next := range hoards {
		if i := slices.IndexFunc(joined, next.mayShare); i < 0 {
			joined = append(joined, next)
		} else {
			joined[i].sharers = slices.Concat(joined[i].sharers, [][]Node{next.tops}, next.sharers)
			joined[i].join(next.contents)
		}
	}
	return joined
}

// mayShare takes one origin as a sign. A type alone, without a line, says little unless both are lists.
func (h hoard) mayShare(other hoard) bool {
	return h.origin == other.origin && h.shared && other.shared && (h.location != "" || h.isList && other.isList)
}
