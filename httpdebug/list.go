package httpdebug

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/stats"
)

func (h *Handler) serveList(w http.ResponseWriter, _ *http.Request) error {
	listing := h.list(nil)
	var committed stats.Bytes
	for _, g := range listing.Groups {
		committed += g.Committed
	}
	subtitle := fmt.Sprintf("%v committed by %s", committed, graph.Quantity(int64(len(listing.Heaps)), "open heap"))
	return send(w, http.StatusOK, &report.Page{Title: "Heaps", Subtitle: subtitle, Links: []report.Link{sampler("CPU pprof of all", "profile?")}, Listing: listing})
}

// list describes one group and its heaps, or with nil all of them. It stops no thread.
func (h *Handler) list(only *group) *report.Listing {
	page := listURL
	if only != nil {
		page = subject{group: only}.link("report")
	}
	groups := map[*group]*report.Entry{}
	h.mu.Lock()
	members := slices.Collect(maps.Values(h.members))
	for _, g := range h.groups {
		if only == nil || g == only {
			groups[g] = g.entry()
		}
	}
	h.mu.Unlock()

	var l report.Listing
	hosts := map[*group]int64{} // heaps that the host profiles
	slices.SortFunc(members, func(a, b *member) int { return cmp.Compare(a.id, b.id) })
	for _, m := range members {
		sum := groups[m.group]
		if sum == nil {
			continue
		}
		if heap := m.heap.Value(); heap != nil {
			_, _ = heap.Threads() // so that an idle heap's last allocations count
		}
		now, s := m.counters(), subject{member: m}
		e := report.Entry{
			Name: m.title(), URL: s.link("report"), Anchor: fmt.Sprint("heap-", m.id), Group: m.group.name,
			Committed: now.Memory.Committed, Limit: now.Memory.Limit, Profiling: m.profiles.follow(),
		}
		e.Links = s.links(e.Profiling, page+"#"+e.Anchor)
		if e.Profiling == report.ProfiledByHost {
			hosts[m.group]++
		}
		addCounters(&e, now)
		addCounters(sum, now)
		sum.Open, sum.Committed = sum.Open+1, sum.Committed+e.Committed
		l.Heaps = append(l.Heaps, e)
	}
	for g, e := range groups {
		if e.Open > 0 && e.Open == hosts[g] { // a button would change nothing
			e.Profiling = report.ProfiledByHost
		}
		e.Links = subject{group: g}.links(e.Profiling, page+"#"+e.Anchor)
		l.Groups = append(l.Groups, *e)
	}
	largestFirst := func(a, b report.Entry) int { return cmp.Compare(b.Committed, a.Committed) }
	slices.SortStableFunc(l.Heaps, largestFirst)
	slices.SortFunc(l.Groups, func(a, b report.Entry) int { return cmp.Or(largestFirst(a, b), cmp.Compare(a.Name, b.Name)) })
	return &l
}

// entry describes a group without its open heaps. Handler.mu is held.
func (g *group) entry() *report.Entry {
	e := g.retired
	e.Name, e.URL, e.Anchor, e.Profiling = g.title(), subject{group: g}.link("report"), fmt.Sprint("group-", g.number), report.Unprofiled
	if g.isProfiled {
		e.Profiling = report.Profiled
	}
	return &e
}

func (g *group) title() string  { return cmp.Or(g.name, "(no name)") }
func (m *member) title() string { return fmt.Sprintf("#%d %s", m.id, m.name) }
