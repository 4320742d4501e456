package compiler

import (
	"slices"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// target is a place to store a value, with its table and key evaluated.
type target struct {
	kind       syntax.Kind // Local, Upvalue, Field or Index
	name       int32       // the variable, the upvalue's index, or the field's literal
	table, key operand
}

func (g *generator) target(n *syntax.Node) target {
	t := target{kind: n.Kind, name: n.A}
	switch n.Kind {
	case syntax.Field:
		t.table, t.name = g.tableOperand(n.Left()), n.B
	case syntax.Index:
		t.table = g.tableOperand(n.Left())
		t.key = g.operand(n.Right())
		if t.table.isUpvalue() { // C Lua reads it after the key and before the value
			t.table = operand{register: register(g.load(t.table, n.Line))}
		}
	}
	return t
}

// assignment evaluates the targets and then the values from left to right, and stores from right to left.
func (g *generator) assignment(n *syntax.Node) {
	base := g.top
	g.targets = g.targets[:0]
	if n.Left().IsLeaf() {
		sole := n.Left().Leaf()
		g.targets = bytecode.Append(g.budget, g.targets, target{kind: sole.Kind, name: sole.A})
	}
	for id := n.Left(); id > 0; id = g.node(id).Next {
		t := g.target(g.node(id))
		g.protectFrom(t, g.node(id).Line)
		g.targets = bytecode.Append(g.budget, g.targets, t)
	}

	waiting := g.targets
	if g.length(n.Right()) == len(waiting) {
		id := n.Right()
		for ; g.node(id).Next != 0; id = g.node(id).Next {
			g.push(id)
		}
		g.assign(waiting[len(waiting)-1], id, n.Line)
		waiting = waiting[:len(waiting)-1]
	} else {
		g.pushList(n.Right(), len(waiting), n.Line)
	}
	for _, t := range slices.Backward(waiting) {
		value := g.top - 1
		g.store(t, operand{register: value}, n.Line)
		g.top = value
	}
	g.top = base
}

func (g *generator) length(id syntax.NodeID) (length int) {
	for ; id != 0; id = g.node(id).Next {
		length++
	}
	return length
}

// protectFrom gives the earlier targets a copy of a variable that a later one changes under them.
func (g *generator) protectFrom(later target, line int32) {
	copied := register(-1)
	for i := range g.targets {
		t := &g.targets[i]
		uses := [...]*operand{&t.table, &t.key}
		for _, use := range uses[:flag(t.kind == syntax.Field)+2*flag(t.kind == syntax.Index)] {
			if !g.reads(*use, later) {
				continue
			}
			if copied < 0 {
				copied = g.top
				g.place(*use, copied, copied, line)
			}
			*use = operand{register: copied}
		}
	}
	g.budget.Burn(len(g.targets))
}

// reads reports whether an operand is the variable that a target stores in.
func (g *generator) reads(o operand, t target) bool {
	if o.isDeferred() {
		return o.deferred.Kind == t.kind && o.deferred.A == t.name
	}
	return t.kind == syntax.Local && o.register == register(g.variable(t.name).Register)
}

// assign evaluates an expression and stores it.
func (g *generator) assign(t target, value syntax.NodeID, line int32) {
	base := g.top
	// A closure is made on its last line. Only the store shows a hook the first of a function statement.
	isStatement := g.node(value).Kind == syntax.Closure && g.node(value).Line != line
	if t.kind == syntax.Local && !g.variable(t.name).Captured && !isStatement {
		if g.evaluate(value, register(g.variable(t.name).Register)); g.node(value).IsCall() {
			g.code[len(g.code)-1].Line = line // of the Move that takes its result
		}
		return
	}
	g.store(t, g.operand(value), line)
	g.top = base
}

// store stores an operand, and leaves its temporaries.
func (g *generator) store(t target, value operand, line int32) {
	var in instruction
	index, isListIndex := g.listIndex(t.key)
	switch {
	case t.kind == syntax.Local:
		v := g.variable(t.name)
		in = instruction{Op: bytecode.Move, A: v.Register, B: g.load(value, line)}
		if v.Captured {
			in.Op = bytecode.SetCell
		}
	case t.kind == syntax.Upvalue:
		in = instruction{Op: bytecode.SetUp, A: uint8(t.name), B: g.load(value, line)}
	case t.table.isUpvalue():
		in = instruction{Op: bytecode.SetUpField, A: uint8(t.table.deferred.A), B: g.load(value, line), K: g.constant(t.name)}
	case t.kind == syntax.Field:
		in = instruction{Op: bytecode.SetField, A: g.load(t.table, line), B: g.load(value, line), K: g.constant(t.name)}
	case isListIndex:
		in = instruction{Op: bytecode.SetInt, A: g.load(t.table, line), B: g.load(value, line), K: index}
	case value.isConstant():
		in = instruction{Op: bytecode.SetIndexK, A: g.load(t.table, line), B: g.load(t.key, line), K: g.constant(value.deferred.A)}
	default:
		in = instruction{Op: bytecode.SetIndex, A: g.load(t.table, line), B: g.load(t.key, line), C: g.load(value, line)}
	}
	g.emit(line, in)
}
