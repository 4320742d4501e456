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
	"io"
	"io/fs"

	"github.com/tenure/tenure/lua/internal/vm"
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
}

// Install makes env the Go side of a new or a restored state, which may be parked.
func Install(s *vm.State, env *Env) { s.Host = env }

// EnvOf gives what was installed.
func EnvOf(s *vm.State) *Env { return s.Host.(*Env) }

// Flush writes what is buffered for Stdout and Stderr. It does not touch the state.
func (e *Env) Flush() error { return nil }

// Close flushes, and closes every file that is still open. It does not touch the state.
func (e *Env) Close() error { return nil }

// Grant is a set of capabilities. With none, nothing that a script does reaches the host.
type Grant uint8

// The capabilities.
const (
	GrantFiles        Grant = 1 << iota // io.open and its kin, dofile, loadfile, os.remove, os.rename, os.tmpname
	GrantProcesses                      // os.execute and io.popen
	GrantEnvironment                    // os.getenv, the local time zone and the process's clock
	GrantExit                           // os.exit
	GrantDebug                          // the debug library beyond traceback
	GrantBinaryChunks                   // loading them
	GrantSearchers                      // package.path, searchpath and loadlib, and require from files

	GrantAll = GrantSearchers<<1 - 1
)

// Options says what Open puts in a state.
type Options struct {
	Grants Grant
	// Compat adds what scripts written for gopher-lua expect.
	Compat bool
	// IgnoreEnvironment keeps LUA_PATH and LUA_CPATH out of package.path and package.cpath.
	IgnoreEnvironment bool
}

// Open opens the libraries, after Install. It raises errors, so it runs in a TryAsHost. May collect.
func Open(s *vm.State, o Options) {}

// CloneHost gives a clone's Go value for that of a userdata in a template, if it is one of this
// package's.
func CloneHost(v any) (clone any, known bool, err error) { return nil, false, nil }

// LoadFile pushes the function in a file, or in Stdin if path is empty. mode is as for State.Load.
// Running out of memory is raised. May collect.
func LoadFile(s *vm.State, path, mode string) error { return nil }
