package pause

import (
	"time"

	"github.com/tenure/tenure/stats"
)

// IsWholeHeap reports whether an operation collects the whole heap in one pause.
func IsWholeHeap(op stats.Operation) bool {
	return op == stats.OpFull || op == stats.OpCompact || op == stats.OpGrow
}

// CompletesOld reports whether a pause completes a collection of the old generation: at once, or as the
// last slice of a cycle. A whole-heap pause that is interrupted does not, and leaves a cycle under way.
func CompletesOld(e *stats.Event) bool {
	return (IsWholeHeap(e.Operation) || e.Operation == stats.OpSlice) && e.Stage == stats.StageIdle
}

// Cycle is the slices that collect the old generation once.
type Cycle struct {
	Number     int64 // from 1
	Cause      stats.Cause
	Start, End time.Duration // by the clock that Follow is given; cycles never overlap
	Slices     Sum
	Stage      stats.Stage // StageIdle once it has ended
	// Overtaken says that a whole-heap pause ended it, and did its work.
	Overtaken bool
}

// Length counts the program's time between the slices too.
func (c Cycle) Length() time.Duration { return c.End - c.Start }

// The ways in which a cycle ends, as users see them.
const (
	Finished  = "finished"
	Overtaken = "overtaken"
)

// State gives the stage of a cycle that is under way, or else how it ended.
func (c Cycle) State() string {
	switch {
	case c.Stage != stats.StageIdle:
		return c.Stage.String()
	case c.Overtaken:
		return Overtaken
	}
	return Finished
}

// Follower finds the cycles in a heap's events. Of one that began before it looked, it has only the rest.
type Follower struct {
	// Cycle is the one under way, or else the last.
	Cycle Cycle
}

// IsUnderWay reports whether a cycle has begun and not ended.
func (f *Follower) IsUnderWay() bool { return f.Cycle.Stage != stats.StageIdle }

// NextStage gives the stage in which the next slice begins.
func (f *Follower) NextStage() stats.Stage { return max(f.Cycle.Stage, stats.StageMarking) }

// Follow takes a pause that ended at a time, and reports whether the cycle ended with it.
func (f *Follower) Follow(at time.Duration, e *stats.Event) (ended bool) {
	c, isSlice := &f.Cycle, e.Operation == stats.OpSlice
	if !isSlice && !IsWholeHeap(e.Operation) {
		return false
	}
	if !isSlice && CompletesOld(e) {
		return f.overtake(at - e.Total)
	}
	if !f.IsUnderWay() {
		*c = Cycle{Number: c.Number + 1, Cause: e.Cause, Start: max(at-e.Total, c.End)}
	}
	if isSlice {
		c.Slices.add(sumOf(e.Total))
	}
	c.End, c.Stage = max(at, c.Start), e.Stage
	return !f.IsUnderWay()
}

// overtake ends the cycle under way, and reports whether there was one.
func (f *Follower) overtake(at time.Duration) bool {
	if !f.IsUnderWay() {
		return false
	}
	c := &f.Cycle
	c.End, c.Stage, c.Overtaken = max(at, c.End), stats.StageIdle, true
	return true
}

// Forget gives up the cycle under way, where events are missing.
func (f *Follower) Forget() { f.Cycle = Cycle{Number: f.Cycle.Number, End: f.Cycle.End} }
