package gc

import (
	"maps"

	"github.com/tenure/tenure/internal/object"
)

// Identity names an object for its life. Identities count up from 1, and are never used again.
type Identity uint64

// identityTable holds the identities of objects whose types have no word for one.
type identityTable struct {
	last       Identity
	young, old map[ref]Identity
	moved      []identified
	mostOld    int // that old has held since it was made
}

type identified struct {
	obj ref
	id  Identity
}

func (ids *identityTable) mapFor(h *Heap, obj ref) *map[ref]Identity {
	if addr(obj) < h.spaces.Young.Hi {
		return &ids.young
	}
	return &ids.old
}

func (ids *identityTable) set(h *Heap, obj ref, id Identity) {
	m := ids.mapFor(h, obj)
	if *m == nil {
		*m = map[ref]Identity{}
	}
	(*m)[obj] = id
	ids.mostOld = max(ids.mostOld, len(ids.old))
}

// shrink remakes the old map once most of it is empty, since that room is not charged.
func (ids *identityTable) shrink() {
	if ids.mostOld > 2*len(ids.old)+fewEntries {
		ids.old, ids.mostOld = maps.Collect(maps.All(ids.old)), len(ids.old)
	}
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
		if id = (*ids.mapFor(h, obj))[obj]; id == 0 && unspent {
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
	ids.takeMoved(h, &ids.young, fates)
	if gen == everything {
		ids.takeMoved(h, &ids.old, fates)
	}
	for _, m := range ids.moved {
		ids.set(h, m.obj, m.id)
	}
	ids.moved = ids.moved[:0]
	if gen == everything {
		ids.moved = nil
	}
}

func (ids *identityTable) takeMoved(h *Heap, m *map[ref]Identity, fates Fates) {
	for obj, id := range *m {
		switch now, alive := fates.Fate(obj); {
		case !alive:
			h.uncharge(hostEntryCost)
			delete(*m, obj)
		case now != obj:
			ids.moved = append(ids.moved, identified{now, id})
			delete(*m, obj)
		}
	}
	if len(*m) == 0 {
		*m = nil // Go's maps never shrink
	}
}
