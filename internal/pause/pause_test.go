package pause_test

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

func TestEachTimerOfAnEventIsThePhaseOfItsName(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[stats.Event]()) {
		if field.Type != reflect.TypeFor[time.Duration]() || field.Name == "Total" {
			continue
		}
		e := stats.Event{Total: 5}
		reflect.ValueOf(&e).Elem().FieldByIndex(field.Index).SetInt(5)
		var names []string
		for phase := range pause.PhasesOf(&e).Taken() {
			names = append(names, strings.ReplaceAll(phase.String(), " ", ""))
		}
		if len(names) != 1 || !strings.EqualFold(names[0], field.Name) {
			t.Errorf("%s counts as %v", field.Name, names)
		}
	}
}

func TestPhasesAddUpWhateverATraceClaims(t *testing.T) {
	for _, c := range []struct {
		e           stats.Event
		unexplained time.Duration
	}{
		{stats.Event{Total: 10, CardScan: 1, Compaction: 2}, 7},
		{stats.Event{Total: 10, Marking: math.MaxInt64, Release: math.MaxInt64}, 0},
		{stats.Event{Total: 10, Marking: -3}, 10},
	} {
		phases, sum := pause.PhasesOf(&c.e), time.Duration(0)
		for _, length := range phases.Taken() {
			sum += length
		}
		if sum != c.e.Total || phases[pause.Unexplained] != c.unexplained {
			t.Errorf("%+v has the phases %v", c.e, phases)
		}
	}
}

func TestATallyCountsACycleOnceAndItsSlicesByStage(t *testing.T) {
	var tally pause.Tally
	var ends []pause.Cycle
	for i, e := range []stats.Event{
		{Operation: stats.OpGrow, Total: 9},
		{Operation: stats.OpSlice, Cause: stats.CauseOldBudget, Stage: stats.StageMarking, Total: 1},
		{Operation: stats.OpNursery, Stage: stats.StageMarking, Total: 1},
		{Operation: stats.OpSlice, Stage: stats.StageSweeping, Total: 4},
		{Operation: stats.OpSlice, Total: 2},
		{Operation: stats.OpSlice, Cause: stats.CauseLimit, Stage: stats.StageClearing, Total: 3},
		{Operation: stats.OpCompact, Total: 8},
		{Operation: stats.OpSlice, Cause: stats.CausePeriodic, Total: 1},
		{Operation: stats.OpSlice, Stage: 200, Total: 1},
		{Operation: stats.OpSlice, Stage: stats.StageReleasing, Total: 1},
		{Operation: 200, Total: 99},
	} {
		if tally.Add(time.Duration(10*(i+1)), &e) {
			ends = append(ends, tally.Cycle)
		}
	}
	want := []pause.Cycle{
		{Number: 1, Cause: stats.CauseOldBudget, Start: 19, End: 50, Slices: pause.Sum{Count: 3, Total: 7, Longest: 4}},
		{Number: 2, Cause: stats.CauseLimit, Start: 57, End: 62, Slices: pause.Sum{Count: 1, Total: 3, Longest: 3}, Overtaken: true},
		{Number: 3, Cause: stats.CausePeriodic, Start: 79, End: 80, Slices: pause.Sum{Count: 1, Total: 1, Longest: 1}},
	}
	if !reflect.DeepEqual(ends, want) {
		t.Errorf("the cycles are %+v", ends)
	}
	if want := (pause.Cycles{Sum: pause.Sum{Count: 3, Total: 37, Longest: 31}, Overtaken: 1, Slices: 5, MostSlices: 3}); tally.Cycles != want {
		t.Errorf("they add up to %+v", tally.Cycles)
	}
	if marking, sweeping := tally.Slices[stats.StageMarking], tally.Slices[stats.StageSweeping]; marking.Count != 5 || sweeping.Total != 2 {
		t.Errorf("marking has %+v, and sweeping %+v", marking, sweeping)
	}
	if all, whole := tally.All(), tally.WholeHeap(); all.Count != 10 || whole.Total != 17 || tally.Collections != 5 || tally.Cycle.State() != "releasing" {
		t.Errorf("%d pauses, %v of the whole heap, %d collections, and a cycle %s", all.Count, whole.Total, tally.Collections, tally.Cycle.State())
	}
}

func TestAnInterruptedWholeHeapPauseLeavesACycle(t *testing.T) {
	var tally pause.Tally
	tally.Add(10, &stats.Event{Operation: stats.OpFull, Cause: stats.CauseLimit, Stage: stats.StageMarking, Total: 4})
	tally.Add(20, &stats.Event{Operation: stats.OpFull, Stage: stats.StageSweeping, Total: 4})
	tally.Add(30, &stats.Event{Operation: stats.OpSlice, Total: 1})
	want := pause.Cycle{Number: 1, Cause: stats.CauseLimit, Start: 6, End: 30, Slices: pause.Sum{Count: 1, Total: 1, Longest: 1}}
	if tally.Cycle != want || tally.Collections != 1 || tally.Slices[stats.StageSweeping].Count != 1 {
		t.Errorf("%d collections, and the cycle %+v", tally.Collections, tally.Cycle)
	}
}

func TestOnlyTheLastSliceCompletesTheOldGeneration(t *testing.T) {
	for op := range stats.Operation(stats.Operations) {
		for stage := range pause.Stages {
			want := op.Generation() == 2 && stage == stats.StageIdle
			if got := pause.CompletesOld(&stats.Event{Operation: op, Stage: stage}); got != want {
				t.Errorf("%v, %v: %v", op, stage, got)
			}
		}
	}
}
