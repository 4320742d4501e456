package tenure

import (
	"math/bits"
	"slices"

	"github.com/tenure/tenure/internal/object"
)

// A small map has one piece, which doubles until it is whole. After that the map gains and loses one
// whole piece at a time, at the end of a tree of directories that is no deeper than it must be.
const (
	firstEntries = 3
	// pieceEntries keeps a piece below the size of a large object in every heap, and a step to
	// fewer than a thousand cache misses.
	pieceEntries = firstEntries << 7
	// maxKeys leaves enough bits of a hash to choose both a piece and a bucket.
	maxKeys = pieceEntries << 21

	directoryBits  = 6
	directorySlots = 1 << directoryBits
)

// bucketSlots gives a piece 1.75 buckets an entry, and so a key 31 bytes.
func bucketSlots(entries int) int { return entries * 7 / 8 }

func pieceSlots(entries int) int { return entries*int(entrySize/object.Word) + bucketSlots(entries) }

// ownLevels gives the levels of directories that hold nothing but the last piece, which is not piece 0.
func ownLevels(last uint) int { return bits.TrailingZeros(last) / directoryBits }

// needsNewTop reports whether the last piece is the only one that the top directory was added for.
func needsNewTop(last uint) bool { return last == 1<<(ownLevels(last)*directoryBits) }

// buddy gives the piece whose chains the last one shares out.
func buddy(last uint) uint { return last &^ (1 << (bits.Len(last) - 1)) }

// firstItem gives the tail of a piece or a directory, neither of which has fields.
func firstItem(part object.Ref) object.Addr { return object.Addr(part) + object.Word }

// child gives the slot of a directory that leads to a piece, for one with so many bits of tree below it.
func (m mapTable) child(directory object.Value, piece uint, bitsBelow uint8) *object.Value {
	return m.mem.Slot(firstItem(object.Ref(directory)) + object.Addr(piece>>(bitsBelow%32)%directorySlots)*object.Word)
}

func (m mapTable) piece(i uint) object.Ref {
	part := m.root
	for left := m.treeBits; left > 0; {
		left -= directoryBits
		part = *m.child(part, i, left)
	}
	return object.Ref(part)
}

// branchOf gives the highest slot that leads to the last piece and to no other.
func (m mapTable) branchOf(last uint) *object.Value {
	slot := &m.root
	for left := m.treeBits; int(left) > ownLevels(last)*directoryBits; {
		left -= directoryBits
		slot = m.child(*slot, last, left)
	}
	return slot
}

// grow takes one step from a capacity towards room for wanted keys, unless another thread changes the
// capacity first. It allocates with the map unlocked, since a thread that waited for the lock would
// hold up the collection, and so a refusal finds the map untouched. May collect.
func (m Map) grow(t *Thread, capacity, wanted int) error {
	if capacity == maxKeys {
		return t.refuseKeys(wanted)
	}
	entries := firstEntries
	for entries < min(wanted, pieceEntries) {
		entries *= 2
	}
	last := uint(capacity / pieceEntries)
	added, err := t.newBranch(last, entries)
	if err != nil {
		return err
	}
	table := m.lock(t)
	defer table.unlock()
	switch {
	case int(table.capacity) != capacity: // the caller looks again
	case last == 0:
		table.replacePiece(added, entries)
	default:
		table.addPiece(added, last)
	}
	return nil
}

// refuseKeys gives the error for more keys than the map or its heap could ever hold. May collect.
func (t *Thread) refuseKeys(n int) error { return t.after(t.core.Refuse(bytesForKeys(n))) }

func bytesForKeys(n int) object.Size {
	pieces := min(n, maxCharge/pieceEntries)/pieceEntries + 1
	return object.Size(pieces) * entriesHeader.WithLength(pieceSlots(pieceEntries)).Size()
}

// newPiece makes a piece with empty chains. May collect.
func (t *Thread) newPiece(entries int) (object.Ref, error) {
	piece, err := t.allocate(entriesHeader, pieceSlots(entries))
	if err != nil {
		return 0, err
	}
	buckets := t.buckets(piece, entries)
	for i := range buckets {
		buckets[i] = endOfChain
	}
	return piece, nil
}

