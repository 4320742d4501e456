package tenure

import (
	"math/bits"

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

func piecesFor(entries int) int { return int(uint(entries+pieceEntries-1) / pieceEntries) }

// levelsFor gives the levels of directories above so many pieces.
func levelsFor(pieces int) int {
	return int(uint(bits.Len(uint(pieces-1))+directoryBits-1) / directoryBits)
}

// ownLevels gives the levels of directories that hold nothing but the last piece, which is not piece 0.
func ownLevels(last int) int { return bits.TrailingZeros(uint(last)) / directoryBits }

// needsNewTop reports whether the last piece is the only one that the top directory was added for.
func needsNewTop(last int) bool { return last == 1<<(ownLevels(last)*directoryBits) }

// buddy gives the piece whose chains the last one shares out.
func buddy(last int) int { return last &^ (1 << (bits.Len(uint(last)) - 1)) }

// firstItem gives the tail of a piece or a directory, neither of which has fields.
func firstItem(part object.Ref) object.Addr { return object.Addr(part) + object.Word }

// branch gives the slot that leads to a piece through so many levels of directories.
func (m mapTable) branch(piece, levels int) object.Addr {
	slot := m.root
	for level := levelsFor(piecesFor(int(m.capacity))) - 1; level >= levels; level-- {
		slot = firstItem(m.part(slot)) + object.Addr(uint(piece)>>uint(level*directoryBits)%directorySlots)*object.Word
	}
	return slot
}

func (m mapTable) part(slot object.Addr) object.Ref {
	return object.Ref(*m.thread.core.Memory.Slot(slot))
}

func (m mapTable) piece(i int) object.Ref { return m.part(m.branch(i, 0)) }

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
	added, err := t.newPiece(entries)
	last := capacity / pieceEntries
	if last > 0 {
		for level := 0; level < ownLevels(last) && err == nil; level++ {
			added, err = t.newDirectory(0, added)
		}
		if needsNewTop(last) && err == nil {
			added, err = t.newDirectory(1, added)
		}
	}
	if err != nil {
		return err
	}
	table := m.lock(t)
	defer table.unlock()
	switch {
	case int(table.capacity) != capacity:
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
	return object.Size(piecesFor(min(n, maxCharge/pieceEntries))) * entriesHeader.WithLength(pieceSlots(pieceEntries)).Size()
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

// newDirectory makes a directory that has only part, in slot i. May collect.
func (t *Thread) newDirectory(i object.Addr, part object.Ref) (object.Ref, error) {
	t.core.PushRoot(object.Value(part))
	directory, err := t.allocate(directoryHeader, directorySlots)
	if moved := t.core.PopRoot(); err == nil {
		t.store(firstItem(directory)+i*object.Word, moved)
	}
	return directory, err
}

// replacePiece moves a small map to a larger piece.
func (m mapTable) replacePiece(piece object.Ref, entries int) {
	old := firstItem(m.part(m.root))
	m.thread.store(m.root, object.Value(piece))
	m.capacity = int32(entries)
	for position := range int(m.count) {
		m.write(position, *m.thread.entryAt(old + object.Addr(position)*entrySize))
		m.chain(position)
	}
}

// addPiece attaches a new last piece, which comes within the directories that it needs, and moves
// to its buckets the entries whose hashes now choose it.
func (m mapTable) addPiece(added object.Ref, last int) {
	t := m.thread
	m.capacity += pieceEntries
	if needsNewTop(last) {
		t.store(firstItem(added), object.Value(m.part(m.root)))
		t.store(m.root, object.Value(added))
	} else {
		t.store(m.branch(last, ownLevels(last)), object.Value(added))
	}
	from, to := t.buckets(m.piece(buddy(last)), pieceEntries), t.buckets(m.piece(last), pieceEntries)
	choosesLast := uint32(last - buddy(last))
	for i := range from {
		for link := &from[i]; *link != endOfChain; {
			if e := m.entry(link.position()); e.hash&choosesLast != 0 {
				*link, e.next, to[i] = e.next, to[i], *link
			} else {
				link = &e.next
			}
		}
	}
}

// shrink lets a piece go if the map can spare one, and reports whether it did. Half a piece stays
// free, so that a count which wavers allocates nothing.
func (m mapTable) shrink() bool {
	switch spare := m.capacity - pieceEntries; {
	case spare >= max(m.count+pieceEntries/2, m.reserved):
		m.dropPiece(int(spare) / pieceEntries)
	case m.count == 0 && m.reserved == 0 && m.capacity > firstEntries:
		m.thread.store(m.root, object.Nil)
		m.capacity = 0
	default:
		return false
	}
	return true
}

// dropPiece undoes addPiece, for a last piece that has no entry in use.
func (m mapTable) dropPiece(last int) {
	t := m.thread
	to := t.buckets(m.piece(buddy(last)), pieceEntries)
	for i, chain := range t.buckets(m.piece(last), pieceEntries) {
		if chain != endOfChain {
			*m.seek(&to[i], endOfChain) = chain
		}
	}
	if needsNewTop(last) {
		t.store(m.root, object.Value(m.part(firstItem(m.part(m.root)))))
	} else {
		t.store(m.branch(last, ownLevels(last)), object.Nil)
	}
	m.capacity -= pieceEntries
}
