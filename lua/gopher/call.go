package lua

import (
	"github.com/tenure/tenure/lua/internal/vm"
)

// P describes a call for CallByParam.
type P struct {
	Fn      LValue
	NRet    int
	Protect bool
	Handler *LFunction
}

// Call calls the function below the top nargs values, and leaves nret results, or MultRet, in their place.
func (ls *LState) Call(nargs, nret int) {
	if err := ls.call(nargs, nret, keepTraceback); err != nil {
		ls.throw(err)
	}
}

// PCall is Call that returns any error, as an *ApiError. errfunc, which may be nil, is the message handler.
func (ls *LState) PCall(nargs, nret int, errfunc *LFunction) error {
	if errfunc == nil {
		return ls.call(nargs, nret, keepTraceback).orNone()
	}
	isHandled := false
	err := ls.call(nargs, nret, func(s *vm.State, v vm.Value) vm.Value {
		if isHandled { // the error is the handler's own
			return v
		}
		isHandled = true
		s.Push(v)
		handler := ls.m.value(errfunc)
		return s.CallWith(handler, s.Pop())
	})
	if err != nil && isHandled {
		err.Type, err.StackTrace = ApiErrorError, ""
	}
	return err.orNone()
}

// CallByParam pushes a function and its arguments, and calls it.
func (ls *LState) CallByParam(cp P, args ...LValue) error {
	ls.stack = append(append(ls.stack, cp.Fn), args...)
	if cp.Protect {
		return ls.PCall(len(args), cp.NRet, cp.Handler)
	}
	ls.Call(len(args), cp.NRet)
	return nil
}

// GPCall is PCall of a Go function with one argument.
func (ls *LState) GPCall(fn LGFunction, data LValue) error {
	return ls.CallByParam(P{Fn: ls.NewFunction(fn), NRet: MultRet, Protect: true}, data)
}

func (ls *LState) call(nargs, nret int, handler func(*vm.State, vm.Value) vm.Value) *ApiError {
	m, first := ls.m, len(ls.stack)-nargs-1
	if nargs < 0 || first < ls.base {
		ls.truncate(ls.base)
		return runError(" attempt to call a non-function object")
	}
	err := ls.run(handler, func() {
		top := m.vm.Top()
		m.pushAll(ls.stack[first:])
		ls.truncate(first)
		m.callPushed(nargs)
		ls.takeResults(top)
	})
	if err != nil {
		ls.truncate(min(first, len(ls.stack)))
	} else if nret >= 0 && len(ls.stack) != first+nret {
		ls.SetTop(first + nret - ls.base)
	}
	return err
}

// May collect.
func (m *machine) callPushed(nargs int) {
	m.mayBePatched = m.mayBePatched || m.depth == 0 && len(m.patchable) > 0
	m.beforeLua()
	m.checkEnding()
	m.vm.Call(nargs, vm.All)
	m.pace()
}

// takeResults moves the machine's values above a slot to the stack.
func (ls *LState) takeResults(top vm.Slot) {
	s := ls.m.vm
	for _, v := range s.Slots()[top:] {
		ls.stack = append(ls.stack, ls.m.export(v))
	}
	s.SetTop(top)
}

// goFunctionNative runs the *LFunction that is its Go value.
var goFunctionNative *vm.Native

func init() {
	goFunctionNative = vm.Builtin(vm.Native{
		Call:   func(s *vm.State) vm.Results { return machineOf(s).callGo(s.Proxies().RunningHost().(*LFunction)) },
		Resume: resumeGo,
		Title:  goTitle{},
	})
}

type goTitle struct{}

func (goTitle) Title(host any) string {
	if fn, ok := host.(*LFunction); ok && fn.GFunction != nil {
		return vm.GoName(fn.GFunction)
	}
	return "?"
}

func resumeGo(s *vm.State) vm.Results { return vm.Results(s.Top()) }

