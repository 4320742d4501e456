package paths

import (
	"math"

	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
)

// In compat mode, arithmetic on a wide integer or with a wide result is step's.

// operands says where an instruction's two are.
type operands struct {
	x, y Value
	// mayBeSwapped says that y was written first if operand C is not zero.
	mayBeSwapped bool
}

var (
	registers    = operands{x: registerB, y: registerC}
	withConstant = operands{x: registerB, y: constantK, mayBeSwapped: true}
	fromConstant = operands{x: constantK, y: registerB}
)

func (o operands) load() (x, y Value) { return Let("x", o.x), Let("y", o.y) }

func (o operands) loadSmall(other Label) (x, y Value) {
	x, y = o.load()
	Unless(All(isSmall(x), isSmall(y)), other)
	return x, y
}

func (o operands) loadIntegers(other Label) (m, n Int) {
	return toInteger("m", o.x, other), toInteger("n", o.y, other)
}

// handler gives a label that calls the metamethod for an arithmetic event.
func (o operands) handler(event string) Label {
	return Once("handler", func() {
		x, y := o.load()
		if o.mayBeSwapped {
			If(operandC.IsNot(zero), func() {
				Set(x, o.y)
				Set(y, o.x)
			})
		}
		binaryHandler(x, y, Const(event), ending(1, "thenStore"))
	})
}

// integerResult is result for any integer.
func (in instruction) integerResult(n Int) {
	v := Let("result", small(n))
	Rarely(Not(isSmall(v)), func() { in.wideResult(Let("wide", intOf(v))) })
	in.result(v)
}

// operator is one that gives an integer for integers, and otherwise a float.
type operator struct {
	event string
	// onSmall gives a value that is the result if it is a small integer.
	onSmall    func(x, y Value, overflow Label) Value
	onIntegers func(m, n Int) Int
	onFloats   func(f, g Float) Float
}

var (
	addition = operator{
		"EventAdd", func(x, y Value, _ Label) Value { return Value(Int(x).Plus(intOf(y))) }, Int.Plus, Float.Plus,
	}
	subtraction = operator{
		"EventSub", func(x, y Value, _ Label) Value { return small(Int(x).Minus(Int(y))) }, Int.Minus, Float.Minus,
	}
	multiplication = operator{
		"EventMul", func(x, y Value, overflow Label) Value { return small(Product(intOf(x), intOf(y), overflow)) }, Int.Times, Float.Times,
	}
)

// arithmetic expects small integers. Once it has met a float, the instruction is floatArithmetic's.
func arithmetic(op operator, from operands) path {
	return func(in instruction) {
		other := in.outline("Other", func(in instruction) {
			wide := Aside("wide", func() {
				m, n := from.loadIntegers(from.handler(op.event))
				When(isCompat, stop())
				in.integerResult(op.onIntegers(m, n))
			})
			x, y := from.load()
			f, g := mixedFloats(x, y, wide)
			in.specialise(floatVariant)
			if from == registers { // Of two NaNs the first is kept, even if Go's compiler swaps them.
				Rarely(Not(f.Equals(f)), func() { in.result(floatValue(f)) })
			}
			in.result(floatValue(op.onFloats(f, g)))
		})
		x, y := from.loadSmall(other)
		result := Let("result", op.onSmall(x, y, other))
		Unless(isSmall(result), other)
		in.result(result)
	}
}

func floatArithmetic(op operator, from operands) path {
	return func(in instruction) {
		in.resultUnlessNaN(op.onFloats(asFloat(from.x), asFloat(from.y)), func() {
			x, y := from.load()
			If(isSmall(y), func() { in.floatResult(op.onFloats(strictFloat("f", x, in.general()), intOf(y).ToFloat())) })
			Unless(isSmall(x), in.general())
			in.floatResult(op.onFloats(intOf(x).ToFloat(), strictFloat("g", y, in.general())))
		})
	}
}

// resultUnlessNaN checks all the operands of f, which came from asFloat, at once.
func (in instruction) resultUnlessNaN(f Float, otherwise func()) {
	f = Let("result", f)
	Rarely(Not(f.Equals(f)), otherwise)
	in.floatResult(f)
}

func (in instruction) floatResult(f Float) {
	Set(LastFloat, f)
	in.result(floatValue(LastFloat))
}

// chainedArithmetic expects one operand to be the result of the instruction before, and takes that from
// LastFloat. Only the check then waits for the value to pass through its register, which takes several times
// as long as the arithmetic. Where the two are fused there is nothing to check.
func chainedArithmetic(op operator, from operands, chained side) path {
	return func(in instruction) {
		other := Once("unchained", opcodeNamed(in.plain().Name+floatVariant).enter)
		last, fresh := from.x, from.y
		if chained == right {
			last, fresh = fresh, last
		}
		if !in.isFused {
			Unless(floatValue(LastFloat).Is(last), other)
		}
		with := func(g Float) Float {
			if chained == right {
				return op.onFloats(g, LastFloat)
			}
			return op.onFloats(LastFloat, g)
		}
		in.resultUnlessNaN(with(asFloat(fresh)), func() {
			n := Let("n", fresh)
			Unless(isSmall(n), other)
			in.floatResult(with(intOf(n).ToFloat()))
		})
	}
}

