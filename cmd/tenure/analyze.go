package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
)

type analyzeFlags struct {
	heapFiles
	snapshot   snapshotFlag
	json, list bool
	top, tree  int
}

func analyzeCommand() *cobra.Command {
	var f analyzeFlags
	c := &cobra.Command{
		Use:     "analyze [flags] FILE",
		Aliases: []string{"analyse"},
		Short:   "Say what holds the memory in a trace or a JVM heap dump",
		Long: `Say what holds the memory in a Tenure trace or a JVM heap dump (HPROF), gzipped or not.
It reads the refusal with the most live data if the limit was struck, and else the last snapshot.`,
		Example:               "  tenure run --max-heap 64M --trace app.trace app.lua\n  tenure analyze app.trace\n  tenure analyze --json java.hprof.gz",
		DisableFlagsInUseLine: true,
		Args:                  cobra.ExactArgs(1),
		RunE:                  func(c *cobra.Command, args []string) error { return f.run(c.Context(), args[0]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.Var(&f.snapshot, "snapshot", "read this snapshot: its number, its label, first or last")
	flags.BoolVar(&f.list, "list", false, "only list the snapshots")
	flags.BoolVar(&f.json, "json", false, "write JSON, with every type")
	flags.IntVar(&f.top, "top", 10, "show `N` types; 0 for all")
	flags.IntVar(&f.tree, "tree", 0, "add the `N` largest objects of the dominator tree")
	f.addFlags(flags)
	return c
}

func (f *analyzeFlags) run(ctx context.Context, path string) error {
	if f.top < 0 || f.tree < 0 {
		return errors.New("--top and --tree cannot be negative")
	}
	file, err := f.open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if f.list {
		return f.listSnapshots(ctx, file)
	}
	result, err := f.analyse(ctx, file, f.snapshot)
	if err != nil {
		return err
	}
	var tree *graph.Branch
	if f.tree > 0 {
		tree = result.Tree(graph.Root, f.tree+1)
	}
	if f.json {
		return printDocument(struct {
			analyser.Document
			Tree *graph.Branch `json:"tree,omitempty"`
		}{result.Document(), tree})
	}
	_, err = fmt.Print(f.text(file, result, tree))
	return err
}

func printDocument[T any](document T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func (f *analyzeFlags) listSnapshots(ctx context.Context, file *analyser.File) error {
	snapshots := append([]analyser.Snapshot{}, file.Snapshots...)
	for number, count := 1, 1; file.Format == analyser.FormatHPROF && number <= count; number++ {
		result, err := f.analyse(ctx, file, snapshotFlag(fmt.Sprint(number)))
		if err != nil {
			return err
		}
		snapshots, count = append(snapshots, result.Snapshot), result.Snapshots
	}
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
	_, err := fmt.Print(text.String())
	return err
}

func (f *analyzeFlags) text(file *analyser.File, r *analyser.Result, tree *graph.Branch) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n%s\n", file.Name, r.Heading(), analyser.Totals(r.Reachable, r.Unreachable))
	if len(r.Suspects) > 0 {
		fmt.Fprint(&text, "\n", analyser.SuspectsText(r.Suspects))
	}
	fmt.Fprintf(&text, "\n%11s %11s %13s  %s\n", "bytes", "retained", "objects", "type")
	types := firstOf(r.ByType, f.top)
	for _, t := range types {
		fmt.Fprintf(&text, "%11v %11v %13s  %s\n", t.Bytes, t.Retained, graph.Grouped(t.Objects), t.Name)
	}
	if more := len(r.ByType) - len(types); more > 0 {
		fmt.Fprintf(&text, "and %s (--top 0 shows all)\n", graph.Quantity(int64(more), "more type"))
	}
	if tree != nil {
		fmt.Fprintf(&text, "\n%11s  %s\n", "retained", "dominator tree")
		writeBranches(&text, tree, "")
	}
	return text.String()
}

// firstOf gives all of rows if n is 0.
func firstOf[T any](rows []T, n int) []T {
	if n == 0 {
		return rows
	}
	return rows[:min(n, len(rows))]
}

func writeBranches(text *strings.Builder, parent *graph.Branch, indent string) {
	for _, b := range parent.Children {
		name := b.Name
		if parent.Node == graph.Root {
			name = b.Path
		}
		fmt.Fprintf(text, "%11v  %s%s\n", b.Retained, indent, strings.TrimPrefix(name+": "+b.Type, ": "))
		writeBranches(text, b, indent+"  ")
	}
	if parent.Rest.Objects > 0 {
		fmt.Fprintf(text, "%11v  %s(%s not shown)\n", parent.Rest.Bytes, indent, graph.Grouped(parent.Rest.Objects))
	}
}
