package raw_test

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

func field[T any](p unsafe.Pointer, at raw.Offset) *T { return (*T)(unsafe.Add(p, at)) }

func TestGeneratedCodeCanAllocateAndStoreFromTheLayout(t *testing.T) {
	r, l := run(t, verified), raw.Layout()
	thread := unsafe.Pointer(r.Thread)
	base, zone := *field[unsafe.Pointer](thread, l.Thread.Base), unsafe.Add(thread, l.Thread.Nursery)
	word := func(p unsafe.Pointer, at raw.Offset) raw.Offset { return *field[raw.Offset](p, at) }

	r.SetSpecial(5, must(r.NewTenured(cell)).Value())
	r.collect(stats.OpNursery)
	must(r.New(cell))

	b, here := slots.WithLength(3), word(zone, l.Zone.Here)
	if start := word(zone, l.Zone.Start); here != start+cell.Size() || word(zone, l.Zone.End) != start+word(zone, l.Zone.Size) {
		t.Fatal("the zone's fields disagree")
	}
	*field[raw.Offset](zone, l.Zone.Here) = here + b.Size()
	*field[uint64](base, here) = b.Header()
	*field[uint8](base, here+l.Header.Tag) = 9

	at := word(*field[unsafe.Pointer](thread, l.Thread.Specials), raw.Offset(0).Plus(5)) + next
	*field[raw.Offset](base, at) = here
	if here-raw.Offset(raw.FirstRef) < word(thread, l.Thread.YoungSpan) && at-word(thread, l.Thread.NurseryStart) >= word(thread, l.Thread.NurserySpan) {
		*field[uint8](*field[unsafe.Pointer](thread, l.Thread.Cards), at>>l.Barrier.CardShift) = l.Barrier.Dirty
		*field[uint8](*field[unsafe.Pointer](thread, l.Thread.Decks), at>>l.Barrier.DeckShift) = l.Barrier.Dirty
	}

	r.collect(stats.OpNursery)
	moved := r.Load(r.Special(5).Ref(), next).Ref()
	if raw.Offset(moved) == here || !r.Is(moved, slots) || r.Tag(moved) != 9 || *field[uint32](base, raw.Offset(moved)+l.Header.Length) != 3 {
		t.Error("the object did not survive as it was made")
	}
}

func TestGeneratedCodeCanReadAContextFromTheLayout(t *testing.T) {
	r, l := run(t, verified), raw.Layout().Context
	r.SetSpare(must(r.NewContext()))
	r.SetCurrent(must(r.ReserveCalls(must(r.Expose(must(r.NewContext()), 4)), 4)))
	check(r.Retain(raw.Int(20)))
	c := r.Context(r.Current())
	r.Values(c)[0], r.Calls(c)[0] = raw.Int(10), uint64(raw.Int(30))
	c.SetTop(2)
	c.SetCallTop(4)
	c.SetCallBottom(3)
	c.SetPosition(77)
	for i := range raw.ContextLocals {
		c.SetLocal(i, raw.Int(int64(i)))
	}
	r.collect(stats.OpCompact)

	thread, offsets := unsafe.Pointer(r.Thread), raw.Layout().Thread
	ctx := unsafe.Add(r.Base(), *field[raw.Ref](thread, offsets.Context))
	for at, want := range map[raw.Offset]int{l.RetainTop: 1, l.ValueTop: 2, l.CallBottom: 3, l.CallTop: 4, l.Position: 77, l.ValueLimit: r.Context(r.Current()).Limit()} {
		if got := *field[uint32](ctx, at); int(got) != want {
			t.Errorf("offset %d holds %d, want %d", at, got, want)
		}
	}
	for at, want := range map[raw.Offset]int64{l.ValueStack: 10, l.RetainStack: 20, l.CallStack: 30} {
		if got := field[raw.Value](r.Base(), *field[raw.Offset](ctx, at)+l.StackData).Int(); got != want {
			t.Errorf("the stack at offset %d starts with %d, want %d", at, got, want)
		}
	}
	for i, at := range l.Locals {
		if field[raw.Value](ctx, at).Int() != int64(i) || *field[raw.Ref](thread, offsets.Spare) != r.Spare() {
			t.Errorf("local %d or the spare context is misplaced", i)
		}
	}
}

func TestBothBarriersOfTheLayoutCarryACycle(t *testing.T) {
	l := raw.Layout()
	word := func(p unsafe.Pointer, at raw.Offset) raw.Offset { return *field[raw.Offset](p, at) }
	dirty := func(thread unsafe.Pointer, at raw.Offset) {
		*field[uint8](*field[unsafe.Pointer](thread, l.Thread.Cards), at>>l.Barrier.CardShift) = l.Barrier.Dirty
		*field[uint8](*field[unsafe.Pointer](thread, l.Thread.Decks), at>>l.Barrier.DeckShift) = l.Barrier.Dirty
	}
	for _, precise := range []bool{false, true} {
		r := run(t, tenure.Config{Limit: 8 * tenure.MiB, StressEvery: 1 << 30, Verify: true})
		thread := unsafe.Pointer(r.Thread)
		span := word(thread, l.Thread.YoungSpan) // read once, as a runtime may
		if precise {
			check(r.Cooperate(nil))
		}
		store := func(obj raw.Ref, slot int, value raw.Value) {
			at, v := raw.Offset(obj)+slotsTail.Plus(slot), raw.Offset(value)
			if *field[raw.Offset](r.Base(), at) = v; precise {
				span = word(thread, l.Thread.StoreSpan)
			}
			if v-raw.Offset(raw.FirstRef) >= span || at-word(thread, l.Thread.NurseryStart) < word(thread, l.Thread.NurserySpan) {
				return
			}
			if log := *field[unsafe.Pointer](thread, l.Thread.Log); precise && v >= word(thread, l.Thread.YoungEnd) {
				if *field[int64](log, 0) -= 16; *field[int64](log, 0) >= 0 {
					*field[[2]raw.Offset](log, word(log, 0)+8) = [2]raw.Offset{at, v}
					return
				}
			}
			dirty(thread, at)
		}
		const n = 3000
		list, random := r.root(slots.WithLength(n)), rand.New(rand.NewPCG(1, 2))
		for i := range n {
			c := must(r.NewTenured(cell))
			r.Init(c, item, raw.Int(int64(i)))
			store(r.at(list), i, c.Value())
		}
		// Some turns swap enough to overflow the log.
		for turn := 0; r.counters().Counts.Generations[2] < 3; turn++ {
			r.collect(stats.OpSlice)
			for range 20 + turn%4/3*3000 {
				i, j, items := random.IntN(n), random.IntN(n), r.Slots(r.at(list))
				a, b := items[i], items[j]
				store(r.at(list), i, b)
				store(r.at(list), j, a)
			}
		}
		seen := map[raw.Value]bool{}
		for _, c := range r.Slots(r.at(list)) {
			seen[r.Load(c.Ref(), item)] = true
		}
		if len(seen) != n {
			t.Errorf("precise %v: %d of %d cells are left", precise, len(seen), n)
		}
	}
}
