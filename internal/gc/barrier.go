package gc

import "github.com/tenure/tenure/internal/object"

// This file is the home of the write barrier. raw.Layout describes it to generated code, and a test
// there holds that description to this.

// Barrier records that the slot at a has been given v.
func (t *Thread) Barrier(a addr, v value) {
	if v-object.FirstRef < t.YoungSpan {
		t.Remember(a)
	}
}

// Remember is the barrier's taken branch, for a slot whose value has passed the test of YoungSpan.
func (t *Thread) Remember(a addr) {
	if a-t.NurseryStart >= t.NurserySpan {
		t.Cards.Dirty(a)
	}
}

// BarrierRange is Barrier for slots whose values may be reordered until t next may collect.
func (t *Thread) BarrierRange(slots span) {
	if slots.Lo-t.NurseryStart < t.NurserySpan {
		return
	}
	for _, v := range t.Memory.Values(slots.Lo, slots.Hi) {
		if v-object.FirstRef < t.YoungSpan {
			t.Cards.DirtyRange(slots.Lo, slots.Hi)
			return
		}
	}
}

// RememberContext makes the next young collection scan obj. It follows every write to a context
// that is not attached to a thread.
func (t *Thread) RememberContext(obj ref) {
	if addr(obj)-t.NurseryStart >= t.NurserySpan {
		t.Cards.Dirty(addr(obj))
	}
}
