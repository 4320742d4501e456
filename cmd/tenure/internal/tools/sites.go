package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenure/tenure/cmd/tenure/internal/cli"
	"github.com/tenure/tenure/internal/export"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

type sitesFlags struct {
	top          cli.CountFlag
	snapshot     snapshotFlag
	sort         string
	stacks, json bool
}

// siteOrders gives the figure that each value of --sort puts first.
var siteOrders = map[string]func(trace.Totals) int64{
	"live_bytes":        func(t trace.Totals) int64 { return int64(t.LiveBytes) },
	"live_objects":      func(t trace.Totals) int64 { return t.LiveObjects },
	"allocated_bytes":   func(t trace.Totals) int64 { return int64(t.AllocatedBytes) },
	"allocated_objects": func(t trace.Totals) int64 { return t.AllocatedObjects },
}

func sitesCommand() *cobra.Command {
	f := sitesFlags{top: 20}
	c := &cobra.Command{
		Use:   "sites [flags] FILE",
		Short: "Show which lines allocated the memory in a trace",
		Long: `Show live and allocated bytes and objects, by line and type.
Live means reachable at the last snapshot, or not yet freed where there is none.`,
		Example:               "  tenure run --trace app.trace app.lua\n  tenure sites --top 5 --stacks app.trace",
		DisableFlagsInUseLine: true,
		Args:                  needsFiles(1),
		RunE: func(c *cobra.Command, args []string) error {
			if f.json && !c.Flags().Changed("top") {
				f.top = 0
			}
			return f.run(c.Context(), args[0])
		},
	}
	flags := c.Flags()
	flags.SortFlags = false
	flags.Var(&f.top, "top", "show `N` sites; 0, the default with --json, for all")
	flags.StringVar(&f.sort, "sort", "live_bytes", "sort by `COLUMN`: live_bytes, live_objects, allocated_bytes or allocated_objects")
	flags.Var(&f.snapshot, "snapshot", "count as live what is reachable at this snapshot: its number, its label, first or last")
	flags.BoolVar(&f.stacks, "stacks", false, "split each line by the calls that led to it, and show them")
	flags.BoolVar(&f.json, "json", false, "write a JSON array")
	return c
}

func (f *sitesFlags) order() (func(trace.Totals) int64, error) {
	column := strings.ReplaceAll(strings.ToLower(f.sort), "-", "_")
	for _, name := range []string{column, column + "_bytes"} {
		if figure := siteOrders[name]; figure != nil {
			return figure, nil
		}
	}
	return nil, fmt.Errorf("--sort: there is no column %q: there are %s", f.sort, strings.Join(slices.Sorted(maps.Keys(siteOrders)), ", "))
}

func (f *sitesFlags) run(ctx context.Context, path string) error {
	figure, err := f.order()
	if err != nil {
		return err
	}
	totals, err := readTotals(ctx, path, f.snapshot)
	if err != nil {
		return err
	}
	heap := totals.Heap()
	sites := heap.Sites
	if !f.stacks {
		sites = mergeByLine(sites)
	}
	slices.SortStableFunc(sites, func(a, b trace.Site) int { return cmp.Compare(figure(b.Totals), figure(a.Totals)) })
	shown := cli.FirstOf(sites, f.top)
	if f.json {
		return f.writeJSON(shown)
	}
	_, err = fmt.Print(f.table(shown), sitesFooter(sites, len(shown), heap.Interval, meaningOfLive(totals)))
	return err
}

func mergeByLine(sites []trace.Site) (merged []trace.Site) {
	places := map[[2]string]int{}
	for _, site := range sites {
		key := [2]string{site.Location, site.Type}
		if i, seen := places[key]; seen {
			merged[i].Add(site.Totals)
		} else {
			places[key], merged = len(merged), append(merged, site)
		}
	}
	trace.SortSites(merged)
	return merged
}

func (f *sitesFlags) table(sites []trace.Site) string {
	const columns = "%11v %13s %11v %13s  %-*s  %s\n"
	var text strings.Builder
	width := len("type")
	for _, site := range sites {
		width = max(width, len(graph.Printable(site.Type)))
	}
	fmt.Fprintf(&text, columns, "live", "objects", "allocated", "objects", width, "type", "location")
	for _, site := range sites {
		fmt.Fprintf(&text, columns, site.LiveBytes, graph.Grouped(site.LiveObjects), site.AllocatedBytes, graph.Grouped(site.AllocatedObjects),
			width, graph.Printable(site.Type), cmp.Or(graph.Printable(site.Location), "(no known line)"))
		for i := 0; f.stacks && i < len(site.Frames); i++ {
			fmt.Fprintf(&text, "%15s %s (%s)\n", "in", graph.Printable(site.Frames[i].Name), graph.Printable(site.Frames[i].Location()))
		}
	}
	return text.String()
}

func meaningOfLive(totals *export.Totals) string {
	switch {
	case totals.LiveAt != 0:
		return fmt.Sprint("reachable at snapshot ", totals.LiveAt)
	case totals.Snapshots() > 0:
		return "reachable at the last snapshot"
	}
	return "not yet freed"
}

func sitesFooter(all []trace.Site, shown int, interval stats.Bytes, live string) string {
	var sum trace.Totals
	for _, site := range all {
		sum.Add(site.Totals)
	}
	method, more := "Every object was counted.", ""
	if interval != 0 {
		method = fmt.Sprintf("Estimated from a sample about every %v.", interval)
	}
	if shown < len(all) {
		more = fmt.Sprintf("and %s (--top 0 shows all)\n", graph.Quantity(int64(len(all)-shown), "more site"))
	}
	return fmt.Sprintf("%s\n%v allocated, %v %s. %s\n", more, sum.AllocatedBytes, sum.LiveBytes, live, method)
}

type siteDocument struct {
	Location         string          `json:"location"`
	Type             string          `json:"type"`
	LiveObjects      int64           `json:"live_objects"`
	LiveBytes        stats.Bytes     `json:"live_bytes"`
	AllocatedObjects int64           `json:"allocated_objects"`
	AllocatedBytes   stats.Bytes     `json:"allocated_bytes"`
	Stack            []frameDocument `json:"stack,omitzero"`
}

type frameDocument struct {
	Function string `json:"function"`
	Location string `json:"location"`
}

func (f *sitesFlags) writeJSON(sites []trace.Site) error {
	documents := make([]siteDocument, len(sites))
	for i, s := range sites {
		d := &documents[i]
		*d = siteDocument{s.Location, s.Type, s.LiveObjects, s.LiveBytes, s.AllocatedObjects, s.AllocatedBytes, nil}
		if f.stacks {
			d.Stack = []frameDocument{}
			for _, frame := range s.Frames {
				d.Stack = append(d.Stack, frameDocument{frame.Name, frame.Location()})
			}
		}
	}
	return printDocument(documents)
}
