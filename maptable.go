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

// mapSizes overlays a map's raw words. Each counts entries.
type mapSizes struct {
	count, capacity int32
	reserved        int32 // the capacity does not shrink below it
}

// mapEntry overlays three slots, which are nil while it is not in use. It holds its key's hash, so
// that neither following a chain nor splitting one touches the keys.
type mapEntry struct {
	hash       uint32
	next       mapLink
	key, value object.Value
}

const (
	entrySize   = object.Size(unsafe.Sizeof(mapEntry{}))
	keyOffset   = object.Size(unsafe.Offsetof(mapEntry{}.key))
	valueOffset = object.Size(unsafe.Offsetof(mapEntry{}.value))
)

// mapLink is an entry's position, plus firstLink. As the upper half of a slot, any link makes the
// collector take that slot for a float.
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
	*mapSizes
	thread *Thread
	lock   *sync.Mutex
	root   object.Addr // the map's slot, which has its only piece or its top directory
}

// lockTable chooses the lock by address, which no running thread can see change.
func (t *Thread) lockTable(obj object.Ref) mapTable {
	const golden = 0x9E3779B97F4A7C15
	address := uint64(uintptr(t.core.Memory.Base)) + uint64(obj)
	lock := &mapLocks[address*golden>>56].Mutex
	lock.Lock()
	return mapTable{(*mapSizes)(unsafe.Pointer(t.firstWord(obj))), t, lock, object.Addr(obj) + object.Addr(mapHeader.Shape().FirstSlot)}
}

func (m mapTable) unlock() { m.lock.Unlock() }

func (m mapTable) entryAddress(position int) object.Addr {
	return firstItem(m.piece(int(uint(position)/pieceEntries))) + object.Addr(uint(position)%pieceEntries)*entrySize
}

func (m mapTable) entry(position int) *mapEntry { return m.thread.entryAt(m.entryAddress(position)) }

func (t *Thread) entryAt(a object.Addr) *mapEntry {
	return (*mapEntry)(unsafe.Pointer(t.core.Memory.Slot(a)))
}

// buckets gives those of a piece that has room for so many entries.
func (t *Thread) buckets(piece object.Ref, entries int) []mapLink {
	first := t.core.Memory.Slot(firstItem(piece) + object.Addr(entries)*entrySize)
	return unsafe.Slice((*mapLink)(unsafe.Pointer(first)), 2*bucketSlots(entries))
}

// bucket gives the start of a hash's chain, in a map that has a piece.
func (m mapTable) bucket(hash uint32) *mapLink {
	pieces := piecesFor(int(m.capacity))
	mask := 1<<bits.Len(uint(pieces-1)) - 1
	piece := int(hash) & mask
	if piece >= pieces { // it is yet to be split off
		piece &= mask >> 1
	}
	buckets := m.thread.buckets(m.piece(piece), min(int(m.capacity), pieceEntries))
	return &buckets[uint64(hash)*uint64(len(buckets))>>32]
}

// find gives the entry of key and the link that leads to it, or nil.
func (m mapTable) find(key *mapKey) (*mapEntry, *mapLink) {
	if m.count == 0 {
		return nil, nil
	}
	for link := m.bucket(key.hash); *link != endOfChain; {
		e := m.entry(link.position())
		if e.hash == key.hash && m.thread.isKey(e.key, key) {
			return e, link
		}
		link = &e.next
	}
	return nil, nil
}

// put gives key a value, unless that needs an entry and the map is full.
func (m mapTable) put(key *mapKey, value object.Value) bool {
	switch e, link := m.find(key); {
	case e != nil:
		m.thread.store(m.entryAddress(link.position())+valueOffset, value)
	case m.count == m.capacity:
		return false
	default:
		position := int(m.count)
		m.write(position, mapEntry{hash: key.hash, key: key.value, value: value})
		m.chain(position)
		m.count++
	}
	return true
}

func (m mapTable) write(position int, e mapEntry) {
	at := m.entryAddress(position)
	to := m.thread.entryAt(at)
	to.hash, to.next = e.hash, e.next
	m.thread.store(at+keyOffset, e.key)
	m.thread.store(at+valueOffset, e.value)
}

// chain puts an entry at the start of its chain.
func (m mapTable) chain(position int) {
	e := m.entry(position)
	bucket := m.bucket(e.hash)
	e.next, *bucket = *bucket, linkTo(position)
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
		m.write(hole, *last)
	}
	*last = mapEntry{}
}
