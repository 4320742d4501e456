package graph

import (
	"cmp"
	"slices"

	"github.com/tenure/tenure/stats"
)

const (
	suspectShare = 0.05 // of the reachable bytes
	maxSuspects  = 10
	// A part with this much of a whole's bytes speaks for it.
	bulkShare = 0.7
)

func isBulk(part, whole stats.Bytes) bool { return float64(part) >= bulkShare*float64(whole) }

// hoard is a suspect before it is put into words: what is routed through some nodes.
type hoard struct {
	tops []Node // the heaviest first
	// except are hoards inside this one that are named apart.
	except []hoard
	// shared says that the bulk of it has other holders too.
	shared bool
	isList bool
	contents
}

// hunt looks for hoards of at least floor bytes. It recurses only where the weight divides into
// parts of that size, so no deeper than the heap has such parts.
type hunt struct {
	*Analysis
	floor stats.Bytes
	tally *tally
}

func (a *Analysis) findHoards(share float64, most int) []hoard {
	a.job.begin("looking for suspects", 2*int(a.Len()))
	h := &hunt{a, max(1, stats.Bytes(share*float64(a.Reachable.Bytes))), newTally(a)}
	found := h.inScope(Root)
	if heaviest := h.heaviest(Root); len(found) == 0 && heaviest != Root {
		found = h.under(heaviest)
	}
	slices.SortStableFunc(found, func(x, y hoard) int { return cmp.Compare(y.Bytes, x.Bytes) })
	return found[:min(len(found), most)]
}

// under finds the hoards among what is routed through top. There is at least one.
func (h *hunt) under(top Node) []hoard {
	point, isList := h.descend(top)
	if isList {
		list := h.at(h.whole(point, top))
		list.isList = true
		return []hoard{list}
	}
	var found []hoard
	if h.isScope(point) {
		found = h.inScope(point)
	} else {
		found = h.inParts(point)
	}
	if len(found) == 0 {
		return []hoard{h.at(h.whole(point, top))}
	}
	return found
}

// heaviest gives the heaviest node routed from n, or Root.
func (a *Analysis) heaviest(n Node) (heaviest Node) {
	var most stats.Bytes
	for c := range a.routedFrom(a.Graph, n) {
		if weight := a.weight(c); weight > most {
			heaviest, most = c, weight
		}
	}
	return heaviest
}

// next gives the node routed from n that has the bulk of its weight, or Root.
func (a *Analysis) next(n Node) Node {
	a.job.tick()
	if c := a.heaviest(n); c != Root && isBulk(a.weight(c), a.weight(n)) {
		return c
	}
	return Root
}

// descend follows the bulk of the weight from top to where it spreads out, or to the head of a list.
// It stops early at a scope that has another hoard besides.
func (h *hunt) descend(top Node) (point Node, isList bool) {
	if head, ok := h.listHead(top); ok {
		point, isList = head, true
	}
	for n := top; ; {
		c := h.next(n)
		switch {
		case isList && n == point:
			return n, true
		case c == Root:
			return n, false
		case h.weight(n)-h.weight(c) >= h.floor && h.forks(n, c):
			return n, false
		}
		n = c
	}
}

// forks reports whether n is a scope, or has a heavy branch besides c.
func (h *hunt) forks(n, c Node) bool {
	for other := range h.routedFrom(h.Graph, n) {
		if other != c && h.weight(other) >= h.floor {
			return true
		}
	}
	return h.isScope(n)
}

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

// whole climbs from the inside of a collection to the object that the guest knows, but not past top.
func (a *Analysis) whole(n, top Node) Node {
	for n != top && a.isPart(n) {
		n = a.previous(n)
	}
	return n
}

func (a *Analysis) isPart(n Node) bool {
	kind := a.arrival(n).Kind()
	return kind == Hidden || kind == Detail
}

// inParts finds the hoards in the heavy branches of an object. It gives none if the object is better
// named as a whole: a collection of large things, or a tree.
func (h *hunt) inParts(n Node) (found []hoard) {
	var heavy []Node
	var sum stats.Bytes
	for c := range h.routedFrom(h.Graph, n) {
		if h.weight(c) >= h.floor {
			heavy, sum = append(heavy, c), sum+h.weight(c)
		}
	}
	if !isBulk(sum, h.weight(n)) {
		return nil
	}
	for _, c := range heavy {
		found = append(found, h.under(c)...)
	}
	alike := len(found) > 1
	for _, f := range found {
		if h.isPart(f.tops[0]) {
			return nil
		}
		alike = alike && f.origin == found[0].origin
	}
	if alike {
		return nil
	}
	return found
}

