package source

import (
	"errors"
	"fmt"
	"sort"
	"strings"

	"github.com/tenure/tenure/lua/internal/syntax"
)

// EOF is the line of a fault at the end of the text.
const EOF = -1

// Position is a place in a chunk. Its column is that of the last byte of a token.
type Position struct {
	Source       string
	Line, Column int
}

// SyntaxError is text that is not Lua.
type SyntaxError struct {
	Pos     Position
	Message string
	Token   string
}

func (e *SyntaxError) Error() string {
	if e.Pos.Line == EOF {
		return fmt.Sprintf("%s at EOF:   %s\n", e.Pos.Source, e.Message)
	}
	return fmt.Sprintf("%s line:%d(column:%d) near '%s':   %s\n", e.Pos.Source, e.Pos.Line, e.Pos.Column, e.Token, e.Message)
}

// CompileError is any other fault in a chunk.
type CompileError struct {
	Line    int
	Message string

	source string
}

func (e *CompileError) Error() string {
	return fmt.Sprintf("compile error near line(%d) %s: %s", e.Line, e.source, e.Message)
}

// wordings has gopher-lua's for the start of the compiler's.
var wordings = [...][2]string{
	{"syntax error", "parse error"}, {"unfinished string", "unterminated string"},
	{"unfinished long comment", "invalid multiline comment"}, {"unfinished long string", "unterminated multiline string"},
	{"malformed number", "malformed number"},
}

// Reword gives a *SyntaxError or a *CompileError for an error of the compiler's.
func Reword(err error, text, name string) error {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return &SyntaxError{Pos: Position{name, 1, 1}, Message: "Invalid token", Token: strings.Clone(text[:min(len(text), 1)])} // a binary chunk
	}
	message, token, isNear := strings.Cut(fault.Message, " near ")
	if strings.HasPrefix(message, "break outside") {
		message = "no loop to break"
	} else if strings.HasPrefix(message, "too many local") {
		message = "register overflow(" + message + ")"
	}
	if !isNear || strings.HasPrefix(message, "cannot use") || strings.Contains(message, "too many") {
		return &CompileError{Line: fault.Line, Message: message, source: name}
	}
	e := &SyntaxError{Pos: Position{Source: name, Line: EOF}, Message: "syntax error"}
	for _, wording := range wordings {
		if strings.HasPrefix(message, wording[0]) {
			e.Message = wording[1]
		}
	}
	if !fault.Incomplete {
		e.Token = strings.TrimSuffix(strings.TrimPrefix(token, "'"), "'")
		e.Pos.Line, e.Pos.Column = fault.Line, columnOf(e.Token, text, fault)
		e.Token = strings.Trim(e.Token, `"'`)
	}
	return e
}

// columnOf finds which of a token's places on the line is at fault: the first at which the text, cut off
// after it, has that same fault. It gives 0 if the token is not spelled there. No limit applies to that
// search, so in a long text it takes the first place.
func columnOf(token, text string, fault *syntax.Error) int {
	const longestSearched = 64 << 10
	start := 0
	for range fault.Line - 1 {
		start += strings.IndexByte(text[start:], '\n') + 1
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	var ends []int
	for at := 0; token != "" && (at == 0 || start+at < longestSearched); {
		i := strings.Index(line[at:], token)
		if i < 0 {
			break
		}
		at += i + len(token)
		ends = append(ends, at)
	}
	if len(ends) == 0 {
		return 0
	}
	return ends[sort.Search(len(ends)-1, func(i int) bool {
		_, err := compile(text[:start+ends[i]])
		other, ok := errors.AsType[*syntax.Error](err)
		return ok && other.Line == fault.Line && other.Message == fault.Message
	})]
}
