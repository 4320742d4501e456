package tenure_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

func TestMapAgreesWithGoMap(t *testing.T) {
	inScope(t, tenure.Config{Limit: 8 * tenure.MiB, StressEvery: 23, Verify: true}, func(_ *tenure.Heap, s tenure.Scope) {
		const keys = 400
		objects := must(s.NewSized(arrayType, keys))
		keyFor := func(n int) tenure.Value {
			switch n % 5 {
			case 0:
				return must(s.NewString(fmt.Sprint(n)))
			case 1:
				return must(s.Int64(int64(n) << 52))
			case 2:
				return tenure.Float(float64(n))
			case 3:
				return tenure.Int(int32(n))
			}
			if objects.At(n).IsNil() {
				objects.SetAt(n, must(s.New(cellType)))
			}
			return objects.At(n)
		}
		m, model, random := must(s.NewMap()), map[int]string{}, rand.New(rand.NewPCG(1, 2))
		for step := range 20_000 {
			briefly(s, func() {
				n := random.IntN(keys)
				want, present := model[n]
				got, found := m.Get(keyFor(n))
				if _, byText := m.GetString(fmt.Sprint(n)); found != present || found && got.Text() != want || byText != (present && n%5 == 0) || m.Len() != len(model) {
					t.Fatalf("step %d: key %d differs", step, n)
				}
				if random.IntN(3) > 0 {
					model[n] = fmt.Sprint(step)
					check(m.Set(keyFor(n), must(s.NewString(model[n]))))
				} else if delete(model, n); m.Delete(keyFor(n)) != present {
					t.Fatalf("step %d: deleting key %d differs", step, n)
				}
			})
		}
		seen := map[string]int{}
		for key, value := range m.Range {
			if seen[value.Text()]++; random.IntN(2) == 0 {
				m.Delete(key)
			}
		}
		for n, text := range model {
			if seen[text] != 1 {
				t.Errorf("Range met key %d %d times", n, seen[text])
			}
		}
	})
}

func TestRefusedMapKeepsItsPairs(t *testing.T) {
	inScope(t, tenure.Config{Limit: tenure.MiB, Verify: true}, func(_ *tenure.Heap, s tenure.Scope) {
		m, n := must(s.NewMap()), int32(0)
		for !errors.Is(m.Set(tenure.Int(n), tenure.Int(-n)), tenure.ErrOutOfMemory) {
			n++
		}
		for key, value := range m.Range {
			if n--; key.Int() != -value.Int() {
				t.Fatal("a pair has changed")
			}
		}
		if n != 0 || m.Len() < 1000 {
			t.Errorf("%d pairs are lost, and %d are left", n, m.Len())
		}
	})
}

func TestThreadsShareAMap(t *testing.T) {
	heap := newHeap(t, tenure.Config{Limit: 32 * tenure.MiB, Nursery: 64 * tenure.KiB, Verify: true})
	var shared tenure.Handle
	check(must(heap.NewThread("setup")).Do(func(s tenure.Scope) error { shared = s.Keep(must(s.NewMap()).Value(), ""); return nil }))
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			thread := must(heap.NewThread("worker"))
			for i := range 3000 {
				check(thread.Do(func(s tenure.Scope) error {
					m, key := shared.Get(s).Map(), must(s.Intern(fmt.Sprint(i)))
					if v, found := m.Get(key); found && must(v.Identity()) != must(key.Identity()) {
						t.Errorf("%d was interned twice", i)
					}
					return errors.Join(m.Set(key, key), m.Set(tenure.Int(int32(4*i+worker)), key))
				}))
			}
		})
	}
	group.Wait()
	check(must(heap.NewThread("check")).Do(func(s tenure.Scope) error {
		if n := shared.Get(s).Map().Len(); n != 5*3000 {
			t.Errorf("%d keys", n)
		}
		return nil
	}))
}

func allocatedBy(heap *tenure.Heap, s tenure.Scope, f func()) stats.Bytes {
	total := func() (n stats.Bytes) {
		check(s.Park(func() error { n = must(heap.Threads())[0].Allocated; return nil }))
		return n
	}
	before := total()
	f()
	return total() - before
}

func liveIn(heap *tenure.Heap, s tenure.Scope) (live stats.Bytes) {
	check(s.Park(func() error {
		check(heap.Run(stats.OpCompact))
		live = must(heap.Room()).Occupied()
		return nil
	}))
	return live
}

func fill(m tenure.Map, from, to int32) {
	for n := from; n < to; n++ {
		check(m.Set(tenure.Int(n), tenure.Int(-n)))
	}
}

