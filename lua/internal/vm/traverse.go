package vm

// Cursor is a position in a traversal: first the list, and then the other keys in the order of
// their arrival. Zero is the start. It stays good while no key is added.
type Cursor int

// Traverse gives the first entry of a table at or after the cursor, and the cursor after it.
// The key is nil at the end.
func (s Tables) Traverse(t Value, from Cursor) (key, v Value, next Cursor) {
	list, i := s.list(t), int(from)
	for ; i < len(list); i++ {
		if s.fuel--; list[i] != Nil {
			return SmallInt(i + 1), list[i], Cursor(i + 1)
		}
	}
	shape, fields := s.get(t, tableShape), s.get(t, tableFields)
	if shape == dictionary {
		if i == len(list) {
			i += s.firstEntry(fields)
		}
		for entries := s.entries(fields); 2*(i-len(list)) < len(entries); i++ {
			s.fuel--
			if entry := entries[2*(i-len(list)):]; entry[1] != Nil && entry[0] != Nil {
				return entry[0], entry[1], Cursor(i + 1)
			}
		}
		return Nil, Nil, Cursor(i)
	}
	for keys := s.keysOf(shape); i-len(list) < len(keys); i++ {
		s.fuel--
		if v := s.get(fields, slotsData+slots(i-len(list))); v != Nil {
			return keys[i-len(list)], v, Cursor(i + 1)
		}
	}
	return Nil, Nil, Cursor(i)
}

// firstEntry gives the number of a hash part's first entry that may have a value. It erases a long run
// of removed keys at the start, so that taking the first key again and again stays quick.
func (s Tables) firstEntry(hash Value) int {
	const longRun = 16
	first, entries := s.frontOf(hash), s.entries(hash)
	live := first
	for 2*live < len(entries) && entries[2*live+1] == Nil {
		live++
	}
	if live-first >= longRun {
		clear(entries[2*first : 2*live])
		*s.u32(addr(hash) + hashFront) += uint32(live - first)
	}
	return live
}

// A long list remembers how many nils it starts with, so that taking the first key of a queue stays quick.
//
// Rule gaps-lower-the-front: whoever gives a value to an empty slot that is the first, or follows another,
// lowers the front to it. No other store can fall among those nils.

// firstItem gives the cursor of a long list's first item, or of its end.
func (s Tables) firstItem(t Value) Cursor {
	list, front := s.list(t), s.scalar(s.get(t, tableArray), vectorFront)
	i := int(*front / word)
	for ; i < len(list) && list[i] == Nil; i++ {
		s.fuel--
	}
	*front = uint64(slots(i))
	return Cursor(i)
}

// lowerFront takes any list, and a position that may be outside it.
func (s Tables) lowerFront(array Value, position uint64) {
	if n := s.length(array); n > maxOwnList && position < uint64(n) {
		if front := s.scalar(array, vectorFront); position*word < *front {
			*front = position * word
		}
	}
}

// Next gives the entry after key, as Lua's next does.
func (s Tables) Next(t, key Value) (Value, Value) {
	var cursor Cursor
	if key != Nil {
		cursor = s.cursorAfter(t, key)
	} else if len(s.list(t)) > maxOwnList {
		cursor = s.firstItem(t)
	}
	key, v, _ := s.Traverse(t, cursor)
	return key, v
}

func (s Tables) cursorAfter(t, key Value) Cursor {
	at, n := s.find(t, key), len(s.list(t))
	list, fields := addr(s.get(t, tableArray))+slotsData, s.get(t, tableFields)
	switch {
	case at == 0:
		erased := s.findErased(s.hashPart(t), key)
		if erased < 0 {
			s.runtimeError("invalid key to 'next'")
		}
		return Cursor(n + erased + 1)
	case at-list < slots(n):
		return Cursor((at-list)/word) + 1
	case s.get(t, tableShape) == dictionary:
		return Cursor(n) + Cursor((at-addr(fields)-hashData)/entrySize) + 1
	}
	return Cursor(n) + Cursor((at-addr(fields)-slotsData)/word) + 1
}
