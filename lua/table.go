package lua

import "github.com/tenure/tenure/lua/internal/vm"

// The methods in this file are raw: they run no metamethod, and so need no context.

// NewTable makes an empty table. For a list, give ValueOf a slice; for scripts, see List.
func (s *State) NewTable() (table Value, err error) {
	err = s.do(func() { table = s.wrap(s.vm.Tables().New(0, 0)) })
	return table, err
}

// top gives the last value pushed.
func (s *State) top() vm.Value { return s.vm.Get(s.vm.Top()) }

// Get reads a table, without metamethods.
func (v Value) Get(key Value) (item Value, err error) {
	err = v.use(TypeTable, func(s *State, table vm.Value) {
		if key.form() == formText {
			item = s.wrap(s.rawField(table, key.plainText()))
			return
		}
		bareKey := s.open(key)
		item = s.wrap(s.vm.Tables().RawGet(s.open(v), bareKey))
	})
	return item, err
}

// Field is Get for a string key.
func (v Value) Field(name string) (Value, error) { return v.Get(String(name)) }

// maxName is the length of the longest string that the machine interns.
const maxName = 40

// May collect.
func (s *State) rawField(table vm.Value, name string) vm.Value {
	if len(name) <= maxName {
		return s.vm.Tables().RawGetField(table, name)
	}
	s.vm.Push(table)
	key := s.vm.Strings().New(name)
	return s.vm.Tables().RawGet(s.vm.Pop(), key)
}

// Set writes a table, without metamethods. A key that is nil or NaN, and a frozen table, are each a
// *RuntimeError.
func (v Value) Set(key, item Value) error {
	return v.use(TypeTable, func(s *State, _ vm.Value) {
		s.push(key)
		bare := s.open(item)
		s.vm.Tables().RawSet(s.open(v), s.vm.Pop(), bare)
	})
}

// SetField is Set for a name. Tables whose fields are set in the same order share a shape, which
// makes them smaller and quicker to read; so for keys that are data, use Set.
func (v Value) SetField(name string, item Value) error {
	return v.use(TypeTable, func(s *State, _ vm.Value) {
		bare := s.open(item)
		s.vm.Tables().RawSetField(s.open(v), name, bare)
	})
}

// Append adds an item after the last of a list, without metamethods.
func (v Value) Append(item Value) error {
	return v.use(TypeTable, func(s *State, _ vm.Value) {
		bare := s.open(item)
		table := s.open(v)
		s.vm.Tables().RawSetInt(table, s.vm.Tables().RawLen(table)+1, bare)
	})
}

// Len gives the length of a string or a table, without metamethods.
func (v Value) Len() (n int, err error) {
	switch {
	case v.form() == formText:
		n = int(v.word)
	case v.Type() == TypeString:
		err = v.use(TypeString, func(s *State, str vm.Value) { n = len(s.vm.Bytes(str)) })
	default:
		err = v.use(TypeTable, func(s *State, table vm.Value) { n = int(s.vm.Tables().RawLen(table)) })
	}
	return n, err
}

// Range visits a table's entries in the order of next, until visit returns an error. Each visit is
// a scope. As with next, visit may change or clear entries; if it adds one, the walk may miss or
// repeat others.
func (v Value) Range(visit func(key, item Value) error) error {
	if v.Type() != TypeTable {
		return wrongType("table", v.Type())
	}
	var cursor vm.Cursor
	for done := false; !done; {
		err := v.state.Scope(func() error {
			var key, item Value
			err := v.use(TypeTable, func(s *State, table vm.Value) {
				var bareKey, bare vm.Value
				bareKey, bare, cursor = s.vm.Tables().Traverse(table, cursor)
				key, item = s.wrap(bareKey), s.wrap(bare)
			})
			if done = key.IsNil(); done {
				return err
			}
			return visit(key, item)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Metatable gives the metatable of a string, a table or a userdata of a state's, or else nil.
func (v Value) Metatable() (meta Value, err error) {
	if v.state != nil {
		err = v.use(v.Type(), func(s *State, object vm.Value) { meta = s.wrap(s.vm.Metatable(object)) })
	}
	return meta, err
}

// SetMetatable gives a table a metatable, or with nil takes it away.
func (v Value) SetMetatable(meta Value) error {
	if !meta.IsNil() && meta.Type() != TypeTable {
		return wrongType("table or nil", meta.Type())
	}
	return v.use(TypeTable, func(s *State, table vm.Value) { s.vm.SetMetatable(table, s.open(meta)) })
}

// Freeze makes every later change to a table an error, for scripts and for Go. It does the same to
// every table that it reaches through keys, values and metatables, but not through functions.
func (v Value) Freeze() error {
	return v.use(TypeTable, func(s *State, table vm.Value) {
		var pending []vm.Value // nothing here collects
		reach := func(v vm.Value) {
			if s.vm.IsTable(v) && !s.vm.Tables().IsFrozen(v) {
				s.vm.Tables().Freeze(v)
				pending = append(pending, v)
			}
		}
		for reach(table); len(pending) > 0; {
			table, pending = pending[len(pending)-1], pending[:len(pending)-1]
			reach(s.vm.Metatable(table))
			for key, item, at := s.vm.Tables().Traverse(table, 0); key != vm.Nil; key, item, at = s.vm.Tables().Traverse(table, at) {
				reach(key)
				reach(item)
			}
		}
	})
}
