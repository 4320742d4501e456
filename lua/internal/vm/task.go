package vm

import "math"

// A task is a call that can halt, and go on later. It runs on a root coroutine of its own, which stands in
// for the main one meanwhile. A halted task is a chain of Normal coroutines, known by the innermost, whose top is
//
//   - no frame, if it has not started;
//   - a Lua function's frame, before an instruction; or
//   - the frame of a native function that called Suspend, and whose Resume runs next.
//
// Rule halt-only-in-the-task's-loop: a task halts only where no Go frame lies between it and RunTask, so all
// of it is in the heap. Halting burns no fuel, and no script can tell that it has happened.

// halting is the state of the task that is running.
type halting struct {
	taskDepth int   // the goDepth of its run loop, or 0 if there is none
	haltDepth int   // the same once a halt is due, or else 0
	haltEnd   int64 // a halt is due once the fuel and its reserve are less
	hasHalted bool
}

// noHalt is the haltEnd that no fuel reaches.
const noHalt = math.MinInt64 / 4

// unreachedDepth is the taskDepth of a task that can no longer halt.
const unreachedDepth = -1

// NewTask makes a task that will call the value below the top nargs, and pops them all. It gives the task's
// innermost coroutine. May collect.
func (s Tasks) NewTask(nargs int) Value {
	root := s.Coroutines().NewCoroutine(s.load(s.top - slots(nargs+1)))
	s.moveTo(&root, 2, nargs)
	s.setLocal(root, localStatus, int(Normal))
	s.Pop()
	return root
}

// moveTo pops n values, which take the place of all but the first few of a coroutine that is not running.
// May collect.
func (s Tasks) moveTo(co *Value, kept, n int) {
	if !s.Coroutines().makeRoomIn(co, n) {
		s.Errorf("stack overflow (too many values)")
	}
	s.t.Context(co.Ref()).SetTop(kept)
	s.Coroutines().pass(*co, Nil, n)
	s.t.Remember(co.Ref())
}

// EnterTask makes a halted task current. No function may be running, and LeaveTask must follow.
func (s Tasks) EnterTask(innermost Value) {
	s.noteTime()
	root := innermost
	for {
		resumer := s.t.Context(root.Ref()).Local(localResumer)
		if resumer == Nil {
			break
		}
		s.setLocal(root, localResumedAt, s.goDepth+2) // within RunTask's try and its run loop
		s.level, s.outerCalls, root = s.level+1, s.outerCalls+s.local(resumer, localPcalls)+1, resumer
	}
	s.specials[specialHostMain] = s.Main()
	s.trade(root, innermost, Normal)
}

// LeaveTask makes the main coroutine current again. It gives the task's innermost coroutine.
func (s Tasks) LeaveTask(hasEnded bool) Value {
	s.noteTime()
	innermost, main, status := s.Current(), s.specials[specialHostMain], Normal
	if hasEnded {
		s.top, status = s.base, Dead
	}
	s.specials[specialHostMain], s.level, s.outerCalls = Nil, 0, 0
	s.trade(main, main, status)
	return innermost
}

// trade leaves the current coroutine with a status, and makes one coroutine the main one and another current.
func (s Tasks) trade(main, current Value, status Status) {
	fuel := s.fuel
	if at := s.Tables().findInt(s.Registry(), registryMain); s.load(at) == s.Main() {
		s.store(at, main)
	}
	s.fuel = fuel
	s.Coroutines().leaveContext()
	s.setLocal(s.Current(), localStatus, int(status))
	s.setLocal(s.Current(), localPcalls, s.pcalls)
	s.specials[specialMain] = main
	s.Coroutines().enterContext(current)
	s.setLocal(current, localStatus, int(Running))
	s.pcalls, s.hookPC = s.local(current, localPcalls), 0
}

// tryTask is TryAsHost for the whole of the current task: a failure ends all of its frames and coroutines.
func (s Tasks) tryTask(handler func(*State, Value) Value, body func()) *Failure {
	return s.protectAt(try{base: word, top: word, handler: handler, stopsAbort: true}, body)
}

// RunTask runs the current task until it halts, which it does soon after so many steps, or ends. Its results
// are then all the slots, or else its error is as TryAsHost leaves it. atEnd is nil, or as for CallMain if the task calls
// MainCaller.
// May collect.
func (s Tasks) RunTask(handler func(*State, Value) Value, steps int64, atEnd func()) (hasHalted bool, failure *Failure) {
	s.halting = halting{taskDepth: s.goDepth + 2, haltEnd: max(s.reserve+s.fuel-min(steps, Unlimited)*word, noHalt)}
	s.shortenSlice(min(steps, Unlimited) * word)
	failure = s.tryTask(handler, func() {
		// After a failure the try closes the variables from Go, at the depth that the task's loop had.
		defer func() { s.taskDepth, s.haltDepth, s.haltEnd = unreachedDepth, 0, noHalt }()
		if s.frame == s.frames {
			s.enter(int(s.Top())-1, 0, thenGo)
		} else if !s.IsLuaFunction(s.load(s.base - word)) {
			s.resumeNative()
		}
		if atEnd == nil {
			s.run()
		} else {
			s.markMain()
			s.runMain(atEnd)
		}
	})
	hasHalted, s.halting = s.hasHalted, halting{haltEnd: noHalt}
	return hasHalted, failure
}

