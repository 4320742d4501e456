package main

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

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
		Args:                  cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			f.isNamed = c.Flags().Changed("output")
			return f.run(c.Context(), args[0])
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "report.html", "write the page to `OUT`")
	flags.Var(&f.snapshot, "snapshot", "show this snapshot: its number, its label, first or last (default: as analyze picks)")
	f.addFlags(flags)
	return c
}

func (f *reportFlags) run(ctx context.Context, path string) error {
	if f.output == "" || isSameFile(f.output, path) {
		return fmt.Errorf("-o: name a file for the page, other than %s itself", path)
	}
	if err := checkReplaceable("-o", f.output); err != nil {
		return err
	}
	file, err := f.open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	number, err := f.snapshot.in(file)
	if err != nil {
		return err
	}
	page, err := report.FromFile(ctx, file, number)
	if f.progress.erase(); err != nil {
		return err
	}
	for _, warning := range page.Warnings {
		fmt.Fprintf(os.Stderr, "tenure: warning: %s: %s\n", file.Name, warning)
	}
	var html bytes.Buffer
	if err := page.Write(&html); err != nil {
		return err
	}
	if err := replaceFile(f.output, html.Bytes()); err != nil {
		return err
	}
	if !f.isNamed {
		fmt.Fprintln(os.Stderr, "tenure: wrote", f.output)
	}
	return nil
}
