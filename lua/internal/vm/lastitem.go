package vm

import "math/bits"

// In compat mode # gives a table's last item, whatever holes come before it, and a traversal takes a sequence
// in order, however it was filled. Both follow from gopher-lua's keeping every key below maxItem in one array.
//
// Rule bounds-cover-the-items: in compat mode no item lies beyond a list's hint, or a hash part's hashTopKey.
// Whoever gives an item to an empty slot raises its bound, and only # lowers one.

const (
	maxItem = 1 << 26
	// gopherList is the highest key that the Gopher dialect always keeps in the list, and so in order.
	gopherList = 1 << 10
)

// lastItem is RawLen in compat mode.
func (s Tables) lastItem(t Value) int64 {
	list, array := s.list(t), s.get(t, tableArray)
	if last := s.lastInHash(t); last > int64(len(list)) {
		return last
	}
	n, hint := len(list), s.scalar(array, vectorHint)
	hasHint := array != t && array != Nil
	if hasHint {
		n = min(n, int(*hint))
	}
	for n > 0 && list[n-1] == Nil {
		n--
	}
	if hasHint {
		s.fuel -= int64(min(len(list), int(*hint))-n) / 16
		*hint = uint64(n)
	}
	if n >= maxItem-1 {
		return s.borderAbove(t, int64(n))
	}
	return int64(n)
}

// lastInHash takes time for the gap below the bound, or for all entries if they are fewer.
func (s Tables) lastInHash(t Value) int64 {
	hash := s.hashPart(t)
	if hash == Nil {
		return 0
	}
	bound, listed := s.u32(addr(hash)+hashTopKey), uint32(s.length(s.get(t, tableArray)))
	for steps := *s.scalar(hash, hashUsed); *bound > listed && steps > 0; *bound, steps = *bound-1, steps-1 {
		if s.RawGetInt(t, int64(*bound)) != Nil {
			return int64(*bound)
		}
		s.fuel--
	}
	if *bound > listed {
		*bound = 0
		for entries, i := s.entries(hash), 0; i < len(entries); i += 2 {
			if entries[i+1] != Nil {
				s.coverEntry(hash, entries[i])
			}
		}
	} else {
		*bound = 0
	}
	return int64(*bound)
}

func (s Tables) coverEntry(hash, key Value) {
	if bound := s.u32(addr(hash) + hashTopKey); key.IsInt() && key.Int() > int64(*bound) && key.Int() < maxItem {
		*bound = uint32(key.Int())
	}
}

// coverItem raises the bound for a key that has a slot.
func (s Tables) coverItem(t, key Value) {
	if key.IsFloat() { // it is whole, or else the bound is merely loose
		key = SmallInt(int(min(max(key.Float(), 0), maxList)))
	}
	if array := s.get(t, tableArray); key.IsInt() && uint64(key.Int()-1) < uint64(s.length(array)) {
		s.coverList(t, int(key.Int()))
	} else if hash := s.hashPart(t); hash != Nil {
		s.coverEntry(hash, key)
	}
}

func (s Tables) coverList(t Value, n int) {
	if array := s.get(t, tableArray); array != t && array != Nil {
		*s.scalar(array, vectorHint) = max(*s.scalar(array, vectorHint), uint64(n))
	}
}

// gatherItems follows the arrival of the key n. It extends the list over the items of the hash part, if any of
// those is higher and they could fill a quarter of the new slots. May collect.
func (s Tables) gatherItems(t *Value, n int64, v *Value) {
	if s.Gopher && n <= gopherList && int(n) > len(s.list(*t)) {
		s.growList(t, 1<<bits.Len(uint(n-1)), 0, v)
	}
	hash, size := s.hashPart(*t), len(s.list(*t))
	if top := int(*s.u32(addr(hash) + hashTopKey)); top > max(size, int(n)) && top-size <= 4*int(*s.scalar(hash, hashUsed)) {
		s.growList(t, max(top, size+size/8), max(top, 2*size), v)
	}
}
