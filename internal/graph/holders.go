package graph

import (
	"slices"
	"strings"
)

// A holder is compared if it has this share of its heap, and is among this many largest.
const (
	holderShare = 0.002
	maxHolders  = 100
	// A hoard with more paths than this is a family of holders.
	maxPaths = 16
)

// holderChanges names growth by the holders that there are afterwards, and loss by those before.
func holderChanges(before, after *Analysis) (list []Change) {
	was, is := newFinder(before), newFinder(after)
	for _, side := range []*Analysis{after, before} {
		seen := map[string]bool{}
		for _, h := range side.findHoards(holderShare, maxHolders) {
			c := Change{side.Path(h.tops[0]), was.measure(side, h), is.measure(side, h)}
			if !seen[c.Name] && (side == after && c.Growth() > 0 || side == before && c.Growth() < 0) {
				seen[c.Name], list = true, append(list, c)
			}
		}
	}
	return byGrowth(list)
}

// finder follows paths that come from any analysis through its own.
type finder struct {
	*Analysis
	classes []Node
}

func newFinder(a *Analysis) finder {
	f := finder{Analysis: a}
	for n := range a.Len() {
		if e, end := a.edges(n); n != Root && e < end && a.Types[a.TypeOf(n)].Auxiliary {
			f.classes = append(f.classes, n)
		}
	}
	return f
}

// measure counts what lies at the paths that a hoard has in its own analysis.
func (f finder) measure(own *Analysis, h hoard) (sum Count) {
	seen := f.job.set(f.Len())
	defer f.job.release(&seen.words)
	for _, other := range h.except {
		for _, top := range f.tops(own, other) {
			f.walkRouted(top, seen.add)
		}
	}
	for _, top := range f.tops(own, h) {
		if seen.has(top) || !f.reaches(top) {
			continue
		}
		f.walkRouted(top, func(n Node) {
			if !seen.has(n) {
				seen.add(n)
				sum.Add(f.count(n))
			}
		})
	}
	return sum
}

func (f finder) tops(own *Analysis, h hoard) (tops []Node) {
	var labels []Label
	for _, top := range h.tops {
		if l := own.arrival(top); !slices.Contains(labels, l) {
			if labels = append(labels, l); len(labels) > maxPaths {
				return append(tops, f.lookUp(own.steps(top), true)...)
			}
			tops = append(tops, f.lookUp(own.steps(top), false)...)
		}
	}
	return tops
}

// lookUp gives the nodes that a path leads to, or that the whole family of its last step does.
func (f finder) lookUp(steps []step, anyOfFamily bool) []Node {
	nodes := []Node{Root}
	for i, s := range slices.Backward(steps) {
		if s.Kind == Static { // which is the same field, whoever holds its class
			nodes, steps = slices.Clone(f.classes), steps[i:]
			break
		}
	}
	for i, s := range steps {
		if s.isGap {
			return nil
		}
		essence := Name.withoutLine
		if anyOfFamily && i == len(steps)-1 && s.Kind >= Holder {
			essence = Name.family
		}
		for range s.times {
			nodes = f.follow(nodes, essence(s.Name), essence)
		}
	}
	return nodes
}

// withoutLine drops the place from an owner such as "lookup (app.lua:12)": it changes as a program runs.
func (n Name) withoutLine() Name {
	n.Owner, _, _ = strings.Cut(n.Owner, " (")
	return n
}

// follow prefers the references that routes use, and takes others only if there are none.
func (f finder) follow(from []Node, name Name, essence func(Name) Name) []Node {
	var routed, others []Node
	for len(from) > 0 {
		n := from[len(from)-1]
		from = from[:len(from)-1]
		for e, end := f.edges(n); e < end; e++ {
			f.job.tick()
			switch to, label := f.held(e), f.label(e); {
			case to == Root:
			case label.Kind() == Hidden || n == Root && label.Kind() == Holder && name.Kind == Global:
				if f.via.at(to) == e {
					from = append(from, to)
				}
			case label.Kind() != name.Kind || essence(f.Name(label)) != name:
			case f.via.at(to) == e:
				routed = append(routed, to)
			default:
				others = append(others, to)
			}
		}
	}
	if len(routed) > 0 {
		return routed
	}
	slices.Sort(others)
	return slices.Compact(others)
}
