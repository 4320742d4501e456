package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Timeline is a trace.Sink that streams pauses, cycles, sizes, refusals and snapshots as events of the
// Trace Event Format, the JSON that Perfetto opens.
type Timeline struct {
	out       *bufio.Writer // keeps its first error, for Close to report
	encoder   *json.Encoder
	separator string
	now       time.Duration
	free      time.Duration // when the last pause ended
	cycles    pause.Follower
	stageFrom time.Duration // when the cycle came to its stage
}

// track is a row of the timeline, which the format calls a thread.
type track int

const (
	pauseTrack track = iota + 1
	oldTrack         // cycles and whole-heap pauses
	stageTrack
)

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
	Track    track          `json:"tid"`
	Scope    string         `json:"s,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func (t *Timeline) add(e timelineEvent, at time.Duration) {
	e.Process, e.Track, e.Time = 1, cmp.Or(e.Track, pauseTrack), microseconds(at)
	_, _ = t.out.WriteString(t.separator)
	_ = t.encoder.Encode(e) // only writing can fail
	t.separator = ","
}

func (t *Timeline) addSpan(e timelineEvent, from, to time.Duration) {
	e.Phase, e.Duration = "X", new(microseconds(to-from))
	t.add(e, from)
}

// Write takes a record.
func (t *Timeline) Write(r trace.Record) error {
	switch r := r.(type) {
	case *trace.Start:
		t.add(timelineEvent{Name: "process_name", Phase: "M", Args: map[string]any{"name": cmp.Or(r.Name, "heap")}}, 0)
		t.nameTrack(pauseTrack, "collector")
		t.nameTrack(oldTrack, "old generation")
		t.nameTrack(stageTrack, "stage of the cycle")
	case *trace.Interval:
		t.now += r.Elapsed
	case *trace.Collection:
		t.addPause(&r.Event)
	case *trace.Dropped:
		t.cutCycle()
	case *trace.Generations:
		t.addSizes(r.Sizes, r.Committed, max(t.now, t.free))
	case *trace.Refusal:
		t.addInstant("refusal", map[string]any{"requested_bytes": r.Figures.Requested, "live_bytes": r.Figures.Live, "limit_bytes": r.Figures.Limit})
	case *trace.Snapshot:
		t.addInstant("snapshot", map[string]any{"reason": r.Reason.String(), "label": r.Label})
	}
	return nil
}

func (t *Timeline) nameTrack(row track, name string) {
	t.add(timelineEvent{Name: "thread_name", Phase: "M", Track: row, Args: map[string]any{"name": name}}, 0)
}

func (t *Timeline) addInstant(name string, args map[string]any) {
	t.add(timelineEvent{Name: name, Category: name, Phase: "i", Scope: "p", Args: args}, max(t.now, t.free))
}

func (t *Timeline) addSizes(sizes [3]stats.Bytes, committed stats.Bytes, at time.Duration) {
	t.add(timelineEvent{Name: "generations", Phase: "C", Args: map[string]any{"nursery": sizes[0], "aging": sizes[1], "old": sizes[2]}}, at)
	t.add(timelineEvent{Name: "memory", Phase: "C", Args: map[string]any{"committed": committed}}, at)
}

// addPause lays the phases end to end within the pause: a trace has only their lengths.
func (t *Timeline) addPause(e *stats.Event) {
	// The interval before a pause's record runs to its end, by a clock that cannot be set back.
	from := max(t.now-e.Total, t.free)
	t.free = from + e.Total
	t.addSizes(e.Before.Generations(), e.Before.Committed, from)
	t.addSpan(timelineEvent{Name: e.Operation.String(), Category: "collection", Args: map[string]any{
		"cause": e.Cause.String(), "stage": e.Stage.String(), "before_bytes": e.Before.Occupied(), "after_bytes": e.After.Occupied(),
		"promoted_bytes": e.Promoted[0] + e.Promoted[1], "cards_scanned": e.CardsScanned, "pinned_objects": e.PinnedObjects,
	}}, from, t.free)
	at := from
	for phase, length := range pause.PhasesOf(e).Taken() {
		t.addSpan(timelineEvent{Name: phase.String(), Category: "phase"}, at, at+length)
		at += length
	}
	if e.Operation == stats.OpSlice { // no record of sizes follows one
		t.addSizes(e.After.Generations(), e.After.Committed, t.free)
	}
	t.followCycle(e)
	if pause.IsWholeHeap(e.Operation) {
		t.addSpan(timelineEvent{Name: "whole heap", Category: "whole-heap", Track: oldTrack}, from, t.free)
	}
}

func (t *Timeline) followCycle(e *stats.Event) {
	stage, number := t.cycles.NextStage(), t.cycles.Cycle.Number
	ended := t.cycles.Follow(t.free, e)
	if t.cycles.Cycle.Number != number {
		t.stageFrom = t.cycles.Cycle.Start
	}
	if ended || t.cycles.NextStage() != stage {
		t.addStage(stage)
	}
	if ended {
		t.addCycle()
	}
}

// cutCycle draws what was seen of a cycle whose end is not in the trace.
func (t *Timeline) cutCycle() {
	if t.cycles.IsUnderWay() {
		t.addStage(t.cycles.Cycle.Stage)
		t.addCycle()
		t.cycles.Forget()
	}
}

func (t *Timeline) addStage(stage stats.Stage) {
	if end := t.cycles.Cycle.End; end > t.stageFrom {
		t.addSpan(timelineEvent{Name: stage.String(), Category: "stage", Track: stageTrack}, t.stageFrom, end)
		t.stageFrom = end
	}
}

func (t *Timeline) addCycle() {
	c := t.cycles.Cycle
	t.addSpan(timelineEvent{Name: "cycle", Category: "cycle", Track: oldTrack, Args: map[string]any{
		"number": c.Number, "cause": c.Cause.String(), "state": c.State(),
		"slices": c.Slices.Count, "paused_ns": c.Slices.Total, "longest_slice_ns": c.Slices.Longest,
	}}, c.Start, c.End)
}

// Close ends the timeline, and reports any failure to write it.
func (t *Timeline) Close() error {
	t.cutCycle()
	_, _ = t.out.WriteString(`],"displayTimeUnit":"ms"}` + "\n")
	return t.out.Flush()
}
