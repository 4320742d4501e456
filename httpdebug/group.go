package httpdebug

import (
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// group is the heaps that share a label. Handler.mu protects all but its name.
type group struct {
	name       string
	isProfiled bool
	// What its closed and dropped heaps counted.
	retired      report.Entry
	retiredSites siteSums
}

func (g *group) retire(last stats.Heap, sites []trace.Site) {
	g.retired.Closed++
	addCounters(&g.retired, last)
	g.retiredSites.addAllocated(sites)
}

func addCounters(e *report.Entry, heap stats.Heap) {
	e.Allocated += heap.Memory.Allocated
	e.Refusals += heap.Counts.Refusals
	for _, n := range heap.Counts.Generations { // which count a cycle once, and not its slices
		e.Collections += n
	}
}

// sitesOf adds up a group's heaps. One that closes meanwhile is counted once, as a member.
func (h *Handler) sitesOf(g *group) []trace.Site {
	h.mu.Lock()
	members, retired := h.membersOf(g), g.retiredSites.list()
	h.mu.Unlock()
	var sums siteSums
	add := func(sites []trace.Site) {
		for _, site := range sites {
			sums.add(site)
		}
	}
	for _, m := range members { // first, so that what is live keeps its name if the sums fill
		add(m.profiles.sites())
	}
	add(retired)
	trace.SortSites(sums.sites)
	return sums.sites
}
