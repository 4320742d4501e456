package raw_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

var (
	slots = raw.BlueprintOf(slotsType)
	pairs = raw.BlueprintOf(pairsType)
	blob  = raw.BlueprintOf(tenure.MustType(tenure.TypeSpec{Name: "blob", Tail: tenure.BytesTail, ValueLike: true}))

	verified = tenure.Config{Limit: 32 * tenure.MiB, Verify: true}
)

// runner is a running thread on a heap of its own, and the last event.
type runner struct {
	*raw.Thread
	event stats.Event
}

func run(t *testing.T, config tenure.Config) *runner { return runOn(t, must(tenure.New(config))) }

func runOn(t *testing.T, heap *tenure.Heap) *runner {
	r := &runner{Thread: must(raw.NewThread(heap, "test"))}
	must(heap.Subscribe(func(e stats.Event) { r.event = e }))
	check(r.Unpark())
	t.Cleanup(func() { _, _ = r.Close(), heap.Close() })
	return r
}

func (r *runner) root(b raw.Blueprint) raw.Root { return r.PushRoot(must(r.New(b)).Value()) }

func (r *runner) at(root raw.Root) raw.Ref { return r.Root(root).Ref() }

func (r *runner) collect(op stats.Operation) stats.Event {
	check(r.Collect(op))
	return r.event
}

func (r *runner) counters() stats.Heap {
	return must(r.Heap().Stats(stats.WantCounts | stats.WantMemory))
}

func TestEachOperationLeavesSurvivorsWhereItSays(t *testing.T) {
	const n = 24
	for op, want := range [stats.Operations][3]stats.Bytes{
		stats.OpNursery: {0, 2 * n, 2 * n}, stats.OpAging: {0, n, 3 * n}, stats.OpToTenured: {0, 0, 4 * n},
		stats.OpFull: {0, 0, 3 * n}, stats.OpCompact: {0, 0, 3 * n}, stats.OpGrow: {0, 0, 3 * n}, stats.OpSlice: {0, 0, 3 * n},
	} {
		r := run(t, verified)
		must(r.NewTenured(cell))
		old := r.PushRoot(must(r.NewTenured(cell)).Value())
		must(r.New(cell))
		r.root(cell)
		held, before := must(r.New(cell)), r.at(old)
		r.Store(before, next, held.Value())
		e := r.collect(stats.Operation(op))
		if e.Operation != stats.Operation(op) || e.After.Generations() != want || (r.at(old) != before) != (e.Operation == stats.OpCompact) {
			t.Errorf("%v left %v, want %v; the old cell went from %#x to %#x", e.Operation, e.After.Generations(), want, before, r.at(old))
		}
	}
}

func TestEventsAndRoomAreFilledIn(t *testing.T) {
	r := run(t, verified)
	check(r.SetPaused(true))
	var holders []raw.Root
	for range 3 {
		must(r.NewTenured(blob.WithLength(1016)))
		must(r.NewCode(blob.WithLength(504)))
		holders = append(holders, r.PushRoot(must(r.NewTenured(cell)).Value()), r.PushRoot(must(r.NewCode(cell)).Value()))
	}
	r.root(blob.WithLength(1<<20 - 8))
	young := must(r.New(cell))
	for _, holder := range holders {
		r.Store(r.at(holder), item, young.Value())
	}
	r.Pin(must(r.New(cell)))

	e := r.collect(stats.OpNursery)
	if e.Cause != stats.CauseRequested || e.CardsScanned < 6 || e.DecksScanned < 2 || e.CodeBlocksScanned < 3 || e.Promoted[0] != 24 ||
		e.PinnedObjects != 1 || e.PinnedBytes != 24 || e.Before.Nursery.Occupied != 48 || e.Start.IsZero() || e.CardScan <= 0 || e.CodeScan <= 0 {
		t.Errorf("nursery: %+v", e)
	}
	e = r.collect(stats.OpFull)
	room := must(r.Room())
	if e.DataSweep <= 0 || e.CodeSweep <= 0 || e.Compaction != 0 || e.After != room || e.Before.Code.Occupied != 3*(512+24) {
		t.Errorf("full: %+v", e)
	}
	if room.Tenured.Occupied != 4*24 || room.Code.Occupied != 3*24 || room.Tenured.FreeBlocks != 4 || room.Code.FreeBlocks != 4 ||
		room.Tenured.Size != room.Tenured.Occupied+room.Tenured.Free || room.Tenured.LargestFree < 1024 || room.Nursery.Free != room.Nursery.Size-24 ||
		room.Large != (stats.LargeRoom{Objects: 1, Size: 1 << 20, Occupied: 1 << 20}) || min(room.Cards, room.Decks, room.MarkStack) <= 0 {
		t.Errorf("room: %+v", room)
	}
	e = r.collect(stats.OpCompact)
	if e.Compaction <= 0 || e.After.Tenured.FreeBlocks != 1 || e.Total < e.CardScan+e.CodeScan+e.DataSweep+e.CodeSweep+e.Compaction {
		t.Errorf("compact: %+v", e)
	}
}

