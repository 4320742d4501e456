package vm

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

	hookMask      HookMask
	hookCount     int
	hookCountdown int
	hookPC        addr // the last instruction traced in the top frame, or 0 at its start
	hookDepth     int  // the goDepth of the hook that is running, or 0
	callHookDue   bool
	afterHook     func(*State) Results
	// transfer is the values that the frame under a call or return hook is given or gives.
	transfer struct{ frame, first, count int }
}

// SetHook says when a coroutine's hook is called. A count goes with HookCount.
func (s *State) SetHook(co Value, mask HookMask, count int) {
	s.setLocal(co, localHook, count<<8|int(mask))
	s.setLocal(co, localCountdown, count)
	if co == s.Current() {
		s.loadHook()
	}
}

// HookOf gives what SetHook set.
func (s *State) HookOf(co Value) (mask HookMask, count int) {
	setting := s.local(co, localHook)
	return HookMask(setting), setting >> 8
}

func (s *State) loadHook() {
	s.hookMask, s.hookCount = s.HookOf(s.Current())
	s.hookCountdown = s.local(s.Current(), localCountdown)
}

// callHook calls the hook with the name of an event, and a line or nil. May collect.
func (s *State) callHook(event string, line Value) {
	if s.hookDepth != 0 || s.Hook == nil {
		return
	}
	s.hookDepth = s.goDepth + 1
	s.ensure(NativeSlots)
	hookPC, afterHook := s.hookPC, s.afterHook
	if s.Hook(s) {
		s.Push(s.String(event))
		s.Push(line)
		s.callFromGo(2, 0, thenHook)
	}
	s.hookDepth, s.hookPC, s.afterHook = 0, hookPC, afterHook
}

// transferHook calls the hook about the top n values.
func (s *State) transferHook(event string, n int) {
	if s.hookDepth != 0 {
		return
	}
	s.transfer.frame, s.transfer.first, s.transfer.count = int(s.frame-s.frames), int(s.Top())-n+1, n
	s.callHook(event, Nil)
	s.transfer.frame = 0
}

func (s *State) returnHook(n int) { s.transferHook("return", n) }

func (s *State) entryHook() {
	s.callHookDue = false
	if s.record(s.frame).marks&isTail != 0 {
		s.transferHook("tail call", int(s.Top()))
	} else {
		s.transferHook("call", int(s.Top()))
	}
}

func callHookThenNative(s *State) Results {
	s.entryHook()
	return s.afterHook(s)
}

// stepWithHooks is the dispatch while a hook is set.
func (s *State) stepWithHooks() {
	if s.hookDepth == 0 {
		s.setLiveTop()
		if s.callHookDue {
			s.entryHook()
		}
		if s.hookCountdown--; s.hookMask&HookCount != 0 && s.hookCountdown <= 0 {
			s.hookCountdown = s.hookCount
			s.callHook("count", Nil)
		}
		s.traceLine()
	}
	s.callHookDue = false
	s.step()
}

// traceLine calls the hook on a new line, and after a jump backwards.
func (s *State) traceLine() {
	code, last := s.code(), s.hookPC
	line := *s.lineAt(code, s.pc)
	if line == 0 && !s.isStripped(code) {
		return
	}
	s.hookPC = s.pc
	isNew := last < code+codeStream || last >= s.pc || *s.lineAt(code, last) != line
	switch {
	case s.hookMask&HookLine == 0 || !isNew:
	case line == 0:
		s.callHook("line", Nil)
	default:
		s.callHook("line", SmallInt(int(line)))
	}
}

// isStripped reports whether a function has no lines. Its last instruction would have one.
func (s *State) isStripped(code Value) bool {
	return *s.lineAt(code, code+codeStream+slots(s.length(code)-1)) == 0
}
