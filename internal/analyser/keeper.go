package analyser

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/tenure/tenure/trace"
)

// Keeper is a trace.Sink that holds, encoded in memory, only the snapshots that best could pick: the
// fullest refusal and the last at exit. The zero value is ready, and any goroutine may use it.
type Keeper struct {
	mu          sync.Mutex
	definitions trace.Definitions
	run         Census // of the refusals alone

	open          *kept
	writer        *trace.Writer // of open
	refusal, exit *kept
}

// kept is a whole trace of one snapshot.
type kept struct {
	Census
	data bytes.Buffer
}

// Write takes a record.
func (k *Keeper) Write(record trace.Record) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch r := record.(type) {
	case *trace.Function, *trace.Refusal:
		_ = k.run.Write(r) // a Census never fails
	case *trace.Snapshot:
		if r.Reason == trace.ReasonRequest {
			break
		}
		k.run.refused.explained(r.Refusal)
		if err := k.begin(); err != nil {
			return err
		}
	}
	if err := k.definitions.Write(record); err != nil || k.open == nil {
		return err
	}
	_ = k.open.Write(record)
	if err := k.writer.Write(record); err != nil || record.Kind() != trace.KindSnapshotEnd {
		return err
	}
	switch s := k.open.last(); {
	case s.Reason == trace.ReasonExit.String():
		k.exit = k.open
	case k.refusal == nil || s.Live >= k.refusal.last().Live:
		k.refusal = k.open
	}
	writer := k.writer
	k.open, k.writer = nil, nil
	return writer.Close()
}

func (k *Keeper) begin() error {
	k.open = &kept{Census: Census{latest: k.run.latest}}
	k.writer = trace.NewWriter(&k.open.data)
	records, d := []trace.Record{&trace.Start{}}, &k.definitions
	for i := range d.Functions {
		records = append(records, &d.Functions[i])
	}
	for i := range d.Types {
		records = append(records, &d.Types[i])
	}
	for i := range d.Stacks {
		records = append(records, &d.Stacks[i])
	}
	for _, r := range records {
		if err := k.writer.Write(r); err != nil {
			return err
		}
	}
	return nil
}

// Analyse explains the best snapshot so far, or returns ErrNoSnapshot.
func (k *Keeper) Analyse(ctx context.Context, options Options) (*Result, error) {
	k.mu.Lock()
	best := k.refusal
	if best == nil || k.exit != nil && outgrew(*k.exit.last(), *best.last()) {
		best = k.exit
	}
	refused := slices.Clone(k.run.refused)
	k.mu.Unlock()
	if best == nil {
		return nil, ErrNoSnapshot
	}
	f, err := OpenAt(ctx, "the snapshot", bytes.NewReader(best.data.Bytes()), int64(best.data.Len()), options)
	if err != nil {
		return nil, err
	}
	f.Snapshots, f.refused = best.Snapshots, refused
	return f.Analyse(ctx, 0)
}
