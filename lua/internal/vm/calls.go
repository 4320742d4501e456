package vm

import "unsafe"

// frame is the record of one call, on its coroutine's call stack. The first record stands for the
// host, or for nothing.
type frame struct {
	returnPC addr   // the word after the first of the caller's instruction
	delta    uint32 // bytes from the caller's base to this frame's
	want     uint8  // results, plus one; 0 for all
	marks    frameMarks
	// A return is fast when both of these are zero.
	then  continuation
	flags frameFlags
}

const frameSize = addr(unsafe.Sizeof(frame{}))

// frameMarks has isTail, and above that the profiler's stamp: see Calls.
type frameMarks uint8

const (
	isTail frameMarks = 1 << iota
	firstStamp
	lastStamp = 127
)

// continuation is what happens when a frame returns.
type continuation uint8

const (
	thenLua       continuation = iota // the caller goes on at returnPC
	thenStore                         // the caller's instruction stores the result
	thenAdvance                       // the caller's instruction is complete
	thenTest                          // the caller's instruction jumps on the result
	thenTestNot                       // the same, on its opposite
	thenConcat                        // the caller's concatenation goes on
	thenRepeat                        // the caller's instruction runs again, with a variable fewer to close
	thenNative                        // the caller, a native function, resumes
	thenEnd                           // the coroutine is over
	thenGo                            // Call returns
	thenHook                          // the same, for a hook
	thenFinalizer                     // the same, for a finalizer
)

type frameFlags uint8

const (
	hasVarargs frameFlags = 1 << iota // below the function lie their count, and below that the values
	hasToClose
	atFloor
	isProtected // a pcall's: its first slot is the message handler
	hasFailed   // and it is closing variables, with the error in its second slot
	isMain      // CallMain wants to know when it ends
)

// Results is how many values at the top of its frame a native function returns.
type Results int

// Pending is what a native function returns after CallThen, ProtectThen, Raise, Resume or Yield.
const Pending Results = -1

// All asks a call for all of its results.
const All = -1

// run executes until a frame returns to Go.
func (s *State) run() {
	s.goDepth++
	for depth, roots := s.goDepth, s.t.NextRoot(); !s.runUntilError(depth); {
		s.goDepth = depth
		s.t.TruncateRoots(roots)
		s.catch()
	}
	s.goDepth--
}

func (s *State) runUntilError(depth int) (returned bool) {
	defer func() {
		if s.catcher == depth {
			s.stopUnwinding(recover())
		}
	}()
	for !s.returned {
		switch {
		case s.next != nil:
			s.runNative()
		case s.mustPause():
			s.pause()
		case s.Hooks().isTraced():
			s.Hooks().runTraced()
		default:
			s.runCores()
		}
	}
	s.returned = false
	return true
}

func (s *State) runNative() {
	native := s.next
	s.next = nil
	if n := native(s); n != Pending {
		s.leave(int(n))
	}
}

// Call calls the function below the top nargs values, and leaves want results, or All, in their
// place. It leaves room for NativeSlots more. The function cannot yield. May collect.
func (s *State) Call(nargs, want int) { s.callFromGo(nargs, want, thenGo) }

func (s *State) callFromGo(nargs, want int, then continuation) {
	s.checkNesting()
	pc := s.pc
	s.enter(nargs, uint8(want+1), then)
	s.run()
	if s.pc = pc; s.top+NativeSlots*word > s.limit {
		s.growStacks(NativeSlots)
	}
}

// CallWith calls a function with a few arguments, and gives its first result. May collect.
func (s *State) CallWith(function Value, args ...Value) Value {
	s.pushCall(function, args)
	s.Call(len(args), 1)
	return s.Pop()
}

// Holds reports whether a function gives a true value for two arguments. It is for a native function
// that asks many times, and has room for three more values. May collect.
func (s *State) Holds(function, a, b Value) bool {
	base, code := s.top+word, s.codeOf(function)
	if code == Nil || uint16(*s.u32(addr(code) + codeParams)) > 2 || base+addr(*s.u32(addr(code) + codeFrame))+2*word > s.limit ||
		s.frame >= s.frameLimit || s.isTooNested() || !s.isUndisturbed() {
		s.Burn(0)
		return Truthy(s.CallWith(function, a, b))
	}
	s.noteTime()
	s.storeInStack(base-word, function)
	s.storeInStack(base, a)
	s.storeInStack(base+word, b)
	pc := s.pc
	s.pushFrame(base, 2, thenGo)
	s.pc, s.top, s.fuel = addr(code)+codeStream, base+2*word, s.fuel-int64(s.length(code))*word
	s.run()
	if s.pc = pc; s.top+NativeSlots*word > s.limit {
		s.growStacks(NativeSlots)
	}
	return Truthy(s.Pop())
}

