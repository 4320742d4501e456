package report

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

func TestALongHistoryKeepsItsPeaks(t *testing.T) {
	const collections, resolution = 200_000, 100
	a := NewActivity(resolution)
	for i := range collections {
		e := stats.Event{Total: time.Microsecond}
		e.Before.Nursery.Occupied, e.After.Nursery.Occupied = 500, 100
		switch i {
		case 777:
			e.Before.Nursery.Occupied, e.Before.Committed = 9000, 9999
		case 12_345:
			e.After.Nursery.Occupied, e.Total = 1, 500*time.Microsecond
		}
		a.Collection(time.Duration(i+1)*time.Millisecond, e)
	}
	line := a.timeline()
	if n := len(line.Times); n > 2*resolution+1 || n < resolution || !slices.IsSorted(line.Times) || line.Times[n-1] != 200 {
		t.Errorf("the times are %v", line.Times)
	}
	sizes := line.Generations[0]
	if slices.Max(sizes) != 9000 || slices.Min(sizes) != 1 || slices.Max(line.Committed) != 9999 {
		t.Errorf("an extreme is lost: sizes %v, committed %v", sizes, line.Committed)
	}
	if longest := slices.Max(line.Pauses[0].Longest); longest != 0.0005 || a.pauses.All().Count != collections {
		t.Errorf("%d pauses, the longest %v s", a.pauses.All().Count, longest)
	}
}

func TestManyCyclesAreJoinedAndAllCounted(t *testing.T) {
	const cycles, resolution = 10_000, 50
	a := NewActivity(resolution)
	for i := range time.Duration(cycles) {
		a.Collection(10*i+1, stats.Event{Operation: stats.OpSlice, Stage: stats.StageMarking, Total: 1})
		a.Collection(10*i+5, stats.Event{Operation: stats.OpSlice, Total: 1})
	}
	if n := len(a.cycles); n > resolution+1 || a.cycles[0].from != 0 || a.cycles[n-1].to != 10*cycles-5 || a.pauses.Cycles.Count != cycles {
		t.Errorf("%d cycles are kept as %v", a.pauses.Cycles.Count, a.cycles)
	}
}

func TestCyclesThatClaimToOverlapTakeNoMoreRoom(t *testing.T) {
	a := NewActivity(10)
	for i := range time.Duration(1000) {
		a.Collection(time.Second, stats.Event{Operation: stats.OpSlice, Total: time.Second - i})
	}
	if len(a.cycles) > 10 {
		t.Errorf("%d are kept", len(a.cycles))
	}
}

func TestACycleDoesNotSpanWhatARingDropped(t *testing.T) {
	a := NewActivity(100)
	a.Collection(10, stats.Event{Operation: stats.OpSlice, Stage: stats.StageMarking, Total: 1})
	a.beginGap()
	a.Collection(90, stats.Event{Operation: stats.OpSlice, Total: 2})
	if want := []stretch{{9, 10}, {88, 90}}; !slices.Equal(a.cycles, want) || a.pauses.Cycles.Longest != 2 {
		t.Errorf("the cycles are %v", a.cycles)
	}
}

func TestAnyTimesAreDrawnInOrder(t *testing.T) {
	a := NewActivity(2)
	for _, at := range []time.Duration{5, -1, math.MaxInt64 / 2, math.MinInt64, math.MaxInt64 - 1, 0, math.MaxInt64} {
		a.Collection(at, stats.Event{Operation: 200, Total: at / 3})
	}
	if times := a.timeline().Times; !slices.IsSorted(times) || len(a.buckets) > 2 {
		t.Errorf("%d buckets, with the times %v", len(a.buckets), times)
	}
}

func TestAPrunedFlameGraphLosesNoBytes(t *testing.T) {
	var sites []trace.Site
	for i := range 1000 {
		frames := []trace.Function{{Name: "leaf" + strconv.Itoa(i)}, {Name: "outer" + strconv.Itoa(i%7)}}
		sites = append(sites, trace.Site{Type: "table", Frames: frames, Totals: trace.Totals{LiveBytes: 10, LiveObjects: 1}})
	}
	sites = append(sites, trace.Site{Type: "deep", Frames: make([]trace.Function, 500), Totals: trace.Totals{LiveBytes: 5000, LiveObjects: 1}})

	boxes, names := 0, map[string]int64{}
	var visit func(*flame)
	visit = func(f *flame) {
		boxes, names[f.Name] = boxes+1, f.Value
		var sum int64
		for _, child := range f.Children {
			sum += child.Value
			visit(child)
		}
		if len(f.Children) > 0 && sum != f.Value {
			t.Errorf("%s has %d bytes, and its children %d", f.Name, f.Value, sum)
		}
	}
	visit(flameOf(sites, live, 100))
	if boxes > 200 || names["all"] != 15_000 || names["deep"] != 5000 || names["(outer calls)"] != 5000 || names["outer0"] != 1430 {
		t.Errorf("%d boxes: %v", boxes, names)
	}
	if flameOf(sites, allocated, 100) != nil {
		t.Error("there is a graph of nothing")
	}
}

func TestNamesAreEscapedOnceAndCutBetweenCharacters(t *testing.T) {
	for text, want := range map[string]string{"a\x1b\xff": `a\x1b\xff`, `a\x1b`: `a\x1b`, "ééééééééééé": "ééééé…éééé", "éééééééééé": "éééééééééé"} {
		if got := shown(text, 10); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func TestEndlessRefusalsKeepTheirOwnMomentsInBoundedRoom(t *testing.T) {
	const refusals, resolution, huge = 100_000, 20, 54_321
	a := NewActivity(resolution)
	for i := range refusals {
		figures, at := stats.Refusal{Requested: 64}, time.Duration(i)*time.Millisecond
		if i == huge {
			figures.Requested = stats.GiB
		}
		a.Sizes(at, [3]stats.Bytes{stats.Bytes(i)}, 0, 0)
		a.Refusal(at, figures, "app.lua:1")
	}
	line, counted := a.timeline(), int64(0)
	for _, row := range (view{Page: &Page{Activity: a}}).Refusals().Rows {
		counted += 1 + row.Others
	}
	if len(line.Refusals) > resolution || counted != refusals {
		t.Errorf("%d marks stand for %d refusals", len(line.Refusals), counted)
	}
	at := (huge * time.Millisecond).Seconds()
	if !slices.Contains(line.Refusals, refusalMark{at, stats.GiB}) || line.Generations[0][slices.Index(line.Times, at)] != huge {
		t.Errorf("the largest is not among %v, at its own size", line.Refusals)
	}
}

func TestLongTimesAreWrittenInWholeUnits(t *testing.T) {
	for d, want := range map[time.Duration]string{
		999_990 * time.Microsecond: "1.00 s", 59_999 * time.Millisecond: "1 min", 130 * time.Second: "2 min 10 s", 3605 * time.Second: "1 h 5 s",
	} {
		if got := duration(d); got != want {
			t.Errorf("%v is written as %q, want %q", d, got, want)
		}
	}
}
