package compiler

import (
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// branch goes to a label if an expression's truth is when, and otherwise falls through.
// A test of a plain value has the given line.
func (g *generator) branch(id syntax.NodeID, when bool, to *label, line int32) {
	g.current = id
	n, base := g.node(id), g.top
	switch {
	case n.Kind == syntax.Constant:
		if g.literal(n.A).IsTrue() == when {
			g.jump(line, to)
		}
	case n.Kind == syntax.Unary && n.Operator == syntax.Not:
		g.branch(n.Left(), !when, to, line)
	case n.Kind == syntax.Compare:
		g.compare(n, g.leftOperand(n), when, to)
	case n.Kind == syntax.And, n.Kind == syntax.Or:
		var past label
		decisive, early := n.Kind == syntax.Or, to
		if decisive != when {
			early = &past
		}
		for id = n.Left(); id != n.Right(); id = g.node(id).Next {
			g.branch(id, decisive, early, g.endLine(id))
		}
		g.branch(id, when, to, line)
		g.bind(&past)
	default:
		g.test(g.load(g.operand(id), line), when, to, line)
	}
	g.top = base
}

// endLine returns the line on which to test an operand of "and" or "or".
func (g *generator) endLine(id syntax.NodeID) int32 {
	n := g.node(id)
	for n.Kind == syntax.And || n.Kind == syntax.Or {
		n = g.node(n.Right())
	}
	return n.Line
}

func (g *generator) test(value uint8, when bool, to *label, line int32) {
	g.emitJump(line, instruction{Op: bytecode.Test, A: value, C: flag(when)}, to)
}

// compare is branch for a comparison whose left operand is evaluated. It leaves its temporaries.
func (g *generator) compare(n *syntax.Node, left operand, when bool, to *label) {
	right := g.operand(n.Right())
	if n.Operator == syntax.Greater || n.Operator == syntax.GreaterEqual {
		left, right = right, left
	}
	op, constantRight, constantLeft := bytecode.Eq, bytecode.EqK, bytecode.EqK
	switch n.Operator {
	case syntax.NotEqual:
		when = !when
	case syntax.Less, syntax.Greater:
		op, constantRight, constantLeft = bytecode.Lt, bytecode.LtK, bytecode.GtK
	case syntax.LessEqual, syntax.GreaterEqual:
		op, constantRight, constantLeft = bytecode.Le, bytecode.LeK, bytecode.GeK
	}
	var in instruction
	switch {
	case g.isNumber(right), op == bytecode.Eq && right.isConstant():
		in = instruction{Op: constantRight, A: g.load(left, n.Line), K: g.constant(right.deferred.A)}
	case g.isNumber(left), op == bytecode.Eq && left.isConstant():
		in = instruction{Op: constantLeft, A: g.load(right, n.Line), K: g.constant(left.deferred.A)}
	default:
		in = instruction{Op: op, A: g.load(left, n.Line), B: g.load(right, n.Line)}
	}
	in.C = flag(when)
	g.emitJump(n.Line, in, to)
}

func (g *generator) loadBoolean(value bool, dst, base register, line int32) {
	g.emitTo(dst, base, line, instruction{Op: bytecode.LoadK, K: g.constant(int32(g.literals.Boolean(value)))})
}

func (g *generator) comparisonValue(n *syntax.Node, left operand, dst, base register) {
	var holds, done label
	g.compare(n, left, true, &holds)
	g.top = base
	g.loadBoolean(false, dst, base, n.Line)
	g.jump(n.Line, &done)
	g.top = base
	g.bind(&holds)
	g.loadBoolean(true, dst, base, n.Line)
	g.bind(&done)
}

// logical evaluates "and" or "or" for its value.
func (g *generator) logical(n *syntax.Node, dst register) {
	var done label
	for id := n.Left(); id != n.Right(); id = g.node(id).Next {
		g.yieldIf(id, n.Kind == syntax.Or, dst, &done)
	}
	g.evaluate(n.Right(), dst)
	g.bind(&done)
}

// yieldIf is branch, but takes the expression's value along in dst. If it falls through, a local's
// dst is unchanged.
func (g *generator) yieldIf(id syntax.NodeID, when bool, dst register, done *label) {
	var past label
	n, base, line := g.node(id), g.top, g.endLine(id)
	switch {
	case n.Kind == syntax.Constant:
		if g.literal(n.A).IsTrue() == when {
			g.evaluate(id, dst)
			g.jump(line, done)
		}
	case n.Kind == syntax.Compare, n.Kind == syntax.Unary && n.Operator == syntax.Not:
		g.branch(id, !when, &past, line)
		g.loadBoolean(when, dst, base, line)
		g.jump(line, done)
	case n.Kind == syntax.And, n.Kind == syntax.Or:
		decisive := n.Kind == syntax.Or
		for id = n.Left(); id != n.Right(); id = g.node(id).Next {
			if decisive == when {
				g.yieldIf(id, when, dst, done)
			} else {
				g.branch(id, decisive, &past, g.endLine(id))
			}
		}
		g.yieldIf(id, when, dst, done)
	case dst == base:
		g.test(uint8(g.push(id)), when, done, line)
	default:
		value := g.load(g.operand(id), line)
		if register(value) == dst {
			g.test(value, when, done, line)
			break
		}
		g.test(value, !when, &past, line)
		g.move(dst, base, register(value), line)
		g.jump(line, done)
	}
	g.top = base
	g.bind(&past)
}
