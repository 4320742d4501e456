package stdlib

import (
	"math"

	"github.com/tenure/tenure/lua/internal/vm"
)

var debugFunctions = []function{
	granted(GrantDebug, "debug", debugDebug),
	granted(GrantDebug, "gethook", debugGethook),
	granted(GrantDebug, "getinfo", debugGetinfo),
	granted(GrantDebug, "getlocal", debugGetlocal),
	granted(GrantDebug, "getmetatable", debugGetmetatable),
	granted(GrantDebug, "getregistry", func(s *vm.State) vm.Results { return one(s, s.Registry()) }),
	granted(GrantDebug, "getupvalue", debugGetupvalue),
	granted(GrantDebug, "getuservalue", debugGetuservalue),
	granted(GrantDebug, "setcstacklimit", debugSetcstacklimit),
	granted(GrantDebug, "sethook", debugSethook),
	granted(GrantDebug, "setlocal", debugSetlocal),
	granted(GrantDebug, "setmetatable", debugSetmetatable),
	granted(GrantDebug, "setupvalue", debugSetupvalue),
	granted(GrantDebug, "setuservalue", debugSetuservalue),
	plain("traceback", debugTraceback),
	granted(GrantDebug, "upvalueid", debugUpvalueid),
	granted(GrantDebug, "upvaluejoin", debugUpvaluejoin),
}

func pushDebug(s *vm.State) vm.Slot { return pushLibrary(s, debugFunctions, 0) }

// optThread gives the slot of the argument after the optional coroutine.
func optThread(s *vm.State) vm.Slot {
	if s.Type(s.Get(1)) == vm.TypeThread {
		return 2
	}
	return 1
}

// threadBefore gives the coroutine, for what optThread gave.
func threadBefore(s *vm.State, next vm.Slot) vm.Value {
	if next == 2 {
		return s.Get(1)
	}
	return s.Current()
}

// checkFrame gives the frame at the level that follows the optional coroutine. Release it.
func checkFrame(s *vm.State, level vm.Slot) vm.Frame {
	f, ok := s.Debug().FrameAt(threadBefore(s, level), int(s.CheckInt(level)))
	if !ok {
		s.ArgError(level, "level out of range")
	}
	return f
}

// stringOrNil gives nil for no text. May collect.
func stringOrNil(s *vm.State, text string) vm.Value {
	if text == "" {
		return vm.Nil
	}
	return s.Strings().New(text)
}

func debugGetlocal(s *vm.State) vm.Results {
	level := optThread(s)
	n := s.CheckInt(level + 1)
	if s.IsFunction(s.Get(level)) {
		return one(s, stringOrNil(s, s.Debug().ParameterName(level, n)))
	}
	f := checkFrame(s, level)
	name, v := s.Debug().Local(f, n)
	if s.Debug().ReleaseFrame(f); name == "" {
		return one(s, vm.Nil)
	}
	s.Insert(push(s, v), s.Strings().New(name))
	return 2
}

func debugSetlocal(s *vm.State) vm.Results {
	level := optThread(s)
	n, f := s.CheckInt(level+1), checkFrame(s, level)
	s.CheckAny(level + 2)
	name := s.Debug().SetLocal(f, n, level+2)
	s.Debug().ReleaseFrame(f)
	return one(s, stringOrNil(s, name))
}

// checkUpvalue checks the function in a slot, and gives the number in the next.
func checkUpvalue(s *vm.State, function vm.Slot) int64 {
	n := s.CheckInt(function + 1)
	s.Check(function, vm.TypeFunction)
	if hidden := hiddenUpvalue(s, function); hidden > 0 && n >= hidden {
		n++
	}
	return n
}

func debugGetupvalue(s *vm.State) vm.Results {
	n := checkUpvalue(s, 1)
	name, exists := s.Debug().UpvalueName(1, n)
	if !exists {
		return 0
	}
	s.Push(s.Strings().New(name))
	s.Push(s.Debug().UpvalueOf(s.Get(1), n))
	return 2
}

