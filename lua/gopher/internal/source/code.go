// Package source compiles text for gopher-lua's API, and words its faults as gopher-lua does.
package source

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/compiler"
	"github.com/tenure/tenure/lua/internal/syntax"
)

// Code is a chunk's text, which is compiled when that is first needed. Any goroutine may use it.
type Code struct {
	text string
	once sync.Once
	main *bytecode.Function
	err  error
}

// Stmt is a piece of a chunk. Only a *Code is one.
type Stmt interface {
	Line() int
	LastLine() int
	code() *Code
}

// Uncompiled gives the Code of a text.
func Uncompiled(text string) *Code { return &Code{text: text} }

// Join gives the Code of some pieces, one after the other.
func Join(pieces []Stmt) *Code {
	if len(pieces) == 1 {
		return pieces[0].code()
	}
	texts := make([]string, len(pieces))
	for i, piece := range pieces {
		texts[i] = piece.code().text
	}
	return Uncompiled(strings.Join(texts, "\n"))
}

func (c *Code) code() *Code { return c }

// Line gives the first line.
func (c *Code) Line() int { return 1 }

// LastLine gives the last line.
func (c *Code) LastLine() int { return strings.Count(c.text, "\n") + 1 }

// Text gives the source.
func (c *Code) Text() string { return c.text }

// Chunk gives the compiled code under a name, or a *SyntaxError or a *CompileError.
func (c *Code) Chunk(name string) (*bytecode.Chunk, error) {
	c.once.Do(func() { c.main, c.err = compile(c.text) })
	if c.err != nil {
		return nil, Reword(c.err, c.text, name)
	}
	return &bytecode.Chunk{Source: name, Main: c.main}, nil
}

func compile(text string) (*bytecode.Function, error) {
	chunk, err := compiler.CompileAs(syntax.Gopher, []byte(text), "=", nil)
	if err != nil {
		return nil, err
	}
	return chunk.Main, nil
}

// Read gives all that a reader has, up to the longest chunk that can be compiled.
func Read(reader io.Reader) (string, error) {
	const longest = 1 << 29
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(reader, longest+1))
	if n > longest {
		return "", fmt.Errorf("chunk is too long (limit is %d bytes)", longest)
	}
	return text.String(), err
}
