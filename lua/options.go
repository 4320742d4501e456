package lua

import (
	"cmp"
	"io"
	"io/fs"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/stats"
)

// Options sets a state up. The zero Options gives a silent sandbox that can grow to 4 GiB.
type Options struct {
	// Heap has the memory limit, and any budget that the state shares with others.
	Heap tenure.Config
	// OnRefusal is called before a memory error unwinds, while the script's locals are still alive: the
	// moment for explain.Heap. It may use the heap, but not the state. A script that catches the error
	// can bring it about again and again. A panic in it ends the call with a *PanicError.
	OnRefusal func(*tenure.Heap, *stats.Refusal)
	// OnGoGarbage is told whenever Go memory that counted against the limit, such as a file's buffer,
	// becomes garbage. A process that runs one state can keep its resident size within the limit by
	// collecting then. It must not use the state or its heap.
	OnGoGarbage func(stats.Bytes)
	// MaxSteps is the step budget of each call, unless WithMaxSteps gives it another. Zero means none.
	MaxSteps Steps
	// Grants says how scripts may reach the host. Zero is the sandbox.
	Grants Grant
	// Compat adds what scripts written for gopher-lua and Lua 5.1 expect.
	Compat bool
	// Converters say how Go types convert in this state and its clones. There is at most one for a type.
	Converters []Converter
	// Names has the Go functions, of any type that Wrap takes, and the *Class values that a saved state may hold. Save
	// writes their names, and Restore binds those to what it is given. It must not change while a state uses it.
	//
	// A function is known by being the same Go value. Each evaluation of a method value or of a closure makes another,
	// and so does Wrap: give the state the one that is in the map.
	Names map[string]any

	// Stdin is what io.read reads. Nil is empty. A context or Interrupt ends a wait for it, and the
	// state's next read starts where that one did. Unless it is an *os.File on Unix, it is read on
	// another goroutine, where a Read that was waiting goes on.
	Stdin io.Reader
	// Stdout and Stderr receive print, io.write and warnings, by the end of each call at the latest.
	// Nil discards. A context or Interrupt ends a wait for an *os.File or an *io.PipeWriter, and the
	// output follows when there is room. Any other writer holds the call up while it blocks.
	Stdout, Stderr io.Writer
	// OnOutputError is told when a write to Stdout or Stderr fails, which print ignores, as in C Lua.
	// If it ends the call's context, the script stops at that write. It must not use the state.
	OnOutputError func(error)

	// Modules is searched by require: a.b is in a/b.lua or a/b/init.lua. See also State.Preload.
	Modules fs.FS
	// IgnoreEnvironment keeps LUA_PATH and LUA_CPATH out of the paths that GrantSearchers gives.
	IgnoreEnvironment bool

	// Host is any value that the state's Go functions need. See State.Host.
	Host any
}

func (o *Options) check() error { return cmp.Or(checkConverters(o.Converters), checkNames(o.Names)) }

func (o *Options) forLibrary() stdlib.Options {
	return stdlib.Options{Grants: stdlib.Grant(o.Grants & GrantAll), Compat: o.Compat, IgnoreEnvironment: o.IgnoreEnvironment}
}

// Grant is a set of capabilities. What is not granted is nil in Lua.
type Grant uint32

// The capabilities.
const (
	// GrantFiles gives io.open and its kin, dofile, loadfile, os.remove, os.rename and os.tmpname.
	GrantFiles Grant = 1 << iota
	// GrantProcesses gives os.execute and io.popen.
	GrantProcesses
	// GrantEnvironment gives os.getenv, the local time zone and the process's clock.
	GrantEnvironment
	// GrantExit gives os.exit, which ends the call with an *ExitError, and not the process.
	GrantExit
	// GrantDebug gives the debug library beyond debug.traceback.
	GrantDebug
	// GrantBinaryChunks lets load take what string.dump makes.
	GrantBinaryChunks
	// GrantSearchers gives package.searchpath and package.loadlib, fills package.path, and lets require
	// read the host's files.
	GrantSearchers

	// GrantAll gives all of standard Lua.
	GrantAll Grant = 1<<iota - 1
)
