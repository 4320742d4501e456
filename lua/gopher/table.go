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
	Metatable LValue // LNil or a table

	link
	plain
	view             atomic.Pointer[view]
	stretch          atomic.Pointer[stretch]
	reads, readsAsOf uint32 // since the machine's last change, and the number of that

	home   *machine // that made it, and adopts it if it grows heavy in a Go function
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
func (tb *LTable) String() string   { return tb.describe(LTTable) }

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

// moveHome makes a script pay for what it has a Go function build. Outside any call the table is the host's own.
func (tb *LTable) moveHome() {
	m := tb.home
	if !m.closing.Load() && m.enter() {
		if m.mayShed = true; m.depth == 0 {
			tb.weight = 0
			m.leave()
			return
		} else if err := m.attempt(func() { m.value(tb) }); err != nil && err.isRefusal() {
			panic(err)
		}
	}
	tb.home = nil // any other fault shows if it enters Lua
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
	n := m.length(tb)
	m.leaveAfterRead(tb)
	return n
}

func (m *machine) length(tb *LTable) int {
	n := int(m.vm.Tables().RawLen(m.object(&tb.link)))
	if m.isBehind && m.waiting[tb.id] != nil {
		return max(n, m.waiting[tb.id].added.length())
	}
	return n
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
	} else if m.isBehind {
		return m.getBehind(tb, key)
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
	} else if m := tb.owner.Load(); m == nil {
		return tb.getInt(key)
	} else if n := tb.inStretch(m, key); n != nil {
		return n
	}
	m := tb.enterOwner()
	if m == nil {
		return tb.getInt(key)
	} else if m.isBehind {
		return m.getBehind(tb, LNumber(key))
	} else if st := m.readAhead(tb, key); st != nil {
		m.leaveAfterReads(tb, st.count)
		return numberAt(&st.numbers[0])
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
	} else if m.isBehind {
		return m.getBehind(tb, LString(key))
	}
	v := m.export(m.vm.Proxies().Field(m.object(&tb.link), key))
	m.leaveAfterRead(tb)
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
		m.store(tb, key, value, func() { m.set(tb, key, value) })
	} else if tb.setKey(key, stored(value)) {
		tb.gain(entryWeight, value)
	}
}

// May collect.
func (m *machine) set(tb *LTable, key, value LValue) {
	m.push(key)
	v := m.value(value)
	m.vm.Tables().RawSet(m.object(&tb.link), m.vm.Pop(), v)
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

// setInt leaves the machine.
func (m *machine) setInt(tb *LTable, key int, value LValue) {
	if v, ok := immediate(value); ok && !m.isBehind && m.vm.Tables().ReplaceListItem(m.object(&tb.link), int64(key), v) {
		m.leaveAfterReplace()
	} else if m.isBehind || !m.fits(func() {
		v := m.value(value)
		m.vm.Tables().RawSetInt(m.object(&tb.link), int64(key), v)
	}) {
		m.postpone(tb, LNumber(key), value)
	}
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
	if v := m.existing(value); v != vm.Nil && !m.isBehind && m.vm.Proxies().ReplaceField(m.object(&tb.link), key, v) {
		m.leaveAfterReplace()
	} else if m.isBehind || !m.fits(func() { m.setName(tb, key, value) }) {
		m.postpone(tb, LString(key), value)
	}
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
		m.setInt(tb, m.length(tb)+1, value)
		return
	}
	tb.setInt(tb.length()+1, value)
	tb.gain(itemWeight, value)
}

// Insert puts a value at a position, and moves the items from there up.
func (tb *LTable) Insert(i int, value LValue) {
	n := tb.Len()
	if i >= 1 && i <= n && tb.owner.Load() == nil && tb.topKey == 0 {
		tb.list = slices.Insert(tb.list, i-1, stored(value))
		tb.gain(itemWeight, value)
		return
	} else if i >= 1 && i <= n {
		tb.shift(n+1, i, -1)
	}
	tb.RawSetInt(i, value)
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
	if tb.owner.Load() == nil && tb.topKey == 0 {
		tb.list = slices.Delete(tb.list, pos-1, pos)
		tb.trim()
	} else {
		tb.shift(pos, n+1, 1)
	}
	return item
}

// shift gives each key from at up to end the item that is one step further.
func (tb *LTable) shift(at, end, step int) {
	if m := tb.open(); m != nil && (m.isBehind || !m.fits(func() {
		for tables := m.vm.Tables(); at != end; at += step {
			t := m.object(&tb.link)
			tables.RawSetInt(t, int64(at), tables.RawGetInt(t, int64(at+step)))
		}
	})) {
		m.leave()
	}
	for ; at != end; at += step {
		tb.RawSetInt(at, tb.RawGetInt(at+step))
	}
}
