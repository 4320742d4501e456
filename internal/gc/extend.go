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
	obj, err = t.keeping(obj, func() (err error) {
		if want.Size() > fullBuffer {
			if want, err = t.planExtension(obj, h.WithLength(least), want); err != nil {
				return err
			}
		}
		grown, err = t.Allocate(want)
		return err
	})
	if moved := t.donor != 0; err == nil && !moved {
		t.Settle(obj, whole)
		copy(t.Memory.Bytes(addr(grown)+word, addr(grown)+old), t.Memory.Bytes(addr(obj)+word, addr(obj)+old))
	}
	t.donor = 0
	return grown, err
}

// planExtension chooses a length. A large object that is a good part of the limit becomes the donor,
// whose pages are given back as they are copied, so that the two never both need room. May collect.
func (t *Thread) planExtension(obj ref, least, most header) (header, error) {
	if err := t.lockWorld(); err != nil {
		return 0, err
	}
	h := t.heap
	defer h.world.Unlock()
	usable := h.usable()
	if h.spaces.Large.Contains(addr(obj)) && least.Size() > max(usable/64, h.spaces.Geometry.LargeThreshold()) {
		t.donor = obj
	}
	if most.Size()-least.Size() > less(usable-usable/8, h.oldSize())/3 {
		return least, nil
	}
	return most, nil
}
