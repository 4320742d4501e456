package stdlib

import (
	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/vm"
)

var baseFunctions = []function{
	intrinsic("assert", baseAssert, vm.IntrinsicAssert),
	plain("collectgarbage", collectGarbage),
	{"dofile", vm.Builtin(vm.Native{Call: baseDofile, Resume: finishDofile, Waits: awaitsCall(1, vm.All)}), GrantFiles},
	plain("error", baseError),
	intrinsic("getmetatable", baseGetmetatable, vm.IntrinsicGetMetatable),
	plain("load", baseLoad),
	granted(GrantFiles, "loadfile", baseLoadfile),
	intrinsic("next", baseNext, vm.IntrinsicNext),
	protecting("pcall", basePcall, vm.IntrinsicPcall),
	plain("print", basePrint),
	plain("rawequal", baseRawequal),
	intrinsic("rawget", baseRawget, vm.IntrinsicRawGet),
	plain("rawlen", baseRawlen),
	plain("rawset", baseRawset),
	intrinsic("select", baseSelect, vm.IntrinsicSelect),
	intrinsic("setmetatable", baseSetmetatable, vm.IntrinsicSetMetatable),
	plain("tonumber", baseTonumber),
	intrinsic("tostring", baseTostring, vm.IntrinsicToString),
	intrinsic("type", baseType, vm.IntrinsicType),
	plain("warn", baseWarn),
	protecting("xpcall", baseXpcall, vm.IntrinsicXpcall),
}

var (
	pairsNative = vm.Builtin(vm.Native{
		Call: basePairs, Resume: func(*vm.State) vm.Results { return 3 }, Intrinsic: vm.IntrinsicPairs, Waits: awaitsCall(1, 3),
	})
	ipairsNative     = vm.Builtin(vm.Native{Call: baseIpairs, Intrinsic: vm.IntrinsicIpairs})
	ipairsStepNative = vm.Builtin(vm.Native{Call: ipairsStep, Intrinsic: vm.IntrinsicIpairsStep})
)

func pushBase(s *vm.State) vm.Slot {
	globals := push(s, s.Globals())
	addFunctions(s, globals, baseFunctions)
	s.Push(s.Tables().RawGetField(s.Globals(), "next"))
	setField(s, globals, "pairs", s.NewFunction(pairsNative, 1))
	s.Push(s.NewFunction(ipairsStepNative, 0))
	setField(s, globals, "ipairs", s.NewFunction(ipairsNative, 1))
	setField(s, globals, "_VERSION", s.Strings().New("Lua 5.4"))
	return globals
}

func baseAssert(s *vm.State) vm.Results {
	if vm.Truthy(s.CheckAny(1)) {
		return everything(s)
	}
	if s.Top() == 1 {
		return raiseAt(s, s.Strings().New("assertion failed!"), 1)
	}
	return raiseAt(s, s.Get(2), 1)
}

func baseError(s *vm.State) vm.Results {
	level := s.OptInt(2, 1)
	return raiseAt(s, s.Get(1), level)
}

// raiseAt raises v. A string comes after the position of the call at a level above 0.
func raiseAt(s *vm.State, v vm.Value, level int64) vm.Results {
	if !s.IsString(v) || level <= 0 {
		return s.Raise(v)
	}
	where := s.Debug().Where(int(level))
	if where == "" && s.Gopher {
		where = s.Debug().Blame(0)
	}
	if where != "" {
		s.Insert(push(s, v), s.Strings().New(where))
		s.Strings().Join(2)
		v = s.Pop()
	}
	return s.Raise(v)
}

func basePcall(s *vm.State) vm.Results {
	s.Proxies().Unveil(1)
	if v := s.CheckAny(1); s.Gopher && !s.IsFunction(v) && s.Metamethod(v, vm.EventCall) == vm.Nil {
		s.Push(vm.False)
		s.Push(s.Strings().New("attempt to call a " + s.Type(v).String() + " value"))
		return 2
	}
	s.Insert(1, vm.Nil)
	return s.ProtectThen()
}

func baseXpcall(s *vm.State) vm.Results {
	handler := s.Check(2, vm.TypeFunction)
	s.Set(2, s.Get(1))
	s.Set(1, handler)
	return s.ProtectThen()
}

func baseGetmetatable(s *vm.State) vm.Results {
	s.Proxies().Unveil(1)
	if stand := s.Metamethod(s.CheckAny(1), vm.EventMetatable); stand != vm.Nil {
		return one(s, stand)
	}
	return one(s, s.Metatable(s.Get(1)))
}

func checkMetatable(s *vm.State, i vm.Slot) vm.Value {
	meta := s.Get(i)
	if i > s.Top() || meta != vm.Nil && !s.IsTable(meta) {
		s.ArgTypeError(i, "nil or table")
	}
	return meta
}

