package paths

import (
	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
	"github.com/tenure/tenure/raw"
)

// The encoding of values, which raw.Value describes.
var (
	zero, one  = N(0), N(1)
	nilValue   = fixed(raw.Nil)
	falseValue = fixed(raw.False)
	trueValue  = fixed(raw.True)

	firstRef       = Int(fixed(raw.FirstRef))
	firstImmediate = Int(fixed(raw.FirstImmediate))
	numberBias     = Int(fixed(raw.NumberBias))
	intTag         = Int(fixed(raw.IntTag))
	floatsEnd      = Int(fixed(raw.IntTag - raw.NumberBias)) // above the bits of every float

	signBit = Bits(1 << 63)
)

func fixed(v raw.Value) Value { return Value(Bits(uint64(v))) }

func isNil(v Value) Cond    { return v.Is(nilValue) }
func isTruthy(v Value) Cond { return Int(v).Above(Int(falseValue)) }
func isSmall(v Value) Cond  { return Int(v).AtLeast(intTag) }

// isNumber is false for a box.
func isNumber(v Value) Cond { return Int(v).AtLeast(numberBias) }

// hasHeader admits nil and the booleans, which read as objects with tagNone: the heap starts with zeroes.
func hasHeader(v Value) Cond { return Int(v).Below(firstImmediate) }

func hasTag(v Value, tag string) Cond { return All(hasHeader(v), tagOf(v).Is(Const(tag))) }

func hasTagIn(v Value, first, last string) Cond {
	return All(hasHeader(v), tagOf(v).Minus(Const(first)).AtMost(Const(last).Minus(Const(first))))
}

// isTable admits frozen tables, and so is for reading.
func isTable(v Value) Cond { return All(hasHeader(v), tagOf(v).AtLeast(Const("tagFrozenTable"))) }

func isMutableTable(v Value) Cond { return hasTag(v, "tagTable") }
func isString(v Value) Cond       { return hasTagIn(v, "tagLongString", "tagShortString") }

// small encodes n, and gives no small integer if n does not fit. Small integers are in order as signed words.
func small(n Int) Value     { return Value(n.Minus(numberBias)) }
func intOf(v Value) Int     { return Int(v).Plus(numberBias) }
func floatBits(v Value) Int { return Int(v).Minus(numberBias) }

// floatValue encodes a float that is not a NaN with a payload.
func floatValue(f Float) Value { return Value(f.Bits().Plus(numberBias)) }

// asFloat decodes a float, and makes a NaN of any other value.
func asFloat(v Value) Float { return floatBits(v).AsFloat() }

// strictFloat decodes a float.
func strictFloat(name string, v Value, other Label) Float {
	bits := Let("bits", floatBits(v))
	Unless(bits.Below(floatsEnd), other)
	return Let(name, bits.AsFloat())
}

// toFloat decodes a float, or converts a small integer after onInteger.
func toFloat(name string, v Value, other Label, onInteger func()) Float {
	f, bits, done := Var[Float](name), Let("bits", floatBits(v)), NewLabel("decoded")
	Rarely(Not(bits.Below(floatsEnd)), func() {
		v := Let("number", Value(bits.Plus(numberBias)))
		Unless(isSmall(v), other)
		onInteger()
		Set(f, intOf(v).ToFloat())
		Goto(done)
	})
	Set(f, bits.AsFloat())
	done.Here()
	return f
}

func nothing() {}

// toFloats converts two numbers that are not boxed.
func toFloats(x, y Value, other Label) (f, g Float) {
	return toFloat("f", x, other, nothing), toFloat("g", y, other, nothing)
}

// mixedFloats is toFloats if at least one is a float.
func mixedFloats(x, y Value, other Label) (f, g Float) {
	return toFloat("f", x, other, func() { When(isSmall(y), other) }), toFloat("g", y, other, nothing)
}

// toInteger decodes an integer, small or boxed.
func toInteger(name string, v Value, other Label) Int {
	n, done := Let(name, Int(v)), NewLabel("unboxed")
	Rarely(Not(isSmall(Value(n))), func() {
		Unless(hasTag(Value(n), "tagBox"), other)
		Set(n, boxValue(Value(n)))
		Goto(done)
	})
	Set(n, intOf(Value(n)))
	done.Here()
	return n
}
