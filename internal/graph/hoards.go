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

// hoard is a suspect before it is put into words: what is routed through some nodes, less the hoards
// inside it.
type hoard struct {
	tops []Node // one, or a group with the heaviest first
	// sharers are the tops of other hoards, which hold the same objects and are counted in.
	sharers [][]Node
	// shared says that the bulk of it has other holders too.
	shared bool
	isList bool
	contents
}

// hunt looks for hoards of at least floor bytes. It recurses only where the weight divides into
// parts of that size, so no deeper than the heap has such parts.
type hunt struct {
	*Analysis
	floor    stats.Bytes
	tally    *tally
	essences [61]knownEssence
}

func (a *Analysis) findHoards(share float64, most int) []hoard {
	a.job.begin("looking for suspects", 2*int(a.Len()))
	h := &hunt{Analysis: a, floor: max(1, stats.Bytes(share*float64(a.Reachable.Bytes))), tally: newTally(a)}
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
	if !isBulk(sum, h.weight(n)) || h.areSubtrees(heavy) {
		return nil
	}
	for _, c := range heavy {
		found = append(found, h.under(c)...)
	}
	if slices.ContainsFunc(found, func(f hoard) bool { return h.isPart(f.tops[0]) }) || areOneLeak(found) {
		return nil
	}
	return found
}

// areSubtrees reports whether each of several fields leads to an object with all of those fields again.
// That needs no samples, of which a small branch has too few to tell its line.
func (h *hunt) areSubtrees(branches []Node) bool {
	fields := map[Name]bool{}
	for _, c := range branches {
		if name := h.Name(h.arrival(c)); name.Kind == Field {
			fields[name] = true
		}
	}
	return len(fields) > 1 && len(fields) == len(branches) && !slices.ContainsFunc(branches, func(c Node) bool {
		point, _ := h.descend(c)
		again := 0
		for child := range h.routedFrom(h.Graph, point) {
			if h.job.tick(); h.arrival(child).Kind() == Field && fields[h.Name(h.arrival(child))] {
				again++
			}
		}
		return again < len(fields)
	})
}

// areOneLeak reports whether several of hoards, and the bulk of their bytes, have one origin, or origins
// that recur: each of a collection's many elements has too few samples to tell its line.
func areOneLeak(hoards []hoard) bool {
	const recurring = 4
	var total stats.Bytes
	byOrigin := map[origin]Count{}
	for _, h := range hoards {
		sum := byOrigin[h.origin]
		sum.Add(Count{1, h.Bytes})
		byOrigin[h.origin], total = sum, total+h.Bytes
	}
	var alike stats.Bytes
	for _, sum := range byOrigin {
		if sum.Objects > 1 && isBulk(sum.Bytes, total) {
			return true
		} else if sum.Objects >= recurring {
			alike += sum.Bytes
		}
	}
	return alike > 0 && isBulk(alike, total)
}

func (h *hunt) at(n Node) hoard { return h.of([]Node{n}) }

// of counts what tops retain or, if that is not the bulk, all that is routed through them.
func (h *hunt) of(tops []Node) hoard {
	var retained, weight stats.Bytes
	for _, top := range tops {
		retained, weight = retained+h.Retained(top), weight+h.weight(top)
	}
	shared := !isBulk(retained, weight)
	for _, top := range tops {
		if shared {
			h.walkRouted(top, h.tally.add)
		} else {
			h.walkRetained(top, h.tally.add, nil)
		}
	}
	return hoard{tops: tops, shared: shared, contents: h.tally.take()}
}
