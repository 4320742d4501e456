package gc

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// scene is a sound heap: two adjacent old objects with clean cards, a young one, and a context.
type scene struct {
	*Thread
	old, neighbour, young ref
	slot                  addr // of old
	context               *object.Context
}

func newScene(t *testing.T) scene {
	s := scene{Thread: running(t, Config{Limit: 4 * stats.MiB})}
	for range 2 {
		s.PushRoot(value(must(s.AllocateIn(InTenured, slotsType.Header().WithLength(3)))))
	}
	s.SwitchContext(must(s.GrowStack(must(s.Allocate(object.ContextType.Header())), ValueStack, 8)))
	check(s.Collect(stats.OpToTenured, false))
	s.old, s.neighbour, s.young = ref(s.Root(0)), ref(s.Root(1)), s.newSlots(1)
	s.slot, s.context = addr(s.old)+word, s.Memory.Context(s.Context)
	s.context.Top, s.context.Limit = 4, 8
	check(s.Verify())
	return s
}

func TestVerifierNamesEachBrokenInvariant(t *testing.T) {
	for rule, breakages := range map[invariant][]func(scene){
		headerIsValid: {
			func(s scene) { *s.Memory.Header(s.old) |= object.Kept },
			func(s scene) { *s.Memory.Header(s.young) = 0xFFF0 << object.TypeShift },
		},
		objectsAreDisjoint: {func(s scene) { *s.Memory.Header(s.old) = slotsType.Header().WithLength(4) }},
		occupiedAddsUp:     {func(s scene) { s.heap.spaces.Tenured.Occupied += word }},
		marksAreClear:      {func(s scene) { s.heap.spaces.Marks.Set(addr(s.neighbour)) }},
		refHitsObject: {
			func(s scene) { *s.Memory.Slot(s.slot) = value(s.neighbour) + word },
			func(s scene) { s.Specials[0] = value(s.young) + 64 },
			func(s scene) { *s.Memory.Slot(object.StackSlot(s.context.Values, 0)) = 1 << 47 },
		},
		cardCoversYoungRef: {func(s scene) { *s.Memory.Slot(s.slot) = value(s.young) }},
		deckCoversCard: {func(s scene) {
			*s.Memory.Slot(s.slot) = value(s.young)
			s.Barrier(s.slot, value(s.young))
			*s.Cards.Deck(s.slot) = 0
		}},
		stackIsInBounds: {func(s scene) { s.context.Top = 9 }, func(s scene) { s.context.CallTop = 1 }},
		markCoversYoungRef: {func(s scene) {
			s.context.LowWater = [2]uint32{2, 2}
			*s.Memory.Slot(object.StackSlot(s.context.Values, 1)) = value(s.young)
		}},
		tableCoversYoungRef: {
			func(s scene) { s.roots[0] = value(s.young) },
			func(s scene) { s.NewHandle(0, ""); s.heap.handles.slots.at(0).value = value(s.young) },
			func(s scene) { must(s.AddFinalizer(s.young)); s.heap.kit.finalizers.registered.from = [2]int{1, 1} },
		},
		zeroPageIsZero: {func(s scene) { *s.Memory.Word(word) = 1 }},
		withinLimit:    {func(s scene) { s.heap.spaces.Account.Limit = 4096 }},
	} {
		for i, breakage := range breakages {
			s := newScene(t)
			// A broken heap's mapping must not go to the pool.
			s.Lend()
			breakage(s)
			if err := s.Verify(); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), string(rule)+":") {
				t.Errorf("%s, breakage %d: got %v", rule, i, err)
			}
		}
	}
}
