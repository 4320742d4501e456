package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// summary is the statistics of a run.
type summary struct {
	heap     stats.Heap
	room     stats.Room
	pauses   [stats.Operations]pauses
	dispatch lua.DispatchStats
	steps    lua.Steps
	elapsed  time.Duration
}

func (s *summary) allPauses() (all pauses) {
	for _, p := range s.pauses {
		all.add(p)
	}
	return all
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1e3) }

func (s *summary) text() string {
	var b strings.Builder
	row := func(name string, cells ...any) {
		fmt.Fprintf(&b, "%-12s", name)
		for _, cell := range cells {
			fmt.Fprintf(&b, " %12v", cell)
		}
		b.WriteByte('\n')
	}
	r, m, d := s.room, s.heap.Memory, s.dispatch
	row("room", "size", "occupied", "free", "largest free", "free blocks")
	row("  nursery", r.Nursery.Size, r.Nursery.Occupied, r.Nursery.Free)
	row("  aging", r.Aging.Size, r.Aging.Occupied, r.Aging.Free)
	row("  tenured", r.Tenured.Size, r.Tenured.Occupied, r.Tenured.Free, r.Tenured.LargestFree, r.Tenured.FreeBlocks)
	row("  code", r.Code.Size, r.Code.Occupied, r.Code.Free, r.Code.LargestFree, r.Code.FreeBlocks)
	row("  large", r.Large.Size, r.Large.Occupied)
	fmt.Fprintf(&b, "  large objects %d, cards %v, decks %v, mark stack %v\n", r.Large.Objects, r.Cards, r.Decks, r.MarkStack)

	row("collections", "count", "total pause", "mean", "longest")
	pauseRow := func(name string, p pauses) {
		row("  "+name, p.count, milliseconds(p.total), milliseconds(p.total/time.Duration(max(p.count, 1))), milliseconds(p.longest))
	}
	for op, p := range s.pauses {
		pauseRow(stats.Operation(op).String(), p)
	}
	pauseRow("all", s.allPauses())

	fmt.Fprintf(&b, "memory\n  allocated %v in %s, promoted %v from the nursery and %v from aging\n", m.Allocated, milliseconds(s.elapsed), m.Promoted[0], m.Promoted[1])
	fmt.Fprintf(&b, "  committed %v at exit and %v at the peak, limit %v, refusals %d\n", r.Committed, m.PeakCommitted, r.Limit, s.heap.Counts.Refusals)
	fmt.Fprintf(&b, "dispatch\n  sites: %d cold to monomorphic, %d to polymorphic, %d to megamorphic\n", d.ToMonomorphic, d.ToPolymorphic, d.ToMegamorphic)
	fmt.Fprintf(&b, "  polymorphic caches: %d test a tag, %d a shape\n", d.PolymorphicByTag, d.PolymorphicByShape)
	fmt.Fprintf(&b, "  megamorphic cache: %d hits, %d misses\n", d.MegamorphicHits, d.MegamorphicMisses)
	return b.String()
}

// The keys of --stats-json are a promise: add to them, and never change one.
type (
	statsDocument struct {
		Collections   map[string]int64      `json:"collections"`
		Pauses        map[string]pausesJSON `json:"pauses"`
		PauseMax      time.Duration         `json:"pause_max_ns"`
		PauseTotal    time.Duration         `json:"pause_total_ns"`
		Elapsed       time.Duration         `json:"elapsed_ns"`
		Committed     stats.Bytes           `json:"committed_bytes"`
		CommittedPeak stats.Bytes           `json:"committed_peak_bytes"`
		Limit         stats.Bytes           `json:"limit_bytes"`
		Allocated     stats.Bytes           `json:"allocated_bytes"`
		FromNursery   stats.Bytes           `json:"promoted_from_nursery_bytes"`
		FromAging     stats.Bytes           `json:"promoted_from_aging_bytes"`
		Refusals      int64                 `json:"refusals"`
		Steps         lua.Steps             `json:"steps"`
		Room          roomJSON              `json:"room"`
		Dispatch      dispatchJSON          `json:"dispatch"`
	}
	pausesJSON struct {
		Total time.Duration `json:"total_ns"`
		Max   time.Duration `json:"max_ns"`
	}
	roomJSON struct {
		Nursery   youngJSON   `json:"nursery"`
		Aging     youngJSON   `json:"aging"`
		Tenured   oldJSON     `json:"tenured"`
		Code      oldJSON     `json:"code"`
		Large     largeJSON   `json:"large"`
		Cards     stats.Bytes `json:"cards_bytes"`
		Decks     stats.Bytes `json:"decks_bytes"`
		MarkStack stats.Bytes `json:"mark_stack_bytes"`
	}
	youngJSON struct {
		Size     stats.Bytes `json:"size_bytes"`
		Occupied stats.Bytes `json:"occupied_bytes"`
		Free     stats.Bytes `json:"free_bytes"`
	}
	oldJSON struct {
		Size        stats.Bytes `json:"size_bytes"`
		Occupied    stats.Bytes `json:"occupied_bytes"`
		Free        stats.Bytes `json:"free_bytes"`
		LargestFree stats.Bytes `json:"largest_free_bytes"`
		FreeBlocks  int         `json:"free_blocks"`
	}
	largeJSON struct {
		Objects  int         `json:"objects"`
		Size     stats.Bytes `json:"size_bytes"`
		Occupied stats.Bytes `json:"occupied_bytes"`
	}
	dispatchJSON struct {
		MegamorphicHits    int64 `json:"megamorphic_hits"`
		MegamorphicMisses  int64 `json:"megamorphic_misses"`
		ToMonomorphic      int64 `json:"to_monomorphic"`
		ToPolymorphic      int64 `json:"to_polymorphic"`
		ToMegamorphic      int64 `json:"to_megamorphic"`
		PolymorphicByTag   int64 `json:"polymorphic_by_tag"`
		PolymorphicByShape int64 `json:"polymorphic_by_shape"`
	}
)

func (s *summary) document() statsDocument {
	r, m, all := s.room, s.heap.Memory, s.allPauses()
	d := statsDocument{
		Collections: map[string]int64{}, Pauses: map[string]pausesJSON{},
		PauseMax: all.longest, PauseTotal: all.total, Elapsed: s.elapsed,
		Committed: r.Committed, CommittedPeak: m.PeakCommitted, Limit: r.Limit,
		Allocated: m.Allocated, FromNursery: m.Promoted[0], FromAging: m.Promoted[1],
		Refusals: s.heap.Counts.Refusals, Steps: s.steps,
		Room: roomJSON{
			youngJSON(r.Nursery), youngJSON(r.Aging), oldJSON(r.Tenured), oldJSON(r.Code), largeJSON(r.Large),
			r.Cards, r.Decks, r.MarkStack,
		},
		Dispatch: dispatchJSON(s.dispatch),
	}
	for op, p := range s.pauses {
		name := stats.Operation(op).String()
		d.Collections[name], d.Pauses[name] = p.count, pausesJSON{p.total, p.longest}
	}
	return d
}
