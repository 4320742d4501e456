package vm

import (
	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/raw"
)

// A table has a list for the keys from 1 up, and keeps its other keys in one of two ways. With a
// shape they are short strings, and their values lie in order in its fields. A dictionary has a hash
// part there instead. The slots at the end of the table itself serve as its list or as its fields,
// whichever needs them first.

const (
	defaultSlots = 4  // in a table whose use is unknown
	maxOwnList   = 64 // a longer list is a vector, which remembers its length
)

// New makes a table with room for a list and for named fields. May collect.
func (s Tables) New(list, fields int) Value {
	own, ownsList := defaultSlots, fields == 0 && list > 0 && list <= maxOwnList
	if ownsList {
		own = list
	} else if fields > 0 {
		own = min(fields, maxFields)
	} else if list > 0 {
		own = 0
	}
	t := s.allocate(newTable.WithLength(own))
	s.storeInNew(t, tableShape, s.rootShape)
	if fields > 0 {
		s.storeInNew(t, tableFields, t)
	}
	if ownsList {
		s.storeInNew(t, tableArray, t)
	} else if list > 0 {
		vector := s.newListVector(list, list, &t)
		s.store(addr(t)+tableArray, vector)
	}
	return t
}

// NewDictionary makes a table with room for n keys that are data, and not names. May collect.
func (s Tables) NewDictionary(n int) Value {
	t := s.allocate(newTable)
	s.storeInNew(t, tableShape, s.rootShape)
	hash := s.newHash(n, &t)
	s.store(addr(t)+tableFields, hash)
	s.store(addr(t)+tableShape, dictionary)
	return t
}

// list lends a table's list, with the nils in it.
func (s Tables) list(t Value) []Value {
	array := s.get(t, tableArray)
	s.settleAll(array)
	return s.values(addr(array)+slotsData, s.length(array))
}

// hashPart gives a dictionary's hash part, and nil for a table with a shape.
func (s Tables) hashPart(t Value) Value {
	if s.get(t, tableShape) != dictionary {
		return Nil
	}
	return s.get(t, tableFields)
}

// findInt, findField and find give the address of a key's value, or 0, which reads as nil.
func (s Tables) findInt(t Value, n int64) addr {
	if array := s.get(t, tableArray); uint64(n-1) < uint64(s.length(array)) {
		return s.settleAt(array, addr(array)+slotsData+addr(n-1)*word)
	}
	switch hash := s.hashPart(t); {
	case hash == Nil:
		return 0
	case raw.FitsInt(n):
		return s.findPlain(hash, raw.Int(n), mix(uint64(raw.Int(n))))
	default:
		return s.findWide(hash, n)
	}
}

func (s Tables) findField(t, key Value) addr {
	shape, fields := s.get(t, tableShape), s.get(t, tableFields)
	if shape == dictionary {
		return s.findPlain(fields, key, *s.scalar(key, stringHash))
	}
	if at := s.caches().placeOf(shape, key); at != 0 {
		return addr(fields) + addr(at)*word
	}
	return 0
}

func (s Tables) find(t, key Value) addr {
	s.t.Check(t)
	s.t.Check(key)
	tag := s.tagOf(key)
	switch {
	case tag == tagShortString:
		return s.findField(t, key)
	case key.IsInt():
		return s.findInt(t, key.Int())
	case tag == tagBox:
		return s.findInt(t, int64(*s.scalar(key, boxValue)))
	case key.IsFloat():
		if n, whole := number.ToInteger(key.Float()); whole {
			return s.findInt(t, n)
		}
	}
	switch hash := s.hashPart(t); {
	case hash == Nil || key == Nil:
		return 0
	case tag == tagLongString:
		return s.findLong(hash, key)
	default:
		return s.findPlain(hash, key, s.hashOf(key))
	}
}

// RawGet reads a table without metamethods.
func (s Tables) RawGet(t, key Value) Value { return s.load(s.find(t, key)) }

// RawGetInt is RawGet for an integer.
func (s Tables) RawGetInt(t Value, n int64) Value { return s.load(s.findInt(t, n)) }

