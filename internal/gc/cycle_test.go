package gc

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

var (
	pairsType = object.MustRegister(object.Spec{Name: "test pairs", Tail: object.PairsTail})
	textType  = object.MustRegister(object.Spec{Name: "test text", Tail: object.BytesTail, ValueLike: true})
	hostType  = object.MustRegister(object.Spec{Name: "test host", Words: []string{"index"}})
)

func slotAt(obj ref, i int) addr { return addr(obj) + addr(1+i)*word }

func (t *Thread) load(obj ref, i int) value {
	t.Settle(obj, span{Lo: slotAt(obj, i), Hi: slotAt(obj, i+1)})
	return *t.Memory.Slot(slotAt(obj, i))
}

func (t *Thread) store(obj ref, i int, v value) {
	t.load(obj, i)
	*t.Memory.Slot(slotAt(obj, i)) = v
	t.Barrier(slotAt(obj, i), v)
}

// rootList makes a list that needs no dirty cards, and gives a function that finds it.
func (t *Thread) rootList(of *object.Type, weakness header, n int) func() ref {
	root := t.PushRoot(value(must(t.AllocateFor(Barriered, of.Header().WithLength(n)|weakness))))
	return func() ref { return ref(t.Root(root)) }
}

func (t *Thread) newBytes(n int) value {
	return value(must(t.Allocate(bytesType.Header().WithLength(n))))
}

func (t *Thread) intern(text string) value {
	hash := Hash([]byte(text))
	obj := t.FindInterned(textType.Header().Type(), []byte(text), hash)
	if obj == 0 {
		obj = must(t.Allocate(textType.Header().WithLength(len(text))))
		copy(t.Memory.TailBytes(obj), text)
		obj = must(t.Intern(obj, hash))
	}
	return value(obj)
}

// sliceUntil runs slices, starting a cycle if it must, until done.
func (t *Thread) sliceUntil(done func(*cycle) bool) {
	for check(t.Collect(stats.OpSlice, true)); !done(&t.heap.cycle); {
		check(t.Collect(stats.OpSlice, true))
	}
}

func isOver(c *cycle) bool { return c.step == idle }

// inTinySlices is a heap in which nothing collects unless a test says so.
func inTinySlices(t *testing.T) *Thread {
	return running(t, Config{Limit: 16 * stats.MiB, StressEvery: 1 << 30, Verify: true})
}

// pauses records the most work that one pause has done, and the pauses that went through the whole heap.
type pauses struct {
	most, seen work
	wholeHeap  int
	longest    stats.Event
}

func (t *Thread) watchPauses() *pauses {
	p := &pauses{seen: t.heap.work}
	t.Park()
	must(t.heap.Subscribe(func(e stats.Event) {
		if done := t.heap.work - p.seen; done > p.most {
			p.most, p.longest = done, e
		}
		if p.seen = t.heap.work; e.Operation.Generation() == 2 && e.Operation != stats.OpSlice {
			p.wholeHeap++
		}
	}))
	check(t.Unpark())
	return p
}

