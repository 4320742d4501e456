// Package parse forwards to github.com/tenure/tenure/lua/gopher/parse.
package parse

import (
	"io"

	"github.com/tenure/tenure/lua/gopher/ast"
	"github.com/tenure/tenure/lua/gopher/parse"
)

// EOF is the line of an Error at the end of the text.
const EOF = parse.EOF

// Error is a fault of syntax.
type Error = parse.Error

func Parse(reader io.Reader, name string) ([]ast.Stmt, error) { return parse.Parse(reader, name) }
func Dump(chunk []ast.Stmt) string                            { return parse.Dump(chunk) }
