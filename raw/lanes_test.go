package raw_test

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/raw"
)

const splitNursery = 4 << 20

// takingTurns gives n threads of one heap, and a function that runs one of them while the others are parked.
func takingTurns(t *testing.T, n int) (threads []*raw.Thread, turn func(i int, work func(*raw.Thread))) {
	heap := must(tenure.New(tenure.Config{Limit: 64 * tenure.MiB, Nursery: splitNursery}))
	t.Cleanup(func() { check(heap.Close()) })
	for range n {
		thread := must(raw.NewThread(heap, "turns"))
		t.Cleanup(func() { check(thread.Close()) })
		threads = append(threads, thread)
	}
	return threads, func(i int, work func(*raw.Thread)) {
		check(threads[i].Unpark())
		defer threads[i].Park()
		work(threads[i])
	}
}

// keepBusy has some threads allocate in turn for a number of collections. It gives what each thread made
// between the last two, and the bytes of it all.
func keepBusy(threads []*raw.Thread, turn func(int, func(*raw.Thread)), b raw.Blueprint, collections int, who ...int) (made [][]raw.Ref, used int) {
	for range collections {
		made, used = make([][]raw.Ref, len(threads)), 0
		for epoch := threads[0].Epoch(); epoch == threads[0].Epoch(); {
			for _, i := range who {
				turn(i, func(thread *raw.Thread) { made[i] = append(made[i], must(thread.New(b))) })
				used += int(b.Size())
			}
		}
	}
	return made, used
}

func TestBusyThreadsKeepToTheirPartOfTheNurseryAndWasteNone(t *testing.T) {
	threads, turn := takingTurns(t, 2)
	kibibyte := blob.WithLength(1000)
	keepBusy(threads, turn, kibibyte, 30, 0, 1) // the nursery grows, and its pages are committed
	made, _ := keepBusy(threads, turn, kibibyte, 1, 0, 1)
	if early := len(made[0]) * 3 / 4; slices.Max(made[0][:early]) > slices.Min(made[1][:early]) {
		t.Error("the threads' buffers alternate")
	}
	if _, used := keepBusy(threads, turn, kibibyte, 1, 1); used < splitNursery*9/10 {
		t.Errorf("beside an idle thread's lane, only %d bytes of the nursery were used", used)
	}
}

func TestWideBuffersWasteLittleWhateverTheObjectsSize(t *testing.T) {
	for _, length := range []int{5500, 8000, 20_000, 33_000, 44_000} {
		threads, turn := takingTurns(t, 2)
		if _, used := keepBusy(threads, turn, blob.WithLength(length), 30, 0, 1); used < splitNursery*9/10 {
			t.Errorf("objects of %d bytes used only %d bytes of the nursery", length, used)
		}
	}
}

func TestIdleThreadsGiveUpTheirWideBuffers(t *testing.T) {
	threads, turn := takingTurns(t, 48)
	for i := 1; i < len(threads); i++ {
		keepBusy(threads, turn, blob.WithLength(4000), 3, 0, i)
	}
	epoch := threads[0].Epoch()
	for i := range threads {
		turn(i, func(thread *raw.Thread) { must(thread.New(cell)) })
	}
	if n := threads[0].Epoch() - epoch; n != 0 {
		t.Errorf("one cell for each thread caused %d collections", n)
	}
}

func TestEmptyPagesOfLanesAreGivenBackAtTheLimit(t *testing.T) {
	if object.Checked {
		t.Skip("a checked build keeps the nursery's earlier windows committed")
	}
	threads, turn := takingTurns(t, 2)
	keepBusy(threads, turn, blob.WithLength(1000), 30, 0, 1)
	turn(1, func(thread *raw.Thread) {
		must(thread.New(cell))
		check(thread.SetPaused(true))
		if err := thread.Charge(62 * tenure.MiB); err != nil {
			t.Fatal(err)
		}
		check(thread.Verify())
		check(thread.Uncharge(62 * tenure.MiB))
		check(thread.SetPaused(false))
	})
	if _, used := keepBusy(threads, turn, blob.WithLength(1000), 30, 0, 1); used < splitNursery*9/10 {
		t.Errorf("afterwards only %d bytes of the nursery were used", used)
	}
}

func TestConcurrentThreadsKeepWhatTheyMakeInLanes(t *testing.T) {
	heap := must(tenure.New(tenure.Config{Limit: 64 * tenure.MiB, Verify: true}))
	var group sync.WaitGroup
	for seed := range uint64(3) {
		thread := must(raw.NewThread(heap, "lanes"))
		group.Go(func() {
			check(thread.Unpark())
			defer func() { check(thread.Close()) }()
			random := rand.New(rand.NewPCG(seed, 0))
			const count = 10_000
			list := thread.PushRoot(raw.Nil)
			for i := range int64(count) {
				text := thread.Bytes(must(thread.New(blob.WithLength(1 + random.IntN(1<<random.IntN(17))))))
				if text[0]|text[len(text)-1] != 0 {
					t.Error("a new object is not zeroed")
				}
				text[0], text[len(text)-1] = 1, 1
				c := must(thread.New(cell))
				thread.Init(c, item, raw.Int(i))
				thread.Init(c, next, thread.Root(list))
				thread.SetRoot(list, c.Value())
				if i%2000 == 0 {
					check(thread.Verify())
				}
			}
			at := thread.Root(list)
			for i := int64(count - 1); i >= 0; i, at = i-1, thread.Load(at.Ref(), next) {
				if thread.Load(at.Ref(), item).Int() != i {
					t.Errorf("cell %d has changed", i)
					return
				}
			}
		})
	}
	group.Wait()
	check(heap.Close())
}

func TestObjectsInLanesAreFoundPinnedAndKept(t *testing.T) {
	const threadCount = 3
	_, turn := takingTurns(t, threadCount)
	random := rand.New(rand.NewPCG(1, 2))
	var counts [threadCount]int64
	var lists [threadCount]raw.Root
	for i := range lists {
		turn(i, func(thread *raw.Thread) { lists[i] = thread.PushRoot(raw.Nil) })
	}
	pinned := map[raw.Ref]int64{}
	for step := range 20_000 {
		i := min(random.IntN(threadCount+1), threadCount-1) // the last outruns its lane
		turn(i, func(thread *raw.Thread) {
			must(thread.New(blob.WithLength(random.IntN(1 << random.IntN(19)))))
			c := must(thread.New(cell))
			thread.Init(c, item, raw.Int(counts[i]))
			thread.Init(c, next, thread.Root(lists[i]))
			thread.SetRoot(lists[i], c.Value())
			switch {
			case step%2000 < 20:
				thread.Pin(c)
				pinned[c] = counts[i]
			case step%2000 == 700: // a collection or two later; a pinned nursery has no lanes
				for c, want := range pinned {
					if thread.Load(c, item).Int() != want {
						t.Fatalf("step %d: a pinned cell has moved", step)
					}
					check(thread.Unpin(c))
				}
				clear(pinned)
			case step%97 == 0:
				check(thread.Verify())
			}
			counts[i]++
		})
	}
	for i, count := range counts {
		turn(i, func(thread *raw.Thread) {
			for list := thread.Root(lists[i]); list != raw.Nil; list = thread.Load(list.Ref(), next) {
				if count--; thread.Load(list.Ref(), item).Int() != count {
					t.Fatalf("thread %d: cell %d has changed", i, count)
				}
			}
		})
		if count != 0 {
			t.Errorf("thread %d has lost %d cells", i, count)
		}
	}
}
