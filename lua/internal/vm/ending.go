package vm

// CallMain is Call, and calls atEnd, with the state parked, while the function's locals are still
// alive: as it returns, as it makes a tail call, or as an error or an Abort leaves it. After a tail
// call it calls atEnd once more, when the callee has ended. atEnd must not use the state. May collect.
func (s *State) CallMain(nargs int, atEnd func()) {
	s.checkNesting()
	pc := s.pc
	s.enter(nargs, 0, thenGo)
	s.runMain(s.frame, atEnd)
	if s.pc = pc; s.top+NativeSlots*word > s.limit {
		s.growStacks(NativeSlots)
	}
}

// runMain is run, with atEnd for the function of a frame. A task that halts has not ended. May collect.
func (s *State) runMain(frame addr, atEnd func()) {
	outer := s.ending
	s.ending = ending{atEnd: atEnd}
	defer func() {
		// An error unwinds by panicking, and the frames stay until its Try has recovered.
		if !s.ending.hasReturned && s.catcher != 0 && !s.heapClosed {
			_ = s.tryCollecting(s.ending.notify(s)) // only a closed heap fails, and that is noted
		}
		s.ending = outer
	}()
	s.record(frame).flags |= isMain
	if s.run(); !s.ending.hasReturned && !s.hasHalted {
		s.ending.hasReturned = true
		s.collecting(s.ending.notify(s))
	}
}

// ending belongs to the innermost runMain.
type ending struct {
	atEnd       func()
	hasReturned bool
}

func (e ending) notify(s *State) func() error {
	return func() error {
		s.t.Park()
		e.atEnd()
		return s.t.Unpark()
	}
}

// noteEnd comes before each Return and TailCall that step performs. May collect.
func (s *State) noteEnd(returns bool) {
	if s.record(s.frame).flags&isMain != 0 && s.ending.atEnd != nil && !s.ending.hasReturned {
		s.ending.hasReturned = returns
		s.collecting(s.ending.notify(s))
	}
}
