package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// The most rows of each table.
const (
	maxSuspects = 10
	maxRows     = 100
	maxEntries  = 500
)

// view is a Page as the templates see it.
type view struct {
	*Page
	Assets *assets
	Charts template.JS
}

// table is the first rows of a list.
type table[Row any] struct {
	Rows []Row
	More int
}

func firstRows[Row any](rows []Row, most int) table[Row] {
	n := min(len(rows), most)
	return table[Row]{rows[:n], len(rows) - n}
}

func (v view) Types() table[graph.TypeRow]       { return firstRows(v.Result.ByType, maxRows) }
func (v view) Pinned() table[stats.PinnedObject] { return firstRows(v.Pins.Objects, maxRows) }
func (v view) Groups() table[Entry]              { return firstRows(v.Listing.Groups, maxRows) }
func (v view) Heaps() table[Entry]               { return firstRows(v.Listing.Heaps, maxEntries) }
func (v view) HasTimeline() bool                 { return !v.Activity.isEmpty() }

// Suspects gives the largest holders, and every refused request, wherever it stands among them.
func (v view) Suspects() (t table[graph.Suspect]) {
	holders := 0
	for _, s := range v.Result.Suspects {
		if s.RequestedBytes == 0 {
			if holders++; holders > maxSuspects {
				t.More++
				continue
			}
		}
		t.Rows = append(t.Rows, s)
	}
	return t
}

// tile is a headline figure.
type tile struct {
	Label, Value, Note string
	IsAlarm            bool
}

func (v view) Tiles() (tiles []tile) {
	if r := v.Result; r != nil {
		tiles = append(tiles,
			tile{Label: "Reachable", Value: r.Reachable.Bytes.String(), Note: graph.Quantity(r.Reachable.Objects, "object")},
			tile{Label: "Unreachable", Value: r.Unreachable.Bytes.String(), Note: graph.Quantity(r.Unreachable.Objects, "object")})
		if r.Loose.Soft > 0 {
			tiles = append(tiles, tile{Label: "Softly held", Value: r.Loose.Soft.String(), Note: "of the reachable, only through soft references"})
		}
		if r.Loose.Finalizable > 0 {
			tiles = append(tiles, tile{Label: "Waiting for finalization", Value: r.Loose.Finalizable.String(), Note: "of the reachable"})
		}
	}
	if !v.HasTimeline() {
		return tiles
	}
	a, all := v.Activity, v.Activity.pauses.All()
	return append(tiles,
		tile{Label: "Peak committed", Value: a.peak.String(), Note: "limit " + a.last.limit.String()},
		tile{Label: "Collections", Value: graph.Grouped(a.pauses.Collections), Note: "in " + duration(a.span())},
		tile{Label: "Longest pause", Value: duration(all.Longest), Note: "paused " + percent(share(all.Total, a.span())) + " of the time"},
		tile{Label: "Refusals", Value: graph.Grouped(a.refusals), Note: "for lack of memory", IsAlarm: a.refusals > 0})
}

// span gives the time that was watched.
func (a *Activity) span() time.Duration { return a.last.at - a.buckets[0].moments()[0].at - a.unseen }

type roomRow struct {
	Space stats.Space
	stats.OldRoom
	HasFreeLists bool
}

// Fragmentation is the share of the free bytes that lie outside the largest free block.
func (r roomRow) Fragmentation() float64 { return share(r.Free-r.LargestFree, r.Free) }

func (v view) Spaces() []roomRow {
	r := v.Room
	plain := func(space stats.Space, size, occupied, free stats.Bytes) roomRow {
		return roomRow{Space: space, OldRoom: stats.OldRoom{Size: size, Occupied: occupied, Free: free}}
	}
	return []roomRow{
		plain(stats.Nursery, r.Nursery.Size, r.Nursery.Occupied, r.Nursery.Free),
		plain(stats.Aging, r.Aging.Size, r.Aging.Occupied, r.Aging.Free),
		{stats.Tenured, r.Tenured, true},
		plain(stats.Large, r.Large.Size, r.Large.Occupied, r.Large.Size-r.Large.Occupied),
		{stats.Code, r.Code, true},
	}
}

// lineTable totals the sites by line and type.
type lineTable struct {
	table[trace.Site]
	All trace.Totals
}

func (v view) Lines() (t lineTable) {
	type key struct{ location, typeName string }
	var lines []trace.Site
	rowOf := map[key]int{}
	for _, site := range v.Sites {
		k := key{cmp.Or(site.Location, noStack), site.Type}
		if _, ok := rowOf[k]; !ok {
			rowOf[k], lines = len(lines), append(lines, trace.Site{Location: k.location, Type: k.typeName})
		}
		lines[rowOf[k]].Add(site.Totals)
		t.All.Add(site.Totals)
	}
	trace.SortSites(lines)
	t.table = firstRows(lines, maxRows)
	return t
}

type pinRow struct {
	Kind  stats.PinKind
	Bytes stats.Bytes
}

func (v view) PinKinds() (rows []pinRow) {
	for kind, bytes := range v.Pins.Bytes {
		rows = append(rows, pinRow{stats.PinKind(kind), bytes})
	}
	return rows
}

type counterGroup struct {
	Name     string
	Counters []trace.Counter
}

// CounterGroups puts "dispatch.megamorphic_hits" under Dispatch, as "megamorphic hits".
func (v view) CounterGroups() (groups []counterGroup) {
	for _, c := range v.Counters {
		group, name, ok := strings.Cut(c.Name, ".")
		if !ok {
			group, name = "runtime", c.Name
		}
		i := slices.IndexFunc(groups, func(g counterGroup) bool { return g.Name == group })
		if i < 0 {
			i, groups = len(groups), append(groups, counterGroup{Name: group})
		}
		groups[i].Counters = append(groups[i].Counters, trace.Counter{Name: strings.ReplaceAll(name, "_", " "), Value: c.Value})
	}
	return groups
}

// Occasion says which snapshot the page is about.
func (v view) Occasion() string {
	s := v.Result.Snapshot
	text := "snapshot taken " + s.Occasion()
	if v.Result.Snapshots > 1 {
		text = fmt.Sprintf("snapshot %d of %d, taken %s", s.Number, v.Result.Snapshots, s.Occasion())
	}
	if s.Time.IsZero() {
		return text
	}
	return text + " · " + s.Time.UTC().Format("2006-01-02 15:04:05 UTC")
}

// ListsGarbage reports whether the types of unreachable objects are known. A trace only counts them.
func (v view) ListsGarbage() bool { return v.Result.Unreachable != v.Result.Omitted }
