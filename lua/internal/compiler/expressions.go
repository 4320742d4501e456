package compiler

import (
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// push evaluates an expression into a new temporary.
func (g *generator) push(id syntax.NodeID) register {
	dst := g.top
	g.evaluate(id, dst)
	return dst
}

// evaluate puts an expression's value in dst: the top, which it raises, or a local's register,
// which it writes only when the expression has nothing more to read.
func (g *generator) evaluate(id syntax.NodeID, dst register) {
	g.current = id
	switch n, base := g.node(id), g.top; n.Kind {
	case syntax.Constant, syntax.Local:
		g.place(g.operand(id), dst, base, n.Line)
	case syntax.Upvalue:
		g.emitTo(dst, base, n.Line, g.loader(n.Leaf()))
	case syntax.Vararg:
		g.emitTo(dst, base, n.Line, instruction{Op: bytecode.Vararg, C: 2})
	case syntax.PackedVarargs:
		g.emitTo(dst, base, n.Line, instruction{Op: bytecode.PackVarargs})
	case syntax.Closure:
		g.emitTo(dst, base, n.Line, instruction{Op: bytecode.Closure, K: n.A})
	case syntax.Table:
		g.constructor(n, dst)
	case syntax.Unary:
		op := bytecode.Unm + bytecode.Op(n.Operator-syntax.Negate)
		g.emitTo(dst, base, n.Line, instruction{Op: op, B: g.load(g.operand(n.Left()), n.Line)})
	case syntax.Concat:
		g.concat(n, dst)
	case syntax.And, syntax.Or:
		g.logical(n, dst)
	default:
		g.link(n, g.leftOperand(n), dst, base)
	}
}

// isLink reports whether a node starts by evaluating its A, and can be repeated without nesting.
func isLink(n *syntax.Node) bool {
	switch n.Kind {
	case syntax.Field, syntax.Index, syntax.Call, syntax.MethodCall, syntax.Binary, syntax.Compare:
		return true
	}
	return false
}

// leftOperand evaluates the A of a link, from the far end of the chain.
func (g *generator) leftOperand(n *syntax.Node) operand {
	base, outer := g.top, len(g.chain)
	var first syntax.NodeID
	for !n.Left().IsLeaf() && isLink(g.node(n.Left())) {
		first = n.Left()
		g.chain = bytecode.Append(g.budget, g.chain, first)
		n = g.node(first)
	}
	var left operand
	if n.Kind == syntax.Field || n.Kind == syntax.Index {
		left = g.tableOperand(n.Left())
	} else {
		left = g.operand(n.Left())
	}
	for len(g.chain) > outer {
		id := g.chain[len(g.chain)-1]
		g.chain = g.chain[:len(g.chain)-1]
		g.link(g.node(id), left, base, base)
		g.forget(first, id)
		left = operand{register: base}
	}
	return left
}

// link finishes a link whose left operand is evaluated, as emitTo does.
func (g *generator) link(n *syntax.Node, left operand, dst, base register) {
	switch n.Kind {
	case syntax.Field:
		if left.isUpvalue() {
			g.emitTo(dst, base, n.Line, instruction{Op: bytecode.GetUpField, B: uint8(left.deferred.A), K: g.constant(n.B)})
		} else {
			g.emitTo(dst, base, n.Line, instruction{Op: bytecode.GetField, B: g.load(left, n.Line), K: g.constant(n.B)})
		}
	case syntax.Index:
		key := g.operand(n.Right())
		table := g.load(left, n.Line)
		if index, ok := g.listIndex(key); ok {
			g.emitTo(dst, base, n.Line, instruction{Op: bytecode.GetInt, B: table, K: index})
		} else {
			g.emitTo(dst, base, n.Line, instruction{Op: bytecode.GetIndex, B: table, C: g.load(key, n.Line)})
		}
	case syntax.Binary:
		g.emitTo(dst, base, n.Line, g.arithmetic(n, left, g.operand(n.Right())))
	case syntax.Compare:
		g.comparisonValue(n, left, dst, base)
	default:
		g.call(n, left, base, 1)
		g.move(dst, base, base, g.lastLine())
	}
}

// lastLine returns the line that control has reached, after at least one instruction.
func (g *generator) lastLine() int32 {
	if n := len(g.passedLines); n > 0 && g.passedLines[n-1].Before == g.pc() {
		return g.passedLines[n-1].Line
	}
	return g.code[len(g.code)-1].Line
}

func (g *generator) arithmetic(n *syntax.Node, left, right operand) instruction {
	offset := bytecode.Op(n.Operator - syntax.Add)
	switch {
	case g.isNumber(right):
		return instruction{Op: bytecode.AddK + offset, B: g.load(left, n.Line), K: g.constant(right.deferred.A)}
	case g.isNumber(left):
		return instruction{Op: bytecode.AddK + offset, B: g.load(right, n.Line), C: 1, K: g.constant(left.deferred.A)}
	}
	return instruction{Op: bytecode.Add + offset, B: g.load(left, n.Line), C: g.load(right, n.Line)}
}

// concat joins a whole run of "..", at the line of the last.
func (g *generator) concat(n *syntax.Node, dst register) {
	base := g.top
	for g.push(n.Left()); g.node(n.Right()).Kind == syntax.Concat; g.push(n.Left()) {
		n = g.node(n.Right())
	}
	g.push(n.Right())
	g.emitTo(dst, base, n.Line, instruction{Op: bytecode.Concat, B: uint8(base), C: uint8(g.top - base)})
}
