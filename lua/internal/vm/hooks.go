package vm

import "sort"

// HookMask is a set of the events that call a coroutine's hook.
type HookMask uint8

// The events.
const (
	HookCall HookMask = 1 << iota
	HookReturn
	HookLine
	HookCount
)

type hooks struct {
	// Hook pushes the function to call for the running coroutine, or reports that it has none.
	Hook func(*State) bool

	hookMask      HookMask // the events that need each instruction traced
	hookCount     int
	hookCountdown int   // in instructions, while they are traced
	countsSteps   bool  // the count hook rides on the fuel, and hookMask is empty
	countEnd      int64 // then, the hook is due once the fuel and its reserve are less
	hookPC        addr  // the last instruction traced in the top frame, or 0 at its start
	callHookDue   bool
	afterHook     func(*State) Results
	runningHooks  []runningHook // at most one for each coroutine, the innermost last

	// What the last event passed, which is good until the heap's epoch or the hook changes.
	lastHook, lastEventName Value
	lastEvent               string
}

// leastCountOfSteps is the least count for which a hook with no other event counts steps, and not instructions.
// The cores look at their fuel only at jumps and calls, which is too coarse for less.
const leastCountOfSteps = 100

// runningHook is a call of a hook. Its coroutine gets no other until it returns.
type runningHook struct {
	level, goDepth int
	frame          addr // the offset of the record that it is about
	line           int  // of a line event
	// The values that the frame is given or gives, at a call or a return.
	firstTransferred, transferred int
}

// currentHook gives the running coroutine's hook, if that is running too.
func (s Hooks) currentHook() *runningHook {
	if n := len(s.runningHooks); n > 0 && s.runningHooks[n-1].level == s.level {
		return &s.runningHooks[n-1]
	}
	return nil
}

// hookAbout gives what the running hook knows of f, or zeroes.
func (s Hooks) hookAbout(f Frame) runningHook {
	if hook := s.currentHook(); hook != nil && f.co == 0 && hook.frame == f.record {
		return *hook
	}
	return runningHook{}
}

// dropUnwoundHooks forgets those that an error has ended.
func (s Hooks) dropUnwoundHooks() {
	for n := len(s.runningHooks); n > 0 && s.runningHooks[n-1].goDepth > s.goDepth; n-- {
		s.runningHooks = s.runningHooks[:n-1]
	}
}

// SetHook says when a coroutine's hook is called. A count goes with HookCount.
func (s Hooks) SetHook(co Value, mask HookMask, count int) {
	s.setLocal(co, localHook, count<<8|int(mask))
	if ridesOnFuel(mask, count) {
		count *= word
	}
	s.setLocal(co, localCountdown, count)
	if co == s.Current() {
		s.loadHook()
	}
}

// HookOf gives what SetHook set.
func (s Hooks) HookOf(co Value) (mask HookMask, count int) {
	setting := s.local(co, localHook)
	return HookMask(setting), setting >> 8
}

func ridesOnFuel(mask HookMask, count int) bool {
	return mask == HookCount && count >= leastCountOfSteps
}

func (s Hooks) loadHook() {
	s.hookMask, s.hookCount = s.HookOf(s.Current())
	s.hookCountdown, s.lastHook = s.local(s.Current(), localCountdown), Nil
	if s.countsSteps = ridesOnFuel(s.hookMask, s.hookCount); s.countsSteps {
		s.hookMask = 0
		s.startCountdown(int64(s.hookCountdown))
	}
}

// countdown gives what is left until the count hook, for loadHook to go on from.
func (s Hooks) countdown() int {
	if s.countsSteps {
		return int(max(s.reserve+s.fuel-s.countEnd, -1))
	}
	return s.hookCountdown
}

// startCountdown makes the count hook due after so much fuel, and ends the slice no later.
func (s Hooks) startCountdown(fuel int64) {
	s.countEnd = s.reserve + s.fuel - fuel
	s.shortenSlice(fuel)
}

// callCountHook is part of a pause. The hook's own steps do not count. May collect.
func (s Hooks) callCountHook() {
	late := s.countEnd - s.reserve - s.fuel
	if late <= 0 || s.finalizing || s.currentHook() != nil {
		return
	}
	period := int64(s.hookCount) * word
	left := period - 1 - (late-1)%period
	s.startCountdown(left) // in case it raises an error
	if s.callHook("count", runningHook{}); s.countsSteps && int64(s.hookCount)*word == period {
		s.startCountdown(left)
	}
}

// isTraced reports whether instructions must run one at a time, in step.
func (s Hooks) isTraced() bool { return s.hookMask != 0 && s.currentHook() == nil }

