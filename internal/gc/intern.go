package gc

import (
	"bytes"
	"errors"
	"hash/maphash"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

var hashSeed = maphash.MakeSeed()

// Hash hashes text with the process's seed.
func Hash(text []byte) uint64 { return maphash.Bytes(hashSeed, text) }

// stringTable is a weak set of objects whose tails are bytes.
type stringTable struct {
	hashSet
	full    int // the count at which adding needs growStringTable
	longest int // that any string has been
	// hasForeignHash says that a caller has given another hash than Hash, as the released rules allow.
	// Entries go by Hash all the same, since a hash with poor top bits would fill one shard.
	hasForeignHash bool
	young          refList // copies of the entries whose objects are young
}

func (st *stringTable) find(h *Heap, of object.TypeID, text []byte, hash uint64) ref {
	if st.count == 0 {
		return 0
	}
	if st.hasForeignHash {
		hash = Hash(text)
	}
	p := payloadOf(hash)
	s := st.shardFor(h.mem, p)
	for i := s.home(p); s.slots[i] != 0; i = s.next(i) {
		e := entry(s.slots[i])
		if e.payload() == p && h.mem.Header(e.ref()).Type() == of && bytes.Equal(h.mem.TailBytes(e.ref()), text) &&
			h.cycle.mayHandOut(e.ref()) {
			return e.ref()
		}
	}
	return 0
}

// FindInterned gives the interned object of a type with this text and its Hash, or nil.
func (t *Thread) FindInterned(of object.TypeID, text []byte, hash uint64) ref {
	h := t.heap
	h.lockTables()
	obj := h.kit.strings.find(h, of, text, hash)
	h.unlockTables()
	return obj
}

// TryIntern is the fast path of Intern. It never collects, and reports false when Intern is needed.
func (t *Thread) TryIntern(obj ref, hash uint64) bool {
	return !t.heap.shared && t.heap.kit.strings.tryAdd(t, obj, hash)
}

// Intern adds obj, which FindInterned has just missed. It gives obj's reference afterwards, or that
// of an equal object which another thread added meanwhile. May collect.
func (t *Thread) Intern(obj ref, hash uint64) (ref, error) {
	h := t.heap
	st := &h.kit.strings
	if t.TryIntern(obj, hash) {
		return obj, nil
	}
	var rival ref
	obj, err := t.insert(obj, func(obj ref) bool {
		rival = st.find(h, h.mem.Header(obj).Type(), h.mem.TailBytes(obj), hash)
		return rival != 0 || st.tryAdd(t, obj, hash)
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

func (st *stringTable) tryAdd(t *Thread, obj ref, hash uint64) bool {
	h := t.heap
	if st.count >= st.full || st.young.Len == st.young.Cap {
		return false
	}
	if t.interrupted == nil {
		own := Hash(h.mem.TailBytes(obj))
		hash, st.hasForeignHash = own, st.hasForeignHash || hash != own
	}
	e := newEntry(obj, payloadOf(hash))
	st.add(h.mem, e)
	st.longest = max(st.longest, h.mem.Header(obj).Length())
	if addr(obj) < h.spaces.Young.Hi {
		h.spaces.Append(&st.young.Vector, uint64(e))
	}
	return true
}

// manyYoungStrings is about as many as keep the table within the processor's cache.
const manyYoungStrings = 1 << 13

// collectForStrings empties the nursery early, where its strings would otherwise make the table grow,
// and reports whether that left plenty of room. May collect.
func (t *Thread) collectForStrings() (freed bool, err error) {
	h := t.heap
	st := &h.kit.strings
	if h.shared || st.young.Len-st.young.from[nurseryOnly] < max(manyYoungStrings, st.count/4) {
		return false, nil
	}
	err = t.exclusively(func() error {
		if !h.mayCollectYoung() {
			return nil
		}
		return t.collectForNursery(0)
	})
	return st.young.Cap-st.young.Len >= max(manyYoungStrings, st.young.Cap/2) && st.count < st.capacity()/8*3, err
}

// load says how full a table is, in sixty-fourths.
type load int

// Near the limit, longer probes are better than a larger table; and the strings of a refusal's error
// path must not need one again. A wave is over before the load has risen by waveLoad.
const usualLoad, loadNearLimit, loadAfterRefusal, waveLoad load = 40, 56, 59, 1

func (hs *hashSet) countAt(l load) int { return hs.capacity() / 64 * int(l) }

// growStringTable makes room for one more entry. May collect.
func (t *Thread) growStringTable() error {
	h := t.heap
	st := &h.kit.strings
	err := t.growTable(func() int {
		if st.count >= st.full && !st.isResizing() {
			st.planGrowth(less(h.usable(), h.oldSize()) / word)
		}
		if st.count < st.full || !st.isResizing() {
			return 0
		}
		return st.stepSlots()
	}, func() bool { return !st.isResizing() || st.resizeOn(h) })
	if err != nil && !errors.Is(err, ErrClosed) {
		h.lockTables()
		st.full = st.countAt(loadAfterRefusal)
		h.unlockTables()
	}
	return err
}

// planGrowth starts a wave, or lets the table fill further, given the words that the heap has free.
func (st *stringTable) planGrowth(room size) {
	switch n := st.count + 1; {
	case 32*size(n) < room:
		st.startResizing(4 * n)
	case 4*size(n) < room:
		st.startResizing(2 * n)
	case st.count < st.countAt(loadNearLimit):
		st.full = st.countAt(loadNearLimit)
	default:
		st.startResizing(slotsNearLimit(n))
	}
}

const leastStringSlots = 1024

func slotsNearLimit(strings int) int { return strings + strings/4 }

// resizeOn takes one step of the wave, and sets how many strings may come before the next.
func (st *stringTable) resizeOn(h *Heap) bool {
	steps := int(payloads / st.stepWidth())
	if !st.hashSet.resizeOn(h.spaces) {
		return false
	}
	if st.full = st.countAt(usualLoad); st.isResizing() {
		st.full = min(st.count+1+st.countAt(waveLoad)/steps, st.countAt(loadAfterRefusal))
	}
	return true
}

func (st *stringTable) update(h *Heap, gen generation, fates Fates) {
	if gen == everything {
		for p, changes := payload(0), st.mayChange(h); changes && p < payloads; p = st.after(p) {
			st.count -= st.shardFor(h.mem, p).update(fates, h.spaces.Marks)
		}
		st.young.update(h, gen, fates)
		return
	}
	const ahead = 8
	isLarge := st.isLarge()
	st.young.sweep(h, gen, func(e entry, from, _ int) entry {
		if isLarge && from+ahead < st.young.Len {
			st.fetch(h.mem, st.young.at(h, from+ahead).payload())
			h.work += stringWork - entryWork
		}
		s := st.shardFor(h.mem, e.payload())
		i := s.position(e)
		obj, alive := fates.Fate(e.ref())
		if !alive {
			s.remove(i)
			st.count--
			return 0
		}
		if s.slots[i] = uint64(e.with(obj)); addr(obj) >= h.spaces.Young.Hi {
			return 0
		}
		return e.with(obj)
	})
}

// mayChange follows the marking of the whole heap. Where little has died, the dead are quicker to look
// through than the table.
func (st *stringTable) mayChange(h *Heap) bool {
	s, left := h.spaces, st.count/8
	if h.kit.event.Operation == stats.OpCompact || st.young.Len > 0 || s.Large.Occupied > 0 || h.oldSize() > mostStanding {
		return true
	}
	for _, filled := range [...]span{s.Code.Filled(), s.Tenured.Filled()} {
		for gap := (span{Hi: filled.Lo}); gap.Hi < filled.Hi; {
			gap.Lo = s.Marks.NextClear(gap.Hi, filled.Hi)
			gap.Hi = s.Marks.Next(gap.Lo, filled.Hi)
			for a := s.Starts.Next(gap.Lo, gap.Hi); a < gap.Hi; a = s.Starts.Next(a+object.MinSize, gap.Hi) {
				dead := *h.mem.Header(ref(a))
				if left--; left < 0 || dead&object.Waiting != 0 || st.mayHold(dead) {
					return true
				}
			}
		}
	}
	return false
}

func (st *stringTable) isLarge() bool { return st.capacity() > 8*space.SegmentWords }

// youngWork gives what the young strings will cost the next young collection.
func (st *stringTable) youngWork() work {
	if st.isLarge() {
		return work(st.young.Len) * stringWork
	}
	return work(st.young.Len) * entryWork
}

// mayHold reports whether an object with this header could be in the table.
func (st *stringTable) mayHold(h header) bool {
	return st.count > 0 && h.Shape().ItemSize == 1 && h.Length() <= st.longest
}

// follow moves the entry of an old object, if it has one, to its copy.
func (st *stringTable) follow(mem object.Memory, from, to ref) {
	e := newEntry(from, payloadOf(Hash(mem.TailBytes(to))))
	s := st.shardFor(mem, e.payload())
	if i := s.position(e); i >= 0 {
		s.slots[i] = uint64(e.with(to))
	}
}

// shrinkSome takes one step towards the size that the table needs, and reports whether it did.
func (st *stringTable) shrinkSome(h *Heap) bool {
	// The table must still hold the short-lived strings, or it would grow again at once.
	shortLived := min(st.young.Cap, 2*manyYoungStrings)
	n := max(2*(st.count+shortLived), leastStringSlots)
	most := 2 * space.RoundSegment(n)
	if h.isShortOfRoom() {
		shortLived, n = 1, max(slotsNearLimit(st.count), leastStringSlots)
		most = space.RoundSegment(n + n/4)
	}
	if !st.isResizing() && st.capacity() > most {
		st.startResizing(n)
		st.full = min(st.full, st.countAt(usualLoad))
	}
	if st.isResizing() && st.next.capacity() < st.now.capacity() && st.resizeOn(h) {
		return true
	}
	return h.spaces.Shorten(&st.young.Vector, max(2*st.young.Len, shortLived))
}

func (st stringTable) clone() stringTable {
	st.hashSet, st.young = st.hashSet.clone(), st.young.clone()
	return st
}
