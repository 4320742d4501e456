package vm

import (
	"bytes"
	"slices"

	"github.com/tenure/tenure"
)

// Event is a key that has a meaning in a metatable.
type Event uint8

// The events. Those from EventAdd to EventBNot are in the order of the bytecode's operations.
const (
	EventIndex Event = iota
	EventNewIndex
	EventGC
	EventMode
	EventLen
	EventEq
	EventAdd
	EventSub
	EventMul
	EventMod
	EventPow
	EventDiv
	EventIDiv
	EventBAnd
	EventBOr
	EventBXor
	EventShl
	EventShr
	EventUnm
	EventBNot
	EventLt
	EventLe
	EventConcat
	EventCall
	EventClose
	EventName
	EventToString
	EventMetatable
	EventPairs
	eventCount
)

var eventNames = [eventCount]string{
	"__index", "__newindex", "__gc", "__mode", "__len", "__eq", "__add", "__sub", "__mul", "__mod", "__pow", "__div",
	"__idiv", "__band", "__bor", "__bxor", "__shl", "__shr", "__unm", "__bnot", "__lt", "__le", "__concat", "__call",
	"__close", "__name", "__tostring", "__metatable", "__pairs",
}

// String gives the key, such as "__index".
func (e Event) String() string { return eventNames[e] }

func (s *State) eventNamed(key Value) (Event, bool) {
	i := slices.Index(s.specials[specialEvents:specialCount], key)
	return Event(i), i >= 0
}

// Metatable gives the metatable of any value, or nil.
func (s *State) Metatable(v Value) Value {
	if tag := s.tagOf(v); tag >= tagFrozenTable || tag == tagUserdata {
		return *s.at(v + tableMeta)
	}
	return s.specials[specialMetas+int(s.Type(v))]
}

// Metamethod gives the field for an event in v's metatable, or nil.
func (s *State) Metamethod(v Value, event Event) Value { return s.eventIn(s.Metatable(v), event) }

func (s *State) eventIn(meta Value, event Event) Value {
	if meta == Nil || *s.at(*s.at(meta + tableShape) + shapeLacks)>>event&1 != 0 {
		return Nil
	}
	return *s.at(s.findField(meta, s.specials[specialEvents+int(event)]))
}

// SetMetatable gives v, or all values of its type, a metatable or nil. May collect.
func (s *State) SetMetatable(v, meta Value) {
	isTable := s.IsTable(v)
	if !isTable && s.tagOf(v) != tagUserdata {
		s.specials[specialMetas+int(s.Type(v))] = meta
		return
	}
	s.checkNotFrozen(v)
	if s.eventIn(meta, EventGC) != Nil && !s.closing {
		s.collecting(func() error {
			_, err := s.t.AddFinalizer(v.Ref())
			return err
		}, &v, &meta)
	}
	if isTable {
		s.setWeakness(&v, &meta, s.weaknessIn(meta))
	}
	s.store(v+tableMeta, meta)
}

func (s *State) weaknessIn(meta Value) (w tenure.Weakness) {
	if mode := s.eventIn(meta, EventMode); s.tagOf(mode) == tagShortString {
		if bytes.IndexByte(s.Bytes(mode), 'k') >= 0 {
			w |= tenure.WeakKeys
		}
		if bytes.IndexByte(s.Bytes(mode), 'v') >= 0 {
			w |= tenure.WeakValues
		}
	}
	return w
}

// weaknessOf reads a table's mode from its hash part: a weak table is always a dictionary.
func (s *State) weaknessOf(t Value) tenure.Weakness { return s.t.Weakness(s.hashPart(t).Ref()) }

// May collect.
func (s *State) setWeakness(t, keep *Value, w tenure.Weakness) {
	if w == s.weaknessOf(*t) {
		return
	}
	if s.hashPart(*t) == Nil {
		s.makeDictionary(t, keep, keep)
	}
	s.t.SetWeakness(s.hashPart(*t).Ref(), w)
	if array := *s.at(*t + tableArray); array != Nil {
		s.t.SetWeakness(array.Ref(), w&tenure.WeakValues)
	}
}

// applyModes catches up with __mode fields that were assigned after setmetatable. It looks at every
// table, so it runs only beside a full collection. May collect.
func (s *State) applyModes() {
	for s.modesChanged {
		const batch = 1 << 14
		s.modesChanged = false
		first := s.t.NextRoot()
		s.collecting(func() error {
			return s.t.EachObject(newTable, func(obj ref) {
				if t := obj.Value(); s.weaknessIn(*s.at(t + tableMeta)) == s.weaknessOf(t) {
					return
				}
				if s.modesChanged = s.t.NextRoot()-first == batch; !s.modesChanged {
					s.t.PushRoot(obj.Value())
				}
			})
		})
		for s.t.NextRoot() > first {
			t := s.t.PopRoot()
			s.setWeakness(&t, &t, s.weaknessIn(*s.at(t + tableMeta)))
		}
	}
}
