package gc

import (
	"fmt"
	"slices"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// invariant names a rule that holds between collections.
type invariant string

const (
	headerIsValid       invariant = "header-is-valid"        // a registered type, and no flag of a running collection
	objectsAreDisjoint  invariant = "objects-are-disjoint"   // from one another and from free blocks
	occupiedAddsUp      invariant = "occupied-adds-up"       // each old space's count is the sum of its objects
	marksAreClear       invariant = "marks-are-clear"        // the mark bitmap is empty, but where a cycle has yet to sweep
	refHitsObject       invariant = "ref-hits-object"        // every slot, root and table entry refers to a header
	cardCoversYoungRef  invariant = "card-covers-young-ref"  // a young collection will find each slot that it must update
	deckCoversCard      invariant = "deck-covers-card"       // and the deck of that card leads there
	stackIsInBounds     invariant = "stack-is-in-bounds"     // a context's tops lie within its stacks
	markCoversYoungRef  invariant = "mark-covers-young-ref"  // no young reference lies below a low-water mark
	tableCoversYoungRef invariant = "table-covers-young-ref" // each young entry of a side table is in its young part
	zeroPageIsZero      invariant = "zero-page-is-zero"      // nil and the booleans read as objects with no tag and no tail
	withinLimit         invariant = "within-limit"           // the account does not exceed the limit
)

// verifier checks a heap whose threads are stopped. It borrows the mark bitmap for the starts of
// the nursery's objects.
type verifier struct {
	*Heap
	err error
}

// Verify checks every invariant, for a caller that is not a running thread.
func (h *Heap) Verify() error { return h.exclusively(h.verify) }

// Verify checks every invariant. May collect.
func (t *Thread) Verify() error { return t.exclusively(t.heap.verify) }

func (h *Heap) verify() error {
	for _, t := range h.world.threads {
		t.emptyLog()
	}
	v := verifier{Heap: h}
	if v.checkSpaces(); v.err != nil {
		return v.err
	}
	for _, run := range h.claims {
		h.eachClaimed(run.span, func(obj ref) bool { h.spaces.Marks.Set(addr(obj)); return true })
	}
	h.eachObject(v.checkSlots)
	v.checkRoots()
	v.checkTables()
	v.checkCycle()
	h.spaces.Marks.Clear(h.spaces.Nursery.Filled())
	return v.err
}

func (v *verifier) fail(rule invariant, format string, args ...any) {
	if v.err == nil {
		v.err = fmt.Errorf("%w: %s: %s", ErrCorrupt, rule, fmt.Sprintf(format, args...))
	}
}

func (v *verifier) name(obj ref) string {
	return fmt.Sprintf("%s@%#x in %v", object.Lookup(v.mem.Header(obj).Type()).Spec().Name, obj, v.spaces.SpaceOf(addr(obj)))
}

func (v *verifier) checkHeader(obj ref) bool {
	if h := *v.mem.Header(obj); !h.IsLive() {
		v.fail(headerIsValid, "the object at %#x in %v has the header %#x", obj, v.spaces.SpaceOf(addr(obj)), h)
	}
	return v.err == nil
}

func (v *verifier) checkSpaces() {
	s := v.spaces
	if s.Account.Used > s.Account.Limit {
		v.fail(withinLimit, "%d bytes are in use, and the limit is %d", s.Account.Used, s.Account.Limit)
	}
	if i := slices.IndexFunc(v.mem.Words(0, addr(object.FirstRef)), func(w uint64) bool { return w != 0 }); i >= 0 {
		v.fail(zeroPageIsZero, "word %d has been written", i)
	}
	for _, run := range v.claims {
		v.eachClaimed(run.span, v.checkHeader)
	}
	for _, filled := range v.filledSpaces() {
		if filled.Size() > 0 {
			v.checkSpace(filled)
		}
	}
	for _, old := range s.SweptSpaces() {
		old.EachFree(func(block span) {
			if block.Hi > old.Top || s.Starts.Next(block.Lo, block.Hi) < block.Hi {
				v.fail(objectsAreDisjoint, "the free block at %#x holds an object, or passes the top", block.Lo)
			}
		})
	}
}

func (v *verifier) checkSpace(filled span) {
	s := v.spaces
	end, total := filled.Lo, size(0)
	v.eachObjectIn(filled, filled, func(obj ref) {
		if !v.checkHeader(obj) {
			return
		}
		n := v.mem.Header(obj).Size()
		if addr(obj) < end || addr(obj)+n > filled.Hi {
			v.fail(objectsAreDisjoint, "%s overlaps the object before it or the end of its space", v.name(obj))
		}
		end, total = addr(obj)+n, total+n
	})
	if mark := s.Marks.Next(filled.Lo, min(filled.Hi, s.Large.Lo)); filled.Lo < s.Large.Lo && mark < filled.Hi && !s.IsUnswept(mark) {
		v.fail(marksAreClear, "a mark is set in %v", s.SpaceOf(filled.Lo))
	}
	counted := map[addr]size{s.Code.Lo: s.Code.Occupied, s.Tenured.Lo: s.Tenured.Occupied, s.Large.Lo: s.Large.Occupied}
	if n, ok := counted[filled.Lo]; ok && n != total && !v.isBeingCollected(filled) {
		v.fail(occupiedAddsUp, "%v counts %d bytes and holds %d", s.SpaceOf(filled.Lo), n, total)
	}
}

func (v *verifier) isObject(a addr) bool {
	s := v.spaces
	if a >= s.Large.Lo {
		return v.startAt(a) == ref(a)
	}
	for _, filled := range [...]span{s.Tenured.Filled(), s.Nursery.Filled(), s.Code.Filled(), s.Aging[0].Filled(), s.Aging[1].Filled()} {
		if filled.Contains(a) {
			return a%word == 0 && (s.Starts.Has(a) || s.Nursery.Contains(a) && s.Marks.Has(a))
		}
	}
	return false
}

func (v *verifier) dangles(target value) bool {
	return target.IsRef() && !v.isObject(addr(target)) || isWaiting(target)
}

func (v *verifier) checkSlots(obj ref) {
	h := *v.mem.Header(obj)
	lo, hi := h.Shape().Slots(obj, h)
	isContext := h.Shape().Traits&object.IsContext != 0
	for a := lo; a < hi && v.err == nil; a += word {
		target := *v.mem.Slot(a)
		if v.dangles(target) {
			v.fail(refHitsObject, "slot %d of %s holds %#x", (a-lo)/word, v.name(obj), target)
		} else if !isContext && v.spaces.Young.Contains(addr(target)) && !v.needsNoCard(ref(target)) {
			v.checkCard(obj, a, (a-lo)/word, target)
		}
	}
	if isContext && v.err == nil {
		v.checkContext(obj)
	}
}

// isBeingCollected reports whether an old space counts dead objects, or stacks at their former sizes.
func (v *verifier) isBeingCollected(filled span) bool {
	return v.spaces.IsUnswept(filled.Hi-word) || v.spaces.Tenured.IsSweeping() || v.spaces.Code.IsSweeping()
}

func (v *verifier) needsNoCard(obj ref) bool {
	return v.isCemented(obj) || slices.ContainsFunc(v.pinQueue.loosened, func(p pin) bool { return ref(p.at) == obj })
}

// checkCard checks the card at a, which stands for slot n of obj.
func (v *verifier) checkCard(obj ref, a addr, n size, target value) {
	s := v.spaces
	needed := space.PointsToNursery
	if !s.Nursery.Contains(addr(target)) {
		needed = space.PointsToAging
	}
	switch {
	case s.Nursery.Contains(a) || s.Aging[v.active].Contains(a) && needed == space.PointsToAging:
	case *s.Cards.Card(a)&needed == 0:
		v.fail(cardCoversYoungRef, "slot %d of %s refers to %s", n, v.name(obj), v.name(ref(target)))
	case *s.Cards.Deck(a)&needed == 0:
		v.fail(deckCoversCard, "slot %d of %s refers to %s", n, v.name(obj), v.name(ref(target)))
	}
}

func (v *verifier) checkContext(obj ref) {
	ctx := v.mem.Context(obj)
	if ctx.Top > ctx.Limit || ctx.Limit > v.mem.StackCapacity(ctx.Values) ||
		ctx.RetainTop > v.mem.StackCapacity(ctx.Retained) || ctx.CallTop > v.mem.StackCapacity(ctx.Calls) {
		v.fail(stackIsInBounds, "%s has top %d, limit %d, retain top %d and call top %d", v.name(obj), ctx.Top, ctx.Limit, ctx.RetainTop, ctx.CallTop)
		return
	}
	for _, slots := range v.mem.SlotRanges(obj) {
		for i, target := range v.mem.Values(slots.Lo, slots.Hi) {
			if v.dangles(target) {
				v.fail(refHitsObject, "slot %d of a stack of %s holds %#x", i, v.name(obj), target)
				return
			}
			if !v.spaces.Young.Contains(addr(target)) {
				continue
			}
			if slots == ctx.ValueSlots() && uint32(i) < ctx.LowWater[v.youngestOf(ref(target))] {
				v.fail(markCoversYoungRef, "slot %d of the value stack of %s refers to %s", i, v.name(obj), v.name(ref(target)))
			}
			if !v.isAttached(obj) {
				v.checkCard(obj, addr(obj), size(i), target)
			}
		}
	}
}

func (v *verifier) isAttached(obj ref) bool {
	return slices.ContainsFunc(v.world.threads, func(t *Thread) bool { return t.Context == obj || t.Spare == obj })
}

// youngestOf gives the least collection that condemns the young obj.
func (v *verifier) youngestOf(obj ref) generation {
	if v.spaces.Nursery.Contains(addr(obj)) {
		return nurseryOnly
	}
	return allYoung
}

func (v *verifier) checkRoots() {
	v.eachRoot(func(root *value) {
		if v.dangles(*root) {
			v.fail(refHitsObject, "a root holds %#x", *root)
		}
	})
	isYoung := func(root value) bool { return v.spaces.Young.Contains(addr(root)) }
	for _, t := range v.world.threads {
		if slices.ContainsFunc(t.roots[:t.cleanRoots], isYoung) {
			v.fail(tableCoversYoungRef, "thread %d has a young root below its mark", t.id)
		}
	}
	for f, i := &v.kit.finalizers, v.kit.finalizers.head; i < f.clean; i++ {
		if isYoung(*f.queued(v.Heap, i)) {
			v.fail(tableCoversYoungRef, "the queue of finalizers has a young root below its mark")
		}
	}
	for i := range v.handles.slots.len {
		if slot := v.handles.slots.at(i); isYoung(slot.value) && !slot.listed {
			v.fail(tableCoversYoungRef, "handle %d is not listed as young", i)
		}
	}
}

func (v *verifier) checkTables() {
	v.checkList("finalizers", &v.kit.finalizers.registered)
	v.checkList("host objects", &v.hosts.objects)
	v.checkList("young interned strings", &v.kit.strings.young)
	young := 0
	v.kit.strings.each(v.mem, func(e entry) {
		if obj := e.ref(); v.dangles(value(obj)) {
			v.fail(refHitsObject, "the string table holds %#x", obj)
		} else if v.spaces.Young.Contains(addr(obj)) {
			young++
		}
	})
	if young != v.kit.strings.young.Len {
		v.fail(tableCoversYoungRef, "%d interned strings are young, and %d are listed", young, v.kit.strings.young.Len)
	}
}

func (v *verifier) checkList(name string, l *refList) {
	for i := range l.Len {
		if obj := l.at(v.Heap, i).ref(); v.dangles(value(obj)) {
			v.fail(refHitsObject, "entry %d of the %s holds %#x", i, name, obj)
		} else if v.spaces.Young.Contains(addr(obj)) && i < l.from[v.youngestOf(obj)] && !slices.Contains(l.pinned, i) {
			v.fail(tableCoversYoungRef, "entry %d of the %s is %s", i, name, v.name(obj))
		}
	}
}
