package vm

import "cmp"

// A coroutine is a context. These are its local slots; the numbers among them are stale while it runs.
const (
	localStatus = iota
	localResumer
	localBase
	localPC
	localPcalls    // s.pcalls, while it has resumed another
	localResumedAt // s.resumedAt
	localError     // that ended it, until it is closed
	localHook
	localCountdown   // to its count hook
	localEnvironment // of the chunks that it loads, or nil for the globals
)

// Status is the state of a coroutine.
type Status uint8

// The statuses. A coroutine that failed is dead too, but keeps its stack until it is closed.
const (
	Suspended Status = iota
	Running
	Normal
	Dead
	failed
)

// String gives the name that coroutine.status does.
func (st Status) String() string { return [...]string{"suspended", "running", "normal", "dead"}[st] }

// The first room of a coroutine: a function, a few arguments, and a native function's slots.
const (
	firstSlots  = 6 + NativeSlots
	firstFrames = 4
)

// newContext makes a coroutine with nothing on its stack. The caller has saved the state, and
// reloads it. May collect.
func (s Coroutines) newContext() (Value, error) {
	ctx, err := s.t.NewContext()
	if err == nil {
		ctx, err = s.t.ReserveCalls(ctx, firstFrames*int(frameSize/word))
	}
	if err == nil {
		ctx, err = s.t.Expose(ctx, firstSlots)
	}
	if err != nil {
		return Nil, err
	}
	s.t.SetTag(ctx, tagThread)
	c := s.t.Context(ctx)
	for _, local := range [...]int{localStatus, localPC, localPcalls, localResumedAt, localHook, localCountdown} {
		c.SetLocal(local, SmallInt(0))
	}
	c.SetLocal(localBase, SmallInt(1))
	c.SetTop(1)
	c.SetCallTop(int(frameSize / word))
	return ctx.Value(), nil
}

// NewCoroutine makes a coroutine that will run function. May collect.
func (s Coroutines) NewCoroutine(function Value) (co Value) {
	s.collecting(func() (err error) {
		co, err = s.newContext()
		return err
	}, &function)
	c := s.t.Context(co.Ref())
	s.t.Values(c)[1] = function
	c.SetTop(2)
	c.SetLocal(localEnvironment, s.context().Local(localEnvironment))
	s.t.Remember(co.Ref())
	return co
}

// Current gives the running coroutine.
func (s *State) Current() Value { return s.t.Current().Value() }

// Main gives the main coroutine.
func (s *State) Main() Value { return s.specials[specialMain] }

// EnvironmentOf gives the environment for the chunks that a coroutine's scripts load. It starts as its creator's.
func (s Coroutines) EnvironmentOf(co Value) Value {
	return cmp.Or(s.t.Context(co.Ref()).Local(localEnvironment), s.Globals())
}

// SetEnvironmentOf changes that, for one coroutine.
func (s Coroutines) SetEnvironmentOf(co, environment Value) {
	s.t.Context(co.Ref()).SetLocal(localEnvironment, environment)
	s.t.Remember(co.Ref())
}

func (s *State) local(co Value, which int) int { return int(s.t.Context(co.Ref()).Local(which).Int()) }

func (s *State) setLocal(co Value, which, n int) { s.t.Context(co.Ref()).SetLocal(which, SmallInt(n)) }

// StatusOf gives the status of a coroutine.
func (s Coroutines) StatusOf(co Value) Status { return min(Status(s.local(co, localStatus)), Dead) }

// CanYield reports whether a coroutine could yield.
func (s Coroutines) CanYield(co Value) bool {
	return co != s.Main() && (co != s.Current() || s.goDepth == s.resumedAt)
}

func (s Coroutines) leaveContext() {
	s.save()
	c := s.context()
	c.SetLocal(localBase, SmallInt(int((s.base-s.stack)/word)))
	c.SetLocal(localPC, SmallInt(int(s.pc)))
	c.SetLocal(localResumedAt, SmallInt(s.resumedAt))
	c.SetLocal(localCountdown, SmallInt(s.Hooks().countdown()))
}

func (s Coroutines) enterContext(co Value) {
	s.t.SetCurrent(co.Ref())
	c := s.context()
	s.stack, s.frames, s.stampsHold = 0, 0, false
	s.base, s.top, s.frame = slots(s.local(co, localBase)), slots(c.Top()), slots(c.CallTop())-frameSize
	s.pc, s.resumedAt = addr(s.local(co, localPC)), s.local(co, localResumedAt)
	s.reload()
	s.Hooks().loadHook()
}

// makeRoomIn lets a coroutine that is not running take n values and one more, unless they would not fit.
// May collect.
func (s Coroutines) makeRoomIn(co *Value, n int) bool {
	for {
		c := s.t.Context(co.Ref())
		need := c.Top() + 1 + n
		if need <= c.Limit() || need > MaxStack {
			return need <= MaxStack
		}
		s.collecting(func() error { return s.expose(co.Ref(), need, MaxStack) }, co)
	}
}

