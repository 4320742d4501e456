package report_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/report"
	"github.com/tenure/tenure/internal/report/leaky"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// prose gives the words of a page, without its markup and scripts.
func prose(html string) string {
	html = html[strings.Index(html, "<body>"):strings.Index(html, "<footer>")]
	return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(html, " ")), " ")
}

func expect(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in: %s", want, text)
		}
	}
}

func collection(op stats.Operation, tenured stats.OldRoom) *trace.Collection {
	room := stats.Room{Tenured: tenured, Committed: tenured.Size, Limit: 64 * stats.MiB}
	return &trace.Collection{Event: stats.Event{
		Operation: op, Before: room, After: room, Total: 10 * time.Millisecond, CardScan: time.Millisecond, Compaction: 3 * time.Millisecond,
	}}
}

func twoSnapshots() []byte {
	return traceOf(func(write func(...trace.Record)) {
		write(&trace.Start{Name: "app"}, &trace.Type{ID: 1, Name: "table"}, &trace.Function{ID: 1, Name: "f", File: "app.lua", Line: 7},
			&trace.Stack{ID: 1, Type: 1, Functions: []trace.FunctionID{1}})
		for n := stats.Bytes(1); n <= 2; n++ {
			pins := stats.Pins{Objects: []stats.PinnedObject{{Offset: 0x1000 * uint64(n), Space: stats.Aging, Kind: stats.PinStack, Type: "buffer", Size: 48}}}
			write(&trace.Interval{Elapsed: time.Second},
				collection(stats.OpCompact, stats.OldRoom{Size: 1000, Occupied: 600, Free: 400, LargestFree: 100 * n, FreeBlocks: 9}),
				&trace.Pins{Pins: pins}, &trace.Counter{Name: "dispatch.megamorphic_hits", Value: 1234 * int64(n)},
				&trace.Snapshot{}, &trace.Root{Object: 8, Holder: trace.RootHandle, Name: "kept"},
				&trace.Object{ID: 8, Type: 1, Size: 100 * n, Weight: 100 * n, Stack: 1}, &trace.SnapshotEnd{Objects: 1, Bytes: 100 * n})
		}
	})
}

func TestThePartsOfAPageAgreeOnOneSnapshot(t *testing.T) {
	expect(t, prose(htmlOf(pageOf(t, twoSnapshots(), 1))),
		"snapshot 1 of 2", "Reachable 100 B", "app.lua:7 table 1 100 B", "tenured 1000 B 600 B 400 B 9 100 B 75%", "0x1000 buffer aging stack 48 B")
	expect(t, prose(htmlOf(pageOf(t, twoSnapshots(), 0))),
		"snapshot 2 of 2", "Reachable 200 B", "app.lua:7 table 1 200 B", "tenured 1000 B 600 B 400 B 9 200 B 50%", "0x2000 buffer aging stack 48 B")
}

func TestPausesAndCountersCoverTheWholeRun(t *testing.T) {
	expect(t, prose(htmlOf(pageOf(t, twoSnapshots(), 1))),
		"compact whole heap 2 10.0 ms 10.0 ms 20.0 ms", "card scan – – 2.0 ms 2.0 ms compaction – – 6.0 ms 6.0 ms unexplained – – 12.0 ms 12.0 ms",
		"megamorphic hits 2,468")
}

// cyclesTrace has a finished cycle of 2,000 slices, an overtaken one, and one that is still under way.
func cyclesTrace() []byte {
	return traceOf(func(write func(...trace.Record)) {
		slices := func(n int, left stats.Stage) {
			for range n {
				write(&trace.Interval{Elapsed: time.Millisecond},
					&trace.Collection{Event: stats.Event{Operation: stats.OpSlice, Stage: left, Total: 100 * time.Microsecond, Marking: 100 * time.Microsecond}})
			}
		}
		write(&trace.Start{}, &trace.Generations{})
		slices(1499, stats.StageMarking)
		slices(500, stats.StageSweeping)
		slices(1, stats.StageIdle)
		slices(1000, stats.StageMarking)
		write(&trace.Interval{Elapsed: 10 * time.Millisecond}, collection(stats.OpCompact, stats.OldRoom{}))
		slices(1, stats.StageClearing)
	})
}

func TestSlicesAreShownAsCycles(t *testing.T) {
	html := htmlOf(pageOf(t, cyclesTrace(), 0))
	expect(t, prose(html), "Collections 2 in", "Cycles finished 1 1 overtaken, one still clearing", "A cycle lasts 1.50 s longest 2.00 s",
		"Slices in a cycle 1,500 most 2,000", "Longest slice 100 µs", "Whole-heap pauses 1 longest 10.0 ms",
		"slice 3,001 100 µs 100 µs 300.1 ms marking 2,501", "sweeping 500", "marking – 300.1 ms – 300.1 ms", "A cycle was clearing.")
	expect(t, html, `"cycles":[[0.0009,2],[2.0009,3],[3.0109,3.011]]`)
}

func TestWhatARingDroppedIsAGapAndNotAQuietTime(t *testing.T) {
	html := htmlOf(pageOf(t, traceOf(func(write func(...trace.Record)) {
		write(&trace.Start{}, &trace.Generations{})
		for range 2 {
			write(&trace.Dropped{Events: 2500}, &trace.Interval{Elapsed: time.Minute}, &trace.Generations{},
				&trace.Interval{Elapsed: time.Second}, collection(stats.OpFull, stats.OldRoom{}))
		}
	}), 0))
	expect(t, prose(html), "dropped 5,000 events", "Collections 2 in 2.00 s", "paused 1% of the time", "has no snapshot")
	if !strings.Contains(html, `"gaps":[[61,121]]`) || !strings.Contains(html, `"times":[60,`) {
		t.Error("the charts do not start after the first gap, and show the second")
	}
}

