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
	return send(w, &report.Page{Title: "Heaps", Subtitle: subtitle, Listing: listing})
}

// list describes one group and its heaps, or with nil all of them. It stops no thread.
func (h *Handler) list(only *group) *report.Listing {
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
	slices.SortFunc(members, func(a, b *member) int { return cmp.Compare(a.id, b.id) })
	for _, m := range members {
		sum := groups[m.group]
		if sum == nil {
			continue
		}
		now, s, profiled := m.sample(), subject{member: m}, m.profiles.follow()
		e := report.Entry{
			Name: m.title(), URL: s.link("report"), Group: m.group.name, Committed: now.Memory.Committed, Limit: now.Memory.Limit,
			Profiled: profiled != unprofiled, Links: s.links(profiled),
		}
		addCounters(&e, now)
		addCounters(sum, now)
		sum.Open, sum.Committed = sum.Open+1, sum.Committed+e.Committed
		l.Heaps = append(l.Heaps, e)
	}
	for _, e := range groups {
		l.Groups = append(l.Groups, *e)
	}
	largestFirst := func(a, b report.Entry) int { return cmp.Compare(b.Committed, a.Committed) }
	slices.SortStableFunc(l.Heaps, largestFirst)
	slices.SortFunc(l.Groups, func(a, b report.Entry) int { return cmp.Or(largestFirst(a, b), cmp.Compare(a.Name, b.Name)) })
	return &l
}

// entry describes a group without its open heaps. Handler.mu is held.
func (g *group) entry() *report.Entry {
	e, s, profiled := g.retired, subject{group: g}, unprofiled
	if g.isProfiled {
		profiled = profiledByUs
	}
	e.Name, e.URL, e.Profiled, e.Links = g.title(), s.link("report"), g.isProfiled, s.links(profiled)
	return &e
}

func (g *group) title() string  { return cmp.Or(g.name, "(no name)") }
func (m *member) title() string { return fmt.Sprintf("#%d %s", m.id, m.name) }

// links gives what can be done with s.
func (s subject) links(profiled state) (links []report.Link) {
	switch profiled {
	case unprofiled:
		links = append(links, report.Link{Label: "Start profiling", URL: s.link("start"), Post: true})
	case profiledByUs:
		links = append(links, report.Link{Label: "Stop profiling", URL: s.link("stop"), Post: true})
	}
	if s.member != nil {
		links = append(links, report.Link{Label: "Snapshot", URL: s.link("snapshot")})
	}
	return append(links, report.Link{Label: "pprof", URL: s.link("pprof")})
}
