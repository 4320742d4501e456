package syntax

import (
	"math"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/number"
)

// Folding leaves to run time whatever raises an error, and every NaN, whose sign the machine chooses.

func (p *parser) literal(n *Node) *Literal { return p.literals.At(LiteralID(n.A)) }

func (p *parser) integer(i int64) LiteralID { return p.literals.Scalar(bytecode.Integer, uint64(i)) }

func (p *parser) float(f float64) LiteralID {
	if math.IsNaN(f) {
		return 0
	}
	return p.literals.Scalar(bytecode.Float, math.Float64bits(f))
}

func (l *Literal) toFloat() float64 {
	if l.Kind == bytecode.Integer {
		return float64(int64(l.bits))
	}
	return math.Float64frombits(l.bits)
}

func (l *Literal) toInteger() (int64, bool) {
	if l.Kind == bytecode.Integer {
		return int64(l.bits), true
	}
	return number.ToInteger(l.toFloat())
}

// replace turns a Constant into the result of folding, if there is one.
func (p *parser) replace(n *Node, result LiteralID) bool {
	if result != 0 {
		*n = Node{Kind: Constant, Line: p.lastLine, A: int32(result)}
	}
	return result != 0
}

// foldUnary reports whether it could apply the operator to the operand in place.
func (p *parser) foldUnary(operator Operator, operand *Node) bool {
	if operand.Kind != Constant {
		return false
	}
	var result LiteralID
	switch x := p.literal(operand); {
	case operator == Not:
		result = p.literals.Boolean(!x.IsTrue())
	case operator == Negate && x.Kind == bytecode.Integer:
		result = p.integer(-int64(x.bits))
	case operator == Negate && x.Kind == bytecode.Float:
		result = p.float(-x.toFloat())
	case operator == Complement && x.IsNumber():
		if i, ok := x.toInteger(); ok {
			result = p.integer(^i)
		}
	}
	return p.replace(operand, result)
}

// foldBinary reports whether it could compute the result, which replaces the left operand.
func (p *parser) foldBinary(operator Operator, left, right *Node) bool {
	if left.Kind != Constant || right.Kind != Constant {
		return false
	}
	x, y := p.literal(left), p.literal(right)
	if !x.IsNumber() || !y.IsNumber() {
		return false
	}
	op := number.Operator(operator)
	if !op.IsBitwise() && (x.Kind == bytecode.Float || y.Kind == bytecode.Float || op.NeedsFloats()) {
		return p.replace(left, p.float(op.OnFloats(x.toFloat(), y.toFloat())))
	}
	a, aIsInteger := x.toInteger()
	b, bIsInteger := y.toInteger()
	result, ok := op.OnIntegers(a, b)
	return aIsInteger && bIsInteger && ok && p.replace(left, p.integer(result))
}
