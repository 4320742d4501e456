package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// ExposedSlack is how many exposed slots above a value stack's top stay exposed across a
// collection. A runtime whose frames are smaller can return to one without checking the limit.
const ExposedSlack = 320

// Stack names one of a context's three stacks.
type Stack uint8

// The stacks, in the order of their slots.
const (
	ValueStack Stack = iota
	RetainStack
	CallStack
)

func stackOf(ctx *object.Context, which Stack) (stack *ref, top uint32) {
	switch which {
	case ValueStack:
		return &ctx.Values, ctx.Top
	case RetainStack:
		return &ctx.Retained, ctx.RetainTop
	}
	return &ctx.Calls, ctx.CallTop
}

func (t *Thread) attachContext(slot *ref, obj ref) {
	if old := *slot; old != 0 {
		t.RememberContext(old)
	}
	*slot = obj
}

// flagAttached sets or clears Attached in the contexts of all threads.
func (h *Heap) flagAttached(flag uint32) {
	for _, t := range h.world.threads {
		for _, obj := range [...]ref{t.Context, t.Spare} {
			if obj != 0 {
				h.mem.Context(obj).Attached = flag
			}
		}
	}
}

// SwitchContext makes obj, which may be nil, the current context.
func (t *Thread) SwitchContext(obj ref) { t.attachContext(&t.Context, obj) }

// SetSpare makes obj, which may be nil, the spare context.
func (t *Thread) SetSpare(obj ref) { t.attachContext(&t.Spare, obj) }

// GrowStack gives one of a context's stacks room for words in all, and usually for twice what it had.
// It gives the context's reference afterwards. May collect.
func (t *Thread) GrowStack(obj ref, which Stack, words int) (ref, error) {
	mem := t.Memory
	old, top := stackOf(mem.Context(obj), which)
	capacity := int(mem.StackCapacity(*old))
	if capacity >= words {
		return obj, nil
	}
	// No collection shrinks a stack that is half full.
	if t.heap.spaces.Large.Contains(addr(*old)) && 2*int(top) > capacity {
		step := capacity / 8 &^ 7 // so that a stack of whole frame records stays one
		return t.extendStack(obj, which, max(words, capacity+step), max(words, 2*capacity))
	}
	words = max(words, 2*capacity)
	var grown ref
	obj, err := t.keeping(obj, func() (err error) {
		if words > object.MaxLength/word {
			return t.Refuse(size(words) * word)
		}
		grown, err = t.Allocate(object.StackType.Header().WithLength(words * word))
		return err
	})
	if err != nil {
		return obj, err
	}
	ctx := mem.Context(obj)
	stack, used := stackOf(ctx, which)
	if which == ValueStack {
		used = ctx.Limit
	}
	copy(mem.TailBytes(grown), mem.Bytes(object.StackSlot(*stack, 0), object.StackSlot(*stack, used)))
	*stack = grown
	t.RememberContext(obj)
	return obj, nil
}

// extendStack is GrowStack for a large stack, which need not fit twice. May collect.
func (t *Thread) extendStack(obj ref, which Stack, least, most int) (ref, error) {
	root := t.PushRoot(value(obj))
	stack := func() *ref {
		slot, _ := stackOf(t.Memory.Context(ref(t.Root(root))), which)
		return slot
	}
	t.adopt = func(grown ref) { *stack() = grown } // the observer of the allocation walks the stacks
	grown, err := t.Extend(*stack(), least*word, most*word)
	if t.adopt = nil; err == nil {
		*stack() = grown
		t.RememberContext(ref(t.Root(root)))
	}
	return ref(t.PopRoot()), err
}

// hideAboveTop clears the slots that stay exposed above the top, whose referents may now move or
// die, and withdraws the rest.
func hideAboveTop(mem object.Memory, ctx *object.Context) {
	ctx.Limit = min(ctx.Limit, ctx.Top+ExposedSlack)
	clear(mem.Values(object.StackSlot(ctx.Values, ctx.Top), object.StackSlot(ctx.Values, ctx.Limit)))
}

