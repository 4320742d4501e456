package lua

import (
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Next gives the pair after key, or the first for LNil. At the end it gives LNil twice.
func (tb *LTable) Next(key LValue) (LValue, LValue) {
	if v := tb.view.Load(); v != nil {
		if next, value, ok := v.next(key); ok {
			return next, value
		}
	}
	m := tb.open()
	if m == nil {
		return tb.next(key)
	}
	defer m.leaveAfterRead(tb)
	if !m.isBehind || m.waiting[tb.id] == nil {
		return m.next(tb, key)
	}
	b := m.waiting[tb.id]
	if t := m.object(&tb.link); b.added.find(key) >= 0 && m.vm.Tables().RawGet(t, m.keyIn(t, key)) == vm.Nil {
		return b.added.next(key)
	}
	next, value := m.next(tb, key)
	if isNil(next) {
		return b.added.next(LNil)
	} else if waiting := b.replaced.get(next); !isNil(waiting) {
		value = waiting
	}
	return next, value
}

func (m *machine) next(tb *LTable, key LValue) (LValue, LValue) {
	s, t := m.vm.Proxies(), m.object(&tb.link)
	k, v := vm.Nil, vm.Nil
	if after := m.keyIn(t, key); isNil(key) || s.HasPlaceFor(t, after) {
		k, v = s.Tables().Next(t, after)
	} else if text, ok := key.(LString); ok {
		k, v = s.NextAfterErased(t, string(text))
	}
	if s.HostOf(k) != nil { // should Go remove it, nothing else may keep its object
		m.release(m.traversed)
		m.traversed = m.thread.NewHandle(k, "")
	}
	return m.export(k), m.export(v)
}

// ForEach calls cb with each pair: the list in order, and then the other keys in the order of their arrival.
// cb may change the table. It sees each key that stays once, and none that it has removed.
func (tb *LTable) ForEach(cb func(LValue, LValue)) {
	if m := tb.open(); m != nil && m.isBehind {
		m.leave()
		for key, value := tb.Next(LNil); !isNil(key); key, value = tb.Next(key) {
			cb(key, value)
		}
		return
	} else if m != nil {
		m.forEach(tb, cb)
		return
	}
	items, entries := len(tb.list), tb.entries
	for i := 1; i <= items; i++ {
		if tb.owner.Load() != nil {
			visitIfThere(cb, integer(int64(i)), tb.RawGetInt(i))
		} else if i <= len(tb.list) && tb.list[i-1] != nil {
			cb(integer(int64(i)), tb.list[i-1])
		}
	}
	for i := range entries {
		if key := entries[i].luaKey(); i < len(tb.entries) && &tb.entries[0] == &entries[0] {
			visitIfThere(cb, key, entries[i].value)
		} else {
			visitIfThere(cb, key, tb.RawGet(key))
		}
	}
}

func visitIfThere(cb func(LValue, LValue), key, value LValue) {
	if !isNil(value) {
		cb(key, value)
	}
}

type pair struct{ key, value LValue }

// forEach takes a long list a batch at a time, and all other pairs at once, since a cursor does not outlast a
// new key. It reads a value again if anything may have changed since.
func (m *machine) forEach(tb *LTable, cb func(LValue, LValue)) {
	const batchSize = 32
	var batch [batchSize]pair
	s, t := m.vm, m.object(&tb.link)
	items := int64(0)
	if list, _ := s.Tables().PlainList(t); len(list) > batchSize {
		items = int64(len(list))
	}
	others := batch[:0]
	for k, v, i := s.Tables().Traverse(t, vm.Cursor(items)); k != vm.Nil; k, v, i = s.Tables().Traverse(t, i) {
		others = append(others, pair{m.export(k), m.export(v)})
	}
	version := m.watchChanges()
	m.leave()
	for first := int64(1); first <= items; first += batchSize {
		var values [batchSize]LValue
		n, asOf := min(batchSize, items-first+1), uint64(0)
		m := tb.open()
		if m != nil && m.isBehind {
			m.leave()
			m = nil
		} else if m != nil {
			for i := range n {
				values[i] = m.export(s.Tables().RawGet(m.object(&tb.link), raw.Int(first+i)))
			}
			asOf = m.watchChanges()
			m.leave()
		}
		for i, v := range values[:n] {
			if m == nil || m.version.Load() != asOf {
				v = tb.RawGetInt(int(first) + i)
			}
			if !isNil(v) {
				cb(integer(first+int64(i)), v)
			}
		}
	}
	for _, p := range others {
		if m.version.Load() != version {
			p.value = tb.RawGet(p.key)
		}
		visitIfThere(cb, p.key, p.value)
	}
}
