package compiler

import (
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// Registers that the hidden variables of a for loop hold.
const (
	numericState = 3
	genericState = 4
)

// loop is a loop that a break can leave.
type loop struct {
	exit  label
	level register // the top at its exit
}

func (g *generator) openLoop() {
	g.loops = bytecode.Append(g.budget, g.loops, loop{level: g.top})
}

func (g *generator) closeLoop() {
	g.bind(&g.loops[len(g.loops)-1].exit)
	g.loops = g.loops[:len(g.loops)-1]
}

// whileLoop puts the test below the body, so that a turn takes one jump.
func (g *generator) whileLoop(n *syntax.Node) {
	var start, test label
	condition, body, line := g.node(n.Left()), g.node(n.Right()), g.endLine(n.Left())
	isEndless := condition.Kind == syntax.Constant && g.literal(condition.A).IsTrue()
	g.openLoop()
	if !isEndless {
		g.jump(g.startLine(n.Left()), &test)
	}
	g.mark(&start)
	g.block(body)
	if isEndless {
		g.jumpIfReachable(body.Line, &start)
	} else {
		g.bind(&test)
		g.branch(n.Left(), true, &start, line)
	}
	g.closeLoop()
}

// startLine returns the line of an expression's leftmost operand.
func (g *generator) startLine(id syntax.NodeID) int32 {
	n := g.node(id)
	for isLink(n) || n.Kind == syntax.And || n.Kind == syntax.Or || n.Kind == syntax.Unary || n.Kind == syntax.Concat {
		if n.Left().IsLeaf() {
			break
		}
		n = g.node(n.Left())
	}
	return n.Line
}

func (g *generator) repeatLoop(n *syntax.Node) {
	var start, done label
	level := g.top
	g.openLoop()
	g.mark(&start)
	g.statements(g.node(n.Right()), level)
	if g.mustClose(level) {
		g.branch(n.Left(), true, &done, n.Line)
		g.closeFrom(level, n.Line)
		g.jump(n.Line, &start)
		g.bind(&done)
	} else {
		g.branch(n.Left(), false, &start, n.Line)
	}
	g.leaveScope(level, n.Line)
	g.closeLoop()
}

func (g *generator) numericLoop(n *syntax.Node) {
	var start, done label
	parts, base := g.node(n.Right()), g.top
	body := g.node(parts.Right())
	for id := parts.Left(); id != 0; id = g.node(id).Next {
		g.push(id)
	}
	g.activate(n.A, numericState, 0)
	g.emitJump(body.B, instruction{Op: bytecode.ForPrep, A: uint8(base)}, &done)
	g.mark(&start)
	g.forBody(n, numericState)
	g.emitJump(n.Line, instruction{Op: bytecode.ForLoop, A: uint8(base)}, &start)
	g.creditBoxing(start.pc)
	g.endLocals(base)
	g.bind(&done)
	g.closeLoop()
}

func (g *generator) genericLoop(n *syntax.Node) {
	var start, call label
	parts, base := g.node(n.Right()), g.top
	body, variables := g.node(parts.Right()), n.Count-genericState
	g.pushList(parts.Left(), genericState, body.B)
	g.reserve(g.top + 3) // for the iterator and its two arguments
	g.activate(n.A, genericState, 0)
	g.closing = bytecode.Append(g.budget, g.closing, g.top-1)
	g.emitJump(body.B, instruction{Op: bytecode.IterPrep, A: uint8(base)}, &call)
	g.mark(&start)
	g.forBody(n, genericState)
	g.bind(&call)
	g.emit(n.Line, instruction{Op: bytecode.IterCall, A: uint8(base), C: variables})
	g.top += register(variables)
	g.emitJump(n.Line, instruction{Op: bytecode.IterLoop, A: uint8(base)}, &start)
	g.top -= register(variables)
	g.creditBoxing(start.pc)
	g.closeLoop()
	g.leaveScope(base, parts.Line)
}

// forBody opens the loop, and generates its variables and its body.
func (g *generator) forBody(n *syntax.Node, hidden uint8) {
	level, body := g.top, g.node(g.node(n.Right()).Right())
	g.openLoop()
	g.setTop(level + register(n.Count-hidden))
	g.activate(n.A+int32(hidden), n.Count-hidden, 0)
	g.statements(body, g.top)
	g.leaveScope(level, body.Line)
}

// creditBoxing gives the instructions that box a loop's variables the line of the code after them,
// so that a line hook sees the backward jump to them and nothing more.
func (g *generator) creditBoxing(start bytecode.PC) {
	end := start
	for g.code[end].Line == 0 {
		end++
	}
	for pc := start; pc < end; pc++ {
		g.code[pc].Line = g.code[end].Line
	}
}