func TestMapKeepsItsPairsAsPiecesComeAndGo(t *testing.T) {
	inScope(t, tenure.Config{Limit: 64 * tenure.MiB, Nursery: 256 * tenure.KiB, Verify: true}, func(_ *tenure.Heap, s tenure.Scope) {
		m, random := must(s.NewMap()), rand.New(rand.NewPCG(3, 4))
		var keys []string
		for round, size := range []int{1000, 0, 26_000, 23_000, 52_000, 300, 900, 0} {
			for step := 0; len(keys) != size; step++ {
				briefly(s, func() {
					if len(keys) == 0 || (len(keys) < size) == (random.IntN(5) > 0) {
						keys = append(keys, fmt.Sprint(round, "/", step))
						check(m.Set(must(s.NewString(keys[len(keys)-1])), must(s.NewString(keys[len(keys)-1]))))
						return
					}
					i := random.IntN(len(keys))
					if key := must(s.NewString(keys[i])); !m.Delete(key) || m.Delete(key) {
						t.Fatalf("%s was not there once", keys[i])
					}
					keys[i], keys = keys[len(keys)-1], keys[:len(keys)-1]
				})
			}
			for _, key := range keys {
				briefly(s, func() {
					if v, found := m.GetString(key); !found || v.Text() != key || m.Len() != size {
						t.Fatalf("%s is wrong among %d keys", key, size)
					}
				})
			}
		}
	})
}

func TestMapTakesMemoryAPieceAtATimeAndGivesItBack(t *testing.T) {
	inScope(t, tenure.Config{}, func(heap *tenure.Heap, s tenure.Scope) {
		const keys, step = 1_600_000, 320 // enough for three levels of directories
		m := must(s.NewMap())
		empty := liveIn(heap, s)
		for n := int32(0); n < keys; n += step {
			if taken := allocatedBy(heap, s, func() { fill(m, n, n+step) }); taken > 24*tenure.KiB {
				t.Fatalf("%d keys after %d took %v", step, n, taken)
			}
		}
		left := int64(keys)
		for key, value := range m.Range {
			if left%(keys/4) == 0 {
				if live := liveIn(heap, s); live > stats.Bytes(32*left) {
					t.Errorf("%d keys take %v", left, live)
				}
			}
			if left--; key.Int() != left || value.Int() != -left || !m.Delete(key) {
				t.Fatalf("got %d in place of %d", key.Int(), left)
			}
		}
		if live := liveIn(heap, s); left != 0 || live != empty {
			t.Errorf("%d keys and %v are left", left, live-empty)
		}
	})
}

func TestSmallMapsStaySmall(t *testing.T) {
	inScope(t, tenure.Config{}, func(heap *tenure.Heap, s tenure.Scope) {
		for keys, most := range map[int32]stats.Bytes{0: 40, 3: 136, 6: 232, 96: 3112, 385: 24_616} {
			before := liveIn(heap, s)
			fill(must(s.NewMap()), 0, keys)
			if size := liveIn(heap, s) - before; size > most {
				t.Errorf("%d keys take %v", keys, size)
			}
		}
	})
}

func TestRangeVisitsEachPairOnceWhileTheMapShrinks(t *testing.T) {
	inScope(t, tenure.Config{Verify: true}, func(_ *tenure.Heap, s tenure.Scope) {
		m, seen := must(s.NewMap()), make([]int, 30_000)
		fill(m, 0, int32(len(seen)))
		for key := range m.Range {
			if seen[key.Int()]++; key.Int()%10 == 0 {
				check(m.Set(key, key))
			} else {
				m.Delete(key)
			}
		}
		if slices.Min(seen) != 1 || slices.Max(seen) != 1 || m.Len() != len(seen)/10 {
			t.Errorf("pairs were met %d to %d times, and %d are left", slices.Min(seen), slices.Max(seen), m.Len())
		}
	})
}

func TestReservedRoomStaysUntilItIsLetGo(t *testing.T) {
	inScope(t, tenure.Config{Limit: 4 * tenure.MiB, Verify: true}, func(heap *tenure.Heap, s tenure.Scope) {
		m := must(s.NewMap())
		empty := liveIn(heap, s)
		for _, keys := range []int32{1, 5, 384, 385, 30_000, 1000} {
			check(m.Reserve(int(keys)))
			for _, tooMany := range []int{200_000, 800_000_000, math.MaxInt} {
				expectError(t, "too much room", m.Reserve(tooMany), tenure.ErrOutOfMemory)
			}
			if taken := allocatedBy(heap, s, func() {
				for range 2 {
					fill(m, 0, keys)
					for key := range m.Range {
						m.Delete(key)
					}
				}
			}); taken != 0 {
				t.Errorf("%d keys took %v more", keys, taken)
			}
			if live := liveIn(heap, s) - empty; live > stats.Bytes(64*keys)+12*tenure.KiB {
				t.Errorf("room for %d keys takes %v", keys, live)
			}
		}
		if check(m.Reserve(0)); liveIn(heap, s) != empty {
			t.Error("the room was not given back")
		}
	})
}

// Thousands of threads can find one map full at once, and wait for memory together.
func TestAThreadHoldsNoNewPieceOfAMapAcrossACollection(t *testing.T) {
	const onePiece = 384
	heap := newHeap(t, tenure.Config{StressEvery: 1})
	shared := keptMap(heap)
	set := func(n int) {
		check(heap.Do(func(s tenure.Scope) error { return shared.Get(s).Map().Set(tenure.Int(int32(n)), tenure.Int(0)) }))
	}
	for n := range onePiece {
		set(n)
	}
	check(heap.Collect(2))
	before, most := must(heap.Room()).Occupied(), stats.Bytes(0)
	must(heap.Subscribe(func(e stats.Event) { most = max(most, e.After.Occupied()) }))
	if set(onePiece); most == 0 || most > before+stats.KiB {
		t.Errorf("%v grew to %v", before, most)
	}
}
