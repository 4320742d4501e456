package stdlib

import "github.com/tenure/tenure/lua/internal/vm"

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
	GrantSearchers                      // package.searchpath and loadlib, and require from files

	GrantAll = GrantSearchers<<1 - 1
)

func isGranted(s *vm.State, g Grant) bool { return Grant(s.Grants)&g == g }

// Options says what Open puts in a state.
type Options struct {
	Grants Grant
	// Compat adds what scripts written for gopher-lua expect.
	Compat bool
	// IgnoreEnvironment keeps LUA_PATH and LUA_CPATH out of package.path and package.cpath.
	IgnoreEnvironment bool
}

// Open opens the libraries, after Install. It raises errors, so it runs in a TryAsHost. May collect.
func Open(s *vm.State, o Options) {
	s.Grants = uint8(o.Grants)
	reserve(s, 0, "libraries")
	top := s.Top()
	loaded := pushRegistryTable(s, vm.LoadedKey)
	for _, library := range [...]struct {
		name string
		push func(*vm.State) vm.Slot
	}{
		{"_G", pushBase}, {"package", func(s *vm.State) vm.Slot { return pushPackage(s, o) }},
		{"coroutine", pushCoroutine}, {"table", pushTable}, {"io", pushIO}, {"os", pushOS},
		{"string", pushString}, {"math", pushMath}, {"utf8", pushUTF8}, {"debug", pushDebug},
	} {
		t := library.push(s)
		s.Tables().RawAddField(s.Get(loaded), library.name, s.Get(t))
		s.Tables().RawAddField(s.Globals(), library.name, s.Get(t))
		s.SetTop(loaded)
	}
	openTenure(s)
	if o.Compat {
		openCompat(s)
	}
	s.SetTop(top)
}

// function is an entry of a library.
type function struct {
	name   string
	native *vm.Native
	needs  Grant
}

type body = func(*vm.State) vm.Results

func plain(name string, call body) function { return granted(0, name, call) }

func granted(needs Grant, name string, call body) function {
	return function{name, vm.Builtin(vm.Native{Call: call}), needs}
}

func intrinsic(name string, call body, which vm.Intrinsic) function {
	return function{name: name, native: vm.Builtin(vm.Native{Call: call, Intrinsic: which})}
}

func yieldable(name string, call, resume body, waits []vm.Wait) function {
	return function{name: name, native: vm.Builtin(vm.Native{Call: call, Resume: resume, Waits: waits})}
}

// reading is for a function whose wait for input does not keep its task from pausing.
func reading(name string, call body) function {
	return function{name: name, native: vm.Builtin(vm.Native{Call: call, Resume: call, Restarts: true, Waits: awaitsRestart})}
}

var awaitsRestart = []vm.Wait{{For: vm.AwaitsHost}}

func protecting(name string, call body, which vm.Intrinsic) function {
	return function{name: name, native: vm.Builtin(vm.Native{Call: call, Resume: vm.FinishProtected, Intrinsic: which, Waits: vm.ProtectedWaits})}
}

func awaitsCall(slots, want int) []vm.Wait {
	return []vm.Wait{{For: vm.AwaitsCall, Slots: slots, Want: want}}
}

// pushLibrary pushes a table of functions, with room for more fields. May collect.
func pushLibrary(s *vm.State, functions []function, more int) vm.Slot {
	t := push(s, s.Tables().New(0, len(functions)+more))
	addFunctions(s, t, functions)
	return t
}

// addFunctions takes only names that are new to the table. May collect.
func addFunctions(s *vm.State, t vm.Slot, functions []function) {
	for _, f := range functions {
		if isGranted(s, f.needs) {
			function := s.NewFunction(f.native, 0)
			s.Tables().RawAddField(s.Get(t), f.name, function)
		}
	}
}

// pushRegistryTable pushes a table in the registry, which it makes if it must. May collect.
func pushRegistryTable(s *vm.State, key string) vm.Slot {
	t := push(s, s.Tables().RawGetField(s.Registry(), key))
	if !s.IsTable(s.Get(t)) {
		s.Set(t, s.Tables().New(0, 0))
		s.Tables().RawSetField(s.Registry(), key, s.Get(t))
	}
	return t
}

// pushWeakRegistryTable is pushRegistryTable for a table with weak keys. May collect.
func pushWeakRegistryTable(s *vm.State, key string) vm.Slot {
	t := pushRegistryTable(s, key)
	if s.Metatable(s.Get(t)) == vm.Nil {
		meta := push(s, s.Tables().New(0, 1))
		setField(s, meta, "__mode", s.Strings().New("k"))
		s.SetMetatable(s.Get(t), s.Get(meta))
		s.Pop()
	}
	return t
}
