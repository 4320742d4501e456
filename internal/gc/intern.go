package gc

import (
	"bytes"
	"errors"
	"hash/maphash"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

var hashSeed = maphash.MakeSeed()

// Hash hashes text with the process's seed.
func Hash(text []byte) uint64 { return maphash.Bytes(hashSeed, text) }

// stringTable is a weak set of objects whose tails are bytes: open addressing with linear probing.
// An entry carries the top of its hash, so neither probing nor moving it touches the object.
type stringTable struct {
	slots     space.Vector // its length is its capacity
	count     int
	extraLoad int     // sixteenths of its capacity that it may fill beyond usualLoad
	young     refList // copies of the entries whose objects are young
}

func hashPayload(hash uint64) uint32 { return uint32(hash >> (64 - payloadBits)) }

func homeOf(payload uint32, slots []uint64) int {
	return int(uint64(payload) * uint64(len(slots)) >> payloadBits)
}

func nextSlot(i int, slots []uint64) int {
	if i+1 == len(slots) {
		return 0
	}
	return i + 1
}

func (st *stringTable) find(h *Heap, of object.TypeID, text []byte, hash uint64) ref {
	if st.count == 0 {
		return 0
	}
	slots, payload := h.spaces.Words(&st.slots), hashPayload(hash)
	for i := homeOf(payload, slots); slots[i] != 0; i = nextSlot(i, slots) {
		if e := entry(slots[i]); e.payload() == payload && h.mem.Header(e.ref()).Type() == of && bytes.Equal(h.mem.TailBytes(e.ref()), text) {
			return e.ref()
		}
	}
	return 0
}

func place(slots []uint64, e entry) {
	i := homeOf(e.payload(), slots)
	for slots[i] != 0 {
		i = nextSlot(i, slots)
	}
	slots[i] = uint64(e)
}

// FindInterned gives the interned object of a type with this text and its Hash, or nil.
func (t *Thread) FindInterned(of object.TypeID, text []byte, hash uint64) ref {
	h := t.heap
	h.lockTables()
	obj := h.strings.find(h, of, text, hash)
	h.unlockTables()
	return obj
}

// Intern adds obj, which FindInterned has just missed. It gives obj's reference afterwards, or that
// of an equal object which another thread added meanwhile. May collect.
func (t *Thread) Intern(obj ref, hash uint64) (ref, error) {
	h := t.heap
	st := &h.strings
	if t.TryIntern(obj, hash) {
		return obj, nil
	}
	var rival ref
	obj, err := t.insert(obj, func(obj ref) bool {
		rival = st.find(h, h.mem.Header(obj).Type(), h.mem.TailBytes(obj), hash)
		return rival != 0 || st.add(h, obj, hash)
	}, func() error {
		if freed, err := t.collectForStrings(); freed || err != nil {
			return err
		}
		if err := t.growVector(&st.young.Vector, func() int { return st.young.Len + 1 }); err != nil {
			return err
		}
		return t.growStringTable()
	})
	if rival != 0 {
		return rival, nil
	}
	return obj, err
}

// manyYoungStrings is about as many as keep the table within the processor's cache.
const manyYoungStrings = 1 << 13

// collectForStrings empties the nursery early, where its strings would otherwise make the table grow,
// and reports whether that left plenty of room. May collect.
func (t *Thread) collectForStrings() (freed bool, err error) {
	h := t.heap
	st := &h.strings
	if h.shared || st.young.Len-st.young.from[nurseryOnly] < max(manyYoungStrings, st.count/4) {
		return false, nil
	}
	err = t.exclusively(func() error {
		if !h.mayCollectYoung() {
			return nil
		}
		return t.collectForNursery(0)
	})
	return st.young.Cap-st.young.Len >= max(manyYoungStrings, st.young.Cap/2) && st.count < st.slots.Len/8*3, err
}

// How full the table may get, in sixteenths. Near the limit, longer probes are better than a new table
// beside the old one; and the strings of a refusal's error path must not need that table again.
const usualLoad, loadNearLimit, loadAfterRefusal = 10, 13, 14

// growStringTable makes room for one more entry. May collect.
func (t *Thread) growStringTable() error {
	h := t.heap
	st := &h.strings
	err := t.growTable(func() int {
		room := less(h.usable(), h.oldSize()) / word
		switch n := st.count + 1; {
		case !st.isFull():
			return 0
		case 32*size(n) < room:
			return 4 * n
		case 4*size(n) < room:
			return 2 * n
		case st.extraLoad == 0 && st.slots.Len > 0:
			st.extraLoad = loadNearLimit - usualLoad
			return 0
		default:
			return n + 2*n/3
		}
	}, func(n int) bool { return n == 0 || st.resize(h, max(n, 64)) })
	if err != nil && !errors.Is(err, ErrClosed) {
		h.lockTables()
		st.extraLoad = loadAfterRefusal - usualLoad
		h.unlockTables()
	}
	return err
}

func (st *stringTable) isFull() bool { return st.count >= st.slots.Len/16*(usualLoad+st.extraLoad) }

func (st *stringTable) add(h *Heap, obj ref, hash uint64) bool {
	if st.isFull() || st.young.Len == st.young.Cap {
		return false
	}
	e := newEntry(obj, hashPayload(hash))
	place(h.spaces.Words(&st.slots), e)
	st.count++
	if addr(obj) < h.spaces.Young.Hi {
		h.spaces.Append(&st.young.Vector, uint64(e))
	}
	return true
}

func (st *stringTable) resize(h *Heap, n int) bool {
	s := h.spaces
	resized, ok := s.NewVector(n)
	if !ok {
		return false
	}
	resized.Len = resized.Cap
	for _, w := range s.Words(&st.slots) {
		if w != 0 {
			place(s.Words(&resized), entry(w))
		}
	}
	s.Shorten(&st.slots, 0)
	st.slots, st.extraLoad = resized, 0
	return true
}

func (st *stringTable) update(h *Heap, gen generation, fates Fates) {
	slots := h.spaces.Words(&st.slots)
	if gen == everything {
		st.updateAll(slots, fates)
		st.young.update(h, gen, fates, nil)
		return
	}
	st.young.sweep(h, gen, func(e entry) (entry, bool) {
		i := homeOf(e.payload(), slots)
		for slots[i] != uint64(e) {
			i = nextSlot(i, slots)
		}
		obj, alive := fates.Fate(e.ref())
		if alive {
			slots[i] = uint64(e.with(obj))
		} else {
			st.remove(slots, i)
		}
		return e.with(obj), alive && addr(obj) < h.spaces.Young.Hi
	})
}

// remove empties slot i, and moves back the entries that had probed past it.
func (st *stringTable) remove(slots []uint64, hole int) {
	st.count--
	for i := nextSlot(hole, slots); slots[i] != 0; i = nextSlot(i, slots) {
		// With distances taken around the table, an entry may move if the hole is no further than its home.
		if uint(i-hole) <= uint(i-homeOf(entry(slots[i]).payload(), slots)) {
			slots[hole], hole = slots[i], i
		}
	}
	slots[hole] = 0
}

// updateAll places every survivor again. It starts at an empty slot, which no probe crosses.
func (st *stringTable) updateAll(slots []uint64, fates Fates) {
	if st.count == 0 {
		return
	}
	start := 0
	for slots[start] != 0 {
		start++
	}
	for i := nextSlot(start, slots); i != start; i = nextSlot(i, slots) {
		if e := entry(slots[i]); e != 0 {
			slots[i] = 0
			if obj, alive := fates.Fate(e.ref()); alive {
				place(slots, e.with(obj))
			} else {
				st.count--
			}
		}
	}
}

func (st *stringTable) shrink(h *Heap) {
	// The table must still hold the short-lived strings, or it would grow again at once.
	expected := st.count + min(st.young.Cap, 2*manyYoungStrings)
	if n := max(2*expected, 1024); st.slots.Len > 2*n {
		st.resize(h, n)
	}
	h.spaces.Shorten(&st.young.Vector, max(st.young.Len, min(st.young.Cap, 2*manyYoungStrings), st.young.Cap/2))
}

// TryIntern is the fast path of Intern. It never collects, and reports false when Intern is needed.
func (t *Thread) TryIntern(obj ref, hash uint64) bool {
	return !t.heap.shared && t.heap.strings.add(t.heap, obj, hash)
}
