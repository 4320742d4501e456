package report

import (
	"cmp"
	"encoding/json"
	"html/template"
	"slices"
	"strings"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

// The tree and each flame graph get mostBoxes nodes, or fewer if their names are so long that the
// JSON would pass maxChartBytes. All the rest of a page is under 3 MB.
const (
	mostBoxes     = 4000
	maxChartBytes = 5 << 20
)

// charts is what the scripts draw. web/page/types.d.ts declares it for them.
type charts struct {
	Timeline  *timeline     `json:"timeline"`
	Live      *flame        `json:"live"`
	Allocated *flame        `json:"allocated"`
	Time      *flame        `json:"time"`
	ShowsTime bool          `json:"showsTime"`
	Tree      *graph.Branch `json:"tree"`
	// Absences says why each view of the flame graph would be empty.
	Absences map[string]string `json:"absences"`
}

// timeline has columns, as uPlot takes them. Times are in seconds.
type timeline struct {
	Times       []float64        `json:"times"`
	Generations [3][]stats.Bytes `json:"generations"`
	Committed   []stats.Bytes    `json:"committed"`
	Limit       []stats.Bytes    `json:"limit"`
	PauseTimes  []float64        `json:"pauseTimes"`
	Pauses      []pauseSeries    `json:"pauses"`
	Cycles      [][2]float64     `json:"cycles"`
	Refusals    []refusalMark    `json:"refusals"`
	Gaps        [][2]float64     `json:"gaps"`
	Snapshot    *float64         `json:"snapshot"`
}

type refusalMark struct {
	Time      float64     `json:"time"`
	Requested stats.Bytes `json:"requested"`
}

type pauseSeries struct {
	Operation   string    `json:"operation"`
	IsWholeHeap bool      `json:"isWholeHeap"`
	Longest     []float64 `json:"longest"` // 0 where there was none
}

func (p *Page) encodeCharts() (template.JS, error) {
	c := charts{Timeline: p.Activity.timeline(), ShowsTime: p.SampledFor > 0, Absences: p.flameAbsences()}
	for budget := mostBoxes; ; budget /= 2 {
		c.Live, c.Allocated = flameOf(p.Sites, live, budget), flameOf(p.Sites, allocated, budget)
		c.Time = flameOfTime(p.Times, budget)
		if p.Result != nil {
			c.Tree = p.Result.Tree(budget)
			nameBranches(c.Tree)
		}
		// Marshal escapes <, > and &, so no text can end the script element.
		if encoded, err := json.Marshal(c); err != nil || len(encoded) <= maxChartBytes || budget == 1 {
			return template.JS(encoded), err
		}
	}
}

// nameBranches bounds the names in a tree. An object that is reached through a hidden step, as a
// captured variable's value is through its cell, gets the name that its path adds to its parent's.
func nameBranches(b *graph.Branch) {
	b.Type, b.Location = shown(b.Type, maxName), shown(b.Location, maxName)
	for _, child := range b.Children {
		if b.Node == graph.Root {
			child.Name = child.Path
		} else if child.Name == "" && child.Path != b.Path {
			child.Name = strings.TrimPrefix(strings.TrimPrefix(child.Path, b.Path), " > ")
		}
		nameBranches(child)
	}
}

func (a *Activity) isEmpty() bool { return a == nil || len(a.buckets) < 2 }

func (a *Activity) timeline() *timeline {
	if a.isEmpty() {
		return nil
	}
	t := &timeline{PauseTimes: []float64{}, Pauses: []pauseSeries{}, Refusals: []refusalMark{}, Cycles: inSeconds(a.cycles), Gaps: inSeconds(a.gaps)}
	if a.pauses.IsUnderWay() {
		t.Cycles = append(t.Cycles, [2]float64{a.pauses.Cycle.Start.Seconds(), a.last.at.Seconds()})
	}
	for _, m := range a.moments() {
		t.add(m)
	}
	for _, b := range a.buckets {
		if r := b.refusals.largest; r != nil {
			t.Refusals = append(t.Refusals, refusalMark{r.at.Seconds(), r.figures.Requested})
		}
		if b.hasPauses() {
			t.PauseTimes = append(t.PauseTimes, b.pausedAt.Seconds())
		}
	}
	for op := range stats.Operation(stats.Operations) {
		if a.pauses.Operations[op].Count == 0 {
			continue
		}
		series := pauseSeries{op.String(), pause.IsWholeHeap(op), []float64{}}
		for _, b := range a.buckets {
			if b.hasPauses() {
				series.Longest = append(series.Longest, b.longest[op].Seconds())
			}
		}
		t.Pauses = append(t.Pauses, series)
	}
	if a.snapshot != nil {
		t.Snapshot = new(a.snapshot.at.Seconds())
	}
	return t
}

// moments gives, in order of time, the buckets' extremes and each moment that has a mark, so that the
// lines cross a mark at its own sizes.
func (a *Activity) moments() (all []moment) {
	for _, b := range a.buckets {
		if all = append(all, b.moments()...); b.refusals.largest != nil {
			all = append(all, b.refusals.largest.moment)
		}
	}
	if a.snapshot != nil {
		all = append(all, *a.snapshot)
	}
	all = append(all, a.last)
	slices.SortStableFunc(all, func(x, y moment) int { return cmp.Compare(x.at, y.at) })
	return all
}

func inSeconds(stretches []stretch) [][2]float64 {
	pairs := make([][2]float64, len(stretches))
	for i, s := range stretches {
		pairs[i] = [2]float64{s.from.Seconds(), s.to.Seconds()}
	}
	return pairs
}

func (b bucket) hasPauses() bool { return b.longestPause() > 0 }

func (t *timeline) add(m moment) {
	t.Times, t.Committed, t.Limit = append(t.Times, m.at.Seconds()), append(t.Committed, m.committed), append(t.Limit, m.limit)
	for i, size := range m.generations {
		t.Generations[i] = append(t.Generations[i], size)
	}
}