func TestALeakIsExplainedTheSameEachTime(t *testing.T) {
	data := must(leaky.Trace(t.Context()))
	html := htmlOf(pageOf(t, data, 0))
	expect(t, prose(html), "was refused", "held by global &#39;store[", "Refusals 1", "dispatch")
	if strings.Contains(html, leaky.Hostile) {
		t.Error("a name is in the page as markup")
	}
	if html != htmlOf(pageOf(t, data, 0)) {
		t.Error("two pages of one trace differ")
	}
}

func TestATraceCutAnywhereStillHasAPage(t *testing.T) {
	data := must(leaky.Trace(t.Context()))
	for _, length := range []int{len(trace.Magic) + 1, len(data) / 20, len(data) / 2, len(data) - 1} {
		expect(t, prose(htmlOf(pageOf(t, data[:length], 0))), "cut short")
	}
}

func TestAPageStaysUnderTenMegabytes(t *testing.T) {
	const n = 4100
	// Of all characters, these grow the most when they are escaped.
	name := func(i int) string { return fmt.Sprint(i, strings.Repeat("<", trace.MaxText-8)) }
	data := traceOf(func(write func(...trace.Record)) {
		write(&trace.Start{Name: name(0)})
		for i := 1; i <= n; i++ {
			write(&trace.Type{ID: trace.TypeID(i), Name: name(i)}, &trace.Function{ID: trace.FunctionID(i), Name: name(i), File: name(i), Line: i},
				&trace.Stack{ID: trace.StackID(i), Type: trace.TypeID(i), Functions: []trace.FunctionID{trace.FunctionID(i)}},
				&trace.SiteTotal{Stack: trace.StackID(i), Totals: trace.Totals{AllocatedObjects: 1, AllocatedBytes: 64}},
				&trace.Counter{Name: name(i) + ".x"}, &trace.Interval{Elapsed: time.Hour}, &trace.Refusal{},
				collection(stats.Operation(i%stats.Operations), stats.OldRoom{Size: stats.GiB, Occupied: stats.Bytes(i)}))
		}
		var pins stats.Pins
		for i := range 100 {
			pins.Objects = append(pins.Objects, stats.PinnedObject{Type: name(i)})
		}
		write(&trace.Pins{Pins: pins}, &trace.Snapshot{Label: name(0)}, &trace.Root{Object: 8, Name: name(0)})
		for i := 1; i <= n; i++ {
			object := &trace.Object{ID: trace.ObjectID(8 * i), Type: trace.TypeID(i), Size: 64, Weight: 64, Stack: trace.StackID(i)}
			for child := 2 * i; child <= min(2*i+1, n); child++ {
				object.References = append(object.References, trace.Reference{To: trace.ObjectID(8 * child), Kind: trace.RefField, Name: name(child)})
			}
			write(object)
		}
		write(&trace.SnapshotEnd{Objects: n, Bytes: 64 * n})
	})
	html := htmlOf(pageOf(t, data, 0))
	if len(html) >= 10_000_000 || len(html) < 1_000_000 {
		t.Errorf("the page has %d bytes", len(html))
	}
	expect(t, prose(html), "And 4,000 more.", "Refusals 4,100")
}

func TestASectionWithoutDataStaysAndSaysWhy(t *testing.T) {
	explained := regexp.MustCompile(`class="absent"><h2>[^<]+</h2><p class="note">[^<]{40,}`)
	for source, want := range map[report.Source]int{report.OfTrace: 10, report.OfGroup: 2, "": 0} {
		if got := len(explained.FindAllString(htmlOf(&report.Page{Source: source}), -1)); got != want {
			t.Errorf("an empty page of a %q explains %d sections, want %d", source, got, want)
		}
	}
	dump := pageOf(t, twoSnapshots(), 0)
	dump = &report.Page{Source: report.OfDump, Result: dump.Result}
	expect(t, prose(htmlOf(dump)), "Memory A heap dump is of one moment", "Sites The dump does not say", "-Xlog:gc", "Room A JVM", "Pins A JVM", "Dispatch A JVM")
}

func TestSuspectsSayWhatIsKnownAndNoMore(t *testing.T) {
	page := pageOf(t, twoSnapshots(), 0)
	page.Result.Loose = graph.Loose{Soft: 3 * stats.MiB, Finalizable: 2 * stats.MiB}
	page.Result.Suspects = []graph.Suspect{
		{Holding: graph.Holding{Holder: "worker-*", HolderCount: 110, Type: "byte[]", TypeObjects: 5}, ApplicationType: "Event", ApplicationObjects: 5},
		{Holding: graph.Holding{Holder: "late", Type: "table", TypeObjects: 2, Line: "app.lua:9", LineShare: 0.04}},
		{Holding: graph.Holding{Holder: "cache", Type: "table", TypeObjects: 2, RetainedBytes: 9}, SoftBytes: 9},
	}
	page.Result.Suspects = append(append(page.Result.Suspects, make([]graph.Suspect, 9)...),
		graph.Suspect{Holding: graph.Holding{Location: "app.lua:3", HolderCount: 2, RequestedBytes: stats.GiB}})
	expect(t, prose(htmlOf(page)), "Softly held 3.0 MiB", "Waiting for finalization 2.0 MiB",
		"held by a group of 110 worker-* : 5 × byte[], with 5 × Event", "2 tables, 4% of it known to be allocated at app.lua:9",
		"2 tables, held through soft references", "1.0 GiB refused was requested at app.lua:3 and refused, the last of 2 such requests", "And 2 more.")
}
