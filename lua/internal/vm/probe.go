package vm

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/profile"
)

// A tick that falls in a core is noticed when the run ends, which is at a loop's head or a call, and not where the
// time went. So the next run from the same start is probed:
//
//  1. It goes at full speed to a random point.
//  2. It goes on a stretch at a time. A core that has no fuel stops after each jump, call and return, so the
//     fuel is hidden from it, and what it has run is a straight line.
//  3. Each instruction there weighs what its kind usually takes. If the stretch took much longer than that, it
//     waited for memory, and its instructions that reach into tables or the library share the difference.
//  4. One of them, drawn by weight, gets the time.
type probe struct {
	weight          float64 // of all the stretches so far, in nanoseconds
	current, chosen []timedCall
}

const (
	probedStretches = 48
	probedFuel      = probedStretches * 8 * word // about what those burn
	noFuel          = -1 << 40                   // no refund makes up for it

	stretchOverhead = 40  // nanoseconds to enter and leave a core, and to spare
	longestWait     = 300 // for one instruction; anything more is the system's doing
)

var probeEpoch = time.Now()

// probeRun is runCore that also pays the debt, if the run has any instruction.
func (s *State) probeRun(results Results) {
	t, goesOn := s.timing, true
	if room := min(t.debt.fuel, s.fuel) - probedFuel; room > 0 {
		goesOn, results = s.runCoreWith(rand.Int64N(room), results), s.resumption()
	} else if results != Pending {
		goesOn, results = s.runCoreWith(noFuel, results), Pending
	}
	t.probe.weight = 0
	for i := 0; goesOn && i < probedStretches; i++ {
		goesOn, results = s.probeStretch(results), s.resumption()
	}
	if t.debt.time += t.Take(); t.probe.weight > 0 {
		t.debt.ending = s.timekeeper().describeCalls(t.probe.chosen)
	}
	if t.writeOff(); goesOn {
		t.run = run{startOf(s.pc, Pending), s.fuel}
		runCore(s, int(results))
		t.noteRun()
	}
}

// runCoreWith shows a core only so much fuel, and reports whether it may have stopped just for that.
func (s *State) runCoreWith(fuel int64, results Results) bool {
	s.fuel, s.hiddenFuel = fuel, s.fuel-fuel
	runCore(s, int(results))
	ranOut := s.fuel < 0
	s.fuel, s.hiddenFuel = s.fuel+s.hiddenFuel, 0
	return s.exit == withinRun || s.exit == toStep && ranOut && s.fuel >= 0
}

func (s *State) resumption() Results {
	if s.exit == withinRun {
		return resumeRun
	}
	return Pending
}

// probeStretch runs and weighs one, and reports whether the run goes on.
func (s *State) probeStretch(results Results) bool {
	p := &s.timing.probe
	p.current = s.timekeeper().appendTimedCalls(p.current[:0], profile.MaxTimedFrames+1)
	from, frame, fuel, co := s.pc, s.frame, s.fuel, s.Current()
	early, before := time.Since(probeEpoch), time.Since(probeEpoch)
	goesOn := s.runCoreWith(noFuel, results)
	elapsed := time.Since(probeEpoch) - before - (before - early)

	var end addr
	switch {
	case s.Current() != co || s.frame > frame:
		end = s.endOfStretch(from, s.record(frame+frameSize).returnPC, 0)
	case s.pc == from && s.frame == frame && s.fuel == fuel:
		return false // the core cannot do this instruction
	case s.frame == frame:
		end = s.endOfStretch(from, s.pc, s.fuel-fuel)
	default:
		end = s.endOfStretch(from, 0, 0)
	}
	p.weigh(s.memory, from, end, float64(elapsed))
	return goesOn
}

// endOfStretch finds how far a core has gone in a straight line. It has come to pc with so much more fuel,
// or has returned if pc is 0.
func (m memory) endOfStretch(from, pc addr, gained int64) (likely addr) {
	for at := from; ; {
		in := m.instruction(at)
		op, next := opcodes[in.op].meaning, at+in.size()
		// A jump gains its distance, less whatever the stretch has burnt.
		if isJump(op) && at+word+addr(in.d) == pc && int64(in.d) >= gained {
			if int64(in.d) == gained {
				return next
			} else if likely == 0 && (in.d < 0 || gained > 0) {
				likely = next
			}
		}
		if next == pc || op == bytecode.Jump || op == bytecode.IterPrep || op == bytecode.Return {
			return cmp.Or(likely, next)
		}
		at = next
	}
}

func isJump(op bytecode.Op) bool {
	return op >= bytecode.Jump && op <= bytecode.GeK || op >= bytecode.ForPrep && op <= bytecode.IterLoop && op != bytecode.IterCall
}

// usualCost is about the nanoseconds that a core takes for an instruction of a stretch, and whether it may take
// far longer. A call that does not end the stretch was of a library function that the core has done itself.
func (m memory) usualCost(at, end addr) (cost float64, mayWait bool) {
	switch op := opcodes[m.instruction(at).op].meaning; {
	case op >= bytecode.GetUpField && op <= bytecode.SetInt, op == bytecode.Len:
		return 1.2, true
	case op == bytecode.Call, op == bytecode.TailCall, op == bytecode.IterCall:
		return 3, at+word < end
	case op >= bytecode.NewTable && op <= bytecode.SetList, op == bytecode.Closure, op == bytecode.NewCell:
		return 4, false
	case op == bytecode.Mod, op == bytecode.Div, op == bytecode.IDiv, op == bytecode.ModK, op == bytecode.DivK, op == bytecode.IDivK:
		return 3, false
	case op <= bytecode.LoadNil:
		return 0.5, false
	}
	return 1, false
}

// weigh gives the instructions of a stretch their chance to be chosen.
func (p *probe) weigh(m memory, from, end addr, elapsed float64) {
	var usual, waiters, wait float64
	for at := from; at < end; at += m.instruction(at).size() {
		cost, mayWait := m.usualCost(at, end)
		usual, waiters = usual+cost, waiters+float64(b2i(mayWait))
	}
	if waiters > 0 {
		wait = min(max(elapsed-stretchOverhead-2*usual, 0)/waiters, longestWait)
	}
	weight := usual + wait*waiters
	p.weight += weight
	draw := rand.Float64() * p.weight
	if draw >= weight {
		return
	}
	p.chosen, p.current = p.current, p.chosen
	for at := from; at < end && draw >= 0; at += m.instruction(at).size() {
		cost, mayWait := m.usualCost(at, end)
		p.chosen[0].pc, draw = at, draw-cost-wait*float64(b2i(mayWait))
	}
}
