package paths

import (
	"math"

	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
)

// The simple cases of standard functions, which burn no fuel but where they say so.

// nativeCall is a call that the current instruction, which is one word long, is about to make.
type nativeCall struct {
	args  Ptr
	count Int
}

func callNative(callee Value, args Ptr, count Int) {
	Dispatch("intrinsics", nativeKind(callee), Params{&args, &count}, func() (cases []Case) {
		for _, row := range Intrinsics {
			cases = append(cases, Case{Key: row.Name, Name: "call" + row.Name, Body: func() { row.path(nativeCall{args, count}) }})
		}
		return cases
	})
}

func (c nativeCall) inGo() { enterNative(c.args, c.count) }

// other gives the label that calls the real function. The path must have changed nothing.
func (c nativeCall) other() Label {
	return Once("native", func() { Shared("call"+Intrinsics[0].Name, Params{&c.args, &c.count}, func() { c.inGo() }) })
}

func (c nativeCall) expect(cond Cond) { Unless(cond, c.other()) }

func (c nativeCall) argument(i int64) Value { return Let("argument", slot(c.args, i)) }

func (c nativeCall) only() Value {
	c.expect(c.count.Is(one))
	return c.argument(0)
}

func (c nativeCall) pair() (first, second Value) {
	c.expect(c.count.Is(N(2)))
	return c.argument(0), c.argument(1)
}

// give completes the call with one result.
func (c nativeCall) give(v Value) {
	setSlot(slot(c.args, -1), v)
	Unless(operandC.Minus(one).AtMost(one), Once("adjust", func() { gave(c.args, one) }))
	skip(one)
}

// gave completes a call whose n results start in the function's slot.
func gave(args Ptr, n Int) {
	Shared("gave", Params{&args, &n}, func() {
		results, want := args.Slot(N(-1)), Let("want", operandC.Minus(one))
		Rarely(want.Less(zero), func() {
			setTop(results.Slot(n))
			skip(one)
		})
		padWithNils(results, n, want)
		skip(one)
	})
}

// giveArguments completes the call with the last n of its arguments, which are at least one.
func (c nativeCall) giveArguments(n Int) {
	copyValues(c.args.Slot(N(-1)), c.args.Slot(c.count.Minus(n)), n)
	gave(c.args, n)
}

func typeOf(c nativeCall) {
	v, typ := c.only(), Let("kind", Const("TypeNumber"))
	If(Not(isNumber(v)), func() {
		c.expect(hasHeader(v))
		Set(typ, U8(At[Ptr](inState("typeOfTag")).Plus(tagOf(v))))
		Rarely(Int(v).AtMost(Int(trueValue)), func() {
			Set(typ, Const("TypeNil"))
			If(Not(isNil(v)), func() { Set(typ, Const("TypeBoolean")) })
		})
	})
	c.give(special(Const("specialTypeNames").Plus(typ)))
}

func assert(c nativeCall) {
	c.expect(All(c.count.IsNot(zero), isTruthy(slot(c.args, 0))))
	c.giveArguments(c.count)
}

func selectArguments(c nativeCall) {
	c.expect(c.count.IsNot(zero))
	selector := c.argument(0)
	Rarely(Not(isSmall(selector)), func() {
		c.expect(All(hasTag(selector, "tagShortString"), lengthOf(selector).Is(one), stringByte(selector, zero).Is(N('#'))))
		c.give(small(c.count.Minus(one)))
	})
	first := Let("first", intOf(selector))
	c.expect(All(first.Greater(zero), first.Less(c.count)))
	c.giveArguments(Let("n", c.count.Minus(first)))
}

func rawGetOf(c nativeCall) {
	t, key := c.pair()
	c.expect(isTable(t))
	c.give(rawGet(t, key, NewLabel("outside"), c.other()))
}

