package object

// This file is the home of the tracing rules: where an object's references are, and which of them
// keep their targets alive. The collector's loops are specialised copies, and a test in package gc
// holds each of them to EachLink.

// SlotRanges gives every slot that obj owns: its own, and for a context its two traced stacks.
func (m Memory) SlotRanges(obj Ref) (ranges [3]Range) {
	h := *m.Header(obj)
	ranges[0].Lo, ranges[0].Hi = h.Shape().Slots(obj, h)
	if h.Shape().Traits&IsContext != 0 {
		ctx := m.Context(obj)
		ranges[1], ranges[2] = ctx.ValueSlots(), ctx.RetainedSlots()
	}
	return ranges
}

// IsPlain reports whether all that an object with header h refers to is in its own slots, and strong.
func (h Header) IsPlain() bool { return h&Weakness == 0 && h.Shape().Traits&(IsContext|HasPairs) == 0 }

// IsMortal reports whether a weak slot would let obj die.
func (m Memory) IsMortal(obj Ref) bool { return m.Header(obj).Shape().Traits&ValueLike == 0 }

// IsScalar reports whether obj is value-like and has no tail, as a wide integer is. Such a key outlives
// its value, as an unboxed one does, so that an equal one finds its pair.
func (m Memory) IsScalar(obj Ref) bool {
	return !m.IsMortal(obj) && m.Header(obj).Shape().ItemSize == 0
}

// Link is a slot that refers to an object.
type Link struct {
	Slot   Addr
	Target Ref
	Weak   bool // it does not keep Target alive
	Needs  Ref  // if not 0, it keeps Target alive only while this object is
}

// EachLink visits the references of obj.
//
//   - Fixed slots and stacks are strong, and so is a tail with no weakness.
//   - A weak slot is strong too while its target is value-like.
//   - The value of a pair with a weak key needs that key.
//   - The key of a pair without a value is weak. Where both halves are weak, a value-like key needs
//     the value. Neither goes for a scalar key.
func (m Memory) EachLink(obj Ref, visit func(Link)) {
	h := *m.Header(obj)
	shape, weakness := h.Shape(), h&Weakness
	link := func(slot Addr, weak bool, needs Ref) {
		if v := *m.Slot(slot); v.IsRef() {
			visit(Link{slot, Ref(v), weak, needs})
		}
	}
	// weakly gives the object that a slot would let die, given the weakness that applies to it.
	weakly := func(slot Addr, applies Header) Ref {
		if v := *m.Slot(slot); weakness&applies != 0 && v.IsRef() && m.IsMortal(Ref(v)) {
			return Ref(v)
		}
		return 0
	}
	ranges := m.SlotRanges(obj)
	tail := Range{shape.Tail(obj), ranges[0].Hi}
	ranges[0].Hi = tail.Lo
	for _, strong := range ranges {
		for slot := strong.Lo; slot < strong.Hi; slot += Word {
			link(slot, false, 0)
		}
	}
	if shape.Traits&HasPairs == 0 {
		for slot := tail.Lo; slot < tail.Hi; slot += Word {
			link(slot, weakly(slot, WeakValues) != 0, 0)
		}
		return
	}
	for key := tail.Lo; key+Word < tail.Hi; key += 2 * Word {
		value := key + Word
		weakKey, weakValue := weakly(key, WeakKeys), weakly(value, WeakValues)
		vacant, keyNeeds := *m.Slot(value) == Nil, Ref(0)
		if weakness == Weakness {
			keyNeeds = weakValue
		}
		if k := *m.Slot(key); (vacant || keyNeeds != 0) && k.IsRef() && m.IsScalar(Ref(k)) {
			vacant, keyNeeds = false, 0
		}
		link(key, weakKey != 0 || vacant, keyNeeds)
		link(value, weakValue != 0, weakKey)
	}
}
