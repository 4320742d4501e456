package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

func inInstruction(field string) Ptr { return PC.Plus(OffsetOf("instruction." + field)) }

// The current instruction's operands, and the registers that they name.
var (
	opcodeByte = U8(inInstruction("op"))
	operandA   = U8(inInstruction("a"))
	operandB   = U8(inInstruction("b"))
	operandC   = U8(inInstruction("c"))
	operandD   = U32(inInstruction("d"))
	distance   = I32(inInstruction("d"))
	constantK  = slot(PC, 1)

	registerA, registerB, registerC = register(operandA), register(operandB), register(operandC)

	runningFunction = slot(Base, -1)
)

func slot(p Ptr, i int64) Value { return At[Value](p.Slot(N(i))) }
func register(i Int) Value      { return At[Value](Base.Slot(i)) }

// instruction is what a definition knows of the one that it performs. It ends by one of these methods or
// by stopping, and so assumes nothing of how the next is found.
type instruction struct {
	*Opcode
	follower *follower // if it is known
	isFused  bool      // the instruction before has run on into this one
	distance Int       // see readAhead
}

// follower is the next instruction, whose code comes straight after this one's.
type follower struct {
	code   Label
	isFed  bool
	result Value // a temporary for what this one leaves in register A, which spares a trip through memory
}

// next goes on with the instruction after this one.
func (in instruction) next() {
	if in.follower == nil {
		skip(N(in.Words))
		return
	}
	Set(PC, PC.Slot(N(in.Words)))
	Goto(in.follower.code)
}

// result stores v in register A, and goes on.
func (in instruction) result(v Value) {
	if in.follower != nil {
		if Set(in.follower.result, v); in.follower.isFed {
			v = in.follower.result
		}
	}
	setSlot(registerA, v)
	in.next()
}

// jumpIf ends a test.
func (in instruction) jumpIf(c Cond) {
	When(c, in.taken())
	in.next()
}

// outline gives a label for an uncommon case. It starts afresh from the operands, in a routine that the
// variants of the opcode share.
func (in instruction) outline(name string, path func(instruction)) Label {
	plain := in.plain()
	return Once("to"+name, func() { Shared(plain.Name+name, nil, func() { path(plain.begin()) }) })
}

// general gives a label that performs the instruction as the opcode of which this one is a variant.
func (in instruction) general() Label { return Once("general", in.plain().enter) }

// specialise makes the instruction a variant of its opcode from now on.
func (in instruction) specialise(variant string) { Write(opcodeByte, Const(in.Name+variant)) }

// skip goes on some words later.
func skip(words Int) {
	Set(PC, PC.Slot(words))
	dispatch()
}

// readAhead loads the distance of the instruction some words on, unless it turns out to have no use. All that
// comes after a jump waits for that load, and a processor serves the oldest of its loads first.
func readAhead(words int64) Int {
	ahead := I32(inInstruction("d").Slot(N(words)))
	if Target().KeepsOrder {
		return Let("distance", ahead)
	}
	return distance
}

// jump follows a distance, and pays for it or is refunded.
func jump(distance Int) {
	follow(distance)
	dispatchIfFuelled()
}

// dispatchIfFuelled follows every jump, call and return. The CPU profile relies on that: see probe.go in package vm.
func dispatchIfFuelled() {
	When(Fuel.Less(zero), stop())
	dispatch()
}

func follow(distance Int) {
	d := Let("distance", distance)
	Set(PC, PC.Slot(one))
	Set(PC, PC.Plus(d))
	Set(Fuel, Fuel.Plus(d))
}

func (in instruction) taken() Label { return Once("taken", func() { jump(in.distance) }) }

// burn spends fuel that the instruction's size does not cover. The next jump, call or return finds if it is out.
func burn(n Int) { Set(Fuel, Fuel.Minus(n)) }

// stop gives the label that leaves the instruction at PC to step. The path must have changed nothing that
// step would see.
func stop() Label { return Once("stop", func() { Shared("stop", nil, func() { leave("toStep") }) }) }

func require(c Cond) { Unless(c, stop()) }

func leave(why string) {
	Write(At[Addr](inState("pc")), PC.Addr())
	Write(At[Addr](inState("base")), Base.Addr())
	Write(At[Addr](inState("frame")), Frame.Addr())
	Write(At[Int](inState("fuel")), Fuel)
	Write(U8(inState("exit")), Const(why))
	Leave()
}

// Entry starts a core. Unless results is negative, it first returns that many values from the native
// function in the top frame, whose record must be plain.
func Entry(results Int) {
	Set(Heap, At[Ptr](inState("memory")))
	Set(PC, At[Addr](inState("pc")).Ptr())
	Set(Base, At[Addr](inState("base")).Ptr())
	Set(Frame, At[Addr](inState("frame")).Ptr())
	Set(Fuel, At[Int](inState("fuel")))
	Set(LastFloat, Let("zero", zero).AsFloat())
	Write(stackLimit, At[Addr](inState("limit")).Ptr().Bits())
	Write(frameLimit, At[Addr](inState("frameLimit")).Ptr().Bits())
	Rarely(results.Less(zero), func() {
		Rarely(results.Plus(one).Less(zero), resumeRun) // it is not Pending
		dispatch()
	})
	top := Let("top", stackTop.Ptr())
	Rarely(Any(results.IsNot(one), frameWant.IsNot(N(2))), func() { returnValues(top.Minus(results.Words()), results) })
	returnOne(slot(top, -1))
}
