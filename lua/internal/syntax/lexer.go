package syntax

import (
	"bytes"
	"strings"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/number"
)

const endOfSource = -1

// Dialect says which language the source is in.
type Dialect uint8

// The dialects.
const (
	Standard Dialect = iota
	// Compat has Lua 5.1's numbers, escape sequences and arg, and labels that may hide an outer block's.
	Compat
	// Gopher is Compat in which _ENV is a name like any other.
	Gopher
)

type lexer struct {
	dialect   Dialect
	source    []byte
	chunkName string
	position  int
	paid      int   // the position up to which steps have been taken
	line      int32 // of position
	literals  *Literals
	budget    *bytecode.Budget
	buffer    []byte // a string's value, where it differs from its spelling
}

// peek returns the character at an offset from the position, or endOfSource.
func (l *lexer) peek(offset int) int {
	if i := l.position + offset; i < len(l.source) {
		return int(l.source[i])
	}
	return endOfSource
}

func isDigit(c int) bool    { return '0' <= c && c <= '9' }
func isLetter(c int) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isHexDigit(c int) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isNewline(c int) bool  { return c == '\n' || c == '\r' }
func isSpace(c int) bool    { return c == ' ' || '\t' <= c && c <= '\r' }

// scan reads the next token.
func (l *lexer) scan() token {
	l.skipBlanks()
	t := token{start: l.position}
	switch c := l.peek(0); {
	case isLetter(c):
		t.symbol, t.literal = l.word()
	case isDigit(c), c == '.' && isDigit(l.peek(1)):
		t.symbol, t.literal = tNumber, l.numeral()
	case c == '"', c == '\'':
		t.symbol, t.literal = tString, l.quotedString()
	case c == '[' && (l.peek(1) == '[' || l.peek(1) == '='):
		t.symbol, t.literal = tString, l.longString()
	case c == endOfSource:
		t.symbol = tEOF
	default:
		t.symbol = l.punctuation()
	}
	t.end = l.position
	l.budget.Burn(tokenCost)
	return t
}

// tokenCost is the steps of one token, on its whole way to an instruction.
const tokenCost = 16

// current is peek(0) for a loop that the source can make long. It pays for the bytes so far.
func (l *lexer) current() int {
	if l.position-l.paid >= paidAtOnce {
		l.pay()
	}
	return l.peek(0)
}

// paidAtOnce is about how many bytes are.
const paidAtOnce = 256

// class is a set of the kinds of run that a character can be in.
type class uint8

const (
	blank class = 1 << iota // but no line break
	inWord
	withinLine
)

var classes = func() (all [256]class) {
	for c := range all {
		switch {
		case isNewline(c):
		case isSpace(c):
			all[c] = withinLine | blank
		case isLetter(c) || isDigit(c):
			all[c] = withinLine | inWord
		default:
			all[c] = withinLine
		}
	}
	return all
}()

// skipAll passes a run of characters, pays for them, and gives the next.
func (l *lexer) skipAll(kind class) int {
	for {
		piece, i := l.source[:min(l.paid+paidAtOnce, len(l.source))], l.position
		for ; uint(i) < uint(len(piece)); i++ {
			if classes[piece[i]]&kind == 0 {
				l.position = i
				return int(piece[i])
			}
		}
		if l.position = i; i >= len(l.source) {
			return endOfSource
		}
		l.pay()
	}
}

func (l *lexer) pay() {
	l.budget.Burn((l.position - l.paid) / 2)
	l.paid = l.position
}

func (l *lexer) skipBlanks() {
	for {
		switch c := l.skipAll(blank); {
		case isNewline(c):
			l.skipNewline()
		case c == '-' && l.peek(1) == '-':
			l.skipComment()
		default:
			return
		}
	}
}

// skipNewline passes one line break: LF, CR, or both in either order.
func (l *lexer) skipNewline() {
	if next := l.peek(1); isNewline(next) && next != l.peek(0) {
		l.position++
	}
	l.position++
	l.line++
}

func (l *lexer) skipComment() {
	l.position += len("--")
	if level, ok := l.bracket('['); ok {
		l.longText(level, "comment")
		return
	}
	l.skipAll(withinLine)
}

func (l *lexer) word() (symbol, LiteralID) {
	start := l.position
	l.skipAll(inWord)
	word := l.source[start:l.position]
	for _, keyword := range keywords[word[0]] {
		if spelling := spellings[keyword-tAnd]; len(spelling) == len(word) && spelling[1] == word[1] && spelling == string(word) {
			return keyword, 0
		}
	}
	return tName, l.literals.intern(word)
}

func (l *lexer) numeral() LiteralID {
	start, exponent := l.position, int('e')
	if l.peek(0) == '.' {
		l.position++
	}
	if l.peek(0) == '0' && l.peek(1)|0x20 == 'x' {
		exponent = 'p'
		l.position += 2
	}
	for c := l.peek(0); c|0x20 == exponent || isHexDigit(c) || c == '.'; c = l.current() {
		l.position++
		if sign := l.peek(0); c|0x20 == exponent && (sign == '+' || sign == '-') {
			l.position++
		}
	}
	if isLetter(l.peek(0)) {
		l.position++ // a letter that touches a numeral spoils it
	}
	parse := number.Parse
	if l.dialect != Standard {
		parse = number.ParseDouble
	}
	n, ok := parse(l.source[start:l.position])
	if !ok {
		l.failNear("malformed number", l.source[start:l.position])
	}
	l.budget.Burn(n.ParsingSteps())
	return l.literals.number(n)
}

func (l *lexer) punctuation() symbol {
	s, size := symbol(l.peek(0)), 2
	switch string(l.source[l.position:min(l.position+2, len(l.source))]) {
	case "//":
		s = tFloorDiv
	case "..":
		if s = tConcat; l.peek(2) == '.' {
			s, size = tDots, 3
		}
	case "==":
		s = tEqual
	case ">=":
		s = tGreaterEqual
	case "<=":
		s = tLessEqual
	case "~=":
		s = tNotEqual
	case "<<":
		s = tShiftLeft
	case ">>":
		s = tShiftRight
	case "::":
		s = tColons
	default:
		size = 1
	}
	l.position += size
	return s
}

// fail aborts with a message made of parts, at the current line.
func (l *lexer) fail(parts ...string) { bytecode.Abort(l.newError(parts...)) }

// maxQuoted bounds each part of a message, which outlives the charges for the source.
const maxQuoted = 1024

func (l *lexer) newError(parts ...string) *Error {
	for i, part := range parts {
		if len(part) > maxQuoted {
			parts[i] = part[:maxQuoted] + "..."
		}
	}
	return &Error{Source: bytecode.ShortSource(l.chunkName), Line: int(l.line), Message: strings.Join(parts, "")}
}

// failNear quotes text after the message, up to its first zero byte.
func (l *lexer) failNear(message string, text []byte) {
	text, _, _ = bytes.Cut(text, []byte{0})
	l.fail(message, " near '", string(text[:min(len(text), maxQuoted+1)]), "'")
}

// failAt names a token after the message.
func (l *lexer) failAt(message string, t token) {
	switch t.symbol {
	case 0:
		l.fail(message)
	case tEOF:
		err := l.newError(message, " near <eof>")
		err.Incomplete = true
		bytecode.Abort(err)
	case tName, tNumber:
		l.failNear(message, l.source[t.start:t.end])
	case tString:
		l.failNear(message, l.delimitedValue(t))
	}
	l.fail(message, " near ", t.symbol.String())
}
