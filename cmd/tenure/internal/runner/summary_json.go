package runner

import (
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// The keys of --stats-json are a promise: add to them, and never change one.
type (
	statsDocument struct {
		Collections   map[string]int64      `json:"collections"`
		Pauses        map[string]pausesJSON `json:"pauses"`
		PauseMax      time.Duration         `json:"pause_max_ns"`
		PauseTotal    time.Duration         `json:"pause_total_ns"`
		Phases        phasesJSON            `json:"phases"`
		Stages        map[string]stageJSON  `json:"stages"`
		Cycles        cyclesJSON            `json:"cycles"`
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
		Total  time.Duration `json:"total_ns"`
		Max    time.Duration `json:"max_ns"`
		Phases phasesJSON    `json:"phases"`
	}
	phasesJSON map[string]time.Duration
	stageJSON  struct {
		Slices int64         `json:"slices"`
		Total  time.Duration `json:"total_ns"`
		Max    time.Duration `json:"max_ns"`
	}
	cyclesJSON struct {
		Finished  int64         `json:"finished"`
		Overtaken int64         `json:"overtaken"`
		Total     time.Duration `json:"total_ns"`
		Max       time.Duration `json:"max_ns"`
		Slices    int64         `json:"slices"`
		MaxSlices int64         `json:"max_slices"`
		Stage     string        `json:"stage"`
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
	r, m, all, c := s.room, s.heap.Memory, s.pauses.All(), s.pauses.Cycles
	d := statsDocument{
		Collections: map[string]int64{}, Pauses: map[string]pausesJSON{},
		PauseMax: all.Longest, PauseTotal: all.Total, Elapsed: s.elapsed,
		Phases: keyedPhases(all.Phases), Stages: map[string]stageJSON{},
		Cycles:    cyclesJSON{c.Finished(), c.Overtaken, c.Total, c.Longest, c.Slices, c.MostSlices, s.pauses.Cycle.Stage.String()},
		Committed: r.Committed, CommittedPeak: m.PeakCommitted, Limit: r.Limit,
		Allocated: m.Allocated, FromNursery: m.Promoted[0], FromAging: m.Promoted[1],
		Refusals: s.heap.Counts.Refusals, Steps: s.steps,
		Room: roomJSON{
			youngJSON(r.Nursery), youngJSON(r.Aging), oldJSON(r.Tenured), oldJSON(r.Code), largeJSON(r.Large),
			r.Cards, r.Decks, r.MarkStack,
		},
		Dispatch: dispatchJSON(s.dispatch),
	}
	for op, p := range s.pauses.Operations {
		name := stats.Operation(op).String()
		d.Collections[name], d.Pauses[name] = p.Count, pausesJSON{p.Total, p.Longest, keyedPhases(p.Phases)}
	}
	for stage := stats.StageMarking; stage < pause.Stages; stage++ {
		p := s.pauses.Slices[stage]
		d.Stages[stage.String()] = stageJSON{p.Count, p.Total, p.Longest}
	}
	return d
}

func keyedPhases(lengths pause.Phases) phasesJSON {
	keyed := phasesJSON{}
	for p := range pause.Unexplained {
		keyed[p.Key()+"_ns"] = lengths[p]
	}
	return keyed
}
