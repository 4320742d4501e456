package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/cmd/tenure/internal/outfile"
	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

type diffFlags struct {
	heapFiles
	from, to snapshotFlag
	json     bool
	top      cli.CountFlag
}

func diffCommand() *cobra.Command {
	f := diffFlags{top: 10}
	c := &cobra.Command{
		Use:   "diff [flags] A [B]",
		Short: "Say what grew between two heaps, by holder, site and type",
		Long: `Say what grew from A to B, which are traces or JVM heap dumps. Each is read at the snapshot that
analyze would pick. With one file, or the same one twice, it compares the first snapshot and the last.`,
		Example:               "  tenure diff monday.hprof tuesday.hprof\n  tenure diff --from 2 --to 5 app.trace",
		DisableFlagsInUseLine: true,
		Args:                  needsFiles(2),
		RunE:                  func(c *cobra.Command, args []string) error { return f.run(c.Context(), args[0], args[len(args)-1]) },
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.Var(&f.from, "from", "the snapshot of A: its number, its label, first or last")
	flags.Var(&f.to, "to", "the snapshot of B")
	flags.BoolVar(&f.json, "json", false, "write JSON, with every change")
	flags.Var(&f.top, "top", "show the `N` largest changes of each kind; 0 for all")
	f.addFlags(flags)
	return c
}

func (f *diffFlags) run(ctx context.Context, a, b string) error {
	from, to := f.from, f.to
	isOneFile := outfile.IsSameFile(a, b)
	if isOneFile {
		from, to = cmp.Or(from, "first"), cmp.Or(to, "last")
	}
	before, err := f.analyse(ctx, a, from)
	if err != nil {
		return err
	}
	after, err := f.analyse(ctx, b, to)
	if err != nil {
		return err
	}
	if isOneFile && before.Snapshots == 1 {
		return fmt.Errorf("%s has only one snapshot: name a second file, or record more, as tenure.snapshot() does in Lua", a)
	}
	diff, err := graph.Compare(before.Analysis, after.Analysis)
	f.progress.Erase()
	if err != nil {
		return err
	}
	if f.json {
		return printDocument(newDiffDocument(before.Origin, after.Origin, diff))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "from %s: %s\n  to %s: %s\n", a, before.Heading(), b, after.Heading())
	fmt.Fprintf(&text, "%s and %s objects: %v reachable before, %v after\n",
		withSign(diff.Total.Growth()), objectsGained(diff.Total), diff.Total.Before.Bytes, diff.Total.After.Bytes)
	f.writeChanges(&text, "holder", diff.Holders)
	f.writeChanges(&text, "site", diff.Sites)
	f.writeChanges(&text, "type", diff.Types)
	_, err = fmt.Print(text.String())
	return err
}

// writeChanges shows the largest changes in either direction, growth first.
func (f *diffFlags) writeChanges(text *strings.Builder, kind string, changes []graph.Change) {
	if len(changes) == 0 {
		return
	}
	magnitude := func(c graph.Change) stats.Bytes { return max(c.Growth(), -c.Growth()) }
	shown := cli.FirstOf(slices.SortedStableFunc(slices.Values(changes), func(x, y graph.Change) int {
		return cmp.Compare(magnitude(y), magnitude(x))
	}), f.top)
	slices.SortStableFunc(shown, func(x, y graph.Change) int { return cmp.Compare(y.Growth(), x.Growth()) })
	fmt.Fprintf(text, "\n%11s %13s %11s  %s\n", "growth", "objects", "after", kind)
	for _, c := range shown {
		fmt.Fprintf(text, "%11s %13s %11v  %s\n", withSign(c.Growth()), objectsGained(c), c.After.Bytes, graph.AndOthers(c.Name, c.Holders))
	}
}

func withSign(b stats.Bytes) string {
	if b < 0 {
		return b.String()
	}
	return "+" + b.String()
}

func objectsGained(c graph.Change) string {
	if c.After.Objects < c.Before.Objects {
		return graph.Grouped(c.After.Objects - c.Before.Objects)
	}
	return "+" + graph.Grouped(c.After.Objects-c.Before.Objects)
}

type diffDocument struct {
	From analyser.Origin `json:"from"`
	To   analyser.Origin `json:"to"`
	changeDocument
	Holders []changeDocument `json:"holders"`
	Sites   []changeDocument `json:"sites"`
	Types   []changeDocument `json:"types"`
}

type changeDocument struct {
	Path          string      `json:"path,omitempty"`
	HolderCount   int         `json:"holder_count,omitempty"`
	Location      string      `json:"location,omitempty"`
	Name          string      `json:"name,omitempty"`
	GrowthBytes   stats.Bytes `json:"growth_bytes"`
	GrowthObjects int64       `json:"growth_objects"`
	Before        graph.Count `json:"before"`
	After         graph.Count `json:"after"`
}

func newChangeDocument(c graph.Change) changeDocument {
	return changeDocument{
		HolderCount: c.Holders, GrowthBytes: c.Growth(), GrowthObjects: c.After.Objects - c.Before.Objects, Before: c.Before, After: c.After,
	}
}

func newDiffDocument(from, to analyser.Origin, diff graph.Diff) diffDocument {
	rows := func(changes []graph.Change, key func(*changeDocument) *string) []changeDocument {
		rows := make([]changeDocument, len(changes))
		for i, c := range changes {
			rows[i] = newChangeDocument(c)
			*key(&rows[i]) = c.Name
		}
		return rows
	}
	return diffDocument{
		From: from, To: to, changeDocument: newChangeDocument(diff.Total),
		Holders: rows(diff.Holders, func(d *changeDocument) *string { return &d.Path }),
		Sites:   rows(diff.Sites, func(d *changeDocument) *string { return &d.Location }),
		Types:   rows(diff.Types, func(d *changeDocument) *string { return &d.Name }),
	}
}
