package vm

import (
	"errors"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// Return says what becomes of the results of a saved call. Files hold these numbers.
type Return uint8

// The numbers are those of docs/saved-format.md, and a continuation's may change.
var continuations = [...]continuation{
	thenLua, thenStore, thenAdvance, thenTest, thenTestNot, thenConcat, thenRepeat, thenNative, thenEnd, thenGo, thenHook, thenFinalizer,
}

// Call is one saved call. The first of a coroutine's is none, and has only slots.
type Call struct {
	Return                         Return
	Want                           int // results, or All
	IsTail, IsProtected, HasFailed bool
	Instruction                    int // of a Lua function: the one that it waits in, or is about to perform
	Varargs, Slots                 int // how many
}

// Wait is a way in which a native function may be under way while nothing runs. Its Resume relies on no more.
type Wait struct {
	For   Awaited
	Slots int // the fewest that it has
	Want  int // from a call
}

// Awaited is what a native function waits for.
type Awaited uint8

// What it may be.
const (
	AwaitsCall      Awaited = iota // after CallThen
	AwaitsProtected                // after ProtectThen
	AwaitsClosing                  // after that call has failed
	AwaitsCoroutine                // after Resume
	AwaitsResume                   // after Yield
	AwaitsHost                     // after Suspend
)

// ProtectedWaits are those of a function whose Resume is FinishProtected.
var ProtectedWaits = []Wait{{AwaitsProtected, 1, All}, {AwaitsClosing, 2, 0}}

// placedCall is a Call with its function, which is good until the next collection, and its instruction's address.
type placedCall struct {
	Call
	function Value // nil for the first
	pc       addr
}

var errBadWait = errors.New("a call waits in a way that its function cannot go on from")

// mayAwait reports whether c is a native function's, which can go on from that.
func (s Saving) mayAwait(c placedCall, what Awaited, want int) bool {
	if s.tagOf(c.function) != tagNative || c.IsProtected != (what == AwaitsProtected || what == AwaitsClosing) || c.HasFailed != (what == AwaitsClosing) {
		return false
	}
	for _, w := range s.nativeOf(c.function).Waits {
		if w.For == what && w.Want == want && c.Slots >= w.Slots {
			return true
		}
	}
	return false
}

// mayCall reports whether caller can go on from the return of callee.
func (s Saving) mayCall(caller placedCall, callee Call, isRoot bool) bool {
	switch then := continuations[callee.Return]; {
	case caller.function == Nil:
		return caller.Slots == 0 && callee.Want == All && then == [...]continuation{thenEnd, thenGo}[b2i(isRoot)]
	case s.IsLuaFunction(caller.function):
		least, most, want := s.whileCalling(caller.function, caller.pc, then)
		return least <= caller.Slots && caller.Slots <= most && callee.Want == want && !caller.IsProtected && !caller.HasFailed
	case then != thenNative:
		return false
	}
	return s.mayAwait(caller, AwaitsCall, callee.Want) || s.mayAwait(caller, AwaitsProtected, callee.Want) || s.mayAwait(caller, AwaitsClosing, callee.Want)
}

// whileCalling gives the slots that a Lua function has while the instruction at pc waits for a call, and the results
// that it wants. The range is empty if that instruction makes no such call.
func (s Saving) whileCalling(function Value, pc addr, then continuation) (least, most, want int) {
	in := s.instruction(pc)
	op, a, live := opcodes[in.op].meaning, int(in.a), int(*s.liveAt(s.codeOf(function), pc))
	within := func(first, last bytecode.Op) bool { return first <= op && op <= last }
	switch then {
	case thenLua:
		if op == bytecode.IterCall {
			a += 4
		}
		if op == bytecode.Call || op == bytecode.TailCall || op == bytecode.IterCall {
			return a, a, int(in.c) - 1
		}
	case thenStore:
		if op == bytecode.Self {
			return max(live, a+2), max(live, a+2), 1
		} else if op == bytecode.GetUpField || op == bytecode.GetField || op == bytecode.GetIndex || op == bytecode.GetInt ||
			op == bytecode.Len || within(bytecode.Add, bytecode.BNot) {
			return live, live, 1
		}
	case thenAdvance:
		if op == bytecode.SetUpField || op == bytecode.SetField || op == bytecode.SetInt || within(bytecode.SetIndex, bytecode.SetIndexK) {
			return live, live, 0
		}
	case thenTest, thenTestNot:
		if within(bytecode.Eq, bytecode.GeK) {
			return live, live, 1
		}
	case thenConcat:
		if op == bytecode.Concat {
			return int(in.b), int(in.b) + int(in.c) - 2, 1
		}
	case thenRepeat:
		if op == bytecode.Return && opcodes[in.op].extent == openExtent {
			return live, MaxSavedSlots, 0
		} else if op == bytecode.Return || op == bytecode.Close {
			return live, live, 0
		}
	}
	return 1, 0, 0
}

// mayRest reports whether a coroutine that has not failed can go on from its top call.
func (s Saving) mayRest(top placedCall, status Status, hasResumer bool) bool {
	switch {
	case status == Dead:
		return top.function == Nil && top.Slots == 0
	case top.function == Nil:
		return top.Slots > 0 && !hasResumer
	case status == Suspended:
		return s.mayAwait(top, AwaitsResume, 0)
	case s.IsLuaFunction(top.function):
		return top.Slots >= int(*s.liveAt(s.codeOf(top.function), top.pc)) && !top.IsProtected && !top.HasFailed
	}
	return s.mayAwait(top, AwaitsCoroutine, 0) || s.mayAwait(top, AwaitsHost, 0)
}

// CheckTask checks that a rebuilt coroutine is the innermost of a task, and takes it and its resumers. take
// reports false for one that another task has.
func (s Saving) CheckTask(innermost Value, take func(co Value) bool) error {
	for co, depth := innermost, 0; co != Nil; co, depth = s.t.Context(co.Ref()).Local(localResumer), depth+1 {
		c := s.topFrame(co)
		top := placedCall{Call: Call{Slots: MaxSavedSlots}}
		if c.isCall() {
			top.function = s.load(c.base - word)
		}
		if s.Coroutines().StatusOf(co) != Normal || s.mayAwait(top, AwaitsCoroutine, 0) != (depth > 0) || depth > maxNesting+handlerNesting || !take(co) {
			return errors.New("a task's coroutines do not wait for each other")
		}
	}
	return nil
}