// callHook calls the hook with the name of an event, and its line or nil. May collect.
func (s Hooks) callHook(event string, hook runningHook) {
	if s.currentHook() != nil || s.Hook == nil {
		return
	}
	s.runningHooks = append(s.runningHooks, runningHook{})
	running := &s.runningHooks[len(s.runningHooks)-1] // a copy of the whole would wait for its fields' stores
	running.level, running.goDepth, running.frame = s.level, s.goDepth+1, s.frame-s.frames
	running.line, running.firstTransferred, running.transferred = hook.line, hook.firstTransferred, hook.transferred
	s.ensure(NativeSlots)
	hookPC, afterHook := s.hookPC, s.afterHook
	if s.pushHook(event) {
		if s.Push(Nil); hook.line > 0 {
			s.Set(s.Top(), SmallInt(hook.line))
		}
		s.callFromGo(2, 0, thenHook)
	}
	s.runningHooks, s.hookPC, s.afterHook = s.runningHooks[:len(s.runningHooks)-1], hookPC, afterHook
}

// pushHook pushes the hook and the name of an event, if there is a hook. May collect.
func (s Hooks) pushHook(event string) bool {
	if s.lastHook != Nil && event == s.lastEvent {
		s.Push(s.lastHook)
		s.Push(s.lastEventName)
		return true
	}
	found := s.Hook(s.State)
	if found {
		s.Push(s.Strings().New(event))
		s.lastHook, s.lastEventName, s.lastEvent = s.Get(s.Top()-1), s.Get(s.Top()), event
	}
	return found
}

// transferHook calls the hook about the top n values.
func (s Hooks) transferHook(event string, n int) {
	s.callHook(event, runningHook{firstTransferred: int(s.Top()) - n + 1, transferred: n})
}

func (s Hooks) returnHook(n int) { s.transferHook("return", n) }

func (s Hooks) entryHook() {
	s.callHookDue = false
	if s.record(s.frame).marks&isTail != 0 {
		s.transferHook("tail call", int(s.Top()))
	} else {
		s.transferHook("call", int(s.Top()))
	}
}

func callHookThenNative(s *State) Results {
	s.Hooks().entryHook()
	return s.afterHook(s)
}

// runTraced is the dispatch while instructions are traced.
func (s Hooks) runTraced() {
	for s.stepWithHooks(); s.next == nil && !s.returned && !s.mustPause() && s.isTraced(); {
		s.stepWithHooks()
	}
}

func (s Hooks) stepWithHooks() {
	if s.callHookDue {
		s.setLiveTop()
		s.entryHook()
	}
	if s.hookCountdown--; s.hookMask&HookCount != 0 && s.hookCountdown <= 0 {
		s.hookCountdown = s.hookCount
		s.setLiveTop()
		s.callHook("count", runningHook{})
	}
	if s.hookMask&HookLine != 0 {
		s.traceLine()
	} else {
		s.hookPC = s.pc
	}
	s.callHookDue = false
	s.timekeeper().stepAndNoteTime()
}

// traceLine calls the hook on a new line, and after a jump backwards.
func (s Hooks) traceLine() {
	code, last := s.code(), s.hookPC
	lines := s.linesOf(code)
	line := s.lineIn(lines, s.pc)
	if line == 0 && !s.isStripped(code) {
		return
	}
	previous := -1
	if last >= addr(code)+codeStream && last < s.pc {
		previous = int(s.lineIn(lines, last))
	}
	if s.hookPC = s.pc; s.get(code, codePassed) != Nil {
		previous = s.tracePassedLines(code, previous)
	}
	if int(line) != previous {
		s.lineHook(line)
	}
}

// tracePassedLines gives the last line that has been reached.
func (s Hooks) tracePassedLines(code Value, previous int) int {
	passed := func() []passedLine { return s.passedLinesIn(s.get(code, codePassed)) }
	offset, n := uint32(s.pc-addr(code)-codeStream), len(passed())
	for i := sort.Search(n, func(i int) bool { return passed()[i].before >= offset }); i < n && passed()[i].before == offset; i++ {
		s.Burn(1)
		if line := passed()[i].line; int(line) != previous {
			s.lineHook(line)
			previous = int(line)
		}
	}
	return previous
}

func (s Hooks) lineHook(line uint32) {
	if s.hookMask&HookLine != 0 { // an earlier hook may have changed it
		s.setLiveTop()
		s.callHook("line", runningHook{line: int(line)})
	}
}

// isStripped reports whether a function has no lines. Its last instruction would have one.
func (s Hooks) isStripped(code Value) bool {
	return s.lineAt(code, addr(code)+codeStream+slots(s.length(code)-1)) == 0
}
