package lua

import "github.com/tenure/tenure/lua/internal/vm"

// Outside any Go function nothing could catch the error of a store that passes the limit.
//
// Rule no-store-is-lost: such a store waits in Go, where reads find it, and so do those after it, since each
// refusal costs a collection of the whole heap. No script runs until they have all entered the heap: each call
// tries again, and gives the memory error if they still do not fit.

// backlog is the stores that wait for one table. It does not keep the table alive.
type backlog struct {
	replaced plain // the heap has these keys, with true for their values
	added    plain
}

// backlogs is a machine's part in that.
type backlogs struct {
	isBehind bool
	waiting  map[identity]*backlog
	errands  []errand // the other changes, in order
}

// errand is a change, and what follows once it waits no more.
type errand struct{ change, end func() }

// part gives the entries that may have a key.
func (b *backlog) part(isInHeap bool) *plain {
	if isInHeap {
		return &b.replaced
	}
	return &b.added
}

// put keeps all keys in the entries, where each has its place for a traversal.
func (p *plain) put(key, value LValue) {
	if name, ok := key.(LString); ok {
		p.setName(string(name), stored(value))
	} else {
		p.setKey(key, stored(value))
	}
}

// fits runs a change, and reports false if that must wait. It leaves the machine, unless it reports that.
func (m *machine) fits(body func()) bool {
	m.mayChange()
	m.mayShed = true
	failure := m.vm.TryAsHost(nil, body)
	if failure == nil {
		m.leave()
		return true
	}
	err := m.errorFor(failure)
	if m.depth > 0 || !err.isRefusal() {
		m.leave()
		panic(err)
	}
	return false
}

// change makes one that is not a store in a table, and leaves the machine.
func (m *machine) change(body func()) {
	if len(m.errands) > 0 || !m.fits(body) {
		m.isBehind, m.errands = true, append(m.errands, errand{body, func() {}})
		m.leave()
	}
}

// store sets a key of a table by body, and leaves the machine.
func (m *machine) store(tb *LTable, key, value LValue, body func()) {
	if m.isBehind || !m.fits(body) {
		m.postpone(tb, key, value)
	}
}

// postpone leaves the machine. It lets go of the key's old value at once.
func (m *machine) postpone(tb *LTable, key, value LValue) {
	defer m.leave()
	if m.mayChange(); m.waiting == nil {
		m.isBehind, m.waiting = true, map[identity]*backlog{}
	}
	b := m.waiting[tb.id]
	if b == nil {
		b = new(backlog)
		m.waiting[tb.id] = b
	}
	t, standIn := m.object(&tb.link), vm.True
	if isNil(value) {
		standIn = vm.Nil
	}
	b.part(m.vm.Proxies().Replace(t, m.keyIn(t, key), standIn)).put(key, value)
}

// getBehind is RawGet while stores wait. It leaves the machine.
func (m *machine) getBehind(tb *LTable, key LValue) LValue {
	defer m.leave()
	t := m.object(&tb.link)
	v := m.vm.Tables().RawGet(t, m.keyIn(t, key))
	if b := m.waiting[tb.id]; b != nil {
		if waiting := b.part(v != vm.Nil).get(key); !isNil(waiting) {
			return waiting
		}
	}
	return m.export(v)
}

// applyTo is for a table that has been copied out of the heap.
func (b *backlog) applyTo(tb *LTable) {
	for _, part := range [...]*plain{&b.replaced, &b.added} {
		for _, e := range part.entries {
			if n, isItem := listIndex(e.key); isItem && e.value != nil {
				tb.setInt(n, e.value)
			} else if e.value != nil {
				tb.put(e.luaKey(), e.value)
			}
		}
	}
}

// catchUp first finds which of the tables are dead, since they may be what fills the heap. May collect.
func (m *machine) catchUp() {
	m.shed()
	alive := map[identity]*backlog{}
	var tables []*LTable
	m.vm.Proxies().EachTable(func(id identity) bool { return m.waiting[id] != nil }, func(t vm.Value) {
		tb := m.exportTable(t)
		tables, alive[tb.id] = append(tables, tb), m.waiting[tb.id]
	})
	m.waiting, m.mayShed = alive, true
	for _, tb := range tables {
		m.drain(tb, &alive[tb.id].replaced)
		m.drain(tb, &alive[tb.id].added)
	}
	for len(m.errands) > 0 {
		first := m.errands[0]
		m.retry(first.change, func() { m.errands = m.errands[1:]; first.end() })
	}
	m.backlogs = backlogs{}
}

// May collect.
func (m *machine) drain(tb *LTable, part *plain) {
	for i := range part.entries {
		if e := &part.entries[i]; e.value != nil {
			m.retry(func() { m.set(tb, e.luaKey(), e.value) }, func() { part.setAt(i, nil) })
		}
	}
	*part = plain{}
}

// retry raises the error of a change, which it keeps only if there may be room for it later. May collect.
func (m *machine) retry(change, forget func()) {
	failure := m.vm.Try(nil, change)
	if failure == nil || failure.Refusal == nil {
		forget()
	}
	if failure != nil {
		m.vm.Throw(m.vm.Pop())
	}
}
