package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

const µs = time.Microsecond

// spansOf exports a record every 10 µs, and describes the spans of some categories.
func spansOf(t *testing.T, records []trace.Record, categories ...string) (spans []string) {
	var out bytes.Buffer
	timeline := export.NewTimeline(&out)
	for _, r := range records {
		_, _ = timeline.Write(&trace.Interval{Elapsed: 10 * µs}), timeline.Write(r) // Close reports for them
	}
	var document struct {
		TraceEvents []struct {
			Name, Cat string
			TS, Dur   float64
			Args      struct{ State string }
		}
	}
	if err := timeline.Close(); err != nil {
		t.Fatal(err)
	} else if err := json.Unmarshal(out.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	for _, e := range document.TraceEvents {
		if e.Args.State != "" {
			e.Name += " " + e.Args.State
		}
		if slices.Contains(categories, e.Cat) {
			spans = append(spans, fmt.Sprintf("%s %v-%v", e.Name, e.TS, e.TS+e.Dur))
		}
	}
	return spans
}

func TestPhasesFillTheirPause(t *testing.T) {
	got := spansOf(t, []trace.Record{
		&trace.Collection{Event: stats.Event{Operation: stats.OpSlice, Total: 6 * µs, Stopping: µs, Marking: 3 * µs, Bookkeeping: 2 * µs}},
		&trace.Collection{Event: stats.Event{Operation: stats.OpFull, Total: 5 * µs, DataSweep: µs}},
	}, "collection", "phase")
	want := []string{"slice 4-10", "stopping 4-5", "marking 5-8", "bookkeeping 8-10", "full 15-20", "data sweep 15-16", "unexplained 16-20"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCyclesAndTheirStagesAreSpans(t *testing.T) {
	after := func(op stats.Operation, left stats.Stage) trace.Record {
		return &trace.Collection{Event: stats.Event{Operation: op, Stage: left, Total: µs}}
	}
	got := spansOf(t, []trace.Record{
		after(stats.OpSlice, stats.StageMarking), after(stats.OpNursery, stats.StageMarking),
		after(stats.OpSlice, stats.StageSweeping), after(stats.OpSlice, stats.StageIdle),
		after(stats.OpSlice, stats.StageMarking), after(stats.OpCompact, stats.StageIdle),
		after(stats.OpSlice, stats.StageMarking), &trace.Dropped{},
		after(stats.OpSlice, stats.StageMarking),
	}, "cycle", "stage", "whole-heap")
	want := []string{
		"marking 9-30", "sweeping 30-40", "cycle finished 9-40", "marking 49-59", "cycle overtaken 49-59", "whole heap 59-60",
		"marking 69-70", "cycle marking 69-70", "marking 89-90", "cycle marking 89-90",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
