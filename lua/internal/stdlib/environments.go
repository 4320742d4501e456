package stdlib

import (
	"bytes"
	"cmp"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Lua 5.1's environments and modules, for compat mode.

// environmentsKey is the registry's key for the environments of functions that use no global, and
// so have no upvalue to keep one in.
const environmentsKey = "_ENVIRONMENTS"

// functionAt gives the function at a level of the stack, or nil for level 0.
func functionAt(s *vm.State, level int64) vm.Value {
	f, ok := s.Debug().FrameAt(vm.Nil, int(level))
	if !ok {
		s.ArgError(1, "invalid level")
	}
	if level == 0 {
		return vm.Nil
	}
	return s.Debug().FunctionOf(f)
}

// resolveFunction turns a level in the first slot into its function.
func resolveFunction(s *vm.State) {
	if s.SetTop(2); !s.IsFunction(s.Get(1)) {
		s.Set(1, functionAt(s, s.OptInt(1, 1)))
	}
}

// environmentUpvalue gives the number of a Lua function's _ENV, or 0. May collect.
func environmentUpvalue(s *vm.State, function vm.Slot) int64 {
	for n := int64(1); ; n++ {
		if name, exists := s.Debug().UpvalueName(function, n); !exists {
			return 0
		} else if name == "_ENV" {
			return n
		}
	}
}

func compatGetfenv(s *vm.State) vm.Results {
	if level := s.Get(1); s.Gopher && level.IsInt() {
		if _, ok := s.Debug().FrameAt(vm.Nil, int(level.Int())); !ok {
			return one(s, s.Globals())
		}
	}
	if resolveFunction(s); s.IsLuaFunction(s.Get(1)) {
		if n := environmentUpvalue(s, 1); n > 0 {
			return one(s, s.Debug().EnvironmentIn(1, n))
		} else if environment := hostsEnvironment(s, s.Get(1)); environment != vm.Nil {
			return one(s, environment)
		}
		return one(s, KeptEnvironment(s, s.Get(1)))
	}
	return one(s, environmentOf(s, s.Current()))
}

// KeptEnvironment gives that of a Lua function that has no _ENV.
func KeptEnvironment(s *vm.State, function vm.Value) vm.Value {
	if kept := s.Tables().RawGetField(s.Registry(), environmentsKey); s.IsTable(kept) {
		return cmp.Or(s.Tables().RawGet(kept, function), s.Globals())
	}
	return s.Globals()
}

// KeepEnvironment sets what KeptEnvironment gives, for as long as the object lives. It pushes a value. May collect.
func KeepEnvironment(s *vm.State, object, environment vm.Slot) {
	kept := pushWeakRegistryTable(s, environmentsKey)
	s.Tables().RawSet(s.Get(kept), s.Get(object), s.Get(environment))
}

// hostsEnvironment gives nil for a value whose environment is not in a Go field. May collect.
func hostsEnvironment(s *vm.State, v vm.Value) vm.Value {
	if s.Keeper == nil {
		return vm.Nil
	}
	return s.Keeper.EnvironmentOf(v)
}

// environmentOf is for a coroutine. May collect.
func environmentOf(s *vm.State, co vm.Value) vm.Value {
	if environment := hostsEnvironment(s, co); environment != vm.Nil {
		return environment
	}
	return s.Coroutines().EnvironmentOf(co) // nothing has collected
}

func setEnvironmentOf(s *vm.State, co, environment vm.Value) {
	s.Coroutines().SetEnvironmentOf(co, environment)
	noteEnvironment(s, co, environment)
}

func noteEnvironment(s *vm.State, v, environment vm.Value) {
	if s.Keeper != nil {
		s.Keeper.NoteEnvironment(v, environment)
	}
}

// isHosts reports whether v is a userdata or a function of the host's, with its environment in a Go field.
func isHosts(s *vm.State, v vm.Value) bool { return s.Keeper != nil && s.Proxies().HostOf(v) != nil }

func compatSetfenv(s *vm.State) vm.Results {
	s.Check(2, vm.TypeTable)
	if resolveFunction(s); s.Get(1) == vm.Nil {
		setEnvironmentOf(s, s.Current(), s.Get(2))
		return 0
	}
	setEnvironment(s, 1, 2)
	return one(s, s.Get(1))
}

func debugGetfenv(s *vm.State) vm.Results {
	if s.Type(s.Get(1)) == vm.TypeThread {
		return one(s, environmentOf(s, s.Get(1)))
	} else if isHosts(s, s.Get(1)) {
		return one(s, cmp.Or(hostsEnvironment(s, s.Get(1)), s.Globals()))
	}
	return compatGetfenv(s)
}

func debugSetfenv(s *vm.State) vm.Results {
	if s.Type(s.Get(1)) == vm.TypeThread {
		setEnvironmentOf(s, s.Get(1), s.Check(2, vm.TypeTable))
		return one(s, s.Get(1))
	} else if isHosts(s, s.Get(1)) {
		noteEnvironment(s, s.Get(1), s.Check(2, vm.TypeTable))
		return one(s, s.Get(1))
	}
	return compatSetfenv(s)
}

// hiddenUpvalue gives the number of the upvalue that Lua 5.1 does not have, or 0. May collect.
func hiddenUpvalue(s *vm.State, function vm.Slot) int64 {
	if !s.Compat {
		return 0
	}
	return environmentUpvalue(s, function)
}

// May collect.
func setEnvironment(s *vm.State, function, environment vm.Slot) {
	if !s.IsLuaFunction(s.Get(function)) {
		s.Errorf("'setfenv' cannot change environment of given object")
	}
	if n := environmentUpvalue(s, function); n > 0 {
		s.Debug().EnvironmentIn(function, n) // for the closures that keep the old one
		s.Debug().DetachUpvalue(s.Get(function), n, s.Get(environment))
	} else {
		KeepEnvironment(s, function, environment)
	}
	noteEnvironment(s, s.Get(function), s.Get(environment))
}

func compatModule(s *vm.State) vm.Results {
	s.CheckString(1)
	last, loaded := s.Top(), pushRegistryTable(s, vm.LoadedKey)
	module := push(s, s.Index(s.Get(loaded), s.Get(1)))
	if !s.IsTable(s.Get(module)) {
		findGlobalTable(s, module)
		s.SetIndex(s.Get(loaded), s.Get(1), s.Get(module))
	}
	if s.Tables().RawGetField(s.Get(module), "_NAME") == vm.Nil {
		setField(s, module, "_M", s.Get(module))
		setField(s, module, "_NAME", s.Get(1))
		setField(s, module, "_PACKAGE", s.Strings().Substring(s.Get(1), 0, bytes.LastIndexByte(textAt(s, 1), '.')+1))
	}
	setEnvironment(s, push(s, functionAt(s, 1)), module)
	for option := vm.Slot(2); option <= last; option++ {
		if s.IsFunction(s.Get(option)) {
			s.CallWith(s.Get(option), s.Get(module))
		}
	}
	return one(s, s.Get(module))
}

// findGlobalTable puts in a slot the table that the first argument, a dotted name, leads to from the
// globals. It makes those that are missing. May collect.
func findGlobalTable(s *vm.State, t vm.Slot) {
	s.Set(t, s.Globals())
	for at := 0; at <= len(textAt(s, 1)); s.Burn(elementCost) {
		component, _, _ := bytes.Cut(textAt(s, 1)[at:], []byte("."))
		key := push(s, s.Strings().Substring(s.Get(1), at, at+len(component)))
		at += len(component) + 1
		next := push(s, s.Tables().RawGet(s.Get(t), s.Get(key)))
		if s.Get(next) == vm.Nil {
			s.Set(next, s.Tables().New(0, 0))
			s.SetIndex(s.Get(t), s.Get(key), s.Get(next))
		} else if !s.IsTable(s.Get(next)) {
			s.Errorf("name conflict for module '%s'", s.Excerpt(s.Get(1)))
		}
		s.Set(t, s.Get(next))
		s.SetTop(key - 1)
	}
}

func compatSeeall(s *vm.State) vm.Results {
	s.Proxies().Unveil(1)
	meta := push(s, s.Metatable(s.Check(1, vm.TypeTable)))
	if s.Metamethod(s.Get(1), vm.EventMetatable) != vm.Nil {
		s.Errorf("cannot change a protected metatable")
	}
	if s.Get(meta) == vm.Nil {
		s.Set(meta, s.Tables().New(0, 1))
		s.SetMetatable(s.Get(1), s.Get(meta))
	}
	setField(s, meta, "__index", s.Globals())
	return 0
}