func TestNoPauseGrowsWithWhatTheHeapHolds(t *testing.T) {
	const n = 400_000
	// Each gives what to put in a slot of a wide list, in place of what dies.
	for name, prepare := range map[string]func(*Thread) func(i int) value{
		"wide array":       func(t *Thread) func(int) value { return func(int) value { return value(t.newSlots(2)) } },
		"interned strings": func(t *Thread) func(int) value { return func(i int) value { return t.intern(strconv.Itoa(i)) } },
		"long list": func(t *Thread) func(int) value {
			head := t.PushRoot(0)
			return func(int) value {
				link := t.newSlots(1)
				t.store(link, 0, t.Root(head))
				t.SetRoot(head, value(link))
				return t.newBytes(24)
			}
		},
		"weak values": func(t *Thread) func(int) value {
			weak := t.rootList(slotsType, object.WeakValues, 3*n)
			return func(i int) value {
				v := value(t.newSlots(2))
				t.store(weak(), i, v)
				return v
			}
		},
		"a chain of ephemerons": func(t *Thread) func(int) value {
			weak, previous := t.rootList(pairsType, object.WeakKeys, 6*n), t.PushRoot(0)
			return func(i int) value {
				key := value(t.newSlots(2))
				t.store(weak(), 2*i, key)
				t.store(weak(), 2*i+1, t.Root(previous))
				t.SetRoot(previous, key)
				return t.newBytes(8)
			}
		},
		"finalizers": func(t *Thread) func(int) value {
			return func(int) value {
				for t.NextFinalizable() != 0 {
				}
				return value(must(t.AddFinalizer(t.newSlots(2))))
			}
		},
		"host objects": func(t *Thread) func(int) value {
			return func(i int) value { return value(must(t.AttachHost(must(t.Allocate(hostType.Header())), i, 0))) }
		},
		"identities": func(t *Thread) func(int) value {
			return func(int) value {
				t.PushRoot(value(t.newSlots(2)))
				must(t.Identity(ref(t.Root(t.RootCount() - 1))))
				return t.PopRoot()
			}
		},
		"handles": func(t *Thread) func(int) value {
			return func(int) value { t.NewHandle(value(t.newSlots(1)), ""); return t.newBytes(24) }
		},
		"contexts": func(t *Thread) func(int) value {
			return func(int) value {
				return value(must(t.GrowStack(must(t.Allocate(object.ContextType.Header())), ValueStack, 2)))
			}
		},
		"one deep stack": func(t *Thread) func(int) value {
			t.SwitchContext(must(t.GrowStack(must(t.Allocate(object.ContextType.Header())), ValueStack, 3*n)))
			return func(i int) value {
				must(t.GrowStack(t.Context, ValueStack, 3*n)) // a cycle may have shrunk it
				v, ctx := value(t.newSlots(1)), t.Memory.Context(t.Context)
				*t.Memory.Slot(object.StackSlot(ctx.Values, uint32(i))) = v
				ctx.Floor, ctx.Top, ctx.Limit = uint32(i+1), uint32(i+1), uint32(i+1)
				return t.newBytes(24)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			thread := running(t, Config{})
			kept := thread.rootList(slotsType, 0, n)
			thread.newBytes(2 * smallHeap)
			next, seen := prepare(thread), thread.watchPauses()
			for i := range 3 * n {
				v := next(i)
				thread.store(kept(), i*7919%n, v)
			}
			thread.sliceUntil(isOver)
			cycles := thread.heap.counts.Generations[2]
			// The first young collection that meets such a program has had no warning.
			if seen.most > 12*sliceWork || seen.wholeHeap > 0 || cycles < 2 {
				t.Errorf("%d cycles, %d whole-heap pauses, and a pause of %d units: %+v", cycles, seen.wholeHeap, seen.most, seen.longest)
			}
			check(thread.Verify())
		})
	}
}

