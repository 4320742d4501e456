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

	link       *link      // nil for a function of the host's, and for a prototype's until it enters Lua
	knownEnv   *LTable    // what the heap has, while isWatched
	original   *LFunction // a copy of a library function whose GFunction Go has replaced
	seat       seat
	isWatched  bool
	isOfHost   bool  // Go made it
	builtin    int32 // the number of a library function that any state can have
	envUpvalue int64 // the number of the upvalue that holds its environment, or 0
}

func (fn *LFunction) Type() LValueType { return LTFunction }

func (fn *LFunction) String() string {
	if fn.link == nil || fn.link.id == 0 || fn.isOfHost {
		return fmt.Sprintf("function: %p", fn)
	}
	return fn.link.describe(LTFunction)
}

// Upvalue is a variable that a function has captured.
type Upvalue struct {
	value   LValue     // of a Go function's
	of      *LFunction // a Lua function
	number  int64      // among that one's
	waiting LValue     // a store that has not entered the heap
}

// UpvalueIndex gives the index at which a Go function finds its upvalue i, from 1.
func UpvalueIndex(i int) int { return GlobalsIndex - i }

// Value reads the variable.
func (uv *Upvalue) Value() LValue {
	if uv.of != nil {
		if m := uv.of.link.enterOwner(); m != nil {
			defer m.leave()
			if uv.waiting != nil {
				return uv.waiting
			}
			return m.export(m.vm.Debug().UpvalueOf(m.object(uv.of.link), uv.number))
		}
	}
	return orNil(uv.value)
}

// SetValue writes the variable.
func (uv *Upvalue) SetValue(value LValue) {
	if uv.of != nil {
		if m := uv.of.link.enterOwner(); m != nil {
			uv.setIn(m, value)
			return
		}
	}
	uv.value = value
}

// setIn leaves the machine.
func (uv *Upvalue) setIn(m *machine, value LValue) {
	set := func() {
		v := m.value(value)
		m.vm.Debug().SetUpvalueOf(m.object(uv.of.link), uv.number, v)
	}
	if uv.waiting == nil && m.fits(set) {
		return
	} else if uv.waiting == nil {
		m.isBehind, m.errands = true, append(m.errands, errand{func() { value = uv.waiting; set() }, func() { uv.waiting = nil }})
	}
	uv.waiting = orNil(value)
	m.leave()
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
	fn.link, fn.Env = &all.link, m.global.Global
	m.register(fn.link, fn, v)
	if !s.IsLuaFunction(v) {
		n, _ := s.Proxies().BuiltinOf(v)
		fn.IsG, fn.GFunction, fn.builtin = true, fn.callWithStack, int32(n)
		if len(m.patchable)+len(m.patched) < mostPatchable {
			m.patchable = append(m.patchable, patchable{fn, closureOf(&fn.GFunction)})
		}
		_, env := m.keptFields(v)
		fn.Env = m.exportTable(env)
		return fn
	}
	info := s.Debug().Describe(v)
	fn.envUpvalue = m.environmentUpvalue(v, info)
	fn.makeUpvalues(info.Upvalues - min(int(fn.envUpvalue), 1))
	for i, uv := range fn.Upvalues {
		if uv.of, uv.number = fn, int64(i+1); fn.envUpvalue > 0 && uv.number >= fn.envUpvalue {
			uv.number++
		}
	}
	fn.Proto = &all.FunctionProto
	fn.Proto.describe(info, len(fn.Upvalues))
	fn.Proto.origin = fn
	env := s.Proxies().KnownEnvironment(v, fn.envUpvalue)
	if fn.envUpvalue == 0 {
		_, env = m.keptFields(v)
	}
	if s.IsTable(env) {
		fn.isWatched = true // so that it is not shed before it has its field
		fn.Env, fn.isWatched = m.exportTable(env), false
	}
	m.watchEnv(fn)
	return fn
}

// environments spares the decoding of a function whose closures cross again and again.
type environments struct {
	envUpvalues map[vm.Value]int64 // by its code
	envEpoch    uint64
}

func (m *machine) environmentUpvalue(function vm.Value, info vm.FunctionInfo) int64 {
	s := m.vm.Proxies()
	if info.Line == 0 || info.Upvalues == 0 {
		return int64(min(info.Upvalues, 1))
	} else if m.envUpvalues == nil || m.envEpoch != m.thread.Epoch() {
		m.environments = environments{map[vm.Value]int64{}, m.thread.Epoch()}
	}
	n, ok := m.envUpvalues[s.CodeOf(function)]
	if !ok {
		n = s.EnvironmentUpvalue(function)
		m.envUpvalues[s.CodeOf(function)] = n
	}
	return n
}

// GetFEnv gives the environment of a function, a userdata or a coroutine, and otherwise LNil.
func (ls *LState) GetFEnv(obj LValue) LValue {
	if field := envField(obj); field != nil {
		return tableOrNil(*field)
	}
	return LNil
}

// SetFEnv sets the environment of a function, a userdata or a coroutine.
func (ls *LState) SetFEnv(obj LValue, env LValue) {
	tb, ok := env.(*LTable)
	if !ok {
		ls.RaiseError("cannot use %v as an environment", env.Type())
	}
	if fn, ok := obj.(*LFunction); ok && fn.link != nil {
		if m := fn.link.enterOwner(); m != nil && !m.fits(func() { m.settleEnv(fn) }) {
			m.leave()
		}
	}
	if field := envField(obj); field != nil {
		*field = tb
	}
}

// settleEnv comes before a change to a function's Env, which the closures that it has made must not see.
// May collect.
func (m *machine) settleEnv(fn *LFunction) {
	m.vm.Push(m.object(fn.link))
	m.vm.Debug().EnvironmentIn(m.vm.Top(), fn.envUpvalue)
	m.vm.Pop()
}
