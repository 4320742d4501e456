package gc

import "github.com/tenure/tenure/internal/object"

// PeekIdentity is Identity where that takes no memory, and otherwise gives 0. It never collects.
func (t *Thread) PeekIdentity(obj ref) Identity {
	h := t.heap
	if h.mem.Header(obj).Shape().Traits&object.Keyed != 0 {
		return t.KeyIdentity(obj)
	}
	h.lockTables()
	defer h.unlockTables()
	return (*h.identities.mapFor(h, obj))[obj]
}
