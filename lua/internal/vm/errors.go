package vm

import (
	"fmt"

	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// An error first finds what will catch it: the nearest pcall, Try or coroutine boundary. The message
// handler runs then, on top of the stack that failed. Only after that does a Go panic unwind to the
// run loop or the Try that owns the catcher, if that is not the current one.

// unwinding is the state of errors.
type unwinding struct {
	tries         []try
	catcher       int          // the goDepth that is to recover the panic under way, or 0
	aborted       error        // the panic is one that no script can catch
	unwoundCharge stats.Bytes  // for Go memory that the panic makes garbage
	errorOrigin   *stats.Frame // of the error that is on its way to the host
	hasOverflowed bool         // the error that is being handled is an overflow
	handlerDepth  int          // the goDepth of the outermost message handler that is running, or 0
	handlerStack  int          // the slots that it may use: more than any earlier handler has left exposed
}

// try is one Try under way.
type try struct {
	level            int
	frame, base, top addr // within the stacks
	pc               addr
	goDepth, pcalls  int
	roots            raw.Root
	handler          func(*State, Value) Value
	stopsAbort       bool
}

// thrown is the value of the Go panic. The Lua value is in specialError.
type thrown struct{}

// Failure says why a Try failed.
type Failure struct {
	// Aborted is the reason for an end that no script can catch. If it is nil, the error's value
	// is on the top of the stack.
	Aborted error
	// Refusal is set if that value is the memory error.
	Refusal *stats.Refusal
	// Origin is where it happened, if the state LocatesErrors. A Refusal has its own.
	Origin *stats.Frame
}

func (s *State) stopUnwinding(panicked any) {
	if s.catcher = 0; panicked != (thrown{}) {
		panic(panicked) // a fault in deferred code
	}
}

// findCatcher gives the goDepth that catches an error now, and what handles its message.
func (s *State) findCatcher() (depth int, handler Value, t *try) {
	floor := s.frames
	if n := len(s.tries); n > 0 && s.tries[n-1].level == s.level {
		t = &s.tries[n-1]
		floor += t.frame
	}
	depth = s.goDepth
	for at, base := s.frame, s.base; at > floor; at -= frameSize {
		record := s.record(at)
		if record.flags&isProtected != 0 {
			return depth, s.load(base), nil
		}
		depth -= b2i(record.then >= thenGo)
		base -= addr(record.delta)
		s.fuel--
	}
	if t != nil {
		depth = t.goDepth
	}
	return depth, Nil, t
}

// handle gives the error's value after the message handler. May collect.
func (s *State) handle(v Value) Value {
	_, handler, t := s.findCatcher()
	if s.noteOrigin(); handler == Nil && (t == nil || t.handler == nil) || s.isMemoryError(v) {
		return v
	}
	outer := s.handlerDepth
	if outer == 0 {
		s.handlerDepth = s.goDepth + 1
		s.handlerStack = max(MaxStack, int((s.limit-s.stack)/word)) + handlerSlots
	}
	if handler != Nil {
		v = s.CallWith(handler, v)
	} else {
		s.ensure(NativeSlots, &v)
		v = t.handler(s, v)
	}
	s.handlerDepth = outer
	return v
}

func (s *State) isMemoryError(v Value) bool {
	return v == s.specials[specialNoMemory] && s.refusal != nil
}

// unwindCost is the steps of a Go panic.
const unwindCost = 100

// unwind passes v to its catcher, with no message handler.
func (s *State) unwind(v Value) {
	s.aim(v)
	panic(thrown{})
}

func (s *State) aim(v Value) {
	s.Spend(unwindCost)
	s.specials[specialError] = v
	s.catcher, _, _ = s.findCatcher()
}

// Throw raises v as an error. It is small enough to inline: a panic takes time for each Go frame.
func (s *State) Throw(v Value) {
	s.handleAndAim(v)
	panic(thrown{})
}

func (s *State) handleAndAim(v Value) { s.aim(s.handle(v)) }

// Raise is Throw for a native function that returns what Raise does, or as the last act of an instruction. It
// usually spares the panic.
func (s *State) Raise(v Value) Results {
	v = s.handle(v)
	if depth, _, t := s.findCatcher(); depth != s.goDepth || t != nil {
		s.unwind(v)
	}
	s.specials[specialError] = v
	s.catch()
	return Pending
}

// Errorf raises a message, after the position of the code that called the running native function.
func (s *State) Errorf(format string, args ...any) {
	if s.Gopher {
		s.messages().gopherError("%s", s.messages().worded(fmt.Sprintf(s.messages().worded(format), args...)))
	}
	s.Throw(s.messages().callersMessage(fmt.Sprintf(format, args...)))
}

// runtimeError raises a message, after the position in the running function if that is in Lua.
func (s *State) runtimeError(format string, args ...any) {
	if s.Gopher {
		s.messages().gopherError(s.messages().worded(format), args...)
	}
	s.Throw(s.messages().message(fmt.Sprintf(format, args...)))
}

// Abort ends the run with an error that no pcall, handler, coroutine, __close or __gc sees.
// It unwinds to the nearest TryAsHost.
func (s *State) Abort(reason error) {
	s.aborted, s.errorOrigin = reason, s.locate()
	if n := s.hostTry(); n >= 0 {
		s.catcher = s.tries[n].goDepth
	}
	panic(thrown{})
}

// catch hands the error to the nearest pcall, or else ends the coroutine.
func (s *State) catch() {
	s.noteTime()
	s.caught()
	at := s.frame
	for at > s.frames && s.record(at).flags&isProtected == 0 {
		at -= frameSize
	}
	if at == s.frames {
		s.Coroutines().failCoroutine(s.takeError())
		return
	}
	for s.frame > at {
		s.popFrame()
	}
	s.record(at).flags |= hasFailed
	s.top = max(s.top, s.slot(3))
	s.Set(2, s.takeError())
	s.next = FinishProtected
}

// caught forgets what the error has unwound.
func (s *State) caught() {
	if s.unwoundCharge != 0 {
		s.DropCharge(s.unwoundCharge)
		s.unwoundCharge = 0
	}
	s.next, s.returned, s.callHookDue = nil, false, false
	if s.handlerDepth > s.goDepth {
		s.handlerDepth = 0
	}
	s.hasOverflowed = s.hasOverflowed && s.handlerDepth > 0
	s.Hooks().dropUnwoundHooks()
}

func (s *State) takeError() Value {
	v := s.specials[specialError]
	s.specials[specialError] = Nil
	return v
}

// ProtectThen starts the call of a pcall. The frame holds the message handler or nil, the function,
// and its arguments. The native function returns what ProtectThen does, and its Resume must be
// FinishProtected. May collect.
func (s *State) ProtectThen() Results {
	s.checkNesting()
	s.pcalls++
	s.record(s.frame).flags |= isProtected
	return s.CallThen(int(s.Top())-2, All)
}

// FinishProtected returns true and the call's results; or closes the variables that an error has
// left, and returns false and the error.
func FinishProtected(s *State) Results {
	if s.record(s.frame).flags&hasFailed == 0 {
		s.Set(1, True)
		return Results(s.Top())
	}
	if s.hasPending(s.base) {
		s.pushClosing(2)
		return s.CallThen(2, 0)
	}
	s.SetTop(2)
	s.Set(1, False)
	return 2
}

// Try runs body, and catches its errors but not an Abort. The handler, which may be nil, gives the
// error's value while the stack that failed is still there. After a failure the frame is as it was,
// with that value pushed, for which there must be room. May collect.
func (s *State) Try(handler func(*State, Value) Value, body func()) *Failure {
	return s.protect(handler, false, body)
}

// TryAsHost is Try that catches an Abort too. Every use of a state starts in one.
func (s *State) TryAsHost(handler func(*State, Value) Value, body func()) *Failure {
	return s.protect(handler, true, body)
}

// ForgetTry drops the innermost TryAsHost, which a panic or a Goexit has passed through, so that an Abort
// aims at one that is still there.
func (s *State) ForgetTry() { s.tries = s.tries[:max(s.hostTry(), 0)] }

// hostTry gives the index of the innermost TryAsHost, or -1.
func (s *State) hostTry() int {
	n := len(s.tries) - 1
	for n >= 0 && !s.tries[n].stopsAbort {
		n--
	}
	return n
}

func (s *State) protect(handler func(*State, Value) Value, stopsAbort bool, body func()) *Failure {
	return s.protectAt(try{
		level: s.level, frame: s.frame - s.frames, base: s.base - s.stack, top: s.top - s.stack, pc: s.pc,
		pcalls: s.pcalls, handler: handler, stopsAbort: stopsAbort,
	}, body)
}

// protectAt runs body in a try that goes back to the place in t.
func (s *State) protectAt(t try, body func()) *Failure {
	s.goDepth++
	t.goDepth, t.roots = s.goDepth, s.t.NextRoot()
	s.tries = append(s.tries, t)
	n := len(s.tries) - 1
	var failure *Failure
	if !s.attempt(s.goDepth, body) {
		failure = s.recoverTo(n)
	}
	s.goDepth, s.tries = s.tries[n].goDepth-1, s.tries[:n]
	return failure
}

func (s *State) attempt(depth int, body func()) (succeeded bool) {
	defer func() {
		if s.catcher == depth {
			s.stopUnwinding(recover())
		}
	}()
	body()
	return true
}

// recoverTo restores the state of try n, and closes the variables above it. Errors from those take
// the place of the first.
func (s *State) recoverTo(n int) *Failure {
	for t := s.tries[n]; ; {
		s.tries, s.goDepth = s.tries[:n+1], t.goDepth
		s.t.TruncateRoots(t.roots)
		aborted := s.aborted
		if s.aborted = nil; s.heapClosed {
			return &Failure{Aborted: aborted}
		}
		for s.noteTime(); s.level > t.level; {
			s.Coroutines().failCoroutine(Nil)
		}
		s.caught()
		for s.frame > s.frames+t.frame {
			s.popFrame()
		}
		s.base, s.pc, s.pcalls = s.stack+t.base, t.pc, t.pcalls
		if aborted != nil {
			for s.hasPending(s.stack + t.top) {
				s.context().Release(1)
			}
			s.top = s.stack + t.top
			return &Failure{Aborted: aborted, Origin: s.takeOrigin()}
		}
		if s.attempt(t.goDepth, func() { s.closeAbove(t.top) }) {
			failure := &Failure{Origin: s.takeOrigin()}
			if s.isMemoryError(s.Get(s.Top())) {
				failure.Refusal = s.refusal
			}
			return failure
		}
	}
}

// closeAbove leaves the error at the offset top, once it has closed the variables above that.
func (s *State) closeAbove(top addr) {
	failure := Slot((s.stack+top-s.base)/word) + 1
	s.top = max(s.top, s.slot(failure+1))
	s.Set(failure, s.takeError())
	for s.hasPending(s.stack + top) {
		s.pushClosing(failure)
		s.Call(2, 0)
	}
	s.top = s.slot(failure + 1)
}
