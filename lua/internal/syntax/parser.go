package syntax

import (
	"fmt"
	"sync"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// maxSource keeps line numbers and the indexes of nodes within 31 bits.
const maxSource = 1 << 29

type parser struct {
	lexer
	tree     *Tree
	token    token
	ahead    token // the token after it, if hasAhead
	hasAhead bool
	lastLine int32 // where the lexer stood when it moved on to token
	nesting  int

	function *functionScope
	active   []VariableID // in scope, of all open functions
	labels   []LabelID    // likewise
	gotos    Arena[gotoID, forwardGoto]
	env      LiteralID // the name _ENV

	functions int32 // begun so far
	take      func(*Tree, *Function)

	blamed   NodeID // see Blame
	blamedIn int32
	message  string
}

// Parse parses a chunk. It calls take as each function ends, and so for the main one last; take should
// Drop it. Parse gives any fault to bytecode.Abort, as an *Error.
func (d Dialect) Parse(source []byte, chunkName string, budget *bytecode.Budget, take func(*Tree, *Function)) {
	p := d.newParser(source, chunkName, budget, take)
	p.chunk()
	*p = parser{}
	parsers.Put(p)
}

// parsers spares a small chunk any garbage in Go.
var parsers = sync.Pool{New: func() any { return new(parser) }}

// Blame aborts with an *Error that has the message and the position of a node of a function.
// Nodes keep no positions, so it parses the source again, as far as the node.
func (d Dialect) Blame(source []byte, chunkName string, budget *bytecode.Budget, f *Function, node NodeID, message string) {
	p := d.newParser(source, chunkName, budget, (*Tree).Drop)
	p.blamed, p.blamedIn, p.message = node, f.ordinal, message
	p.chunk()
	p.failHere(message)
}

func (d Dialect) newParser(source []byte, chunkName string, budget *bytecode.Budget, take func(*Tree, *Function)) *parser {
	p := parsers.Get().(*parser)
	p.tree, p.take = bytecode.New[Tree](budget), take
	p.tree.Literals.budget, p.tree.Literals.source = budget, source
	p.lexer = lexer{dialect: d, source: source, chunkName: chunkName, line: 1, literals: &p.tree.Literals, budget: budget}
	return p
}

func (p *parser) chunk() {
	if len(p.source) > maxSource {
		p.fail(fmt.Sprintf("chunk is too long (limit is %d bytes)", maxSource))
	}
	p.env = p.literals.intern([]byte("_ENV"))
	env := p.tree.Variables.Add(p.budget, Variable{Name: p.env})
	p.literals.meaning(p.env).variable = env
	p.openFunction(0)
	p.function.IsVararg = true
	p.addUpvalue(p.function, env, bytecode.Upvalue{InRegister: true})
	p.advance()
	p.function.Body = p.statements(p.openScope())
	p.require(tEOF)
	p.closeFunction()
}

func (p *parser) advance() {
	p.lastLine = p.line
	if p.hasAhead {
		p.token, p.hasAhead = p.ahead, false
	} else {
		p.token = p.scan()
	}
}

func (p *parser) lookAhead() symbol {
	p.ahead, p.hasAhead = p.scan(), true
	return p.ahead.symbol
}

func (p *parser) at(s symbol) bool { return p.token.symbol == s }

func (p *parser) accept(s symbol) bool {
	if !p.at(s) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) require(s symbol) {
	if !p.at(s) {
		p.failHere(s.String() + " expected")
	}
}

func (p *parser) expect(s symbol) {
	p.require(s)
	p.advance()
}

// expectClosing expects the partner of a token that stood at the given line.
func (p *parser) expectClosing(closing, opening symbol, line int32) {
	if !p.at(closing) && line != p.line {
		p.failHere(fmt.Sprintf("%v expected (to close %v at line %d)", closing, opening, line))
	}
	p.expect(closing)
}

func (p *parser) name() LiteralID {
	name := p.token.literal
	p.expect(tName)
	return name
}

func (p *parser) failHere(message string) { p.failAt(message, p.token) }

// descend counts a level of nesting, which the caller takes off again.
func (p *parser) descend() {
	if p.nesting++; p.nesting >= bytecode.MaxNesting {
		err := p.newError("C stack overflow")
		err.Line = 0
		bytecode.Abort(err)
	}
}

func (p *parser) node(id NodeID) *Node { return p.tree.Nodes.At(id) }

// add makes a node. Its line, unless given, is that of the last token taken.
func (p *parser) add(n Node) NodeID {
	to := p.tree.Nodes.Extend(p.budget)
	to.Kind, to.Operator, to.Count, to.Parenthesised, to.A, to.B, to.Next = n.Kind, n.Operator, n.Count, n.Parenthesised, n.A, n.B, n.Next
	if to.Line = n.Line; n.Line == 0 {
		to.Line = p.lastLine
	}
	id := p.tree.Nodes.Last()
	if id == p.blamed && p.function.ordinal == p.blamedIn {
		p.failHere(p.message)
	}
	if n.Kind != Named {
		p.function.Size++
	}
	return id
}

// list builds a chain of nodes.
type list struct{ first, last NodeID }

func (p *parser) link(l *list, id NodeID) {
	if l.first == 0 {
		l.first = id
	} else {
		p.node(l.last).Next = id
	}
	l.last = id
}
