// Package explain says, in one call, what holds a heap's memory. docs/leaks.md is the guide.
//
// The analysis needs Go memory of its own, about 70 bytes an object. Each call is given an allowance
// for that, and only one runs at a time in a process, so a host with many tenants knows the most that
// explaining them can cost.
package explain

import (
	"context"
	"errors"
	"fmt"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// turn holds a token while an explanation is under way.
var turn = make(chan struct{}, 1)

// Heap explains a heap as it is now. Lines of allocation are known only while a profile is running on
// it. If the graph does not fit in allowance, the report has sites and no suspects. To see what a
// memory error is about to unwind, call it from the OnRefusal of a Lua state. If the heap's latest
// refusal was of one huge request, that is a suspect.
//
// The heap's threads stop while its objects are listed, but not for the analysis. As with the methods
// of a Heap, a thread parks before it calls this; a Lua state is parked within its Go functions.
func Heap(ctx context.Context, heap *tenure.Heap, allowance stats.Bytes) (*Report, error) {
	if allowance <= 0 {
		return nil, fmt.Errorf("explain: the allowance is %v, and must be positive", allowance)
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return nil, fmt.Errorf("explain: %w", ctx.Err())
	}
	r := &reading{ctx: ctx}
	result, err := r.analyse(heap, allowance)
	if err != nil && !errors.Is(err, graph.ErrAllowance) {
		return nil, fmt.Errorf("explain: %w", err)
	}
	return newReport(&r.totals, result), nil
}

// reading takes one snapshot into its totals and, for as long as that fits, into a graph.
type reading struct {
	ctx     context.Context
	totals  analyser.Totaller
	census  analyser.Census
	loader  *analyser.Loader // nil once the allowance is spent
	records int
}

func (r *reading) analyse(heap *tenure.Heap, allowance stats.Bytes) (*analyser.Result, error) {
	if err := addLastRefusal(&r.census, heap); err != nil {
		return nil, err
	}
	g, err := graph.Build(r.ctx, graph.Options{Allowance: allowance}, func(b *graph.Builder) error {
		r.loader = analyser.NewLoader(b)
		if err := profile.Dump(heap, r); err != nil || r.loader != nil {
			return err
		}
		return graph.ErrAllowance
	})
	if errors.Is(err, graph.ErrAllowance) && r.records == 0 { // not even an empty graph fits
		if err := profile.Dump(heap, r); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	analysis, err := graph.Analyse(g)
	if err != nil {
		return nil, err
	}
	return r.census.Result(analysis), nil
}

func (r *reading) Write(record trace.Record) error {
	if r.records++; r.records%1024 == 0 && r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	if record.Kind() == trace.KindSnapshot {
		_ = r.census.Write(record) // a Census never fails
	}
	if err := r.totals.Write(record); err != nil || r.loader == nil {
		return err
	}
	err := r.loader.Write(record)
	if errors.Is(err, graph.ErrAllowance) {
		r.loader, err = nil, nil
	}
	return err
}
