// Package pause adds up a heap's events for the instruments: the phases of a pause, the slices of a cycle,
// and the totals of a run. The log, the statistics, the metrics, the exports and the page all count
// through it, so they agree.
package pause

import (
	"iter"
	"strings"
	"time"

	"github.com/tenure/tenure/stats"
)

// Phase is a part of a pause.
type Phase uint8

// timed lists the phases that an event has a field for, roughly in the order in which they run.
var timed = [...]struct {
	name   string
	length func(*stats.Event) time.Duration
}{
	{"stopping", func(e *stats.Event) time.Duration { return e.Stopping }},
	{"card scan", func(e *stats.Event) time.Duration { return e.CardScan }},
	{"code scan", func(e *stats.Event) time.Duration { return e.CodeScan }},
	{"copying", func(e *stats.Event) time.Duration { return e.Copying }},
	{"marking", func(e *stats.Event) time.Duration { return e.Marking }},
	{"weak slots", func(e *stats.Event) time.Duration { return e.WeakSlots }},
	{"side tables", func(e *stats.Event) time.Duration { return e.SideTables }},
	{"data sweep", func(e *stats.Event) time.Duration { return e.DataSweep }},
	{"code sweep", func(e *stats.Event) time.Duration { return e.CodeSweep }},
	{"compaction", func(e *stats.Event) time.Duration { return e.Compaction }},
	{"release", func(e *stats.Event) time.Duration { return e.Release }},
	{"bookkeeping", func(e *stats.Event) time.Duration { return e.Bookkeeping }},
}

// Unexplained is the last phase: what the others leave of a pause. A running heap has none, but a
// trace may come from a version that timed other phases than this one.
const Unexplained = Phase(len(timed))

// String gives the phase's name, such as "card scan".
func (p Phase) String() string {
	if p == Unexplained {
		return "unexplained"
	}
	return timed[p].name
}

// Key gives the name for programs, such as "card_scan".
func (p Phase) Key() string { return strings.ReplaceAll(p.String(), " ", "_") }

// Phases holds a length for each phase.
type Phases [Unexplained + 1]time.Duration

// PhasesOf gives lengths that add up to the pause, whatever a trace claims.
func PhasesOf(e *stats.Event) (lengths Phases) {
	left := max(e.Total, 0)
	for p := range timed {
		lengths[p] = min(max(timed[p].length(e), 0), left)
		left -= lengths[p]
	}
	lengths[Unexplained] = left
	return lengths
}

// Add adds other to each length.
func (lengths *Phases) Add(other Phases) {
	for p, length := range other {
		lengths[p] += length
	}
}

// Taken yields the phases that took any time.
func (lengths Phases) Taken() iter.Seq2[Phase, time.Duration] {
	return func(yield func(Phase, time.Duration) bool) {
		for p, length := range lengths {
			if length != 0 && !yield(Phase(p), length) {
				return
			}
		}
	}
}
