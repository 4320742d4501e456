package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Switches between coroutines, where the one that waits does so in a plain call of resume, yield or a wrapped
// coroutine, and neither has a hook. They do what coroutine.go does.

var currentCoroutine = At[Value](At[Ptr](inState("current")))

func local(co Value, which string) Value { return valueAt(element(co, "contextLocals", Const(which))) }

// setLocal needs no barrier: the current coroutine is a root, and a switch dirties the one that it leaves.
func setLocal(co Value, which string, v Value) { WriteWithoutBarrier(local(co, which), v) }

func setStatus(co Value, status string) { setLocal(co, "localStatus", small(Const(status))) }

func firstSlot(co Value) Addr   { return contextValues(co).At(Const("stackData")) }
func firstRecord(co Value) Addr { return contextCalls(co).At(Const("stackData")) }

func baseOf(co Value) Ptr { return firstSlot(co).Ptr().Slot(intOf(local(co, "localBase"))) }

func topRecordOf(co Value) Ptr {
	return firstRecord(co).Ptr().Slot(contextCallTop(co)).Minus(frameSize)
}

// waitingIn gives the intrinsic in which a coroutine waits, if that call is plain and has room for this
// one's arguments and a value more.
func (c nativeCall) waitingIn(co Value) Int {
	c.expect(All(
		hasRoomForNative(c.args, c.count),
		local(co, "localHook").Is(local(currentCoroutine, "localHook")), intOf(local(co, "localHook")).Is(zero),
		contextCallTop(co).Words().IsNot(frameSize),
		U16(topRecordOf(co).Plus(OffsetOf("frame.then"))).Is(zero),
		intOf(local(co, "localBase")).Plus(c.count).Below(contextLimit(co)),
	))
	function := Let("function", slot(baseOf(co), -1))
	c.expect(hasTag(function, "tagNative"))
	return Let("kind", nativeKind(function))
}

func resume(c nativeCall) {
	c.expect(c.count.IsNot(zero))
	c.switchTo(c.argument(0), 1)
}

func resumeWrapped(c nativeCall) { c.switchTo(Let("co", firstUpvalue(slot(c.args, -1))), 0) }

// switchTo runs co with the arguments after the first few, which stay in the frame.
func (c nativeCall) switchTo(co Value, few int64) {
	c.expect(All(hasTag(co, "tagThread"), intOf(local(co, "localStatus")).Is(Const("Suspended")), mayNest))
	c.expect(c.waitingIn(co).Is(Const("IntrinsicYield")))
	pushFrame(c.args)
	resumer := Let("resumer", currentCoroutine)
	setLocal(co, "localResumer", resumer)
	setStatus(resumer, "Normal")
	setLocal(resumer, "localPcalls", small(pcalls))
	setLocal(resumer, "localResumedAt", small(resumedAt))
	Increase(outerCalls, pcalls.Plus(one))
	Write(pcalls, zero)
	Write(resumedAt, goDepth)
	Increase(At[Int](inState("level")), one)
	switchContext(co, c.args.Slot(N(few)), c.count.Minus(N(few)), zero)
}

// yield is switchBack.
func yield(c nativeCall) {
	resumer := Let("resumer", local(currentCoroutine, "localResumer"))
	c.expect(All(goDepth.Is(resumedAt), Not(isNil(resumer))))
	kind, withTrue := c.waitingIn(resumer), Let("withTrue", zero)
	If(kind.IsNot(Const("IntrinsicWrapped")), func() {
		c.expect(kind.Is(Const("IntrinsicResume")))
		Set(withTrue, one)
	})
	pushFrame(c.args)
	co := Let("co", currentCoroutine)
	setLocal(co, "localResumer", nilValue)
	setStatus(co, "Suspended")
	Write(pcalls, intOf(local(resumer, "localPcalls")))
	Write(outerCalls, outerCalls.Minus(pcalls).Minus(one))
	Write(resumedAt, intOf(local(resumer, "localResumedAt")))
	Increase(At[Int](inState("level")), N(-1))
	switchContext(resumer, c.args, c.count, withTrue)
}

// switchContext leaves the current coroutine with its top at from, and enters co. The call that waits there
// returns the n values at from, after true if withTrue is not zero.
func switchContext(co Value, from Ptr, n, withTrue Int) {
	Shared("switchContext", Params{&co, &from, &n, &withTrue}, func() {
		leaveContext(Let("left", currentCoroutine), from)
		enterContext(co)
		Rarely(withTrue.Is(zero), func() { returnValues(from, n) })
		setSlot(slot(Base, 0), trueValue)
		If(n.IsNot(zero), func() { copyValues(Base.Slot(one), from, n) })
		returnValues(Base, n.Plus(one))
	})
}

func leaveContext(co Value, top Ptr) {
	wordsFrom := func(field string, p Ptr) Int { return Int(p.Addr()).Minus(At[Int](inState(field))).InWords() }
	setLocal(co, "localPC", small(Int(PC.Addr())))
	setLocal(co, "localBase", small(wordsFrom("stack", Base)))
	Write(contextTop(co), wordsFrom("stack", top))
	Write(contextCallTop(co), wordsFrom("frames", Frame.Plus(frameSize)))
	If(Not(inNursery(Addr(co))), func() { dirty(Addr(co)) })
}

func enterContext(co Value) {
	setStatus(co, "Running")
	WriteWithoutBarrier(currentCoroutine, co) // a root
	Write(U8(inState("stampsHold")), zero)
	bind := func(first, limit string, coreLimit Int, start Addr, size Int) {
		at := Let("at", start)
		Write(At[Addr](inState(first)), at)
		Set(at, at.Plus(size))
		Write(At[Addr](inState(limit)), at)
		Write(coreLimit, at.Ptr().Bits())
	}
	bind("stack", "limit", stackLimit, firstSlot(co), contextLimit(co).Words())
	bind("frames", "frameLimit", frameLimit, firstRecord(co), lengthOf(contextCalls(co)).Minus(frameSize))
	Set(Frame, topRecordOf(co))
	Set(Base, baseOf(co))
}