// newBranch makes a last piece, within the directories that it needs. Any number of threads may be doing
// so for one map, so none holds the piece, which is large, while it waits for memory. May collect.
func (t *Thread) newBranch(last uint, entries int) (object.Ref, error) {
	if last == 0 || ownLevels(last) == 0 && !needsNewTop(last) {
		return t.newPiece(entries)
	}
	var slots [32/directoryBits + 1]object.Addr // the one that each directory uses, from the piece up
	path := slots[:ownLevels(last)]
	if needsNewTop(last) {
		path = append(path, 1)
	}
	branch := object.Nil
	for _, i := range path {
		t.core.PushRoot(branch)
		directory, err := t.allocate(directoryHeader, directorySlots)
		if branch = t.core.PopRoot(); err != nil {
			return 0, err
		}
		t.store(firstItem(directory)+i*object.Word, branch)
		branch = object.Value(directory)
	}
	t.core.PushRoot(branch)
	piece, err := t.newPiece(entries)
	if branch = t.core.PopRoot(); err != nil {
		return 0, err
	}
	lowest := object.Ref(branch)
	for _, i := range slices.Backward(path[1:]) {
		lowest = object.Ref(*t.core.Memory.Slot(firstItem(lowest) + i*object.Word))
	}
	t.store(firstItem(lowest)+path[0]*object.Word, object.Value(piece))
	return object.Ref(branch), nil
}

// replacePiece moves a small map to a larger piece.
func (m mapTable) replacePiece(piece object.Ref, entries int) {
	old := object.Ref(m.root)
	m.store(&m.root, object.Value(piece))
	m.setCapacity(entries)
	for position := range int(m.count) {
		e := *m.entryIn(old, uint(position))
		m.add(position, e, m.seek(m.bucket(e.hash), endOfChain))
	}
}

// addPiece attaches a new last piece, which comes within the directories that it needs, and moves
// to its buckets the entries whose hashes now choose it.
func (m mapTable) addPiece(added object.Ref, last uint) {
	t := m.thread
	m.setCapacity(int(m.capacity) + pieceEntries)
	if needsNewTop(last) {
		t.store(firstItem(added), m.root)
		m.store(&m.root, object.Value(added))
	} else {
		m.store(m.branchOf(last), object.Value(added))
	}
	from, to := t.buckets(m.piece(buddy(last)), pieceEntries), t.buckets(m.piece(last), pieceEntries)
	m.fetchFirstEntries(from)
	choosesLast := uint32(last - buddy(last))
	for i := range from {
		for link, end := &from[i], &to[i]; *link != endOfChain; {
			if e := m.entry(link.position()); e.hash&choosesLast != 0 {
				*end, *link, e.next = *link, e.next, endOfChain
				end = &e.next
			} else {
				link = &e.next
			}
		}
	}
}

// fetchFirstEntries overlaps the cache misses that a walk of the chains would meet one by one.
func (m mapTable) fetchFirstEntries(buckets []mapLink) {
	for _, link := range buckets {
		if link != endOfChain {
			m.thread.touched ^= uint64(m.entry(link.position()).hash)
		}
	}
}

// shrink lets a piece go if the map can spare one, and reports whether it did. Half a piece stays
// free, so that a count which wavers allocates nothing.
func (m mapTable) shrink() bool {
	switch spare := m.capacity - pieceEntries; {
	case spare >= max(m.count+pieceEntries/2, m.reserved):
		m.dropPiece(uint(spare) / pieceEntries)
	case m.count == 0 && m.reserved == 0 && m.capacity > firstEntries:
		m.store(&m.root, object.Nil)
		m.setCapacity(0)
	default:
		return false
	}
	return true
}

// dropPiece undoes addPiece, for a last piece that has no entry in use.
func (m mapTable) dropPiece(last uint) {
	t := m.thread
	to := t.buckets(m.piece(buddy(last)), pieceEntries)
	m.fetchFirstEntries(to)
	for i, chain := range t.buckets(m.piece(last), pieceEntries) {
		if chain != endOfChain {
			*m.seek(&to[i], endOfChain) = chain
		}
	}
	if needsNewTop(last) {
		m.store(&m.root, *m.child(m.root, 0, 0))
	} else {
		m.store(m.branchOf(last), object.Nil)
	}
	m.setCapacity(int(m.capacity) - pieceEntries)
}
