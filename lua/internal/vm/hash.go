package vm

import (
	"bytes"
	"math/bits"
	"math/rand/v2"

	"github.com/tenure/tenure/raw"
)

// A hash part is a list of entries in the order of their arrival, and an index into it with linear
// probing, which is never full. An entry stays, with a nil value or with neither key nor value, until
// adding a key rebuilds the part. Nil reads as an empty part. See also fingerprint.go.
const entrySize = 2 * word

// hashSeeds differ for each process, so that no script can choose keys that collide.
var hashSeeds = [2]uint64{rand.Uint64(), rand.Uint64() | 1}

func mix(n uint64) uint64 {
	hi, lo := bits.Mul64(n^hashSeeds[0], hashSeeds[1])
	hi, lo = bits.Mul64(hi^lo, hashSeeds[1])
	return hi ^ lo
}

// hashOf hashes a key, and gives an object its identity if it has none. Floats must not be whole.
func (s Tables) hashOf(key Value) uint64 {
	switch s.tagOf(key) {
	case tagShortString:
		return *s.scalar(key, stringHash)
	case tagLongString:
		if *s.scalar(key, stringHash) == 0 {
			s.fuel -= int64(s.length(key)) / 4
			s.setHash(key, raw.HashOf(s.Bytes(key)))
		}
		return *s.scalar(key, stringHash)
	case tagBox:
		return mix(*s.scalar(key, boxValue))
	case tagNone:
		return mix(uint64(key))
	case tagCell:
		return 0
	case tagTable, tagFrozenTable:
		if id := *s.scalar(key, tableIdentity); id != 0 {
			return mix(id)
		}
	}
	return mix(uint64(s.t.KeyIdentity(key.Ref())))
}

// entryAt gives the address of the entry that the index has at position i, or 0.
func (s Tables) entryAt(hash Value, i uint64) addr {
	n := *s.u32(addr(s.get(hash, hashIndex)) + indexData + addr(i&*s.scalar(hash, hashMask)*4))
	if n == 0 {
		return 0
	}
	return addr(hash) + hashData + addr(n-1)*entrySize
}

// findPlain gives the address of the value for a key that is equal only to itself, or 0.
func (s Tables) findPlain(hash, key Value, i uint64) addr {
	for ; ; i++ {
		entry := s.entryAt(hash, i)
		if entry == 0 {
			return 0
		}
		if s.load(entry) == key {
			return s.settleAt(hash, entry+word)
		}
	}
}

// findWhere is findPlain for keys that are compared by content.
func (s Tables) findWhere(hash Value, i uint64, matches func(key Value) bool) addr {
	for ; ; i++ {
		entry := s.entryAt(hash, i)
		if entry == 0 {
			return 0
		}
		if matches(s.load(s.settleAt(hash, entry))) {
			return entry + word
		}
	}
}

func (s Tables) findWide(hash Value, n int64) addr {
	return s.findWhere(hash, mix(uint64(n)), func(k Value) bool { return s.tagOf(k) == tagBox && int64(*s.scalar(k, boxValue)) == n })
}

func (s Tables) findLong(hash, key Value) addr {
	h := s.hashOf(key)
	return s.findWhere(hash, h, func(k Value) bool {
		return k == key || s.tagOf(k) == tagLongString && *s.scalar(k, stringHash) == h && s.sameBytes(k, key)
	})
}

func (s *State) sameBytes(a, b Value) bool {
	if s.length(a) != s.length(b) {
		return false
	}
	s.spendOnValues(s.length(a) / 4)
	return bytes.Equal(s.Bytes(a), s.Bytes(b))
}

// entries lends the keys and values that have been appended.
func (s Tables) entries(hash Value) []Value {
	s.settleAll(hash)
	return s.values(addr(hash)+hashData, 2*int(*s.scalar(hash, hashUsed)))
}

func (s Tables) isFull(hash Value) bool { return 2*int(*s.scalar(hash, hashUsed)) == s.length(hash) }

func (s Tables) liveEntries(hash Value) (n int) {
	entries := s.entries(hash)
	for i := 1; i < len(entries); i += 2 {
		if entries[i] != Nil {
			n++
		}
	}
	return n
}

// newHash makes a part with room for n entries, and if they are few for some more, so that churn does not
// rebuild it at every turn. May collect.
func (s Tables) newHash(n int, keep ...*Value) Value {
	capacity := n
	if n <= longList {
		capacity = 1 << bits.Len(uint(max(n+n/4, 4)-1))
	}
	return s.newHashOf(capacity, positionsFor(capacity, usualLoad), keep...)
}

// May collect.
func (s Tables) newHashOf(capacity, positions int, keep ...*Value) Value {
	first := s.pushRoots(keep)
	index := s.allocate(newIndex.WithLength(indexSize(positions, capacity)))
	hash := s.allocate(newHash.WithLength(2*capacity), &index)
	s.popRoots(first, keep)
	*s.scalar(hash, hashMask) = uint64(positions - 1)
	s.storeInNew(hash, hashIndex, index)
	return hash
}

// appendEntry adds a key that the part does not have, and for which it has room.
func (s Tables) appendEntry(hash, key, v Value) {
	entry := s.initEntry(hash, key, v)
	s.store(entry, key)
	s.store(entry+word, v)
}

// initEntry is appendEntry for a part that is new, and so needs no barrier, which would keep all of a
// weak one's keys through the cycle under way. It gives the entry's address.
func (s Tables) initEntry(hash, key, v Value) addr {
	used := s.scalar(hash, hashUsed)
	entry := hashData + addr(*used)*entrySize
	s.storeInNew(hash, entry, key)
	s.storeInNew(hash, entry+word, v)
	*used++
	s.indexEntry(hash, key, uint32(*used))
	return addr(hash) + entry
}

func (s Tables) indexEntry(hash, key Value, number uint32) {
	index, mask := addr(s.get(hash, hashIndex))+indexData, *s.scalar(hash, hashMask)
	if s.Compat {
		s.coverEntry(hash, key)
	}
	h := s.hashOf(key)
	*s.fingerprint(hash, number) = s.printOf(key)
	i := h & mask
	for *s.u32(index + addr(i*4)) != 0 {
		i = (i + 1) & mask
	}
	*s.u32(index + addr(i*4)) = number
}

// copyEntries fills a new part.
func (s Tables) copyEntries(to, from Value) {
	entries := s.entries(from)
	for i := 0; i < len(entries); i += 2 {
		if entries[i+1] != Nil {
			s.initEntry(to, entries[i], entries[i+1])
		}
	}
}
