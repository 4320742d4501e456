package syntax

import (
	"math"

	"github.com/tenure/tenure/lua/internal/number"
)

// Folding leaves to run time whatever raises an error, and every NaN, whose sign the machine chooses.

func (p *parser) literal(n *Node) *Literal { return p.literals.At(LiteralID(n.A)) }

func (p *parser) integer(i int64) LiteralID { return p.literals.number(number.Number{Int: i}) }

// fold gives the result of an operator on two Constants, or 0. The result must replace the first.
func (p *parser) fold(op number.Operator, left, right *Node) LiteralID {
	x, y := p.literal(left), p.literal(right)
	if !x.IsNumber() || !y.IsNumber() {
		return 0
	}
	apply := number.Operator.Apply
	if p.dialect != Standard {
		apply = number.Operator.OnDoubles
	}
	result, ok := apply(op, x.number(), y.number())
	if p.dialect != Standard && op == number.Multiply && result == (number.Number{}) {
		if zero := x.number().ToFloat() * y.number().ToFloat(); math.Signbit(zero) { // gopher-lua's folding keeps the sign
			result = number.Number{IsFloat: true, Float: zero}
		}
	}
	if !ok || math.IsNaN(result.Float) {
		return 0
	}
	if left.B != 0 { // its variable keeps the literal
		return p.literals.result(result, 0)
	}
	return p.literals.result(result, LiteralID(left.A))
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
	switch {
	case operator == Not:
		result = p.literals.Boolean(!p.literal(operand).IsTrue())
	case operator != Length:
		result = p.fold(number.Operator(operator), operand, operand)
	}
	return p.replace(operand, result)
}

// foldBinary reports whether it could compute the result, which replaces the left operand.
func (p *parser) foldBinary(operator Operator, left, right *Node) bool {
	return left.Kind == Constant && right.Kind == Constant &&
		p.replace(left, p.fold(number.Operator(operator), left, right))
}