// setMetatable takes a table that is not weak and that no host can know, and a metatable that makes it neither
// weak nor finalized. One with no fields is left for followMode to mark.
func setMetatable(c nativeCall) {
	t, meta := c.pair()
	c.expect(All(isMutableTable(t), isTable(meta), identityOf(t).Is(zero)))
	harmless := Flag("EventGC").Plus(Flag("EventMode")).Plus(Const("notRootBit"))
	c.expect(shapeLacks(tableShape(meta)).And(harmless).Is(harmless))
	Rarely(Not(isNil(tableMeta(t))), func() { c.expect(All(tableShape(t).IsNot(dictionary), lacks(t, "EventMetatable"))) })
	store(t.At(Const("tableMeta")), meta)
	c.give(t)
}

func getMetatable(c nativeCall) {
	t := c.only()
	c.expect(All(isTable(t), lacks(t, "EventMetatable")))
	c.give(tableMeta(t))
}

// iterated gives the table for pairs or ipairs. A call that wants three results has a register for the third.
func (c nativeCall) iterated() Value {
	t := c.only()
	c.expect(All(operandC.Above(N(3)), isTable(t)))
	return t
}

// giveIterator gives the function's first upvalue, its argument, and a control value.
func (c nativeCall) giveIterator(control Value) {
	setSlot(slot(c.args, -1), firstUpvalue(slot(c.args, -1)))
	setSlot(slot(c.args, 1), control)
	gave(c.args, N(3))
}

func ipairs(c nativeCall) {
	c.iterated()
	c.giveIterator(small(zero))
}

func pairs(c nativeCall) {
	c.expect(lacks(c.iterated(), "EventPairs"))
	c.giveIterator(nilValue)
}

func magnitude(bits Int) Int { return bits.And(N(math.MaxInt64)) }

func abs(c nativeCall) {
	x := c.only()
	Rarely(Not(isSmall(x)), func() {
		c.expect(isNumber(x))
		bits := Let("bits", magnitude(floatBits(x)))
		c.expect(bits.AtMost(Bits(math.Float64bits(math.Inf(1))))) // which sign a NaN is held with depends on the processor
		c.give(Value(bits.Plus(numberBias)))
	})
	n := Let("n", intOf(x))
	sign := Let("sign", n.Sign())
	Set(x, small(n.Xor(sign).Minus(sign)))
	c.expect(isSmall(x))
	c.give(x)
}

func floor(c nativeCall) {
	x := c.only()
	Rarely(isSmall(x), func() { c.give(x) })
	f := strictFloat("f", x, c.other())
	c.expect(magnitude(f.Bits()).Below(Bits(math.Float64bits(1 << 49))))
	c.expect(f.Bits().IsNot(signBit)) // compat mode keeps that zero
	n := Let("n", f.Truncate())
	Rarely(f.Less(n.ToFloat()), func() { Set(n, n.Minus(one)) })
	c.give(small(n))
}

func sqrt(c nativeCall) { c.give(floatValue(toFloat("f", c.only(), c.other(), nothing).Sqrt())) }

// extreme gives the first of some numbers that no later one beats. beats puts the lesser of the two first.
func extreme(beats func(v, best Value) (lesser, greater Value)) func(nativeCall) {
	return func(c nativeCall) {
		c.expect(c.count.Minus(N(2)).Below(Const("maxFreeValues").Minus(N(2))))
		best, i := c.argument(0), Let("i", one)
		Repeat(func() {
			v, won, lost := Let("v", At[Value](c.args.Slot(i))), NewLabel("won"), NewLabel("lost")
			x, y := beats(v, best)
			Rarely(Not(All(isSmall(x), isSmall(y))), func() {
				When(Float.Less(toFloats(x, y, c.other())), won)
				Goto(lost)
			})
			Unless(Int(x).Less(Int(y)), lost)
			won.Here()
			Set(best, v)
			lost.Here()
			Set(i, i.Plus(one))
		}, i.Below(c.count))
		c.give(best)
	}
}

func byBeingLess(v, best Value) (lesser, greater Value)    { return v, best }
func byBeingGreater(v, best Value) (lesser, greater Value) { return best, v }

