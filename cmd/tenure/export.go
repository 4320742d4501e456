package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/internal/export"
)

type exportFlags struct {
	format, output string
	snapshot       snapshotFlag
}

// exporters convert the trace at path, by the name of the format.
var exporters = map[string]func(f *exportFlags, ctx context.Context, path string) error{
	"pprof":    (*exportFlags).pprof,
	"perfetto": (*exportFlags).perfetto,
	"hprof":    (*exportFlags).hprof,
}

func exportFormats() string { return strings.Join(slices.Sorted(maps.Keys(exporters)), ", ") }

func exportCommand() *cobra.Command {
	var f exportFlags
	c := &cobra.Command{
		Use:   "export --format FORMAT -o OUT FILE",
		Short: "Convert a trace for another tool",
		Long: `Convert a trace for another tool:
  pprof     its allocation sites, for go tool pprof
  perfetto  a timeline of its collections and sizes, for ui.perfetto.dev
  hprof     one of its snapshots, for VisualVM and Eclipse MAT`,
		Example:               "  tenure export --format pprof -o heap.pb.gz app.trace\n  go tool pprof -top -lines heap.pb.gz",
		DisableFlagsInUseLine: true,
		Args:                  cobra.ExactArgs(1),
		RunE:                  func(c *cobra.Command, args []string) error { return f.run(c.Context(), args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.format, "format", "pprof", "the `FORMAT` to write: "+exportFormats())
	flags.StringVarP(&f.output, "output", "o", "", "write to `OUT`")
	flags.Var(&f.snapshot, "snapshot", "for hprof: the snapshot's number or label, first or last (default: as analyze picks)")
	return c
}

func (f *exportFlags) run(ctx context.Context, path string) error {
	convert := exporters[strings.ToLower(f.format)]
	switch {
	case convert == nil:
		return fmt.Errorf("--format: there is no format %q: there are %s", f.format, exportFormats())
	case f.snapshot != "" && !strings.EqualFold(f.format, "hprof"):
		return errors.New("--snapshot needs --format hprof")
	case f.output == "":
		return errors.New("name the file to write with -o")
	case isSameFile(f.output, path):
		return fmt.Errorf("-o: %s is the trace itself", f.output)
	}
	if err := checkReplaceable("-o", f.output); err != nil {
		return err
	}
	return convert(f, ctx, path)
}

func (f *exportFlags) pprof(_ context.Context, path string) error {
	totals, err := readTotals(path)
	if err != nil {
		return err
	}
	return f.save(func(w io.Writer) error { return export.Pprof(w, totals.Heap()) })
}

func (f *exportFlags) perfetto(_ context.Context, path string) error {
	var timeline export.Timeline
	if err := readTrace(path, &timeline); err != nil {
		return err
	}
	return f.save(timeline.Encode)
}

func (f *exportFlags) save(encode func(io.Writer) error) error {
	var data bytes.Buffer
	if err := encode(&data); err != nil {
		return err
	}
	return replaceFile(f.output, data.Bytes())
}
