package gc

import (
	"errors"
	"hash/crc32"
	"hash/fnv"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

func TestMarkingEndsThoughALowRootKeepsChanging(t *testing.T) {
	for _, changes := range []bool{false, true} {
		thread := running(t, Config{Limit: 512 * stats.MiB})
		low, kept := thread.PushRoot(0), thread.rootList(slotsType, 0, 100_000)
		for range 500_000 {
			thread.PushRoot(value(thread.newSlots(1)))
		}
		seen, most := thread.watchPauses(), size(0)
		for i := range 2_000_000 {
			v := thread.newBytes(120)
			if thread.store(kept(), i%100_000, v); changes {
				thread.SetRoot(low, v)
			}
			most = max(most, thread.heap.oldSize())
		}
		if seen.wholeHeap > 0 || most > 128<<20 {
			t.Errorf("21 MiB live took %d MiB, and %d whole-heap pauses", most>>20, seen.wholeHeap)
		}
	}
}

func (t *Thread) oldSlots(n int) ref {
	return must(t.AllocateIn(InTenured, slotsType.Header().WithLength(n)))
}

func (t *Thread) ephemeron(key, v value) value {
	t.PushRoot(key)
	t.PushRoot(v)
	e := must(t.AllocateIn(InTenured, pairsType.Header().WithLength(2)|object.WeakKeys))
	t.store(e, 1, t.PopRoot())
	t.store(e, 0, t.PopRoot())
	return value(e)
}

func TestEphemeronsThatShareAKeyDieInACycle(t *testing.T) {
	for _, sharing := range []int{50, 200, 20_000} {
		thread := running(t, Config{Limit: 64 * stats.MiB})
		check(thread.SetPaused(true))
		const others = 1000
		kept := thread.rootList(slotsType, 0, sharing+others+2)
		// A chain of two, so that the cycle lists its waiters.
		link := thread.oldSlots(1)
		thread.store(kept(), 0, thread.ephemeron(value(link), value(thread.oldSlots(1))))
		thread.store(kept(), 1, thread.ephemeron(value(kept()), value(link)))
		shared := thread.oldSlots(1)
		for i := range sharing + others {
			key, v := shared, thread.oldSlots(1)
			if i >= sharing {
				key = thread.oldSlots(1)
			}
			thread.store(v, 0, value(key))
			thread.store(kept(), 2+i, thread.ephemeron(value(key), value(v)))
		}
		for range 5 {
			thread.sliceUntil(isOver)
		}
		left := 0
		for i := range sharing + others {
			if thread.load(ref(thread.load(kept(), 2+i)), 0) != 0 {
				left++
			}
		}
		if left > 0 {
			t.Errorf("with %d on one key, %d of %d dead ephemerons outlived five cycles", sharing, left, sharing+others)
		}
	}
}

func TestExtendNeedsOnlyTheDifferenceWhileEphemeronsWait(t *testing.T) {
	for _, inCycle := range []bool{false, true} {
		thread := running(t, Config{Limit: 32 * stats.MiB, StressEvery: 1 << 30})
		check(thread.SetPaused(true))
		const n, long = 20_000, 18 << 20 / 8
		kept, wide := thread.rootList(slotsType, 0, n), thread.rootList(slotsType, 0, long)
		key := thread.PushRoot(value(thread.oldSlots(1)))
		for i := range n {
			next := value(thread.oldSlots(1))
			thread.store(kept(), i, thread.ephemeron(next, thread.Root(key)))
			thread.SetRoot(key, next)
		}
		if inCycle {
			thread.sliceUntil(func(c *cycle) bool { return c.waiters.count > 0 })
		}
		if _, err := thread.Extend(wide(), long+1000, long+1000); err != nil {
			t.Errorf("in a cycle %v: %v", inCycle, err)
		}
	}
}

func TestEvacuationKeepsStringsInternedUnderAnyHash(t *testing.T) {
	const n = 4000
	thread := running(t, Config{Limit: 16 * stats.MiB, StressEvery: 1 << 30})
	intern := func(text string) value {
		f := fnv.New64()
		f.Write([]byte(text))
		hash := f.Sum64() * 0x9E3779B97F4A7C15
		obj := thread.FindInterned(textType.Header().Type(), []byte(text), hash)
		if obj == 0 {
			obj = must(thread.Allocate(textType.Header().WithLength(len(text))))
			copy(thread.Memory.TailBytes(obj), text)
			obj = must(thread.Intern(obj, hash))
		}
		return value(obj)
	}
	kept := thread.rootList(slotsType, 0, n)
	for i := range n {
		text := intern(strconv.Itoa(i))
		thread.store(kept(), i, text)
	}
	check(thread.Collect(stats.OpFull, false))
	for thread.heap.counts.Generations[2]%2 == 0 {
		check(thread.Collect(stats.OpFull, false))
	}
	thread.heap.collect(request{op: stats.OpSlice, cause: stats.CauseStress, byPolicy: true})
	thread.sliceUntil(isOver)
	for i := range n {
		if got := intern(strconv.Itoa(i)); got != thread.load(kept(), i) {
			t.Fatalf("string %d is at %#x, and the table gives %#x", i, thread.load(kept(), i), got)
		}
	}
}

func TestEvacuationScansADeepStackOnce(t *testing.T) {
	const depth = 500_000
	thread := running(t, Config{Limit: 256 * stats.MiB})
	check(thread.SetPaused(true))
	// A sparse tenured space, whose first object every frame refers to, as to its function.
	const n = 100_000
	kept := thread.rootList(slotsType, 0, n)
	function := thread.PushRoot(value(thread.oldSlots(1)))
	for i := range n {
		if v := thread.oldSlots(30); i%8 == 0 {
			thread.store(kept(), i, value(v))
		}
	}
	thread.SwitchContext(must(thread.GrowStack(must(thread.Allocate(object.ContextType.Header())), ValueStack, depth)))
	for i := range uint32(depth) {
		v := thread.Root(function)
		if i%256 == 1 { // and some have a local that does too
			local := thread.oldSlots(1)
			thread.store(local, 0, v)
			v = value(local)
		}
		ctx := thread.Memory.Context(thread.Context)
		*thread.Memory.Slot(object.StackSlot(ctx.Values, i)) = v
		ctx.Floor, ctx.Top, ctx.Limit = i+1, i+1, i+1
	}
	thread.sliceUntil(isOver)
	before, seen := thread.Root(function), thread.watchPauses()
	thread.sliceUntil(isOver)
	if thread.Root(function) == before || seen.most > 4*sliceWork {
		t.Errorf("moved: %v; a pause of %d units took %v", thread.Root(function) != before, seen.most, seen.longest.Total)
	}
}

func TestPackingLargeObjectsTakesSmallTablesAlong(t *testing.T) {
	thread := running(t, Config{Limit: 16 * stats.MiB, Ceiling: 16 * stats.MiB})
	first := thread.PushRoot(thread.newBytes(1 << 20)) // so that the tables' page comes after a gap
	text, host := thread.PushRoot(thread.intern("text")), thread.PushRoot(value(must(thread.AttachHost(must(thread.Allocate(hostType.Header())), 7, 0))))
	must(thread.AddFinalizer(ref(thread.Root(host))))
	thread.SetRoot(first, 0)
	data := thread.PushRoot(thread.newBytes(2 << 20))
	check(thread.exclusively(func() error {
		thread.heap.collect(request{op: stats.OpCompact, cause: stats.CauseLimit, packsLargeFor: thread})
		return nil
	}))
	if thread.intern("text") != thread.Root(text) {
		t.Error("the string table has lost its entry")
	}
	for i := range 20 {
		thread.intern(strconv.Itoa(i))
		must(thread.AddFinalizer(thread.newSlots(1)))
	}
	for i, b := range thread.Memory.TailBytes(ref(thread.Root(data))) {
		if b != 0 {
			t.Fatalf("a table has written to byte %d of a large object", i)
		}
	}
	check(thread.Verify())
}

func TestMarkingEndsThoughAWideListKeepsChangingItsWeakness(t *testing.T) {
	const n = 1_000_000
	thread := running(t, Config{})
	wide := thread.rootList(slotsType, 0, n)
	slices := 0
	thread.sliceUntil(func(c *cycle) bool {
		thread.SetWeakness(wide(), object.WeakValues)
		thread.SetWeakness(wide(), 0)
		slices++
		return isOver(c) || slices == 200
	})
	if slices == 200 {
		t.Error("200 slices have not marked one list")
	}
}

func TestATeamLeavesTheSameBudgetInEveryRun(t *testing.T) {
	const n = 2_000_000
	budgets := map[size]int{}
	for range 5 {
		thread := running(t, Config{})
		check(thread.Cooperate(func() bool { return false }))
		check(thread.SetPaused(true))
		lists := [...]func() ref{thread.rootList(slotsType, 0, n), thread.rootList(slotsType, 0, n)}
		for i := range n {
			v := value(thread.newSlots(2))
			thread.store(lists[0](), i, v)
			thread.store(lists[1](), i, v)
		}
		check(thread.Collect(stats.OpFull, true))
		budgets[thread.heap.policy.oldBudget]++
	}
	if len(budgets) > 1 {
		t.Error(budgets)
	}
}

func TestMarkingEndsThoughALowRootIsPinned(t *testing.T) {
	thread := running(t, Config{})
	thread.Pin(ref(thread.Root(thread.PushRoot(thread.newBytes(8)))))
	check(thread.SetPaused(true))
	for range 500_000 {
		thread.PushRoot(value(thread.newSlots(1)))
	}
	slices := 0
	if thread.sliceUntil(func(c *cycle) bool { slices++; return isOver(c) || slices == 200 }); slices == 200 {
		t.Error("200 slices have not marked 500,000 roots")
	}
}

func TestListingWaitersSkipsNoLargeObject(t *testing.T) {
	const slots = (272<<10 - 2*word) / word // they end in the last card of a page
	thread := running(t, Config{Limit: 64 * stats.MiB})
	check(thread.SetPaused(true))
	kept := thread.rootList(slotsType, 0, 4)
	thread.newBytes(272 << 10) // leaves a gap for the waiters, before the two tables
	pairs, weak := thread.rootList(pairsType, object.WeakKeys, int(slots)), thread.rootList(slotsType, object.WeakValues, int(slots))
	check(thread.Collect(stats.OpFull, false))

	// A chain of two, so that the cycle lists its waiters.
	link := thread.oldSlots(1)
	thread.store(kept(), 0, thread.ephemeron(value(link), value(thread.oldSlots(1))))
	thread.store(kept(), 1, thread.ephemeron(value(kept()), value(link)))
	thread.store(pairs(), int(slots)-2, value(thread.oldSlots(1)))
	thread.store(pairs(), int(slots)-1, value(thread.oldSlots(1)))
	thread.store(weak(), 0, value(thread.oldSlots(1)))
	thread.sliceUntil(isOver)
	if v := thread.load(weak(), 0); v != object.Nil {
		t.Errorf("a weak slot still holds %#x, which was swept: %v", v, thread.Verify())
	}
}

func TestInterningEndsUnderAHashOfThirtyTwoBits(t *testing.T) {
	const n = 40_000 // more than a shard holds
	thread := running(t, Config{Limit: 64 * stats.MiB})
	kept := thread.rootList(slotsType, 0, n)
	hashOf := func(text []byte) uint64 { return uint64(crc32.ChecksumIEEE(text)) }
	for i := range n {
		text := []byte(strconv.Itoa(i))
		obj := must(thread.Allocate(textType.Header().WithLength(len(text))))
		copy(thread.Memory.TailBytes(obj), text)
		obj = must(thread.Intern(obj, hashOf(text)))
		thread.store(kept(), i, value(obj))
	}
	for i := range n {
		text := []byte(strconv.Itoa(i))
		if got := thread.FindInterned(textType.Header().Type(), text, hashOf(text)); value(got) != thread.load(kept(), i) {
			t.Fatalf("string %d is at %#x, and the table gives %#x", i, thread.load(kept(), i), got)
		}
	}
}

// The second thread keeps the rules of Cooperate: its tables are strong and its own, so it need not settle them.
func TestSettlingLosesNoPairOfANeighbour(t *testing.T) {
	const n, slots = 2000, 24
	for round := range 60 {
		thread, other := running(t, Config{Limit: 16 * stats.MiB, StressEvery: 1 << 30}), new(Thread)
		check(thread.Spawn(other, "other"))
		check(thread.SetPaused(true))
		kept, tables := thread.rootList(slotsType, 0, 2*n), make([]ref, n)
		dead := value(thread.oldSlots(1))
		for i := range tables {
			weak := must(thread.AllocateIn(InTenured, slotsType.Header().WithLength(1)|object.WeakValues))
			tables[i] = must(thread.AllocateIn(InTenured, pairsType.Header().WithLength(slots)))
			thread.store(weak, 0, dead)
			for key := 0; key < slots; key += 2 {
				thread.store(tables[i], key, dead)
			}
			thread.store(kept(), 2*i, value(weak))
			thread.store(kept(), 2*i+1, value(tables[i]))
		}
		thread.sliceUntil(func(c *cycle) bool { return c.step == clearingSlots })
		started, done := make(chan struct{}), make(chan error)
		go func() {
			check(other.Unpark())
			close(started)
			for _, table := range tables {
				for other.IsGuarded() && atomic.LoadUint64(other.Memory.Word(slotAt(table, 0))) != 0 { // to keep in step
				}
				for key := slots - 2; key >= 0; key -= 2 {
					*other.Memory.Slot(slotAt(table, key)) = object.Int(1)
					*other.Memory.Slot(slotAt(table, key+1)) = object.Int(2)
				}
			}
			done <- other.Close()
		}()
		for <-started; thread.IsGuarded(); {
			must(thread.Poll())
		}
		check(<-done)
		for _, table := range tables {
			for key := 0; key < slots; key += 2 {
				if k, v := thread.load(table, key), thread.load(table, key+1); k != object.Int(1) || v != object.Int(2) {
					t.Fatalf("in round %d a pair that was just stored holds %#x and %#x", round, k, v)
				}
			}
		}
	}
}

func TestWholeHeapCollectionsThatAreAllInterruptedStillFreeTheGarbage(t *testing.T) {
	const n = 1 << 20
	thread := running(t, Config{Limit: 128 * stats.MiB})
	kept, dropped := thread.rootList(slotsType, 0, n), thread.rootList(slotsType, 0, n)
	for i := range n {
		v := value(thread.newSlots(2))
		thread.store(kept(), i, v)
	}
	check(thread.Collect(stats.OpFull, false))
	garbage := thread.Memory.Header(dropped()).Size()
	thread.PopRoot()
	var patience atomic.Int32
	check(thread.Cooperate(func() bool { return patience.Add(-1) < 0 }))
	for before, attempts := thread.heap.oldSize(), 0; thread.heap.oldSize() > before-garbage; attempts++ {
		patience.Store(3)
		if err := thread.Collect(stats.OpFull, true); !errors.Is(err, ErrInterrupted) || attempts == 200 {
			t.Fatalf("attempt %d gave %v at step %d", attempts, err, thread.heap.cycle.step)
		}
	}
}

func TestAHeapWithNoNurseryDoesNotLookAtItsPaceForEachObject(t *testing.T) {
	h := running(t, Config{Limit: 16 * stats.MiB}).heap
	h.spaces.Nursery.Resize(0, true)
	if h.pacer.space(h); h.pacer.wait < 1<<10 {
		t.Errorf("it waits for %d bytes", h.pacer.wait)
	}
}