// side ends the name of a chained variant.
type side string

const (
	left  side = "Left"
	right side = "Right"
)

func division(from operands) path {
	return func(in instruction) {
		x, y := from.load()
		in.floatResult(Float.Over(toFloats(x, y, from.handler("EventDiv"))))
	}
}

// square is the only power that a core takes.
func square(in instruction) {
	x, y := withConstant.load()
	f, g := toFloats(x, y, stop())
	require(g.Bits().Is(Bits(math.Float64bits(2))))
	in.result(floatValue(f.Times(f)))
}

// wholePart gives that of a float from +0 up to 2^63, or stops.
func wholePart(f Float) Int {
	require(f.Bits().Below(Bits(math.Float64bits(1 << 63))))
	return Let("whole", f.Truncate())
}

// floored is an operator that rounds down. A core takes it only for a positive divisor.
type floored struct {
	byAny, byPowerOfTwo func(m, n Int) Int
	onFloats            func(f, g Float) Float
}

var (
	modulo        = floored{floorModulo, func(m, n Int) Int { return m.And(n.Minus(one)) }, floatModulo}
	floorDivision = floored{floorDivide, func(m, n Int) Int { return m.Sar(n.TrailingZeros()) }, floatFloorDivide}
)

// onIntegers goes on with the result. A division takes long enough to hide the jump to it.
func (op floored) onIntegers(m, n Int, then func(result Int)) {
	Rarely(n.HasAny(n.Minus(one)), func() { then(op.byAny(m, n)) })
	then(op.byPowerOfTwo(m, n))
}

func floorModulo(m, n Int) Int {
	rest := Let("rest", m.Rem(n))
	return rest.Plus(rest.Sign().And(n))
}

// floatModulo takes a whole divisor, for which the remainder is exactly that of the whole part plus the fraction.
func floatModulo(f, g Float) Float {
	n := wholePart(g)
	require(All(n.ToFloat().Equals(g), n.IsNot(zero)))
	m := wholePart(f)
	return f.Minus(m.ToFloat()).Plus(m.Rem(n).ToFloat())
}

// floorDivide rounds down by complementing a negative dividend, and then its quotient.
func floorDivide(m, n Int) Int {
	sign := Let("sign", m.Sign())
	return m.Xor(sign).Quo(n).Xor(sign)
}

func floatFloorDivide(f, g Float) Float { return wholePart(Let("quotient", f.Over(g))).ToFloat() }

func flooredArithmetic(op floored, from operands) path {
	divide := func(in instruction, m, n Int) {
		require(n.Greater(zero))
		op.onIntegers(m, n, in.integerResult)
	}
	return func(in instruction) {
		x, y := from.loadSmall(in.outline("Other", func(in instruction) {
			floats := Aside("floats", func() {
				x, y := from.load()
				in.result(floatValue(op.onFloats(toFloats(x, y, stop()))))
			})
			When(isCompat, floats)
			m, n := from.loadIntegers(floats)
			divide(in, m, n)
		}))
		divide(in, Let("m", intOf(x)), Let("n", intOf(y)))
	}
}

// bitwise gives a small integer for two small ones.
func bitwise(op func(m, n Int) Int, from operands) path {
	return func(in instruction) {
		x, y := from.loadSmall(in.outline("Wide", func(in instruction) { in.integerResult(op(from.loadIntegers(stop()))) }))
		in.result(small(op(intOf(x), intOf(y))))
	}
}

func shift(op func(m, n Int) Int, from operands) path {
	return func(in instruction) {
		m, n := toInteger("m", from.x, stop()), Let("n", intOf(from.y))
		require(n.Below(N(64))) // and so a small integer
		in.integerResult(op(m, n))
	}
}

func complement(in instruction) { in.integerResult(toInteger("n", registerB, stop()).Xor(N(-1))) }

func negate(in instruction) {
	x := Let("x", registerB)
	Rarely(Not(isSmall(x)), func() {
		require(isNumber(x))
		in.result(Value(floatBits(x).Xor(signBit).Plus(numberBias)))
	})
	Rarely(isCompat, func() { When(Any(x.Is(small(zero)), Int(x).Is(intTag)), stop()) }) // each gives a float
	in.integerResult(zero.Minus(intOf(x)))
}

func not(in instruction) {
	Rarely(isTruthy(registerB), func() { in.result(falseValue) })
	in.result(trueValue)
}
