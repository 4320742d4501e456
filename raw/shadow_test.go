package raw_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// The shadow test does random things to a heap and to a graph in Go, and checks that they agree.

var (
	slotsType = tenure.MustType(tenure.TypeSpec{Name: "shadow slots", Words: []string{"id"}, Tail: tenure.SlotsTail})
	pairsType = tenure.MustType(tenure.TypeSpec{Name: "shadow pairs", Words: []string{"id"}, Tail: tenure.PairsTail})
	idOffset  = raw.OffsetOf(slotsType, "id")
	slotsTail = raw.TailOffset(slotsType)
)

type shadow struct {
	id         uint64
	pairs      bool
	weakness   tenure.Weakness
	slots      []*shadow
	identity   raw.Identity
	finalizing bool
}

func (n *shadow) String() string { return fmt.Sprintf("object %d of %d slots", n.id, len(n.slots)) }

type shadowPin struct {
	obj  raw.Ref
	node *shadow
}

const (
	shadowRoots = 12 // of each kind
	stackRoots  = 40
)

type shadowWorld struct {
	*testing.T
	thread  *raw.Thread
	random  *rand.Rand
	alone   bool
	sliced  bool // it cooperates, and lets most cycles finish
	ballast []raw.Handle
	nodes   map[uint64]*shadow
	lastID  uint64
	roots   []*shadow // thread roots, handles, the current context's stack, a detached context's
	handles []raw.Handle
	other   raw.Handle
	pins    []shadowPin
	words   []raw.Value
	guessed []shadowPin // what the first of words are known to hit
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

func newShadowWorld(t *testing.T, thread *raw.Thread, seed, number uint64) *shadowWorld {
	w := &shadowWorld{
		T: t, thread: thread, random: rand.New(rand.NewPCG(seed, number)), nodes: map[uint64]*shadow{}, lastID: number << 32,
		roots: make([]*shadow, 2*shadowRoots+2*stackRoots), words: make([]raw.Value, 16), guessed: make([]shadowPin, 8),
	}
	for range shadowRoots {
		thread.PushRoot(raw.Nil)
		w.handles = append(w.handles, thread.NewHandle(raw.Nil, ""))
	}
	newContext := func() raw.Ref {
		ctx := must(thread.Expose(must(thread.NewContext()), stackRoots))
		thread.Context(ctx).SetTop(stackRoots)
		return ctx
	}
	thread.SetCurrent(newContext())
	w.other = thread.NewHandle(newContext().Value(), "")
	must(thread.AddRange(stats.PinKind(1+number%3), w.words))
	return w
}

func (w *shadowWorld) stackRoot(i int) (raw.Ref, int) {
	if i -= 2 * shadowRoots; i < stackRoots {
		return w.thread.Current(), i
	}
	ctx, _ := w.thread.LoadHandle(w.other)
	return ctx.Ref(), i - stackRoots
}

func (w *shadowWorld) root(i int) raw.Value {
	switch {
	case i < shadowRoots:
		return w.thread.Root(raw.Root(i))
	case i < 2*shadowRoots:
		v, _ := w.thread.LoadHandle(w.handles[i-shadowRoots])
		return v
	}
	ctx, slot := w.stackRoot(i)
	return w.thread.Values(w.thread.Context(ctx))[slot]
}

func (w *shadowWorld) setRoot(i int, v raw.Value, node *shadow) {
	w.roots[i] = node
	switch {
	case i < shadowRoots:
		w.thread.SetRoot(raw.Root(i), v)
	case i < 2*shadowRoots:
		w.thread.StoreHandle(w.handles[i-shadowRoots], v)
	default:
		ctx, slot := w.stackRoot(i)
		c := w.thread.Context(ctx)
		c.SetFloor(slot)
		w.thread.Values(c)[slot] = v
		c.SetFloor(w.random.IntN(stackRoots))
		w.thread.Remember(ctx)
	}
}

// pick walks a little way from a random root.
func (w *shadowWorld) pick() (raw.Ref, *shadow) {
	i := w.random.IntN(len(w.roots))
	obj, node := w.root(i).Ref(), w.roots[i]
	for node != nil && len(node.slots) > 0 && w.random.IntN(3) > 0 {
		slot := w.random.IntN(len(node.slots))
		w.settle(obj, slot, 1)
		next := w.thread.Load(obj, slotsTail.Plus(slot))
		if next == raw.Nil {
			break
		}
		obj, node = next.Ref(), node.slots[slot]
	}
	if node != nil && *w.thread.Word(obj, idOffset) != node.id {
		panic(fmt.Sprintf("found object %d in place of %d", *w.thread.Word(obj, idOffset), node.id))
	}
	return obj, node
}

func (w *shadowWorld) settle(obj raw.Ref, slot, n int) {
	if w.sliced {
		w.thread.Settle(obj, slotsTail.Plus(slot), n)
	}
}

func (w *shadowWorld) allocate() {
	length := 2 * w.random.IntN(5)
	if w.random.IntN(60) == 0 {
		length = 2 * w.random.IntN(1500)
	}
	w.lastID++
	node := &shadow{id: w.lastID, pairs: w.random.IntN(4) == 0, slots: make([]*shadow, length)}
	typ, allocate := slotsType, w.thread.New
	if node.pairs {
		typ = pairsType
	}
	switch w.random.IntN(40) {
	case 0:
		allocate = w.thread.NewCode
	case 1:
		allocate = w.thread.NewTenured
	}
	obj, err := allocate(raw.BlueprintOf(typ).WithLength(length))
	if errors.Is(err, tenure.ErrOutOfMemory) {
		for range 10 {
			w.setRoot(w.random.IntN(len(w.roots)), raw.Nil, nil)
		}
		return
	}
	check(err)
	*w.thread.Word(obj, idOffset) = node.id
	w.nodes[node.id] = node
	same, sameNode := w.pick()
	for i := range node.slots {
		if w.random.IntN(8) > 0 && length < 100 {
			same, sameNode = w.pick()
		}
		if w.random.IntN(3) > 0 {
			w.thread.Init(obj, slotsTail.Plus(i), same.Value())
			node.slots[i] = sameNode
		}
	}
	w.setRoot(w.random.IntN(len(w.roots)), obj.Value(), node)
}

// spread puts distance and gaps between the old objects, so that they lie in many decks.
func (w *shadowWorld) spread() {
	obj, err := w.thread.NewTenured(blob.WithLength(w.random.IntN(12 << 10)))
	if !errors.Is(err, tenure.ErrOutOfMemory) {
		w.ballast = append(w.ballast, w.thread.NewHandle(must(obj, err).Value(), ""))
	}
	if len(w.ballast) > 0 && (err != nil || w.random.IntN(3) == 0) {
		i := w.random.IntN(len(w.ballast))
		w.thread.ReleaseHandle(w.ballast[i])
		w.ballast = slices.Delete(w.ballast, i, i+1)
	}
}

func (w *shadowWorld) step() {
	obj, node := w.pick()
	choice := w.random.IntN(100)
	switch {
	case choice < 45 || node == nil:
		w.allocate()
	case choice < 75 && len(node.slots) > 0:
		slot := w.random.IntN(len(node.slots))
		target, targetNode := w.pick()
		if node.pairs {
			w.compare() // learn whether the pair's other half has been cleared
		}
		w.settle(obj, slot, 1)
		w.thread.Store(obj, slotsTail.Plus(slot), target.Value())
		if other := slotsTail.Plus(slot ^ 1); node.pairs && w.sliced {
			w.thread.Store(obj, other, w.thread.Load(obj, other))
		}
		node.slots[slot] = targetNode
	case choice < 80:
		w.setRoot(w.random.IntN(len(w.roots)), raw.Nil, nil)
	case choice < 85:
		w.compare()
		w.thread.SetWeakness(obj, []tenure.Weakness{0, tenure.WeakKeys, tenure.WeakValues, tenure.WeakKeys | tenure.WeakValues}[w.random.IntN(4)])
		node.weakness = w.thread.Weakness(obj)
	case choice < 88:
		w.thread.Pin(obj)
		if w.pins = append(w.pins, shadowPin{obj, node}); len(w.pins) > 6 {
			check(w.thread.Unpin(w.pins[0].obj))
			w.pins = w.pins[1:]
		}
	case choice < 91:
		i := w.random.IntN(len(w.guessed))
		w.words[i] = obj.Value() + raw.Value(w.random.IntN(int(slotsTail.Plus(len(node.slots)))))
		w.guessed[i] = shadowPin{obj, node}
		w.words[len(w.guessed)+i] = obj.Value() + raw.Value(w.random.IntN(1<<w.random.IntN(26))) - 2048
	case choice < 93:
		if id, err := w.thread.Identity(obj); err == nil {
			if node.identity != 0 && id != node.identity {
				w.Errorf("the identity of object %d went from %d to %d", node.id, node.identity, id)
			}
			node.identity = id
		}
	case choice < 95 && w.alone:
		_, err := w.thread.AddFinalizer(obj)
		node.finalizing = node.finalizing || err == nil
	case choice < 97:
		if op := stats.Operation(w.random.IntN(stats.Operations)); !w.sliced || op.Generation() < 2 || w.random.IntN(20) == 0 {
			check(w.thread.Collect(op))
		}
		w.compare()
	default:
		must(w.thread.Poll())
	}
}

// reachable gives the nodes that no collection may free.
func (w *shadowWorld) reachable() map[*shadow]bool {
	seen := map[*shadow]bool{nil: true}
	var ephemerons []*shadow
	var reach func(*shadow)
	reach = func(n *shadow) {
		if seen[n] {
			return
		}
		seen[n] = true
		if n.weakness == tenure.WeakKeys {
			ephemerons = append(ephemerons, n)
		}
		for i, target := range n.slots {
			isKey := n.pairs && i%2 == 0
			if isKey && n.weakness == 0 && n.slots[i+1] != nil || !isKey && n.weakness == 0 {
				reach(target)
			}
		}
	}
	for _, n := range w.roots {
		reach(n)
	}
	for _, p := range slices.Concat(w.pins, w.guessed) {
		reach(p.node)
	}
	for before := 0; before != len(seen); {
		before = len(seen)
		for _, n := range ephemerons {
			for i := 0; i < len(n.slots); i += 2 {
				if seen[n.slots[i]] {
					reach(n.slots[i+1])
				}
			}
		}
	}
	return seen
}

// compare walks all that the heap still has, and allows a difference only where a weak slot may
// have been cleared.
func (w *shadowWorld) compare() {
	strong, found := w.reachable(), map[*shadow]bool{nil: true}
	var walk func(raw.Ref, *shadow)
	walk = func(obj raw.Ref, n *shadow) {
		if (obj == 0) != (n == nil) || n != nil && (*w.thread.Word(obj, idOffset) != n.id || w.thread.Length(obj) != len(n.slots)) {
			panic(fmt.Sprintf("the heap has %#x in place of %v", obj, n))
		}
		if found[n] {
			return
		}
		found[n] = true
		w.settle(obj, 0, len(n.slots))
		for i, v := range w.thread.Slots(obj) {
			if v == raw.Nil && n.slots[i] != nil {
				if strong[n] && strong[n.slots[i]] && (!n.pairs || strong[n.slots[i&^1]]) {
					panic(fmt.Sprintf("slot %d of %v lost a live object", i, n))
				}
				continue
			}
			walk(v.Ref(), n.slots[i])
		}
		for i, v := range w.thread.Slots(obj) {
			if v == raw.Nil {
				n.slots[i] = nil
			}
		}
	}
	for i, n := range w.roots {
		walk(w.root(i).Ref(), n)
	}
	for _, p := range slices.Concat(w.pins, w.guessed) {
		walk(p.obj, p.node)
	}
	for w.alone && w.thread.FinalizersDue() {
		obj := w.thread.NextFinalizable()
		n := w.nodes[*w.thread.Word(obj, idOffset)]
		if !n.finalizing {
			panic(fmt.Sprintf("%v was finalized without asking", n))
		}
		n.finalizing = false
		walk(obj, n)
	}
}

// finish drops every root, and expects every finalizer and an empty heap.
func (w *shadowWorld) finish() {
	w.compare()
	for i := range w.roots {
		w.setRoot(i, raw.Nil, nil)
	}
	for _, p := range w.pins {
		check(w.thread.Unpin(p.obj))
	}
	for _, h := range w.ballast {
		w.thread.ReleaseHandle(h)
	}
	w.pins, w.guessed = nil, nil
	clear(w.words)
	check(w.thread.Collect(stats.OpFull))
	w.compare()
	check(w.thread.Collect(stats.OpFull))
	w.compare()
	for _, n := range w.nodes {
		if n.finalizing {
			w.Errorf("object %d was never finalized", n.id)
		}
	}
	w.thread.ReleaseHandle(w.other)
	check(w.thread.Close())
}

type shadowRun struct {
	tenure.Config
	spread bool
}

func runShadow(t *testing.T, config shadowRun, seed uint64, threads, steps int) {
	config.Verify = true
	heap := must(tenure.New(config.Config))
	var group sync.WaitGroup
	var all []*raw.Thread
	for range threads {
		all = append(all, must(raw.NewThread(heap, "shadow")))
	}
	for number, thread := range all {
		group.Go(func() {
			check(thread.Unpark())
			w := newShadowWorld(t, thread, seed, uint64(number))
			w.alone, w.sliced = threads == 1, config.StressEvery == slicedEvery
			if w.sliced {
				check(thread.Cooperate(nil))
			}
			for i := range steps {
				if w.step(); config.spread && i%4 == 0 {
					w.spread()
				}
			}
			w.finish()
		})
	}
	group.Wait()
	check(heap.Run(stats.OpCompact))
	if left := must(heap.Room()).Occupied(); left != 0 {
		t.Errorf("%v outlived every root", left)
	}
	if memory := must(heap.Stats(stats.WantMemory)).Memory; memory.Charged != 0 {
		t.Errorf("%v are still charged", memory.Charged)
	}
	check(heap.Close())
}

func TestHeapAgreesWithShadowGraph(t *testing.T) {
	for name, config := range map[string]shadowRun{
		"roomy":               {Config: tenure.Config{Limit: 32 * tenure.MiB}},
		"small nursery":       {Config: tenure.Config{Limit: 32 * tenure.MiB, Nursery: 16 * tenure.KiB}},
		"at the limit":        {Config: tenure.Config{Limit: 320 * tenure.KiB}},
		"stressed":            {Config: tenure.Config{Limit: 2 * tenure.MiB, StressEvery: 17}},
		"sliced":              {Config: tenure.Config{Limit: 4 * tenure.MiB, StressEvery: slicedEvery}},
		"spread":              {Config: tenure.Config{Limit: 32 * tenure.MiB}, spread: true},
		"spread to the limit": {Config: tenure.Config{Limit: 3 * tenure.MiB}, spread: true},
		"spread and sliced":   {Config: tenure.Config{Limit: 32 * tenure.MiB, StressEvery: slicedEvery}, spread: true},
	} {
		for seed := range shadowSeeds() {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) { runShadow(t, config, seed, 1, 4000) })
		}
	}
}

