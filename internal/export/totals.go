package export

import (
	"fmt"

	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Totals is a trace.Sink that gathers a Heap. The zero value is ready.
type Totals struct {
	// LiveAt is the number of the snapshot that says what is live, from 1. Zero means the last whole one.
	LiveAt int

	trace.Tally
	heap Heap

	begun           int          // snapshots
	reason          trace.Reason // of the snapshot under way
	last, atRefusal snapshotSize // atRefusal is the largest
	overflowed      bool
}

type snapshotSize struct {
	number int
	bytes  stats.Bytes
}

// Write takes a record.
func (t *Totals) Write(r trace.Record) error {
	switch r := r.(type) {
	case *trace.Start:
		t.heap.Start, t.heap.Interval = r.Time, r.Sample
	case *trace.Interval:
		t.heap.Duration += r.Elapsed
	case *trace.Stack:
		t.overflowed = t.overflowed || r.Truncated && len(r.Functions) == 0
	case *trace.Snapshot:
		t.begun, t.reason = t.begun+1, r.Reason
	case *trace.SnapshotEnd:
		t.last = snapshotSize{t.begun, r.Bytes}
		if t.reason == trace.ReasonRefusal && r.Bytes > t.atRefusal.bytes {
			t.atRefusal = t.last
		}
	}
	switch r.(type) {
	case *trace.Snapshot, *trace.Root, *trace.Object, *trace.References, *trace.SnapshotEnd:
		if t.LiveAt != 0 && t.begun != t.LiveAt {
			return nil
		}
	}
	return t.Tally.Write(r)
}

// Heap gives what the records so far add up to.
func (t *Totals) Heap() Heap {
	heap := t.heap
	heap.Sites = t.Sites()
	return heap
}

// Warnings says where the totals would mislead someone who is looking for a leak.
func (t *Totals) Warnings() (warnings []string) {
	if t.LiveAt == 0 && t.atRefusal.bytes/2 > t.last.bytes {
		warnings = append(warnings, fmt.Sprintf(
			"live means the %v of the last snapshot, but snapshot %d, taken at a refusal, held %v: --snapshot %[2]d shows it",
			t.last.bytes, t.atRefusal.number, t.atRefusal.bytes))
	}
	if t.overflowed {
		warnings = append(warnings, "the run had too many sites, so the later ones are counted at no known line: sample less often")
	}
	return warnings
}
