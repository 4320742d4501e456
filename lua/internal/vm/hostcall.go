package vm

// CallAsHost is TryAsHost around Call, of a function and arguments that are pushed already, and that a
// failure drops. It is the host's commonest use of a state, so it defers one function in place of two.
// May collect.
func (s *State) CallAsHost(handler func(*State, Value) Value, nargs, want int) (failure *Failure) {
	n := len(s.tries)
	if n == cap(s.tries) {
		s.tries = append(s.tries, try{})
	}
	s.tries = s.tries[:n+1]
	t, depth, pc := &s.tries[n], s.goDepth+1, s.pc
	t.level, t.frame, t.base, t.top, t.pc = s.level, s.frame-s.frames, s.base-s.stack, s.top-slots(nargs+1)-s.stack, pc
	t.goDepth, t.pcalls, t.roots, t.handler, t.stopsAbort = depth, s.pcalls, s.t.NextRoot(), handler, true
	s.goDepth = depth
	if catcher := s.attemptCall(depth, nargs, want); catcher == depth || catcher > depth && !s.resumeCall(n) {
		failure = s.recoverTo(n)
	}
	s.pc, s.goDepth, s.tries = pc, depth-1, s.tries[:n]
	return failure
}

// attemptCall gives 0, or the goDepth that is to catch an error: the try's own, or the run loop's above it.
func (s *State) attemptCall(depth, nargs, want int) (catcher int) {
	defer func() {
		if s.catcher != 0 && (s.catcher == depth || s.catcher == depth+1) {
			catcher = s.catcher
			s.stopUnwinding(recover())
		}
	}()
	if s.isTooNested() {
		s.checkNesting()
	}
	s.enter(nargs, uint8(want+1), thenGo)
	if s.goDepth++; s.next == nil && s.isUndisturbed() {
		s.runCores()
	}
	if !s.returned {
		s.goDepth--
		s.run()
	}
	s.returned = false
	return 0
}

// resumeCall goes on from an error that a pcall or a coroutine within the call of try n catches.
func (s *State) resumeCall(n int) bool {
	depth, roots := s.tries[n].goDepth, s.tries[n].roots
	return s.attempt(depth, func() {
		s.goDepth = depth + 1
		s.t.TruncateRoots(roots)
		s.catch()
		s.goDepth = depth
		s.run()
	})
}

// Follow completes an Enter for which the host has unparked the thread itself.
func (s *State) Follow() {
	if s.epoch != s.t.Epoch() {
		s.reload()
	}
}

// LeaveAndUnlock is Leave that also gives the thread's lock back.
func (s *State) LeaveAndUnlock() {
	if s.heapClosed {
		s.t.Unlock()
		return
	}
	s.save()
	s.t.ParkAndUnlock()
}

// Argument is Get for slot i+1, which must be in use.
func (s *State) Argument(i int) Value { return s.load(s.base + slots(i)) }
