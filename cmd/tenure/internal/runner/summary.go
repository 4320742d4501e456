package runner

import (
	"fmt"
	"strings"
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// summary is the statistics of a run.
type summary struct {
	heap     stats.Heap
	room     stats.Room
	pauses   pause.Tally
	dispatch lua.DispatchStats
	steps    lua.Steps
	elapsed  time.Duration
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }

// sheet is text with tables in it.
type sheet struct{ strings.Builder }

func (b *sheet) printf(format string, args ...any) { fmt.Fprintf(&b.Builder, format, args...) }

func (b *sheet) row(name string, cells ...any) {
	b.printf("%-14s", name)
	for _, cell := range cells {
		b.printf(" %12v", cell)
	}
	b.WriteByte('\n')
}

func (b *sheet) sumRow(name string, s pause.Sum) {
	b.row(name, s.Count, milliseconds(s.Total), milliseconds(s.Mean()), milliseconds(s.Longest))
}

func (s *summary) text() string {
	b := new(sheet)
	s.writeRoom(b)
	s.writePauses(b)
	s.writePhases(b)
	s.writeCycles(b)
	r, m, d := s.room, s.heap.Memory, s.dispatch
	b.printf("memory\n  allocated %v in %s, promoted %v from the nursery and %v from aging\n", m.Allocated, milliseconds(s.elapsed), m.Promoted[0], m.Promoted[1])
	b.printf("  committed %v at exit and %v at the peak, limit %v, refusals %d\n", r.Committed, m.PeakCommitted, r.Limit, s.heap.Counts.Refusals)
	b.printf("dispatch\n  sites: %d cold to monomorphic, %d to polymorphic, %d to megamorphic\n", d.ToMonomorphic, d.ToPolymorphic, d.ToMegamorphic)
	b.printf("  polymorphic caches: %d test a tag, %d a shape\n", d.PolymorphicByTag, d.PolymorphicByShape)
	b.printf("  megamorphic cache: %d hits, %d misses\n", d.MegamorphicHits, d.MegamorphicMisses)
	return b.String()
}

func (s *summary) writeRoom(b *sheet) {
	r := s.room
	b.row("room", "size", "occupied", "free", "largest free", "free blocks")
	b.row("  nursery", r.Nursery.Size, r.Nursery.Occupied, r.Nursery.Free)
	b.row("  aging", r.Aging.Size, r.Aging.Occupied, r.Aging.Free)
	b.row("  tenured", r.Tenured.Size, r.Tenured.Occupied, r.Tenured.Free, r.Tenured.LargestFree, r.Tenured.FreeBlocks)
	b.row("  code", r.Code.Size, r.Code.Occupied, r.Code.Free, r.Code.LargestFree, r.Code.FreeBlocks)
	b.row("  large", r.Large.Size, r.Large.Occupied)
	b.printf("  large objects %d, cards %v, decks %v, mark stack %v\n", r.Large.Objects, r.Cards, r.Decks, r.MarkStack)
}

func (s *summary) writePauses(b *sheet) {
	b.row("pauses", "count", "total", "mean", "longest")
	for op, p := range s.pauses.Operations {
		b.sumRow("  "+stats.Operation(op).String(), p.Sum)
	}
	for stage, p := range s.pauses.Slices { // beneath the last operation, which is the slice
		if p.Count > 0 {
			b.sumRow("    "+stats.Stage(stage).String(), p.Sum)
		}
	}
	b.sumRow("  all", s.pauses.All().Sum)
}

func (s *summary) writePhases(b *sheet) {
	young, slices, whole := s.pauses.Young(), s.pauses.Operations[stats.OpSlice], s.pauses.WholeHeap()
	b.row("phases", "young", "slices", "whole heap", "all")
	for p, all := range s.pauses.All().Phases.Taken() {
		b.row("  "+p.String(), milliseconds(young.Phases[p]), milliseconds(slices.Phases[p]), milliseconds(whole.Phases[p]), milliseconds(all))
	}
}

func (s *summary) writeCycles(b *sheet) {
	c, whole := s.pauses.Cycles, s.pauses.WholeHeap()
	b.printf("old generation\n  cycles: %d finished, %d overtaken", c.Finished(), c.Overtaken)
	if s.pauses.IsUnderWay() {
		b.printf(", and one still %v", s.pauses.Cycle.Stage)
	}
	if c.Count > 0 {
		b.printf("\n  a cycle's length: mean %s, longest %s; its slices: mean %d, most %d",
			milliseconds(c.Mean()), milliseconds(c.Longest), c.MeanSlices(), c.MostSlices)
	}
	b.printf("\n  whole-heap pauses: %d, longest %s\n", whole.Count, milliseconds(whole.Longest))
}
