package vm

import (
	"math"
	"slices"
)

// The manual lets # give any border of a table with holes, but programs come to rely on the one that
// they have seen. That depends on the size of the list, so a small list gets the size that C Lua would
// give it, and is searched in the same order. In compat mode it takes every small key: see lastitem.go.

// resizeSmallList is addToList's choice of size for a small key. May collect.
func (s Tables) resizeSmallList(t *Value, n int64, v *Value) {
	list, hash, key := s.list(*t), s.hashPart(*t), SmallInt(int(n))
	isNext := int(n) == len(list)+1
	if s.Compat || isNext && hash == Nil && !slices.Contains(list, Nil) {
		s.growList(t, smallSizeFor(n), 0, v)
		return
	}
	var keys census
	others := keys.addEntries(s.entries(hash))
	isNext = isNext && keys.total == 0
	keys.add(key)
	keys.addList(list)
	if hash == Nil {
		others = s.fieldCount(s.get(*t, tableShape))
	}
	// C Lua chooses again when its hash part, whose size is zero or a power of two, is full.
	isFull := others&(others-1) == 0
	if size, _ := keys.bestSize(s.Dialect); size >= int(n) && (isFull || isNext) {
		s.growList(t, size, 0, v)
	} else if size != len(list) && isFull {
		s.rebuild(t, &key, v, true)
	}
}

// fillAfterGap prepares for a value in an empty slot that follows another. It reports false if the key
// belongs in the hash part after all: the first list of a table with a shape has defaultSlots, to spare
// two steps of growth, where C Lua's has room for only a lone t[1].
func (s Tables) fillAfterGap(t Value, at addr) bool {
	list, array := s.list(t), s.get(t, tableArray)
	i := uint64(at-addr(array)-slotsData) / word
	switch s.lowerFront(array, i); {
	case len(list) > smallList || i == 0 || i >= uint64(len(list)):
	case len(list) == defaultSlots && list[0] != Nil && list[1]|list[2]|list[3] == Nil && s.hashPart(t) == Nil && !s.Compat:
		return false
	case array != t && i > *s.scalar(array, vectorHint):
		*s.scalar(array, vectorHint) = i + 1
	}
	return true
}

// RawLen gives a border of a table.
func (s Tables) RawLen(t Value) int64 {
	if s.Compat {
		return s.lastItem(t)
	}
	list, array := s.list(t), s.get(t, tableArray)
	hint := s.scalar(array, vectorHint) // a table's own slots have none
	switch n := len(list); {
	case array != t && n > smallList && list[0] == Nil && *hint == 0:
		return 0 // scattered keys, and not a constructor's list that starts with nil
	case n == 0 || list[n-1] != Nil:
		return s.borderAbove(t, int64(n))
	case array == t:
		return int64(firstBorder(list))
	case int(*hint) >= n:
		*hint = uint64(firstBorder(list))
	default:
		*hint = uint64(borderNear(list, int(*hint)))
	}
	return int64(*hint)
}

// firstBorder finds a border in a list that ends in nil, with no hint.
func firstBorder(list []Value) int {
	n := len(list) - 1
	if n == 0 || list[n-1] != Nil {
		return n
	}
	return borderWithin(list, 0, len(list))
}

// borderNear finds a border in a list that ends in nil, which had one at n.
func borderNear(list []Value, n int) int {
	switch {
	case list[n] != Nil && list[n+1] == Nil:
		return n + 1
	case list[n] != Nil:
		return borderWithin(list, n+1, len(list))
	case n == 0 || list[n-1] != Nil:
		return n
	case n == 1 || list[n-2] != Nil:
		return n - 1
	}
	return borderWithin(list, 0, n)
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
func (s Tables) borderAbove(t Value, lo int64) int64 {
	if s.hashPart(t) == Nil || s.RawGetInt(t, lo+1) == Nil {
		return lo
	}
	lo = max(lo, 1)
	hi := 2 * lo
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
