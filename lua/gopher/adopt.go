package lua

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// immediate gives the machine's value for one that is no object.
func immediate(lv LValue) (vm.Value, bool) {
	switch v := lv.(type) {
	case LNumber:
		if n := int64(v); LNumber(n) == v && raw.FitsInt(n) && (n != 0 || !math.Signbit(float64(v))) {
			return raw.Int(n), true
		}
		return vm.Float(float64(v)), true
	case LBool:
		return vm.Bool(bool(v)), true
	}
	return vm.Nil, isNil(lv)
}

// value gives the machine's value for one of Go's. May collect.
func (m *machine) value(lv LValue) vm.Value {
	switch v := lv.(type) {
	case LString:
		return m.vm.Strings().New(string(v))
	case *LTable:
		if v == nil {
			return vm.Nil
		} else if v.owner.Load() != m {
			m.adopt(v)
		}
		return m.object(&v.link)
	case *LFunction:
		return m.functionValue(v)
	case *LUserData:
		return m.userdataValue(v)
	case LChannel:
		return m.channelValue(v)
	case *LState:
		return m.threadValue(v)
	}
	v, ok := immediate(lv)
	if !ok {
		m.fail("a %T cannot enter Lua: put it in an LUserData", lv)
	}
	return v
}

// push needs room for one value. May collect.
func (m *machine) push(lv LValue) { m.vm.Push(m.value(lv)) }

// pushAll leaves room for a few more. May collect.
func (m *machine) pushAll(values []LValue) {
	if !m.vm.Reserve(len(values)) {
		m.fail("stack overflow")
	}
	for _, v := range values {
		if !m.vm.HasRoom() {
			m.vm.Reserve(0) // a collection has taken it back
		}
		m.push(v)
	}
	m.vm.Reserve(0)
}

func (m *machine) fail(format string, args ...any) {
	m.vm.Throw(m.vm.Strings().New(m.vm.Debug().Blame(0) + fmt.Sprintf(format, args...)))
}

// keyIn is value for a key, that gives nil where the table cannot have it. It never collects.
func (m *machine) keyIn(t vm.Value, key LValue) vm.Value {
	if text, ok := key.(LString); ok {
		return m.vm.Proxies().KeyIn(t, string(text))
	}
	return m.existing(key)
}

// existing is value that gives nil for a long string, and if the machine has no object for the key.
func (m *machine) existing(key LValue) vm.Value {
	if l := linkOf(key); l != nil {
		if l.owner.Load() != m {
			return vm.Nil
		}
		return m.object(l)
	} else if v, ok := immediate(key); ok {
		return v
	} else if text, ok := key.(LString); ok {
		return m.vm.Proxies().FindString(string(text))
	}
	return m.findHosted(key)
}

// linkOf gives nil for a value that is not, and cannot become, a proxy.
func linkOf(lv LValue) *link {
	switch v := lv.(type) {
	case *LTable:
		if v != nil {
			return &v.link
		}
	case *LState:
		if v != nil {
			return &v.link
		}
	case *LFunction:
		if v != nil {
			return v.link
		}
	case *LUserData:
		if v != nil {
			return v.link
		}
	}
	return nil
}

// linked gives the object of a proxy that cannot move to another state.
func (m *machine) linked(l *link, kind LValueType) vm.Value {
	if l.owner.Load() != m {
		m.fail("a %v of one state cannot enter another", kind)
	}
	return m.object(l)
}

// adoption is the state of adopt.
type adoption struct {
	adopted    []*LTable // they have objects, and keep their plain data until all are filled
	isAdopting bool
}

// adopt moves a plain table, and those that it reaches, to the heap: all of them, or none. May collect.
func (m *machine) adopt(tb *LTable) {
	if m.isAdopting {
		m.claim(tb)
		return
	}
	m.shedIfDue()
	isFilled := false
	m.isAdopting = true
	defer func() { m.endAdoption(isFilled) }()
	m.vm.Reserve(0)
	m.claim(tb)
	for i := 0; i < len(m.adopted); i++ {
		m.fill(m.adopted[i])
	}
	isFilled = true
}

func (m *machine) endAdoption(isFilled bool) {
	for _, tb := range m.adopted {
		if isFilled {
			tb.plain, tb.home = plain{}, nil
			continue
		} else if !m.vm.IsHeapClosed() {
			m.release(tb.handle)
		}
		m.strong.remove(&tb.link)
		tb.handle, tb.id = raw.Handle{}, 0
		tb.owner.Store(nil)
	}
	if !isFilled {
		m.young = slices.DeleteFunc(m.young, func(l *link) bool { return l.owner.Load() != m })
	}
	if clear(m.adopted); cap(m.adopted) > mostYoung {
		m.adopted = nil
	}
	m.adopted, m.isAdopting = m.adopted[:0], false
}

// claim gives a table an empty object. May collect.
func (m *machine) claim(tb *LTable) {
	if other := tb.owner.Load(); other != nil && other.closing.Load() {
		other.releaseTables()
	}
	if !tb.owner.CompareAndSwap(nil, m) {
		m.fail("a table cannot be in two states at once: give each its own copy, or close the first")
	}
	tb.handle, tb.id, m.adopted = raw.Handle{}, 0, append(m.adopted, tb)
	tables, entries := m.vm.Tables(), len(tb.entries)-int(tb.removed)
	if len(tb.list) > 0 || entries == 0 || hasEvents(tb.entries) {
		m.tie(&tb.link, tb, tables.New(len(tb.list), entries))
	} else {
		m.tie(&tb.link, tb, tables.NewDictionary(entries))
	}
	m.vm.Proxies().Veil(m.object(&tb.link))
}

// hasEvents tells a metatable, which is worth a shape.
func hasEvents(entries []entry) bool {
	return slices.ContainsFunc(entries[:min(len(entries), mostScanned)], func(e entry) bool { return strings.HasPrefix(e.name, "__") })
}

// May collect.
func (m *machine) fill(tb *LTable) {
	s, tables, areNames := m.vm, m.vm.Tables(), hasEvents(tb.entries)
	for i, item := range tb.list {
		if item != nil {
			v := m.value(item)
			tables.RawSetInt(m.object(&tb.link), int64(i+1), v)
		}
	}
	for i := range tb.entries {
		switch e := &tb.entries[i]; {
		case e.value == nil:
		case e.key != nil:
			m.push(e.value)
			key := m.value(e.key)
			tables.RawSet(m.object(&tb.link), key, s.Pop())
		case areNames:
			v := m.value(e.value)
			tables.RawSetField(m.object(&tb.link), e.name, v)
		default:
			m.push(e.value)
			key := s.Strings().New(e.name)
			tables.RawSet(m.object(&tb.link), key, s.Pop())
		}
	}
	if meta := metatableIn(tb.Metatable); meta != nil {
		m.value(meta)
	}
}
