package analyser

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Totaller is a trace.Sink that adds one snapshot up without a graph, in memory that grows only with
// its sites. The zero value is ready.
type Totaller struct {
	Reachable, Unreachable graph.Count

	definitions trace.Definitions
	byStack     []sampled // from 1
	byType      []graph.Count
}

type sampled struct {
	objects float64
	bytes   stats.Bytes
}

// Write takes a record.
func (t *Totaller) Write(record trace.Record) error {
	if err := t.definitions.Write(record); err != nil {
		return err
	}
	switch r := record.(type) {
	case *trace.Stack:
		t.byStack = append(t.byStack, sampled{})
	case *trace.Type:
		t.byType = append(t.byType, graph.Count{})
	case *trace.Root:
		t.Reachable.Bytes += r.Charge
	case *trace.Object:
		t.Reachable.Add(graph.Count{Objects: 1, Bytes: r.Size + r.Charge})
		t.byType[r.Type-1].Add(graph.Count{Objects: 1, Bytes: r.Size})
		if r.Stack != 0 {
			t.byStack[r.Stack-1].objects += float64(r.Weight) / float64(max(r.Size, 1))
			t.byStack[r.Stack-1].bytes += r.Weight
		}
	case *trace.SnapshotEnd:
		t.Unreachable = graph.Count{Objects: r.UnreachableObjects, Bytes: r.UnreachableBytes}
	}
	return nil
}

// Sites gives what is reachable by line and type, the most bytes first. If no object has a site, it
// gives the types alone.
func (t *Totaller) Sites() (rows []graph.SiteRow) {
	rowOf := map[[2]string]int{}
	add := func(location string, typ trace.TypeID, count graph.Count) {
		key := [2]string{graph.Printable(location), graph.Printable(t.definitions.Type(typ).Name)}
		if _, ok := rowOf[key]; !ok && count.Bytes > 0 {
			rowOf[key], rows = len(rows), append(rows, graph.SiteRow{Location: key[0], Type: key[1], Count: count})
		} else if ok {
			rows[rowOf[key]].Add(count)
		}
	}
	for i, stack := range t.definitions.Stacks {
		s := t.byStack[i]
		add(t.definitions.Location(stack.ID), stack.Type, graph.Count{Objects: int64(math.Round(s.objects)), Bytes: s.bytes})
	}
	if len(rows) == 0 {
		for i, typ := range t.definitions.Types {
			add("", typ.ID, t.byType[i])
		}
	}
	slices.SortStableFunc(rows, func(x, y graph.SiteRow) int { return cmp.Compare(y.Bytes, x.Bytes) })
	return rows
}
