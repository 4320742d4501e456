package runner

import (
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

func TestTheLogAndTheStatisticsFollowCycles(t *testing.T) {
	const ms = time.Millisecond
	var s summary
	for i, c := range []struct {
		e    stats.Event
		want string
	}{
		{stats.Event{Total: ms, Copying: ms - 1, Stopping: 1}, "pause 1.000 ms cards 0 copying=1.000"},
		{stats.Event{Operation: stats.OpSlice, Stage: stats.StageMarking, Total: 3 * ms, CardScan: ms, Marking: 2 * ms}, "cycle 1 marking card_scan=1.000 marking=2.000"},
		{stats.Event{Operation: stats.OpSlice, Total: ms, Release: ms}, "release=1.000; cycle 1 finished after 11.00 ms: slices 2, paused 4.00 ms, longest 3.00 ms"},
		{stats.Event{Operation: stats.OpSlice, Stage: stats.StageClearing}, "cycle 2 clearing"},
		{stats.Event{Operation: stats.OpFull, Total: 7 * ms, Marking: 7 * ms}, "WHOLE HEAP marking=7.000; cycle 2 overtaken after 10.00 ms: slices 1, paused 0.00 ms, longest 0.00 ms"},
	} {
		began := time.Duration(i) * 10 * ms
		ended := s.pauses.Add(began+c.e.Total, &c.e)
		if line := words(logLine(began, &c.e, s.pauses.Cycle, ended)); !strings.HasSuffix(line, c.want) {
			t.Errorf("%q does not end in %q", line, c.want)
		}
	}
	for _, want := range []string{
		"slice 3 4.00 ms 1.33 ms 3.00 ms marking 3", "marking 0.00 ms 2.00 ms 7.00 ms 9.00 ms", "cycles: 1 finished, 1 overtaken",
		"longest 11.00 ms; its slices: mean 2, most 2", "whole-heap pauses: 1, longest 7.00 ms",
	} {
		if !strings.Contains(words(s.text()), want) {
			t.Errorf("%q is not in:\n%s", want, s.text())
		}
	}
	d := s.document()
	if d.Cycles != (cyclesJSON{1, 1, 21 * ms, 11 * ms, 3, 2, "idle"}) || d.Collections["full"] != 1 || d.Phases["marking_ns"] != 9*ms || len(d.Phases) != int(pause.Unexplained) {
		t.Errorf("the JSON is %+v", d)
	}
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }
