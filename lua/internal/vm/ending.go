package vm

// CallMain is Call, and calls atEnd, with the state parked, while the function's locals are still
// alive: as it returns, as it makes a tail call, or as an error or an Abort leaves it. After a tail
// call it calls atEnd once more, when the callee has ended. atEnd must not use the state. May collect.
func (s *State) CallMain(nargs int, atEnd func()) {
	s.checkNesting()
	pc := s.pc
	s.enter(nargs, 0, thenGo)
	s.record(s.frame).flags |= isMain
	s.runMain(atEnd)
	if s.pc = pc; s.top+NativeSlots*word > s.limit {
		s.growStacks(NativeSlots)
	}
}

// runMain is run, with atEnd for the frame that isMain. A task that halts has not ended. May collect.
func (s *State) runMain(atEnd func()) {
	outer := s.ending
	s.ending = ending{atEnd: atEnd}
	defer func() {
		// An error unwinds by panicking, and the frames stay until its Try has recovered.
		if !s.ending.hasReturned && s.catcher != 0 && !s.heapClosed {
			_ = s.Collector().tryCollecting(s.ending.notify(s)) // only a closed heap fails, and that is noted
		}
		s.ending = outer
	}()
	if s.run(); !s.ending.hasReturned && !s.hasHalted {
		s.ending.hasReturned = true
		s.collecting(s.ending.notify(s))
	}
}

// MainCaller calls its first argument with the others, as a program's main function. It is the frame that the
// standard interpreter has below that.
var MainCaller = Builtin(Native{
	Call: func(s *State) Results {
		s.CheckAny(1)
		s.CallThen(int(s.Top())-1, All)
		s.markMain()
		return Pending
	},
	Resume: func(s *State) Results { return Results(s.Top()) },
	Name:   "host.main", Title: Unseen, Waits: []Wait{{For: AwaitsCall, Want: All}},
})

// markMain gives isMain to the frame above a task's first, if that is a native function's. A saved task does not
// keep it.
func (s *State) markMain() {
	c := s.topFrame(s.Main())
	if stack, _ := s.stacksOf(s.Main()); s.taskDepth != 0 && c.frame > c.frames+frameSize && s.tagOf(s.load(stack+word)) == tagNative {
		s.record(c.frames + 2*frameSize).flags |= isMain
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
