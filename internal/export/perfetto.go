package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Timeline is a trace.Sink that streams collections, sizes, refusals and snapshots as events of the
// Trace Event Format, the JSON that Perfetto opens.
type Timeline struct {
	out       *bufio.Writer // keeps its first error, for Close to report
	encoder   *json.Encoder
	separator string
	now       time.Duration
	free      time.Duration // when the last collection ended
}

// NewTimeline starts a timeline on w.
func NewTimeline(w io.Writer) *Timeline {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(`{"traceEvents":[`)
	return &Timeline{out: out, encoder: json.NewEncoder(out)}
}

type timelineEvent struct {
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Phase    string         `json:"ph"`
	Time     float64        `json:"ts"` // microseconds
	Duration *float64       `json:"dur,omitempty"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Scope    string         `json:"s,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (t *Timeline) add(e timelineEvent, at time.Duration) {
	e.Process, e.Thread, e.Time = 1, 1, microseconds(at)
	_, _ = t.out.WriteString(t.separator)
	_ = t.encoder.Encode(e) // only writing can fail
	t.separator = ","
}

// Write takes a record.
func (t *Timeline) Write(r trace.Record) error {
	switch r := r.(type) {
	case *trace.Start:
		t.add(timelineEvent{Name: "process_name", Phase: "M", Args: map[string]any{"name": cmp.Or(r.Name, "heap")}}, 0)
		t.add(timelineEvent{Name: "thread_name", Phase: "M", Args: map[string]any{"name": "collector"}}, 0)
	case *trace.Interval:
		t.now += r.Elapsed
	case *trace.Collection:
		t.addCollection(&r.Event)
	case *trace.Generations:
		t.addSizes(r.Sizes, r.Committed, max(t.now, t.free))
	case *trace.Refusal:
		t.addInstant("refusal", map[string]any{"requested_bytes": r.Figures.Requested, "live_bytes": r.Figures.Live, "limit_bytes": r.Figures.Limit})
	case *trace.Snapshot:
		t.addInstant("snapshot", map[string]any{"reason": r.Reason.String(), "label": r.Label})
	}
	return nil
}

func (t *Timeline) addInstant(name string, args map[string]any) {
	t.add(timelineEvent{Name: name, Category: name, Phase: "i", Scope: "p", Args: args}, max(t.now, t.free))
}

func (t *Timeline) addSizes(sizes [3]stats.Bytes, committed stats.Bytes, at time.Duration) {
	t.add(timelineEvent{Name: "generations", Phase: "C", Args: map[string]any{"nursery": sizes[0], "aging": sizes[1], "old": sizes[2]}}, at)
	t.add(timelineEvent{Name: "memory", Phase: "C", Args: map[string]any{"committed": committed}}, at)
}

// addCollection lays the phases end to end within the pause: a trace has only their lengths.
func (t *Timeline) addCollection(e *stats.Event) {
	// The interval before a collection's record runs to its end, by a clock that cannot be set back.
	at := max(t.now-e.Total, t.free)
	t.free = at + e.Total
	t.addSizes(e.Before.Generations(), e.Before.Committed, at)
	t.add(timelineEvent{Name: e.Operation.String(), Category: "collection", Phase: "X", Duration: new(microseconds(e.Total)), Args: map[string]any{
		"cause": e.Cause.String(), "before_bytes": e.Before.Occupied(), "after_bytes": e.After.Occupied(),
		"promoted_bytes": e.Promoted[0] + e.Promoted[1], "cards_scanned": e.CardsScanned, "pinned_objects": e.PinnedObjects,
	}}, at)
	for _, phase := range [...]struct {
		name   string
		length time.Duration
	}{
		{"card scan", e.CardScan}, {"code scan", e.CodeScan},
		{"copy and mark", e.Total - e.CardScan - e.CodeScan - e.Compaction - e.DataSweep - e.CodeSweep},
		{"compaction", e.Compaction}, {"data sweep", e.DataSweep}, {"code sweep", e.CodeSweep},
	} {
		if length := min(phase.length, t.free-at); length > 0 {
			t.add(timelineEvent{Name: phase.name, Category: "phase", Phase: "X", Duration: new(microseconds(length))}, at)
			at += length
		}
	}
}

// Close ends the timeline, and reports any failure to write it.
func (t *Timeline) Close() error {
	_, _ = t.out.WriteString(`],"displayTimeUnit":"ms"}` + "\n")
	return t.out.Flush()
}
