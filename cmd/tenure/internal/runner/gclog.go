package runner

import (
	"fmt"
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

// logLine gives the line of --gc-log for a pause that began at a time. cycle is as the pause left it, and
// ended says that the pause ended it.
func logLine(at time.Duration, e *stats.Event, cycle pause.Cycle, ended bool) string {
	var scope string
	switch whole := pause.IsWholeHeap(e.Operation); {
	case whole && pause.CompletesOld(e):
		scope = "WHOLE HEAP"
	case whole:
		scope = "WHOLE HEAP, stopped"
	case ended || cycle.Stage != stats.StageIdle:
		scope = fmt.Sprintf("cycle %d %s", cycle.Number, cycle.State())
	}
	line := fmt.Appendf(nil, "gc %8.3fs %-10v %-13v %10v -> %-10v committed %-10v pause %7.3f ms  cards %-5d %-19s",
		at.Seconds(), e.Operation, e.Cause, e.Before.Occupied(), e.After.Occupied(), e.After.Committed, e.Total.Seconds()*1e3, e.CardsScanned, scope)
	for phase, length := range pause.PhasesOf(e).Taken() {
		if length = length.Round(time.Microsecond); length != 0 {
			line = fmt.Appendf(line, " %s=%.3f", phase.Key(), length.Seconds()*1e3)
		}
	}
	if ended {
		line = fmt.Appendf(line, "; cycle %d %s after %s: slices %d, paused %s, longest %s", cycle.Number, cycle.State(),
			milliseconds(cycle.Length()), cycle.Slices.Count, milliseconds(cycle.Slices.Total), milliseconds(cycle.Slices.Longest))
	}
	return string(line)
}
