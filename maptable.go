package tenure

import (
	"encoding/binary"
	"hash/maphash"
	"sync"
	"unsafe"

	"github.com/tenure/tenure/internal/object"
)

// mapEntry is three slots of a map's entries, all nil while it is empty. It holds its key's hash, as
// an integer, so that neither probing nor growing touches the keys.
type mapEntry struct{ hash, key, value object.Value }

const (
	entrySlots   = 3
	firstEntries = 4 // their number is always a power of two

	// unidentified is the hash of an object that has no identity yet, and so is in no map.
	unidentified = object.False
)

// mapKey is a key and its hash. One whose value is nil is the string text.
type mapKey struct {
	hash, value object.Value
	text        string
}

var mapSeed = maphash.MakeSeed()

func slotHash(hash uint64) object.Value { return object.Int(int64(hash >> 16)) }

func textKey(text string) mapKey {
	return mapKey{hash: slotHash(maphash.String(mapSeed, text)), text: text}
}

func (t *Thread) keyOf(key Value) mapKey {
	v := t.unwrap(key)
	if v == object.Nil {
		panic(mistake(ErrWrongType, "nil cannot be a key"))
	}
	bits := uint64(v)
	if obj := object.Ref(v); v.IsRef() {
		switch kindOf(*t.core.Memory.Header(obj)) {
		case KindString:
			return mapKey{hash: slotHash(maphash.Bytes(mapSeed, t.core.Memory.TailBytes(obj))), value: v}
		case KindInt:
			bits = *t.firstWord(obj)
		default:
			if bits = uint64(t.core.PeekIdentity(obj)); bits == 0 {
				return mapKey{hash: unidentified, value: v}
			}
		}
	}
	// maphash.Comparable would allocate under the purego tag.
	word := binary.LittleEndian.AppendUint64(make([]byte, 0, 8), bits)
	return mapKey{hash: slotHash(maphash.Bytes(mapSeed, word)), value: v}
}

// mapLocks is shared by all maps, since a lock cannot live in the heap. Nothing that holds one may
// collect, so a thread can wait for it without parking.
var mapLocks [256]struct {
	sync.Mutex
	_ [56]byte
}

// mapTable is a locked map: open addressing with linear probing, and no tombstones.
type mapTable struct {
	thread  *Thread
	lock    *sync.Mutex
	obj     object.Ref
	first   object.Addr // of the entries
	entries []mapEntry
}

// lockTable chooses the lock by address, which no running thread can see change.
func (t *Thread) lockTable(obj object.Ref) mapTable {
	const golden = 0x9E3779B97F4A7C15
	address := uint64(uintptr(t.core.Memory.Base)) + uint64(obj)
	m := mapTable{thread: t, obj: obj, lock: &mapLocks[address*golden>>56].Mutex}
	m.lock.Lock()
	m.use(object.Ref(*t.core.Memory.Slot(m.entriesSlot())))
	return m
}

func (m *mapTable) unlock() { m.lock.Unlock() }

func (m *mapTable) count() *uint64 { return m.thread.firstWord(m.obj) }

func (m *mapTable) entriesSlot() object.Addr {
	return object.Addr(m.obj) + object.Addr(mapHeader.Shape().FirstSlot)
}

// use reads entries, which is nil in a new map: the header of nil reads as zero.
func (m *mapTable) use(entries object.Ref) {
	mem := m.thread.core.Memory
	m.first = entriesHeader.Shape().Tail(entries)
	m.entries = unsafe.Slice((*mapEntry)(unsafe.Pointer(mem.Slot(m.first))), mem.Header(entries).Length()/entrySlots)
}

func (m *mapTable) isFull() bool { return int(*m.count()) >= len(m.entries)/4*3 }

func (m *mapTable) wrapAround(i int) int { return i & (len(m.entries) - 1) }

// find gives the entry that holds key, or the empty one where it would go.
func (m *mapTable) find(key mapKey) (i int, found bool) {
	if len(m.entries) == 0 {
		return 0, false
	}
	for i = m.wrapAround(int(key.hash)); m.entries[i].hash != object.Nil; i = m.wrapAround(i + 1) {
		if e := &m.entries[i]; e.hash == key.hash && m.matches(e.key, key) {
			return i, true
		}
	}
	return i, false
}

func (m *mapTable) matches(stored object.Value, key mapKey) bool {
	if key.value != object.Nil {
		return m.thread.equal(stored, key.value)
	}
	mem, obj := m.thread.core.Memory, object.Ref(stored)
	return stored.IsRef() && mem.Header(obj).Type() == stringHeader.Type() && string(mem.TailBytes(obj)) == key.text
}

func (m *mapTable) write(i int, e mapEntry) {
	m.entries[i] = e
	at := m.first + object.Addr(i)*entrySlots*object.Word
	m.thread.core.Barrier(at+object.Word, e.key)
	m.thread.core.Barrier(at+2*object.Word, e.value)
}

// moveTo moves the pairs to grown, which is new and so needs no barrier.
func (m *mapTable) moveTo(grown object.Ref) {
	old := m.entries
	m.use(grown)
	for _, e := range old {
		if e.hash == object.Nil {
			continue
		}
		i := m.wrapAround(int(e.hash))
		for m.entries[i].hash != object.Nil {
			i = m.wrapAround(i + 1)
		}
		m.entries[i] = e
	}
	m.thread.store(m.entriesSlot(), object.Value(grown))
}

// remove empties an entry, and moves back those that had probed past it.
func (m *mapTable) remove(hole int) {
	for i := m.wrapAround(hole + 1); m.entries[i].hash != object.Nil; i = m.wrapAround(i + 1) {
		if e := m.entries[i]; m.wrapAround(i-hole) <= m.wrapAround(i-int(e.hash)) {
			m.write(hole, e)
			hole = i
		}
	}
	m.entries[hole] = mapEntry{}
	*m.count()--
}

// mapCursor goes backwards from an empty entry, so that removing the current entry moves only those
// that have been visited.
type mapCursor struct {
	started     bool
	index, left int
}

// next gives the next pair, or an empty entry at the end.
func (m *mapTable) next(at *mapCursor) mapEntry {
	if !at.started {
		at.started, at.left = true, len(m.entries)
		for at.left > 0 && m.entries[at.index].hash != object.Nil {
			at.index++
		}
	}
	for at.left > 0 {
		at.index, at.left = m.wrapAround(at.index-1), at.left-1
		if e := m.entries[at.index]; e.hash != object.Nil {
			return e
		}
	}
	return mapEntry{}
}
