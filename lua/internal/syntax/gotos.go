package syntax

import (
	"slices"
	"strconv"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

type gotoID int32

// forwardGoto is a goto that may have come before its label, or a break that has no loop.
// Those of one name form a stack, so a label visits only the gotos that it settles.
type forwardGoto struct {
	node         NodeID
	name         LiteralID  // 0 for a break
	lastVariable VariableID // declared before it
	previous     gotoID     // of the same name
}

// visibleLabel returns the label that a name has in the current function, or 0.
func (p *parser) visibleLabel(name LiteralID) LabelID {
	id := p.literals.meaning(name).label
	if id == 0 || p.tree.Labels.At(id).depth != p.function.depth {
		return 0
	}
	return id
}

func (p *parser) gotoStatement() NodeID {
	p.advance()
	name := p.name()
	label := p.visibleLabel(name)
	node := p.add(Node{Kind: Goto, A: int32(label)})
	if label == 0 || p.dialect != Standard { // an inner block may yet hide the label
		meaning := p.literals.meaning(name)
		meaning.lastGoto = p.gotos.Add(p.budget, forwardGoto{node, name, p.tree.Variables.Last(), meaning.lastGoto})
	}
	return node
}

func (p *parser) breakStatement() NodeID {
	p.advance()
	node := p.add(Node{Kind: Break})
	if p.function.loops == 0 {
		p.gotos.Add(p.budget, forwardGoto{node: node})
	}
	return node
}

// labelRun parses labels and empty statements up to the next other token, which tells whether the
// labels end their block.
func (p *parser) labelRun(block scope, statements *list) {
	before := len(p.labels)
	for p.at(tColons) || p.at(';') {
		if line := p.line; !p.accept(';') {
			p.advance()
			label := LabelInfo{name: p.name(), line: line, depth: p.function.depth}
			p.expect(tColons)
			p.labels = bytecode.Append(p.budget, p.labels, p.tree.Labels.Add(p.budget, label))
		}
	}
	kind, registers, inScope := Label, p.function.registers, p.active[block.active:]
	if p.atBlockEnd() && !p.at(tUntil) {
		kind, registers, inScope = EndLabel, block.registers, nil
	}
	for _, id := range slices.Backward(p.labels[before:]) {
		p.tree.Labels.At(id).Registers = registers
		p.defineLabel(id, block, inScope)
		p.link(statements, p.add(Node{Kind: kind, A: int32(id)}))
	}
}

// defineLabel makes a label visible, and settles the gotos of its block that wait for it.
// inScope lists the block's variables that are in scope at the label.
func (p *parser) defineLabel(id LabelID, block scope, inScope []VariableID) {
	label := p.tree.Labels.At(id)
	meaning := p.literals.meaning(label.name)
	other := p.visibleLabel(label.name)
	if other != 0 && (p.dialect == Standard || other >= p.labels[block.labels]) {
		p.fail("label '", meaning.value, "' already defined on line ", lineText(p.tree.Labels.At(other).line))
	}
	label.shadows, meaning.label = meaning.label, id

	var earliest *forwardGoto
	for meaning.lastGoto > block.gotosBefore {
		jump := p.gotos.At(meaning.lastGoto)
		if node := p.node(jump.node); LabelID(node.A) == other {
			node.A, earliest = int32(id), jump
		}
		meaning.lastGoto = jump.previous
	}
	if earliest == nil {
		return
	}
	if i, _ := slices.BinarySearch(inScope, earliest.lastVariable+1); i < len(inScope) {
		p.fail("<goto ", meaning.value, "> at line ", lineText(p.node(earliest.node).Line),
			" jumps into the scope of local '", p.literals.Text(p.variable(inScope[i]).Name), "'")
	}
}

// checkGotos fails if the function that is ending has a jump with nowhere to go.
func (p *parser) checkGotos() {
	for id := p.function.gotosBefore + 1; id <= p.gotos.Last(); id++ {
		jump := p.gotos.At(id)
		switch node := p.node(jump.node); {
		case node.Kind == Break:
			p.fail("break outside loop at line ", lineText(node.Line))
		case node.A == 0:
			p.fail("no visible label '", p.literals.Text(jump.name), "' for <goto> at line ", lineText(node.Line))
		}
		// A jump backwards is still on its name's stack. The first of this function's knows what lay below.
		if meaning := p.literals.meaning(jump.name); meaning.lastGoto > p.function.gotosBefore {
			meaning.lastGoto = jump.previous
		}
	}
	p.gotos.Truncate(p.function.gotosBefore)
}

func lineText(line int32) string { return strconv.Itoa(int(line)) }
