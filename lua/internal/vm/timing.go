package vm

import (
	"sync/atomic"
	"time"

	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

// While a CPU profile runs, a ticker charges the state's Timer for the processor time that it uses. The state looks
// at the Timer whenever it moves on: before each call and return in Go, and around each step and each run of a core.
// So time that Go code took, a library's or the host's, is booked to the very frame and line. A core cannot look,
// and a run of one may cross many lines: see probe.go.
//
// Rule timing-changes-nothing: it burns no fuel, allocates nothing in the heap, ends no slice, and leaves no
// instruction to step that a core would have done. Only the count of megamorphic hits may gain a few.
type timing struct {
	profile.Timer
	state *State
	run   run
	debt  debt
	probe probe

	// As SetCorrections gave them.
	crowding *atomic.Int32
	postpone func()
	promise  func(time.Duration, []trace.Function)
}

// run is how the latest run of a core began.
type run struct {
	start runStart
	fuel  int64
}

// debt is time that a run of a core has taken, and that waits for a run like it to be probed.
type debt struct {
	time   time.Duration
	start  runStart // 0 if there is no debt
	fuel   int64    // that the run burnt
	ending []trace.Function
}

// runStart tells runs apart: it is their first pc, and one more if they began by returning from a native function.
type runStart addr

func startOf(pc addr, results Results) runStart { return runStart(pc) + runStart(b2i(results >= 0)) }

func (d *debt) awaits(start runStart) bool {
	return d.start != 0 && (d.start == start || d.start == anyStart)
}

// anyStart is for a run that only the end of a slice has stopped.
const anyStart runStart = 2

func (p *profiled) SetTimer(timer *profile.Timer) {
	if p.timing != nil {
		p.timing.writeOff()
	}
	if p.timing = nil; timer != nil {
		p.timing = &timing{Timer: *timer, state: (*State)(p)}
	}
}

// SetCorrections is for correctingRuntime in package profile, which describes the three.
func (p *profiled) SetCorrections(crowding *atomic.Int32, postpone func(), promise func(time.Duration, []trace.Function)) {
	p.timing.crowding, p.timing.postpone, p.timing.promise = crowding, postpone, promise
}

func (t *timing) isCrowded() bool { return t.crowding.Load() != 0 }

// writeOff books a debt to where its run ended.
func (t *timing) writeOff() {
	if t.debt.start != 0 {
		t.Record(t.debt.time, t.debt.ending)
		t.promise(0, nil)
		t.debt = debt{}
	}
}

// noteTime comes before Go code pushes or pops a frame.
func (s *State) noteTime() {
	if s.timing != nil {
		s.timekeeper().noteTimeInFull()
	}
}

// ReadClock reads a clock of processor time. That is where Linux switches threads on a busy machine, so a
// profile must not take the ticks of such a switch for the reading's.
func (s *State) ReadClock(read func() time.Duration) time.Duration {
	if s.timing == nil {
		return read()
	}
	const longestReading = 10 * time.Microsecond
	began, reading := time.Now(), read()
	if time.Since(began) > longestReading {
		s.timing.postpone()
	}
	return reading
}

func (s timekeeper) noteTimeInFull() {
	if s.frame == s.frames {
		s.timing.Claim()
	}
	if s.timing.IsDue() {
		s.bookTime(s.pc)
	}
}

// bookTime books what is due to the top frame, as if that were at pc. A state without frames has been idle.
//
//go:noinline
func (s timekeeper) bookTime(pc addr) {
	if spent := s.timing.Take(); spent > 0 && s.frame != s.frames {
		calls := s.appendTimedCalls(nil, profile.MaxTimedFrames+1)
		calls[0].pc = pc
		s.timing.Record(spent, s.describeCalls(calls))
	}
}

func (s timekeeper) isTimeDue() bool { return s.timing != nil && s.timing.IsDue() }

// stepAndNoteTime is step, for anything but the loop of runCores.
func (s timekeeper) stepAndNoteTime() {
	pc := s.pc
	if s.stepper().step(); s.isTimeDue() {
		s.bookStep(pc)
	}
}

// bookStep follows the step of the instruction at pc, which may have left its function.
func (s timekeeper) bookStep(pc addr) {
	if s.frame == s.frames || s.codeOf(s.load(s.base-word)) == Nil || !s.holds(s.code(), pc) {
		pc = s.pc
	}
	s.bookTime(pc)
}

// runCoreTimed is runCore, for when time is due or the run is one to probe.
func (s timekeeper) runCoreTimed(results Results) {
	t := s.timing
	if t.IsDue() {
		s.bookTime(s.pc)
	}
	if t.debt.awaits(t.run.start) {
		s.probeRun(results)
		return
	}
	runCore(s.State, int(results))
	t.noteRun()
}

// noteRun must be a call of its own. If Go has meant to preempt the core, it does so here, and what the ticker
// charges meanwhile is still the core's.
//
//go:noinline
func (t *timing) noteRun() {
	if t.IsDue() {
		t.state.timekeeper().incurDebt()
	}
}

func (s timekeeper) incurDebt() {
	t := s.timing
	spent, start, burnt := t.Take(), t.run.start, t.run.fuel-s.fuel
	if spent == 0 {
		return
	}
	if t.writeOff(); s.fuel < 0 && burnt >= fuelSlice {
		start = anyStart
	}
	calls := s.appendTimedCalls(nil, profile.MaxTimedFrames+2)
	if s.exit == toNative { // which has not begun
		calls = calls[1:]
	}
	t.debt = debt{spent, start, burnt, s.describeCalls(calls)}
	t.promise(spent, t.debt.ending)
}
