// Package parse checks the syntax of a chunk, for lua.Compile.
package parse

import (
	"errors"
	"io"
	"strings"

	"github.com/tenure/tenure/lua/gopher/ast"
	"github.com/tenure/tenure/lua/gopher/internal/source"
)

// EOF is the line of an Error at the end of the text.
const EOF = source.EOF

// Error is a fault of syntax, with the fields Pos, Message and Token.
type Error = source.SyntaxError

// Parse reads a chunk. It takes Go memory in proportion to the text, and no state's limit applies.
func Parse(reader io.Reader, name string) ([]ast.Stmt, error) {
	text, err := source.Read(reader)
	if err != nil {
		return nil, err
	}
	code := source.Uncompiled(strings.TrimPrefix(text, "\uFEFF"))
	if _, err := code.Chunk(name); err != nil {
		if fault, ok := errors.AsType[*Error](err); ok {
			return nil, fault
		}
	}
	return []ast.Stmt{code}, nil
}

// Dump gives the text of a chunk, since there is no tree to show.
func Dump(chunk []ast.Stmt) string { return source.Join(chunk).Text() }
