package lua

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/vm"
)

// FromJSON makes the value of a JSON text. Objects keep their order, and arrays and nulls are as for ValueOf.
//
// A number without a point or an exponent is an integer, and any other a float. One that does not fit in
// 64 signed bits, or that has more digits or range than a float, is ErrWrongType: see RoundNumbers. Text
// that is not Unicode in UTF-8 is an error that gives its offset.
func (s *State) FromJSON(text []byte, options ...ConvertOption) (v Value, err error) {
	err = s.do(func() {
		e := newEncoder(s, asDoubles, options)
		e.pushJSON(text, len(text)-len(bytes.TrimPrefix(text, []byte("\uFEFF"))))
		v = s.wrap(s.vm.Pop())
	})
	return v, err
}

// pushJSON pushes the value whose text runs from start to the end.
func (e *encoder) pushJSON(text []byte, start int) {
	e.s.vm.BurnBytes(32 * len(text))
	// Most marshalers write one simple string, such as a time.
	if last := len(text) - 1; last > 0 && text[0] == '"' && text[last] == '"' && isVerbatim(text[1:last]) {
		e.s.vm.Push(e.s.vm.Strings().FromBytes(text[1:last]))
		return
	}
	e.check(checkJSON(text, start))
	p := jsonParser{e, string(text), start}
	p.pushValue()
}

func badJSON(offset int, problem error) error {
	return fmt.Errorf("lua: bad JSON at offset %d: %w", offset, problem)
}

func checkJSON(text []byte, start int) error {
	if !utf8.Valid(text) {
		for at := 0; ; {
			r, size := utf8.DecodeRune(text[at:])
			if r == utf8.RuneError && size == 1 {
				return badJSON(at, fmt.Errorf("the byte %#x is not UTF-8", text[at]))
			}
			at += size
		}
	}
	if json.Valid(text[start:]) {
		return nil
	}
	err, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(struct{})))
	if strings.HasSuffix(err.Error(), "exceeded max depth") { // encoding/json gives its own limit no type
		return errTooDeep
	}
	return badJSON(start+max(int(err.Offset)-1, 0), err)
}

// jsonParser reads text that is known to be valid. A json.Decoder's tokens take several times as long,
// and hide the escapes that it replaces with U+FFFD.
type jsonParser struct {
	*encoder
	text   string
	offset int
}

// peek skips to the next token, and gives its first byte.
func (p *jsonParser) peek() byte {
	for ; ; p.offset++ {
		if c := p.text[p.offset]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
}

// May collect.
func (p *jsonParser) pushValue() {
	switch m := p.s.vm; p.peek() {
	case '"':
		m.Push(m.Strings().New(p.readString()))
	case '[':
		p.pushArray()
	case '{':
		p.pushMembers()
	case 'n':
		p.pushWord("null", p.absent)
	case 't':
		p.pushWord("true", vm.True)
	case 'f':
		p.pushWord("false", vm.False)
	default:
		rest := p.text[p.offset:]
		numeral := rest[:len(rest)-len(strings.TrimLeft(rest, "+-.0123456789eE"))]
		p.offset += len(numeral)
		p.s.push(p.numeral(numeral))
	}
}

func (p *jsonParser) pushWord(word string, v vm.Value) {
	p.offset += len(word)
	p.s.vm.Push(v)
}

// May collect.
func (p *jsonParser) pushArray() {
	p.beginList(0)
	p.offset++
	for position := 1; p.peek() != ']'; position++ {
		p.at(Int(int64(position)))
		p.pushValue()
		p.storeItem(position)
	}
	p.offset++
	p.ascend()
}

// May collect.
func (p *jsonParser) pushMembers() {
	m := p.s.vm
	p.descend()
	m.Push(m.Tables().New(0, 0))
	for p.offset++; p.peek() != '}'; {
		name := p.readString()
		p.at(String(name))
		m.Push(m.Strings().New(name))
		p.pushValue()
		p.s.storeEntry()
	}
	p.offset++
	p.ascend()
}

func (p *jsonParser) readString() string {
	start, hasEscapes := p.offset, false
	for p.offset++; p.text[p.offset] != '"'; {
		if p.text[p.offset] == '\\' {
			p.skipEscape()
			hasEscapes = true
		} else {
			p.offset++
		}
	}
	if p.offset++; !hasEscapes {
		return p.text[start+1 : p.offset-1]
	}
	var text string
	p.check(json.Unmarshal([]byte(p.text[start:p.offset]), &text))
	return text
}

const unitEscapeSize = len(`\uXXXX`)

func (p *jsonParser) skipEscape() {
	switch unit := p.unitAt(p.offset); {
	case unit < 0:
		p.offset += len(`\n`)
	case !utf16.IsSurrogate(unit):
		p.offset += unitEscapeSize
	case utf16.DecodeRune(unit, p.unitAt(p.offset+unitEscapeSize)) != utf8.RuneError:
		p.offset += 2 * unitEscapeSize
	default:
		p.s.vm.Abort(badJSON(p.offset, fmt.Errorf(`\u%04x is half of a surrogate pair`, unit)))
	}
}

// unitAt gives the UTF-16 unit that is escaped at an offset, or -1.
func (p *jsonParser) unitAt(offset int) rune {
	if !strings.HasPrefix(p.text[offset:], `\u`) {
		return -1
	}
	unit, _ := strconv.ParseUint(p.text[offset+len(`\u`):offset+unitEscapeSize], 16, 16) // the text is valid
	return rune(unit)
}
