package syntax

func (p *parser) atBlockEnd() bool {
	switch p.token.symbol {
	case tElse, tElseif, tEnd, tUntil, tEOF:
		return true
	}
	return false
}

// statements parses a Block in a scope that the caller opens and closes.
func (p *parser) statements(block scope) NodeID {
	var body list
	opening := p.lastLine
	for returned := false; !returned && !p.atBlockEnd(); {
		switch {
		case p.accept(';'):
		case p.at(tColons):
			p.labelRun(block, &body)
		default:
			returned = p.at(tReturn)
			p.descend()
			p.link(&body, p.statement())
			p.nesting--
		}
	}
	return p.add(Node{Kind: Block, A: int32(body.first), B: opening})
}

func (p *parser) block() NodeID {
	s := p.openScope()
	block := p.statements(s)
	p.closeScope(s)
	return block
}

func (p *parser) loopBody() NodeID {
	p.expect(tDo)
	p.function.loops++
	body := p.block()
	p.function.loops--
	return body
}

func (p *parser) statement() NodeID {
	line := p.line
	switch p.token.symbol {
	case tIf:
		return p.ifStatement(line)
	case tWhile:
		p.advance()
		condition := p.settle(p.expression())
		body := p.loopBody()
		p.expectClosing(tEnd, tWhile, line)
		return p.add(Node{Kind: While, A: int32(condition), B: int32(body)})
	case tDo:
		p.advance()
		block := p.block()
		p.expectClosing(tEnd, tDo, line)
		return block
	case tFor:
		return p.forStatement(line)
	case tRepeat:
		return p.repeatStatement(line)
	case tFunction:
		return p.functionStatement(line)
	case tLocal:
		if p.advance(); p.accept(tFunction) {
			return p.localFunction()
		}
		return p.declaration()
	case tReturn:
		return p.returnStatement()
	case tBreak:
		return p.breakStatement()
	case tGoto:
		return p.gotoStatement()
	}
	first := p.suffixed()
	if p.at('=') || p.at(',') {
		return p.assignment(first)
	}
	if n := p.node(first); !n.IsCall() || n.Parenthesised {
		p.failHere("syntax error")
	}
	return first
}

func (p *parser) ifStatement(line int32) NodeID {
	var clauses list
	for p.accept(tIf) || p.accept(tElseif) {
		condition := p.expression()
		p.expect(tThen)
		p.settle(condition)
		p.link(&clauses, p.add(Node{Kind: Clause, Line: p.lastLine, A: int32(condition)}))
		p.node(clauses.last).B = int32(p.block())
		if !p.at(tElseif) {
			break
		}
	}
	if p.accept(tElse) {
		p.link(&clauses, p.add(Node{Kind: Clause, B: int32(p.block())}))
	}
	p.expectClosing(tEnd, tIf, line)
	return p.add(Node{Kind: If, A: int32(clauses.first)})
}

func (p *parser) repeatStatement(line int32) NodeID {
	p.advance()
	s := p.openScope()
	p.function.loops++
	body := p.statements(s)
	p.function.loops--
	p.expectClosing(tUntil, tRepeat, line)
	condition := p.settle(p.expression())
	p.closeScope(s)
	return p.add(Node{Kind: Repeat, A: int32(condition), B: int32(body)})
}

func (p *parser) forStatement(line int32) NodeID {
	p.advance()
	name := p.name()
	loop, hidden := Node{Kind: NumericFor, Line: line}, 3
	switch p.token.symbol {
	case '=':
	case ',', tIn:
		loop.Kind, hidden = GenericFor, 4
	default:
		p.failHere("'=' or 'in' expected")
	}
	first := p.tree.Variables.Last() + 1
	for range hidden {
		p.declare(p.literals.intern([]byte("(for state)")))
	}
	p.declare(name)
	count := hidden + 1
	var values list
	if loop.Kind == NumericFor {
		values = p.loopBounds()
	} else {
		for ; p.accept(','); count++ {
			p.declare(p.name())
		}
		p.expect(tIn)
		loop.Line = p.line
		values = p.settledList()
	}

	s := p.openScope()
	p.activate(first, count)
	body := p.loopBody()
	p.closeScope(s)
	p.expectClosing(tEnd, tFor, line)
	loop.A, loop.Count = int32(first), uint8(count)
	loop.B = int32(p.add(Node{Kind: Loop, A: int32(values.first), B: int32(body)}))
	return p.add(loop)
}

