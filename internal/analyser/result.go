package analyser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/hprof"
	"github.com/tenure/tenure/trace"
)

const reasonDump = "dump"

// ErrNoSnapshot is the error for analysing a trace that has none.
var ErrNoSnapshot = errors.New("the trace has no snapshot")

// Origin says which snapshot of a file was read, and what is amiss with it.
type Origin struct {
	Format    Format   `json:"format"`
	Snapshot  Snapshot `json:"snapshot"`
	Snapshots int      `json:"snapshot_count"` // in the file
	// Layout is what a JVM's objects were taken to have.
	Layout   hprof.Layout `json:"layout,omitzero"`
	Warnings []string     `json:"warnings,omitempty"`
}

// Result explains one snapshot.
type Result struct {
	Origin
	*graph.Analysis
}

// Last stands for the number of a file's last snapshot.
const Last = hprof.Last

// Analyse explains the snapshot of that number. For 0 it reads a trace's best one, or, as the JVM's own
// tools do, the first dump of an HPROF file.
func (f *File) Analyse(ctx context.Context, number int) (*Result, error) {
	g, origin, err := f.load(ctx, number)
	if err != nil {
		return nil, err
	}
	a, err := graph.Analyse(g)
	if err != nil {
		return nil, f.named(err)
	}
	origin.Snapshot.Live = a.Reachable.Bytes
	r := &Result{origin, a}
	if number == 0 {
		r.addRequests(f.refused)
	} else {
		r.addRequests(nil) // one moment was asked for, and not the run
	}
	return r, nil
}

func (f *File) load(ctx context.Context, number int) (*graph.Graph, Origin, error) {
	origin := Origin{Format: f.Format}
	g, err := graph.Build(ctx, f.options.Options, func(b *graph.Builder) error {
		if f.Format == FormatHPROF {
			return f.loadDump(ctx, b, number, &origin)
		}
		err := f.stream(ctx, number, NewLoader(b), &origin)
		if origin.Snapshot.Cut {
			b.AdoptOrphans()
		}
		return err
	})
	if err != nil {
		return nil, origin, f.named(err)
	}
	return g, origin, nil
}

func (f *File) loadDump(ctx context.Context, b *graph.Builder, number int, origin *Origin) error {
	info, err := hprof.Load(b, func(phase string) (io.Reader, error) { return f.Read(ctx, phase) }, cmp.Or(number, 1), f.options.Layout)
	origin.Snapshot = Snapshot{Number: info.Dump, Reason: reasonDump, Time: info.Time, Cut: info.IsPartial}
	origin.Snapshots, origin.Layout = info.Dumps, info.Layout
	if info.IsPartial {
		origin.Warnings = append(origin.Warnings, fmt.Sprintf("the heap dump is cut short at byte %d; %s", info.CutAt, cutConsequence))
	} else if info.CutAt != 0 {
		origin.Warnings = append(origin.Warnings, fmt.Sprintf("the file is cut short at byte %d, after this snapshot", info.CutAt))
	}
	if info.LacksVirtualLocals {
		origin.Warnings = append(origin.Warnings,
			"the dump lacks the locals of parked virtual threads, as Java 21's do: what only they hold counts as unreachable")
	}
	return err
}

const cutConsequence = "it is analysed as far as it goes, and objects with no holder before the cut count as roots"

var errLoaded = errors.New("the snapshot is loaded")

// Find gives a trace's snapshot, chosen as in Analyse.
func (f *File) Find(number int) (Snapshot, error) {
	s, err := f.find(number)
	if err != nil {
		return s, f.named(err)
	}
	return s, nil
}

func (f *File) find(number int) (Snapshot, error) {
	switch {
	case f.Format != FormatTrace:
		return Snapshot{}, errors.New("it is a JVM heap dump, not a Tenure trace")
	case len(f.Snapshots) == 0 && f.cut != nil:
		return Snapshot{}, fmt.Errorf("%w, since %w: 'tenure sites' can still read it", ErrNoSnapshot, f.cut)
	case len(f.Snapshots) == 0:
		return Snapshot{}, fmt.Errorf("%w: 'tenure sites' can still read it", ErrNoSnapshot)
	case number == Last:
		number = len(f.Snapshots)
	case number < 0 || number > len(f.Snapshots):
		return Snapshot{}, fmt.Errorf("there is no snapshot %d: the file has %d", number, len(f.Snapshots))
	case number == 0:
		return best(f.Snapshots), nil
	}
	return f.Snapshots[number-1], nil
}

// stream gives sink the definitions and the records of a trace's snapshot. For one that is cut, it
// makes up the end.
func (f *File) stream(ctx context.Context, number int, sink trace.Sink, origin *Origin) (err error) {
	if origin.Snapshot, err = f.find(number); err != nil {
		return err
	}
	origin.Snapshots = len(f.Snapshots)
	begun := 0
	err = f.copyTrace(ctx, "reading the snapshot", trace.SinkFunc(func(r trace.Record) error {
		switch r.Kind() {
		case trace.KindSnapshot:
			begun++
		case trace.KindFunction, trace.KindType, trace.KindStack:
			return sink.Write(r)
		}
		if begun != origin.Snapshot.Number {
			return nil
		}
		err := sink.Write(r)
		if err == nil && r.Kind() == trace.KindSnapshotEnd {
			return errLoaded
		}
		return err
	}))
	switch {
	case errors.Is(err, errLoaded):
		if f.cut != nil {
			origin.Warnings = append(origin.Warnings, f.cut.Error()+", after this snapshot")
		}
		return nil
	case errors.Is(err, trace.ErrCut):
		origin.Warnings = append(origin.Warnings, fmt.Sprintf("%v, inside this snapshot; %s", err, cutConsequence))
		return sink.Write(&trace.SnapshotEnd{})
	}
	return err
}
