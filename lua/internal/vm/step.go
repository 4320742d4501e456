package vm

import "github.com/tenure/tenure/lua/internal/bytecode"

// setLiveTop puts the top just above the registers that the current instruction needs, so that a
// collection keeps no stale value alive and a call can use the rest.
func (s *State) setLiveTop() {
	if opcodes[s.instruction(s.pc).op].extent != openExtent {
		s.top = s.register(*s.liveAt(s.code(), s.pc))
	}
}

func (s *State) code() Value { return s.get(s.load(s.base-word), closureCode) }

func (s *State) advance() { s.pc += s.instruction(s.pc).size() }

// complete ends an instruction that stores one result.
func (s *State) complete(v Value) {
	s.storeInStack(s.register(s.instruction(s.pc).a), v)
	s.advance()
}

// jump burns fuel for the code that it goes back over, and refunds what it skips: entering a
// function has paid for all of it.
func (s stepper) jump() {
	d := s.instruction(s.pc).d
	s.pc += word + addr(d)
	s.fuel += int64(d)
}

func (s stepper) jumpIf(outcome bool) {
	if outcome == (s.instruction(s.pc).c != 0) {
		s.jump()
	} else {
		s.advance()
	}
}

// counted gives the number of values from register first, for a count that may be open.
func (s stepper) counted(first addr, count uint8) int {
	if count == 0 {
		return int((s.top - first) / word)
	}
	return int(count) - 1
}

func (s stepper) upvalueCell(i uint8) Value {
	return s.get(s.load(s.base-word), closureCells+addr(i)*word)
}

func (s stepper) cellIn(r uint8) Value {
	cell := s.load(s.register(r))
	if s.tagOf(cell) != tagCell {
		s.runtimeError("attempt to use a captured variable whose cell is lost")
	}
	return cell
}