func TestSeventyPercentOfMixedSizesNeedsNoWholeHeapPause(t *testing.T) {
	const limit = 48 << 20
	for name, sizeAt := range map[string]func(r *rand.Rand, progress float64) int{
		"steady":    func(r *rand.Rand, _ float64) int { return 16 << r.IntN(9) * (8 + r.IntN(8)) / 8 },
		"growing":   func(r *rand.Rand, p float64) int { return 40 << int(p*8) * (8 + r.IntN(8)) / 8 },
		"see-saw":   func(r *rand.Rand, p float64) int { return [...]int{56, 3000}[int(p*6)%2] + r.IntN(32) },
		"some wide": func(r *rand.Rand, _ float64) int { return 100 + r.IntN(400) + r.IntN(2000)/1999*r.IntN(600<<10) },
	} {
		t.Run(name, func(t *testing.T) {
			thread, random := running(t, Config{Limit: limit}), rand.New(rand.NewPCG(1, 2))
			const most = limit / 96
			kept, n, live := thread.rootList(slotsType, 0, most), 0, size(most*word)
			var seen *pauses
			for made := 0; made < 8*limit; {
				v := thread.newBytes(sizeAt(random, float64(made)/(8*limit)))
				if thread.store(kept(), n, v); random.IntN(20_000) == 0 {
					thread.Pin(ref(thread.load(kept(), random.IntN(n+1))))
				}
				n, made, live = n+1, made+int(thread.Memory.Header(ref(v)).Size()), live+thread.Memory.Header(ref(v)).Size()
				for ; live > limit/10*7 || n == most; n-- {
					i := random.IntN(n)
					live -= thread.Memory.Header(ref(thread.load(kept(), i))).Size()
					thread.store(kept(), i, thread.load(kept(), n-1))
					thread.store(kept(), n-1, 0)
				}
				if seen == nil && live > 2*smallHeap {
					seen = thread.watchPauses()
				}
			}
			if t.Log(thread.heap.counts, seen.most); seen.wholeHeap > 0 {
				t.Errorf("%d whole-heap pauses", seen.wholeHeap)
			}
			check(thread.Verify())
		})
	}
}

func TestWeakSlotsToOneObjectAgreeAtEverySlice(t *testing.T) {
	const n = 3000
	for reviveAt := 0; ; reviveAt += 3 {
		thread := inTinySlices(t)
		thread.heap.config.Verify = false
		first, last := thread.rootList(slotsType, object.WeakValues, n), thread.rootList(pairsType, object.WeakKeys, 2*n)
		for i := range n {
			v := value(must(thread.AllocateIn(InTenured, slotsType.Header())))
			thread.store(first(), i, v)
			thread.store(last(), 2*(n-1-i), v)
			thread.store(last(), 2*(n-1-i)+1, object.True)
		}
		slices := 0
		thread.sliceUntil(func(c *cycle) bool { slices++; return slices > reviveAt || c.step > clearingSlots || isOver(c) })
		isLast, revived := slices <= reviveAt, thread.PushRoot(thread.load(last(), 2*(n-1)))
		thread.sliceUntil(isOver)
		check(thread.Verify())
		if got := thread.load(first(), 0); got != thread.Root(revived) || thread.load(first(), 1) != 0 {
			t.Fatalf("after %d slices one slot gave %#x, and the other holds %#x", reviveAt, thread.Root(revived), got)
		}
		if isLast {
			return
		}
	}
}

func TestACycleClearsWeakValuesBeforeFinalizersAndKeysAfter(t *testing.T) {
	thread := inTinySlices(t)
	values, keys := thread.rootList(slotsType, object.WeakValues, 100), thread.rootList(pairsType, object.WeakKeys, 200)
	for i := range 100 {
		v := value(must(thread.AddFinalizer(must(thread.AllocateIn(InTenured, slotsType.Header().WithLength(1))))))
		thread.store(ref(v), 0, object.Int(int64(i)))
		thread.store(values(), i, v)
		thread.store(keys(), 2*i, v)
		thread.store(keys(), 2*i+1, value(must(thread.AllocateIn(InTenured, slotsType.Header()))))
	}
	thread.sliceUntil(isOver)
	for i := 99; i >= 0; i-- {
		if obj := thread.NextFinalizable(); obj == 0 || thread.load(obj, 0) != object.Int(int64(i)) ||
			thread.load(values(), i) != 0 || thread.load(keys(), 2*i) != value(obj) || thread.load(keys(), 2*i+1) == 0 {
			t.Fatalf("object %d came out of turn, or its weak slots are wrong", i)
		}
	}
	thread.sliceUntil(isOver)
	if thread.load(keys(), 0) != 0 || thread.load(keys(), 1) != 0 {
		t.Error("a key outlived its finalizer by a whole cycle")
	}
}

