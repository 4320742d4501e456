package analyser

import (
	"context"
	"errors"
	"io"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/hprof"
	"github.com/tenure/tenure/trace"
)

// ExportHPROF loads a trace's snapshot, chosen as in Analyse, and gives a function that streams it as a
// JVM heap dump. Its table of sites counts up to that snapshot.
func (f *File) ExportHPROF(ctx context.Context, number int) (func(io.Writer) error, Origin, error) {
	if f.Format != FormatTrace {
		return nil, Origin{}, f.named(errors.New("it is a JVM heap dump already"))
	}
	result, err := f.Analyse(ctx, number)
	if err != nil {
		return nil, Origin{}, err
	}
	origin := result.Origin
	var tally trace.Tally
	err = f.copyTrace(ctx, "totalling sites", trace.SinkFunc(func(r trace.Record) error {
		if tally.Snapshots() == origin.Snapshot.Number {
			return errLoaded
		}
		return tally.Write(r)
	}))
	if err != nil && !errors.Is(err, errLoaded) && !errors.Is(err, trace.ErrCut) {
		return nil, origin, f.named(err)
	}
	var sites []hprof.Site
	for _, s := range tally.Sites() {
		sites = append(sites, hprof.Site{
			Type: s.Type, Stack: framesOf(s.Frames),
			Live:      graph.Count{Objects: s.LiveObjects, Bytes: s.LiveBytes},
			Allocated: graph.Count{Objects: s.AllocatedObjects, Bytes: s.AllocatedBytes},
		})
	}
	return func(w io.Writer) error { return hprof.Export(w, result.Analysis, origin.Snapshot.Time, sites) }, origin, nil
}
