package lua

import (
	"fmt"

	"github.com/tenure/tenure/lua/internal/vm"
)

// LGFunction is a function written in Go. It finds its arguments on the stack, pushes its results, and
// returns their number.
type LGFunction func(*LState) int

// LFunction is a function.
type LFunction struct {
	IsG       bool // it is not written in Lua
	Env       *LTable
	Proto     *FunctionProto // if it is written in Lua
	GFunction LGFunction     // if it is not
	Upvalues  []*Upvalue

	link       *link // nil for a function of the host's, and for a prototype's until it enters Lua
	knownEnv   *LTable
	envUpvalue int64 // the number of the upvalue that holds its environment, or 0
}

func (fn *LFunction) Type() LValueType { return LTFunction }

func (fn *LFunction) String() string {
	if fn.link == nil {
		return fmt.Sprintf("function: %p", fn)
	}
	return fn.link.describe(LTFunction, fn)
}

// Upvalue is a variable that a function has captured.
type Upvalue struct {
	value  LValue     // of a Go function's
	of     *LFunction // a Lua function
	number int64      // among that one's
}

// UpvalueIndex gives the index at which a Go function finds its upvalue i, from 1.
func UpvalueIndex(i int) int { return GlobalsIndex - i }

// Value reads the variable.
func (uv *Upvalue) Value() LValue {
	if uv.of != nil {
		if m := uv.of.link.enterOwner(); m != nil {
			defer m.leave()
			return m.export(m.vm.Debug().UpvalueOf(m.object(uv.of.link), uv.number))
		}
	}
	return orNil(uv.value)
}

// SetValue writes the variable.
func (uv *Upvalue) SetValue(value LValue) {
	if uv.of != nil {
		if m := uv.of.link.enterOwner(); m != nil {
			m.change(func() {
				v := m.value(value)
				m.vm.Debug().SetUpvalueOf(m.object(uv.of.link), uv.number, v)
			})
			return
		}
	}
	uv.value = value
}

// Close does nothing, since no captured variable is ever on a stack.
func (uv *Upvalue) Close() {}

// IsClosed is true for the same reason.
func (uv *Upvalue) IsClosed() bool { return true }

// NewFunction makes a function of a Go function.
func (ls *LState) NewFunction(fn LGFunction) *LFunction {
	return &LFunction{IsG: true, Env: ls.environment(), GFunction: fn}
}

// NewClosure is NewFunction with upvalues.
func (ls *LState) NewClosure(fn LGFunction, upvalues ...LValue) *LFunction {
	closure := ls.NewFunction(fn)
	closure.makeUpvalues(len(upvalues))
	for i, v := range upvalues {
		closure.Upvalues[i].value = v
	}
	return closure
}

func (fn *LFunction) makeUpvalues(n int) {
	if n > 0 {
		all := make([]Upvalue, n)
		fn.Upvalues = make([]*Upvalue, n)
		for i := range all {
			fn.Upvalues[i] = &all[i]
		}
	}
}

func (m *machine) newFunctionProxy(v vm.Value) *LFunction {
	s := m.vm
	all := new(struct {
		LFunction
		link
		FunctionProto
	})
	fn := &all.LFunction
	fn.link, fn.Env, fn.knownEnv = &all.link, m.global.Global, m.global.Global
	m.register(fn.link, fn, v)
	if !s.IsLuaFunction(v) {
		fn.IsG, fn.GFunction = true, fn.callWithStack
		return fn
	}
	info := s.Debug().Describe(v)
	fn.envUpvalue = m.environmentUpvalue(v, int64(info.Upvalues))
	fn.makeUpvalues(info.Upvalues - min(int(fn.envUpvalue), 1))
	for i, uv := range fn.Upvalues {
		if uv.of, uv.number = fn, int64(i+1); fn.envUpvalue > 0 && uv.number >= fn.envUpvalue {
			uv.number++
		}
	}
	fn.Proto = &all.FunctionProto
	fn.Proto.describe(info, len(fn.Upvalues))
	fn.Proto.origin = fn
	return fn
}

// environmentUpvalue decodes the function only if the values of its upvalues leave a doubt.
func (m *machine) environmentUpvalue(function vm.Value, upvalues int64) int64 {
	tables, last := 0, int64(0)
	for n := int64(1); n <= upvalues; n++ {
		if m.vm.IsTable(m.vm.Debug().UpvalueOf(function, n)) {
			tables, last = tables+1, n
		}
	}
	if tables == 0 || tables == 1 && m.vm.Debug().UpvalueOf(function, last) == m.vm.Globals() {
		return last
	}
	return m.vm.Proxies().EnvironmentUpvalue(function)
}

// callWithStack is the GFunction of a library function.
func (fn *LFunction) callWithStack(L *LState) int {
	nargs := L.GetTop()
	L.Insert(fn, 1)
	L.Call(nargs, MultRet)
	return L.GetTop()
}

// GetFEnv gives the environment of a function, a userdata or a coroutine, and otherwise LNil.
func (ls *LState) GetFEnv(obj LValue) LValue {
	switch v := obj.(type) {
	case *LFunction:
		if !v.IsG && v.link != nil && !hasNewFields(v) && v.link.owner.Load() == ls.m && !ls.IsClosed() {
			ls.access(func() {
				v.Env, _ = ls.m.export(ls.m.vm.CallWith(held(ls.m.vm, ls.m.template.getfenv), ls.m.object(v.link))).(*LTable)
				v.knownEnv = v.Env
			})
		}
		return tableOrNil(v.Env)
	case *LUserData:
		return tableOrNil(v.Env)
	case *LState:
		return tableOrNil(v.Env)
	}
	return LNil
}

// SetFEnv sets the environment of a function, a userdata or a coroutine.
func (ls *LState) SetFEnv(obj LValue, env LValue) {
	tb, ok := env.(*LTable)
	if !ok {
		ls.RaiseError("cannot use %v as an environment", env.Type())
	}
	switch v := obj.(type) {
	case *LFunction:
		if v.Env = tb; !v.IsG && v.link != nil {
			ls.m.whileOpen(func() {
				ls.m.linked(v.link, LTFunction)
				ls.m.writeFields(v)
			})
		}
	case *LUserData:
		v.Env = tb
	case *LState:
		v.Env = tb
	}
}