func debugSetupvalue(s *vm.State) vm.Results {
	s.CheckAny(3)
	n := checkUpvalue(s, 1)
	name, exists := s.Debug().UpvalueName(1, n)
	if !exists {
		return 0
	}
	s.Debug().SetUpvalueOf(s.Get(1), n, s.Get(3))
	return one(s, s.Strings().New(name))
}

func debugUpvalueid(s *vm.State) vm.Results {
	n := checkUpvalue(s, 1)
	return one(s, s.Debug().UpvalueID(s.Get(1), n))
}

func debugUpvaluejoin(s *vm.State) vm.Results {
	var n [2]int64
	for i, function := range [...]vm.Slot{1, 3} {
		if n[i] = checkUpvalue(s, function); n[i] < 1 || n[i] > int64(s.Debug().Describe(s.Get(function)).Upvalues) {
			s.ArgError(function+1, "invalid upvalue index")
		}
		if !s.IsLuaFunction(s.Get(function)) {
			s.ArgError(function, "Lua function expected")
		}
	}
	s.Debug().JoinUpvalue(s.Get(1), n[0], s.Get(3), n[1])
	return 0
}

func debugGetmetatable(s *vm.State) vm.Results {
	s.Proxies().Unveil(1)
	return one(s, s.Metatable(s.CheckAny(1)))
}

func debugSetmetatable(s *vm.State) vm.Results {
	s.SetMetatable(s.Get(1), checkMetatable(s, 2))
	return one(s, s.Get(1))
}

func debugGetuservalue(s *vm.State) vm.Results {
	if n := s.OptInt(2, 1); s.Type(s.Get(1)) == vm.TypeUserdata {
		if v, ok := s.UserValue(s.Get(1), n); ok {
			s.Push(v)
			s.Push(vm.True)
			return 2
		}
	}
	return one(s, vm.Nil)
}

func debugSetuservalue(s *vm.State) vm.Results {
	n := s.OptInt(3, 1)
	if !s.SetUserValue(s.Check(1, vm.TypeUserdata), n, s.CheckAny(2)) {
		return one(s, vm.Nil)
	}
	return one(s, s.Get(1))
}

// debugSetcstacklimit changes nothing, as in C Lua.
func debugSetcstacklimit(s *vm.State) vm.Results {
	s.CheckInt(1)
	return one(s, vm.SmallInt(200))
}

func debugTraceback(s *vm.State) vm.Results {
	message := optThread(s)
	if v := s.Get(message); v != vm.Nil && !s.IsText(v) {
		return one(s, v)
	}
	var level int64
	if threadBefore(s, message) == s.Current() {
		level = 1
	}
	level = min(s.OptInt(message+1, level), math.MaxInt32)
	text := s.Debug().Traceback(threadBefore(s, message), int(level))
	if s.Burn(len(text)); s.Get(message) == vm.Nil {
		return one(s, s.Strings().New(text))
	}
	s.Push(s.Get(message))
	s.Push(s.Strings().New("\n" + text))
	s.Strings().Join(2)
	return 1
}

// debugDebug runs lines from Stdin, up to "cont" or the end.
func debugDebug(s *vm.State) vm.Results {
	const name, line = 1, 2
	in, out := standardFile(s, stdin), standardFile(s, stderr)
	s.SetTop(0)
	s.Push(s.Strings().New("=(debug command)"))
	for ; ; s.SetTop(name) {
		_ = out.writeText(s, "lua_debug> ")
		if found, _ := in.readLine(s, false); !found || s.Text(s.Get(line)) == "cont" {
			return 0
		}
		failure := s.Try(nil, func() {
			if err := compile(s, line, name, "t"); err != nil {
				s.Throw(s.Strings().New(err.Error()))
			}
			s.Call(0, 0)
		})
		if failure != nil {
			_ = out.writeSlot(s, push(s, s.ToString(s.Pop())))
			endLine(s, out)
		}
	}
}
