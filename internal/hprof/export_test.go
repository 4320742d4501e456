package hprof

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
)

const links = 3000

// exportedList has links that share a shape and, by turns, two values. The second leads to another object.
// One link in ten is a sample: from a line, or in the older half from before the profile.
func exportedList(t *testing.T) (before, after *graph.Analysis) {
	const app, shape, value, blob, head = 8, 16, 24, 40, 48
	return exportAndLoad(t, func(b *graph.Builder) error {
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
		b.Object(blob, other, stats.KiB)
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
}

func exportAndLoad(t *testing.T, describe func(*graph.Builder) error) (before, after *graph.Analysis) {
	g, err := graph.Build(t.Context(), graph.Options{}, describe)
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
	before, after := exportedList(t)
	var references int
	for n := range after.Len() {
		for _, label := range after.References(n) {
			if after.Name(label).Text != "next" && strings.HasPrefix(after.Types[after.TypeOf(n)].Name, "tenure.table") {
				references++
			}
		}
	}
	if references > 200 || after.Reachable.Bytes != before.Reachable.Bytes {
		t.Errorf("links have %d references to what they share; %v of %v is reachable", references, after.Reachable, before.Reachable)
	}
	if s := after.Suspects[0]; !strings.HasSuffix(s.Path, "list") || !s.LinkedList || s.LineShare < 0.49 || s.LineShare > 0.51 {
		t.Errorf("read back, the export has %#v", s)
	}
}

// Each object has a type of its own, but for the plain links of two chains.
func TestAnExportChangesNoRetainer(t *testing.T) {
	const named, chain = 40, links
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 0))
		before, after := exportAndLoad(t, func(b *graph.Builder) error {
			next, other := b.Label(graph.Name{Kind: graph.Field, Text: "next"}), b.Label(graph.Name{Kind: graph.Field, Text: "other"})
			plain := b.Type(graph.Type{Name: "link"})
			b.Root(8, next)
			b.Root(8*(chain+1), next)
			for i := 1; i <= 2*chain+named; i++ {
				typ := plain
				if i > 2*chain || i%100 == 1 {
					typ = b.Type(graph.Type{Name: fmt.Sprint("named", i)})
				}
				if b.Object(graph.ID(8*i), typ, 512); i < 2*chain && i != chain {
					b.Reference(graph.ID(8*(i+1)), next)
				}
				if typ != plain && r.IntN(4) == 0 { // a short cut to the end of a chain
					b.Reference(graph.ID(8*(chain*(1+r.IntN(2))-r.IntN(300))), other)
				} else if typ != plain || r.IntN(200) == 0 {
					b.Reference(graph.ID(8*(2*chain+1+r.IntN(named))), other)
				}
			}
			return nil
		})
		want, compared := map[string]stats.Bytes{}, 0
		for _, row := range before.ByType {
			want["tenure."+row.Name] = row.Retained
		}
		for _, row := range after.ByType {
			if name, _, _ := strings.Cut(row.Name, "{"); strings.HasPrefix(name, "tenure.named") {
				if compared++; row.Retained != want[name] {
					t.Errorf("seed %d: %s retains %d, and did %d", seed, name, row.Retained, want[name])
				}
			}
		}
		if hubs, err := before.Hubs(); err != nil || len(hubs) < 10 || compared != 100 {
			t.Errorf("seed %d: %d hubs, and %d were compared: %v", seed, len(hubs), compared, err)
		}
	}
}
