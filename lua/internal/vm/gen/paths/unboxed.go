package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Runs of instructions on integers too wide for a Value, as in hashes and random number generators.
//
// A result that would need a box starts a run instead. Its register gets unboxedMark, its bits go to
// State.wide, and the instructions that follow are dispatched through a table of their own, whose paths
// understand marks and leave more of them. The first instruction that has no such path, or cannot take it,
// ends the run: each mark becomes a small integer or a box, and the instruction starts again as usual.
//
// Rule marks-stay-in-the-run: a run never calls or returns, and the nursery always has room to end it. It stops
// only for the CPU profile, which resumes it at once.

var unboxedMark = Value(Const("unboxedMark"))

func unboxedBits(register Int) Int { return At[Int](At[Ptr](inState("wide")).Slot(register)) }

// unboxedPath performs an instruction within a run.
type unboxedPath func(unboxedRun)

// unboxedRun is what instruction is to any other path.
type unboxedRun struct {
	words int64
	// written has bit r%32 for each register r that may have a mark. An instruction's d is the bit for its A.
	written Int
}

func runningCode() Ptr { return closureCode(runningFunction).Ptr() }

// hasRoomToEndRun allows a box for each register, and one more.
func hasRoomToEndRun() Cond {
	zone := Let("zone", At[Ptr](inState("zone")))
	return At[Int](zone).Plus(codeFrame(runningCode()).Shl(one)).Plus(boxSize).AtMost(At[Int](zone.Slot(one)))
}

var boxSize = N(2).Words()

// wideResult is result for an integer that is not small.
func (in instruction) wideResult(n Int) {
	in.follower = nil
	Shared([...]string{1: "startRun", 2: "startRunK"}[in.Words], Params{&n}, func() {
		Rarely(Any(isCompat, Not(hasRoomToEndRun())), func() {
			box := allocatePair("box")
			Write(boxValue(box), n)
			in.result(box)
		})
		unboxedRun{in.Words, Let("written", zero)}.result(n)
	})
}

func (r unboxedRun) dispatch() {
	written := r.written
	Dispatch("unboxedOpcodes", opcodeByte, Params{&written}, func() (cases []Case) {
		for _, op := range Opcodes {
			c := Case{Key: op.Name, Name: "endRun", Body: func() { endRun(written) }}
			if plain := op.plain(); plain.unboxed != nil {
				c.Name, c.Body = plain.Name+"Unboxed", func() { plain.unboxed(unboxedRun{op.Words, written}) }
			}
			cases = append(cases, c)
		}
		return cases
	})
}

func (r unboxedRun) next() {
	Set(PC, PC.Slot(N(r.words)))
	r.dispatch()
}

func (r unboxedRun) result(n Int) {
	n, to := Let("result", n), Let("to", operandA)
	Write(unboxedBits(to), n)
	setSlot(register(to), unboxedMark)
	Set(r.written, r.written.Or(operandD))
	r.next()
}

// end gives the label that ends the run before this instruction.
func (r unboxedRun) end() Label {
	return Once("end", func() { Shared("endRun", Params{&r.written}, func() { endRun(r.written) }) })
}

func (r unboxedRun) expect(c Cond) { Unless(c, r.end()) }

func endRun(written Int) {
	code := Let("code", runningCode())
	size := Let("size", codeFrame(code).InWords())
	live := Let("live", liveRegisters(code))
	Repeat(func() {
		i := Let("i", written.TrailingZeros())
		Repeat(func() {
			If(register(i).Is(unboxedMark), func() {
				setSlot(register(i), nilValue)
				If(i.Below(live), func() { settle(i) })
			})
			Set(i, i.Plus(N(32)))
		}, i.Below(size))
		Set(written, written.And(written.Minus(one)))
	}, written.IsNot(zero))
	dispatch()
}

// settle gives a register the value that its mark stands for. The nursery must have room.
func settle(i Int) {
	setSlot(register(i), small(unboxedBits(i)))
	If(Not(isSmall(register(i))), func() {
		zone := Let("zone", At[Ptr](inState("zone")))
		box := Let("box", At[Value](zone))
		Write(At[Addr](zone), box.At(boxSize))
		Write(At[Int](box.Ptr()), header("box"))
		Write(boxValue(box), unboxedBits(i))
		setSlot(register(i), box)
	})
}

