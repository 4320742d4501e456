package gc

// Handle names a persistent root. The zero Handle names none.
type Handle struct{ index, generation uint32 }

// handleTable holds the persistent roots. They are the host's own, and are not charged.
type handleTable struct {
	slots []handleSlot
	free  []uint32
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
	if int(handle.index) < len(ht.slots) && ht.slots[handle.index].generation == handle.generation {
		return &ht.slots[handle.index]
	}
	return nil
}

func (ht *handleTable) store(h *Heap, index uint32, v value) {
	slot := &ht.slots[index]
	slot.value = v
	if !slot.listed && h.spaces.Young.Contains(addr(v)) {
		slot.listed = true
		ht.young = append(ht.young, index)
	}
}

func (ht *handleTable) copyYoung(c *copier) {
	young := ht.young[:0]
	for _, index := range ht.young {
		slot := &ht.slots[index]
		slot.value = c.survivor(slot.value)
		if slot.listed = c.young.Contains(addr(slot.value)); slot.listed {
			young = append(young, index)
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
	index := uint32(len(ht.slots))
	if last := len(ht.free) - 1; last >= 0 {
		index, ht.free = ht.free[last], ht.free[:last]
	} else {
		ht.slots = append(ht.slots, handleSlot{})
	}
	slot := &ht.slots[index]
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
		h.handles.free = append(h.handles.free, handle.index)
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