// step performs the instruction at pc, or starts the call that will.
func (s stepper) step() {
	in := s.instruction(s.pc) // code never moves
	op := opcodes[in.op].meaning
	if op == bytecode.Call {
		nargs := s.counted(s.register(in.a)+word, in.b)
		s.top = s.register(in.a) + slots(1+nargs)
		if !s.messages().failsToCall(s.load(s.register(in.a))) {
			s.enter(nargs, in.c, thenLua)
		}
		return
	}
	if op == bytecode.Concat {
		s.top = s.register(in.b) + slots(int(in.c))
		s.stepConcat()
		return
	}
	s.setLiveTop()
	r := func(i uint8) Value { return s.load(s.register(i)) }
	k := func() Value { return s.load(s.pc + word) }

	switch op {
	case bytecode.Move:
		s.complete(r(in.b))
	case bytecode.LoadK:
		s.complete(k())
	case bytecode.LoadNil:
		clear(s.values(s.register(in.a), int(in.b)))
		s.advance()
	case bytecode.NewCell:
		cell := s.allocate(newCell)
		s.storeInNew(cell, cellValue, r(in.b))
		s.complete(cell)
	case bytecode.GetCell:
		s.complete(s.get(s.cellIn(in.b), cellValue))
	case bytecode.SetCell:
		s.store(addr(s.cellIn(in.a))+cellValue, r(in.b))
		s.advance()
	case bytecode.GetUp:
		s.complete(s.get(s.upvalueCell(in.b), cellValue))
	case bytecode.SetUp:
		s.store(addr(s.upvalueCell(in.a))+cellValue, r(in.b))
		s.advance()

	case bytecode.GetUpField:
		s.stepGetField(s.get(s.upvalueCell(in.b), cellValue), inUpvalue(in.b))
	case bytecode.GetField:
		s.stepGetField(r(in.b), inRegister(in.b))
	case bytecode.Self:
		s.storeInStack(s.register(in.a)+word, r(in.b))
		if s.top < s.register(in.a)+2*word {
			s.top = s.register(in.a) + 2*word
		}
		s.stepGetField(r(in.b), inRegister(in.b))
	case bytecode.SetUpField:
		s.stepSetField(inUpvalue(in.a), r(in.b))
	case bytecode.SetField:
		s.stepSetField(inRegister(in.a), r(in.b))
	case bytecode.GetIndex:
		s.stepGet(r(in.b), r(in.c), inRegister(in.b))
	case bytecode.GetInt:
		s.stepGet(r(in.b), SmallInt(int(in.d)), inRegister(in.b))
	case bytecode.SetIndex:
		s.stepSet(inRegister(in.a), r(in.b), r(in.c), computedKey)
	case bytecode.SetIndexK:
		s.stepSet(inRegister(in.a), r(in.b), k(), computedKey)
	case bytecode.SetInt:
		s.stepSet(inRegister(in.a), SmallInt(int(in.d)), r(in.b), computedKey)

	case bytecode.NewTable:
		s.complete(s.Tables().New(int(in.d), int(in.c)))
	case bytecode.NewRecord:
		s.stepNewRecord(in)
	case bytecode.NewList:
		n := s.counted(s.register(in.b), in.c)
		t := s.Tables().New(n, 0)
		copy(s.Tables().list(t), s.values(s.register(in.b), n))
		s.complete(t)
	case bytecode.SetList:
		s.stepSetList(in)

	case bytecode.Unm, bytecode.BNot:
		s.stepArith(EventUnm+Event(op-bytecode.Unm), r(in.b), r(in.b), inRegister(in.b), inRegister(in.b))
	case bytecode.Not:
		s.complete(Bool(!Truthy(r(in.b))))
	case bytecode.Len:
		if length, handler := s.measure(r(in.b), inRegister(in.b)); handler != Nil {
			s.callHandler(thenStore, handler, r(in.b), r(in.b))
		} else {
			s.complete(length)
		}

	case bytecode.Jump:
		s.jump()
	case bytecode.Test:
		s.jumpIf(Truthy(r(in.a)))
	case bytecode.Eq:
		s.stepEqual(r(in.a), r(in.b))
	case bytecode.EqK:
		s.jumpIf(s.RawEqual(r(in.a), k()))
	case bytecode.Lt, bytecode.Le:
		s.stepOrder(EventLt+Event(op-bytecode.Lt), r(in.a), r(in.b))
	case bytecode.LtK, bytecode.LeK:
		s.stepOrder(EventLt+Event(op-bytecode.LtK), r(in.a), k())
	case bytecode.GtK, bytecode.GeK:
		s.stepOrder(EventLt+Event(op-bytecode.GtK), k(), r(in.a))

	case bytecode.TailCall:
		s.noteEnd(false)
		nargs := s.counted(s.register(in.a)+word, in.b)
		s.top = s.register(in.a) + slots(1+nargs)
		s.tailCall(nargs)
	case bytecode.Return:
		if !s.stepClose(s.base) {
			s.noteEnd(true)
			n := s.counted(s.register(in.a), in.b)
			s.returnValues(s.register(in.a), n)
		}
	case bytecode.Vararg:
		s.stepVararg(in)
	case bytecode.PackVarargs:
		s.stepPackVarargs()
	case bytecode.Closure:
		s.stepClosure(in)

	case bytecode.ForPrep:
		s.stepForPrep(in)
	case bytecode.ForLoop:
		s.stepForLoop(in)
	case bytecode.IterPrep:
		s.stepIterPrep(in)
	case bytecode.IterCall:
		s.stepIterCall(in)
	case bytecode.IterLoop:
		if control := s.load(s.register(in.a) + 4*word); control != Nil {
			s.storeInStack(s.register(in.a)+2*word, control)
			s.jump()
		} else {
			s.advance()
		}
	case bytecode.ToClose:
		s.markToClose(in.a)
		s.advance()
	case bytecode.Close:
		if !s.stepClose(s.register(in.a)) {
			s.advance()
		}

	default:
		switch {
		case op <= bytecode.Shr:
			s.stepArith(EventAdd+Event(op-bytecode.Add), r(in.b), r(in.c), inRegister(in.b), inRegister(in.c))
		case in.c == 0:
			s.stepArith(EventAdd+Event(op-bytecode.AddK), r(in.b), k(), inRegister(in.b), operand{})
		default:
			s.stepArith(EventAdd+Event(op-bytecode.AddK), k(), r(in.b), operand{}, inRegister(in.b))
		}
	}
}

// returnValues leaves the top frame with the n values from first.
func (s stepper) returnValues(first addr, n int) {
	if end := first + slots(n); s.hookMask&HookReturn == 0 || end >= s.top {
		s.top = end
	} else { // the hook may look at the locals above them
		offset := first - s.base
		s.ensure(n)
		s.top += slots(copy(s.values(s.top, n), s.values(s.base+offset, n)))
	}
	s.spendOnValues(n)
	s.leave(n)
}

func (s stepper) stepGetField(obj Value, from operand) {
	if s.messages().failsToIndex(obj, EventIndex, from) {
		return
	}
	s.Proxies().unveil(&obj)
	s.caches().learn(s.pc, obj)
	key := s.site(s.pc).key
	v, holder, mustCall := s.lookUp(obj, &key, from)
	if mustCall {
		s.callHandler(thenStore, v, holder, key)
		return
	}
	if holder != obj {
		s.caches().learnHolder(s.pc, holder)
	}
	s.complete(v)
}

