package compiler

import (
	"math"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// operand is a value in a register, or else a leaf that one instruction can load at any time.
// Loading waits for the use: a constant may need no register at all, and a captured local must be
// read as late as C Lua, which uses its register in place, reads it.
type operand struct {
	deferred syntax.Leaf
	register register
}

func (o operand) isDeferred() bool { return o.deferred.Kind != 0 }
func (o operand) isConstant() bool { return o.deferred.Kind == syntax.Constant }
func (o operand) isUpvalue() bool  { return o.deferred.Kind == syntax.Upvalue }

func (g *generator) isNumber(o operand) bool {
	return o.isConstant() && g.literal(o.deferred.A).IsNumber()
}

// listIndex returns the operand's value if it suits GetInt and SetInt.
func (g *generator) listIndex(o operand) (int32, bool) {
	if !o.isConstant() {
		return 0, false
	}
	c := g.literals.Constant(syntax.LiteralID(o.deferred.A))
	return int32(c.Bits), c.Kind == bytecode.Integer && c.Bits >= 1 && c.Bits <= math.MaxInt32
}

// operand evaluates an expression, into a new temporary unless it is a constant or a local.
func (g *generator) operand(id syntax.NodeID) operand {
	switch n := g.tree.Head(id); n.Kind {
	case syntax.Local:
		if v := g.variable(n.A); !v.Captured {
			return operand{register: register(v.Register)}
		}
		return operand{deferred: n}
	case syntax.Constant:
		return operand{deferred: n}
	}
	return operand{register: g.push(id)}
}

// tableOperand is operand for a value to be indexed, where an upvalue too can wait.
func (g *generator) tableOperand(id syntax.NodeID) operand {
	if n := g.tree.Head(id); n.Kind == syntax.Upvalue && (id.IsLeaf() || !g.node(id).Parenthesised) {
		return operand{deferred: n}
	}
	return g.operand(id)
}

// load returns the register of an operand, which is a new temporary if the operand was deferred.
func (g *generator) load(o operand, line int32) uint8 {
	if !o.isDeferred() {
		return uint8(o.register)
	}
	return uint8(g.emitPush(line, g.loader(o.deferred)))
}

// place puts an operand in dst, as emitTo does.
func (g *generator) place(o operand, dst, base register, line int32) {
	if !o.isDeferred() {
		g.move(dst, base, o.register, line)
	} else {
		g.emitTo(dst, base, line, g.loader(o.deferred))
	}
}

// loader returns the instruction, less its destination, that loads a leaf.
func (g *generator) loader(n syntax.Leaf) instruction {
	switch {
	case n.Kind == syntax.Local:
		return instruction{Op: bytecode.GetCell, B: g.variable(n.A).Register}
	case n.Kind == syntax.Upvalue:
		return instruction{Op: bytecode.GetUp, B: uint8(n.A)}
	case g.literal(n.A).Kind == bytecode.Nil:
		return instruction{Op: bytecode.LoadNil, B: 1}
	}
	return instruction{Op: bytecode.LoadK, K: g.constant(n.A)}
}
