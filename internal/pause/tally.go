package pause

import (
	"time"

	"github.com/tenure/tenure/stats"
)

// Sum adds up lengths of time.
type Sum struct {
	Count          int64
	Total, Longest time.Duration
}

func sumOf(length time.Duration) Sum { return Sum{1, length, length} }

func (s *Sum) add(other Sum) {
	*s = Sum{s.Count + other.Count, s.Total + other.Total, max(s.Longest, other.Longest)}
}

// Mean is zero for no lengths.
func (s Sum) Mean() time.Duration { return s.Total / time.Duration(max(s.Count, 1)) }

// Pauses adds up pauses, and their phases.
type Pauses struct {
	Sum
	Phases Phases
}

func (p *Pauses) add(other Pauses) {
	p.Sum.add(other.Sum)
	p.Phases.Add(other.Phases)
}

// Cycles adds up the cycles that have ended.
type Cycles struct {
	Sum                // of their lengths
	Overtaken          int64
	Slices, MostSlices int64
}

// Finished counts those that were not overtaken.
func (c Cycles) Finished() int64 { return c.Count - c.Overtaken }

// MeanSlices gives the slices in a cycle, rounded.
func (c Cycles) MeanSlices() int64 { return (c.Slices + c.Count/2) / max(c.Count, 1) }

func (c *Cycles) add(ended Cycle) {
	c.Sum.add(sumOf(ended.Length()))
	c.Slices, c.MostSlices = c.Slices+ended.Slices.Count, max(c.MostSlices, ended.Slices.Count)
	if ended.Overtaken {
		c.Overtaken++
	}
}

// Stages is one more than the last stage.
const Stages = stats.StageReleasing + 1

// Tally adds up a heap's pauses in a fixed amount of memory. A copy shares nothing with it.
type Tally struct {
	Follower
	Operations [stats.Operations]Pauses
	// Slices are by the stage in which they began, which is never StageIdle.
	Slices [Stages]Pauses
	Cycles Cycles
	// Collections counts a cycle once, and none of its slices.
	Collections int64
}

// Add is Follow, and counts the pause. It leaves out an operation or a stage of a later version.
func (t *Tally) Add(at time.Duration, e *stats.Event) (ended bool) {
	if e.Operation >= stats.Operations {
		return false
	}
	one := Pauses{sumOf(e.Total), PhasesOf(e)}
	t.Operations[e.Operation].add(one)
	if stage := t.NextStage(); e.Operation == stats.OpSlice && stage < Stages {
		t.Slices[stage].add(one)
	}
	if e.Operation.Generation() < 2 || CompletesOld(e) {
		t.Collections++
	}
	if ended = t.Follow(at, e); ended {
		t.Cycles.add(t.Cycle)
	}
	return ended
}

// All adds up every pause.
func (t *Tally) All() Pauses { return t.where(func(stats.Operation) bool { return true }) }

// Young adds up the pauses that only collect young spaces.
func (t *Tally) Young() Pauses {
	return t.where(func(op stats.Operation) bool { return op.Generation() < 2 })
}

// WholeHeap adds up the pauses that collect the whole heap.
func (t *Tally) WholeHeap() Pauses { return t.where(IsWholeHeap) }

func (t *Tally) where(counts func(stats.Operation) bool) (sum Pauses) {
	for op := range stats.Operation(stats.Operations) {
		if counts(op) {
			sum.add(t.Operations[op])
		}
	}
	return sum
}