// integer goes on with an operand that is one. It may record then twice, since jumping back would take longer
// than most operations do.
func (r unboxedRun) integer(operand Value, then func(n Int)) {
	index, isRegister := operandOf[operand]
	if !isRegister {
		then(toInteger("k", operand, r.end()))
		return
	}
	i := Let("i", index)
	Rarely(register(i).IsNot(unboxedMark), func() { then(toInteger("n", register(i), r.end())) })
	then(Let("n", unboxedBits(i)))
}

var operandOf = map[Value]Int{registerA: operandA, registerB: operandB, registerC: operandC}

func (r unboxedRun) integers(from operands, then func(m, n Int)) {
	r.integer(from.x, func(m Int) { r.integer(from.y, func(n Int) { then(m, n) }) })
}

func unboxedBinary(op func(m, n Int) Int, from operands) unboxedPath {
	return func(r unboxedRun) { r.integers(from, func(m, n Int) { r.result(op(m, n)) }) }
}

func unboxedShift(op func(m, n Int) Int, from operands) unboxedPath {
	return func(r unboxedRun) {
		r.integers(from, func(m, n Int) {
			r.expect(n.Below(N(64)))
			r.result(op(m, n))
		})
	}
}

func unboxedDivision(op floored, from operands) unboxedPath {
	return func(r unboxedRun) {
		m, n, decoded := Var[Int]("m"), Var[Int]("n"), NewLabel("decoded")
		r.integers(from, func(x, y Int) {
			Set(m, x)
			Set(n, y)
			Goto(decoded)
		})
		decoded.Here()
		r.expect(n.Greater(zero))
		op.onIntegers(m, n, r.result)
	}
}

func unboxedComplement(r unboxedRun) { r.integer(registerB, func(n Int) { r.result(n.Xor(N(-1))) }) }

func unboxedMove(r unboxedRun) {
	from, to := Let("from", operandB), Let("to", operandA)
	Write(unboxedBits(to), unboxedBits(from))
	setSlot(register(to), register(from))
	Set(r.written, r.written.Or(operandD))
	r.next()
}

// unboxedLoad is for an instruction that reads no register.
func unboxedLoad(v Value) unboxedPath {
	return func(r unboxedRun) {
		setSlot(registerA, v)
		r.next()
	}
}

// item goes on with the address of a value in a list.
func (r unboxedRun) item(t Value, isFit func(Value) Cond, i index, then func(at Addr)) {
	atPosition := func(position Int) {
		position, t := Let("position", position), Let("t", t)
		r.expect(isFit(t))
		at := Let("at", inList(t, position, r.end()))
		When(isNil(valueAt(at)), r.end())
		then(at)
	}
	if i == integerKey {
		atPosition(i.position)
	} else {
		r.integer(i.key, func(n Int) { atPosition(n.Minus(one)) })
	}
}

func unboxedGetIndex(i index) unboxedPath {
	return func(r unboxedRun) { r.item(registerB, isTable, i, func(at Addr) { unboxedLoad(valueAt(at))(r) }) }
}

func unboxedSetIndex(i index, v Value) unboxedPath {
	return func(r unboxedRun) {
		If(v.Is(unboxedMark), func() {
			r.expect(hasRoomToEndRun())
			settle(Let("i", operandOf[v]))
		})
		r.item(registerA, isMutableTable, i, func(at Addr) {
			store(at, Let("value", v))
			r.next()
		})
	}
}

// unboxedForLoop takes a turn upwards that is not the last, if there is fuel for it.
func unboxedForLoop(r unboxedRun) {
	d, loop := readAhead(0), numericLoopAt(loopRegisters())
	i, limit, step := loop.loadSmall(r.end())
	Set(i, i.Plus(step))
	When(Any(step.Less(zero), i.Greater(limit)), r.end())
	turn := func() {
		setSlot(loop.current, Value(i))
		setSlot(loop.variable, Value(i))
		follow(d)
	}
	Rarely(Fuel.Plus(d).Less(zero), func() {
		// Ending the run would make boxes that a script which is not profiled does not.
		When(Fuel.Plus(d).Plus(At[Int](inState("hiddenFuel"))).Less(zero), r.end())
		turn()
		Write(suspendedRun, r.written)
		leave("withinRun")
	})
	turn()
	r.dispatch()
}

var suspendedRun = At[Int](inState("runWritten"))

func resumeRun() { unboxedRun{written: Let("written", suspendedRun)}.dispatch() }