// scanContext visits a context's slots and its stacks above the low-water mark, raises the marks as
// far as it may, and leaves the context's card dirty if anything in it is still young.
func (c *copier) scanContext(obj ref) {
	ctx := c.mem.Context(obj)
	holds := c.visitStack(c.mem.SlotRanges(obj)[0], nil) // first, since the stacks themselves may move
	holds |= c.visitStack(ctx.RetainedSlots(), nil)

	values := ctx.ValueSlots()
	from := min(ctx.LowWater[c.gen], ctx.Top)
	if cycle := &c.heap.cycle; cycle.followsStores() && addr(obj) >= c.young.Hi {
		cycle.changes.contexts = append(cycle.changes.contexts, writtenContext{obj, from})
	}
	c.heap.work += cardWork + work(ctx.Top-from)
	floor := object.StackSlot(ctx.Values, min(ctx.Floor, ctx.Top))
	lowest := [2]addr{floor, floor}
	if ctx.LowWater[allYoung] < from {
		holds |= space.PointsToAging
		lowest[allYoung] = object.StackSlot(ctx.Values, ctx.LowWater[allYoung])
	}
	holds |= c.visitStack(span{Lo: object.StackSlot(ctx.Values, from), Hi: values.Hi}, &lowest)
	for gen, a := range lowest {
		ctx.LowWater[gen] = uint32((a - values.Lo) / word)
	}
	hideAboveTop(c.mem, ctx)
	if holds &= c.cardsNeeded(addr(obj)); holds != 0 && ctx.Attached == 0 {
		c.cards.Add(addr(obj), holds)
	}
}

// visitStack is visit for slots that have no cards. It gives the bits that a card would have, and
// lowers lowest to the first slots that hold a nursery object and a young one.
func (c *copier) visitStack(slots span, lowest *[2]addr) (holds space.CardBits) {
	for a := slots.Lo; a < slots.Hi; a += word {
		slot := c.mem.Slot(a)
		if !c.young.Contains(addr(*slot)) {
			continue
		}
		if *slot = c.survivor(*slot); !c.young.Contains(addr(*slot)) {
			continue
		}
		dirty := c.cardBitsFor(*slot)
		holds |= dirty
		if lowest != nil {
			lowest[allYoung] = min(lowest[allYoung], a)
			if dirty == space.PointsToNursery {
				lowest[nurseryOnly] = min(lowest[nurseryOnly], a)
			}
		}
	}
	return holds
}

// scanContext shrinks a context's stacks where they are mostly unused, and marks through them.
func (m *marker) scanContext(obj ref) {
	ctx := m.mem.Context(obj)
	hideAboveTop(m.mem, ctx)
	for _, which := range [...]Stack{ValueStack, RetainStack, CallStack} {
		stack, top := stackOf(ctx, which)
		// One that has a colour may have it at its old size, and a pin is the only other way to a stack.
		if fit := 2*top + ExposedSlack; m.mem.StackCapacity(*stack) > 2*fit && m.covers(value(*stack)) &&
			m.colors.Of(*stack) == space.White && !m.heap.pinQueue.holds(*stack) {
			h := m.mem.Header(*stack)
			*h = h.WithLength(int(fit) * word)
		}
	}
	m.work += 2 * missWork
	m.rescanContext(obj, ctx.Top)
	m.scanStack(obj, (uint64(ctx.Top)*word+markChunk-1)/markChunk)
}

// rescanContext marks through a context, but for its value stack below from.
func (m *marker) rescanContext(obj ref, from uint32) {
	ranges, ctx := m.mem.SlotRanges(obj), m.mem.Context(obj)
	ranges[1].Lo = object.StackSlot(ctx.Values, min(from, ctx.Top))
	for _, slots := range ranges {
		m.watch(slots, obj)
		m.visit(slots)
	}
}

// scanStack marks through the last of the first so many chunks of a value stack, as far as they are
// still in use, and leaves the others on the mark stack.
func (m *marker) scanStack(obj ref, chunks uint64) {
	used := m.mem.Context(obj).ValueSlots()
	slots := used.Within(span{Lo: used.Lo, Hi: used.Lo + size(chunks)*markChunk})
	if chunks > 1 && chunks <= maxPart && len(m.stack)+m.colds < cap(m.stack) {
		m.push(task(obj) | task(chunks-1)<<partShift)
		slots = slots.Within(span{Lo: used.Lo + size(chunks-1)*markChunk, Hi: used.Hi})
	}
	m.watch(slots, obj)
	m.visit(slots)
}
