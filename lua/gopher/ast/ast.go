// Package ast has the types that carry a chunk from parse.Parse to lua.Compile. It has no nodes, so a program
// that walks or builds gopher-lua's syntax tree does not compile.
package ast

import "github.com/tenure/tenure/lua/gopher/internal/source"

type (
	// Stmt is a piece of a chunk, with the methods Line and LastLine. parse.Parse gives one for the whole.
	Stmt = source.Stmt
	// Position is a place in a chunk.
	Position = source.Position
)
