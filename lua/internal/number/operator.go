package number

import "math"

// Operator is an arithmetic or bitwise operator.
type Operator uint8

// The operators, in the order of their instructions. The last two ignore their second operand.
const (
	Add Operator = iota
	Subtract
	Multiply
	Modulo
	Power
	Divide
	FloorDivide
	And
	Or
	Xor
	Left
	Right
	Negate
	Complement
)

// IsBitwise reports whether the operator takes only integers.
func (op Operator) IsBitwise() bool { return op >= And && op != Negate }

// NeedsFloats reports whether it takes only floats.
func (op Operator) NeedsFloats() bool { return op == Power || op == Divide }

// Apply applies the operator to two numbers. It reports false for an integer division by zero, and
// for a bitwise operand that is not whole.
func (op Operator) Apply(x, y Number) (Number, bool) {
	if !op.IsBitwise() && (x.IsFloat || y.IsFloat || op.NeedsFloats()) {
		return Number{IsFloat: true, Float: op.OnFloats(x.ToFloat(), y.ToFloat())}, true
	}
	a, aIsWhole := x.ToInteger()
	b, bIsWhole := y.ToInteger()
	result, ok := op.OnIntegers(a, b)
	return Number{Int: result}, ok && aIsWhole && bIsWhole
}

// OnIntegers applies an operator that does not need floats. It reports false for a division by zero.
func (op Operator) OnIntegers(a, b int64) (int64, bool) {
	switch op {
	case Add:
		return a + b, true
	case Subtract:
		return a - b, true
	case Multiply:
		return a * b, true
	case Modulo, FloorDivide:
		if b == 0 {
			return 0, false
		} else if op == Modulo {
			return FloorMod(a, b), true
		}
		return FloorDiv(a, b), true
	case And:
		return a & b, true
	case Or:
		return a | b, true
	case Xor:
		return a ^ b, true
	case Left:
		return ShiftLeft(a, b), true
	case Right:
		return ShiftLeft(a, -b), true
	case Negate:
		return -a, true
	}
	return ^a, true
}

// OnFloats applies an operator that is not bitwise.
func (op Operator) OnFloats(a, b float64) float64 {
	switch op {
	case Add:
		return firstNaN(a, a+b)
	case Subtract:
		return a - b
	case Multiply:
		return firstNaN(a, a*b)
	case Modulo:
		return FloatMod(a, b)
	case Power:
		return Pow(a, b)
	case Divide:
		return a / b
	case FloorDivide:
		return math.Floor(a / b)
	}
	return -a
}
