package graph

import (
	"cmp"
	"slices"
)

// A holder is compared if it has this share of its heap, and is among this many largest.
const (
	holderShare = 0.002
	maxHolders  = 100
)

// Elsewhere names the row of a diff that has all that the other holders do not.
const Elsewhere = "everything else"

// claim is a row of a diff before it is measured: where a hoard's paths lead in both heaps.
type claim struct {
	name     string
	likeness likeness
	tops     [2][]Node
	sharers  [2][]Node
}

// holderChanges names growth by the holders that there are afterwards, and loss by those before. Each
// object counts for one row alone, that of the nearest holder on its route, so the rows add up to the whole.
func holderChanges(before, after *Analysis) []Change {
	heaps := [2]finder{newFinder(before), newFinder(after)}
	var claims []claim
	for _, h := range after.findHoards(holderShare, maxHolders) {
		claims = append(claims, newClaim(heaps, after, h))
	}
	for _, h := range before.findHoards(holderShare, maxHolders) {
		if c := newClaim(heaps, before, h); after.weightOf(c.tops[1]) < before.weightOf(c.tops[0]) {
			claims = append(claims, c)
		}
	}
	// A group gets only the members that have no row of their own.
	slices.SortStableFunc(claims, func(x, y claim) int { return cmp.Compare(x.likeness, y.likeness) })
	claims = slices.Insert(claims, 0, claim{name: Elsewhere})

	was, is := heaps[0].divide(claims, 0), heaps[1].divide(claims, 1)
	var list []Change
	for i, c := range claims {
		if was[i].Count != is[i].Count {
			list = append(list, Change{c.name, was[i].Count, is[i].Count, max(was[i].holders, is[i].holders)})
		}
	}
	return byGrowth(list)
}

func newClaim(heaps [2]finder, own *Analysis, h hoard) claim {
	steps := own.groupSteps(h.tops)
	c := claim{name: write(fold(steps))}
	for _, s := range steps {
		c.likeness = max(c.likeness, s.likeness)
	}
	for side, f := range heaps {
		c.tops[side] = f.lookUp(steps)
		for _, tops := range h.sharers {
			c.sharers[side] = append(c.sharers[side], f.lookUp(own.groupSteps(tops))...)
		}
	}
	return c
}

// portion is what a claim gets of one heap.
type portion struct {
	Count
	holders int
}

// divide gives each reachable object to the first claim of the nearest top on its route, or else to claim 0.
func (f finder) divide(claims []claim, side int) []portion {
	portions, claimOf, pending := make([]portion, len(claims)), f.job.sparse(), f.job.column(0)
	defer f.job.release(&claimOf.words, &pending)
	take := func(tops []Node, claim int) (taken []Node) {
		for _, n := range tops {
			if claimOf.at(n) == 0 {
				claimOf.set(n, uint32(claim))
				taken = append(taken, n)
			}
		}
		return taken
	}
	for i, c := range claims {
		portions[i].holders = f.holders(take(c.tops[side], i))
		take(c.sharers[side], i)
	}
	for pending.push(Root); pending.len > 0; {
		f.job.tick()
		n := pending.pop()
		portions[claimOf.at(n)].Add(f.count(n))
		for c := range f.routedFrom(f.Graph, n) {
			claimOf.set(c, cmp.Or(claimOf.at(c), claimOf.at(n)))
			pending.push(c)
		}
	}
	return portions
}