// pass moves the top n values to a coroutine that has room for them, after first if that is not nil.
func (s Coroutines) pass(to, first Value, n int) {
	c := s.t.Context(to.Ref())
	stack := s.t.Values(c)[:c.Top()]
	if first != Nil {
		stack = append(stack, first)
	}
	s.top -= slots(n)
	c.SetTop(len(append(stack, s.values(s.top, n)...)))
	s.spendOnValues(n)
}

// switchTo makes co run, with the current coroutine as its resumer.
func (s Coroutines) switchTo(co Value) {
	resumer := s.Current()
	s.leaveContext()
	s.setLocal(resumer, localStatus, int(Normal))
	s.setLocal(resumer, localPcalls, s.pcalls)
	s.enterContext(co)
	s.setLocal(co, localStatus, int(Running))
	s.context().SetLocal(localResumer, resumer)
	s.outerCalls, s.pcalls = s.outerCalls+s.pcalls+1, 0
	s.resumedAt = s.goDepth
	s.level++
}

// switchBack leaves the current coroutine with a status, and makes its resumer run.
func (s Coroutines) switchBack(status Status) {
	co, resumer := s.Current(), s.context().Local(localResumer)
	s.leaveContext()
	s.context().SetLocal(localResumer, Nil)
	s.setLocal(co, localStatus, int(status))
	s.enterContext(resumer)
	s.setLocal(resumer, localStatus, int(Running))
	s.pcalls = s.local(resumer, localPcalls)
	s.outerCalls -= s.pcalls + 1
	s.level--
}

// Resume runs a coroutine with the top nargs values. The native function returns what Resume does;
// its own Resume then runs with true and the values, or false and an error, in place of those.
// May collect.
func (s Coroutines) Resume(co Value, nargs int) Results {
	s.noteTime()
	var problem string
	fits := s.StatusOf(co) == Suspended && s.makeRoomIn(&co, nargs) // first, since a finalizer may resume it
	switch status := s.StatusOf(co); {
	case status == Dead:
		problem = "cannot resume dead coroutine"
	case status != Suspended:
		problem = "cannot resume non-suspended coroutine"
	case s.isTooNested():
		problem = "C stack overflow"
	case !fits:
		problem = "too many arguments to resume"
	}
	if problem != "" {
		s.top -= slots(nargs)
		s.Push(False)
		s.Push(s.Strings().New(s.messages().worded(problem)))
		s.resumeNative()
		return Pending
	}
	s.pass(co, Nil, nargs)
	if s.switchTo(co); s.frame == s.frames {
		s.enter(int(s.Top())-1, 0, thenEnd)
	} else {
		s.resumeNative()
	}
	return Pending
}

// Yield suspends the coroutine with the top n values. The native function returns what Yield does;
// its Resume then runs with the next resume's arguments in place of those. May collect.
func (s Coroutines) Yield(n int) Results {
	s.noteTime()
	if s.Current() == s.Main() {
		s.runtimeError("attempt to yield from outside a coroutine")
	}
	if !s.CanYield(s.Current()) {
		s.runtimeError("attempt to yield across a C-call boundary")
	}
	s.returnToResumer(n, Suspended)
	return Pending
}

func (s Coroutines) endCoroutine() { s.returnToResumer(int(s.Top()), Dead) }

func (s Coroutines) returnToResumer(n int, status Status) {
	resumer := s.context().Local(localResumer)
	fits := s.makeRoomIn(&resumer, n)
	if fits {
		s.pass(resumer, True, n)
	} else {
		s.top -= slots(n)
	}
	if s.switchBack(status); !fits {
		s.Push(False)
		s.Push(s.Strings().New("too many results to resume"))
	}
	s.resumeNative()
}

func (s Coroutines) failCoroutine(v Value) {
	s.context().SetLocal(localError, v)
	s.switchBack(failed)
	s.Push(False)
	s.Push(v)
	s.resumeNative()
}

// CloseCoroutine closes the pending variables of a coroutine that is suspended or dead, and leaves
// it dead. It gives the error that had ended it, or the last from a variable. May collect.
func (s Coroutines) CloseCoroutine(co Value) (v Value, hasError bool) {
	s.checkNesting()
	hasError = Status(s.local(co, localStatus)) == failed
	s.switchTo(co)
	v, hasError = s.closeEverything(s.context().Local(localError), hasError)
	s.context().SetLocal(localError, Nil)
	s.switchBack(Dead)
	return v, hasError
}

// closeEverything drops all of the current coroutine's frames, and closes its variables.
func (s Coroutines) closeEverything(v Value, hasError bool) (Value, bool) {
	s.context().SetFloor(0)
	s.frame, s.base = s.frames, s.stack+word
	s.top = max(s.top, s.slot(2))
	s.Set(1, v)
	for s.hasPending(s.base) {
		// The Try starts at the variable, so that it closes no other.
		at := s.lastPending()
		value, handler := s.takePending()
		s.top = max(min(s.top, at), s.slot(2))
		if s.Try(nil, func() { s.CallWith(handler, value, s.Get(1)) }) != nil {
			s.Set(1, s.Pop()) // and that Try has dropped the origin of the error that this one replaces
			hasError = true
		}
	}
	v, s.top = s.Get(1), s.base
	return v, hasError
}