// loopBounds parses the start, limit and step of a numeric loop; the step defaults to 1.
func (p *parser) loopBounds() (values list) {
	p.expect('=')
	p.link(&values, p.settle(p.expression()))
	p.expect(',')
	p.link(&values, p.settle(p.expression()))
	if p.accept(',') {
		p.link(&values, p.settle(p.expression()))
	} else {
		p.link(&values, p.constant(p.integer(1)))
	}
	return values
}

func (p *parser) returnStatement() NodeID {
	var values list
	if p.advance(); !p.atBlockEnd() && !p.at(';') {
		values = p.settledList()
	}
	statement := p.add(Node{Kind: Return, A: int32(values.first)})
	p.accept(';')
	return statement
}

func (p *parser) functionStatement(line int32) NodeID {
	p.advance()
	target, isMethod := p.resolve(p.name()), false
	for !isMethod && (p.at('.') || p.at(':')) {
		isMethod = p.at(':')
		p.advance()
		target = p.field(target, p.name())
	}
	closure := p.closure(line, isMethod)
	p.checkTarget(target)
	return p.add(Node{Kind: Assign, Line: line, A: int32(target), B: int32(closure)})
}

func (p *parser) localFunction() NodeID {
	id := p.declare(p.name())
	p.activate(id, 1)
	closure := p.closure(p.line, false)
	p.variable(id).SelfCaptured = p.variable(id).Captured
	return p.add(Node{Kind: LocalFunction, A: int32(id), B: int32(closure)})
}

func (p *parser) declaration() NodeID {
	first, count, closes := p.tree.Variables.Last()+1, 0, false
	for more := true; more; more = p.accept(',') {
		v := p.variable(p.declare(p.name()))
		p.attribute(v)
		if v.ToBeClosed && closes {
			p.fail("multiple to-be-closed variables in local list")
		}
		closes = closes || v.ToBeClosed
		count++
	}
	var values list
	if p.accept('=') {
		values = p.settledList()
	}
	statement := Node{Kind: Declare, A: int32(first), B: int32(values.first), Count: uint8(count)}

	var previous NodeID
	for i, id := 0, values.first; i < count && id != 0; i, previous, id = i+1, id, p.node(id).Next {
		v, value := p.variable(first+VariableID(i)), p.node(id)
		v.constructedBy = p.constructorIn(id)
		if i < count-1 || value.Next != 0 || value.Kind != Constant || !v.readOnly || v.ToBeClosed {
			continue
		}
		// The last variable is a compile-time constant: it and its value leave the statement.
		v.value = LiteralID(value.A)
		statement.Count--
		if previous == 0 {
			statement.B = 0
		} else {
			p.node(previous).Next = 0
		}
	}
	p.activate(first, count)
	return p.add(statement)
}

func (p *parser) attribute(v *Variable) {
	if !p.accept('<') {
		return
	}
	attribute := p.literals.Text(p.name())
	p.expect('>')
	if attribute != "const" && attribute != "close" {
		p.fail("unknown attribute '", attribute, "'")
	}
	v.readOnly, v.ToBeClosed = true, attribute == "close"
}

func (p *parser) assignment(first NodeID) NodeID {
	targets, nesting := list{first, first}, p.nesting
	p.checkTarget(first)
	for p.accept(',') {
		p.link(&targets, p.suffixed())
		p.descend()
		p.checkTarget(targets.last)
	}
	if targets.last == first { // the line of a sole target does not matter
		first = NodeID(p.pluck(int32(first), Upvalue, p.node(first).Line))
	}
	p.expect('=')
	values := p.settledList()
	p.nesting = nesting
	return p.add(Node{Kind: Assign, A: int32(first), B: int32(values.first)})
}

func (p *parser) checkTarget(id NodeID) {
	var variable VariableID
	switch n := p.node(id); {
	case n.Parenthesised:
	case n.Kind == Field:
		p.hintField(n)
		return
	case n.Kind == Index:
		return
	case n.Kind == Local:
		variable = VariableID(n.A)
	case n.Kind == Upvalue, n.Kind == Constant:
		variable = VariableID(n.B)
	}
	if variable == 0 {
		p.failHere("syntax error")
	}
	if v := p.variable(variable); v.readOnly {
		p.fail("attempt to assign to const variable '", p.literals.Text(v.Name), "'")
	}
}
