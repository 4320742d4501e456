package vm

// CallMain is Call, and calls atEnd, with the state parked, while the function's locals are still
// alive: as it returns, as it makes a tail call, or as an error or an Abort leaves it. After a tail
// call it calls atEnd once more, when the callee has ended. atEnd must not use the state. May collect.
func (s *State) CallMain(nargs int, atEnd func()) {
	s.checkNesting()
	pc, outer := s.pc, s.ending
	s.ending = ending{atEnd: atEnd}
	defer func() {
		// An error unwinds by panicking, and the frames stay until its Try has recovered.
		if !s.ending.hasReturned && s.catcher != 0 && !s.heapClosed {
			_ = s.tryCollecting(s.ending.notify(s)) // only a closed heap fails, and that is noted
		}
		s.ending = outer
	}()
	s.enter(nargs, 0, thenGo)
	s.record(s.frame).flags |= isMain
	s.run()
	if s.pc = pc; !s.ending.hasReturned {
		s.ending.hasReturned = true
		s.collecting(s.ending.notify(s))
	}
	if s.top+NativeSlots*word > s.limit {
		s.growStacks(NativeSlots)
	}
}

// ending belongs to the innermost CallMain.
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
	if s.record(s.frame).flags&isMain != 0 && !s.ending.hasReturned {
		s.ending.hasReturned = returns
		s.collecting(s.ending.notify(s))
	}
}