func TestEvacuationKeepsEverySideTable(t *testing.T) {
	const n = 4000
	thread := inTinySlices(t)
	kept, handles, identities := thread.rootList(slotsType, 0, 3*n), make([]Handle, n), make([]Identity, n)
	for i := range n {
		host := must(thread.AddFinalizer(must(thread.AttachHost(must(thread.Allocate(hostType.Header())), i, 0))))
		thread.store(kept(), 3*i, value(host))
		handles[i], identities[i] = thread.NewHandle(value(host), ""), must(thread.Identity(host))
		text := thread.intern(strconv.Itoa(i))
		thread.store(kept(), 3*i+1, text)
		filler := thread.newBytes(200)
		thread.store(kept(), 3*i+2, filler)
	}
	check(thread.Collect(stats.OpToTenured, false))
	for i := range n {
		thread.store(kept(), 3*i+2, 0)
	}
	check(thread.Collect(stats.OpFull, false))
	pinned, before := thread.load(kept(), 0), thread.load(kept(), 3)
	thread.Pin(ref(pinned))
	thread.sliceUntil(isOver)
	if thread.load(kept(), 0) != pinned || thread.load(kept(), 3) == before {
		t.Fatal("the pinned object has moved, or its neighbour has not")
	}
	for i := range n {
		host := thread.load(kept(), 3*i)
		if held, _ := thread.LoadHandle(handles[i]); held != host || thread.Host(ref(host)) != i ||
			must(thread.Identity(ref(host))) != identities[i] || thread.intern(strconv.Itoa(i)) != thread.load(kept(), 3*i+1) {
			t.Fatalf("object %d has lost an entry", i)
		}
	}
}

func TestAWordThatPointsPastAWindowPinsTheObjectThatStartsInIt(t *testing.T) {
	const n, length = 1000, 1000
	thread := inTinySlices(t)
	kept := thread.rootList(slotsType, 0, n)
	for i := range n {
		v := thread.newBytes(length)
		thread.store(kept(), i, v)
	}
	check(thread.Collect(stats.OpFull, false))
	guesses, before := &ConservativeRange{Kind: stats.PinStack}, make([]value, n)
	straddles := func(v value) bool { return deckOf(addr(v)) != deckOf(addr(v)+length) }
	for i := range n {
		if before[i] = thread.load(kept(), i); straddles(before[i]) {
			guesses.Words = append(guesses.Words, uint64(before[i])+length)
		}
	}
	thread.AddRange(guesses)
	for i, v := range before {
		if i%4 != 0 && !straddles(v) {
			thread.store(kept(), i, 0)
		}
	}
	check(thread.Collect(stats.OpFull, false))
	thread.sliceUntil(isOver)
	moved := 0
	for i, v := range before {
		if now := thread.load(kept(), i); now != v && straddles(v) {
			t.Errorf("the object at %#x has gone to %#x", v, now)
		} else if now != v && now != 0 {
			moved++
		}
	}
	if len(guesses.Words) == 0 || moved == 0 {
		t.Errorf("%d objects lay across two decks, and %d others moved", len(guesses.Words), moved)
	}
}

func TestAnInterruptionWaitsForOneSliceAtMost(t *testing.T) {
	const limit = 40 << 20
	// A full heap with every other object dead, so that the last resort has to move them too.
	thread := running(t, Config{Limit: limit})
	kept, n := thread.rootList(slotsType, 0, limit/128), limit/136
	for i := range n {
		v := thread.newBytes(96)
		thread.store(kept(), i, v)
	}
	var asked, patience int
	var sinceAsked work
	check(thread.Cooperate(func() bool {
		if done := thread.heap.work - sinceAsked; asked > 0 && done > 3*sliceWork {
			t.Errorf("%d units went by between two questions", done)
		}
		asked, sinceAsked = asked+1, thread.heap.work
		return asked > patience
	}))
	for i := 0; i < n; i += 2 {
		thread.store(kept(), i, 0)
	}
	err := ErrInterrupted
	for patience = 1; errors.Is(err, ErrInterrupted); patience *= 2 {
		asked = 0
		_, err = thread.Allocate(bytesType.Header().WithLength(limit / 3))
		check(thread.Verify())
	}
	if err != nil || patience < 8 || thread.heap.counts.Refusals > 0 {
		t.Errorf("with a patience of %d slices: %v", patience, err)
	}
}

