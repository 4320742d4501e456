package gc

import "github.com/tenure/tenure/internal/object"

// Extend makes a copy of obj with a longer tail: of most items, or of least where that would take much
// of the room left. If it succeeds, obj may have lost its tail. May collect.
func (t *Thread) Extend(obj ref, least, most int) (grown ref, err error) {
	h := *t.Memory.Header(obj) &^ (object.Finalizable | object.Cemented)
	if least > object.MaxLength {
		return 0, t.Refuse(size(least) * size(h.Shape().ItemSize))
	}
	old, want := h.Size(), h.WithLength(min(most, object.MaxLength))
	root := t.PushRoot(value(obj))
	if want.Size() > fullBuffer {
		want, err = t.planExtension(root, h.WithLength(least), want)
	}
	if err == nil {
		grown, err = t.Allocate(want)
	}
	obj = ref(t.PopRoot())
	if moved := t.donor != 0; err == nil && !moved {
		t.Settle(obj, whole)
		copy(t.Memory.Bytes(addr(grown)+word, addr(grown)+old), t.Memory.Bytes(addr(obj)+word, addr(obj)+old))
	}
	t.donor = 0
	return grown, err
}

// planExtension chooses a length for the object in a root. A large one that is a good part of the limit
// becomes the donor, whose pages are given back as they are copied, so that the two never both need room.
// May collect.
func (t *Thread) planExtension(root int, least, most header) (header, error) {
	if err := t.lockWorld(); err != nil {
		return 0, err
	}
	h := t.heap
	defer h.world.Unlock()
	obj, usable := ref(t.Root(root)), h.usable()
	if h.spaces.Large.Contains(addr(obj)) && least.Size() > max(usable/64, h.spaces.Geometry.LargeThreshold()) {
		t.donor = obj
	}
	if most.Size()-least.Size() > h.headroom()/3 {
		return least, nil
	}
	return most, nil
}

// headroom gives the bytes that the old generation can take before the limit is near.
func (h *Heap) headroom() size { return less(h.usable()-h.usable()/8, h.oldSize()) }

// Headroom gives the bytes that objects can take before the limit is near. May collect.
func (t *Thread) Headroom() (size, error) {
	if err := t.lockWorld(); err != nil {
		return 0, err
	}
	defer t.heap.world.Unlock()
	return t.heap.headroom(), nil
}

// holdsSlots reports whether the cycle knows some slots by their addresses, so that none may vanish.
func (c *cycle) holdsSlots() bool { return c.waiters.count > 0 && c.step == marking }

// Shorten gives obj with only the first n items of its tail: obj itself if it is large, and otherwise a
// copy. May collect.
func (t *Thread) Shorten(obj ref, n int) (short ref, err error) {
	h := t.heap
	want := (*t.Memory.Header(obj) &^ (object.Finalizable | object.Cemented)).WithLength(n)
	if h.spaces.Large.Contains(addr(obj)) {
		root := t.PushRoot(value(obj))
		err = t.exclusively(func() error {
			if want.Shape().ItemSize == 1 || !h.cycle.holdsSlots() {
				short = ref(t.Root(root))
				h.spaces.Large.Shorten(short, n, t.Cards)
			}
			return nil
		})
		obj = ref(t.PopRoot())
	}
	if short != 0 || err != nil {
		return short, err
	}
	obj, err = t.keeping(obj, func() (err error) {
		short, err = t.Allocate(want)
		return err
	})
	if err == nil {
		t.Settle(obj, whole)
		kept := want.Shape().UnpaddedSize(want)
		copy(t.Memory.Bytes(addr(short)+word, addr(short)+kept), t.Memory.Bytes(addr(obj)+word, addr(obj)+kept))
	}
	return short, err
}

// Recast makes an object whose tail starts with n items of the tail of obj, from the item first on. If it
// succeeds, obj may have lost its tail. May collect.
func (t *Thread) Recast(obj ref, want header, first, n int) (made ref, err error) {
	s, shape := t.heap.spaces, t.Memory.Header(obj).Shape()
	lo := size(shape.Fixed) + size(first)*size(shape.ItemSize)
	part := span{Lo: lo, Hi: lo + size(n)*size(shape.ItemSize)}
	root := t.PushRoot(value(obj))
	if err = t.lockWorld(); err == nil {
		if obj = ref(t.Root(root)); want.Size() > s.Geometry.LargeThreshold() && s.Large.CanCarve(obj, want.Size()) {
			t.donor, t.carved = obj, part
		}
		t.heap.world.Unlock()
		made, err = t.Allocate(want)
	}
	if obj = ref(t.PopRoot()); err == nil && t.donor == 0 {
		t.Settle(obj, whole)
		copy(t.Memory.Bytes(addr(made)+size(want.Shape().Fixed), addr(made)+want.Size()), t.Memory.Bytes(addr(obj)+part.Lo, addr(obj)+part.Hi))
	}
	t.donor, t.carved = 0, span{}
	return made, err
}
