package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Metamethods that are Lua functions. Their frames start above all of the caller's registers.

// lacks holds if a table's metatable certainly has no field for an event.
func lacks(t Value, event string) Cond {
	return Any(isNil(tableMeta(t)), shapeLacks(tableShape(tableMeta(t))).HasAny(Flag(event)))
}

// handlerOf gives a table's field for an event, which may be nil, or stops.
func handlerOf(t Value, event Int) Value {
	meta := Let("meta", tableMeta(t))
	When(isNil(meta), stop())
	return Let("handler", valueAt(findName(meta, Let("name", eventKey(event)), cachedPlace, stop(), nil, stop())))
}

// callHandler calls a closure for the current instruction, in a frame with this ending.
func callHandler(handler Value, ending Int, arguments ...Value) {
	name, params := "callHandler", Params{&handler, &ending}
	for i := range arguments {
		params = append(params, &arguments[i])
	}
	if len(arguments) > 2 {
		name = "callNewIndex"
	}
	Shared(name, params, func() {
		startHandler(handler, requireHandlerFits(handler, N(int64(len(arguments)))), ending, arguments...)
	})
}

func aboveRegisters() Ptr { return Base.Plus(codeFrame(runningCode())) }

// requireHandlerFits gives where the arguments of a handler go, if it is a closure.
func requireHandlerFits(handler Value, count Int) Ptr {
	require(hasTag(handler, "tagClosure"))
	args := Let("args", aboveRegisters().Slot(one))
	requireRoomForAnyCall(closureCode(handler).Ptr(), args, count)
	require(hasRoomForRecord())
	return args
}

func startHandler(handler Value, args Ptr, ending Int, arguments ...Value) {
	setSlot(slot(args, -1), handler)
	for i, v := range arguments {
		setSlot(slot(args, int64(i)), v)
	}
	pushRecord(args.Since(Base), ending)
	Set(Base, args)
	startClosure(codeOf(handler), N(int64(len(arguments))))
}

// binaryHandler calls the metamethod of x, or of y if x is a number.
func binaryHandler(x, y Value, event, ending Int) {
	Shared("binaryHandler", Params{&x, &y, &event, &ending}, func() {
		owner := Let("owner", x)
		If(isNumber(x), func() { Set(owner, y) })
		require(isTable(owner))
		callHandler(handlerOf(owner, event), ending, x, y)
	})
}

func indexHandler(handler, receiver, key Value) {
	callHandler(handler, ending(1, "thenStore"), receiver, key)
}

func newIndexHandler(t, key, v Value) {
	Shared("newIndexHandler", Params{&t, &key, &v}, func() {
		callHandler(handlerOf(t, Const("EventNewIndex")), ending(0, "thenAdvance"), t, key, v)
	})
}

// callTable goes on with a call, but not a tail call, of something that is no function.
func callTable(callee Value, args Ptr, count Int) {
	Shared("callTable", Params{&callee, &args, &count}, func() {
		require(isTable(callee))
		handler := handlerOf(callee, Const("EventCall"))
		require(hasTag(handler, "tagClosure"))
		code := codeOf(handler)
		requireRoomForAnyCall(code, args, count)
		require(hasRoomForRecord())
		Set(count, count.Plus(one))
		shiftUp(args.Slot(N(-1)), count)
		setSlot(slot(args, -1), handler)
		pushFrame(args)
		startClosure(code, count)
	})
}