func TestThreadsAgreeWithShadowGraphs(t *testing.T) {
	for seed := range shadowSeeds() {
		runShadow(t, shadowRun{Config: tenure.Config{Limit: 16 * tenure.MiB, Nursery: 64 * tenure.KiB}}, seed, 4, 1500)
		runShadow(t, shadowRun{Config: tenure.Config{Limit: 16 * tenure.MiB, Nursery: 64 * tenure.KiB, StressEvery: slicedEvery}}, seed, 3, 500)
		runShadow(t, shadowRun{Config: tenure.Config{Limit: 16 * tenure.MiB, Nursery: 64 * tenure.KiB}, spread: true}, seed, 3, 1000)
	}
}

func shadowSeeds() uint64 {
	if testing.Short() {
		return 1
	}
	return 4
}

const slicedEvery = 3 // allocations

func TestTouchCoversAReordering(t *testing.T) {
	heap := must(tenure.New(tenure.Config{Limit: tenure.MiB}))
	thread := must(raw.NewThread(heap, "touch"))
	check(thread.Unpark())
	list := thread.PushRoot(must(thread.NewTenured(raw.BlueprintOf(slotsType).WithLength(500))).Value())
	check(thread.Collect(stats.OpNursery))
	young := must(thread.New(raw.BlueprintOf(slotsType)))
	slots := thread.Slots(thread.Root(list).Ref())
	slots[0] = young.Value()
	thread.Touch(thread.Root(list).Ref(), slotsTail, len(slots))
	slices.Reverse(slots)
	if err := errors.Join(thread.Verify(), thread.Close(), heap.Close()); err != nil {
		t.Error(err)
	}
}
