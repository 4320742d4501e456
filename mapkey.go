package tenure

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/tenure/tenure/internal/object"
)

// mapKey is a key and its hash. One whose value is nil is the string text.
type mapKey struct {
	value      object.Value
	text       string
	hash       uint32
	wantsValue bool // the caller is likely to read the value next
}

// mapSeed decides only which chain a key is in: nothing that a program can see depends on it.
var mapSeed = maphash.MakeSeed()

func textKey(text string) mapKey {
	return mapKey{text: text, hash: uint32(maphash.String(mapSeed, text))}
}

// keyOf hashes a key. It cannot hash an object that has no identity yet, but that is in no map.
func (t *Thread) keyOf(key Value) (k mapKey, hashed bool) {
	v := t.unwrap(key)
	if v == object.Nil {
		panic(mistake(ErrWrongType, "nil cannot be a key"))
	}
	bits := uint64(v)
	if obj := object.Ref(v); v.IsRef() {
		switch kindOf(*t.core.Memory.Header(obj)) {
		case KindString:
			return mapKey{value: v, hash: uint32(maphash.Bytes(mapSeed, t.core.Memory.TailBytes(obj)))}, true
		case KindInt:
			bits = *t.firstWord(obj)
		default:
			if bits = uint64(t.core.PeekIdentity(obj)); bits == 0 {
				return mapKey{value: v}, false
			}
		}
	}
	// maphash.Comparable would allocate under the purego tag.
	word := binary.LittleEndian.AppendUint64(make([]byte, 0, 8), bits)
	return mapKey{value: v, hash: uint32(maphash.Bytes(mapSeed, word))}, true
}

func (t *Thread) isKey(stored object.Value, key *mapKey) bool {
	if key.value != object.Nil {
		return t.equal(stored, key.value)
	}
	mem, obj := t.core.Memory, object.Ref(stored)
	return stored.IsRef() && mem.Header(obj).Type() == stringHeader.Type() && string(mem.TailBytes(obj)) == key.text
}
