package vm

import "time"

// Core is one that a test may choose.
type Core = func(*State, int)

var DefaultCore Core = runCore

// UseCore makes all states run on core, and count its stops for step, until restore is called.
func UseCore(core Core, stops *int) (restore func()) {
	runCore = func(s *State, results int) {
		core(s, results)
		*stops += b2i(s.exit == toStep)
	}
	return func() { runCore = DefaultCore }
}

// Fusing is core, but takes each function in which it is entered for a hot one.
func Fusing(core Core) Core {
	return func(s *State, results int) {
		if results < 0 {
			s.noteHot(s.code())
		}
		core(s, results)
	}
}

// Probing is core, but has a CPU profile probe every run that it can, for an hour each.
func Probing(core Core) Core {
	return func(s *State, results int) {
		if core(s, results); s.timing != nil && s.timing.debt.start == 0 {
			s.timing.debt = debt{time: time.Hour, start: anyStart, fuel: int64(s.pc%3) * probedFuel}
		}
	}
}
