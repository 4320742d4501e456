package tenure_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/tenure/tenure"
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
