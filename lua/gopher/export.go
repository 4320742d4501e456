package lua

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// export gives Go's value for one of the machine's. It never collects, and raises nothing.
func (m *machine) export(v vm.Value) LValue {
	switch s := m.vm; {
	case v.IsInt() && uint64(v.Int()) < uint64(len(smallNumbers)):
		return smallNumbers[v.Int()]
	case v.IsInt() || v.IsFloat():
		return m.box(numberIn(v))
	case v == vm.Nil:
		return LNil
	case v <= vm.True:
		return LBool(v == vm.True)
	case s.IsString(v):
		return m.exportString(v)
	}
	return m.exportObject(v)
}

func (m *machine) exportObject(v vm.Value) LValue {
	s := m.vm
	switch s.Type(v) {
	case vm.TypeTable:
		return m.exportTable(v)
	case vm.TypeNumber:
		n, _ := s.AsInt(v)
		return LNumber(n)
	case vm.TypeLightUserdata:
		return &LUserData{Value: v.Immediate(), Metatable: LNil}
	}
	proxy := m.goValueOf(v)
	if proxy == nil {
		proxy = m.newProxy(v)
	}
	switch proxy := proxy.(type) {
	case *LState:
		proxy.Dead = s.Coroutines().StatusOf(v) == vm.Dead
	case *LFunction:
		m.mayBePatched = m.mayBePatched || proxy.IsG && proxy.link != nil
	}
	return proxy
}

func (m *machine) newProxy(v vm.Value) LValue {
	switch m.vm.Type(v) {
	case vm.TypeFunction:
		return m.newFunctionProxy(v)
	case vm.TypeThread:
		co := m.main.newThread()
		own, hasOwn := m.ownContextOf(v)
		co.ctx, co.isOfLua = own.ctx, !hasOwn
		m.register(&co.link, co, v)
		co.Env = m.exportTable(m.vm.Coroutines().EnvironmentOf(v))
		return co
	}
	meta := m.vm.Metatable(v)
	value, env := m.keptFields(v)
	ud := &LUserData{Value: value, Metatable: LNil, link: new(link)}
	m.register(ud.link, ud, v)
	m.vm.Proxies().Veil(v)
	ud.Metatable, ud.Env = m.export(meta), m.exportTable(env)
	return ud
}

// exportTable makes the proxies of a chain of metatables too, of any length.
func (m *machine) exportTable(t vm.Value) *LTable {
	if tb, ok := m.proxyOf(t).(*LTable); ok {
		return tb
	}
	wasAdopting := m.isAdopting
	first := new(LTable)
	for tb := first; tb != nil; m.isAdopting = true { // so that none is shed before it has its field
		meta := m.vm.Metatable(t)
		m.register(&tb.link, tb, t)
		m.vm.Proxies().Veil(t)
		if meta == vm.Nil {
			tb.Metatable, tb = LNil, nil
		} else if known := m.proxyOf(meta); known != nil {
			tb.Metatable, tb = known, nil
		} else {
			next := new(LTable)
			tb.Metatable, tb, t = next, next, meta
		}
	}
	m.isAdopting = wasAdopting
	return first
}

// texts keeps a string that crosses often from being copied each time.
type texts struct {
	short     *[256]LValue // by hash; made once enough have crossed
	copied    int
	long      map[vm.Value]LValue // until the next collection, or the end of the outermost call
	longEpoch uint64
}

func (m *machine) exportString(str vm.Value) LValue {
	const copiesBeforeCache, leastShared = 64, 1024
	text := m.vm.Text(str)
	hash, isShort := m.vm.Proxies().HashOf(str)
	switch {
	case len(text) >= leastShared:
		return m.exportLong(str)
	case !isShort:
	case m.short != nil:
		cached := &m.short[uint8(hash)]
		if old, ok := (*cached).(LString); !ok || string(old) != text {
			*cached = LString(strings.Clone(text))
		}
		return *cached
	default:
		if m.copied++; m.copied == copiesBeforeCache {
			m.short = new([256]LValue)
		}
	}
	return LString(strings.Clone(text))
}

func (m *machine) exportLong(str vm.Value) LValue {
	if epoch := m.thread.Epoch(); m.long == nil || m.longEpoch != epoch {
		m.long, m.longEpoch = map[vm.Value]LValue{}, epoch
	}
	text := m.long[str]
	if text == nil {
		text = LString(strings.Clone(m.vm.Text(str)))
		m.long[str] = text
	}
	return text
}
