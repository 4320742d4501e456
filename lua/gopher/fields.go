package lua

import "github.com/tenure/tenure/lua/internal/vm"

// Go can assign to a value's Metatable, or to a function's Env, and nothing tells the state. So each such
// value remembers what the heap last had. A field that differs from that is Go's change, and is written before
// Lua next runs if the value has crossed since Lua last did. Otherwise the field follows the heap, as the
// value crosses. Around a whole chunk, both are done for all recent values.

const recentCount = 64

type fields struct {
	recent    [recentCount]LValue // a ring of the last values to cross
	crossings int
	unchecked int      // how many of those have crossed since Lua last ran
	overdue   []LValue // changed ones that have left the ring
}

func metatableIn(field LValue) *LTable {
	meta, _ := field.(*LTable)
	return meta
}

func (tb *LTable) hasNewMetatable() bool { return metatableIn(tb.Metatable) != tb.knownMetatable }

func hasNewFields(lv LValue) bool {
	switch v := lv.(type) {
	case *LTable:
		return v.hasNewMetatable()
	case *LUserData:
		return metatableIn(v.Metatable) != v.knownMetatable
	case *LFunction:
		return !v.IsG && v.Env != v.knownEnv
	}
	return false
}

// note records a crossing.
func (m *machine) note(lv LValue) {
	slot := &m.recent[uint(m.crossings)%recentCount]
	if m.unchecked < recentCount {
		m.unchecked++
	} else if hasNewFields(*slot) {
		m.overdue = append(m.overdue, *slot)
	}
	*slot = lv
	m.crossings++
}

func (m *machine) forgetRecent() {
	for range recentCount {
		m.note(nil)
	}
	m.unchecked = 0
}

// beforeLua comes after the values for a script have crossed. May collect.
func (m *machine) beforeLua() {
	if m.pace(); m.unchecked > 0 || len(m.overdue) > 0 {
		m.writeNewFields()
	}
}

// May collect.
func (m *machine) writeNewFields() {
	for {
		for ; m.unchecked > 0; m.unchecked-- {
			if lv := m.recent[uint(m.crossings-m.unchecked)%recentCount]; hasNewFields(lv) {
				m.overdue = append(m.overdue, lv)
			}
		}
		last := len(m.overdue) - 1
		if last < 0 {
			return
		}
		lv := m.overdue[last]
		m.overdue[last], m.overdue = nil, m.overdue[:last]
		if hasNewFields(lv) && m.existing(lv) != vm.Nil {
			m.writeFields(lv)
		}
	}
}

// May collect.
func (m *machine) writeFields(lv LValue) {
	switch v := lv.(type) {
	case *LTable:
		meta := metatableIn(v.Metatable)
		object := m.value(meta)
		m.vm.SetMetatable(m.object(&v.link), object)
		v.knownMetatable = meta
	case *LUserData:
		meta := metatableIn(v.Metatable)
		object := m.value(meta)
		if u := m.existing(v); u != vm.Nil {
			m.vm.Proxies().SetUserdataMetatable(u, object)
		}
		v.knownMetatable = meta
	case *LFunction:
		if v.knownEnv = v.Env; v.Env != nil {
			object := m.value(v.Env)
			m.vm.CallWith(held(m.vm, m.template.setfenv), m.object(v.link), object)
		}
	}
}

// readFields is for any value but a table, which exportTable sees to.
func (m *machine) readFields(lv LValue, object vm.Value) {
	switch v := lv.(type) {
	case *LUserData:
		known, now := v.knownMetatable, m.vm.Metatable(object)
		if known != nil && known.owner.Load() == m && m.object(&known.link) == now || known == nil && now == vm.Nil || hasNewFields(v) {
			return
		}
		v.Metatable = m.export(now)
		v.knownMetatable = metatableIn(v.Metatable)
	case *LFunction:
		if !v.IsG && v.envUpvalue > 0 && !hasNewFields(v) {
			if env := m.vm.Debug().UpvalueOf(object, v.envUpvalue); m.vm.IsTable(env) && env != m.existing(tableOrNil(v.Env)) {
				v.Env = m.exportTable(env)
				v.knownEnv = v.Env
			}
		}
	case *LState:
		v.Dead = m.vm.StatusOf(object) == vm.Dead
	}
}

// readRecent brings the fields of the recent values up to date.
func (m *machine) readRecent() {
	for _, lv := range m.recent {
		switch v := lv.(type) {
		case *LTable:
			if t := m.existing(v); t != vm.Nil && (v.knownMetatable != nil || m.vm.Metatable(t) != vm.Nil) {
				m.exportTable(t)
			}
		case *LUserData:
			if u := m.existing(v); u != vm.Nil {
				m.readFields(v, u)
			}
		}
	}
}
