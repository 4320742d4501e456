package tools

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/report"
)

type reportFlags struct {
	heapFiles
	snapshot snapshotFlag
	output   string
	isNamed  bool // by -o
}

func reportCommand() *cobra.Command {
	var f reportFlags
	c := &cobra.Command{
		Use:   "report [flags] FILE",
		Short: "Draw a trace or a JVM heap dump as one HTML page",
		Long: `Draw a Tenure trace or a JVM heap dump (HPROF) as one HTML page that works offline: suspects,
sizes over time, pauses, room, a flame graph of sites and the dominator tree.`,
		Example:               "  tenure run --max-heap 64M --trace app.trace app.lua\n  tenure report app.trace -o report.html",
		DisableFlagsInUseLine: true,
		Args:                  needsFiles(1),
		RunE: func(c *cobra.Command, args []string) error {
			f.isNamed = c.Flags().Changed("output")
			return f.run(c.Context(), args[0])
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "report.html", "write the page to `OUT`, or - for standard output")
	flags.Var(&f.snapshot, "snapshot", "show this snapshot: its number, its label, first or last (default: as analyze picks)")
	f.addFlags(flags)
	return c
}

func (f *reportFlags) run(ctx context.Context, path string) error {
	outfile.GuardDraftsOf(f.output)
	if err := outfile.Check("-o", f.output, path); err != nil {
		return err
	}
	var page *report.Page
	err := f.with(ctx, path, f.snapshot, func(file *analyser.File, number int) (err error) {
		page, err = report.FromFile(ctx, file, number)
		return err
	})
	if err != nil {
		return err
	}
	cli.Warn(path, page.Warnings)
	var html bytes.Buffer // the templates write in small pieces
	if err := page.Write(&html); err != nil {
		return err
	}
	if err := outfile.Write(f.output, outfile.Bytes(html.Bytes())); err != nil {
		return err
	}
	if !f.isNamed {
		fmt.Fprintln(os.Stderr, "tenure: wrote", f.output)
	}
	return nil
}
