package report

import (
	"fmt"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

// pauseRow adds up an operation, the slices of a stage, or all pauses.
type pauseRow struct {
	Name string
	pause.Pauses
	IsStage, IsWholeHeap bool
}

func (r pauseRow) Share(phase time.Duration) float64 { return share(phase, r.Total) }

// Pauses gives a row for each operation that ran, with the slices' stages beneath them, and one for them all.
func (v view) Pauses() (rows []pauseRow) {
	if !v.HasTimeline() {
		return nil
	}
	tally, operations := &v.Activity.pauses, 0
	for op := range stats.Operation(stats.Operations) {
		if tally.Operations[op].Count == 0 {
			continue
		}
		operations++
		rows = append(rows, pauseRow{Name: op.String(), Pauses: tally.Operations[op], IsWholeHeap: pause.IsWholeHeap(op)})
		for stage, p := range tally.Slices {
			if op == stats.OpSlice && p.Count > 0 {
				rows = append(rows, pauseRow{Name: stats.Stage(stage).String(), Pauses: p, IsStage: true})
			}
		}
	}
	if operations > 1 {
		rows = append(rows, pauseRow{Name: "all", Pauses: tally.All()})
	}
	return rows
}

type phaseRow struct {
	Phase                         pause.Phase
	Young, Slices, WholeHeap, All time.Duration
	Share                         float64
}

// Phases gives a row for each phase that took any time.
func (v view) Phases() (rows []phaseRow) {
	tally := &v.Activity.pauses
	young, slices, whole, all := tally.Young(), tally.Operations[stats.OpSlice], tally.WholeHeap(), tally.All()
	for p, length := range all.Phases.Taken() {
		rows = append(rows, phaseRow{p, young.Phases[p], slices.Phases[p], whole.Phases[p], length, share(length, all.Total)})
	}
	return rows
}

func (v view) HasUnexplainedTime() bool { return v.Activity.pauses.All().Phases[pause.Unexplained] > 0 }

func (v view) HasCycles() bool { return v.Activity.pauses.Operations[stats.OpSlice].Count > 0 }

// OldGeneration gives the figures of the cycles, and of the whole-heap pauses that they are there to avoid.
func (v view) OldGeneration() []tile {
	tally := &v.Activity.pauses
	c, slices, whole := tally.Cycles, tally.Operations[stats.OpSlice], tally.WholeHeap()
	note := graph.Grouped(c.Overtaken) + " overtaken"
	if tally.IsUnderWay() {
		note += fmt.Sprintf(", one still %v", tally.Cycle.Stage)
	}
	tiles := []tile{{Label: "Cycles finished", Value: graph.Grouped(c.Finished()), Note: note}}
	if c.Count > 0 {
		tiles = append(tiles,
			tile{Label: "A cycle lasts", Value: duration(c.Mean()), Note: "longest " + duration(c.Longest)},
			tile{Label: "Slices in a cycle", Value: graph.Grouped(c.MeanSlices()), Note: "most " + graph.Grouped(c.MostSlices)})
	}
	return append(tiles,
		tile{Label: "Longest slice", Value: duration(slices.Longest), Note: "mean " + duration(slices.Mean())},
		tile{Label: "Whole-heap pauses", Value: graph.Grouped(whole.Count), Note: "longest " + duration(whole.Longest), IsAlarm: whole.Longest > slices.Longest})
}
