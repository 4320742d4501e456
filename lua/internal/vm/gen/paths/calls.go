package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// A calling instruction's c is the frame's want, and its d is a guess: see guessed. Here args points to the
// first argument, with the function below it.

func codeOf(closure Value) Ptr { return Let("code", closureCode(closure).Ptr()) }

func fitsStack(end Ptr) Cond { return end.Bits().AtMost(stackLimit) }

func hasRoomForRecord() Cond { return Frame.Bits().Below(frameLimit) }

// requireRoomForAnyCall allows for varargs, and for arguments that move up by two.
func requireRoomForAnyCall(code, args Ptr, count Int) {
	require(fitsStack(args.Plus(codeFrame(code).Shl(one)).Slot(count.Plus(N(5)))))
}

func hasRoomForNative(args Ptr, count Int) Cond {
	return All(fitsStack(args.Slot(count.Plus(Const("NativeSlots")))), hasRoomForRecord())
}

func pushRecord(delta, ending Int) {
	Set(Frame, Frame.Plus(frameSize))
	Write(returnPC, PC.Slot(one).Addr())
	Write(frameDelta, delta)
	Write(frameEnding, ending)
}

// pushFrame is for the call that the instruction makes.
func pushFrame(args Ptr) {
	pushRecord(args.Since(Base), operandC)
	Set(Base, args)
}

// start begins a function, and pays for all of its code.
func start(code Ptr) {
	Set(PC, code.Plus(Const("codeStream")))
	burn(codeWords(code).Words())
	dispatchIfFuelled()
}

// guessed gives a closure's code by way of the distance to the code that the instruction called last. Finding a
// method is a long chain of loads, and everything in the callee would wait for it; a processor runs ahead of a
// branch that checks a guess.
func guessed(closure Value, distance Int) Ptr {
	code := Let("code", PC.Plus(distance))
	Rarely(Int(code.Addr()).IsNot(Int(closureCode(closure))), func() {
		Set(code, closureCode(closure).Ptr())
		Write(operandD, code.Since(PC))
	})
	return code
}

var firstArgument = Base.Slot(operandA.Plus(one))

// argumentCount finds how many a call has.
type argumentCount func(args Ptr) Int

func counted(Ptr) Int { return Let("count", operandB.Minus(one)) }

func upToTop(args Ptr) Int {
	count := Let("count", countToTop(args))
	require(count.Below(Const("maxFreeValues")))
	return count
}

func call(arguments argumentCount) path {
	return func(in instruction) {
		args := Let("args", firstArgument)
		callValue(Let("callee", registerA), args, arguments(args), in.distance)
	}
}

func callValue(callee Value, args Ptr, count, distance Int) {
	Rarely(Not(hasTag(callee, "tagClosure")), func() {
		Rarely(Not(hasTag(callee, "tagNative")), func() { callTable(callee, args, count) })
		callNative(callee, args, count)
	})
	code := guessed(callee, distance)
	require(All(fitsStack(args.Plus(codeFrame(code))), hasRoomForRecord()))
	Rarely(count.Below(leastArguments(code)), func() {
		Shared("callAdjusted", Params{&code, &args, &count}, func() {
			If(codeVararg(code).IsNot(zero), func() { requireRoomForAnyCall(code, args, count) })
			pushFrame(args)
			startClosure(code, count)
		})
	})
	pushFrame(args)
	start(code)
}

// startClosure begins a function in the top frame, whatever its parameters.
func startClosure(code Ptr, count Int) {
	Shared("startClosure", Params{&code, &count}, func() {
		params := Let("params", codeParams(code))
		padWithNils(Base, count, params)
		Rarely(codeVararg(code).IsNot(zero), func() {
			args, rise := Let("args", Base), Let("rise", count.Plus(N(2)).Words())
			Set(Base, Base.Plus(rise))
			Increase(frameDelta, rise)
			Write(frameFlags, Const("hasVarargs"))
			setSlot(runningFunction, slot(args, -1))
			setSlot(varargCount, small(count.Minus(params)))
			burn(count)
			While(params.IsNot(zero), func() {
				Set(params, params.Minus(one))
				setSlot(register(params), At[Value](args.Slot(params)))
				setSlot(At[Value](args.Slot(params)), nilValue)
			})
		})
		start(code)
	})
}

var varargCount = slot(Base, -2)

// varargRise is the bytes by which the top frame, which has varargs, lies above where it was called.
func varargRise() Int {
	return codeParams(runningCode()).Plus(intOf(varargCount)).Plus(N(2)).Words()
}

// enterNative pushes the frame of a native function, for Go to run.
func enterNative(args Ptr, count Int) {
	require(hasRoomForNative(args, count))
	pushFrame(args)
	setTop(args.Slot(count))
	leave("toNative")
}

// tailCall gives a native function a frame of its own, and the Return that follows passes its results on.
func tailCall(arguments argumentCount) path {
	return func(in instruction) {
		args := Let("args", firstArgument)
		count, callee := arguments(args), Let("callee", registerA)
		Rarely(Not(hasTag(callee, "tagClosure")), func() {
			require(hasTag(callee, "tagNative"))
			callNative(callee, args, count)
		})
		code := guessed(callee, in.distance)
		requireRoomForAnyCall(code, args, count)
		Rarely(frameFlags.IsNot(zero), func() {
			require(frameFlags.Is(Const("hasVarargs")))
			rise := Let("rise", varargRise())
			Write(frameDelta, frameDelta.Minus(rise))
			Set(Base, Base.Minus(rise))
			Write(frameFlags, zero)
		})
		setSlot(runningFunction, callee)
		If(count.IsNot(zero), func() { copyValues(Base, args, count) })
		Write(frameMarks, Const("isTail"))
		Rarely(count.Below(leastArguments(code)), func() { startClosure(code, count) })
		start(code)
	}
}

func vararg(in instruction) {
	n, to, want := Let("n", intOf(varargCount)), Let("to", Base.Slot(operandA)), Let("want", operandC.Minus(one))
	from := Let("from", Base.Minus(n.Plus(N(2)).Words()))
	If(want.Less(zero), func() {
		Set(want, n)
		require(fitsStack(to.Slot(n)))
		setTop(to.Slot(n))
	})
	burn(want)
	moveAdjusted(to, from, n, want)
	in.next()
}
