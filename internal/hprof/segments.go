package hprof

import (
	"encoding/binary"
	"math"
)

// A JVM writes a segment's length last. One that is killed before then leaves it unset.
func isUnset(length int64) bool { return length == 0 || length == math.MaxUint32 }

// itemFollows reports whether a sub-record comes next, where a segment's length is unset or used up.
// The tags of most roots are also those of records, so they count only if mayBeRoot is set.
func (in *input) itemFollows(mayBeRoot bool) bool {
	next := in.peek(recordHeaderSize)
	if len(next) == 0 {
		return false
	}
	switch tag := itemTag(next[0]); {
	case tag >= itemClass && tag <= itemPrimitiveArray, tag == rootUnknown:
		return true
	case !mayBeRoot || tag == 0 || tag > rootThread:
		return false
	}
	return len(next) < recordHeaderSize || !in.couldBeRecord(recordTag(next[0]), int64(binary.BigEndian.Uint32(next[5:])))
}

// couldBeRecord reports whether a record of some tag can have that length. Of a root, these bytes are
// the low half of an aligned address, or what follows a short id.
func (in *input) couldBeRecord(tag recordTag, length int64) bool {
	const longestSymbol, deepestTrace = math.MaxUint16, 1 << 20
	id := in.idSize
	switch tag {
	case tagText:
		return length >= id && length <= id+longestSymbol
	case tagLoadClass:
		return length == 2*id+8
	case tagFrame:
		return length == 4*id+8
	case tagTrace:
		return length >= 12 && length <= 12+deepestTrace*id && (length-12)%id == 0
	case tagSites:
		return length >= 34 && (length-34)%25 == 0 && length%8 != 0
	}
	return false
}