// Halt has the running task, if there is one, halt as soon as it can.
func (s Tasks) Halt() { s.haltDepth, s.haltEnd = s.taskDepth, noHalt }

// IsSliceOver reports whether the running task has just taken the steps of its run. An Interrupt then stays in
// force after OnInterrupt, which runs again at the end of the next slice of fuel: the next run's, unless the halt must wait.
func (s Tasks) IsSliceOver() bool { return s.reserve+s.fuel < s.haltEnd }

// halt is part of a pause. It leaves the hooks nothing to remember, and so may take one instruction instead.
// May collect.
func (s Tasks) halt() {
	if s.Hooks().isTraced() {
		if s.callHookDue {
			s.Hooks().entryHook()
		}
		if s.hookMask&HookLine != 0 && s.hookPC != 0 && s.hookPC < s.pc {
			s.Hooks().stepWithHooks()
			return
		}
	}
	s.setLiveTop()
	s.hasHalted, s.returned = true, true
}

// Suspend halts the task. The native function returns what Suspend does; its Resume runs when the task goes on.
func (s Tasks) Suspend() Results {
	if s.taskDepth == 0 {
		s.Errorf("attempt to suspend a call that is not a task")
	} else if s.goDepth != s.taskDepth {
		s.Errorf("attempt to suspend across a C-call boundary")
	}
	s.hasHalted, s.returned = true, true
	return Pending
}

// CanRestart reports whether the running native function Restarts, and could Suspend now.
func (s Tasks) CanRestart() bool {
	return s.goDepth == s.taskDepth && s.topFrame(s.Current()).isCall() && s.tagOf(s.load(s.base-word)) == tagNative && s.Running().Restarts
}

// Restart is Suspend for a native function that has undone all its work. It gets back the fuel that it has
// burnt since so much was left.
func (s Tasks) Restart(left Fuel) Results {
	s.reserve += int64(left - s.FuelLeft())
	return s.Suspend()
}

// maxHaltingRecursion is how many calls of one native function can be under way in CallWithoutYield, and still halt.
const maxHaltingRecursion = 50

// CallWithoutYield is CallThen for a call that may halt, but not yield. Where a yield would get through, and in a
// deep recursion, it is a Call, which bars the one and bounds the other. May collect.
func (s Tasks) CallWithoutYield(nargs, want int) Results {
	if !s.Coroutines().CanYield(s.Current()) && s.recursion() <= maxHaltingRecursion {
		return s.CallThen(nargs, want)
	}
	s.Call(nargs, want)
	s.resumeNative()
	return Pending
}

// recursion counts the current coroutine's calls of the running native function.
func (s Tasks) recursion() (n int) {
	for c, running := s.topFrame(s.Current()), s.load(s.base-word); c.isCall(); c = s.below(c) {
		n += b2i(s.load(c.base-word) == running)
		s.fuel--
	}
	return n
}

// SuspendedSlots lends the slots of the native function that a halted task waits in, if it does.
func (s Tasks) SuspendedSlots(innermost Value) []Value {
	c := s.topFrame(innermost)
	if !c.isCall() || s.IsLuaFunction(s.load(c.base-word)) {
		return nil
	}
	stack, _ := s.stacksOf(innermost)
	return s.values(c.base, s.t.Context(innermost.Ref()).Top()-int((c.base-stack)/word))
}

// ReplaceSuspendedSlots pops n values, which become those slots. May collect.
func (s Tasks) ReplaceSuspendedSlots(innermost Value, n int) {
	s.moveTo(&innermost, s.local(innermost, localBase), n)
}

// CloseTask ends the current task. It closes its pending variables from the innermost out, or else drops them.
// The failure is an Abort's, or that of the last variable to raise an error. May collect.
func (s Tasks) CloseTask(closes bool) *Failure {
	return s.tryTask(nil, func() {
		v, hasError := Nil, false
		for {
			for !closes && s.hasPending(s.stack) {
				s.context().Release(1)
			}
			s.pcalls = 0
			if v, hasError = s.Coroutines().closeEverything(v, hasError); s.level == 0 {
				break
			}
			s.Coroutines().switchBack(Dead)
		}
		if hasError {
			s.Throw(v)
		}
	})
}
