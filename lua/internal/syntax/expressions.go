package syntax

import "github.com/tenure/tenure/lua/internal/bytecode"

const unaryPrecedence = 11

// infixes describes the binary operators; other symbols have precedence 0.
var infixes = [symbolCount]struct {
	kind       Kind
	operator   Operator
	precedence uint8
}{
	tOr:           {kind: Or, precedence: 1},
	tAnd:          {kind: And, precedence: 2},
	'<':           {Compare, Less, 3},
	'>':           {Compare, Greater, 3},
	tLessEqual:    {Compare, LessEqual, 3},
	tGreaterEqual: {Compare, GreaterEqual, 3},
	tEqual:        {Compare, Equal, 3},
	tNotEqual:     {Compare, NotEqual, 3},
	'|':           {Binary, BOr, 4},
	'~':           {Binary, BXor, 5},
	'&':           {Binary, BAnd, 6},
	tShiftLeft:    {Binary, Shl, 7},
	tShiftRight:   {Binary, Shr, 7},
	tConcat:       {kind: Concat, precedence: 8},
	'+':           {Binary, Add, 9},
	'-':           {Binary, Sub, 9},
	'*':           {Binary, Mul, 10},
	'/':           {Binary, Div, 10},
	tFloorDiv:     {Binary, IDiv, 10},
	'%':           {Binary, Mod, 10},
	'^':           {Binary, Pow, 12},
}

// settle credits a plain value, or an indexing, to the line of the last token taken. C Lua loads
// such a value only once it has seen the use, and that line shows in errors and in line hooks.
func (p *parser) settle(id NodeID) NodeID {
	switch n := p.node(id); n.Kind {
	case Constant, Local, Upvalue, Field, Index:
		if !n.Parenthesised || n.Kind == Constant || n.Kind == Local {
			n.Line = p.lastLine
		}
	case And, Or:
		p.settle(n.Right())
	}
	return id
}

// expressionList parses expressions between commas, and leaves the last one unsettled.
func (p *parser) expressionList() (values list) {
	for p.link(&values, p.expression()); p.accept(','); p.link(&values, p.expression()) {
		p.settle(values.last)
	}
	return values
}

func (p *parser) settledList() list {
	values := p.expressionList()
	p.settle(values.last)
	return values
}

func (p *parser) expression() NodeID { return p.tighterThan(0) }

// tighterThan parses an expression whose operators all have a precedence above the floor.
func (p *parser) tighterThan(floor uint8) NodeID {
	p.descend()
	left := p.operand()
	for infix := infixes[p.token.symbol]; infix.precedence > floor; infix = infixes[p.token.symbol] {
		n := Node{Kind: infix.kind, Operator: infix.operator, Line: p.line}
		rightFloor := infix.precedence
		if p.at(tConcat) || p.at('^') {
			rightFloor-- // they group to the right
		}
		p.advance()
		n.A = int32(p.settle(left))
		n.B = int32(p.settle(p.tighterThan(rightFloor)))
		left = p.infix(n)
	}
	p.nesting--
	return left
}

func (p *parser) infix(n Node) NodeID {
	left := p.node(n.Left())
	switch n.Kind {
	case Binary:
		if p.foldBinary(n.Operator, left, p.node(n.Right())) {
			p.tree.Nodes.Truncate(n.Left()) // all that came after it made the right operand
			return n.Left()
		}
		return p.addOperation(n)
	case Compare:
		n.Line = p.lastLine
		return p.addOperation(n)
	case And, Or:
		if left.Kind == Constant && p.literal(left).IsTrue() == (n.Kind == And) {
			right := p.node(n.Right())
			right.Parenthesised = right.Parenthesised || right.IsMultiple()
			return n.Right()
		}
		if left.Kind == n.Kind {
			p.node(left.Right()).Next, left.B = n.Right(), n.B
			return n.Left()
		}
		left.Next = n.Right()
	}
	return p.add(n)
}

func (p *parser) operand() NodeID {
	literal := p.token.literal
	switch p.token.symbol {
	case '-':
		return p.prefix(Negate)
	case '~':
		return p.prefix(Complement)
	case tNot:
		return p.prefix(Not)
	case '#':
		return p.prefix(Length)
	case '{':
		return p.constructor()
	case tFunction:
		p.advance()
		return p.closure(p.line, false)
	case tDots:
		if !p.function.IsVararg {
			p.failHere("cannot use '...' outside a vararg function")
		}
		p.function.usesDots = true
		dots := p.add(Node{Kind: Vararg}) // C Lua credits it to the token before
		p.advance()
		return dots
	case tNil:
		literal = p.literals.Scalar(bytecode.Nil, 0)
	case tTrue, tFalse:
		literal = p.literals.Boolean(p.at(tTrue))
	case tNumber, tString:
	default:
		return p.suffixed()
	}
	p.advance()
	return p.constant(literal)
}

