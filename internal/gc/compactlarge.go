package gc

import (
	"sort"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// largeMoves is where the runs of the large-object space are going, in order of address.
type largeMoves []space.Move

// compactLarge follows a compaction, when a request fits the limit but no gap of the large-object space.
// It is the only thing that moves a large object. A donor gets n bytes of room after it.
func (h *Heap) compactLarge(donor ref, n size) {
	s := h.spaces
	h.kit.watch.turnTo(&h.kit.event.Compaction)
	h.resolvePins(s.Large.Range, false)
	moves := largeMoves(s.Large.Plan(h.pinQueue.holds, addr(donor), n))
	update := func(v *value) { *v = value(moves.forward(addr(*v))) }

	h.eachRoot(update)
	for _, t := range h.world.threads {
		update((*value)(&t.donor))
	}
	s.Cards.Clear(s.Large.Used())
	var holdYoung []ref
	h.eachObject(func(obj ref) {
		young := false
		for _, slots := range h.mem.SlotRanges(obj) {
			for a := slots.Lo; a < slots.Hi; a += word {
				update(h.mem.Slot(a))
				young = young || s.Young.Contains(addr(*h.mem.Slot(a)))
			}
		}
		if young && s.Large.Contains(addr(obj)) {
			holdYoung = append(holdYoung, ref(moves.forward(addr(obj))))
		}
	})
	h.updateTables(everything, whole, moves)
	h.kit.watch.turnTo(&h.kit.event.Compaction)
	h.moveSegments(moves.forward)
	s.Large.Slide(moves)
	for _, obj := range holdYoung {
		s.Cards.DirtyRange(h.mem.Header(obj).Shape().Slots(obj, *h.mem.Header(obj)))
	}
}

// forward gives the new start of the run that starts at a. Anything else stays.
func (moves largeMoves) forward(a addr) addr {
	if len(moves) == 0 || a < moves[0].From || a >= addr(object.FirstImmediate) {
		return a
	}
	if i := sort.Search(len(moves), func(i int) bool { return moves[i].From >= a }); i < len(moves) && moves[i].From == a {
		return moves[i].To
	}
	return a
}

// Fate gives where obj will be.
func (moves largeMoves) Fate(obj ref) (ref, bool) { return ref(moves.forward(addr(obj))), true }
