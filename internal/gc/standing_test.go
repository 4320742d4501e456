package gc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

// changeSomething makes one change that no barrier reports.
func (t *Thread) changeSomething(random *rand.Rand) {
	var nodes []ref
	check(t.EachObject(func(obj ref) {
		if slices.Contains(nodeTypes, object.Lookup(t.Memory.Header(obj).Type())) {
			nodes = append(nodes, obj)
		}
	}))
	if len(nodes) == 0 {
		return
	}
	node, other, ctx := nodes[random.IntN(len(nodes))], value(nodes[random.IntN(len(nodes))]), t.Memory.Context(t.Context)
	if random.IntN(2) == 0 {
		other = object.Nil
	}
	slots := t.Memory.SlotRanges(node)[0]
	switch random.IntN(10) {
	case 0:
		t.SetWeakness(node, header(random.IntN(4))*object.WeakKeys)
	case 1:
		t.heap.kit.specials[1+random.IntN(3)] = other
	case 2:
		ctx.Top = uint32(3 + random.IntN(4))
	case 3:
		slots = ctx.ValueSlots()
		fallthrough
	default:
		if slots.Size() > 0 {
			*t.Memory.Slot(slots.Lo + size(random.IntN(int(slots.Size()/word)))*word) = other
		}
	}
}

func TestAProofKeepsWhatTracingWould(t *testing.T) {
	proved := 0
	for seed := range uint64(12) {
		thread, random := inTinySlices(t), rand.New(rand.NewPCG(seed, 1))
		thread.randomGraph(random, InTenured)
		st := &thread.heap.kit.standing
		thread.heap.kit.specials[0] = value(thread.Context)
		thread.heap.config.Verify = seed == 0
		for round := range 120 {
			if st.doublings = 0; st.requests < st.wait() || st.requests >= 2*st.wait() || round%2 == 0 {
				thread.changeSomething(random)
			}
			want := thread.byTheRules()
			check(thread.Collect(stats.OpFull, false))
			if st.requests > 2*st.wait() && len(st.closed) > 0 {
				proved++
			}
			// A key outlives a value that is cleared beside it, by one collection.
			got := thread.numbersOf(func(ref) bool { return true })
			if !slices.Equal(got, want) && slices.ContainsFunc(want, func(n uint64) bool { return !slices.Contains(got, n) }) {
				t.Fatalf("seed %d, round %d: %v survive, and the rules keep %v", seed, round, got, want)
			} else if !slices.Equal(got, want) {
				check(thread.Collect(stats.OpFull, false))
				if got, want = thread.numbersOf(func(ref) bool { return true }), thread.byTheRules(); !slices.Equal(got, want) {
					t.Fatalf("seed %d, round %d: %v survive, and the rules keep only %v", seed, round, got, want)
				}
			}
		}
	}
	if proved < 100 {
		t.Errorf("only %d collections had a proof", proved)
	}
}
