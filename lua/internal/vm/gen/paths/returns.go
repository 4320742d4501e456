package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

func popFrame() {
	Set(PC, returnPC.Ptr())
	Set(Base, Base.Minus(frameDelta))
	Set(Frame, Frame.Minus(frameSize))
}

// endingWithoutMarks leaves out what does not bear on a return.
var endingWithoutMarks = frameEnding.And(N(^0xFF00))

// wantsAtMostOne holds for a plain frame that wants one result or none. One that is not wanted does no harm
// in the function's slot.
var wantsAtMostOne = endingWithoutMarks.Minus(one).AtMost(one)

func returnOne(v Value) {
	setSlot(runningFunction, v)
	popFrame()
	dispatchIfFuelled()
}

func return0(instruction) {
	Rarely(Not(wantsAtMostOne), func() {
		closeBeforeReturn()
		returnValues(Let("from", Base), zero)
	})
	returnOne(nilValue)
}

func return1(instruction) {
	Rarely(Not(wantsAtMostOne), func() {
		Rarely(endingWithoutMarks.IsNot(ending(1, "thenGo")), func() {
			closeBeforeReturn()
			returnValues(Base.Slot(operandA), one)
		})
		setSlot(runningFunction, registerA)
		setTop(Base)
		popFrame()
		proceedInGo(Const("thenGo"))
	})
	returnOne(registerA)
}

func returnCounted(instruction) {
	closeBeforeReturn()
	returnValues(Base.Slot(operandA), operandB.Minus(one))
}

func returnOpen(instruction) {
	from := Let("from", Base.Slot(operandA))
	n := Let("n", countToTop(from))
	require(n.AtMost(Const("maxFreeValues")))
	returnValues(from, n)
}

// returnValues returns to Lua, or to anything else that wants at most one value or all.
func returnValues(from Ptr, n Int) {
	Shared("returnValues", Params{&from, &n}, func() {
		again := NewLabel("again").Here()
		to := Let("to", Base.Slot(N(-1)))
		Rarely(frameFlags.IsNot(zero), func() {
			require(frameFlags.Is(Const("hasVarargs")))
			Set(to, to.Minus(varargRise()))
		})
		Rarely(frameThen.IsNot(Const("thenLua")), func() { require(frameWant.AtMost(N(2))) })
		want := Let("want", frameWant.Minus(one))
		If(want.Less(zero), func() { Set(want, n) })
		moveAdjusted(to, from, n, want)
		setTop(to.Slot(want))
		then := Let("then", frameThen)
		popFrame()
		Rarely(then.IsNot(Const("thenLua")), func() {
			Rarely(All(then.Is(Const("thenNative")), frameThen.Is(Const("thenLua")), frameFlags.Is(Const("isProtected"))), func() {
				// A pcall that Lua made, and whose call has succeeded, returns true and the results.
				Write(frameFlags, zero)
				If(pcalls.Greater(zero), func() { Increase(pcalls, N(-1)) }) // one that was yielded across no longer counts
				setSlot(slot(Base, 0), trueValue)
				Set(from, Base)
				Set(n, countToTop(Base))
				Goto(again)
			})
			proceed(then)
		})
		dispatchIfFuelled()
	})
}

// proceed goes on with whatever was waiting for the results at the top.
func proceed(then Int) {
	Rarely(then.Above(Const("thenTest")), func() {
		Rarely(then.IsNot(Const("thenRepeat")), func() { proceedInGo(then) })
		Set(PC, PC.Slot(N(-1)))
		dispatchIfFuelled()
	})
	Set(PC, PC.Slot(N(-1)))
	result := slot(stackTop.Ptr(), -1)
	If(then.Is(Const("thenStore")), func() { setSlot(registerA, result) })
	If(then.Is(Const("thenTest")), func() {
		jumpsIfTrue := operandC.IsNot(zero)
		When(Any(All(isTruthy(result), jumpsIfTrue), All(Not(isTruthy(result)), Not(jumpsIfTrue))), Aside("taken", func() { jump(distance) }))
	})
	info := At[Ptr](inState("opcodes")).Plus(opcodeByte.Times(Const("opcodeInfoSize")))
	Set(PC, PC.Slot(U8(info.Plus(OffsetOf("opcodeInfo.words")))))
	dispatchIfFuelled()
}

func proceedInGo(then Int) {
	Write(U8(inState("pendingThen")), then)
	leave("toProceed")
}
