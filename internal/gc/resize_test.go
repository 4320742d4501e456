package gc

import (
	"runtime"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

func TestAStackThatACycleHasShrunkGrowsAgainBeforeTheSweep(t *testing.T) {
	const n = 20_000
	thread := inTinySlices(t)
	ballast := thread.rootList(slotsType, 0, n) // so that marking takes many slices
	for i := range n {
		v := value(thread.newSlots(2))
		thread.store(ballast(), i, v)
	}
	check(thread.Collect(stats.OpFull, false))
	thread.SwitchContext(must(thread.Allocate(object.ContextType.Header())))
	must(thread.GrowStack(thread.Context, ValueStack, 1<<18))
	ctx := func() *object.Context { return thread.Memory.Context(thread.Context) }
	capacity := func() uint32 { return thread.Memory.StackCapacity(ctx().Values) }
	ctx().Top, ctx().Limit = n, n
	check(thread.Collect(stats.OpToTenured, false))
	before := capacity()
	thread.sliceUntil(func(*cycle) bool { return capacity() < before })
	if step := thread.heap.cycle.step; step == idle || step > sweepingLarge {
		t.Fatalf("the cycle is at step %d", step)
	}
	full := capacity()
	ctx().Top, ctx().Limit = full, full
	top := func() *value { return thread.Memory.Slot(object.StackSlot(ctx().Values, full-1)) }
	*top() = object.FirstImmediate
	must(thread.GrowStack(thread.Context, ValueStack, int(full)+1))
	if thread.sliceUntil(isOver); *top() != object.FirstImmediate {
		t.Errorf("the top slot holds %#x", *top())
	}
}

func TestWhatShortenCutOffDoesNotComeBack(t *testing.T) {
	for _, length := range []int{8, 100_000} {
		thread := running(t, Config{Limit: 16 * stats.MiB})
		list := thread.rootList(slotsType, 0, length)
		v := thread.newBytes(8)
		thread.store(list(), 0, v)
		thread.SetRoot(0, value(must(thread.Shorten(list(), 0))))
		check(thread.Collect(stats.OpFull, false))
		if got := thread.load(must(thread.Extend(list(), 4, 4)), 0); got != object.Nil {
			t.Errorf("length %d: the first new slot holds %#x, where a dead object was", length, got)
		}

		text := ref(thread.newBytes(8 * length))
		copy(thread.Memory.TailBytes(text), "password")
		text = must(thread.Extend(must(thread.Shorten(text, 3)), 8, 8))
		if got := string(thread.Memory.TailBytes(text)); got != "pas\x00\x00\x00\x00\x00" {
			t.Errorf("length %d: the bytes are %q", length, got)
		}
	}
}

func TestShorteningAListThatATeamLeftHalfMarkedLosesNothing(t *testing.T) {
	const n, apart = 1 << 17, 256
	thread := inTinySlices(t)
	list := thread.rootList(slotsType, 0, n)
	for i := 0; i < n; i += apart {
		v := thread.newBytes(8)
		thread.store(list(), i, v)
	}
	check(thread.Collect(stats.OpFull, false))
	m := &thread.heap.kit.marker
	thread.sliceUntil(func(*cycle) bool { return len(m.stack) > 2 })
	// Another member has had the oldest task, which is the upper half, and has finished it.
	oldest, others := m.stack[0], append([]uint64(nil), m.stack[1:]...)
	m.stack = append(m.stack[:0], oldest)
	m.drainStack(endless)
	m.stack = append(m.stack, others...)

	thread.SetRoot(0, value(must(thread.Shorten(list(), n/2))))
	thread.sliceUntil(isOver)
	for i := 0; i < n/2; i += apart {
		if !thread.heap.spaces.Starts.Has(addr(thread.load(list(), i))) {
			t.Fatalf("item %d was freed", i)
		}
	}
}

func TestThePartsOfATailCoverItOnce(t *testing.T) {
	for _, n := range []size{0, word, markChunk, markChunk + word, 5 * markChunk, maxPart / 2 * markChunk, object.MaxLength * 2 * word} {
		tail := span{Lo: 1 << 20, Hi: 1<<20 + n}
		for part, from := wholeTail(n), tail.Lo; ; {
			if got := part.of(tail); got.Size() != tail.Hi-from || part >= maxPart {
				t.Fatalf("part %#x of %d bytes is %#x, and should be all from %#x", part, n, got, from)
			}
			if part.chunks() == 1 {
				break
			}
			lower, upper := part.halves()
			part, from = upper, from+lower.of(tail).Size()
		}
	}
}

func TestExtendFollowsAnObjectThatAnotherThreadPacks(t *testing.T) {
	const limit, each, n = 32 << 20, 300 << 10, 80
	thread, other := running(t, Config{Limit: limit, Ceiling: limit}), new(Thread)
	check(thread.Spawn(other, "other"))
	kept := thread.rootList(slotsType, 0, n)
	for i := range n {
		large := thread.newSlots(each / word)
		thread.store(large, 0, object.Int(int64(i)))
		thread.store(kept(), i, value(large))
	}
	for i := 1; i < n; i += 2 {
		thread.store(kept(), i, 0)
	}
	done := make(chan error)
	go func() {
		check(other.Unpark())
		other.newBytes(limit / 3)
		done <- other.Close()
	}()
	for thread.state.Load()&threadStop == 0 {
		runtime.Gosched()
	}
	const chosen = 10
	grown := must(thread.Extend(ref(thread.load(kept(), chosen)), 2*each/word, 2*each/word))
	thread.store(kept(), chosen, value(grown))
	thread.Park()
	check(<-done)
	check(thread.Unpark())
	for i := 0; i < n; i += 2 {
		large := ref(thread.load(kept(), i))
		if length := thread.Memory.Header(large).Length(); length < each/word {
			t.Errorf("object %d has %d slots left", i, length)
		} else if got := thread.load(large, 0).Int(); got != int64(i) {
			t.Errorf("object %d has the contents of object %d", i, got)
		}
	}
}
