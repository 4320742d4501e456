package tenure

import "github.com/tenure/tenure/internal/object"

// SetWeakness changes the weakness of a tail of slots or pairs. Only pairs have keys.
func (v Value) SetWeakness(w Weakness) {
	t, obj, h := v.hold()
	defer t.release()
	switch shape := h.Shape(); {
	case w&^(WeakKeys|WeakValues) != 0:
		panic(mistake(ErrBadIndex, "%d is no weakness", w))
	case shape.SlotSize == 0:
		panic(wrongType(h, "a tail of slots"))
	case w&WeakKeys != 0 && shape.Traits&object.HasPairs == 0:
		panic(wrongType(h, "a tail of pairs"))
	}
	t.core.SetWeakness(obj, object.Header(w))
}

// NewWeak makes a weak reference: an object whose At(0) is target, until that is otherwise
// unreachable, and then nil. Strings and numbers are never cleared. May collect.
func (s Scope) NewWeak(target Value) (Value, error) {
	return s.newFilled(weakHeader|object.WeakValues, target)
}

// NewEphemeron makes an object whose At(0) is key and whose At(1) is value. It keeps value alive only
// while something else keeps key alive; after that both are nil. May collect.
func (s Scope) NewEphemeron(key, value Value) (Value, error) {
	return s.newFilled(ephemeronHeader|object.WeakKeys, key, value)
}

func (s Scope) newFilled(h object.Header, tail ...Value) (Value, error) {
	t := s.hold()
	defer t.release()
	obj, err := t.allocate(h, len(tail))
	for i := 0; i < len(tail) && err == nil; i++ {
		t.store(tailSlot(obj, h.WithLength(len(tail)), i), t.unwrap(tail[i]))
	}
	return t.adopt(obj, err)
}

// AddFinalizer arranges for an object to be queued for NextFinalizable, once, when it becomes
// unreachable. One collection queues objects in the reverse of the order of these calls. May collect.
func (v Value) AddFinalizer() error {
	t, obj, _ := v.hold()
	defer t.release()
	_, err := t.core.AddFinalizer(obj)
	return t.after(err)
}

// NextFinalizable takes an object off the heap's queue, or gives nil. The object is alive again, with
// all that it refers to, and the caller runs whatever finalizes it.
func (s Scope) NextFinalizable() Value {
	t := s.hold()
	defer t.release()
	return t.wrap(object.Value(t.core.NextFinalizable()))
}
