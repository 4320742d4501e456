package lua

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// export gives Go's value for one of the machine's. It never collects, and raises nothing.
func (m *machine) export(v vm.Value) LValue {
	switch s := m.vm; {
	case v.IsInt():
		return integer(v.Int())
	case v.IsFloat():
		return LNumber(v.Float())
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
	proxy, isHosted := s.Proxies().HostOf(v).(LValue)
	if !isHosted {
		if proxy = m.proxyOf(v); proxy == nil {
			proxy = m.newProxy(v)
		}
	}
	m.readFields(proxy, v)
	m.note(proxy)
	return proxy
}

func (m *machine) newProxy(v vm.Value) LValue {
	switch m.vm.Type(v) {
	case vm.TypeFunction:
		return m.newFunctionProxy(v)
	case vm.TypeThread:
		co := m.main.newThread()
		co.isOfLua = true
		m.register(&co.link, co, v)
		return co
	}
	ud := &LUserData{Value: m.vm.HostOf(v), Env: m.global.Global, Metatable: LNil, hasCrossed: true, link: new(link)}
	m.register(ud.link, ud, v)
	return ud
}

// exportTable brings the Metatable up to date too, along a chain of any length.
func (m *machine) exportTable(t vm.Value) *LTable {
	first := m.tableProxy(t)
	m.note(first)
	for tb := first; !tb.hasNewMetatable(); {
		meta := (*LTable)(nil)
		if t = m.vm.Metatable(t); t != vm.Nil {
			meta = m.tableProxy(t)
		}
		if meta == tb.knownMetatable {
			break
		} else if tb.Metatable, tb.knownMetatable = tableOrNil(meta), meta; meta == nil {
			break
		}
		tb = meta
	}
	return first
}

func (m *machine) tableProxy(t vm.Value) *LTable {
	tb, ok := m.proxyOf(t).(*LTable)
	if !ok {
		tb = &LTable{Metatable: LNil}
		m.register(&tb.link, tb, t)
	}
	return tb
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
