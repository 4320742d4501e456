package gc

import "slices"

// Handle names a persistent root. The zero Handle names none.
type Handle struct{ index, generation uint32 }

// handleTable holds the persistent roots. They are the host's own, and are not charged.
type handleTable struct {
	slots paged[handleSlot]
	free  paged[uint32]
	young []uint32 // the slots that may hold a young object
}

type handleSlot struct {
	value      value
	name       string
	generation uint32 // odd while in use
	listed     bool   // in young
	isCharge   bool   // its value is the amount of a charge
}

func (ht *handleTable) find(handle Handle) *handleSlot {
	if int(handle.index) < ht.slots.len {
		if slot := ht.slots.at(int(handle.index)); slot.generation == handle.generation {
			return slot
		}
	}
	return nil
}

func (ht *handleTable) store(h *Heap, index uint32, v value) {
	slot := ht.slots.at(int(index))
	slot.value = v
	h.cycle.noteHandle(index, v)
	if !slot.listed && h.spaces.Young.Contains(addr(v)) {
		slot.listed = true
		ht.young = append(ht.young, index)
	}
}

func (ht *handleTable) copyYoung(c *copier) {
	young := ht.young[:0]
	for _, index := range ht.young {
		slot := ht.slots.at(int(index))
		slot.value = c.survivor(slot.value)
		if slot.listed = c.young.Contains(addr(slot.value)); slot.listed {
			young = append(young, index)
		} else {
			c.heap.cycle.windows.recordEntry(c.heap, slot.value, inHandle, int(index))
		}
	}
	ht.young = young
}

// NewHandle keeps v alive until ReleaseHandle. The name is for the profiler. It never collects.
func (t *Thread) NewHandle(v value, name string) Handle {
	h := t.heap
	ht := &h.handles
	h.lockTables()
	defer h.unlockTables()
	index := uint32(ht.slots.len)
	if ht.free.len > 0 {
		index = ht.free.pop()
	} else {
		ht.slots.push(handleSlot{})
	}
	slot := ht.slots.at(int(index))
	slot.generation++
	slot.name = name
	ht.store(h, index, v)
	return Handle{index, slot.generation}
}

// LoadHandle gives a handle's value, unless the handle is released.
func (t *Thread) LoadHandle(handle Handle) (v value, ok bool) {
	t.heap.lockTables()
	if slot := t.heap.handles.find(handle); slot != nil {
		v, ok = slot.value, true
	}
	t.heap.unlockTables()
	return v, ok
}

// StoreHandle changes a handle's value, unless the handle is released.
func (t *Thread) StoreHandle(handle Handle, v value) bool {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	ok := h.handles.find(handle) != nil
	if ok {
		h.handles.store(h, handle.index, v)
		h.outdateHandleCaches()
	}
	return ok
}

// ReleaseHandle ends a handle, unless it is released already.
func (t *Thread) ReleaseHandle(handle Handle) bool {
	h := t.heap
	h.lockTables()
	defer h.unlockTables()
	slot := h.handles.find(handle)
	if slot != nil {
		*slot = handleSlot{generation: slot.generation + 1, listed: slot.listed}
		h.handles.free.push(handle.index)
		h.outdateHandleCaches()
	}
	return slot != nil
}

// MarkCharge says that a handle holds the amount of a charge, as a small integer.
func (t *Thread) MarkCharge(handle Handle) {
	t.heap.lockTables()
	defer t.heap.unlockTables()
	t.heap.handles.find(handle).isCharge = true
}

func (ht *handleTable) clone() handleTable {
	return handleTable{slots: ht.slots.clone(), free: ht.free.clone(), young: slices.Clone(ht.young)}
}
