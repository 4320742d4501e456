// Package stdlib is Lua's standard library.
//
// Every function is a vm.Builtin, and what a state was granted shows only in which functions it
// has, so a copy of a heap is a copy of its libraries. The little that must be in Go is in an Env.
//
// The rule of package vm holds throughout: a bare value or lent bytes do not outlive a call that may
// collect. So functions keep values in their slots, and read them again after such a call.
package stdlib

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/tenure/tenure/lua/internal/cformat"
	"github.com/tenure/tenure/lua/internal/pattern"
	"github.com/tenure/tenure/lua/internal/random"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Env is the Go side of one state's libraries. Its zero value is ready for Install.
type Env struct {
	// The standard streams. A nil Stdin is empty, and a nil writer discards. Each is looked up at
	// its first use after Install or Close.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Context gives the context that ends child processes. Nil means that none does.
	Context func() context.Context
	// Modules, if set, is searched by require, for NAME.lua and NAME/init.lua.
	Modules fs.FS
	// Exit is os.exit. It must Abort. Without it, os.exit aborts with an *ExitError.
	Exit func(s *vm.State, code int, close bool)
	// Owner is for the embedder.
	Owner any
	// Warnings says whether warnings are written to Stderr. Scripts change it with "@on" and "@off".
	Warnings bool

	scratch    *scratch
	generator  random.Generator // all zero until it is seeded
	standard   [standardCount]*file
	files      map[*file]struct{} // the others that are open
	clockStart time.Time
	midWarning bool
	stepCredit stats.Bytes // what collectgarbage("step") has done of an incremental cycle
}

// scratch is work space that only some scripts need.
type scratch struct {
	matcher pattern.Matcher
	text    [cformat.MaxItemSize]byte // good until Lua code next runs
}

func scratchOf(s *vm.State) *scratch {
	e := EnvOf(s)
	if e.scratch == nil {
		e.scratch = newScratch(s)
	}
	return e.scratch
}

func newScratch(s *vm.State) *scratch {
	return &scratch{matcher: pattern.Matcher{Burn: func(steps int) error {
		s.Burn(steps)
		return nil
	}}}
}

// Install makes env the Go side of a new or a restored state, which may be parked.
func Install(s *vm.State, env *Env) {
	s.Host, s.Hook, env.scratch = env, pushHook, nil
	s.Warn = func(piece []byte, more bool) { warnOf(s, piece, more) }
}

// EnvOf gives what was installed.
func EnvOf(s *vm.State) *Env { return s.Host.(*Env) }

// Flush writes what is buffered for Stdout and Stderr. It does not touch the state.
func (e *Env) Flush() error {
	var err error
	for _, f := range e.standard[stdout:] {
		if f != nil {
			err = errors.Join(err, f.stream.Flush())
		}
	}
	return err
}

// Close flushes, and closes every file that is still open. It does not touch the state.
func (e *Env) Close() error {
	err := e.Flush()
	for f := range e.files {
		_, closeErr := f.stream.Close()
		f.stream, err = nil, errors.Join(err, closeErr)
	}
	e.files, e.standard = nil, [standardCount]*file{}
	return err
}

// CloneHost gives a clone's Go value for that of a userdata in a template, if it is one of this
// package's.
func CloneHost(v any) (clone any, known bool, err error) {
	switch v := v.(type) {
	case standardStream, proxy:
		return v, true, nil
	case *file:
		if v.stream != nil {
			return nil, true, errors.New("an open file cannot be cloned")
		}
		return &file{}, true, nil
	}
	return nil, false, nil
}
