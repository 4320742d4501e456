package lua

import (
	"errors"

	"github.com/tenure/tenure/lua/internal/vm"
)

// A table's keys do not always say whether it is a list or an object. So a table that came from an
// array, or from a map with numbers as keys, has a mark: a frozen, empty metatable.

// mark is the registry's key for such a metatable.
type mark string

const (
	noMark     mark = ""
	listMark   mark = "tenure.list"
	objectMark mark = "tenure.object"
)

// setMark marks the table on the top of the stack. May collect.
func (s *State) setMark(k mark) {
	if k == noMark {
		return
	}
	m := s.vm
	meta := m.Tables().RawGetField(m.Registry(), string(k))
	if !m.IsTable(meta) {
		meta = m.Tables().New(0, 0)
		m.Tables().Freeze(meta)
		m.Tables().RawSetField(m.Registry(), string(k), meta)
		meta = m.Tables().RawGetField(m.Registry(), string(k))
	}
	m.SetMetatable(s.top(), meta)
}

func (s *State) markOf(table vm.Value) mark {
	if meta := s.vm.Metatable(table); meta != vm.Nil {
		for _, k := range [...]mark{listMark, objectMark} {
			if meta == s.vm.Tables().RawGetField(s.vm.Registry(), string(k)) {
				return k
			}
		}
	}
	return noMark
}

// List is a Func that lets a script make a list that converts as one even when it is empty. Give it to
// scripts under any name: list() makes a new one, and list(t) marks and returns t, which must have no
// metatable of its own.
func List(c Call) error {
	s, table := c.State(), c.Arg(1)
	if c.NumArgs() > 1 {
		return c.ArgError(2, errors.New("the items go in one table"))
	} else if !table.IsNil() {
		c.Check(1, TypeTable)
	}
	err := s.do(func() {
		m := s.vm
		if table.IsNil() {
			m.Push(m.Tables().New(0, 0))
		} else {
			s.push(table)
		}
		if k := s.markOf(s.top()); k == noMark && m.Metatable(s.top()) != vm.Nil {
			m.Abort(c.ArgError(1, errors.New("the table has a metatable")))
		} else if k != listMark {
			s.setMark(listMark)
		}
		table = s.wrap(m.Pop())
	})
	if err != nil {
		return err
	}
	return c.Return(table)
}

// shape is what a table can convert as.
type shape uint8

const (
	// objectShape has the object's mark, a key that is not a position, or too many holes.
	objectShape shape = iota
	// eitherShape is an object unless a list is asked for: it has no mark, and is at most half full.
	eitherShape
	listShape
)

func (r *reader) markOf(table Value) mark { return r.s.markOf(vm.Value(table.word)) }

// shapeOf also gives the last position of a table that can be a list.
func (r *reader) shapeOf(table Value) (_ shape, length int) {
	const holesPerItem, freeHoles = 16, 1024 // a list's Go form takes room for each
	bare := vm.Value(table.word)
	var count, last int64
	for key, _, at := r.traverse(bare, 0); key != vm.Nil; key, _, at = r.traverse(bare, at) {
		if !key.IsInt() || key.Int() < 1 {
			return objectShape, 0
		}
		count, last = count+1, max(last, key.Int())
	}
	switch k := r.markOf(table); {
	case k == objectMark || last > holesPerItem*count+freeHoles:
		return objectShape, 0
	case k == listMark || 2*count > last:
		return listShape, int(last)
	}
	return eitherShape, int(last)
}

// hasTableBesideNames reports whether a table has another as its first item, and a string as a key.
func (r *reader) hasTableBesideNames(table Value) bool {
	bare := vm.Value(table.word)
	if !r.s.vm.IsTable(r.s.vm.Tables().RawGetInt(bare, 1)) {
		return false
	}
	key, _, at := r.traverse(bare, 0)
	for key != vm.Nil && !r.s.vm.IsString(key) {
		key, _, at = r.traverse(bare, at)
	}
	return key != vm.Nil
}
