package syntax

import (
	"fmt"
	"slices"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

const maxLocals = 200

// functionScope is a function that is being parsed.
type functionScope struct {
	Function
	outer       *functionScope
	inner       *functionScope // that of its last child, for the next to reuse
	depth       uint8          // 1 for the main function
	captures    []VariableID   // parallel to Upvalues
	firstActive int            // where its variables start in parser.active
	declared    int            // variables that are declared but not yet in scope
	registers   uint8          // that its variables hold
	loops       int            // open around the current statement
	gotosBefore gotoID
	usesDots    bool
}

// scope records the parser's state at the start of a block.
type scope struct {
	active, labels int
	registers      uint8
	gotosBefore    gotoID
}

func (p *parser) openFunction(line int32) {
	outer, f, depth := p.function, (*functionScope)(nil), uint8(1)
	if outer != nil {
		f, depth = outer.inner, outer.depth+1
	}
	if f == nil {
		f = bytecode.New[functionScope](p.budget)
	}
	p.functions++
	*f = functionScope{
		Function: Function{
			Line: line, FirstParam: p.tree.Variables.Last() + 1, Upvalues: f.Upvalues[:0],
			ordinal: p.functions, nodesBefore: p.tree.Nodes.Last(), labelsBefore: p.tree.Labels.Last(),
		},
		outer: outer, inner: f.inner, depth: depth, captures: f.captures[:0], firstActive: len(p.active), gotosBefore: p.gotos.Last(),
	}
	p.function = f
}

func (p *parser) closeFunction() {
	f := p.function
	p.checkGotos()
	f.EndLine = max(p.lastLine, 1)
	if p.function = f.outer; f.outer != nil {
		f.outer.inner = f
		f.outer.Children++
	}
	p.take(p.tree, &f.Function)
}

func (p *parser) openScope() scope {
	return scope{len(p.active), len(p.labels), p.function.registers, p.gotos.Last()}
}

func (p *parser) closeScope(s scope) {
	for _, id := range slices.Backward(p.active[s.active:]) {
		v := p.variable(id)
		p.literals.meaning(v.Name).variable = v.shadows
	}
	for _, id := range p.labels[s.labels:] {
		label := p.tree.Labels.At(id)
		p.literals.meaning(label.name).label = label.shadows
	}
	p.active, p.labels, p.function.registers = p.active[:s.active], p.labels[:s.labels], s.registers
}

func (p *parser) variable(id VariableID) *Variable { return p.tree.Variables.At(id) }

// declare makes a variable that is not yet in scope. Successive ones have successive indexes.
func (p *parser) declare(name LiteralID) VariableID {
	f := p.function
	if f.declared++; len(p.active)-f.firstActive+f.declared > maxLocals {
		p.failLimit(f, "local variables", maxLocals)
	}
	return p.tree.Variables.Add(p.budget, Variable{Name: p.variableName(name), depth: f.depth})
}

// activate brings count declared variables into scope.
func (p *parser) activate(first VariableID, count int) {
	f := p.function
	f.declared -= count
	for id := first; id < first+VariableID(count); id++ {
		v := p.variable(id)
		meaning := p.literals.meaning(v.Name)
		v.shadows, meaning.variable = meaning.variable, id
		if v.value == 0 {
			v.Register = f.registers
			f.registers++
		}
		p.active = bytecode.Append(p.budget, p.active, id)
	}
}

func (p *parser) failLimit(f *functionScope, what string, limit int) {
	where := "main function"
	if f.Line != 0 {
		where = fmt.Sprintf("function at line %d", f.Line)
	}
	p.failHere(fmt.Sprintf("too many %s (limit is %d) in %s", what, limit, where))
}

// resolve makes the node for a name.
func (p *parser) resolve(name LiteralID) NodeID {
	id := p.literals.meaning(p.variableName(name)).variable
	if id == 0 {
		return p.field(p.use(p.literals.meaning(p.env).variable), name)
	}
	return p.use(id)
}

// variableName keeps a script's own _ENV apart from the environment, if the dialect does.
func (p *parser) variableName(name LiteralID) LiteralID {
	if name == p.env && p.dialect == Gopher {
		return p.literals.intern([]byte("(_ENV)"))
	}
	return name
}

func (p *parser) use(id VariableID) NodeID {
	v := p.variable(id)
	switch v.isUsed = true; {
	case v.value != 0:
		return p.add(Node{Kind: Constant, A: int32(v.value), B: int32(id)})
	case v.depth == p.function.depth:
		return p.add(Node{Kind: Local, A: int32(id)})
	}
	return p.add(Node{Kind: Upvalue, A: int32(p.capture(p.function, id)), B: int32(id)})
}

// capture returns the upvalue by which f reaches a variable of an enclosing function.
func (p *parser) capture(f *functionScope, id VariableID) uint8 {
	p.budget.Burn(len(f.captures) / 16)
	if i := slices.Index(f.captures, id); i >= 0 {
		return uint8(i)
	}
	v := p.variable(id)
	if v.depth != f.outer.depth {
		return p.addUpvalue(f, id, bytecode.Upvalue{Index: p.capture(f.outer, id)})
	}
	v.Captured = true
	return p.addUpvalue(f, id, bytecode.Upvalue{InRegister: true, Index: v.Register})
}

func (p *parser) addUpvalue(f *functionScope, id VariableID, up bytecode.Upvalue) uint8 {
	if len(f.captures) == bytecode.MaxUpvalues {
		p.failLimit(f, "upvalues", bytecode.MaxUpvalues)
	}
	up.Name = p.literals.Text(p.variable(id).Name)
	f.captures = bytecode.Append(p.budget, f.captures, id)
	f.Upvalues = bytecode.Append(p.budget, f.Upvalues, up)
	return uint8(len(f.captures) - 1)
}
