package report

import (
	"encoding/json"
	"html/template"
	"strings"
	"time"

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
	Tree      *graph.Branch `json:"tree"`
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
	Refusals    []float64        `json:"refusals"`
	Gaps        [][2]float64     `json:"gaps"`
	Snapshot    *float64         `json:"snapshot"`
}

type pauseSeries struct {
	Operation   string    `json:"operation"`
	IsWholeHeap bool      `json:"isWholeHeap"`
	Longest     []float64 `json:"longest"` // 0 where there was none
}

func (p *Page) encodeCharts() (template.JS, error) {
	c := charts{Timeline: p.Activity.timeline()}
	for budget := mostBoxes; ; budget /= 2 {
		c.Live, c.Allocated = flameOf(p.Sites, live, budget), flameOf(p.Sites, allocated, budget)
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
	t := &timeline{PauseTimes: []float64{}, Pauses: []pauseSeries{}, Refusals: []float64{}, Cycles: inSeconds(a.cycles), Gaps: inSeconds(a.gaps)}
	if a.pauses.IsUnderWay() {
		t.Cycles = append(t.Cycles, [2]float64{a.pauses.Cycle.Start.Seconds(), a.last.at.Seconds()})
	}
	for _, b := range a.buckets {
		for _, m := range b.moments() {
			t.add(m)
		}
		if b.refused {
			t.Refusals = append(t.Refusals, b.high.at.Seconds())
		}
		if b.hasPauses() {
			t.PauseTimes = append(t.PauseTimes, b.high.at.Seconds())
		}
	}
	t.add(a.last)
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
	if a.snapshotAt != nil {
		t.Snapshot = new(a.snapshotAt.Seconds())
	}
	return t
}

func inSeconds(stretches []stretch) [][2]float64 {
	pairs := make([][2]float64, len(stretches))
	for i, s := range stretches {
		pairs[i] = [2]float64{s.from.Seconds(), s.to.Seconds()}
	}
	return pairs
}

func (b bucket) hasPauses() bool { return b.longest != [stats.Operations]time.Duration{} }

func (t *timeline) add(m moment) {
	t.Times, t.Committed, t.Limit = append(t.Times, m.at.Seconds()), append(t.Committed, m.committed), append(t.Limit, m.limit)
	for i, size := range m.generations {
		t.Generations[i] = append(t.Generations[i], size)
	}
}
