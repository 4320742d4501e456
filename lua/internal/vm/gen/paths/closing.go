package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// To-be-closed variables that hold tables. See closing.go for the list of them.

var (
	contextRetainTop = field("contextRetainTop", U32)
	contextRetained  = field("contextRetained", At[Value])

	hasToClose = frameFlags.HasAny(Const("hasToClose"))
)

func pendingPosition(co Value, i Int) Value {
	return valueAt(element(contextRetained(co), "stackData", i))
}

func pendingVariable(co Value, i Int) Ptr {
	return At[Addr](inState("stack")).Ptr().Slot(intOf(pendingPosition(co, i)))
}

// markToClose needs room in the list.
func markToClose(in instruction) {
	v := Let("v", registerA)
	Rarely(Not(isTruthy(v)), in.next)
	require(isTable(v))
	When(isNil(handlerOf(v, Const("EventClose"))), stop())
	co := Let("co", currentCoroutine)
	n := Let("n", contextRetainTop(co))
	require(n.Words().Below(lengthOf(contextRetained(co))))
	position := Let("position", Int(Base.Slot(operandA).Addr()).Minus(At[Int](inState("stack"))).InWords())
	WriteWithoutBarrier(pendingPosition(co, n), small(position))
	Write(contextRetainTop(co), n.Plus(one))
	Write(frameFlags, frameFlags.Or(Const("hasToClose")))
	in.next()
}

func closeFromA(in instruction) {
	Rarely(hasToClose, func() { closeLast(Let("level", Base.Slot(operandA)), Aside("none", in.next)) })
	in.next()
}

// closeBeforeReturn is for an instruction whose values are in the frame's registers.
func closeBeforeReturn() {
	Rarely(hasToClose, func() { Shared("closeBeforeReturn", nil, func() { closeLast(Base, stop()) }) })
}

// closeLast is stepClose.
func closeLast(level Ptr, none Label) {
	n := Let("n", contextRetainTop(currentCoroutine))
	When(n.Is(zero), none)
	at := Let("at", pendingVariable(currentCoroutine, n.Minus(one)))
	When(at.Bits().Below(level.Bits()), none)
	require(at.Bits().Below(aboveRegisters().Bits())) // as it is, unless the bytecode is damaged
	v := Let("v", slot(at, 0))
	require(isTable(v))
	handler := handlerOf(v, Const("EventClose"))
	args := requireHandlerFits(handler, N(2))

	co, kept := Let("co", currentCoroutine), NewLabel("kept")
	left := Let("left", contextRetainTop(co).Minus(one))
	Write(contextRetainTop(co), left)
	If(left.IsNot(zero), func() { Unless(pendingVariable(co, left.Minus(one)).Bits().Below(Base.Bits()), kept) })
	Write(frameFlags, frameFlags.Minus(Const("hasToClose")))
	kept.Here()
	startHandler(handler, args, ending(0, "thenRepeat"), v, nilValue)
}