func TestCollectionsAndEventsAllocateNothingInGo(t *testing.T) {
	r := run(t, tenure.Config{})
	kept := r.root(slots.WithLength(100))
	for op := range stats.Operation(stats.Operations) {
		if n := testing.AllocsPerRun(20, func() {
			young := must(r.New(cell))
			r.Store(r.at(kept), slotsTail, young.Value())
			r.collect(op)
		}); n != 0 {
			t.Errorf("%v made %v allocations", op, n)
		}
	}
}

func TestPolicyChoosesAllSixOperations(t *testing.T) {
	r, random := run(t, tenure.Config{Limit: 8 * tenure.MiB}), rand.New(rand.NewPCG(1, 2))
	table := r.root(slots.WithLength(20_000))
	for _, phase := range []struct{ live, size, keepEvery int }{{300, 100, 10}, {300, 400, 100}, {20_000, 200, 1}, {20_000, 8, 1}, {2000, 2000, 1}} {
		for i := range 200_000 {
			if v := must(r.New(blob.WithLength(phase.size))); i%phase.keepEvery == 0 {
				r.Store(r.at(table), slotsTail.Plus(random.IntN(phase.live)), v.Value())
			}
		}
	}
	counts := r.counters().Counts
	for op, n := range counts.Operations {
		if n == 0 || counts.Explicit != 0 {
			t.Errorf("%v was never chosen: %+v", stats.Operation(op), counts)
		}
	}
}

func TestHalfPinnedNurseryMakesProgress(t *testing.T) {
	const nursery = 256 << 10
	r := run(t, tenure.Config{Limit: 32 * tenure.MiB, Nursery: nursery})
	var pinned []raw.Ref
	for i := range nursery / 48 {
		c := must(r.New(cell))
		r.Init(c, item, raw.Int(int64(i)))
		r.Pin(c)
		pinned = append(pinned, c)
		must(r.New(cell))
	}
	if e := r.collect(stats.OpNursery); e.After.Nursery.Occupied < nursery*45/100 {
		t.Fatalf("only %v are pinned", e.After.Nursery.Occupied)
	}
	for _, b := range []raw.Blueprint{cell, blob.WithLength(100)} { // one fits the gaps, and one does not
		before := r.Epoch()
		for range 20 * nursery / b.Size() {
			must(r.New(b))
		}
		if n := r.Epoch() - before; n > 200 {
			t.Errorf("twenty nurseries of garbage took %d collections", n)
		}
	}
	for i, c := range pinned {
		if r.Load(c, item).Int() != int64(i) {
			t.Fatalf("pinned cell %d has changed", i)
		}
	}
	check(r.Verify())
}

func TestCardsThatLeadToAPinAreNotScannedForEver(t *testing.T) {
	r := run(t, verified)
	table, target := r.PushRoot(must(r.NewTenured(slots.WithLength(10_000))).Value()), must(r.New(cell))
	r.Pin(target)
	for i := range 10_000 {
		r.Store(r.at(table), slotsTail.Plus(i), target.Value())
	}
	first := r.collect(stats.OpNursery)
	r.collect(stats.OpNursery)
	if later := r.collect(stats.OpNursery); first.CardsScanned < 300 || later.CardsScanned != 0 {
		t.Errorf("%d cards were scanned, and later %d", first.CardsScanned, later.CardsScanned)
	}
	check(r.Unpin(target))
	r.collect(stats.OpAging)
	if e := r.collect(stats.OpFull); e.After.Nursery.Occupied != 0 || !r.Is(r.Load(r.at(table), slotsTail.Plus(9999)).Ref(), cell) {
		t.Error("a full collection must let the object move again")
	}
}

func TestACycleOfOnePauseGivesAResidentItsCardForACementedPin(t *testing.T) {
	r := run(t, verified)
	resident := r.root(cell)
	r.collect(stats.OpNursery)
	r.Pin(r.at(resident))
	popular := must(r.New(cell))
	r.Pin(popular)
	r.Store(r.at(resident), item, popular.Value())
	for range 200 {
		holder := must(r.NewTenured(cell))
		r.PushRoot(holder.Value())
		r.Store(holder, item, popular.Value())
	}
	if e := r.collect(stats.OpSlice); e.Stage != stats.StageIdle {
		t.Fatalf("the cycle is still %v", e.Stage)
	}
	check(r.Unpin(popular))
	moved := r.PushRoot(popular.Value())
	r.collect(stats.OpNursery)
	if got := r.Load(r.at(resident), item); got != r.Root(moved) {
		t.Errorf("the resident leads to %#x, and the object is at %#x", got, r.Root(moved))
	}
}