// builtin makes a library function of one that uses the API.
func builtin(body LGFunction) *vm.Native {
	fn := &LFunction{IsG: true, GFunction: body}
	return vm.Builtin(vm.Native{Title: vm.Title(vm.GoName(body)), Call: func(s *vm.State) vm.Results { return machineOf(s).callGo(fn) }})
}

// running gives the state that a Go function is to see. A call on a coroutine that is not resumed runs on its
// caller's stack in the machine, and on its own in Go.
func (m *machine) running() *LState {
	if m.vm.Proxies().Level() == m.callerLevel {
		return m.caller
	}
	ls := m.export(m.vm.Current()).(*LState)
	if ls.isOfLua {
		ls.ctx = m.caller.ctx
	}
	return ls
}

// goFrame is what a Go function's call hides of its state.
type goFrame struct {
	top, base int
	function  *LFunction
	current   *LState
}

// returnTo ends a Go function's call, and lends its part of the stack.
func (ls *LState) returnTo(outer *goFrame) []LValue {
	top := min(outer.top, len(ls.stack)) // less only if a stranded call has had the same state
	values := ls.stack[top:]
	ls.stack, ls.base, ls.function, ls.m.global.CurrentThread = ls.stack[:top], outer.base, outer.function, outer.current
	return values
}

// callGo is the body of a native function. May collect.
func (m *machine) callGo(fn *LFunction) vm.Results {
	s := m.vm
	if s.Collector().InFinalizer() { // gopher-lua runs none, and the host's code is not ready for one
		return 0
	}
	ls := m.running()
	outer := goFrame{len(ls.stack), ls.base, ls.function, m.global.CurrentThread}
	ls.base, ls.function, m.global.CurrentThread = outer.top, fn, ls
	ls.takeResults(0)
	if m.env.HasOutput() {
		m.flush()
	}
	n, err := m.callOut(ls, fn, &outer)
	values := ls.returnTo(&outer)
	m.checkEnding()
	switch {
	case err != nil:
		clear(values)
		return m.raise(err)
	case n < 0 || n > len(values):
		for range n - len(values) {
			m.pushAll([]LValue{LNil})
		}
		m.pushAll(values)
	case n < vm.NativeSlots/2:
		for _, v := range values[len(values)-n:] {
			m.push(v)
		}
	default:
		m.pushAll(values[len(values)-n:])
	}
	clear(values)
	if m.beforeLua(); n < 0 {
		return s.Coroutines().Yield(len(values))
	}
	return vm.Results(n)
}

// May collect.
func (m *machine) raise(err *ApiError) vm.Results {
	m.push(err.Object)
	m.beforeLua()
	m.raised = err
	return m.vm.Raise(m.vm.Pop())
}

// callOut runs the host's code, with the machine left, and gives its error or its panic. May collect.
func (m *machine) callOut(ls *LState, fn *LFunction, outer *goFrame) (n int, err *ApiError) {
	m.depth++
	depth, returned := m.depth, false
	m.leave()
	defer func() {
		if returned {
			return
		} else if panicked := recover(); panicked != nil {
			err = ls.errorForPanic(panicked)
			m.comeBack(ls, outer, depth)
		} else { // a runtime.Goexit, as from a test's Skip
			m.reenter()
			m.beginStranding(ls, outer, depth, errExited)
		}
	}()
	n = fn.GFunction(ls)
	returned = true
	m.comeBack(ls, outer, depth)
	return n, nil
}

// comeBack follows a Go function.
func (m *machine) comeBack(ls *LState, outer *goFrame, depth int) {
	if m.reenter(); m.depth > depth {
		if cause := m.awaitTurn(ls, depth); cause != nil {
			m.beginStranding(ls, outer, depth, cause)
			panic(m.stranding)
		}
	}
	m.depth--
	if m.mayChange(); m.vm.IsHeapClosed() {
		m.vm.Abort(errClosed)
	}
}

func (m *machine) reenter() {
	if !m.thread.TryLockAndUnpark() {
		m.lock()
		m.unpark()
	} else if !m.vm.IsHeapClosed() {
		m.vm.Follow()
	}
}
