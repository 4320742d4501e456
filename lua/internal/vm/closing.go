package vm

// A coroutine's retain stack holds the positions of its to-be-closed variables, in ascending order.

// markToClose registers the variable in a register of the top frame. May collect.
func (s *State) markToClose(r uint8) {
	v := s.load(s.register(r))
	if !Truthy(v) {
		return
	}
	if s.Metamethod(v, EventClose) == Nil {
		name := "?"
		if o := s.Debug().originOf(s.code(), s.pc, inRegister(r)); o.kind == "local" {
			name = o.name
		}
		s.runtimeError("variable '%s' got a non-closable value", name)
	}
	position := SmallInt(int((s.register(r) - s.stack) / word))
	if err := s.Collector().tryCollecting(func() error { return s.t.Retain(position) }); err != nil {
		if !s.heapClosed { // nothing else would close it
			v = s.load(s.register(r))
			s.CallWith(s.Metamethod(v, EventClose), v, s.specials[specialNoMemory])
		}
		s.check(err)
	}
	s.record(s.frame).flags |= hasToClose
}

// lastPending gives the address of the last variable that is to be closed, or 0.
func (s *State) lastPending() addr {
	pending := s.t.Retained(s.context())
	if len(pending) == 0 {
		return 0
	}
	return s.stack + addr(pending[len(pending)-1].Int())*word
}

func (s *State) hasPending(level addr) bool { return s.lastPending() >= level }

// takePending takes the last variable off the list, and gives its value and its __close.
func (s *State) takePending() (v, handler Value) {
	// Only damaged bytecode lets a variable go out of scope unclosed.
	if at := s.lastPending(); at < s.top {
		v = s.unboxed(s.load(at))
	}
	s.context().Release(1)
	return v, s.Metamethod(v, EventClose)
}

// unboxed gives the value of a local variable, from the content of its register.
func (s *State) unboxed(v Value) Value {
	if s.tagOf(v) == tagCell {
		return s.get(v, cellValue)
	}
	return v
}

// stepClose starts to close the last variable at or above level, if there is one. The current
// instruction then runs again.
func (s stepper) stepClose(level addr) bool {
	if s.record(s.frame).flags&hasToClose == 0 || !s.hasPending(level) {
		return false
	}
	v, handler := s.takePending()
	if !s.hasPending(s.base) {
		s.record(s.frame).flags &^= hasToClose
	}
	s.callHandler(thenRepeat, handler, v, Nil)
	return true
}

// pushClosing pushes the call that closes the last variable after an error, which is in a slot below
// it. All that is above the variable is dead. May collect.
func (s *State) pushClosing(failure Slot) {
	at := s.lastPending()
	v, handler := s.takePending()
	s.top = max(min(s.top, at), s.slot(failure+1))
	s.pushCall(handler, []Value{v, s.Get(failure)})
}

// CloseMainVariables closes the main coroutine's pending variables from wherever the state is
// running, and drops no frame. An Abort must follow. May collect.
func (s *State) CloseMainVariables() {
	s.Push(Nil)
	for failure := s.Top(); ; {
		s.save()
		main := s.t.Context(s.Main().Ref())
		pending := s.t.Retained(main)
		if len(pending) == 0 {
			return
		}
		v := Nil
		if at := int(pending[len(pending)-1].Int()); at < main.Top() {
			v = s.unboxed(s.t.Values(main)[at])
		}
		main.Release(1)
		if s.Try(nil, func() { s.CallWith(s.Metamethod(v, EventClose), v, s.Get(failure)) }) != nil {
			s.Set(failure, s.Pop())
		}
	}
}