// byteAt gives the byte of the first argument at a position from 1.
func (c nativeCall) byteAt(position Value) Int {
	s, i := c.argument(0), Let("i", positionOf(position))
	c.expect(All(isString(s), i.Below(lengthOf(s))))
	return Let("code", stringByte(s, i))
}

func stringByteOf(c nativeCall) {
	position := Let("position", small(one))
	If(c.count.IsNot(one), func() {
		c.expect(c.count.IsNot(zero))
		Set(position, slot(c.args, 1))
		Rarely(All(c.count.IsNot(N(2)), position.IsNot(slot(c.args, 2))), func() { c.giveBytes(position) })
	})
	c.give(small(c.byteAt(position)))
}

// giveBytes takes a few that all lie within the string. Each but the first burns a step.
func (c nativeCall) giveBytes(first Value) {
	s, from, n := c.argument(0), Let("from", positionOf(first)), Let("n", intOf(slot(c.args, 2)))
	c.expect(All(isString(s), from.Below(n), n.AtMost(lengthOf(s))))
	Set(n, n.Minus(from))
	c.expectRoomFor(n)
	burn(n.Minus(one).Words())
	text, i := Let("text", s.At(Const("stringData")).Plus(from).Ptr()), Let("i", zero)
	Repeat(func() {
		setSlot(slot(c.args.Slot(i), -1), small(U8(text.Plus(i))))
		Set(i, i.Plus(one))
	}, i.Below(n))
	gave(c.args, n)
}

// expectRoomFor leaves as much room beyond n results as the real function would ask for.
func (c nativeCall) expectRoomFor(n Int) {
	c.expect(All(n.Below(Const("maxFreeValues")), hasRoomForNative(c.args, c.count.Plus(n))))
}

func letterFor(code Int) Value {
	return Let("letter", valueAt(element(special(Const("specialLetters")), "listData", code)))
}

func stringChar(c nativeCall) {
	code := Let("code", intOf(c.only()))
	c.expect(code.Below(N(256)))
	letter := letterFor(code)
	c.expect(Not(isNil(letter)))
	c.give(letter)
}

func toString(c nativeCall) {
	s := c.only()
	c.expect(All(isString(s), shapeLacks(tableShape(stringMetatable())).HasAny(Flag("EventToString"))))
	c.give(s)
}

func stringLength(c nativeCall) {
	s := c.only()
	c.expect(isString(s))
	c.give(small(lengthOf(s)))
}

var mayNest = goDepth.Plus(outerCalls).Plus(pcalls).Below(Const("maxNesting"))

// protected gives the code of the first argument, if that can be called under a pcall that has this many.
func (c nativeCall) protected(arguments int64) Ptr {
	c.expect(c.count.AtLeast(N(arguments)))
	callee := c.argument(0)
	c.expect(All(hasTag(callee, "tagClosure"), mayNest))
	require(All(Frame.Plus(frameSize).Bits().Below(frameLimit), fitsStack(c.args.Slot(Const("NativeSlots")))))
	code := codeOf(callee)
	requireRoomForAnyCall(code, c.args, c.count)
	return code
}

// protect is ProtectThen: it pushes the pcall's frame, which starts with the message handler, and its callee's.
func (c nativeCall) protect(handler Value, code Ptr, count Int) {
	setSlot(slot(c.args, 0), handler)
	pushFrame(c.args)
	Write(frameFlags, Const("isProtected"))
	Increase(pcalls, one)
	pushRecord(N(2).Words(), ending(-1, "thenNative"))
	Set(Base, Base.Slot(N(2)))
	startClosure(code, count)
}

func pcall(c nativeCall) {
	code := c.protected(1)
	shiftUp(c.args, c.count)
	c.protect(nilValue, code, c.count.Minus(one))
}

func xpcall(c nativeCall) {
	code, handler := c.protected(2), c.argument(1)
	c.expect(hasTagIn(handler, "tagClosure", "tagNative"))
	setSlot(slot(c.args, 1), slot(c.args, 0))
	c.protect(handler, code, c.count.Minus(N(2)))
}
