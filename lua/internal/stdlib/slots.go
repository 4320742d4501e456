package stdlib

import "github.com/tenure/tenure/lua/internal/vm"

// push adds a slot, and gives it.
func push(s *vm.State, v vm.Value) vm.Slot {
	s.Push(v)
	return s.Top()
}

// one returns v from a native function.
func one(s *vm.State, v vm.Value) vm.Results {
	s.Push(v)
	return 1
}

// fail returns nil and a message. May collect.
func fail(s *vm.State, message string) vm.Results {
	s.Push(vm.Nil)
	s.Push(s.Strings().New(message))
	return 2
}

// above returns all the values above a slot.
func above(s *vm.State, i vm.Slot) vm.Results { return vm.Results(s.Top() - i) }

// everything returns the whole frame.
func everything(s *vm.State) vm.Results { return above(s, 0) }

// setField stores in the table in a slot, which it reads only after v has been made. May collect.
func setField(s *vm.State, t vm.Slot, name string, v vm.Value) {
	s.Tables().RawSetField(s.Get(t), name, v)
}

// reserve makes room for n values, or raises an error that says what they are. May collect.
func reserve(s *vm.State, n int, what string) {
	if !s.Reserve(n) {
		s.Errorf("stack overflow (%s)", what)
	}
}

// checkText lends the bytes of a string argument. May collect.
func checkText(s *vm.State, i vm.Slot) []byte { return s.Bytes(s.CheckString(i)) }

// textAt lends the bytes of a slot that is known to hold a string.
func textAt(s *vm.State, i vm.Slot) []byte { return s.Bytes(s.Get(i)) }

// defaultTo makes slot i, which must be in use, a string: otherwise, if it is nil. May collect.
func defaultTo(s *vm.State, i vm.Slot, otherwise string) {
	if s.Get(i) == vm.Nil {
		s.Set(i, s.Strings().New(otherwise))
	}
	s.CheckString(i)
}

// raiseJoined raises the top n strings as one message, after the caller's position.
func raiseJoined(s *vm.State, n int) {
	s.Insert(s.Top()-vm.Slot(n-1), s.Strings().New(s.Debug().Where(1)))
	s.Strings().Join(n + 1)
	s.Throw(s.Pop())
}

// check raises err, if there is one.
func check(s *vm.State, err error) {
	if err != nil {
		s.Errorf("%v", err)
	}
}

// pieceSize is how many bytes a loop handles between two looks at its fuel.
const pieceSize = 64 << 10
