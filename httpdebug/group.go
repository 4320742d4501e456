package httpdebug

import (
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// group is the heaps that share a label. Handler.mu protects all but its name and number.
type group struct {
	name       string
	number     int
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

// closedHeaps remembers the groups of the latest heaps to close, for the links to them that are still about.
type closedHeaps struct {
	latest []closedHeap
	count  int
}

type closedHeap struct {
	id    heapID
	group *group
}

const maxClosed = 1 << 16

func (c *closedHeaps) add(m *member) {
	if c.count < maxClosed {
		c.latest = append(c.latest, closedHeap{})
	}
	c.latest[c.count%maxClosed] = closedHeap{m.id, m.group}
	c.count++
}

// groupOf gives nil for a heap that is forgotten.
func (c *closedHeaps) groupOf(id heapID) *group {
	for _, heap := range c.latest {
		if heap.id == id {
			return heap.group
		}
	}
	return nil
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
	for _, m := range members { // first, so that what is live keeps its name if the sums fill
		sums.add(m.profiles.sites()...)
	}
	sums.add(retired...)
	trace.SortSites(sums.sites)
	return sums.sites
}
