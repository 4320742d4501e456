package lua

import (
	"fmt"
	"slices"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// maxDepth is how deeply a value may nest in a conversion or a copy.
const maxDepth = 1000

var errTooDeep = fmt.Errorf("%w: it nests more than %d deep", ErrTooLarge, maxDepth)

// ConvertOption changes how Go values and JSON become Lua's.
type ConvertOption uint8

// KeepNulls turns JSON's null, and Go's nil within a table, into Null. Otherwise they are nil, and so
// leave no entry.
const KeepNulls ConvertOption = 1

var null = raw.Immediate(0)

// Null gives the userdata that stands for JSON's null where a table must hold one. It is the same in
// every state. Give it to scripts under any name.
func Null() Value { return Value{word: uint64(null), place: placeOf(TypeUserdata, formBits, 0, 0)} }

// IsNull reports whether v is Null.
func (v Value) IsNull() bool { return v.form() == formBits && vm.Value(v.word) == null }

func absentValue(options []ConvertOption) vm.Value {
	if slices.Contains(options, KeepNulls) {
		return null
	}
	return vm.Nil
}

// listMarkKey is where the registry has the empty metatable that tells a list from an object.
const listMarkKey = "tenure.list"

// pushList pushes a table that converts back to an array even when it is empty. May collect.
func (s *State) pushList(n int) {
	m := s.vm
	m.Push(m.NewTable(n, 0))
	mark := s.listMark()
	if !m.IsTable(mark) {
		mark = m.NewTable(0, 0)
		m.Freeze(mark)
		m.RawSetField(m.Registry(), listMarkKey, mark)
		mark = s.listMark()
	}
	m.SetMetatable(s.top(), mark)
}

func (s *State) listMark() vm.Value { return s.vm.RawGetField(s.vm.Registry(), listMarkKey) }

func (s *State) isMarkedList(table vm.Value) bool {
	meta := s.vm.Metatable(table)
	return meta != vm.Nil && meta == s.listMark()
}

// storeItem pops a value into the list below it. May collect.
func (s *State) storeItem(i int) {
	item := s.vm.Pop()
	s.vm.RawSetInt(s.top(), int64(i), item)
}

// storeEntry pops a value and its key into the table below them. May collect.
func (s *State) storeEntry() {
	item, key := s.vm.Pop(), s.vm.Pop()
	s.vm.RawSet(s.top(), key, item)
}

// descend makes room on the stack for one more level of a table under construction. May collect.
func (s *State) descend(depth int) {
	if depth > maxDepth {
		s.vm.Abort(errTooDeep)
	}
	if !s.vm.Reserve(0) {
		s.vm.Errorf("stack overflow (converting a value)")
	}
	s.vm.Burn(1)
}
