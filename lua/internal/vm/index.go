package vm

import "github.com/tenure/tenure/raw"

// maxChain bounds a chain of __index, __newindex or __call values.
const maxChain = 2000

// freeLinks is how far a core follows a chain of __index, and so how many links burn no fuel.
const freeLinks = 8

// lookUp follows __index from obj. It gives the value and the table that had it; or, where the
// chain ends in a function, that function and the object to call it with. May collect.
func (s *State) lookUp(obj Value, key *Value, from operand) (v, holder Value, mustCall bool) {
	for link := range maxChain + 1 {
		isTable := s.IsTable(obj)
		if isTable {
			if v := s.Tables().RawGet(obj, *key); v != Nil {
				return v, obj, false
			}
		}
		if s.Proxies().isVeiled(obj) {
			s.Proxies().unveil(&obj, key)
			continue
		}
		handler := s.Metamethod(obj, EventIndex)
		switch {
		case handler == Nil && isTable:
			return Nil, obj, false
		case handler == Nil:
			s.messages().indexError(obj, *key, from)
		case s.IsFunction(handler):
			return handler, obj, true
		}
		obj, from = handler, operand{}
		s.fuel -= word * int64(b2i(link >= freeLinks))
	}
	s.runtimeError("'__index' chain too long; possible loop")
	return
}

// assign follows __newindex from obj and stores. Where the chain ends in a function, it gives that
// function and the object to call it with instead. May collect.
func (s *State) assign(obj Value, key, v *Value, origin keyOrigin, from operand) (handler, receiver Value) {
	for link := range maxChain + 1 {
		isTable, at := s.IsTable(obj), addr(0)
		if isTable {
			at = s.Tables().find(obj, *key)
		}
		if handler = Nil; s.load(at) == Nil {
			if s.Proxies().isVeiled(obj) {
				s.Proxies().unveil(&obj, key, v)
				continue
			}
			handler = s.Metamethod(obj, EventNewIndex)
		}
		switch {
		case handler == Nil && isTable:
			s.Tables().put(obj, *key, *v, at, origin)
			return Nil, Nil
		case handler == Nil:
			s.messages().indexError(obj, *key, from)
		case s.IsFunction(handler):
			return handler, obj
		}
		obj, from = handler, operand{}
		s.fuel -= word * int64(b2i(link >= freeLinks))
	}
	s.runtimeError("'__newindex' chain too long; possible loop")
	return
}

// Index gives obj[key], with metamethods. May collect.
func (s *State) Index(obj, key Value) Value {
	v, receiver, mustCall := s.lookUp(obj, &key, operand{})
	if mustCall {
		return s.CallWith(v, receiver, key)
	}
	return v
}

// IndexInt is Index for an integer. May collect.
func (s *State) IndexInt(obj Value, n int64) Value {
	key := raw.Int(n)
	if !raw.FitsInt(n) {
		key = s.box(n, &obj)
	}
	return s.Index(obj, key)
}

// Field is Index for a name. May collect.
func (s *State) Field(obj Value, name string) Value {
	key := s.Tables().keyNamed(name, &obj, &obj)
	return s.Index(obj, key)
}

// SetIndex performs obj[key] = v, with metamethods. May collect.
func (s *State) SetIndex(obj, key, v Value) { s.setIndex(obj, key, v, computedKey) }

// SetIndexInt is SetIndex for an integer. May collect.
func (s *State) SetIndexInt(obj Value, n int64, v Value) {
	key := raw.Int(n)
	if !raw.FitsInt(n) {
		key = s.box(n, &obj, &v)
	}
	s.SetIndex(obj, key, v)
}

// SetField is SetIndex for a name. May collect.
func (s *State) SetField(obj Value, name string, v Value) {
	key := s.Tables().keyNamed(name, &obj, &v)
	s.setIndex(obj, key, v, namedKey)
}

func (s *State) setIndex(obj, key, v Value, origin keyOrigin) {
	if handler, receiver := s.assign(obj, &key, &v, origin, operand{}); handler != Nil {
		s.CallWith(handler, receiver, key, v)
	}
}

// measure gives #v, or else the function to call with v. May collect.
func (s *State) measure(v Value, from operand) (length, handler Value) {
	if s.IsString(v) {
		return SmallInt(s.length(v)), Nil
	}
	s.Proxies().unveil(&v)
	if handler = s.Metamethod(v, EventLen); handler != Nil {
		return Nil, handler
	}
	if !s.IsTable(v) {
		s.GopherOperandError(EventLen, v, v)
		s.messages().typeError(v, "get length of", from)
	}
	return s.Int(s.Tables().RawLen(v)), Nil
}

// Len gives #v, with metamethods, which must be an integer. May collect.
func (s *State) Len(v Value) int64 {
	s.Proxies().unveil(&v)
	length, handler := s.measure(v, operand{})
	if handler != Nil {
		length = s.CallWith(handler, v, v)
	}
	n, ok := s.ToInt(length)
	if !ok {
		s.Errorf("object length is not an integer")
	}
	return n
}
