package gc

// hostEntryCost is the Go memory that one host object or one identity entry is charged for,
// counting the garbage that its table leaves as it grows.
const hostEntryCost = 96

// fewEntries is how many dead entries a table in Go memory may keep room for.
const fewEntries = 256

// hostTable holds the Go values of host objects. Such an object's first raw word is its index here,
// plus one.
type hostTable struct {
	objects refList // the payload is the index
	slots   []hostSlot
	free    []uint32
}

type hostSlot struct {
	value  any
	charge size
}

// AttachHost ties a Go value to obj, a new object, and charges for it until obj dies. It gives obj's
// reference afterwards. May collect.
func (t *Thread) AttachHost(obj ref, v any, charge size) (ref, error) {
	h := t.heap
	hosts := &h.hosts
	charge += hostEntryCost
	obj, err := t.keeping(obj, func() error { return t.Charge(charge) })
	if err != nil {
		return obj, err
	}
	obj, err = t.insert(obj, func(obj ref) bool {
		if hosts.objects.Len == hosts.objects.Cap || hosts.objects.Len >= 1<<payloadBits {
			return false
		}
		index := uint32(len(hosts.slots))
		if last := len(hosts.free) - 1; last >= 0 {
			index, hosts.free = hosts.free[last], hosts.free[:last]
		} else {
			hosts.slots = append(hosts.slots, hostSlot{})
		}
		hosts.slots[index] = hostSlot{v, charge}
		*h.mem.Word(addr(obj) + word) = uint64(index) + 1
		h.spaces.Append(&hosts.objects.Vector, uint64(newEntry(obj, index)))
		return true
	}, func() error {
		if hosts.objects.Len >= 1<<payloadBits {
			return t.Refuse(charge)
		}
		return t.growVector(&hosts.objects.Vector, func() int { return hosts.objects.Len + 1 })
	})
	if err != nil {
		obj, _ = t.keeping(obj, func() error { return t.Uncharge(charge) }) // the first error is the one to report
	}
	return obj, err
}

// Host gives the Go value tied to obj, or nil.
func (t *Thread) Host(obj ref) any {
	h := t.heap
	index := *h.mem.Word(addr(obj) + word)
	if index == 0 {
		return nil
	} else if !h.shared {
		return h.hosts.slots[index-1].value
	}
	return h.sharedHost(index - 1)
}

func (h *Heap) sharedHost(index uint64) any {
	h.tables.Lock()
	defer h.tables.Unlock()
	return h.hosts.slots[index].value
}

// shrink renumbers the live entries once most slots are free, since free slots are not charged.
func (ht *hostTable) shrink(h *Heap) {
	ht.objects.shrink(h)
	if len(ht.free) <= max(ht.objects.Len, fewEntries) {
		return
	}
	slots, entries := make([]hostSlot, ht.objects.Len), h.spaces.Words(&ht.objects.Vector)
	for i, w := range entries {
		obj := entry(w).ref()
		slots[i], entries[i] = ht.slots[entry(w).payload()], uint64(newEntry(obj, uint32(i)))
		*h.mem.Word(addr(obj) + word) = uint64(i) + 1
	}
	ht.slots, ht.free = slots, nil
}

func (h *Heap) releaseHost(e entry) {
	slot := &h.hosts.slots[e.payload()]
	h.uncharge(slot.charge)
	*slot = hostSlot{}
	h.hosts.free = append(h.hosts.free, e.payload())
}