func baseSetmetatable(s *vm.State) vm.Results {
	if !s.Gopher || s.Type(s.Get(1)) != vm.TypeUserdata {
		s.Check(1, vm.TypeTable)
	}
	if s.Proxies().Unveil(1); s.Gopher {
		s.SetTop(2)
	}
	t, meta := s.Get(1), checkMetatable(s, 2)
	if s.Metamethod(t, vm.EventMetatable) != vm.Nil {
		s.Errorf("cannot change a protected metatable")
	}
	s.SetMetatable(t, meta)
	return one(s, s.Get(1))
}

func baseNext(s *vm.State) vm.Results {
	key, v := s.Tables().Next(s.Check(1, vm.TypeTable), s.Get(2))
	if s.Push(key); key == vm.Nil {
		return 1
	}
	s.Push(v)
	return 2
}

func basePairs(s *vm.State) vm.Results {
	s.Proxies().Unveil(1) // so that a core can do the next
	if handler := s.Metamethod(s.CheckAny(1), vm.EventPairs); handler != vm.Nil && !s.Tables().IsRawToLibraries(s.Get(1)) {
		s.Push(handler)
		s.Push(s.Get(1))
		return s.CallThen(1, 3)
	}
	return iterate(s, s.Upvalue(1), vm.Nil)
}

func baseIpairs(s *vm.State) vm.Results {
	s.CheckAny(1)
	return iterate(s, s.Upvalue(1), vm.SmallInt(0))
}

// iterate returns what a generic for needs to go over the first argument.
func iterate(s *vm.State, step, control vm.Value) vm.Results {
	if s.Gopher {
		s.Check(1, vm.TypeTable)
	}
	s.Push(step)
	s.Push(s.Get(1))
	s.Push(control)
	return 3
}

func ipairsStep(s *vm.State) vm.Results {
	i := s.CheckInt(2) + 1
	s.Push(s.Int(i))
	v := element(s, i)
	if s.Push(v); v == vm.Nil {
		return 1
	}
	return 2
}

func baseRawequal(s *vm.State) vm.Results {
	return one(s, vm.Bool(s.RawEqual(s.CheckAny(1), s.CheckAny(2))))
}

func baseRawget(s *vm.State) vm.Results {
	return one(s, s.Tables().RawGet(s.Check(1, vm.TypeTable), s.CheckAny(2)))
}

func baseRawset(s *vm.State) vm.Results {
	s.Tables().RawSet(s.Check(1, vm.TypeTable), s.CheckAny(2), s.CheckAny(3))
	return one(s, s.Get(1))
}

func baseRawlen(s *vm.State) vm.Results {
	v := s.Get(1)
	if s.IsString(v) {
		return one(s, vm.SmallInt(len(s.Bytes(v))))
	}
	if !s.IsTable(v) {
		s.ArgTypeError(1, "table or string")
	}
	return one(s, s.Int(s.Tables().RawLen(v)))
}

func baseSelect(s *vm.State) vm.Results {
	count := int64(s.Top()) - 1
	if v := s.Get(1); s.IsString(v) && len(s.Bytes(v)) > 0 && s.Bytes(v)[0] == '#' {
		return one(s, vm.SmallInt(int(count)))
	}
	n := s.CheckInt(1)
	if n == 0 || n < -count {
		s.ArgError(1, "index out of range")
	}
	if n < 0 {
		return vm.Results(-n)
	}
	return vm.Results(max(count-n+1, 0))
}

func baseTonumber(s *vm.State) vm.Results {
	if s.Get(2) == vm.Nil || s.Compat && (!s.IsString(s.Get(1)) || s.CheckInt(2) == 10) {
		if n, ok := s.ToNumber(s.CheckAny(1)); ok {
			return one(s, s.Number(n))
		}
		return one(s, vm.Nil)
	}
	base := s.CheckInt(2)
	text := s.Bytes(s.Check(1, vm.TypeString))
	if base < 2 || base > 36 {
		s.ArgError(2, "base out of range")
	}
	s.Burn(len(text) / 4)
	if s.Compat {
		if n, ok := number.ParseDoubleInBase(text, int(base)); ok {
			return one(s, s.Number(n))
		}
	} else if n, ok := number.ParseInBase(text, int(base)); ok {
		return one(s, s.Int(n))
	}
	return one(s, vm.Nil)
}

func baseTostring(s *vm.State) vm.Results {
	s.Proxies().Unveil(1)
	v := s.CheckAny(1)
	if s.Compat { // a handler may give any value
		if handler := s.Metamethod(v, vm.EventToString); handler != vm.Nil {
			return one(s, s.CallWith(handler, v))
		}
	}
	return one(s, s.ToString(v))
}

func baseType(s *vm.State) vm.Results { return one(s, s.TypeString(s.CheckAny(1))) }
