// Package ast forwards to github.com/tenure/tenure/lua/gopher/ast.
package ast

import "github.com/tenure/tenure/lua/gopher/ast"

// The types.
type (
	Position = ast.Position
	Stmt     = ast.Stmt
)
