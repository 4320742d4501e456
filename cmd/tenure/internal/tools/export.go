package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/profile/pprof"
	"github.com/tenure/tenure/trace"
)

type exportFlags struct {
	format, output string
	snapshot       snapshotFlag
}

// exporters give the encoder of the trace at path, by the name of the format.
var exporters = map[string]func(ctx context.Context, path string, snapshot snapshotFlag) (outfile.Encoder, error){
	"pprof":    pprofEncoder,
	"cpu":      cpuEncoder,
	"perfetto": perfettoEncoder,
	"hprof":    hprofEncoder,
}

func exportFormats() string { return strings.Join(slices.Sorted(maps.Keys(exporters)), ", ") }

func exportCommand() *cobra.Command {
	var f exportFlags
	c := &cobra.Command{
		Use:   "export --format FORMAT -o OUT FILE",
		Short: "Convert a trace for another tool",
		Long: `Convert a trace for another tool:
  pprof     its allocation sites, for go tool pprof
  cpu       its samples of processor time, for go tool pprof
  perfetto  a timeline of its pauses, cycles and sizes, for ui.perfetto.dev
  hprof     one of its snapshots, for VisualVM and Eclipse MAT`,
		Example:               "  tenure export --format pprof -o heap.pb.gz app.trace\n  go tool pprof -top -lines heap.pb.gz",
		DisableFlagsInUseLine: true,
		Args:                  needsFiles(1),
		RunE:                  func(c *cobra.Command, args []string) error { return f.run(c.Context(), args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.format, "format", "", "the `FORMAT` to write: "+exportFormats())
	flags.StringVarP(&f.output, "output", "o", "", "write to `OUT`, or - for standard output")
	flags.Var(&f.snapshot, "snapshot", "the snapshot's number or label, first or last (default: for pprof the last, for hprof as analyze picks)")
	return c
}

func (f *exportFlags) run(ctx context.Context, path string) error {
	newEncoder := exporters[strings.ToLower(f.format)]
	switch {
	case f.format == "":
		return fmt.Errorf("--format: name one of %s", exportFormats())
	case newEncoder == nil:
		return fmt.Errorf("--format: there is no format %q: there are %s", f.format, exportFormats())
	}
	outfile.GuardDraftsOf(f.output)
	if err := outfile.Check("-o", f.output, path); err != nil {
		return err
	}
	encode, err := newEncoder(ctx, path, f.snapshot)
	if err != nil {
		return err
	}
	return outfile.Write(f.output, encode)
}

func pprofEncoder(ctx context.Context, path string, snapshot snapshotFlag) (outfile.Encoder, error) {
	totals, err := readTotals(ctx, path, snapshot)
	return func(w io.Writer) error { return export.Pprof(w, totals.Heap()) }, err
}

func cpuEncoder(_ context.Context, path string, snapshot snapshotFlag) (outfile.Encoder, error) {
	if snapshot != "" {
		return nil, errors.New("--snapshot: processor time is of the whole run")
	}
	var times trace.Times
	var found profile.CPUTime
	err := readTrace(path, trace.SinkFunc(func(r trace.Record) error {
		switch r := r.(type) {
		case *trace.Start:
			found.Start = r.Time
		case *trace.Interval:
			found.Duration += r.Elapsed
		}
		return times.Write(r)
	}))
	if found.Stacks = times.Stacks(); err == nil && len(found.Stacks) == 0 {
		err = fmt.Errorf("%s has no samples of processor time: record it with --cpuprofile as well as --trace", path)
	}
	return func(w io.Writer) error { return pprof.WriteCPU(w, found) }, err
}

func perfettoEncoder(_ context.Context, path string, snapshot snapshotFlag) (outfile.Encoder, error) {
	if snapshot != "" {
		return nil, errors.New("--snapshot: a timeline is of the whole run")
	}
	return func(w io.Writer) error {
		timeline := export.NewTimeline(w)
		if err := readTrace(path, timeline); err != nil {
			return err
		}
		return timeline.Close()
	}, nil
}

func hprofEncoder(ctx context.Context, path string, snapshot snapshotFlag) (encode outfile.Encoder, err error) {
	var origin analyser.Origin
	err = new(heapFiles).with(ctx, path, snapshot, func(file *analyser.File, number int) error {
		encode, origin, err = file.ExportHPROF(ctx, number)
		return err
	})
	cli.Warn(path, origin.Warnings)
	return encode, err
}