// pushCall pushes a function and its arguments, whether or not there is room. May collect.
func (s *State) pushCall(function Value, args []Value) {
	if s.top+slots(1+len(args)) > s.limit {
		for i := range args {
			s.t.PushRoot(args[i])
		}
		s.growStacks(1+len(args), &function)
		for i := range args {
			args[len(args)-1-i] = s.t.PopRoot()
		}
	}
	s.Push(function)
	for _, v := range args {
		s.Push(v)
	}
}

// CallThen starts a call that can yield. The native function returns what CallThen does; its Resume
// then runs, in the same frame, with want results, or All, in place of the call. May collect.
func (s *State) CallThen(nargs, want int) Results {
	s.enter(nargs, uint8(want+1), thenNative)
	return Pending
}

// isAboveRegisters reports whether a call starts above all registers of the function whose instruction at pc makes it. A
// core starts a metamethod there, and so must step: the depth at which a stack overflows shows in a script's steps.
func (m memory) isAboveRegisters(pc addr, then continuation) bool {
	return then != thenLua && then != thenConcat && then <= thenRepeat && opcodes[m.instruction(pc).op].extent != openExtent
}

// callHandler starts a metamethod for the current instruction, above the top.
func (s *State) callHandler(then continuation, handler Value, args ...Value) {
	if end := s.base + addr(*s.u32(addr(s.code()) + codeFrame)); s.top < end && s.isAboveRegisters(s.pc, then) {
		clear(s.values(s.top, int((end-s.top)/word)))
		s.top = end
	}
	s.pushCall(handler, args)
	s.enter(len(args), uint8(1+b2i(then != thenAdvance && then != thenRepeat)), then)
}

// enter pushes a frame for the function below the top nargs values. May collect.
func (s *State) enter(nargs int, want uint8, then continuation) {
	s.noteTime()
	base := s.top - slots(nargs)
	if function := s.load(base - word); s.tagOf(function) == tagClosure && (s.hookMask&HookCall == 0 || s.Hooks().currentHook() != nil) {
		// Read as 16 bits, the parameters of a function with varargs are too many.
		code := s.get(function, closureCode)
		if int(uint16(*s.u32(addr(code) + codeParams))) <= min(nargs, 255) && base+addr(*s.u32(addr(code) + codeFrame)) <= s.limit && s.frame < s.frameLimit {
			s.pushFrame(base, want, then)
			s.pc, s.hookPC = addr(code)+codeStream, 0
			s.fuel -= int64(s.length(code)) * word
			return
		}
	}
	nargs = s.resolveCallee(nargs, then)
	s.ensure(s.slotsNeeded(nargs))
	s.pushFrame(s.top-slots(nargs), want, then)
	s.start(nargs)
}

func (s *State) pushFrame(base addr, want uint8, then continuation) {
	s.frame += frameSize
	*s.record(s.frame) = frame{returnPC: s.pc + word, delta: uint32(base - s.base), want: want, then: then}
	s.base = base
}

// resolveCallee follows __call until a function lies below the arguments, and gives their number.
func (s *State) resolveCallee(nargs int, then continuation) int {
	for chain := 0; !s.IsFunction(s.load(s.top - slots(nargs+1))); chain++ {
		s.Proxies().Unveil(s.Top() - Slot(nargs))
		s.ensure(1)
		call := s.values(s.top-slots(nargs+1), nargs+2)
		handler := s.Metamethod(call[0], EventCall)
		if handler == Nil {
			s.Throw(s.messages().callMessage(call[0], then))
		} else if chain == maxChain {
			s.runtimeError("'__call' chain too long; possible loop")
		}
		copy(call[1:], call)
		call[0], s.top, nargs = handler, s.top+word, nargs+1
		s.spendOnValues(nargs)
		s.fuel -= int64(chain) * word
	}
	return nargs
}

// slotsNeeded gives how far above the top a call may reach.
func (s *State) slotsNeeded(nargs int) int {
	function := s.load(s.top - slots(nargs+1))
	if s.tagOf(function) == tagNative {
		return NativeSlots
	}
	code := s.get(function, closureCode)
	n := int(*s.u32(addr(code) + codeFrame) / word)
	if *s.u8(addr(code) + codeVararg) != 0 {
		return n + 2 + max(int(*s.u8(addr(code) + codeParams))-nargs, 0)
	}
	return max(n-nargs, 0)
}

// start begins the function of the top frame, whose arguments reach the top.
func (s *State) start(nargs int) {
	function := s.load(s.base - word)
	if s.tagOf(function) == tagNative {
		s.payFor(function)
		s.next = s.nativeOf(function).Call
	} else {
		s.startLua(function, nargs)
	}
	s.hookPC, s.callHookDue = 0, s.hookMask&HookCall != 0 && s.Hooks().currentHook() == nil
	if s.callHookDue && s.next != nil {
		s.afterHook, s.next = s.next, callHookThenNative
	}
}

