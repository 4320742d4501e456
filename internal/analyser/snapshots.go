package analyser

import (
	"fmt"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Snapshot describes one snapshot of a file.
type Snapshot struct {
	Number int `json:"number"` // from 1
	// Reason is request, refusal or exit, or dump for a JVM's.
	Reason string    `json:"reason"`
	Label  string    `json:"label,omitempty"`
	Time   time.Time `json:"time"`
	// Live is the reachable bytes, with the host's charges.
	Live      stats.Bytes `json:"bytes"`
	Limit     stats.Bytes `json:"limit_bytes,omitempty"`
	Requested stats.Bytes `json:"requested_bytes,omitempty"` // and refused
	Location  string      `json:"location,omitempty"`        // of that request
	Cut       bool        `json:"cut,omitempty"`
}

// Occasion says when the snapshot was taken.
func (s Snapshot) Occasion() string {
	switch s.Reason {
	case trace.ReasonRefusal.String():
		if s.Location != "" {
			return fmt.Sprintf("when a request for %v at %s was refused", s.Requested, s.Location)
		}
		return fmt.Sprintf("when a request for %v was refused", s.Requested)
	case trace.ReasonExit.String():
		return "at exit"
	case reasonDump:
		return "by the JVM"
	}
	if s.Label != "" {
		return "on request ('" + s.Label + "')"
	}
	return "on request"
}

// Census is a trace.Sink that lists the snapshots and the refused requests among its records.
type Census struct {
	Snapshots []Snapshot

	functions []trace.Function
	refused   requests
	latest    request
}

// Write never fails.
func (c *Census) Write(record trace.Record) error {
	switch r := record.(type) {
	case *trace.Function:
		c.functions = append(c.functions, *r)
	case *trace.Refusal:
		c.latest = request{figures: r.Figures, location: Locate(c.functions, r.Functions), times: 1}
		c.refused.add(c.latest)
	case *trace.Snapshot:
		c.Snapshots = append(c.Snapshots, Snapshot{
			Number: len(c.Snapshots) + 1, Reason: r.Reason.String(), Label: graph.Printable(r.Label), Time: r.Time.UTC(),
			Limit: r.Limit, Requested: r.Refusal.Requested, Cut: true,
		})
		if r.Reason == trace.ReasonRefusal && r.Refusal == c.latest.figures {
			c.last().Location = c.latest.location
			c.refused.explained(r.Refusal)
		}
	case *trace.Root:
		c.last().Live += r.Charge
	case *trace.Object:
		c.last().Live += r.Size + r.Charge
	case *trace.SnapshotEnd:
		c.last().Cut = false
	}
	return nil
}

func (c *Census) last() *Snapshot { return &c.Snapshots[len(c.Snapshots)-1] }

// Result explains the last snapshot, of which a is the analysis.
func (c *Census) Result(a *graph.Analysis) *Result {
	r := &Result{Origin{Format: FormatTrace, Snapshot: *c.last(), Snapshots: len(c.Snapshots)}, a}
	r.addRequests(c.refused)
	return r
}

// best picks, from at least one, the snapshot that best explains a run: the refusal with the most live
// data, or else the last.
func best(snapshots []Snapshot) Snapshot {
	var last, refusal Snapshot
	for _, s := range snapshots {
		if !s.Cut || last.Number == 0 {
			last = s
		}
		if s.Reason == trace.ReasonRefusal.String() && s.Live >= refusal.Live {
			refusal = s
		}
	}
	if refusal.Number == 0 || outgrew(last, refusal) {
		return last
	}
	return refusal
}

// outgrew reports whether a heap later held so much more than at a refusal that the refusal was of one
// huge request, and not a sign of a full heap.
func outgrew(later, refusal Snapshot) bool {
	margin := refusal.Live / 4
	if refusal.Requested > refusal.Live {
		margin = refusal.Live / 64 // only for what handling the error allocates
	}
	return later.Live > refusal.Live+margin
}
