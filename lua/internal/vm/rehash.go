package vm

import (
	"math/bits"

	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// A large table may be most of the limit, so it is never copied: its parts are compacted where they are,
// and extended or shortened by the heap. The table is whole at each point where the heap can refuse.

// load is how full an index may get, in sixteenths. Near the limit, longer probes are better than a larger one.
type load int

const usualLoad, loadNearLimit, loadAtLimit load = 12, 14, 15

func positionsFor(capacity int, l load) int { return 1 << bits.Len(uint(capacity*16/int(l))) }

// indexSize gives the bytes of an index: its positions, and a fingerprint for each entry.
func indexSize(positions, capacity int) int { return 4 * (positions + capacity) }

// rebuildInPlace is rebuild for a large dictionary, whose list should have size slots. May collect.
func (s Tables) rebuildInPlace(t *Value, size int, key, v *Value) {
	if more := size - len(s.list(*t)); more > 0 && s.canAfford(stats.Bytes(slots(more)), t, key, v) {
		s.growList(t, size, size, key, v)
	}
	if size = min(size, len(s.list(*t))); size == 0 && s.queueCapacity(*t) > 0 {
		s.recastQueue(t, key, v)
		return
	}
	isChurning := s.compactHash(s.hashPart(*t))
	var spilled census
	s.fitHash(t, len(s.entries(s.hashPart(*t)))/2+spilled.addList(s.list(*t)[size:])+1, isChurning, key, v)
	if size == len(s.list(*t)) {
		return
	}
	for list, i := s.list(*t), size; i < len(list); i++ {
		if list[i] != Nil {
			s.appendEntry(s.hashPart(*t), SmallInt(i+1), list[i])
		}
	}
	s.shortenList(t, size, key, v)
}

// shortenList drops the slots from size up, whose items the hash part has too. May collect.
func (s Tables) shortenList(t *Value, size int, key, v *Value) {
	if size == 0 {
		s.installList(*t, Nil)
		return
	}
	table, isShort := s.t.PushRoot(*t), false
	defer func() {
		if !isShort && !s.heapClosed { // a short list needs a copy, and there was no room for it
			s.takeInKeys(s.t.Root(table))
		}
	}()
	list := s.shorten(s.get(*t, tableArray), size, t, key, v)
	isShort, *s.scalar(list, vectorHint) = true, 0
	s.t.TruncateRoots(table)
	s.installList(*t, list)
}

// canAfford reports whether there is room for n bytes that a table could do without. May collect.
func (s Tables) canAfford(n stats.Bytes, keep ...*Value) bool {
	if n <= s.headroom(keep...) {
		return true
	}
	if n > s.Collector().occupied(keep...)/16 { // or each of many small tables would cost a collection
		s.collecting(s.t.CollectAll, keep...)
	}
	return n <= s.headroom(keep...)
}

// compactHash drops the entries that have no value, and reports whether there were any.
func (s Tables) compactHash(hash Value) bool {
	entries, kept := s.entries(hash), 0
	for kept < len(entries) && entries[kept+1] != Nil {
		kept += 2
	}
	if kept == len(entries) {
		if s.isRestored(hash) { // its index has some entries twice
			*s.u32(addr(hash) + hashFront) = 0
			s.reindex(hash, s.positions(hash))
		}
		return false
	}
	firstMoved := kept
	for i := kept; i < len(entries); i += 2 {
		if entries[i+1] != Nil {
			entries[kept], entries[kept+1] = entries[i], entries[i+1]
			kept += 2
		}
	}
	clear(entries[kept:])
	s.t.Touch(hash.Ref(), raw.Offset(hashData).Plus(firstMoved), kept-firstMoved)
	*s.scalar(hash, hashUsed), *s.u32(addr(hash) + hashFront) = uint64(kept/2), 0
	s.reindex(hash, s.positions(hash))
	return true
}

func (s Tables) positions(hash Value) int { return int(*s.scalar(hash, hashMask)) + 1 }

// reindex fills a part's index anew, which must have room for so many positions.
func (s Tables) reindex(hash Value, positions int) {
	*s.scalar(hash, hashMask) = uint64(positions - 1)
	clear(s.bytes(addr(s.get(hash, hashIndex))+indexData, indexSize(positions, 0)))
	for entries, i := s.entries(hash), 0; i < len(entries); i += 2 {
		if entries[i] != Nil {
			s.indexEntry(hash, entries[i], uint32(i/2+1))
		}
	}
}

// fitHash gives a dictionary's hash part room for n entries, and for enough more to pay for the next
// rebuild. Where keys come and go it prefers the room that it has. May collect.
func (s Tables) fitHash(t *Value, n int, isChurning bool, key, v *Value) {
	capacity := s.length(s.hashPart(*t)) / 2
	least, most := n+n/8, max(n+n/8, 2*capacity)
	if isChurning {
		most = n + n/2
	}
	switch {
	case 4*n <= capacity && capacity > longList:
		s.shrinkHash(t, 2*n, key, v)
	case n+n/4 <= capacity:
	case s.costOfExtending(*t, most, usualLoad) <= s.headroom(t, key, v)/3:
		s.extendHash(t, most, usualLoad, key, v)
	case n+n/16 < capacity:
	case s.canAfford(s.costOfExtending(*t, least, loadNearLimit), t, key, v):
		s.extendHash(t, least, loadNearLimit, key, v)
	default: // too few keys will come before the next rebuild to pay for it
		if s.spendOnValues(n * word); n+n/64 >= capacity {
			s.extendHash(t, n+n/32+1, loadAtLimit, key, v)
		}
	}
}

func (s Tables) costOfExtending(t Value, capacity int, l load) stats.Bytes {
	hash := s.hashPart(t)
	more := capacity - s.length(hash)/2
	return stats.Bytes(more*entrySize + indexSize(max(positionsFor(capacity, l)-s.positions(hash), 0), more))
}

// May collect.
func (s Tables) extendHash(t *Value, capacity int, l load, key, v *Value) {
	positions := max(positionsFor(capacity, l), s.positions(s.hashPart(*t)))
	size := indexSize(positions, capacity)
	index := s.extend(s.get(s.hashPart(*t), hashIndex), size, size, t, key, v)
	if s.store(addr(s.hashPart(*t))+hashIndex, index); positions != s.positions(s.hashPart(*t)) {
		s.reindex(s.hashPart(*t), positions)
	}
	hash := s.extend(s.hashPart(*t), 2*capacity, 2*capacity, t, key, v)
	s.store(addr(*t)+tableFields, hash)
}

// May collect.
func (s Tables) shrinkHash(t *Value, capacity int, key, v *Value) {
	hash := s.shorten(s.hashPart(*t), 2*capacity, t, key, v)
	s.store(addr(*t)+tableFields, hash)
	positions := min(positionsFor(capacity, usualLoad), s.positions(hash))
	s.reindex(hash, positions)
	index := s.shorten(s.get(hash, hashIndex), indexSize(positions, capacity), t, key, v)
	s.store(addr(s.hashPart(*t))+hashIndex, index)
}
