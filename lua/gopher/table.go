package lua

import (
	"slices"
	"sync/atomic"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/vm"
)

// LTable is a table. The zero LTable is an empty one. Once it has entered a state it belongs to that, until
// the state is closed.
type LTable struct {
	// Metatable is LNil or a table. It and the state's agree whenever the table has just crossed between Go and Lua.
	Metatable LValue

	link
	knownMetatable *LTable
	plain
	view             atomic.Pointer[view]
	reads, readsAsOf uint32 // since the machine's last change, and the number of that

	home   *machine // that made it, and adopts it if it grows heavy
	weight int      // about the bytes of its plain data, and of the plain tables that were put in it
}

// The weights of plain data.
const (
	itemWeight  = 32
	entryWeight = 96
	tableWeight = 192
	heavy       = int(256 * tenure.KiB)
)

func (tb *LTable) Type() LValueType { return LTTable }
func (tb *LTable) String() string   { return tb.describe(LTTable, tb) }

// open enters the machine that has the table, or gives nil if the table is plain.
func (tb *LTable) open() *machine {
	if tb.owner.Load() == nil {
		return nil
	}
	return tb.enterOwner()
}

// gain counts what has been put in a plain table.
func (tb *LTable) gain(weight int, v LValue) {
	switch v := v.(type) {
	case LString:
		weight += len(v)
	case *LTable:
		if v.owner.Load() == nil {
			weight += tableWeight + v.weight
		}
	}
	if tb.weight = min(tb.weight+weight, heavy); tb.weight == heavy && tb.home != nil {
		tb.moveHome()
	}
}

// moveHome tries once. A table that does not fit stays whole, and is refused again when it enters Lua.
func (tb *LTable) moveHome() {
	m := tb.home
	if tb.home = nil; !m.closing.Load() && m.enter() {
		m.write(tb, func() { m.value(tb) })
	}
}

// Len gives the highest whole key below MaxArrayIndex, whatever holes come before it, or 0.
func (tb *LTable) Len() int {
	if v := tb.view.Load(); v != nil {
		return v.length()
	}
	m := tb.open()
	if m == nil {
		return tb.length()
	}
	n := m.vm.Tables().RawLen(m.object(&tb.link))
	m.leaveAfterRead(tb)
	return int(n)
}

// MaxN is Len.
func (tb *LTable) MaxN() int { return tb.Len() }

// RawGet reads any key, without metamethods.
func (tb *LTable) RawGet(key LValue) LValue {
	if name, ok := key.(LString); ok {
		return tb.RawGetString(string(name))
	} else if v := tb.view.Load(); v != nil {
		return v.get(key)
	}
	m := tb.open()
	if m == nil {
		return tb.get(key)
	}
	v := m.export(m.vm.Tables().RawGet(m.object(&tb.link), m.existing(key)))
	m.leaveAfterRead(tb)
	return v
}

// RawGetH is RawGet.
func (tb *LTable) RawGetH(key LValue) LValue { return tb.RawGet(key) }

// RawGetInt is RawGet for an integer.
func (tb *LTable) RawGetInt(key int) LValue {
	if v := tb.view.Load(); v != nil && uint(key-1) < uint(len(v.list)) {
		return v.list[key-1]
	}
	return tb.findInt(key)
}

func (tb *LTable) findInt(key int) LValue {
	if v := tb.view.Load(); v != nil {
		return v.getInt(key)
	}
	m := tb.open()
	if m == nil {
		return tb.getInt(key)
	}
	v := m.export(m.vm.Tables().RawGetInt(m.object(&tb.link), int64(key)))
	m.leaveAfterRead(tb)
	return v
}

// RawGetString is RawGet for a string.
func (tb *LTable) RawGetString(key string) LValue {
	if v := tb.view.Load(); v != nil {
		return v.valueAt(v.findName(key))
	}
	m := tb.open()
	if m == nil {
		return tb.valueAt(tb.findName(key))
	}
	name, isShort := m.vm.Proxies().FindString(key)
	if !isShort {
		return m.getLong(tb, key)
	}
	v := m.export(m.vm.Tables().RawGet(m.object(&tb.link), name))
	m.leaveAfterRead(tb)
	return v
}

func (m *machine) getLong(tb *LTable, key string) LValue {
	v := LNil
	m.change(func() {
		name := m.vm.Strings().New(key)
		v = m.export(m.vm.Tables().RawGet(m.object(&tb.link), name))
	})
	return v
}

// RawSet writes any key, without metamethods.
func (tb *LTable) RawSet(key, value LValue) {
	if name, ok := key.(LString); ok {
		tb.RawSetString(string(name), value)
	} else if n, ok := listIndex(key); ok {
		tb.RawSetInt(n, value)
	} else if isNil(key) || key != key { // NaN
		return // no script could read it
	} else if m := tb.open(); m != nil {
		m.write(value, func() {
			m.push(key)
			v := m.value(value)
			m.vm.Tables().RawSet(m.object(&tb.link), m.vm.Pop(), v)
		})
	} else if tb.setKey(key, stored(value)) {
		tb.gain(entryWeight, value)
	}
}

