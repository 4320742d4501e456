package syntax

import "github.com/tenure/tenure/lua/internal/bytecode"

// maxHints leaves enough hints to fill the spare room when some repeat a record's own keys.
const maxHints = bytecode.MaxSpareFields + bytecode.MaxRecordFields

func (p *parser) constructor() NodeID {
	table := Node{Kind: Table, Line: p.lastLine}
	line := p.line
	p.expect('{')
	var fields list
	for more := true; more && !p.at('}'); {
		p.link(&fields, p.constructorField())
		more = p.accept(',') || p.accept(';')
		p.settle(fields.last)
	}
	p.expectClosing('}', '{', line)
	if fields.last != 0 {
		p.settle(fields.last)
	}
	if table.A = int32(fields.first); p.lastLine != table.Line {
		table.B = int32(p.add(Node{Kind: Closing}))
	}
	return p.add(table)
}

func (p *parser) constructorField() NodeID {
	var field Node
	switch {
	case p.at(tName) && p.lookAhead() == '=':
		field = p.selectorFor(p.name(), Named, Keyed)
	case p.accept('['):
		field = p.selector(p.settle(p.expression()), Named, Keyed)
		p.expect(']')
	default:
		return p.expression()
	}
	p.expect('=')
	field.A = int32(p.settle(p.expression()))
	return p.add(field)
}

// constructorIn returns the Table that a value is, or that it passes first to a function such as
// setmetatable; else 0.
func (p *parser) constructorIn(value NodeID) NodeID {
	if n := p.node(value); n.Kind == Call && n.B != 0 {
		value = n.Right()
	}
	if p.node(value).Kind != Table {
		return 0
	}
	return value
}

// hintField tells a local's constructor of a field that is stored in the local.
func (p *parser) hintField(target *Node) {
	owner := p.tree.Head(target.Left())
	if owner.Kind != Local || p.variable(VariableID(owner.A)).constructedBy == 0 {
		return
	}
	table, count := p.node(p.variable(VariableID(owner.A)).constructedBy), 0
	for id := table.Right(); id != 0; id = p.node(id).Next {
		if count++; count == maxHints || p.node(id).B == target.B {
			return
		}
	}
	table.B = int32(p.add(Node{Kind: Hint, B: target.B, Next: table.Right()}))
}