// inScope finds the hoards among variables: each heavy one, light ones of one name together, and
// what then remains.
func (h *hunt) inScope(n Node) (found []hoard) {
	rest := h.weight(n)
	for c := range h.routedFrom(h.Graph, n) {
		if h.weight(c) >= h.floor {
			found, rest = append(found, h.under(c)...), rest-h.weight(c)
		}
	}
	for _, group := range h.namesakes(n) {
		found = append(found, h.of(hoard{tops: group}))
		for _, c := range group {
			rest -= h.weight(c)
		}
	}
	found = h.joinAlike(found)
	if n != Root && rest >= h.floor && len(found) > 0 {
		found = append(found, h.of(hoard{tops: []Node{n}, except: slices.Clone(found)}))
	}
	return found
}

// namesakes gives the heavy groups of light nodes that are routed from n by one label.
func (h *hunt) namesakes(n Node) (groups [][]Node) {
	weights := map[Label]stats.Bytes{}
	isLight := func(c Node) bool { return h.weight(c) < h.floor }
	for c := range h.routedFrom(h.Graph, n) {
		if l := h.arrival(c); isLight(c) && (len(weights) < maxInterned || weights[l] > 0) {
			weights[l] += h.weight(c)
		}
	}
	groupOf := map[Label]int{}
	for c := range h.routedFrom(h.Graph, n) {
		if l := h.arrival(c); isLight(c) && weights[l] >= h.floor {
			if _, ok := groupOf[l]; !ok {
				groupOf[l], groups = len(groups), append(groups, nil)
			}
			h.job.charge(8)
			groups[groupOf[l]] = append(groups[groupOf[l]], c)
		}
	}
	return groups
}

// joinAlike makes one hoard of those from one origin that have one name, such as handles, or that
// hold each other's objects, such as the two ends of a doubly linked list.
func (h *hunt) joinAlike(hoards []hoard) (joined []hoard) {
	slices.SortStableFunc(hoards, func(x, y hoard) int { return cmp.Compare(y.Bytes, x.Bytes) })
	for _, next := range hoards {
		i := slices.IndexFunc(joined, func(other hoard) bool {
			return other.origin == next.origin && other.except == nil && next.except == nil &&
				(other.shared && next.shared || h.haveOnePath(other.tops[0], next.tops[0]))
		})
		if i < 0 {
			joined = append(joined, next)
			continue
		}
		joined[i].tops = append(joined[i].tops, next.tops...)
		joined[i].shared = joined[i].shared || next.shared
		joined[i].Count.add(next.Count)
		joined[i].ofType += next.ofType
	}
	return joined
}

func (a *Analysis) haveOnePath(x, y Node) bool {
	return a.arrival(x) == a.arrival(y) && a.Path(x) == a.Path(y)
}

func (h *hunt) at(n Node) hoard { return h.of(hoard{tops: []Node{n}}) }

// of counts a hoard's contents: what its tops retain, or, if that is not the bulk, all that is routed
// through them.
func (h *hunt) of(found hoard) hoard {
	var retained, weight stats.Bytes
	for _, top := range found.tops {
		retained, weight = retained+h.Retained(top), weight+h.weight(top)
	}
	found.shared = found.except == nil && !isBulk(retained, weight)
	for _, top := range found.tops {
		switch {
		case found.except != nil:
			h.tallyLightBranches(top, found.except)
		case found.shared:
			h.walkRouted(top, h.tally.add)
		default:
			h.walkRetained(top, h.tally.add, nil)
		}
	}
	found.contents = h.tally.take()
	return found
}

// tallyLightBranches counts a scope without its heavy variables and its groups.
func (h *hunt) tallyLightBranches(scope Node, except []hoard) {
	grouped := map[Label]bool{}
	for _, other := range except {
		if len(other.tops) > 1 {
			grouped[h.arrival(other.tops[0])] = true
		}
	}
	h.tally.add(scope)
	for c := range h.routedFrom(h.Graph, scope) {
		if h.weight(c) < h.floor && !grouped[h.arrival(c)] {
			h.walkRouted(c, h.tally.add)
		}
	}
}