// RawGetField is RawGet for a name of at most 40 bytes. It never collects.
func (s Tables) RawGetField(t Value, name string) Value {
	return s.RawGet(t, s.Strings().findString(name))
}

// keyOrigin says whether a key may start a new shape. Only names may: computed keys follow the
// lasting shapes, and otherwise show that the table is a dictionary.
type keyOrigin bool

const (
	computedKey keyOrigin = false
	namedKey    keyOrigin = true
)

// RawSet writes a table without metamethods. May collect.
func (s Tables) RawSet(t, key, v Value) { s.put(t, key, v, s.find(t, key), computedKey) }

// RawSetInt is RawSet for an integer. May collect.
func (s Tables) RawSetInt(t Value, n int64, v Value) {
	key := raw.Int(n)
	if !raw.FitsInt(n) {
		key = s.box(n, &t, &v)
	}
	s.put(t, key, v, s.findInt(t, n), computedKey)
}

// RawSetField is RawSet for a name. May collect.
func (s Tables) RawSetField(t Value, name string, v Value) {
	key := s.keyNamed(name, &t, &v)
	s.put(t, key, v, s.find(t, key), namedKey)
}

// RawAddField is RawSetField for a name that the table has never had. May collect.
func (s Tables) RawAddField(t Value, name string, v Value) {
	key := s.keyNamed(name, &t, &v)
	s.put(t, key, v, 0, namedKey)
}

func (s Tables) keyNamed(name string, a, b *Value) Value {
	s.t.PushRoot(*a)
	s.t.PushRoot(*b)
	key := s.Strings().New(name)
	*b, *a = s.t.PopRoot(), s.t.PopRoot()
	return key
}

// put stores at the address that find gave, or adds the key if that was 0. May collect.
func (s Tables) put(t, key, v Value, at addr, origin keyOrigin) {
	s.t.Check(v)
	for r := (relief{}); ; at = s.find(t, key) {
		s.checkNotFrozen(t)
		if key == s.specials[specialEvents+int(EventMode)] {
			s.changeMode(t, at, v)
		}
		if at != 0 && (s.load(at)|s.load(at-word) != Nil || v == Nil || s.fillAfterGap(t, at)) {
			if s.refill(t, key, at); s.Compat && s.load(at) == Nil {
				s.coverItem(t, key)
			}
			s.store(at, v)
			return
		}
		if at == 0 && s.tagOf(key) == tagShortString && s.tryAddField(t, key, v, origin) {
			return
		} else if at == 0 && key.IsInt() && s.tryGrowSmallList(t, key.Int(), v) {
			return
		} else if key == Nil {
			s.runtimeError("table index is nil")
		} else if key.IsFloat() {
			if f := key.Float(); f != f {
				s.runtimeError("table index is NaN")
			} else if n, whole := number.ToInteger(f); whole {
				s.RawSetInt(t, n, v)
				return
			}
		}
		if s.Collector().tryChange(&r, func() { s.addKey(t, key, v, at != 0, origin) }, &t, &key, &v) {
			return
		}
	}
}

// addKey is put for a key that has no slot, or one that it must leave. May collect.
func (s Tables) addKey(t, key, v Value, hasSlot bool, origin keyOrigin) {
	switch {
	case s.tagOf(key) == tagShortString && s.addField(&t, &key, &v, origin):
	case v == Nil:
	case key == SmallInt(1) && s.get(t, tableArray) == Nil && s.get(t, tableFields) == t:
		s.startList(t, v)
	case hasSlot:
		s.rebuild(&t, &key, &v, true)
		s.addEntry(t, key, v)
	case key.IsInt() && s.addToList(&t, key.Int(), &v):
	default:
		s.addEntry(t, key, v)
	}
}

func (s Tables) checkNotFrozen(t Value) {
	if s.tagOf(t) == tagFrozenTable {
		s.runtimeError("attempt to modify a frozen table")
	}
}

// Freeze makes every later change to a table, or to which metatable it has, an error.
func (s Tables) Freeze(t Value) { *s.u8(addr(t) + headerTag) = tagFrozenTable }

