package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
)

type analyzeFlags struct {
	heapFiles
	snapshot   snapshotFlag
	json, list bool
	top        cli.CountFlag
}

func analyzeCommand() *cobra.Command {
	f := analyzeFlags{top: 10}
	c := &cobra.Command{
		Use:   "analyze [flags] FILE",
		Short: "Say what holds the memory in a trace or a JVM heap dump",
		Long: `Say what holds the memory in a Tenure trace or a JVM heap dump (HPROF), gzipped or not.
It reads the refusal with the most live data if the limit was struck, and else the last snapshot.`,
		Example:               "  tenure run --max-heap 64M --trace app.trace app.lua\n  tenure analyze app.trace\n  tenure analyze --json java.hprof.gz",
		DisableFlagsInUseLine: true,
		Args:                  needsFiles(1),
		RunE:                  func(c *cobra.Command, args []string) error { return f.run(c.Context(), args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.Var(&f.snapshot, "snapshot", "read this snapshot: its number, its label, first or last")
	flags.BoolVar(&f.list, "list", false, "only list the snapshots")
	flags.BoolVar(&f.json, "json", false, "write JSON, with every type")
	flags.Var(&f.top, "top", "show `N` types; 0 for all")
	f.addFlags(flags)
	return c
}

func (f *analyzeFlags) run(ctx context.Context, path string) error {
	if f.list {
		return f.listSnapshots(ctx, path)
	}
	result, err := f.analyse(ctx, path, f.snapshot)
	if err != nil {
		return err
	}
	if f.json {
		return printDocument(result.Document())
	}
	_, err = fmt.Print(f.text(path, result))
	return err
}

func printDocument[T any](document T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func (f *analyzeFlags) listSnapshots(ctx context.Context, path string) error {
	snapshots := []analyser.Snapshot{}
	var warnings []string
	err := f.with(ctx, path, "", func(file *analyser.File, _ int) error {
		snapshots = append(snapshots, file.Snapshots...)
		for number, count := 1, 1; file.Format == analyser.FormatHPROF && number <= count; number++ {
			result, err := file.Analyse(ctx, number)
			if err != nil {
				return err
			}
			snapshots, count, warnings = append(snapshots, result.Snapshot), result.Snapshots, result.Warnings
		}
		return nil
	})
	if err != nil {
		return err
	}
	cli.Warn(path, warnings)
	if f.json {
		return printDocument(snapshots)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%8s %11s  %s\n", "snapshot", "reachable", "taken")
	for _, s := range snapshots {
		note := ""
		if s.Cut {
			note = " (cut short)"
		}
		fmt.Fprintf(&text, "%8d %11v  %s%s\n", s.Number, s.Live, s.Occasion(), note)
	}
	_, err = fmt.Print(text.String())
	return err
}

func (f *analyzeFlags) text(path string, r *analyser.Result) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n%s\n", path, r.Heading(), r.Totals())
	if len(r.Suspects) > 0 {
		fmt.Fprint(&text, "\n", analyser.SuspectsText(r.Suspects))
	}
	fmt.Fprintf(&text, "\n%11s %11s %13s  %s\n", "bytes", "retained", "objects", "type")
	types := cli.FirstOf(r.ByType, f.top)
	for _, t := range types {
		fmt.Fprintf(&text, "%11v %11v %13s  %s\n", t.Bytes, t.Retained, graph.Grouped(t.Objects), t.Name)
	}
	if more := len(r.ByType) - len(types); more > 0 {
		fmt.Fprintf(&text, "and %s (--top 0 shows all)\n", graph.Quantity(int64(more), "more type"))
	}
	return text.String()
}
