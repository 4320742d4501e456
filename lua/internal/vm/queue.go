package vm

import "github.com/tenure/tenure/stats"

// A queue's indexes only rise, so its list empties from the front, and must become a hash part in the end.
// The two need not fit side by side: the heap makes the one of the other's pages.

// emptyFront counts the nils that a list starts with.
func emptyFront(list []Value) (n int) {
	for n < len(list) && list[n] == Nil {
		n++
	}
	return n
}

// queueCapacity gives that of a hash part for all the keys of t, if one would fit in the room of its list,
// and otherwise 0.
func (s Tables) queueCapacity(t Value) int {
	list := s.list(t)
	items, entries := len(list)-emptyFront(list), len(s.entries(s.hashPart(t)))/2
	if n := items + entries + 1; n <= len(list)*4/9 && items >= max(longList, 8*entries) {
		return n + n/16
	}
	return 0
}

// isLastChanceForQueue reports whether t is a queue that has room to become a dictionary now, and would
// not once its list had more slots. May collect.
func (s Tables) isLastChanceForQueue(t *Value, more int, v *Value) bool {
	capacity := s.queueCapacity(*t)
	index := stats.Bytes(indexSize(positionsFor(capacity, loadAtLimit), capacity))
	if capacity == 0 || s.canAfford(index+stats.Bytes(slots(more)), t, v) {
		return false
	}
	return index <= s.headroom(t, v)+s.Collector().occupied(t, v)/8 // the limit is about that far beyond the headroom
}

// recastQueue moves all the keys of a dictionary that has a queueCapacity to a new hash part. May collect.
func (s Tables) recastQueue(t, key, v *Value) {
	list := s.list(*t)
	capacity, front := s.queueCapacity(*t), emptyFront(list)
	items, positions := len(list)-front, positionsFor(capacity, loadAtLimit)
	index := s.allocate(newIndex.WithLength(indexSize(positions, capacity)), t, key, v)
	hash := s.resize(s.get(*t, tableArray), func(list ref) (ref, error) {
		return s.t.Recast(list, newHash.WithLength(2*capacity), front, items)
	}, []*Value{t, key, v, &index})

	old := s.hashPart(*t)
	earlier := s.entries(old)
	entries := s.values(addr(hash)+hashData, len(earlier)+2*items)
	for i := items - 1; i >= 0; i-- {
		entries[len(earlier)+2*i], entries[len(earlier)+2*i+1] = SmallInt(front+i+1), entries[i]
	}
	copy(entries, earlier)
	s.storeInNew(hash, hashIndex, index)
	*s.scalar(hash, hashUsed), *s.scalar(hash, hashMask) = uint64(len(entries)/2), uint64(positions-1)
	s.t.SetWeakness(hash.Ref(), s.t.Weakness(old.Ref()))
	if !s.compactHash(hash) {
		s.reindex(hash, positions)
	}
	s.store(addr(*t)+tableFields, hash)
	s.installList(*t, Nil)
}