// The scan of the first decks promotes objects to the top of the last, before it has come to that one.
func TestWhatACardScanPromotesStillLeadsToAPin(t *testing.T) {
	for _, op := range []stats.Operation{stats.OpAging, stats.OpToTenured} {
		r := run(t, tenure.Config{Limit: 32 * tenure.MiB})
		check(r.SetPaused(true))
		var holders []raw.Root
		for i := range 600 {
			if r.PushRoot(must(r.NewTenured(blob.WithLength(1000))).Value()); i < 32 {
				holders = append(holders, r.PushRoot(must(r.NewTenured(cell)).Value()))
			}
		}
		r.collect(stats.OpToTenured)
		pinned := must(r.New(cell))
		r.Pin(pinned)
		for _, holder := range holders {
			between := must(r.New(slots.WithLength(100)))
			r.Init(between, slotsTail.Plus(99), pinned.Value())
			r.Store(r.at(holder), item, between.Value())
		}
		r.collect(op)
		check(r.Unpin(pinned))
		moved := r.PushRoot(pinned.Value())
		r.collect(op)
		for i, holder := range holders {
			if got := r.Load(r.Load(r.at(holder), item).Ref(), slotsTail.Plus(99)); got != r.Root(moved) {
				t.Fatalf("%v: holder %d leads to %#x, and the object is at %#x", op, i, got, r.Root(moved))
			}
		}
	}
}

func TestMarkingSurvivesAFullMarkStack(t *testing.T) {
	// Each link leaves two cells on the stack, and the stack has room for far fewer.
	const links = 5000
	r := run(t, tenure.Config{Limit: 2 * tenure.MiB, Verify: true})
	chain := r.PushRoot(raw.Nil)
	for range links {
		a, b := r.root(cell), r.root(cell)
		link := must(r.New(slots.WithLength(3)))
		copy(r.Slots(link), []raw.Value{r.Root(a), r.Root(b), r.Root(chain)})
		r.TruncateRoots(a)
		r.SetRoot(chain, link.Value())
	}
	for _, op := range []stats.Operation{stats.OpFull, stats.OpCompact} {
		if e := r.collect(op); e.After.MarkStack/8 >= links || e.After.Occupied() != links*(40+2*24) {
			t.Errorf("%v left %v, with a stack of %v", op, e.After.Occupied(), e.After.MarkStack)
		}
	}
}

func TestAnEphemeronChainThroughManyTablesResolves(t *testing.T) {
	const tables = 6000 // more than a young collection lists
	for _, op := range []stats.Operation{stats.OpNursery, stats.OpAging, stats.OpToTenured} {
		r := run(t, tenure.Config{Limit: 64 * tenure.MiB, Verify: true})
		all, key := r.root(slots.WithLength(tables)), r.root(cell)
		must(r.New(slots.WithLength(30_000))) // the nursery grows to hold all that follows
		r.collect(stats.OpToTenured)
		r.SetRoot(key, must(r.New(cell)).Value())
		r.PushRoot(r.Root(key))
		for i := range tables {
			value, dying, table := r.root(cell), r.root(cell), r.root(pairs.WithLength(4))
			copy(r.Slots(r.at(table)), []raw.Value{r.Root(key), r.Root(value), r.Root(dying), r.Root(value)})
			r.SetWeakness(r.at(table), tenure.WeakKeys)
			r.Store(r.at(all), slotsTail.Plus(i*7919%tables), r.Root(table))
			r.SetRoot(key, r.Root(value))
			r.TruncateRoots(value)
		}
		if e := r.collect(op); e.Before.Nursery.Occupied < tables*(40+2*24) {
			t.Fatalf("%v found only %v in the nursery", op, e.Before.Nursery.Occupied)
		}
		for i, table := range r.Slots(r.at(all)) {
			if s := r.Slots(table.Ref()); !s[0].IsRef() || !s[1].IsRef() || s[2].IsRef() || s[3].IsRef() {
				t.Fatalf("%v left table %d as %v", op, i, s)
			}
		}
	}
}

func TestLongEphemeronChainResolvesInAnyOrder(t *testing.T) {
	const links = 50_000 // quadratic work would take minutes
	for name, placeOf := range map[string]func(int) int{
		"forward": func(i int) int { return i }, "backward": func(i int) int { return links - 1 - i },
		"scattered": func(i int) int { return i * 7919 % links },
	} {
		for _, op := range []stats.Operation{stats.OpNursery, stats.OpAging, stats.OpFull} {
			r := run(t, tenure.Config{Limit: 64 * tenure.MiB, Verify: true})
			table, first := r.root(pairs.WithLength(2*links)), r.root(cell)
			key := r.PushRoot(r.Root(first))
			for i := range links {
				value := must(r.New(cell)).Value()
				r.Store(r.at(table), slotsTail.Plus(2*placeOf(i)), r.Root(key))
				r.Store(r.at(table), slotsTail.Plus(2*placeOf(i)+1), value)
				r.SetRoot(key, value)
			}
			r.PopRoot()
			r.SetWeakness(r.at(table), tenure.WeakKeys)
			size := stats.Bytes(pairs.WithLength(2 * links).Size())
			if left := r.collect(op).After.Occupied() - size; left != 24*(links+1) {
				t.Errorf("%s, %v: %v of the chain are left", name, op, left)
			}
			r.PopRoot()
			if left := r.collect(stats.OpFull).After.Occupied() - size; left != 0 {
				t.Errorf("%s, %v: %v outlived the first key", name, op, left)
			}
		}
	}
}
