package compiler

import (
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// call finishes a call whose A is evaluated. Its results start at base.
func (g *generator) call(n *syntax.Node, left operand, base register, results int) {
	arguments := n.Right()
	if n.Kind == syntax.MethodCall {
		name := g.node(arguments)
		g.method(name, left, base)
		arguments = name.Next
	} else {
		g.place(left, base, base, g.node(n.Left()).Line)
	}
	count := g.pushOpenList(arguments, base+1)
	g.emit(n.Line, instruction{Op: bytecode.Call, A: uint8(base), B: count, C: uint8(results + 1)})
	g.keepResults(base, results)
}

// keepResults sets the top after an instruction that leaves values from base up.
func (g *generator) keepResults(base register, count int) {
	g.setTop(base + register(max(count, 0)))
	g.reserve(base + 1)
	if count >= bytecode.MaxRegisters {
		bytecode.Abort(errRegisters)
	}
}

// method puts an object's method in base, and the object above it.
func (g *generator) method(name *syntax.Node, object operand, base register) {
	if g.literals.IsName(syntax.LiteralID(name.A)) {
		g.emit(name.Line, instruction{Op: bytecode.Self, A: uint8(base), B: g.load(object, name.Line), K: g.constant(name.A)})
		g.setTop(base + 2)
		return
	}
	// Function.DescribeRegister knows a method by this choice of registers.
	g.place(object, base, base, name.Line)
	self := g.emitPush(name.Line, instruction{Op: bytecode.Move, B: uint8(base)})
	key := g.emitPush(name.Line, g.loader(name.Leaf()))
	g.emitTo(base, key, name.Line, instruction{Op: bytecode.GetIndex, B: uint8(self), C: uint8(key)})
}

// pushResults evaluates a call or "..." for a number of values, or for openCount.
func (g *generator) pushResults(id syntax.NodeID, count int) {
	g.current = id
	n, base := g.node(id), g.top
	switch {
	case n.Kind != syntax.Vararg:
		g.call(n, g.leftOperand(n), base, count)
	case count != 0:
		g.emit(n.Line, instruction{Op: bytecode.Vararg, A: uint8(base), C: uint8(count + 1)})
		g.keepResults(base, count)
	}
}

// pushOpenList pushes all the values of a list, and returns the encoded count of values from first up.
func (g *generator) pushOpenList(id syntax.NodeID, first register) uint8 {
	for ; id != 0; id = g.node(id).Next {
		if n := g.node(id); n.Next == 0 && n.IsMultiple() {
			g.pushResults(id, openCount)
			return openCount + 1
		}
		g.push(id)
	}
	if g.top-first >= bytecode.MaxRegisters {
		bytecode.Abort(errRegisters)
	}
	return uint8(g.top - first + 1)
}

// pushList evaluates a list and keeps exactly count values, with nils for any that it lacks.
func (g *generator) pushList(id syntax.NodeID, count int, line int32) {
	end := g.top + register(count)
	for ; id != 0; id = g.node(id).Next {
		if n := g.node(id); n.Next == 0 && n.IsMultiple() {
			g.pushResults(id, int(max(end-g.top, 0)))
		} else {
			g.push(id)
		}
	}
	if g.top < end {
		g.emit(line, instruction{Op: bytecode.LoadNil, A: uint8(g.top), B: uint8(end - g.top)})
	}
	g.setTop(end)
}

func (g *generator) returnStatement(n *syntax.Node) {
	base := g.top
	first, count, ok := g.adjacentLocals(n.Left())
	if !ok {
		first, count = uint8(base), g.pushOpenList(n.Left(), base)
		if only := g.node(n.Left()); only.Next == 0 && only.IsCall() && only.IsMultiple() && len(g.closing) == 0 {
			g.code[len(g.code)-1].Op = bytecode.TailCall
		}
	}
	g.emit(n.Line, instruction{Op: bytecode.Return, A: first, B: count})
	g.top = base
}

// adjacentLocals reports whether a list can be returned from where it is, with its encoded count.
func (g *generator) adjacentLocals(id syntax.NodeID) (first, count uint8, ok bool) {
	for ; id != 0; id = g.node(id).Next {
		n := g.node(id)
		if n.Kind != syntax.Local || g.variable(n.A).Captured {
			return 0, 0, false
		}
		if count == 0 {
			first = g.variable(n.A).Register
		} else if g.variable(n.A).Register != first+count {
			return 0, 0, false
		}
		count++
	}
	return first, count + 1, true
}