func (p *parser) constant(id LiteralID) NodeID { return p.add(Node{Kind: Constant, A: int32(id)}) }

func (p *parser) prefix(operator Operator) NodeID {
	line := p.line
	p.advance()
	operand := p.settle(p.tighterThan(unaryPrecedence))
	if p.foldUnary(operator, p.node(operand)) {
		return operand
	}
	if operator == Not {
		return p.add(Node{Kind: Unary, Operator: Not, A: int32(operand)})
	}
	return p.add(Node{Kind: Unary, Operator: operator, Line: line, A: p.pluck(int32(operand), Local, line)})
}

func (p *parser) primary() NodeID {
	if p.at(tName) {
		return p.resolve(p.name())
	}
	line := p.line
	if !p.accept('(') {
		p.failHere("unexpected symbol")
	}
	inner := p.expression()
	p.expectClosing(')', '(', line)
	p.node(p.settle(inner)).Parenthesised = true
	return inner
}

func (p *parser) suffixed() NodeID {
	for value := p.primary(); ; {
		switch p.token.symbol {
		case '.':
			p.advance()
			value = p.field(value, p.name())
		case '[':
			p.advance()
			index := p.selector(p.settle(p.expression()), Field, Index)
			p.expect(']')
			index.A = int32(value)
			value = p.addOperation(index)
		case ':':
			p.advance()
			name := p.constant(p.name())
			call := Node{Kind: MethodCall, Line: p.line, A: int32(p.settle(value)), B: int32(name)}
			p.node(name).Next = p.arguments()
			value = p.add(call)
		case '(', '{', tString:
			call := Node{Kind: Call, Line: p.line, A: int32(value)}
			call.B = int32(p.arguments())
			value = p.add(call)
		default:
			return value
		}
	}
}

func (p *parser) field(table NodeID, name LiteralID) NodeID {
	n := p.selectorFor(name, Field, Index)
	n.A = int32(table)
	return p.addOperation(n)
}

// selector starts a node whose B is the key: as a literal if it can name a field, else as a node.
func (p *parser) selector(key NodeID, named, keyed Kind) Node {
	if n := p.node(key); n.Kind == Constant && p.literals.IsName(LiteralID(n.A)) {
		return Node{Kind: named, B: n.A}
	}
	return Node{Kind: keyed, B: int32(key)}
}

// selectorFor is selector for a key that is spelt as a name.
func (p *parser) selectorFor(name LiteralID, named, keyed Kind) Node {
	if p.literals.IsName(name) {
		return Node{Kind: named, B: int32(name)}
	}
	return Node{Kind: keyed, B: int32(p.constant(name))}
}

func (p *parser) arguments() NodeID {
	line, literal := p.line, p.token.literal
	switch {
	case p.at('{'):
		return p.constructor()
	case p.accept(tString):
		return p.constant(literal)
	case !p.accept('('):
		p.failHere("function arguments expected")
	case p.accept(')'):
		return 0
	}
	values := p.expressionList()
	p.expectClosing(')', '(', line)
	p.settle(values.last)
	return values.first
}

// closure parses a function's parameters and body.
func (p *parser) closure(line int32, isMethod bool) NodeID {
	p.openFunction(line)
	f, s := p.function, p.openScope()
	p.expect('(')
	if isMethod {
		p.declare(p.literals.intern([]byte("self")))
	}
	for more := !p.at(')'); more; more = !f.IsVararg && p.accept(',') {
		switch {
		case p.at(tName):
			p.declare(p.name())
		case p.accept(tDots):
			f.IsVararg = true
		default:
			p.failHere("<name> or '...' expected")
		}
	}
	f.Params = uint8(f.declared)
	p.activate(f.FirstParam, f.declared)
	p.expect(')')
	if f.IsVararg && p.dialect != Standard {
		f.Body = p.blockWithArg()
	} else {
		f.Body = p.block()
	}
	f.LastLine = p.line
	p.expectClosing(tEnd, tFunction, line)
	p.closeScope(s)
	p.closeFunction()
	return p.add(Node{Kind: Closure, A: p.function.Children - 1})
}

// blockWithArg parses the body of a Lua 5.1 function with varargs. Its first local, arg, holds them
// unless the function uses "...". Like the parameters, it is set on no line.
func (p *parser) blockWithArg() NodeID {
	arg := p.declare(p.literals.intern([]byte("arg")))
	p.activate(arg, 1)
	body := p.block()
	declaration := Node{Kind: Declare, A: int32(arg), Count: 1, Next: p.node(body).Left()}
	if p.variable(arg).isUsed && !p.function.usesDots {
		declaration.B = int32(p.tree.Nodes.Add(p.budget, Node{Kind: PackedVarargs}))
	}
	p.node(body).A = int32(p.tree.Nodes.Add(p.budget, declaration))
	return body
}
