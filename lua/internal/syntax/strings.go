package syntax

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

func (l *lexer) keep(text ...byte) { l.buffer = bytecode.Append(l.budget, l.buffer, text...) }

// bracket counts the equals signs after the square bracket at the position, and reports whether
// they make a long bracket.
func (l *lexer) bracket(square int) (level int, ok bool) {
	if l.peek(0) != square {
		return 0, false
	}
	for l.peek(1+level) == '=' {
		if level++; level%256 == 0 {
			l.budget.Burn(128)
		}
	}
	return level, l.peek(1+level) == square
}

func (l *lexer) longString() LiteralID {
	level, ok := l.bracket('[')
	if !ok {
		l.failNear("invalid long string delimiter", l.source[l.position:l.position+1+level])
	}
	text := l.longText(level, "string")
	if bytes.IndexByte(text, '\r') < 0 {
		return l.literals.intern(text)
	}
	l.buffer = l.buffer[:0]
	for reader := (lexer{source: text, budget: l.budget}); reader.position < len(text); {
		if c := reader.current(); isNewline(c) {
			l.keep('\n')
			reader.skipNewline()
		} else {
			l.keep(byte(c))
			reader.position++
		}
	}
	return l.literals.intern(l.buffer)
}

// longText passes a pair of long brackets, and returns what they hold but for a leading line break.
func (l *lexer) longText(level int, what string) []byte {
	firstLine := l.line
	l.position += level + 2
	if isNewline(l.peek(0)) {
		l.skipNewline()
	}
	for start := l.position; ; {
		switch l.current() {
		case endOfSource:
			l.failAt(fmt.Sprintf("unfinished long %s (starting at line %d)", what, firstLine), token{symbol: tEOF})
		case '\n', '\r':
			l.skipNewline()
		case ']':
			if closing, ok := l.bracket(']'); ok && closing == level {
				text := l.source[start:l.position]
				l.position += level + 2
				return text
			}
			l.position++
		default:
			l.position++
		}
	}
}

func (l *lexer) quotedString() LiteralID {
	quote := l.peek(0)
	l.buffer = l.buffer[:0]
	plain := l.position // from here on the text is not in the buffer, which starts with the quote
	for l.position++; ; {
		switch l.current() {
		case quote:
			text := l.source[plain:l.position]
			l.position++
			if len(l.buffer) > 0 {
				l.keep(text...)
				text = l.buffer
			}
			return l.literals.intern(text[1:])
		case endOfSource:
			l.failAt("unfinished string", token{symbol: tEOF})
		case '\n', '\r':
			l.keep(l.source[plain:l.position]...)
			l.failNear("unfinished string", l.buffer)
		case '\\':
			l.keep(l.source[plain:l.position]...)
			l.escape()
			plain = l.position
		default:
			l.position++
		}
	}
}

const escapeLetters, escapeMeanings = `abfnrtv\"'`, "\a\b\f\n\r\t\v\\\"'"

// escape decodes the sequence whose backslash is at the position.
func (l *lexer) escape() {
	start := l.position
	l.position++
	switch c := l.peek(0); {
	case c == endOfSource: // the string is unfinished
	case isNewline(c):
		l.skipNewline()
		l.keep('\n')
	case l.dialect != Standard && !isDigit(c) && strings.IndexByte(escapeLetters, byte(c)) < 0:
		l.position++
		l.keep(byte(c))
	case c == 'x':
		l.position++
		l.keep(byte(l.hexDigit(start)<<4 | l.hexDigit(start)))
	case c == 'u':
		l.keepUTF8(l.codePoint(start))
	case c == 'z':
		for l.position++; isSpace(l.current()); {
			if isNewline(l.peek(0)) {
				l.skipNewline()
			} else {
				l.position++
			}
		}
	case isDigit(c):
		value := 0
		for ; l.position <= start+3 && isDigit(l.peek(0)); l.position++ {
			value = value*10 + l.peek(0) - '0'
		}
		l.checkEscape(value <= 0xFF, start, "decimal escape too large")
		l.keep(byte(value))
	default:
		i := strings.IndexByte(escapeLetters, byte(c))
		l.checkEscape(i >= 0, start, "invalid escape sequence")
		l.position++
		l.keep(escapeMeanings[i])
	}
}

// checkEscape fails unless ok, showing the string so far, the escape, and the character at fault.
func (l *lexer) checkEscape(ok bool, start int, message string) {
	if !ok {
		l.keep(l.source[start:min(l.position+1, len(l.source))]...)
		l.failNear(message, l.buffer)
	}
}

func (l *lexer) hexDigit(start int) uint32 {
	c := l.peek(0)
	l.checkEscape(isHexDigit(c), start, "hexadecimal digit expected")
	l.position++
	if isDigit(c) {
		return uint32(c - '0')
	}
	return uint32(c|0x20) - 'a' + 10
}

func (l *lexer) codePoint(start int) uint32 {
	l.position++
	l.checkEscape(l.peek(0) == '{', start, "missing '{'")
	l.position++
	value := l.hexDigit(start)
	for isHexDigit(l.current()) {
		l.checkEscape(value < 1<<27, start, "UTF-8 value too large")
		value = value<<4 | l.hexDigit(start)
	}
	l.checkEscape(l.peek(0) == '}', start, "missing '}'")
	l.position++
	return value
}

// keepUTF8 encodes any value below 2^31, as the original UTF-8 did and unicode/utf8 does not.
func (l *lexer) keepUTF8(value uint32) {
	if value < 0x80 {
		l.keep(byte(value))
		return
	}
	tail := 1 // continuation bytes; n of them give 5n+6 bits in all
	for value>>(5*tail+6) != 0 {
		tail++
	}
	l.keep(^byte(0xFF>>(tail+1)) | byte(value>>(6*tail)))
	for tail--; tail >= 0; tail-- {
		l.keep(0x80 | byte(value>>(6*tail))&0x3F)
	}
}

// delimitedValue returns a string token as messages show it: its value, between its delimiters.
func (l *lexer) delimitedValue(t token) []byte {
	spelling, width := l.source[t.start:t.end], 1
	if spelling[0] == '[' {
		width = bytes.IndexByte(spelling[1:], '[') + 2
	}
	value := l.literals.Text(t.literal)
	text := bytecode.Make[byte](l.budget, len(value)+2*width)[:0]
	return append(append(append(text, spelling[:width]...), value...), spelling[len(spelling)-width:]...)
}
