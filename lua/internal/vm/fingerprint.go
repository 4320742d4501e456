package vm

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/tenure/tenure/raw"
)

// The collector erases a removed key that nothing else refers to, but a script can make an equal one again. Each entry
// of a hash part therefore keeps a fingerprint, by which that key still finds its place: so no collection changes the
// order of keys, or loses a traversal's position.
//
// Saved states hold fingerprints, so they have no seed, and docs/saved-format.md fixes them for ever. They never decide
// where a key is in the index. An entry that was restored without its key is there under its fingerprint alone, until
// the part is rebuilt.

const (
	textFactor, wordFactor = 0x9E3779B97F4A7C15, 0x61C88647
	// These set the keys that are not numbers apart from small integers.
	printOfObjects, printOfBooleans, printOfLight = 0x5000_0000, 0x4FFF_FFFE, 0x3000_0000

	// hasRestoredPrints is a bit of hashFront. A core adds no string to such a part.
	hasRestoredPrints = 1 << 31
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func printOfWord(n uint64) uint32 { return uint32(n + n>>32*wordFactor) }

// printOfText takes a text that, if it is short, has zeroes after it up to a whole word, as one in the heap does.
func printOfText(text []byte) uint32 {
	if len(text) > maxShort {
		return crc32.Checksum(text, castagnoli)
	}
	sum := uint64(len(text)) * textFactor
	for at := 0; at < len(text); at += word {
		sum ^= binary.LittleEndian.Uint64(text[at : at+word])
		sum = (sum ^ sum>>32) * textFactor
	}
	return uint32(sum >> 32)
}

// setHash gives a string its hash: the lower half of a seeded one, below its fingerprint.
func (m memory) setHash(str Value, seeded raw.Hash) {
	n := m.length(str)
	*m.scalar(str, stringHash) = uint64(printOfText(m.bytes(addr(str)+stringData, (n+word-1)&^(word-1))[:n]))<<32 | uint64(uint32(seeded))
}

// printOf gives the fingerprint of a key that has been hashed.
func (s Tables) printOf(key Value) uint32 {
	switch tag := s.tagOf(key); {
	case tag == tagShortString || tag == tagLongString:
		return uint32(*s.scalar(key, stringHash) >> 32)
	case key.IsInt():
		return printOfWord(uint64(key.Int()))
	case tag == tagBox:
		return printOfWord(*s.scalar(key, boxValue))
	case key.IsFloat():
		return printOfWord(math.Float64bits(key.Float()))
	case key.IsImmediate():
		return printOfWord(key.Immediate()) + printOfLight
	case tag == tagNone || tag == tagCell:
		return uint32(b2i(key == True)) + printOfBooleans
	case tag >= tagFrozenTable:
		return printOfWord(*s.scalar(key, tableIdentity)) + printOfObjects
	}
	return printOfWord(uint64(s.t.KeyIdentity(key.Ref()))) + printOfObjects
}

// fingerprint points to that of the entry that the index knows by this number.
func (s Tables) fingerprint(hash Value, number uint32) *uint32 {
	return s.u32(addr(s.get(hash, hashIndex)) + indexData + (addr(*s.scalar(hash, hashMask))+addr(number))*4)
}

// frontOf gives the number of a part's first entries that have neither key nor value, for good.
func (s Tables) frontOf(hash Value) int {
	return int(*s.u32(addr(hash) + hashFront) &^ hasRestoredPrints)
}

func (s Tables) isRestored(hash Value) bool {
	return *s.u32(addr(hash) + hashFront)&hasRestoredPrints != 0
}

// findErased gives the last entry from which a key has been erased, counted from 0, or -1.
func (s Tables) findErased(hash, key Value) int {
	last, _ := s.findErasedBy(hash, s.hashOf(key), s.printOf(key))
	return last
}

// findErasedText is findErased for a string that the state need not have.
func (s Tables) findErasedText(hash Value, text string) int {
	padded := bytesOf(text)
	if len(text) <= maxShort {
		padded = append(make([]byte, 0, maxShort), text...)
	}
	last, _ := s.findErasedBy(hash, uint64(raw.HashOf(padded)), printOfText(padded))
	return last
}

// findErasedBy also reports whether the index leads the key to that entry.
func (s Tables) findErasedBy(hash Value, h uint64, fingerprint uint32) (last int, isIndexed bool) {
	if last = s.lastErased(hash, h, fingerprint); s.isRestored(hash) {
		if restored := s.lastErased(hash, mix(uint64(fingerprint)), fingerprint); restored > last {
			return restored, false
		}
	}
	return last, true
}

func (s Tables) lastErased(hash Value, i uint64, fingerprint uint32) int {
	last := -1
	for ; s.entryAt(hash, i) != 0; i++ {
		entry := s.settleAt(hash, s.entryAt(hash, i))
		if n := (entry - addr(hash) - hashData) / entrySize; s.load(entry) == Nil && *s.fingerprint(hash, uint32(n+1)) == fingerprint {
			last = max(last, int(n))
		}
	}
	return last
}

// restoreEntry gives a string its erased entry back, if that can still be used.
func (s Tables) restoreEntry(hash, key, v Value) bool {
	if !s.IsString(key) {
		return false
	}
	n, isIndexed := s.findErasedBy(hash, s.hashOf(key), s.printOf(key))
	if n < s.frontOf(hash) {
		return false
	}
	s.store(addr(hash)+hashData+addr(n)*entrySize, key)
	if s.store(addr(hash)+hashData+addr(n)*entrySize+word, v); !isIndexed {
		s.indexEntry(hash, key, uint32(n+1))
	}
	return true
}

// appendErased appends an entry that has only a fingerprint. The index must have room for it twice. It takes the
// position of any other with that fingerprint, so that no file can make a long run of them.
func (s Tables) appendErased(hash Value, fingerprint uint32) {
	used := s.scalar(hash, hashUsed)
	*used++
	*s.fingerprint(hash, uint32(*used)) = fingerprint
	*s.u32(addr(hash) + hashFront) |= hasRestoredPrints
	for i := mix(uint64(fingerprint)); ; i++ {
		cell := s.u32(addr(s.get(hash, hashIndex)) + indexData + addr(i&*s.scalar(hash, hashMask)*4))
		if *cell == 0 || *s.fingerprint(hash, *cell) == fingerprint && s.load(s.entryAt(hash, i)) == Nil {
			*cell = uint32(*used)
			return
		}
	}
}
