package vm

import (
	"math/bits"
	"slices"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

const (
	smallList = 32      // up to it a list has the size that the dialect's own implementation gives it
	longList  = 1 << 11 // from it a list may grow by less than double, near the limit
	maxList   = 1 << 31
)

// addToList extends the list to take the key n, or reports that n belongs in the hash part.
// May collect.
func (s Tables) addToList(t *Value, n int64, v *Value) bool {
	list := s.list(*t)
	size := int64(len(list))
	switch isNear := n == size+1 || n <= size+size/2 && s.hashPart(*t) == Nil; {
	case n < 1 || n > maxList:
		return false
	case n <= smallList && len(s.entries(s.hashPart(*t))) <= 2*smallList:
		s.resizeSmallList(t, n, v)
	case !isNear:
	case size >= smallList && (!s.Gopher || n > gopherList) && !hasAtLeast(list, len(list)/4):
		key := raw.Int(n)
		s.rebuild(t, &key, v, true) // as for a queue, whose front is empty
	case size >= longList && list[0] == Nil && s.isLastChanceForQueue(t, int(size/8), v):
		key := raw.Int(n)
		if s.get(*t, tableShape) != dictionary {
			s.makeDictionary(t, &key, v)
		}
		s.rebuildInPlace(t, 0, &key, v)
	case size >= longList:
		s.growList(t, int(min(max(n, size+size/8), maxList)), int(min(2*size, maxList)), v)
	default:
		s.growList(t, max(defaultSlots, 2*int(size)), 0, v)
	}
	if s.Compat {
		s.gatherItems(t, n, v)
	}
	at := s.listSlot(*t, n)
	if at != 0 {
		s.store(at, *v)
	}
	return at != 0
}

// Append stores v after the border that t has once there is room, and gives its index. May collect.
func (s Tables) Append(t, v Value) (n int64) {
	for r := (relief{}); ; {
		s.checkNotFrozen(t)
		if n = s.RawLen(t) + 1; s.tryGrowSmallList(t, n, v) || s.Collector().tryChange(&r, func() { s.RawSetInt(t, n, v) }, &t, &v) {
			return n
		}
	}
}

// tryGrowSmallList is addKey for the item after a small, full list that has no hash part, where that needs no
// collection.
func (s Tables) tryGrowSmallList(t Value, n int64, v Value) bool {
	list := s.list(t)
	if n != int64(len(list)+1) || n > smallList || v == Nil || s.hashPart(t) != Nil || slices.Contains(list, Nil) ||
		n == 1 && s.get(t, tableFields) != t && s.length(t) == defaultSlots {
		return false
	}
	size := smallSizeFor(n)
	vector := s.t.TryNew(newVector.WithLength(size)).Value()
	if vector == Nil {
		return false
	}
	*s.scalar(vector, vectorHint) = uint64(size)
	items := s.values(addr(vector)+slotsData, size)
	items[copy(items, list)] = v
	if s.replacePart(t, tableArray, vector); s.Gopher {
		s.followList(t, len(list))
	}
	return true
}

func smallSizeFor(n int64) int { return max(defaultSlots, 1<<bits.Len64(uint64(n-1))) }

// startList is addToList's commonest case: the first item of a table whose own slots hold its fields.
// May collect.
func (s Tables) startList(t, v Value) {
	vector := s.allocate(newVector.WithLength(defaultSlots), &t, &v)
	*s.scalar(vector, vectorHint) = defaultSlots
	s.storeInNew(vector, slotsData, v)
	if s.store(addr(t)+tableArray, vector); s.Gopher {
		s.followList(t, 0)
	}
}

func b2i(b bool) int {
	if b {
		return 1
	}
	return 0
}

func hasAtLeast(list []Value, n int) bool {
	for i := 0; i < len(list) && n > 0; i++ {
		n -= b2i(list[i] != Nil)
	}
	return n <= 0
}

// growList gives the list at least size slots, or as many as roomy if that is more and memory allows,
// and takes in the hash part's keys that they cover. May collect.
func (s Tables) growList(t *Value, size, roomy int, keep ...*Value) {
	first := s.pushRoots(keep)
	grown, listed := *t, len(s.list(*t))
	if len(s.list(*t)) >= longList {
		grown = s.extend(s.get(*t, tableArray), size, roomy, t)
	} else if s.get(*t, tableArray) != Nil || s.get(*t, tableFields) == *t || s.length(*t) != size {
		grown = s.newListVector(size, len(s.list(*t)), t)
		copy(s.values(addr(grown)+slotsData, size), s.list(*t))
	}
	s.popRoots(first, keep)
	if s.installList(*t, grown); s.Gopher {
		s.followList(*t, listed)
	}
	s.takeInKeys(*t)
}

// takeInKeys moves the keys that a table's list covers out of its hash part.
func (s Tables) takeInKeys(t Value) {
	array, entries := s.get(t, tableArray), s.entries(s.hashPart(t))
	for i := 0; i < len(entries); i += 2 {
		if key := entries[i]; key.IsInt() && uint64(key.Int()-1) < uint64(s.length(array)) {
			s.store(addr(array)+slotsData+addr(key.Int()-1)*word, entries[i+1])
			entries[i], entries[i+1] = Nil, Nil
		}
	}
	s.spendOnValues(len(entries))
}

// newListVector makes a list whose border is likely near hint. May collect.
func (s Tables) newListVector(size, hint int, keep ...*Value) Value {
	vector := s.allocate(newVector.WithLength(size), keep...)
	if size <= smallList {
		hint = size
	}
	*s.scalar(vector, vectorHint) = uint64(hint)
	return vector
}

func (s Tables) installList(t, array Value) {
	s.replacePart(t, tableArray, array)
	if s.lowerFront(array, 0); s.Compat {
		s.coverList(t, s.length(array))
	}
	if hash := s.hashPart(t); hash != Nil && array != Nil {
		s.t.SetWeakness(array.Ref(), s.t.Weakness(hash.Ref())&tenure.WeakValues)
	}
}

// rebuild makes room for key in a table, which becomes a dictionary. Where its integer keys could
// matter, it chooses the list's size again. May collect.
func (s Tables) rebuild(t, key, v *Value, recount bool) {
	if s.get(*t, tableShape) != dictionary {
		s.makeDictionary(t, key, v)
	}
	if !s.Gopher {
		s.layOutAgain(t, key, v, recount)
		return
	}
	held := s.holdCursors(*t)
	s.layOutAgain(t, key, v, recount)
	s.restoreCursors(*t, held)
}

// May collect.
func (s Tables) layOutAgain(t, key, v *Value, recount bool) {
	var keys census
	keys.add(*key)
	total, size := 1+keys.addEntries(s.entries(s.hashPart(*t))), len(s.list(*t))
	// Counting a long list for a few keys would make each rebuild slow.
	if recount || keys.total > 0 && 8*keys.total >= size {
		total += keys.addList(s.list(*t))
		var covered int
		size, covered = keys.bestSize(s.Dialect)
		total -= covered
	}
	if recount { // any other rebuild has been paid for by the keys that filled the hash part
		s.spendOnValues((total + size) * word)
	}

	array, entries := s.get(*t, tableArray), len(s.entries(s.hashPart(*t)))/2
	if entries >= longList || size != s.length(array) && s.length(array) >= longList {
		s.rebuildInPlace(t, size, key, v)
		return
	}
	removed := entries - s.liveEntries(s.hashPart(*t))
	if size != s.length(array) {
		if array = Nil; size > 0 {
			array = s.newListVector(size, 0, t, key, v)
		}
	}
	// Where keys come and go, leave as much room again, or the next rebuild would come too soon.
	hash := s.newHash(total+min(total, 4*removed), t, key, v, &array)
	s.t.SetWeakness(hash.Ref(), s.t.Weakness(s.hashPart(*t).Ref()))
	s.moveEntries(*t, array, hash)
}

// moveEntries gives a dictionary a new hash part, and a list that may be the old one.
func (s Tables) moveEntries(t, array, hash Value) {
	add := func(key, v Value) {
		if v == Nil {
			return
		}
		if key.IsInt() && uint64(key.Int()-1) < uint64(s.length(array)) {
			s.store(addr(array)+slotsData+addr(key.Int()-1)*word, v)
		} else {
			s.initEntry(hash, key, v)
		}
	}
	if array != s.get(t, tableArray) {
		for i, item := range s.list(t) {
			add(SmallInt(i+1), item)
		}
		s.installList(t, array)
	}
	for entries, i := s.entries(s.hashPart(t)), 0; i < len(entries); i += 2 {
		add(entries[i], entries[i+1])
	}
	s.store(addr(t)+tableFields, hash)
}

// census counts keys that could be in a list, by the power of two that covers them.
type census struct {
	counts [32]int
	total  int
}

func (c *census) add(key Value) {
	if key.IsInt() && uint64(key.Int()-1) < maxList {
		c.counts[bits.Len64(uint64(key.Int()-1))]++
		c.total++
	}
}

// addList and addEntries give the number of keys that have values.
func (c *census) addList(list []Value) (n int) {
	for i, item := range list {
		if item != Nil {
			c.add(SmallInt(i + 1))
			n++
		}
	}
	return n
}

func (c *census) addEntries(entries []Value) (n int) {
	for i := 0; i < len(entries); i += 2 {
		if entries[i+1] != Nil {
			c.add(entries[i])
			n++
		}
	}
	return n
}

// bestSize gives the largest list that would be over a quarter full, and so no larger than a hash
// part for the keys that it covers. A small one must be over half full, as in C Lua; in compat mode
// it may be as empty as gopher-lua's.
func (c *census) bestSize(d Dialect) (size, covered int) {
	sum := 0
	for power := 0; sum < c.total; power++ {
		least := 1 << power / 4
		if 1<<power <= smallList || d.Gopher && 1<<power <= gopherList {
			least = 1 << power / 2 * b2i(!d.Compat)
		}
		if sum += c.counts[power]; c.counts[power] > 0 && sum > least {
			size, covered = 1<<power, sum
		}
	}
	return size, covered
}

// ListItem gives v[i] if v is a table that has it in its list, and otherwise nil.
func (s Tables) ListItem(v Value, i int64) Value {
	if s.tagOf(v) < tagFrozenTable {
		return Nil
	}
	return s.load(s.listSlot(v, i))
}

// ReplaceListItem stores t[i], if t is a table that may change and has a value there, in its list.
func (s Tables) ReplaceListItem(t Value, i int64, v Value) bool {
	if s.tagOf(t) != tagTable {
		return false
	}
	at := s.listSlot(t, i)
	if s.load(at) == Nil {
		return false
	}
	s.store(at, v)
	return true
}

// listSlot gives the address of t[i] in the list, or 0.
func (s Tables) listSlot(t Value, i int64) addr {
	if array := s.get(t, tableArray); uint64(i-1) < uint64(s.length(array)) {
		return s.settleAt(array, addr(array)+slotsData+addr(i-1)*word)
	}
	return 0
}

// IsRawToLibraries reports whether v is a table whose metatable pairs, ipairs and the table library
// ignore, as they do every table's in Lua 5.1.
func (s Tables) IsRawToLibraries(v Value) bool { return s.Compat && s.IsTable(v) }

// PlainList lends the list of v, if v is a table that is not frozen and in which a library meets no
// __index, __newindex or __len. It may end in nils, and the table may have further integer keys. After
// writing references to it, call TouchList.
func (s Tables) PlainList(v Value) ([]Value, bool) {
	const events = 1<<EventIndex | 1<<EventNewIndex | 1<<EventLen
	if s.tagOf(v) != tagTable {
		return nil, false
	}
	meta := s.get(v, tableMeta)
	return s.list(v), meta == Nil || s.Compat || *s.scalar(s.get(meta, tableShape), shapeLacks)&events == events
}

// TouchList is the write barrier for the elements of PlainList from lo up to hi.
func (s Tables) TouchList(t Value, lo, hi int) {
	if s.lowerFront(s.get(t, tableArray), uint64(lo)); s.Compat {
		s.coverList(t, hi)
	}
	s.t.Touch(s.get(t, tableArray).Ref(), raw.Offset(slotsData).Plus(lo), hi-lo)
}
