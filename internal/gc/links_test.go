package gc

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// Every node's first word is its number.
var nodeTypes = []*object.Type{
	object.MustRegister(object.Spec{Name: "node", Words: []string{"n"}, Slots: []string{"fixed"}, Tail: object.SlotsTail}),
	object.MustRegister(object.Spec{Name: "pairs node", Words: []string{"n"}, Slots: []string{"fixed"}, Tail: object.PairsTail}),
	object.MustRegister(object.Spec{Name: "text node", Words: []string{"n"}, Tail: object.BytesTail, ValueLike: true}),
	object.MustRegister(object.Spec{Name: "scalar node", Words: []string{"n"}, ValueLike: true}),
}

// randomGraph makes nodes of every kind, and leaves a few of them on a context's stack.
func (t *Thread) randomGraph(random *rand.Rand, place Placement) {
	var nodes []value
	for n := range 200 {
		typ := nodeTypes[random.IntN(len(nodeTypes))]
		h := typ.Header()
		if typ.Shape().ItemSize != 0 {
			h = h.WithLength(2 * random.IntN(4+random.IntN(50)/49*300))
		}
		obj := must(t.AllocateIn(place, h))
		*t.Memory.Word(addr(obj) + word) = uint64(n + 1)
		t.SetWeakness(obj, header(random.IntN(4))*object.WeakKeys)
		nodes = append(nodes, value(obj))
	}
	ctx := must(t.GrowStack(must(t.Allocate(object.ContextType.Header())), ValueStack, 6))
	t.SwitchContext(ctx)
	t.Memory.Context(ctx).Top, t.Memory.Context(ctx).Limit = 6, 6
	fill := func(slots span) {
		for a := slots.Lo; a < slots.Hi; a += word {
			if random.IntN(4+int(slots.Size()/64)) < 3 {
				*t.Memory.Slot(a) = nodes[random.IntN(len(nodes))]
			}
		}
	}
	for _, node := range nodes {
		fill(t.Memory.SlotRanges(ref(node))[0])
	}
	fill(t.Memory.Context(ctx).ValueSlots())
}

// byTheRules gives the numbers of the nodes that EachLink keeps alive.
func (t *Thread) byTheRules() []uint64 {
	reached := map[ref]bool{t.Context: true}
	for _, v := range &t.heap.kit.specials {
		if v.IsRef() {
			reached[ref(v)] = true
		}
	}
	for before := 0; before != len(reached); {
		before = len(reached)
		for _, obj := range slices.Collect(maps.Keys(reached)) {
			t.Memory.EachLink(obj, func(l object.Link) {
				if !l.Weak && (l.Needs == 0 || reached[l.Needs]) {
					reached[l.Target] = true
				}
			})
		}
	}
	return t.numbersOf(func(obj ref) bool { return reached[obj] })
}

func (t *Thread) numbersOf(wanted func(ref) bool) (numbers []uint64) {
	check(t.EachObject(func(obj ref) {
		if typ := object.Lookup(t.Memory.Header(obj).Type()); wanted(obj) && slices.Contains(nodeTypes, typ) {
			numbers = append(numbers, *t.Memory.Word(addr(obj) + word))
		}
	}))
	slices.Sort(numbers)
	return numbers
}

func TestEveryTracerKeepsToTheRules(t *testing.T) {
	for op := range stats.Operation(stats.Operations) {
		for seed := range uint64(40) {
			thread, place := inTinySlices(t), InNursery
			if op.Generation() == 2 {
				place = InTenured
			}
			thread.randomGraph(rand.New(rand.NewPCG(seed, 0)), place)
			strong := thread.byTheRules()
			check(thread.Collect(op, false))
			if op == stats.OpSlice && !isOver(&thread.heap.cycle) {
				thread.sliceUntil(isOver)
			}
			survivors := thread.numbersOf(func(ref) bool { return true })
			for _, n := range strong {
				if !slices.Contains(survivors, n) {
					t.Fatalf("%v, seed %d: node %d is lost", op, seed, n)
				}
			}
			// A key outlives a value that is cleared beside it, and a young collection keeps a key without one.
			if op.Generation() < 2 {
				continue
			}
			if op == stats.OpSlice {
				thread.sliceUntil(isOver)
			} else {
				check(thread.Collect(op, false))
			}
			if got, want := thread.numbersOf(func(ref) bool { return true }), thread.byTheRules(); !slices.Equal(got, want) {
				t.Fatalf("%v, seed %d: %v survive, and the rules keep %v", op, seed, got, want)
			}
		}
	}
}
