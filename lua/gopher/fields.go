package lua

import (
	"slices"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Go can assign to a value's Metatable, or to a function's Env, and nothing tells the state.
//
// Rule the-field-is-the-truth: a script's change goes to the field at once. The object is either veiled, so
// that the machine asks for the field when it needs it (vm/veil.go), or under watch: then the field is
// compared with the heap's copy each time that Go hands over to Lua. A watch is short, and starts with the
// machine's question.

const (
	// watchLength is how many handovers the watches last. That many comparisons cost about one question.
	watchLength = 32
	// mostWatched is how many may be compared at each.
	mostWatched = 64
)

type fields struct {
	metatables []metatableWatch
	functions  []*LFunction // each has isWatched
	handovers  int          // since the watches last ended
}

type metatableWatch struct {
	of    LValue
	field *LValue
	known *LTable
}

func metatableIn(field LValue) *LTable {
	meta, _ := field.(*LTable)
	return meta
}

// metatableField gives nil for a value that has none.
func metatableField(lv LValue) *LValue {
	switch v := lv.(type) {
	case *LTable:
		return &v.Metatable
	case *LUserData:
		return &v.Metatable
	}
	return nil
}

// beforeLua comes after the values for a script have crossed. May collect.
func (m *machine) beforeLua() {
	if m.pace(); len(m.metatables)+len(m.functions) > 0 {
		m.compareFields()
	}
	if m.mayBePatched {
		m.applyPatches()
	}
}

// May collect.
func (m *machine) compareFields() {
	m.handovers++
	isOver := m.handovers > watchLength || len(m.metatables)+len(m.functions) > mostWatched
	for i := range m.metatables {
		w := &m.metatables[i]
		isOver = isOver || metatableIn(*w.field) != w.known
	}
	for _, fn := range m.functions {
		isOver = isOver || fn.Env != fn.knownEnv
	}
	if isOver {
		m.endWatches()
	}
}

// May collect.
func (m *machine) endWatches() {
	m.handovers = 0
	m.veilMetatables()
	for last := len(m.functions) - 1; last >= 0; last = len(m.functions) - 1 {
		fn := m.functions[last]
		env := m.vm.Proxies().KnownEnvironment(m.object(fn.link), fn.envUpvalue)
		m.vm.Proxies().VeilEnvironment(m.object(fn.link), fn.envUpvalue, env)
		fn.isWatched, fn.knownEnv, m.functions = false, nil, slices.Delete(m.functions, last, last+1)
	}
}

func (m *machine) veilMetatables() {
	for _, w := range m.metatables {
		if object := m.existing(w.of); object != vm.Nil {
			m.vm.Proxies().Veil(object)
		}
	}
	m.metatables = slices.Delete(m.metatables, 0, len(m.metatables))
}

// watchEnv is for a function whose Env is what the heap has.
func (m *machine) watchEnv(fn *LFunction) {
	if fn.knownEnv = fn.Env; fn.envUpvalue > 0 && !fn.isWatched {
		fn.isWatched, m.functions = true, append(m.functions, fn)
	}
}

// known gives the object of a table that may be nil, or that may not be the machine's. It is nil then.
func (m *machine) known(tb *LTable) vm.Value {
	if tb == nil || tb.owner.Load() != m {
		return vm.Nil
	}
	return m.object(&tb.link)
}

// goValueOf gives nil for an object that has neither a Go value nor a proxy.
func (m *machine) goValueOf(v vm.Value) LValue {
	if hosted, ok := m.vm.Proxies().HostOf(v).(LValue); ok {
		return hosted
	}
	return m.proxyOf(v)
}

// keeper is the machine, as a vm.Keeper.
type keeper machine

func (k *keeper) MetatableOf(obj vm.Value) vm.Value {
	m := (*machine)(k)
	if field := metatableField(m.goValueOf(obj)); field != nil {
		return m.known(metatableIn(*field))
	}
	return m.vm.Metatable(obj) // forget has put it back
}

func (k *keeper) Unveil(obj vm.Value) {
	m := (*machine)(k)
	lv := m.goValueOf(obj)
	field := metatableField(lv)
	if field == nil {
		return
	}
	meta := metatableIn(*field)
	object := m.known(meta)
	if meta != nil && object == vm.Nil {
		root := m.thread.PushRoot(obj)
		object = m.value(meta)
		obj = m.thread.Root(root)
		m.thread.TruncateRoots(root)
	}
	if len(m.metatables) >= mostYoung {
		m.veilMetatables()
	}
	m.vm.Proxies().ApplyMetatable(obj, object)
	m.metatables = append(m.metatables, metatableWatch{lv, field, meta})
}

func (k *keeper) NoteMetatable(obj, meta vm.Value) {
	m := (*machine)(k)
	if field := metatableField(m.goValueOf(obj)); field != nil {
		*field = m.export(meta)
		m.vm.Proxies().Veil(obj)
	}
}

// envField gives nil for a value that has none.
func envField(lv LValue) **LTable {
	switch v := lv.(type) {
	case *LFunction:
		return &v.Env
	case *LUserData:
		return &v.Env
	case *LState:
		return &v.Env
	}
	return nil
}

// envHolder is goValueOf that makes a proxy for a userdata, whose object has no place for an environment.
func (m *machine) envHolder(v vm.Value) LValue {
	if m.vm.Type(v) == vm.TypeUserdata {
		return m.exportObject(v)
	}
	return m.goValueOf(v)
}

func (k *keeper) EnvironmentOf(v vm.Value) vm.Value {
	m := (*machine)(k)
	lv := m.envHolder(v)
	field := envField(lv)
	if field == nil || *field == nil {
		return vm.Nil
	}
	env := m.value(*field)
	if fn, ok := lv.(*LFunction); ok {
		m.watchEnv(fn)
	}
	return env
}

func (k *keeper) NoteEnvironment(v, environment vm.Value) {
	m := (*machine)(k)
	lv := m.envHolder(v)
	if field := envField(lv); field != nil {
		*field = m.exportTable(environment)
	}
	if fn, ok := lv.(*LFunction); ok {
		m.watchEnv(fn)
	}
}

func (k *keeper) Describe(v vm.Value) string {
	m := (*machine)(k)
	if lv := m.goValueOf(v); lv != nil {
		return lv.String()
	}
	kind := [...]LValueType{vm.TypeTable: LTTable, vm.TypeFunction: LTFunction, vm.TypeThread: LTThread, vm.TypeUserdata: LTUserData}[m.vm.Type(v)]
	return describe(kind, m.number, m.thread.KeyIdentity(v.Ref()))
}
