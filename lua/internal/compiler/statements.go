package compiler

import (
	"github.com/tenure/tenure/lua/internal/syntax"
)

// statements generates a Block and leaves its locals, from level up, in scope, unless a label ends it.
func (g *generator) statements(block *syntax.Node, level register) {
	for id := block.Left(); id != 0; id = g.node(id).Next {
		if g.node(id).Kind == syntax.EndLabel {
			g.leaveScope(level, block.Line)
		}
		g.statement(id)
		g.forget(block.Left(), id)
	}
}

func (g *generator) block(n *syntax.Node) {
	level := g.top
	g.statements(n, level)
	g.leaveScope(level, n.Line)
}

func (g *generator) statement(id syntax.NodeID) {
	g.current = id
	g.budget.Burn(1)
	switch n := g.node(id); n.Kind {
	case syntax.Block:
		g.block(n)
	case syntax.Declare:
		g.pushList(n.Right(), int(n.Count), n.Line)
		g.activate(n.A, n.Count, n.Line)
	case syntax.LocalFunction:
		g.localFunction(n)
	case syntax.Assign:
		g.assignment(n)
	case syntax.If:
		g.ifStatement(n)
	case syntax.While:
		g.whileLoop(n)
	case syntax.Repeat:
		g.repeatLoop(n)
	case syntax.NumericFor:
		g.numericLoop(n)
	case syntax.GenericFor:
		g.genericLoop(n)
	case syntax.Return:
		g.returnStatement(n)
	case syntax.Break, syntax.Goto:
		to, level := g.destination(n)
		g.closeFrom(level, n.Line)
		g.jump(n.Line, to)
	case syntax.Label, syntax.EndLabel:
		g.mark(g.namedLabel(n))
	default:
		g.pushResults(id, 0)
	}
}

// namedLabel returns the label of a Goto or a Label, forgetting what an abandoned try left in it.
func (g *generator) namedLabel(n *syntax.Node) *label {
	l := &g.labels[n.A]
	if l.try != g.tries {
		*l = namedLabel{try: g.tries}
	}
	return &l.label
}

// destination returns where a Break or a Goto goes, and how many registers the locals hold there.
func (g *generator) destination(n *syntax.Node) (*label, register) {
	if n.Kind == syntax.Break {
		l := &g.loops[len(g.loops)-1]
		return &l.exit, l.level
	}
	return g.namedLabel(n), register(g.tree.Labels.At(syntax.LabelID(n.A)).Registers)
}

func (g *generator) ifStatement(n *syntax.Node) {
	var done label
	for id := n.Left(); id != 0; id = g.node(id).Next {
		clause := g.node(id)
		body := g.node(clause.Right())
		if clause.Left() == 0 {
			g.block(body)
		} else if to := g.soleJump(body, clause.Line); to != nil {
			g.branch(clause.Left(), true, to, clause.Line)
		} else {
			var next label
			g.branch(clause.Left(), false, &next, clause.Line)
			g.block(body)
			if clause.Next != 0 {
				g.jumpIfReachable(body.Line, &done)
			}
			g.bind(&next)
		}
		g.forget(n.Left(), id)
	}
	g.bind(&done)
}

// soleJump returns where a block goes if a condition at the given line can go there in its place.
// A line hook sees a goto's own line, but in C Lua not that of a break.
func (g *generator) soleJump(block *syntax.Node, line int32) *label {
	if block.Left() == 0 {
		return nil
	}
	n := g.node(block.Left())
	if n.Next == 0 && (n.Kind == syntax.Break || n.Kind == syntax.Goto && n.Line == line) {
		if to, level := g.destination(n); !g.mustClose(level) {
			return to
		}
	}
	return nil
}
