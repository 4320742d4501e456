package graph

import "slices"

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

// lookUp gives the reachable nodes that a path leads to.
func (f finder) lookUp(steps []step) []Node {
	nodes := []Node{Root}
	for i, s := range slices.Backward(steps) {
		if s.Kind == Static { // which is the same field, whoever holds its class
			nodes, steps = slices.Clone(f.classes), steps[i:]
			break
		}
	}
	for _, s := range steps {
		name := s.Name
		if s.isGap {
			return nil
		} else if s.likeness != same {
			name = s.sample
		}
		for range s.times {
			nodes = f.follow(nodes, s.likeness.essence(name), s.likeness.essence)
		}
	}
	return slices.DeleteFunc(nodes, func(n Node) bool { return n == Root || !f.reaches(n) })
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
