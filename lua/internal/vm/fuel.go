package vm

import (
	"errors"
	"math"
)

// Fuel is counted in bytes of code: a step, one word of an instruction, is eight. It is handed out
// in slices, and between two the state looks at its budget, its interrupt flag and its heap.
const fuelSlice = 1 << 16 * word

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
}

// SetSteps sets the step budget. Once it is spent, it stays so until the next SetSteps.
func (s *State) SetSteps(n int64) {
	total := min(n, Unlimited) * word
	s.fuel = min(total, fuelSlice)
	s.reserve = total - s.fuel
}

// StepsLeft gives what remains of the step budget.
func (s *State) StepsLeft() int64 { return (s.reserve + s.fuel) / word }

// Interrupt asks the state to call OnInterrupt. Any goroutine may call it.
func (s *State) Interrupt() { s.interrupted.Store(true) }

// Burn spends steps, and may Abort or raise an error. It never collects otherwise.
func (s *State) Burn(steps int) {
	if s.fuel -= min(int64(steps), Unlimited) * word; s.fuel < 0 {
		s.refuel()
		s.pauseDue = true
	}
}

// BurnBytes is Burn for copying or comparing n bytes.
func (s *State) BurnBytes(n int) { s.Burn(n / 32) }

// forfeitFuel ends the slice early, and costs the budget nothing.
func (s *State) forfeitFuel() { s.reserve, s.fuel = s.reserve+s.fuel+1, -1 }

func (s *State) refuel() {
	total := s.reserve + s.fuel
	if total < 0 {
		s.reserve, s.fuel = 0, -1
		s.Abort(ErrStepLimit)
	}
	if s.interrupted.Load() {
		s.interrupted.Store(false)
		if s.OnInterrupt != nil {
			s.OnInterrupt(s)
		}
	}
	s.fuel = min(total, fuelSlice)
	s.reserve = total - s.fuel
}

func (s *State) mustPause() bool {
	return s.fuel < 0 || s.pauseDue || s.t.FinalizersDue() && !s.finalizing
}

// pause does, between two instructions, what is too slow to do at each. May collect.
func (s *State) pause() {
	s.setLiveTop()
	if s.fuel < 0 || s.pauseDue {
		s.pauseDue = false
		s.refuel()
		s.collecting(func() error {
			_, err := s.t.Poll()
			return err
		})
		s.raiseFloor()
		s.makeShapeCache()
		s.afterFullCollection()
	}
	s.RunFinalizers()
}