func (s *State) startLua(function Value, nargs int) {
	code := s.get(function, closureCode)
	params := int(*s.u8(addr(code) + codeParams))
	for ; nargs < params; nargs++ {
		s.Push(Nil)
	}
	if *s.u8(addr(code) + codeVararg) != 0 {
		s.Push(SmallInt(nargs - params))
		s.Push(function)
		fixed, record := s.values(s.base, params), s.record(s.frame)
		copy(s.values(s.top, params), fixed)
		clear(fixed)
		record.delta += uint32(s.top - s.base)
		record.flags |= hasVarargs
		s.base = s.top
		s.fuel -= int64(nargs)
	}
	s.top, s.pc = s.base+slots(params), addr(code)+codeStream
	s.fuel -= int64(s.length(code)) * word
}

// varargs lends the extra arguments of the frame at base.
func (s *State) varargs(base addr) []Value {
	n := int(s.load(base - 2*word).Int())
	return s.values(base-slots(n+2), n)
}

// destination gives where the results of the frame at base go: where its function was called.
func (s *State) destination(base addr, record *frame) addr {
	if record.flags&hasVarargs == 0 {
		return base - word
	}
	params := int(*s.u8(addr(s.get(s.load(base-word), closureCode)) + codeParams))
	return base - slots(len(s.varargs(base))+params+3)
}

// tailCall replaces the top frame's function with the one below the top nargs values. A native
// function gets a frame of its own, and the Return that follows passes its results on.
func (s *State) tailCall(nargs int) {
	nargs = s.resolveCallee(nargs, thenLua)
	if s.tagOf(s.load(s.top-slots(nargs+1))) == tagNative || s.record(s.frame).flags&hasToClose != 0 && s.hasPending(s.base) {
		s.enter(nargs, 0, thenLua)
		return
	}
	s.ensure(s.slotsNeeded(nargs))
	record := s.record(s.frame)
	base := s.destination(s.base, record) + word
	copy(s.values(base-word, nargs+1), s.values(s.top-slots(nargs+1), nargs+1))
	record.delta -= uint32(s.base - base)
	record.marks, record.flags = isTail, record.flags&atFloor
	s.base, s.top = base, base+slots(nargs)
	s.start(nargs)
}

// leave pops the top frame, whose results are the top n values.
func (s *State) leave(n int) {
	s.noteTime()
	if s.hookMask&HookReturn != 0 {
		s.Hooks().returnHook(n)
	}
	record := s.record(s.frame)
	want, then := int(record.want)-1, record.then
	if want == All {
		want = n
	}
	to, from := s.destination(s.base, record), s.top-slots(n)
	if to+slots(want) > s.limit { // only a call from Go can want more than its frame has room for
		s.growStacks(want)
		record = s.record(s.frame)
		to, from = s.destination(s.base, record), s.top-slots(n)
	}
	for i := range slots(want) / word {
		v := Nil
		if i < addr(n) {
			v = s.load(from + i*word)
		}
		s.storeInStack(to+i*word, v)
	}
	s.top = to + slots(want)
	s.popFrame()
	if s.hookPC = s.pc - word; then != thenLua {
		s.proceed(then)
	}
}

func (s *State) popFrame() {
	record := s.record(s.frame)
	s.pc, s.base, s.frame = record.returnPC, s.base-addr(record.delta), s.frame-frameSize
	if record.flags&isProtected != 0 {
		s.pcalls = max(s.pcalls-1, 0) // one that was yielded across no longer counts
	}
	if record.flags&atFloor != 0 {
		s.placeFloor()
	}
}

// proceed goes on with whatever was waiting for the results at the top.
func (s *State) proceed(then continuation) {
	s.pc -= word
	switch then {
	case thenStore:
		s.complete(s.Pop())
	case thenAdvance:
		s.advance()
	case thenTest:
		s.stepper().jumpIf(Truthy(s.Pop()))
	case thenTestNot:
		s.stepper().jumpIf(!Truthy(s.Pop()))
	case thenConcat:
		s.stepper().stepConcat()
	case thenRepeat:
		s.stepper().step()
	case thenNative:
		s.resumeNative()
	case thenEnd:
		s.Coroutines().endCoroutine()
	default:
		s.returned = true
	}
}

func (s *State) resumeNative() { s.next = resumeWithRoom }

func resumeWithRoom(s *State) Results {
	s.ensure(NativeSlots)
	return s.nativeOf(s.load(s.base - word)).Resume(s)
}
