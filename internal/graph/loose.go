package graph

import "github.com/tenure/tenure/stats"

// grip says how firmly a reachable object is held. A higher one is looser.
type grip uint32

const (
	strongly grip = iota
	softly
	forFinalizer
	grips
)

// Loose counts the reachable bytes that no strong path leads to.
type Loose struct {
	Soft        stats.Bytes // behind soft references
	Finalizable stats.Bytes // kept only for a finalizer that has yet to run
}

func (l *Loose) add(g *Graph, n Node) {
	switch grip(g.grips.at(n)) {
	case softly:
		l.Soft += g.Size(n)
	case forFinalizer:
		l.Finalizable += g.Size(n)
	}
}

func (k Kind) grip() grip {
	switch k {
	case Soft:
		return softly
	case Final:
		return forFinalizer
	}
	return strongly
}

// settleGrips gives each object the firmest grip that the roots have on it. A looser reference to it,
// or one from a looser object, becomes weak: it must change no retained size and no path.
func (g *Graph) settleGrips() {
	j := g.job
	j.begin("following soft references", int(g.Len()))
	reached := j.set(g.Len())
	var pending [grips]column // edges
	for i := range pending {
		pending[i] = j.column(0)
	}
	reach := func(n Node, current grip) {
		j.tick()
		for e, end := g.edges(n); e < end; e++ {
			to, needed := g.held(e), max(current, g.label(e).Kind().grip())
			if to != Root && (needed != strongly || !reached.has(to)) {
				pending[needed].push(e)
			}
		}
	}
	reach(Root, strongly)
	for current := range grips {
		for pending[current].len > 0 {
			e := pending[current].pop()
			if to := g.targets.at(e); !reached.has(to) {
				reached.add(to)
				g.grips.set(to, uint32(current))
				reach(to, current)
			} else if grip(g.grips.at(to)) < current {
				g.labels.set(e, uint32(g.label(e).as(Weak)))
			}
		}
		j.release(&pending[current])
	}
	j.release(&reached.words)
}
