package tenure

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/tenure/tenure/internal/object"
)

// A map keeps its entries side by side, at the positions from 0 up to its count, and finds them through
// chains that start in buckets. A new key takes the next position, and the last entry fills the place
// of a deleted one. So a map's memory, and the order of Range, depend on its history and on no hash.
//
// Entries and buckets lie in pieces, under a tree of directories (mappieces.go):
//
//	| header | entries: hash and next link, key, value | buckets: two links a slot |
//
// The low bits of a hash choose the piece of its bucket, by linear hashing, and the high bits the bucket.

// mapFields overlays a map, after its header.
type mapFields struct {
	count, capacity int32
	reserved        int32 // the capacity does not shrink below it
	// The bits in the number of the last piece, and those rounded up to whole levels of directories.
	pieceBits, treeBits uint8

	_    uint64       // its identity
	root object.Value // its only piece, or its top directory
}

func (f *mapFields) setCapacity(entries int) {
	f.capacity = int32(entries)
	f.pieceBits = uint8(bits.Len(uint(max(entries-1, 0) / pieceEntries)))
	f.treeBits = (f.pieceBits + directoryBits - 1) / directoryBits * directoryBits
}

// mapEntry overlays three slots, which are nil while it is not in use. It holds its key's hash, so
// that neither following a chain nor splitting one touches the keys.
type mapEntry struct {
	hash       uint32
	next       mapLink
	key, value object.Value
}

const (
	entrySize = object.Size(unsafe.Sizeof(mapEntry{}))
	keyOffset = object.Size(unsafe.Offsetof(mapEntry{}.key))
)

// mapLink is an entry's position, plus firstLink. As the upper half of a slot (the processor is
// little-endian), any link makes the collector take that slot for a float.
type mapLink uint32

const (
	firstLink  mapLink = 1 << 30
	endOfChain mapLink = 1<<31 - 1
)

func linkTo(position int) mapLink { return firstLink + mapLink(position) }

func (l mapLink) position() int { return int(l - firstLink) }

// mapLocks is shared by all maps, since a lock cannot live in the heap. Nothing that holds one may
// collect, so a thread can wait for it without parking.
var mapLocks [256]struct {
	sync.Mutex
	_ [56]byte
}

// mapTable is a locked map.
type mapTable struct {
	*mapFields
	mem    object.Memory
	thread *Thread
	lock   *sync.Mutex
}

// lockTable chooses the lock by address, which no running thread can see change.
func (t *Thread) lockTable(obj object.Ref) mapTable {
	const golden = 0x9E3779B97F4A7C15
	fields := unsafe.Pointer(t.firstWord(obj))
	lock := &mapLocks[uint64(uintptr(fields))*golden>>56].Mutex
	lock.Lock()
	return mapTable{(*mapFields)(fields), t.core.Memory, t, lock}
}

func (m mapTable) unlock() { m.lock.Unlock() }

func (m mapTable) entry(position int) *mapEntry {
	return m.entryIn(m.piece(uint(position)/pieceEntries), uint(position)%pieceEntries)
}

func (m mapTable) entryIn(piece object.Ref, i uint) *mapEntry {
	return (*mapEntry)(unsafe.Pointer(m.mem.Slot(firstItem(piece) + object.Addr(i)*entrySize)))
}

// store writes a slot of the map or of one of its parts.
func (m mapTable) store(slot *object.Value, v object.Value) {
	m.thread.store(object.Addr(uintptr(unsafe.Pointer(slot))-uintptr(m.mem.Base)), v)
}

// buckets gives those of a piece that has room for so many entries.
func (t *Thread) buckets(piece object.Ref, entries int) []mapLink {
	first := t.core.Memory.Slot(firstItem(piece) + object.Addr(entries)*entrySize)
	return unsafe.Slice((*mapLink)(unsafe.Pointer(first)), 2*bucketSlots(entries))
}

// bucket gives the start of a hash's chain, in a map that has a piece.
func (m mapTable) bucket(hash uint32) *mapLink {
	mask := uint(1)<<(m.pieceBits%32) - 1
	// A piece that is yet to be split off leaves its hashes to its buddy. A branch would be a toss-up.
	isAbsent := (uint(m.capacity) - 1 - (uint(hash)&mask)*pieceEntries) >> 63
	buckets := m.thread.buckets(m.piece(uint(hash)&(mask>>isAbsent)), min(int(m.capacity), pieceEntries))
	return &buckets[uint64(hash)*uint64(len(buckets))>>32]
}

// find gives the entry of key and the link that leads to it, or nil and the link that ends its chain.
// A map that has no piece has no link either.
func (m mapTable) find(key *mapKey) (*mapEntry, *mapLink) {
	if m.capacity == 0 {
		return nil, nil
	}
	link := m.bucket(key.hash)
	for *link != endOfChain {
		e := m.entry(link.position())
		if e.hash == key.hash {
			if key.wantsValue && e.value.IsRef() { // so that its cache miss overlaps the key's
				m.thread.touched = uint64(*m.mem.Header(object.Ref(e.value)))
			}
			if m.thread.isKey(e.key, key) {
				return e, link
			}
		}
		link = &e.next
	}
	return nil, link
}

// put gives key a value, unless that needs an entry and the map is full.
func (m mapTable) put(key *mapKey, value object.Value) bool {
	switch e, end := m.find(key); {
	case e != nil:
		m.store(&e.value, value)
	case m.count == m.capacity:
		return false
	default:
		m.add(int(m.count), mapEntry{hash: key.hash, key: key.value, value: value}, end)
		m.count++
	}
	return true
}

// add writes an entry at a free position, and puts it at the end of its chain. Old keys, which are the
// likeliest to be evicted, therefore come first.
func (m mapTable) add(position int, e mapEntry, end *mapLink) {
	e.next, *end = endOfChain, linkTo(position)
	m.write(m.entry(position), e)
}

func (m mapTable) write(to *mapEntry, e mapEntry) {
	to.hash, to.next = e.hash, e.next
	m.store(&to.key, e.key)
	m.store(&to.value, e.value)
}

// seek follows a chain from link to the link that equals target.
func (m mapTable) seek(link *mapLink, target mapLink) *mapLink {
	for *link != target {
		link = &m.entry(link.position()).next
	}
	return link
}

// remove takes out an entry that find gave, and moves the last one into its place.
func (m mapTable) remove(e *mapEntry, link *mapLink) {
	hole := link.position()
	*link = e.next
	m.count--
	last := m.entry(int(m.count))
	if last != e {
		*m.seek(m.bucket(last.hash), linkTo(int(m.count))) = linkTo(hole)
		m.write(e, *last)
	}
	*last = mapEntry{}
}
