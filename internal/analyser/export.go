package analyser

import (
	"context"
	"errors"
	"io"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/internal/hprof"
	"github.com/tenure/tenure/trace"
)

// ExportHPROF writes a trace's snapshot, chosen as in Analyse, as a JVM heap dump. Its table of sites
// counts up to that snapshot.
func (f *File) ExportHPROF(ctx context.Context, w io.Writer, number int) (Origin, error) {
	if f.Format != FormatTrace {
		return Origin{}, f.named(errors.New("it is a JVM heap dump already"))
	}
	g, origin, err := f.Load(ctx, number)
	if err != nil {
		return origin, err
	}
	var tally trace.Tally
	err = f.copyTrace(ctx, "totalling sites", trace.SinkFunc(func(r trace.Record) error {
		if tally.Snapshots() == origin.Snapshot.Number {
			return errLoaded
		}
		return tally.Write(r)
	}))
	if err != nil && !errors.Is(err, errLoaded) && !errors.Is(err, trace.ErrCut) {
		return origin, f.named(err)
	}
	var sites []hprof.Site
	for _, s := range tally.Sites() {
		sites = append(sites, hprof.Site{
			Type: s.Type, Stack: framesOf(s.Frames),
			Live:      graph.Count{Objects: s.LiveObjects, Bytes: s.LiveBytes},
			Allocated: graph.Count{Objects: s.AllocatedObjects, Bytes: s.AllocatedBytes},
		})
	}
	return origin, hprof.Export(w, g, origin.Snapshot.Time, sites)
}