func TestTheSameProgramPausesAtTheSamePlaces(t *testing.T) {
	run := func(poll int) (log []string) {
		thread := running(t, Config{Limit: 32 * stats.MiB})
		thread.Park()
		must(thread.heap.Subscribe(func(e stats.Event) {
			log = append(log, e.Operation.String()+e.Stage.String()+strconv.Itoa(int(e.After.Committed))+"@"+strconv.Itoa(int(thread.Allocated())))
		}))
		check(thread.Unpark())
		const n = 100_000
		kept, weak := thread.rootList(slotsType, 0, n), thread.rootList(slotsType, object.WeakValues, n)
		for i := range 10 * n {
			v := thread.newBytes(i % 200)
			thread.store(kept(), i*7919%n, v)
			thread.store(weak(), i%n, thread.load(kept(), i*31%n))
			if i%poll == 0 {
				must(thread.Poll())
			}
		}
		return log
	}
	if a, b := strings.Join(run(7), " "), strings.Join(run(50_001), " "); a != b || !strings.Contains(a, "slice") {
		t.Error("polling changed the pauses, or there was no cycle")
	}
}

func TestVerifierNamesEachBrokenInvariantOfACycle(t *testing.T) {
	type scene struct {
		*Thread
		holder, weak, target ref
	}
	isMarked := func(c *cycle) bool { return c.caughtUp }
	for rule, test := range map[invariant]struct {
		until   func(*cycle) bool
		breakIt func(scene)
	}{
		greyIsFindable: {isMarked, func(s scene) { s.heap.spaces.Hint(s.target, space.Grey) }},
		blackHidesNone: {isMarked, func(s scene) { *s.Memory.Slot(slotAt(s.holder, 0)) = value(s.target) }},
		doubtIsNoted:   {isMarked, func(s scene) { *s.Memory.Slot(slotAt(s.weak, 0)) = value(s.target) }},
		liveAvoidsDead: {func(c *cycle) bool { return c.step > marking }, func(s scene) { s.Specials[0] = value(s.target) }},
		windowKnowsLead: {isMarked, func(s scene) {
			s.heap.cycle.cause = stats.CauseStress
			s.heap.cycle.windows.choose(s.heap, space.DeckSize)
			*s.Memory.Slot(slotAt(s.holder, 0)) = s.Root(2)
		}},
	} {
		s := scene{Thread: inTinySlices(t)}
		s.holder, s.weak = must(s.AllocateIn(InCode, slotsType.Header().WithLength(1))), must(s.AllocateIn(InCode, slotsType.Header().WithLength(1)|object.WeakValues))
		s.PushRoot(value(s.holder))
		s.PushRoot(value(s.weak))
		s.PushRoot(value(must(s.AllocateIn(InTenured, slotsType.Header()))))
		for range 200 { // enough to keep a cycle busy
			s.PushRoot(value(must(s.AddFinalizer(must(s.AllocateIn(InTenured, slotsType.Header()))))))
		}
		check(s.Collect(stats.OpFull, false))
		s.target = must(s.AllocateIn(InTenured, slotsType.Header()))
		check(s.Collect(stats.OpToTenured, false))
		s.sliceUntil(test.until)
		test.breakIt(s)
		if err := s.Verify(); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), string(rule)+":") {
			t.Errorf("%s: got %v", rule, err)
		}
	}
}
