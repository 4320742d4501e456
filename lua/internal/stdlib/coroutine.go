package stdlib

import "github.com/tenure/tenure/lua/internal/vm"

var coroutineFunctions = []function{
	plain("close", coroutineClose),
	plain("create", coroutineCreate),
	plain("isyieldable", coroutineIsyieldable),
	{name: "resume", native: vm.Builtin(vm.Native{
		Call: coroutineResume, Resume: func(s *vm.State) vm.Results { return above(s, 1) }, Intrinsic: vm.IntrinsicResume,
		Waits: []vm.Wait{{For: vm.AwaitsCoroutine, Slots: 1}},
	})},
	plain("running", coroutineRunning),
	plain("status", coroutineStatus),
	plain("wrap", coroutineWrap),
	{name: "yield", native: vm.Builtin(vm.Native{
		Call: func(s *vm.State) vm.Results { return s.Coroutines().Yield(int(s.Top())) }, Resume: everything, Intrinsic: vm.IntrinsicYield,
		Waits: []vm.Wait{{For: vm.AwaitsResume}},
	})},
}

var wrappedNative = vm.Builtin(vm.Native{
	Call: resumeWrapped, Resume: finishWrapped, Intrinsic: vm.IntrinsicWrapped, PassesErrorsOn: true,
	Waits: []vm.Wait{{For: vm.AwaitsCoroutine}}, Name: "coroutine.wrap", Upvalues: 1,
})

func pushCoroutine(s *vm.State) vm.Slot { return pushLibrary(s, coroutineFunctions, 0) }

func coroutineCreate(s *vm.State) vm.Results {
	return one(s, s.Coroutines().NewCoroutine(s.Check(1, vm.TypeFunction)))
}

func coroutineResume(s *vm.State) vm.Results {
	return s.Coroutines().Resume(s.Check(1, vm.TypeThread), int(s.Top())-1)
}

func coroutineWrap(s *vm.State) vm.Results {
	coroutineCreate(s)
	return one(s, s.NewFunction(wrappedNative, 1))
}

func resumeWrapped(s *vm.State) vm.Results {
	co := s.Upvalue(1)
	if s.Type(co) != vm.TypeThread {
		raiseChangedUpvalue(s)
	}
	return s.Coroutines().Resume(co, int(s.Top()))
}

func raiseChangedUpvalue(s *vm.State) {
	s.Errorf("the upvalues of a library function have been changed")
}

func finishWrapped(s *vm.State) vm.Results {
	if s.Get(1) == vm.True {
		return above(s, 1)
	}
	if co := s.Upvalue(1); s.Type(co) == vm.TypeThread && s.Coroutines().StatusOf(co) == vm.Dead {
		if v, hasError := s.Coroutines().CloseCoroutine(co); hasError {
			s.Set(2, v)
		}
	}
	if v := s.Get(2); s.Gopher || s.IsString(v) && s.Text(v) == "not enough memory" {
		return s.Raise(v)
	}
	return raiseAt(s, s.Get(2), 1)
}

func coroutineClose(s *vm.State) vm.Results {
	co := s.Check(1, vm.TypeThread)
	if status := s.Coroutines().StatusOf(co); status != vm.Suspended && status != vm.Dead {
		s.Errorf("cannot close a %s coroutine", status)
	}
	v, hasError := s.Coroutines().CloseCoroutine(co)
	if !hasError {
		return one(s, vm.True)
	}
	s.Push(vm.False)
	s.Push(v)
	return 2
}

func coroutineStatus(s *vm.State) vm.Results {
	return one(s, s.Strings().New(s.Coroutines().StatusOf(s.Check(1, vm.TypeThread)).String()))
}

func coroutineIsyieldable(s *vm.State) vm.Results {
	co := s.Current()
	if s.Top() > 0 {
		co = s.Check(1, vm.TypeThread)
	}
	return one(s, vm.Bool(s.Coroutines().CanYield(co)))
}

func coroutineRunning(s *vm.State) vm.Results {
	isMain := s.Current() == s.Main()
	if s.Compat && isMain {
		return one(s, vm.Nil)
	}
	if s.Push(s.Current()); s.Compat {
		return 1
	}
	s.Push(vm.Bool(isMain))
	return 2
}