// IsFrozen reports whether v is a frozen table.
func (s Tables) IsFrozen(v Value) bool { return s.tagOf(v) == tagFrozenTable }

// addField gives a table the next shape, or reports that it has none to go to. A name takes its slot
// even for nil, so that objects which start with different fields unset share a shape. May collect.
func (s Tables) addField(t, key, v *Value, origin keyOrigin) bool {
	shape := s.get(*t, tableShape)
	if shape == dictionary || *v == Nil && origin == computedKey {
		return false
	}
	next := s.transition(shape, *key)
	if next == Nil && origin == namedKey {
		next = s.addTransition(shape, *key, t, key, v)
	}
	if next == Nil || origin == computedKey && !s.isLasting(next) {
		return false
	}
	fields, size := s.roomForField(*t, s.fieldCount(next)-1)
	if fields == Nil {
		fields = s.allocate(newVector.WithLength(size), t, v, &next)
	}
	s.takeShape(*t, next, fields, *v)
	return true
}

// tryAddField is addField where that needs no new shape and no collection.
func (s Tables) tryAddField(t, key, v Value, origin keyOrigin) bool {
	shape := s.get(t, tableShape)
	if shape == dictionary || v == Nil {
		return false
	}
	next := s.transition(shape, key)
	if next == Nil || origin == computedKey && !s.isLasting(next) {
		return false
	}
	fields, size := s.roomForField(t, s.fieldCount(shape))
	if fields == Nil {
		if fields = s.t.TryNew(newVector.WithLength(size)).Value(); fields == Nil {
			return false
		}
	}
	s.takeShape(t, next, fields, v)
	return true
}

// roomForField gives what can hold one more than a table's n fields, or else the size of a vector for them.
func (s Tables) roomForField(t Value, n int) (fields Value, size int) {
	switch fields = s.get(t, tableFields); {
	case n < s.length(fields):
		return fields, 0
	case fields == Nil && s.get(t, tableArray) != t && s.length(t) != 0:
		return t, 0
	}
	return Nil, max(defaultSlots, 2*n)
}

// takeShape gives a table a child of its shape, with v in the new field. It may move the others to a new part.
func (s Tables) takeShape(t, child, fields, v Value) {
	n := s.fieldCount(child) - 1
	if old := s.get(t, tableFields); fields != old {
		copy(s.values(addr(fields)+slotsData, n), s.values(addr(old)+slotsData, n))
		s.replacePart(t, tableFields, fields)
	}
	s.store(addr(t)+tableShape, child)
	s.store(addr(fields)+slotsData+slots(n), v)
}

// replacePart changes a table's list or its fields. If the old part was the table's own slots, it
// clears them.
func (s Tables) replacePart(t Value, which addr, part Value) {
	if s.get(t, which) == t {
		clear(s.values(addr(t)+slotsData, s.length(t)))
	}
	s.store(addr(t)+which, part)
}

// addEntry adds a key to the hash part. May collect.
func (s Tables) addEntry(t, key, v Value) {
	if s.get(t, tableShape) != dictionary {
		s.makeDictionary(&t, &key, &v)
	} else if s.restoreEntry(s.hashPart(t), key, v) {
		return
	}
	if s.isFull(s.hashPart(t)) {
		s.rebuild(&t, &key, &v, false)
		if at := s.find(t, key); at != 0 {
			s.store(at, v)
			return
		}
	}
	s.appendEntry(s.hashPart(t), key, v)
}

// makeDictionary moves a table's fields to a hash part, nils too, so that a traversal can go on.
// May collect.
func (s Tables) makeDictionary(t, a, b *Value) {
	hash := s.newHash(s.fieldCount(s.get(*t, tableShape))+1, t, a, b)
	fields := addr(s.get(*t, tableFields)) + slotsData
	for i, key := range s.keysOf(s.get(*t, tableShape)) {
		s.appendEntry(hash, key, s.load(fields+slots(i)))
	}
	s.replacePart(*t, tableFields, hash)
	s.store(addr(*t)+tableShape, dictionary)
}