func (s stepper) stepGet(obj, key Value, from operand) {
	if s.messages().failsToIndex(obj, EventIndex, from) {
		return
	}
	if v, holder, mustCall := s.lookUp(obj, &key, from); mustCall {
		s.callHandler(thenStore, v, holder, key)
	} else {
		s.complete(v)
	}
}

func (s stepper) stepSetField(target operand, v Value) {
	pc := s.pc
	if !s.stepSet(target, s.site(pc).key, v, namedKey) {
		return
	}
	if t := s.valueOf(target); s.tagOf(t) == tagTable {
		s.caches().learn(pc, t)
	}
}

// stepSet reports whether the store is complete.
func (s stepper) stepSet(target operand, key, v Value, origin keyOrigin) bool {
	if s.messages().failsToIndex(s.valueOf(target), EventNewIndex, target) {
		return false
	}
	handler, receiver := s.assign(s.valueOf(target), &key, &v, origin, target)
	if handler != Nil {
		s.callHandler(thenAdvance, handler, receiver, key, v)
		return false
	}
	s.advance()
	return true
}

// stepNewRecord builds a table whose shape is cached in the next word, and whose keys follow that.
func (s stepper) stepNewRecord(in *instruction) {
	key := func(i int) Value { return s.load(s.pc + slots(2+i)) }
	shape := s.load(s.settleAt(s.code(), s.pc+word))
	if shape == Nil {
		shape = s.rootShape
		for i := 0; i < int(in.c) && shape != Nil; i++ {
			shape = s.Tables().extendShape(shape, key(i))
		}
		s.store(s.pc+word, shape)
	}
	if shape == Nil {
		t := s.t.PushRoot(s.Tables().New(0, 0))
		for i := range int(in.c) {
			s.Tables().RawSet(s.t.Root(t), key(i), s.load(s.register(in.b)+slots(i)))
		}
		s.complete(s.t.PopRoot())
		return
	}
	t := s.allocate(newTable.WithLength(int(in.d)), &shape)
	s.storeInNew(t, tableShape, shape)
	s.storeInNew(t, tableFields, t)
	copy(s.values(addr(t)+slotsData, int(in.c)), s.values(s.register(in.b), int(in.c)))
	s.complete(t)
}

func (s stepper) stepSetList(in *instruction) {
	t, n := s.load(s.register(in.a)), s.counted(s.register(in.a)+word, in.b)
	if s.tagOf(t) != tagTable {
		s.messages().typeError(t, "fill", operand{})
	}
	// Only damaged bytecode starts beyond the end of the list.
	if size := int(in.d) + n; size > len(s.Tables().list(t)) && int(in.d) <= len(s.Tables().list(t)) {
		s.Collector().tryChange(new(relief), func() { s.Tables().growList(&t, size, 0) }, &t) // or else RawSetInt grows it
	}
	for i := range n {
		t, key, v := s.load(s.register(in.a)), int64(in.d)+int64(i)+1, s.load(s.register(in.a)+slots(1+i))
		if at := s.Tables().listSlot(t, key); at != 0 { // a constructor's list keeps its size, whatever gaps it has
			s.store(at, v)
		} else {
			s.Tables().RawSetInt(t, key, v)
		}
	}
	s.spendOnValues(n)
	s.advance()
}

func (s stepper) stepVararg(in *instruction) {
	want := int(in.c) - 1
	if want == All {
		want = len(s.varargs(s.base))
		s.ensure(max(int(in.a)+want-int(s.Top()), 0))
		s.top = s.register(in.a) + slots(want)
	}
	to := s.values(s.register(in.a), want)
	clear(to[copy(to, s.varargs(s.base)):])
	s.fuel -= int64(want)
	s.advance()
}

func (s stepper) stepPackVarargs() {
	n := len(s.varargs(s.base))
	t := s.t.PushRoot(s.Tables().New(n, 1))
	for i, v := range s.varargs(s.base) {
		s.store(s.Tables().listSlot(s.t.Root(t), int64(i+1)), v)
	}
	s.spendOnValues(n)
	key := s.Strings().New("n")
	s.Tables().put(s.t.Root(t), key, SmallInt(n), 0, namedKey)
	s.complete(s.t.PopRoot())
}

// stepClosure builds a closure of the code in the next word. A word for each of its cells follows.
func (s stepper) stepClosure(in *instruction) {
	closure := s.allocate(newClosure.WithLength(int(in.c)))
	s.storeInNew(closure, closureCode, s.load(s.pc+word))
	for i, capture := range s.values(s.pc+2*word, int(in.c)) {
		if capture&capturedRegister != 0 {
			s.storeInNew(closure, closureCells+slots(i), s.cellIn(uint8(capture)))
		} else {
			s.storeInNew(closure, closureCells+slots(i), s.upvalueCell(uint8(capture)))
		}
	}
	s.complete(closure)
}
