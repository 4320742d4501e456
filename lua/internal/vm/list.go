package vm

import (
	"math"
	"math/bits"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

const (
	smallList = 16      // up to it a list grows however empty it is
	longList  = 1 << 11 // from it a list may grow by less than double, near the limit
	maxList   = 1 << 31
)

// addToList extends the list to take the key n, or reports that n belongs in the hash part.
// May collect.
func (s *State) addToList(t *Value, n int64, v *Value) bool {
	list := s.list(*t)
	size := int64(len(list))
	isNear := n == size+1 || n <= size+size/2 && s.hashPart(*t) == Nil
	if n < 1 || !isNear || n > maxList {
		return false
	}
	if size > smallList && !hasAtLeast(list, len(list)/4) {
		key := raw.Int(n)
		s.rebuild(t, &key, v, true) // as for a queue, whose front is empty
	} else if size >= longList {
		s.growList(t, int(min(max(n, size+size/8), maxList)), int(min(2*size, maxList)), v)
	} else {
		s.growList(t, max(defaultSlots, 2*int(size)), 0, v)
	}
	at := s.findInt(*t, n)
	if at != 0 {
		s.store(at, *v)
	}
	return at != 0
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
func (s *State) growList(t *Value, size, roomy int, keep *Value) {
	grown := *t
	if roomy > 0 {
		grown = s.extend(*s.at(*t + tableArray), size, roomy, t, keep)
	} else if *s.at(*t + tableArray) != Nil || *s.at(*t + tableFields) == *t || s.length(*t) < size {
		grown = s.allocate(newVector.WithLength(size), t, keep)
		*s.at(grown + vectorHint) = Value(copy(s.values(grown+slotsData, size), s.list(*t)))
	}
	s.installList(*t, grown)
	for entries, i := s.entries(s.hashPart(*t)), 0; i < len(entries); i += 2 {
		if key := entries[i]; key.IsInt() && uint64(key.Int()-1) < uint64(s.length(grown)) {
			s.store(grown+slotsData+addr(key.Int()-1)*word, entries[i+1])
			entries[i], entries[i+1] = Nil, Nil
		}
	}
	s.spendOnValues(len(s.entries(s.hashPart(*t))))
}

func (s *State) installList(t, array Value) {
	s.replacePart(t, tableArray, array)
	if hash := s.hashPart(t); hash != Nil && array != Nil {
		s.t.SetWeakness(array.Ref(), s.t.Weakness(hash.Ref())&tenure.WeakValues)
	}
}

// rebuild makes room for key in a table, which becomes a dictionary. Where its integer keys could
// matter, it chooses the list's size again. May collect.
func (s *State) rebuild(t, key, v *Value, recount bool) {
	if *s.at(*t + tableShape) != dictionary {
		s.makeDictionary(t, key, v)
	}
	var keys census
	keys.add(*key)
	total, size := 1, len(s.list(*t))
	for entries, i := s.entries(s.hashPart(*t)), 0; i < len(entries); i += 2 {
		if entries[i+1] != Nil {
			keys.add(entries[i])
			total++
		}
	}
	// Counting a long list for a few keys would make each rebuild slow.
	if recount || keys.total > 0 && 8*keys.total >= size {
		for i, item := range s.list(*t) {
			if item != Nil {
				keys.add(SmallInt(i + 1))
				total++
			}
		}
		var covered int
		size, covered = keys.bestSize()
		total -= covered
	}
	if recount { // any other rebuild has been paid for by the keys that filled the hash part
		s.spendOnValues((total + size) * word)
	}

	array, entries := *s.at(*t + tableArray), len(s.entries(s.hashPart(*t)))/2
	removed := entries - s.liveEntries(s.hashPart(*t))
	if size == s.length(array) && removed == 0 && entries >= longList {
		s.extendHash(t, key, v)
		return
	}
	if size != s.length(array) {
		if array = Nil; size > 0 {
			array = s.allocate(newVector.WithLength(size), t, key, v)
		}
	}
	// Where keys come and go, leave as much room again, or the next rebuild would come too soon.
	hash := s.newHash(total+min(total, 4*removed), t, key, v, &array)
	s.t.SetWeakness(hash.Ref(), s.t.Weakness(s.hashPart(*t).Ref()))
	s.moveEntries(*t, array, hash)
}

// moveEntries gives a dictionary a new hash part, and a list that may be the old one.
func (s *State) moveEntries(t, array, hash Value) {
	add := func(key, v Value) {
		if v == Nil {
			return
		}
		if key.IsInt() && uint64(key.Int()-1) < uint64(s.length(array)) {
			s.store(array+slotsData+addr(key.Int()-1)*word, v)
		} else {
			s.appendEntry(hash, key, v)
		}
	}
	if array != *s.at(t + tableArray) {
		for i, item := range s.list(t) {
			add(SmallInt(i+1), item)
		}
		s.installList(t, array)
	}
	for entries, i := s.entries(s.hashPart(t)), 0; i < len(entries); i += 2 {
		add(entries[i], entries[i+1])
	}
	s.store(t+tableFields, hash)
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

// bestSize gives the largest list that would be over a quarter full, and so no larger than a hash
// part for the keys that it covers.
func (c *census) bestSize() (size, covered int) {
	sum := 0
	for power, n := range c.counts {
		if sum += n; n > 0 && sum > 1<<power/4 {
			size, covered = 1<<power, sum
		}
	}
	return size, covered
}

// RawLen gives a border of a table.
func (s *State) RawLen(t Value) int64 {
	list := s.list(t)
	array := *s.at(t + tableArray)
	if array != t && len(list) > 0 && list[0] == Nil && *s.at(array + vectorHint) == 0 {
		return 0 // scattered keys, and not a constructor's list that starts with nil
	}
	if n := len(list); n == 0 || list[n-1] != Nil {
		return s.borderAbove(t, int64(n))
	}
	if array == t {
		n := len(list) - 1
		for n > 0 && list[n-1] == Nil {
			n--
		}
		return int64(n)
	}
	hint := s.at(array + vectorHint)
	n := min(int(*hint), len(list)-1)
	switch {
	case list[n] != Nil && list[n+1] == Nil:
		n++
	case list[n] != Nil:
		n = borderWithin(list, n+1, len(list))
	case n == 0 || list[n-1] != Nil:
	case n == 1 || list[n-2] != Nil:
		n--
	default:
		n = borderWithin(list, 0, n-1)
	}
	*hint = Value(n)
	return int64(n)
}

// borderWithin finds a border between the key lo, which is 0 or present, and hi, which is absent.
func borderWithin(list []Value, lo, hi int) int {
	for hi-lo > 1 {
		if middle := (lo + hi) / 2; list[middle-1] != Nil {
			lo = middle
		} else {
			hi = middle
		}
	}
	return lo
}

// borderAbove finds a border from the key lo, which is 0 or present, up.
func (s *State) borderAbove(t Value, lo int64) int64 {
	if s.hashPart(t) == Nil {
		return lo
	}
	hi := lo + 1
	for s.RawGetInt(t, hi) != Nil {
		if hi == math.MaxInt64 {
			return hi
		}
		lo, hi = hi, hi+min(hi, math.MaxInt64-hi)
	}
	for hi-lo > 1 {
		if middle := lo + (hi-lo)/2; s.RawGetInt(t, middle) != Nil {
			lo = middle
		} else {
			hi = middle
		}
	}
	return lo
}

// ListItem gives v[i] if v is a table that has it in its list, and otherwise nil.
func (m memory) ListItem(v Value, i int64) Value {
	if m.tagOf(v) < tagFrozenTable {
		return Nil
	}
	return *m.at(m.listSlot(v, i))
}

// ReplaceListItem stores t[i], if t is a table that may change and has a value there, in its list.
func (s *State) ReplaceListItem(t Value, i int64, v Value) bool {
	if s.tagOf(t) != tagTable {
		return false
	}
	at := s.listSlot(t, i)
	if *s.at(at) == Nil {
		return false
	}
	s.store(at, v)
	return true
}

// listSlot gives the address of t[i] in the list, or 0.
func (m memory) listSlot(t Value, i int64) addr {
	if array := *m.at(t + tableArray); uint64(i-1) < uint64(m.length(array)) {
		return array + slotsData + addr(i-1)*word
	}
	return 0
}

// PlainList lends the list of v, if v is a table that is not frozen and that no __index, __newindex
// or __len affects. It may end in nils, and the table may have further integer keys. After writing
// references to it, call TouchList.
func (s *State) PlainList(v Value) ([]Value, bool) {
	const events = 1<<EventIndex | 1<<EventNewIndex | 1<<EventLen
	if s.tagOf(v) != tagTable {
		return nil, false
	}
	meta := *s.at(v + tableMeta)
	return s.list(v), meta == Nil || *s.at(*s.at(meta + tableShape) + shapeLacks)&events == events
}

// TouchList is the write barrier for the elements of PlainList from lo up to hi.
func (s *State) TouchList(t Value, lo, hi int) {
	s.t.Touch(s.at(t+tableArray).Ref(), raw.Offset(slotsData).Plus(lo), hi-lo)
}
