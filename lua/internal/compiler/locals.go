package compiler

import (
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// beginLocal names the register of a variable from the next instruction on.
func (g *generator) beginLocal(v *syntax.Variable) {
	g.active = bytecode.Append(g.budget, g.active, int32(len(g.locals)))
	g.locals = bytecode.Append(g.budget, g.locals,
		bytecode.Local{Name: g.literals.Text(v.Name), Register: v.Register, Start: g.pc()})
}

// activate makes locals of count values on the stack.
func (g *generator) activate(first int32, count uint8, line int32) {
	for i := range int32(count) {
		g.beginLocal(g.variable(first + i))
	}
	for i := range int32(count) {
		v := g.variable(first + i)
		if v.ToBeClosed {
			g.emit(line, instruction{Op: bytecode.ToClose, A: v.Register})
			g.closing = bytecode.Append(g.budget, g.closing, register(v.Register))
		}
		if v.Captured && line != 0 {
			g.box(v, g.lastLine()) // so that a line hook sees nothing of it
		} else if v.Captured {
			g.box(v, 0)
		}
	}
}

func (g *generator) box(v *syntax.Variable, line int32) {
	g.emit(line, instruction{Op: bytecode.NewCell, A: v.Register, B: v.Register})
}

func (g *generator) localFunction(n *syntax.Node) {
	v := g.variable(n.A)
	if !v.SelfCaptured {
		g.push(n.Right())
		g.activate(n.A, 1, n.Line)
		return
	}
	g.emitPush(n.Line, instruction{Op: bytecode.LoadNil, B: 1})
	g.box(v, n.Line)
	g.assign(target{kind: syntax.Local, name: n.A}, n.Right(), n.Line)
	g.beginLocal(v)
}

// mustClose reports whether there is a to-be-closed value in a register from level up.
func (g *generator) mustClose(level register) bool {
	return len(g.closing) > 0 && g.closing[len(g.closing)-1] >= level
}

// closeFrom closes the to-be-closed values from level up, if there are any.
func (g *generator) closeFrom(level register, line int32) {
	if g.mustClose(level) {
		g.emit(line, instruction{Op: bytecode.Close, A: uint8(level)})
	}
}

// leaveScope closes and ends the locals from level up.
func (g *generator) leaveScope(level register, line int32) {
	g.closeFrom(level, line)
	g.endLocals(level)
}

func (g *generator) endLocals(level register) {
	for _, i := range g.active[level:] {
		g.locals[i].End = g.pc()
	}
	for g.mustClose(level) {
		g.closing = g.closing[:len(g.closing)-1]
	}
	g.active, g.top = g.active[:level], level
}
