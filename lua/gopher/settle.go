package lua

import (
	"context"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
)

// A proxy is settled if its object can have its fields with no allocation. An object has a place for one table.
// Any other field, and a coroutine's context, is kept where setfenv keeps the environment of a function that has
// no _ENV.

// tableIn gives the table in the field that a proxy's object has a place for, or nil.
func tableIn(proxy LValue) *LTable {
	if field := metatableField(proxy); field != nil {
		return metatableIn(*field)
	} else if fn, ok := proxy.(*LFunction); ok && fn.envUpvalue == 0 {
		return nil
	}
	return *envField(proxy)
}

// keptValue is the Go value of what is kept for a userdata. Its user value is the Env.
type keptValue struct{ value any }

// keptFields gives the Value and the Env that a new proxy of an object starts with.
func (m *machine) keptFields(v vm.Value) (value any, env vm.Value) {
	value, env = m.vm.HostOf(v), stdlib.KeptEnvironment(m.vm, v)
	if kept, ok := m.vm.HostOf(env).(keptValue); ok {
		value = kept.value
		env, _ = m.vm.UserValue(env, 1)
	}
	if !m.vm.IsTable(env) {
		env = m.vm.Globals()
	}
	return value, env
}

// ownContext is the Go value of what is kept for a coroutine that does not take its resumer's context.
type ownContext struct{ ctx context.Context }

func (m *machine) ownContextOf(co vm.Value) (own ownContext, hasOwn bool) {
	own, hasOwn = m.vm.HostOf(stdlib.KeptEnvironment(m.vm, co)).(ownContext)
	return own, hasOwn
}

// May collect.
func (m *machine) keepContext(co *LState) {
	s, top := m.vm, m.vm.Top()
	s.Reserve(0)
	s.Push(s.NewUserdata(ownContext{co.ctx}, hostedCost, 0))
	s.Push(m.object(&co.link))
	stdlib.KeepEnvironment(s, top+2, top+1)
	s.SetTop(top)
}

// isCopy is == for values that may not be comparable. It may be false of equal ones that were boxed apart.
func isCopy(a, b any) bool {
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&a)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&b))
}

// hasKeptFields reports whether the heap has those for which the object has no place.
func (m *machine) hasKeptFields(l *link) bool {
	switch proxy := l.proxy.(type) {
	case *LUserData:
		value, env := m.keptFields(m.object(l))
		return isCopy(value, proxy.Value) && (proxy.Env == nil || env == m.known(proxy.Env))
	case *LFunction:
		if proxy.envUpvalue == 0 && proxy.Env != nil {
			_, env := m.keptFields(m.object(l))
			return env == m.known(proxy.Env)
		}
	case *LState:
		if !proxy.isOfLua && proxy != &m.main {
			own, hasOwn := m.ownContextOf(m.object(l))
			return hasOwn && isCopy(own.ctx, proxy.ctx)
		}
	}
	return true
}

func (m *machine) isSettled(l *link) bool {
	tb := tableIn(l.proxy)
	return (tb == nil || tb.owner.Load() == m) && m.hasKeptFields(l)
}

// May collect.
func (m *machine) settle(l *link) {
	s := m.vm
	if m.value(tableIn(l.proxy)); m.hasKeptFields(l) {
		return
	} else if co, ok := l.proxy.(*LState); ok {
		m.keepContext(co)
		return
	}
	top := s.Top()
	s.Push(m.object(l))
	m.push(*envField(l.proxy))
	if ud, ok := l.proxy.(*LUserData); ok {
		kept := s.NewUserdata(keptValue{ud.Value}, hostedCost, 1)
		s.SetUserValue(kept, 1, s.Pop())
		s.Push(kept)
	}
	stdlib.KeepEnvironment(s, top+1, top+2)
	s.SetTop(top)
}
