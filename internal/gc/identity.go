package gc

import (
	"maps"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// Identity names an object for its life. Identities count up from 1, and are never used again.
type Identity uint64

// identityTable holds the identities of objects whose types have no word for one. The old ones have
// a map for each deck, so that a slice can go through one, and can remake one that has emptied.
type identityTable struct {
	last  Identity
	young identities
	old   map[deckNumber]identities
	moved []identified
}

type identities map[ref]Identity

type identified struct {
	obj ref
	id  Identity
}

// deckNumber numbers the decks of a heap.
type deckNumber uint32

func deckOf(a addr) deckNumber { return deckNumber(a >> space.DeckShift) }

func (d deckNumber) span() span {
	return span{Lo: addr(d) << space.DeckShift, Hi: addr(d+1) << space.DeckShift}
}

func (ids *identityTable) get(h *Heap, obj ref) Identity {
	if addr(obj) < h.spaces.Young.Hi {
		return ids.young[obj]
	}
	return ids.old[deckOf(addr(obj))][obj]
}

func (ids *identityTable) set(h *Heap, obj ref, id Identity) {
	if addr(obj) < h.spaces.Young.Hi {
		put(&ids.young, obj, id)
		return
	}
	m := ids.old[deckOf(addr(obj))]
	put(&m, obj, id)
	put(&ids.old, deckOf(addr(obj)), m)
}

// put stores in a map that may be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, v V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = v
}

// KeyIdentity gives the identity of obj, whose type is Keyed. It never collects.
func (t *Thread) KeyIdentity(obj ref) Identity {
	h := t.heap
	at := h.mem.Word(addr(obj) + addr(h.mem.Header(obj).Shape().FirstSlot) - word)
	if *at == 0 {
		h.lockTables()
		if *at == 0 {
			h.identities.last++
			*at = uint64(h.identities.last)
		}
		h.unlockTables()
	}
	return Identity(*at)
}

// PeekIdentity is Identity where that takes no memory, and otherwise gives 0. It never collects.
func (t *Thread) PeekIdentity(obj ref) Identity {
	h := t.heap
	if h.mem.Header(obj).Shape().Traits&object.Keyed != 0 {
		return t.KeyIdentity(obj)
	}
	h.lockTables()
	defer h.unlockTables()
	return h.identities.get(h, obj)
}

// KnownIdentity gives the identity of obj if it has one, and otherwise 0. It never collects.
func (t *Thread) KnownIdentity(obj ref) Identity {
	h := t.heap
	if shape := h.mem.Header(obj).Shape(); shape.Traits&object.Keyed != 0 {
		return Identity(*h.mem.Word(addr(obj) + addr(shape.FirstSlot) - word))
	}
	h.lockTables()
	defer h.unlockTables()
	return h.identities.get(h, obj)
}

// SkipIdentities makes every later identity greater than last, and gives the greatest that is now used up.
func (t *Thread) SkipIdentities(last Identity) Identity {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	h.identities.last = max(h.identities.last, last)
	return h.identities.last
}

// Identity gives the identity of any object. May collect.
func (t *Thread) Identity(obj ref) (Identity, error) {
	h := t.heap
	if h.mem.Header(obj).Shape().Traits&object.Keyed != 0 {
		return t.KeyIdentity(obj), nil
	}
	ids := &h.identities
	var id Identity
	unspent := false
	_, err := t.insert(obj, func(obj ref) bool {
		if id = ids.get(h, obj); id == 0 && unspent {
			ids.last++
			id, unspent = ids.last, false
			ids.set(h, obj, id)
		}
		return id != 0
	}, func() error {
		err := t.Charge(hostEntryCost)
		unspent = err == nil
		return err
	})
	if unspent {
		err = t.Uncharge(hostEntryCost)
	}
	return id, err
}

func (ids *identityTable) update(h *Heap, gen generation, fates Fates) {
	ids.young = ids.takeMoved(h, ids.young, fates)
	if gen == everything {
		for deck := range ids.old {
			ids.takeMovedFrom(h, deck, fates)
		}
	}
	if ids.placeMoved(h); gen == everything {
		ids.moved = nil
	}
}

// updateDeck is update for the old objects that start in one deck.
func (ids *identityTable) updateDeck(h *Heap, deck deckNumber, fates Fates) {
	ids.takeMovedFrom(h, deck, fates)
	ids.placeMoved(h)
}

func (ids *identityTable) takeMovedFrom(h *Heap, deck deckNumber, fates Fates) {
	if left := ids.takeMoved(h, ids.old[deck], fates); left != nil {
		ids.old[deck] = left
	} else if delete(ids.old, deck); len(ids.old) == 0 {
		ids.old = nil
	}
}

// takeMoved gives the entries that stay. They get a new map if any has left, since Go's never shrink.
func (ids *identityTable) takeMoved(h *Heap, m identities, fates Fates) identities {
	before := len(m)
	h.work += work(before) * identityWork
	for obj, id := range m {
		switch now, alive := fates.Fate(obj); {
		case !alive:
			h.uncharge(hostEntryCost)
			delete(m, obj)
		case now != obj:
			ids.moved = append(ids.moved, identified{now, id})
			delete(m, obj)
		}
	}
	switch len(m) {
	case 0:
		return nil
	case before:
		return m
	}
	return maps.Collect(maps.All(m))
}

func (ids *identityTable) placeMoved(h *Heap) {
	for _, m := range ids.moved {
		ids.set(h, m.obj, m.id)
	}
	ids.moved = ids.moved[:0]
}

func (ids *identityTable) clone() identityTable {
	c := identityTable{last: ids.last}
	for deck, m := range ids.old {
		put(&c.old, deck, maps.Clone(m))
	}
	return c
}
