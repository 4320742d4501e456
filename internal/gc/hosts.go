package gc

// hostEntryCost is the Go memory that one host object or one identity entry is charged for,
// counting the garbage that its table leaves as it grows.
const hostEntryCost = 96

const maxHosts = 1 << 27

// hostTable holds the Go values of host objects, in two lists that are kept in step. Such an object's
// first raw word is its index in them, plus one.
type hostTable struct {
	objects refList
	slots   paged[hostSlot]
}

type hostSlot struct {
	value  any
	charge size
}

func (h *Heap) hostNumber(obj ref) *uint64 { return h.mem.Word(addr(obj) + word) }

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
		if hosts.objects.Len == hosts.objects.Cap || hosts.objects.Len >= maxHosts {
			return false
		}
		hosts.slots.push(hostSlot{v, charge})
		h.spaces.Append(&hosts.objects.Vector, uint64(newEntry(obj, 0)))
		*h.hostNumber(obj) = uint64(hosts.objects.Len)
		return true
	}, func() error {
		if hosts.objects.Len >= maxHosts {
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
func (t *Thread) Host(obj ref) (v any) {
	h := t.heap
	if number := *h.hostNumber(obj); number != 0 {
		h.lockTables()
		v = h.hosts.slots.at(int(number) - 1).value
		h.unlockTables()
	}
	return v
}

// rewrite releases a dead entry, or follows a live one. An object that it renumbers must be where
// fates says.
func (ht *hostTable) rewrite(h *Heap, fates Fates, e entry, from, to int) entry {
	slot := ht.slots.at(from)
	obj, alive := fates.Fate(e.ref())
	if !alive {
		h.uncharge(slot.charge)
		*slot = hostSlot{}
		return 0
	}
	if from != to {
		*ht.slots.at(to), *slot = *slot, hostSlot{}
		*h.hostNumber(obj) = uint64(to) + 1
	}
	return e.with(obj)
}

func (ht *hostTable) update(h *Heap, gen generation, fates Fates) {
	ht.objects.sweep(h, gen, func(e entry, from, to int) entry { return ht.rewrite(h, fates, e, from, to) })
	ht.slots.truncate(ht.objects.Len)
}

// pruneSome is update a slice at a time, for a cycle. It reports whether it has finished.
func (ht *hostTable) pruneSome(h *Heap, fates Fates) bool {
	done := ht.objects.pruneSome(h, func(e entry, from, to int) entry { return ht.rewrite(h, fates, e, from, to) })
	ht.slots.truncate(ht.objects.Len)
	return done
}

// follow moves the entry of an old object, if it has one, to its copy.
func (ht *hostTable) follow(h *Heap, from, to ref) {
	if i := *h.hostNumber(to) - 1; i < uint64(ht.objects.Len) && ht.objects.at(h, int(i)).ref() == from {
		*ht.objects.at(h, int(i)) = newEntry(to, 0)
	}
}

func (ht *hostTable) each(visit func(index int, slot *hostSlot)) {
	for i := range ht.slots.len {
		if slot := ht.slots.at(i); slot.charge != 0 {
			visit(i, slot)
		}
	}
}

func (ht *hostTable) clone() hostTable { return hostTable{ht.objects.clone(), ht.slots.clone()} }
