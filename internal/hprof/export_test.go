package hprof

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

const links = 2000

// exportedList has links that share a shape and, by turns, two values. The second leads to an object of some size.
// One link in ten is a sample: from a line, or in the older half from before the profile.
func exportedList(t *testing.T, behindValue stats.Bytes) (before, after *graph.Analysis) {
	const app, shape, value, blob, head = 8, 16, 24, 40, 48
	g, err := graph.Build(t.Context(), graph.Options{}, func(b *graph.Builder) error {
		field := func(name string) graph.Label { return b.Label(graph.Name{Kind: graph.Field, Text: name}) }
		table, other := b.Type(graph.Type{Name: "table"}), b.Type(graph.Type{Name: "other"})
		sites := []graph.SiteID{b.Site(graph.Site{Stack: []graph.Frame{{File: "a.lua", Line: 1}}}), b.Site(graph.Site{})}
		b.Root(app, b.Label(graph.Name{Kind: graph.Global, Text: "app"}))
		b.Object(app, other, 64)
		b.Reference(head, field("list"))
		b.Object(shape, other, 64)
		b.Object(value, other, 64)
		b.Object(value+8, other, 64)
		b.Reference(blob, field("blob"))
		b.Object(blob, other, behindValue)
		for i := range graph.ID(links) {
			if b.Object(head+8*i, table, 64); i%10 == 0 {
				b.AllocatedAt(sites[2*i/links], 10)
			}
			b.Reference(shape, b.Label(graph.Name{Kind: graph.Hidden}))
			b.Reference(value+8*(i%2), field("kind"))
			b.Reference(head+8*(i+1), field("next"))
		}
		return nil
	})
	var data bytes.Buffer
	if err == nil {
		before, err = graph.Analyse(g)
	}
	if err == nil {
		err = Export(&data, before, time.Time{}, nil)
	}
	if err == nil {
		after, _, err = load(t.Context(), data.Bytes(), 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	return before, after
}

// VisualVM is quick on a chain only as far as it is a tree.
func TestTheLinksOfAnExportedListShareNothing(t *testing.T) {
	before, after := exportedList(t, 64)
	var references, statics int
	for n := range after.Len() {
		for _, label := range after.References(n) {
			if name := after.Name(label); name.Kind == graph.Static && name.Text == "kind" {
				statics++
			} else if name.Text != "next" && strings.HasPrefix(after.Types[after.TypeOf(n)].Name, "tenure.table") {
				references++
			}
		}
	}
	if references > 200 || statics < 2 || after.Reachable.Bytes != before.Reachable.Bytes {
		t.Errorf("links have %d references to what they share, and their classes %d; %v of %v is reachable", references, statics, after.Reachable, before.Reachable)
	}
	if s := after.Suspects[0]; !strings.HasSuffix(s.Path, "list") || !s.LinkedList || s.LineShare < 0.49 || s.LineShare > 0.51 {
		t.Errorf("read back, the export has %#v", s)
	}
}

func TestAnExportMakesNoRootOfWhatLeadsToMuch(t *testing.T) {
	before, after := exportedList(t, stats.MiB)
	if got, want := after.Tree(2).Children[0].Retained, before.Reachable.Bytes; got < want*99/100 {
		t.Errorf("the holder retains %v of %v", got, want)
	}
}
