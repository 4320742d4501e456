package vm

import (
	"errors"
	"math"
)

// Fuel is counted in bytes of code: a step, one word of an instruction, is eight. It is handed out
// in slices, and between two the state looks at its budget, its interrupt flag and its heap.
//
// Rule fuel-ignores-the-path: an instruction burns the same on a core as in step. A collection decides
// between the two, by emptying a cache, shrinking a stack or refilling the nursery, and must not change
// a script's steps. For the same reason nothing is burned by a size that counts dead objects.
//
// A core cannot be preempted, so a slice is also how long it can hold up Go's own collector.
const fuelSlice = 1 << 14 * word

// maxFreeValues is the most values that a call, a return or a constructor moves for the fuel of its
// instruction alone. A core leaves any more to step.
const maxFreeValues = 255

// Unlimited is a step budget that never runs out.
const Unlimited = math.MaxInt64 / (2 * word)

// ErrStepLimit is the reason for the Abort when the step budget is spent.
var ErrStepLimit = errors.New("step limit")

type budget struct {
	reserve  int64 // the fuel beyond the current slice
	pauseDue bool  // a library function has started a new slice, and could not do the rest of a pause
	// OnInterrupt runs soon after Interrupt, between two instructions or within a library function.
	// It may Abort or raise an error, and may not collect otherwise.
	OnInterrupt func(*State)
	// IsEnding, if set, reports whether OnInterrupt would Abort now. A long collection asks it, on any
	// goroutine, while the state waits.
	IsEnding   func(*State) bool
	isCutShort bool
}

// SetSteps sets the step budget. Once it is spent, it stays so until the next SetSteps.
func (s *State) SetSteps(n int64) { s.setFuel(min(n, Unlimited) * word) }

func (s *State) setFuel(total int64) {
	s.countEnd += total - s.reserve - s.fuel
	if s.haltEnd != noHalt {
		s.haltEnd += total - s.reserve - s.fuel
	}
	s.startSlice(total)
	s.pauseDue = s.pauseDue || s.countsSteps && total < s.countEnd
}

// startSlice divides all the fuel that is left. A slice ends where a count hook or a halt is due.
func (s *State) startSlice(total int64) {
	if total < s.haltEnd {
		s.Tasks().Halt()
	}
	if s.fuel = min(total, fuelSlice, total-s.haltEnd); s.countsSteps && total >= s.countEnd {
		s.fuel = min(s.fuel, total-s.countEnd)
	}
	s.reserve = total - s.fuel
}

// shortenSlice costs the budget nothing.
func (s *State) shortenSlice(most int64) {
	if s.fuel > most {
		s.reserve, s.fuel = s.reserve+s.fuel-most, most
	}
}

// StepsLeft gives what remains of the step budget.
func (s *State) StepsLeft() int64 { return (s.reserve + s.fuel) / word }

// Fuel is an amount of work, in parts of a step.
type Fuel int64

// Steps rounds up.
func (f Fuel) Steps() int64 { return (int64(f) + word - 1) / word }

// FuelLeft is StepsLeft, exactly.
func (s *State) FuelLeft() Fuel { return Fuel(s.reserve + s.fuel) }

// Carry takes from a fresh budget what the earlier runs of a task have burnt, and gives StepsLeft.
func (s *State) Carry(burnt Fuel) int64 {
	s.setFuel(max(s.reserve+s.fuel-int64(burnt), -word))
	return s.StepsLeft()
}

// IsSpent reports whether the step budget has run out.
func (s *State) IsSpent() bool { return s.reserve+s.fuel < 0 }

// Interrupt asks the state to call OnInterrupt. Any goroutine may call it.
func (s *State) Interrupt() { s.interrupted.Store(true) }

// Burn spends steps, and may Abort or raise an error. It never collects otherwise.
func (s *State) Burn(steps int) {
	if s.fuel -= min(int64(steps), Unlimited) * word; s.fuel < 0 {
		s.refuel()
		s.pauseDue = true
	}
}

// Spend is Burn that raises nothing: the next Burn or instruction finds a budget that is spent.
func (s *State) Spend(steps int) { s.fuel -= min(int64(steps), Unlimited) * word }

// BurnBytes is Burn for copying or comparing n bytes.
func (s *State) BurnBytes(n int) { s.Burn(n / 32) }

// spendOnValues pays for moving or scanning n values, or as much other work, unless they are few.
func (s *State) spendOnValues(n int) {
	if n > maxFreeValues {
		s.fuel -= int64(n)
	}
}

// forfeitFuel ends the slice early, and costs the budget nothing.
func (s *State) forfeitFuel() { s.reserve, s.fuel = s.reserve+s.fuel+1, -1 }

func (s *State) refuel() {
	total := s.reserve + s.fuel
	if total < 0 {
		s.reserve, s.fuel = 0, -1
		s.Abort(ErrStepLimit)
	}
	if s.interrupted.Load() {
		if !s.Tasks().IsSliceOver() {
			s.interrupted.Store(false)
		}
		if s.OnInterrupt != nil {
			s.OnInterrupt(s)
		}
	}
	s.startSlice(total)
}

func (s *State) mustPause() bool {
	return s.fuel < 0 || s.pauseDue || s.goDepth == s.haltDepth || s.t.FinalizersDue() && !s.finalizing
}

// pause does, between two instructions, what is too slow to do at each. May collect.
func (s *State) pause() {
	s.setLiveTop()
	if s.fuel < 0 || s.pauseDue {
		s.pauseDue = false
		s.noteHot(s.code())
		s.refuel()
		s.collecting(func() error {
			_, err := s.t.Poll()
			return err
		})
		s.guarded = s.t.IsGuarded()
		s.raiseFloor()
		s.caches().makeShapeCache()
		s.Strings().makeCache()
		if s.Collector().afterCollections(); s.countsSteps {
			s.Hooks().callCountHook()
		}
	}
	if s.Collector().RunFinalizers(); s.goDepth == s.haltDepth {
		s.Tasks().halt()
	}
}
