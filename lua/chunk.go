package lua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/compiler"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/syntax"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Chunk is compiled source. It never changes, and any number of states and goroutines can share it.
type Chunk struct{ code *bytecode.Chunk }

// Compile compiles source, which may start with a byte-order mark and a #! line. Messages show the
// name as a file's; one that starts with "=" or "@" means what it does to Lua's load.
//
// It takes time and Go memory in proportion to the source, and no limit applies. State.LoadString
// compiles under a state's limits.
func Compile(name, source string) (*Chunk, error) { return compile(syntax.Standard, name, source) }

// CompileCompat is Compile for a state with Options.Compat. It reads numbers, escapes and arg as
// Lua 5.1 does.
func CompileCompat(name, source string) (*Chunk, error) { return compile(syntax.Compat, name, source) }

func compile(dialect syntax.Dialect, name, source string) (*Chunk, error) {
	code, err := compiler.CompileAs(dialect, []byte(withoutPreamble(source)), chunkName(name), nil)
	if err != nil {
		return nil, loadError(err, name)
	}
	return &Chunk{code}, nil
}

func chunkName(name string) string {
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name
	}
	return "@" + name
}

// withoutPreamble keeps the end of the #! line, so that lines keep their numbers.
func withoutPreamble(source string) string {
	source = strings.TrimPrefix(source, "\uFEFF")
	if !strings.HasPrefix(source, "#!") {
		return source
	}
	if end := strings.IndexAny(source, "\r\n"); end >= 0 {
		return source[end:]
	}
	return ""
}

func loadError(err error, name string) error {
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		fault := &SyntaxError{Source: e.Source, Line: e.Line, Message: e.Message, Incomplete: e.Incomplete}
		if whole := vm.ChunkTitle(chunkName(name)); whole != e.Source {
			fault.wholeName = whole
		}
		return fault
	}
	if _, isFile := errors.AsType[*stdlib.FileError](err); isFile {
		return err
	}
	return &SyntaxError{Message: err.Error()} // a binary chunk, withheld or damaged
}

// Run runs a chunk with arguments, which it sees as "...", and gives what it returns.
func (s *State) Run(ctx context.Context, chunk *Chunk, args ...Value) (results []Value, err error) {
	err = s.run(ctx, func() {
		s.pushChunk(chunk)
		results = s.callTop(args)
	})
	return results, err
}

// RunString is LoadString and Call in one, under one step budget.
func (s *State) RunString(ctx context.Context, name, source string, args ...Value) (results []Value, err error) {
	err = s.run(ctx, func() {
		s.pushSource(name, source)
		results = s.callTop(args)
	})
	return results, err
}

// Load gives a chunk as a function. Calling that many times costs less than Run does.
func (s *State) Load(chunk *Chunk) (function Value, err error) {
	err = s.do(func() {
		s.pushChunk(chunk)
		function = s.wrap(s.vm.Pop())
	})
	return function, err
}

// LoadString compiles source, as Compile does, to a function. The compiler runs under the state's memory
// limit, ctx and its step budget. With GrantBinaryChunks the source may be from string.dump.
func (s *State) LoadString(ctx context.Context, name, source string) (function Value, err error) {
	err = s.run(ctx, func() {
		s.pushSource(name, source)
		function = s.wrap(s.vm.Pop())
	})
	return function, err
}

// LoadFile is LoadString for a file of the host's, or for Options.Stdin if path is empty. It needs no
// grant. The file is read into the state's heap, so that the limit bounds its size.
func (s *State) LoadFile(ctx context.Context, path string) (function Value, err error) {
	err = s.run(ctx, func() {
		if path == "" && s.options.Stdin == nil {
			s.vm.Abort(fmt.Errorf("lua: the path is empty, and the state has no Stdin: %w", fs.ErrNotExist))
		}
		if err := stdlib.LoadFile(s.vm, path, s.loadMode()); err != nil {
			s.vm.Abort(loadError(err, "@"+cmp.Or(path, "stdin")))
		}
		function = s.wrap(s.vm.Pop())
	})
	return function, err
}

func (s *State) loadMode() string {
	if s.options.Grants&GrantBinaryChunks != 0 {
		return "bt"
	}
	return "t"
}

func (s *State) pushChunk(chunk *Chunk) {
	if chunk == nil || chunk.code == nil {
		s.vm.Abort(wrongType("compiled chunk", TypeNil))
	}
	s.vm.LoadChunk(chunk.code)
}

func (s *State) pushSource(name, source string) {
	m := s.vm
	m.Push(m.Strings().New(withoutPreamble(source)))
	m.Push(m.Strings().New(chunkName(name)))
	first := m.Top() - 1
	if err := m.Load(first, first+vm.Slot(1), s.loadMode()); err != nil {
		m.Abort(loadError(err, name))
	}
	m.Set(first, m.Pop())
	m.SetTop(first)
}