// RawSetH is RawSet.
func (tb *LTable) RawSetH(key, value LValue) { tb.RawSet(key, value) }

// RawSetInt is RawSet for an integer.
func (tb *LTable) RawSetInt(key int, value LValue) {
	if m := tb.open(); m != nil {
		m.setInt(tb, key, value)
	} else if items, entries := len(tb.list), len(tb.entries); key < 1 || key >= MaxArrayIndex {
		if tb.setKey(LNumber(key), stored(value)) {
			tb.gain(entryWeight, value)
		}
	} else if tb.setInt(key, stored(value)); len(tb.list) > items || len(tb.entries) > entries {
		tb.gain(max(len(tb.list)-items, 0)*itemWeight+max(len(tb.entries)-entries, 0)*entryWeight, value)
	}
}

func (m *machine) setInt(tb *LTable, key int, value LValue) {
	if v, ok := immediate(value); ok && v != vm.Nil && m.vm.Tables().ReplaceListItem(m.object(&tb.link), int64(key), v) {
		m.mayChange()
		m.leave()
		return
	}
	m.write(value, func() {
		v := m.value(value)
		m.vm.Tables().RawSetInt(m.object(&tb.link), int64(key), v)
	})
}

// RawSetString is RawSet for a string.
func (tb *LTable) RawSetString(key string, value LValue) {
	if m := tb.open(); m != nil {
		m.setNameAndLeave(tb, key, value)
	} else if tb.setName(key, stored(value)) {
		tb.gain(entryWeight+len(key), value)
	}
}

func (m *machine) setNameAndLeave(tb *LTable, key string, value LValue) {
	v, _ := immediate(value)
	if text, ok := value.(LString); ok {
		v, _ = m.vm.Proxies().FindString(string(text))
	}
	if v != vm.Nil && m.vm.Proxies().ReplaceField(m.object(&tb.link), key, v) {
		m.mayChange()
		m.leave()
		return
	}
	m.write(value, func() { m.setName(tb, key, value) })
}

// setName takes the key of a function for a name, which may start a shape, and any other for data. May collect.
func (m *machine) setName(tb *LTable, key string, value LValue) {
	s := m.vm
	if _, isMethod := value.(*LFunction); isMethod || tb == m.global.Global {
		v := m.value(value)
		s.Tables().RawSetField(m.object(&tb.link), key, v)
		return
	}
	m.push(value)
	name := s.Strings().New(key)
	s.Tables().RawSet(m.object(&tb.link), name, s.Pop())
}

// Append puts a value that is not nil after the last item.
func (tb *LTable) Append(value LValue) {
	if isNil(value) {
		return
	} else if m := tb.open(); m != nil {
		m.write(value, func() {
			v, t := m.value(value), m.object(&tb.link)
			m.vm.Tables().RawSetInt(t, m.vm.Tables().RawLen(t)+1, v)
		})
		return
	}
	tb.setInt(tb.length()+1, value)
	tb.gain(itemWeight, value)
}

// Insert puts a value at a position, and moves the items from there up.
func (tb *LTable) Insert(i int, value LValue) {
	if n := tb.Len(); i < 1 || i > n {
		tb.RawSetInt(i, value)
	} else if m := tb.open(); m != nil {
		m.write(value, func() {
			m.push(value)
			for at := int64(n); at >= int64(i); at-- {
				m.moveItem(tb, at, at+1)
			}
			m.vm.Tables().RawSetInt(m.object(&tb.link), int64(i), m.vm.Pop())
		})
	} else if tb.topKey > 0 {
		for at := n; at >= i; at-- {
			tb.RawSetInt(at+1, tb.RawGetInt(at))
		}
		tb.RawSetInt(i, value)
	} else {
		tb.list = slices.Insert(tb.list, i-1, stored(value))
		tb.gain(itemWeight, value)
	}
}

// Remove takes out the item at a position, or the last for one below 1, and moves those above it down.
func (tb *LTable) Remove(pos int) LValue {
	n := tb.Len()
	if pos > n || n == 0 {
		return LNil
	} else if pos < 1 {
		pos = n
	}
	item := tb.RawGetInt(pos)
	if m := tb.open(); m != nil {
		m.change(func() {
			for at := int64(pos); at <= int64(n); at++ {
				m.moveItem(tb, at+1, at)
			}
		})
	} else if tb.topKey > 0 {
		for at := pos; at <= n; at++ {
			tb.RawSetInt(at, tb.RawGetInt(at+1))
		}
	} else {
		tb.list = slices.Delete(tb.list, pos-1, pos)
		tb.trim()
	}
	return item
}

// May collect.
func (m *machine) moveItem(tb *LTable, from, to int64) {
	t := m.object(&tb.link)
	m.vm.Tables().RawSetInt(t, to, m.vm.Tables().RawGetInt(t, from))
}
