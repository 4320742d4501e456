package vm

import "sync"

//go:generate go run ./gen

// A core runs instructions for as long as they take their fast paths, and then says in State.exit why it has
// stopped. If its argument is not negative, it first returns that many values from the native function in
// the top frame, whose record must be plain.

// unboxedMark is in a register whose integer is in State.wide. Only a core sees it: see gen/paths/unboxed.go.
const unboxedMark = True + 2*word

// wideRegisters holds nothing between two runs, so a state takes over a closed one's as they are.
type wideRegisters [256]int64

var spareWideRegisters = sync.Pool{New: func() any { return new(wideRegisters) }}

// Retire follows the last use of the machine.
func (s *State) Retire() {
	if s.wide != nil {
		spareWideRegisters.Put(s.wide)
		s.wide = nil
	}
}

// coreExit says why a core has stopped.
type coreExit uint8

const (
	toStep    coreExit = iota // at an instruction that it cannot finish, or out of fuel
	toNative                  // having pushed the frame of a native function
	toProceed                 // having popped a frame that goes on with pendingThen
	withinRun                 // of unboxed integers, out of fuel but for hiddenFuel; only resumeRun may follow
)

// resumeRun is the argument that makes a core go on from withinRun.
const resumeRun Results = -2

// runCores runs the top frame, a Lua function's, until the main loop has something to decide.
func (s *State) runCores() {
	if s.guarded {
		s.timekeeper().stepAndNoteTime()
		return
	}
	for results := Pending; ; {
		if t := s.timing; t == nil {
			runCore(s, int(results))
		} else if t.run = (run{startOf(s.pc, results), s.fuel}); t.IsDue() || t.debt.awaits(t.run.start) {
			s.timekeeper().runCoreTimed(results)
		} else if runCore(s, int(results)); t.IsDue() || t.isCrowded() {
			t.noteRun()
		}
		switch s.exit {
		case toProceed:
			if s.returned = s.pendingThen >= thenGo; !s.returned {
				s.proceed(s.pendingThen)
			}
			return
		case toNative:
			function := s.load(s.base - word)
			s.payFor(function)
			native := builtins[*s.u32(addr(function) + nativeIndex)] // nativeOf starts so too, but does not inline
			if native == nil {
				native = s.nativeOf(function)
			}
			if results = native.Call(s); results == Pending {
				return
			}
			if s.record(s.frame).flags != 0 || !s.isUndisturbed() {
				s.leave(int(results))
				return
			}
		default:
			if s.fuel < 0 {
				return
			}
			pc := s.pc
			if s.stepper().step(); s.timekeeper().isTimeDue() {
				s.timekeeper().bookStep(pc)
			}
			if results = Pending; s.next != nil || s.returned || !s.isUndisturbed() {
				return
			}
		}
	}
}

func (s *State) isUndisturbed() bool { return s.hookMask == 0 && !s.guarded && !s.mustPause() }
