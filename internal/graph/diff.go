package graph

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tenure/tenure/stats"
)

// A holder is compared if it has this share of its heap, and is among this many largest.
const (
	holderShare = 0.002
	maxHolders  = 100
)

// Change is the difference in one type, site or holder.
type Change struct {
	Name          string
	Before, After Count
}

// Growth gives the bytes that were gained.
func (c Change) Growth() stats.Bytes { return c.After.Bytes - c.Before.Bytes }

// Diff lists what changed among reachable objects, the greatest growth first.
type Diff struct {
	Total   Change
	Types   []Change
	Sites   []Change // by location
	Holders []Change // by path
}

// Compare finds what grew and what shrank. Objects move, so holders are matched by their paths.
func Compare(before, after *Analysis) (_ Diff, err error) {
	defer Catch(&err)
	return Diff{
		Total:   Change{Before: before.Reachable, After: after.Reachable},
		Types:   changes(before.typeCounts(), after.typeCounts()),
		Sites:   changes(before.lineCounts(), after.lineCounts()),
		Holders: holderChanges(before, after),
	}, nil
}

func (a *Analysis) typeCounts() map[string]Count {
	counts := map[string]Count{}
	for _, row := range a.ByType {
		counts[row.Name] = row.Count
	}
	return counts
}

func (a *Analysis) lineCounts() map[string]Count {
	counts := map[string]Count{}
	for _, row := range a.BySite {
		sum := counts[row.Location]
		sum.add(row.Count)
		counts[row.Location] = sum
	}
	delete(counts, "")
	return counts
}

func changes(before, after map[string]Count) (list []Change) {
	names := maps.Clone(before)
	maps.Copy(names, after)
	for name := range names {
		if before[name] != after[name] {
			list = append(list, Change{name, before[name], after[name]})
		}
	}
	return byGrowth(list)
}

func byGrowth(list []Change) []Change {
	slices.SortStableFunc(list, func(x, y Change) int {
		return cmp.Or(cmp.Compare(y.Growth(), x.Growth()), cmp.Compare(x.Name, y.Name))
	})
	return list
}

// holderChanges names growth by the holders that there are afterwards, and loss by those before.
func holderChanges(before, after *Analysis) (list []Change) {
	for _, side := range []*Analysis{after, before} {
		seen := map[string]bool{}
		for _, h := range side.findHoards(holderShare, maxHolders) {
			c := Change{side.Path(h.tops[0]), before.measure(side, h), after.measure(side, h)}
			if !seen[c.Name] && (side == after && c.Growth() > 0 || side == before && c.Growth() < 0) {
				seen[c.Name], list = true, append(list, c)
			}
		}
	}
	return byGrowth(list)
}

// measure counts what a has at the paths that a hoard has in its own analysis.
func (a *Analysis) measure(own *Analysis, h hoard) (sum Count) {
	var tops []Node
	seen := map[Label]bool{}
	for _, top := range h.tops {
		if l := own.arrival(top); !seen[l] {
			seen[l] = true
			tops = append(tops, a.lookUp(own.steps(top))...)
		}
	}
	slices.Sort(tops)
	for _, top := range slices.Compact(tops) {
		a.walkRouted(top, func(n Node) { sum.add(a.count(n)) })
	}
	for _, other := range h.except {
		apart := a.measure(own, other)
		sum = Count{max(0, sum.Objects-apart.Objects), max(0, sum.Bytes-apart.Bytes)}
	}
	return sum
}

// lookUp gives the nodes that a path leads to. A variable's owner is not compared, since it has the
// line that was running.
func (a *Analysis) lookUp(steps []step) []Node {
	nodes := []Node{Root}
	for _, s := range steps {
		if s.isGap {
			return nil
		}
		for range s.times {
			nodes = a.follow(nodes, s.Name)
		}
	}
	return nodes
}

func (a *Analysis) follow(from []Node, name Name) (found []Node) {
	for len(from) > 0 {
		n := from[len(from)-1]
		from = from[:len(from)-1]
		for e, end := a.edges(n); e < end; e++ {
			a.job.tick()
			to, label := a.held(e), a.label(e)
			kind := label.Kind()
			switch {
			case to == Root:
			case kind == Hidden || n == Root && kind == Holder && name.Kind == Global:
				if a.via.at(to) == e {
					from = append(from, to)
				}
			case kind == name.Kind:
				other := a.Name(label)
				if other.Text == name.Text && (other.Owner == name.Owner || name.Text != "" && (kind == Local || kind == Passing)) {
					found = append(found, to)
				}
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
