package vm

import "slices"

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
	if name := s.Bytes(key); len(name) == 0 || name[0] != '_' {
		return 0, false
	}
	i := slices.Index(s.specials[specialEvents:specialCount], key)
	return Event(i), i >= 0
}

// Metatable gives the metatable of any value, or nil.
func (s *State) Metatable(v Value) Value {
	if tag := s.tagOf(v); tag >= tagFrozenTable || tag == tagUserdata {
		if s.Proxies().isVeiled(v) {
			return s.Keeper.MetatableOf(v)
		}
		return s.get(v, tableMeta)
	}
	return s.specials[specialMetas+int(s.Type(v))]
}

// Metamethod gives the field for an event in v's metatable, or nil.
func (s *State) Metamethod(v Value, event Event) Value { return s.eventIn(s.Metatable(v), event) }

func (s *State) eventIn(meta Value, event Event) Value {
	if meta == Nil || *s.scalar(s.get(meta, tableShape), shapeLacks)>>(event%64)&1 != 0 {
		return Nil
	}
	return s.load(s.Tables().findField(meta, s.specials[specialEvents+int(event)]))
}

// SetMetatable gives v, or all values of its type, a metatable or nil. May collect.
func (s *State) SetMetatable(v, meta Value) {
	isTable := s.IsTable(v)
	if !isTable && s.tagOf(v) != tagUserdata {
		s.specials[specialMetas+int(s.Type(v))] = meta
		return
	}
	s.Tables().checkNotFrozen(v)
	if s.eventIn(meta, EventGC) != Nil && !s.closing && (!isTable || !s.Compat) && // Lua 5.1 finalizes only userdata
		!s.t.TryAddFinalizer(v.Ref()) {
		s.collecting(func() error {
			_, err := s.t.AddFinalizer(v.Ref())
			return err
		}, &v, &meta)
	}
	if s.applyMetatable(&v, &meta); s.Keeper != nil {
		s.Keeper.NoteMetatable(v, meta)
	}
}

// May collect.
func (s *State) applyMetatable(v, meta *Value) {
	const neverWeak = 1<<EventMode | notRootBit
	if s.IsTable(*v) && (s.get(*v, tableShape) == dictionary || *s.scalar(s.get(*meta, tableShape), shapeLacks)&neverWeak != neverWeak) {
		s.Tables().followMode(v, meta)
	}
	s.store(addr(*v)+tableMeta, *meta)
}
