package tenure_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

var (
	arrayType = tenure.MustType(tenure.TypeSpec{Name: "array", Tail: tenure.SlotsTail})
	pairsType = tenure.MustType(tenure.TypeSpec{Name: "pairs", Tail: tenure.PairsTail})
	blobType  = tenure.MustType(tenure.TypeSpec{Name: "blob", Tail: tenure.BytesTail})
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

func errorOf[T any](_ T, err error) error { return err }

func newHeap(t *testing.T, config tenure.Config) *tenure.Heap {
	heap := must(tenure.New(config))
	t.Cleanup(func() { _ = heap.Close() })
	return heap
}

func inScope(t *testing.T, config tenure.Config, f func(*tenure.Heap, tenure.Scope)) {
	heap := newHeap(t, config)
	check(must(heap.NewThread("test")).Do(func(s tenure.Scope) error { f(heap, s); return nil }))
}

// briefly runs f in a nested scope.
func briefly(s tenure.Scope, f func()) { check(s.Do(func(tenure.Scope) error { f(); return nil })) }

func runEveryOperation(heap *tenure.Heap, s tenure.Scope) {
	for op := range stats.Operation(stats.Operations) {
		check(s.Park(func() error { return heap.Run(op) }))
	}
}

func chargedTo(heap *tenure.Heap) stats.Bytes {
	return must(heap.Stats(stats.WantMemory)).Memory.Charged
}

var (
	verified = tenure.Config{Limit: 16 * tenure.MiB, Verify: true}
	stressed = tenure.Config{Limit: 16 * tenure.MiB, Verify: true, StressEvery: 1}
)

func TestValuesSurviveEveryOperation(t *testing.T) {
	inScope(t, stressed, func(heap *tenure.Heap, s tenure.Scope) {
		ints := []int64{0, -1, 1<<49 - 1, 1 << 49, -1 << 49, -1<<49 - 1, math.MaxInt64, math.MinInt64}
		floats := []float64{0, -1.5, math.Inf(-1), math.Float64frombits(0xFFFF_0000_0000_1000)}
		array, cell := must(s.NewSized(arrayType, len(ints)+len(floats))), must(s.New(cellType))
		briefly(s, func() {
			for i, n := range ints {
				array.SetAt(i, must(s.Int64(n)))
			}
			for i, f := range floats {
				array.SetAt(len(ints)+i, tenure.Float(f))
			}
			cell.Set(item, tenure.Bool(true))
			cell.Set(next, must(s.NewString("text")))
			cell.SetWord(hits, math.MaxUint64)
		})
		runEveryOperation(heap, s)
		for i, n := range ints {
			if v := array.At(i); v.Int() != n || !v.Equal(must(s.Int64(n))) || v.Equal(must(s.Int64(n^1))) {
				t.Errorf("%d became %d", n, v.Int())
			}
		}
		for i, f := range floats {
			if got := array.At(len(ints) + i).Float(); got != f && !(math.IsNaN(f) && math.IsNaN(got)) {
				t.Errorf("%v became %v", f, got)
			}
		}
		if !cell.Get(item).Bool() || cell.Get(next).Text() != "text" || cell.Word(hits) != math.MaxUint64 || cell.Type() != cellType || cell.Is(arrayType) {
			t.Error("the cell has changed")
		}
	})
}

func TestImpossibleSizesAreRefused(t *testing.T) {
	inScope(t, verified, func(_ *tenure.Heap, s tenure.Scope) {
		for _, n := range []int{1 << 30, 1 << 32, math.MaxInt} {
			expectError(t, "a tail", errorOf(s.NewSized(arrayType, n)), tenure.ErrOutOfMemory)
			expectError(t, "a charge", errorOf(s.Charge(stats.Bytes(n), "")), tenure.ErrOutOfMemory)
			expectError(t, "a host", errorOf(s.NewHost(nil, stats.Bytes(n), 0)), tenure.ErrOutOfMemory)
		}
	})
}

func TestScopesAllocateNothingInGo(t *testing.T) {
	thread := must(newHeap(t, tenure.Config{}).NewThread("test"))
	if n := testing.AllocsPerRun(1000, func() {
		check(thread.Do(func(s tenure.Scope) error {
			cell := must(s.Eval(func(s tenure.Scope) (tenure.Value, error) { return s.New(cellType) }))
			cell.Set(next, cell)
			return must(s.NewMap()).Set(must(s.Intern("key")), cell.Get(next))
		}))
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestIdentityAndInterningSurviveMoves(t *testing.T) {
	inScope(t, verified, func(heap *tenure.Heap, s tenure.Scope) {
		briefly(s, func() {
			objects := []tenure.Value{must(s.New(cellType)), must(s.NewMap()).Value(), must(s.Intern("a")), must(s.Intern("b")), must(s.NewString("a"))}
			identities := func() (ids []tenure.Identity) {
				for _, v := range objects {
					ids = append(ids, must(v.Identity()))
				}
				return ids
			}
			before := identities()
			runEveryOperation(heap, s)
			objects[2] = must(s.Intern("a"))
			if after := identities(); !slices.Equal(before, after) || len(slices.Compact(slices.Sorted(slices.Values(after)))) != len(objects) {
				t.Errorf("%v became %v", before, after)
			}
		})
		check(s.Collect(2))
		if m := must(heap.Stats(stats.WantMemory)).Memory; m.Charged != 0 || m.Generations != [3]stats.Bytes{} {
			t.Errorf("the tables kept something: %+v", m)
		}
	})
}

func TestWeakValuesClearBeforeFinalizersAndKeysAfter(t *testing.T) {
	for _, generation := range []int{0, 1, 2} {
		inScope(t, verified, func(_ *tenure.Heap, s tenure.Scope) {
			held := must(s.NewSized(arrayType, 3))
			briefly(s, func() {
				for i := range int32(3) {
					cell := must(s.New(cellType))
					cell.Set(item, tenure.Int(i))
					check(cell.AddFinalizer())
					held.SetAt(0, must(s.NewWeak(cell)))
					held.SetAt(1, must(s.NewEphemeron(cell, must(s.New(cellType)))))
				}
				held.SetAt(2, must(s.NewWeak(must(s.NewString("a value")))))
			})
			check(s.Collect(generation))
			briefly(s, func() {
				if !held.At(0).At(0).IsNil() || held.At(1).At(0).IsNil() || held.At(1).At(1).IsNil() {
					t.Error("before finalization the weak reference must be clear, and the ephemeron whole")
				}
				var order []int64
				for v := s.NextFinalizable(); !v.IsNil(); v = s.NextFinalizable() {
					order = append(order, v.Get(item).Int())
				}
				if !slices.Equal(order, []int64{2, 1, 0}) {
					t.Errorf("finalized %v", order)
				}
			})
			check(s.Collect(2))
			if !held.At(1).At(0).IsNil() || !held.At(1).At(1).IsNil() || !s.NextFinalizable().IsNil() || held.At(2).At(0).Text() != "a value" {
				t.Error("afterwards the ephemeron must be clear, the queue empty and the string kept")
			}
		})
	}
}

func TestHostObjectsAndChargesCountUntilTheyGo(t *testing.T) {
	inScope(t, verified, func(heap *tenure.Heap, s tenure.Scope) {
		briefly(s, func() {
			host := must(s.NewHost("go value", 10*tenure.MiB, 1))
			host.SetAt(0, host)
			runEveryOperation(heap, s)
			if host.Host() != "go value" || !host.At(0).Equal(host) || chargedTo(heap) < 10*tenure.MiB {
				t.Error("the host object has changed")
			}
			expectError(t, "a second charge", errorOf(s.Charge(10*tenure.MiB, "")), tenure.ErrOutOfMemory)
		})
		check(must(s.Charge(10*tenure.MiB, "fits once the cycle is collected")).Release(s))
		if left := chargedTo(heap); left != 0 {
			t.Errorf("%v are still charged", left)
		}
	})
}

func TestPinsAndRangesHoldObjectsInPlace(t *testing.T) {
	inScope(t, verified, func(heap *tenure.Heap, s tenure.Scope) {
		var outer tenure.Pin
		stack, static := s.NewRange(stats.PinStack, 2), s.NewRange(stats.PinStatic, 3)
		briefly(s, func() {
			text := must(s.NewString("pinned"))
			outer = text.Pin()
			text.Pin().Unpin(s)
			stack.Set(s, 0, must(s.New(cellType)))
			stack.Set(s, 1, must(s.NewSized(blobType, 56)))
			_, word := stack.Get(s, 1)
			stack.SetWord(s, 1, math.MaxUint64)
			static.SetWord(s, 0, word+17)
			static.SetWord(s, 1, word+63)
			static.SetWord(s, 2, word+4096)
		})
		address := outer.Pointer(s)
		runEveryOperation(heap, s)
		if outer.Pointer(s) != address || unsafe.String((*byte)(address), 6) != "pinned" {
			t.Error("the pinned string has moved")
		}
		kept, _ := stack.Get(s, 0)
		if forged, _ := static.Get(s, 0); !kept.Is(cellType) || !forged.IsNil() {
			t.Error("Get must give what Set stored, and nothing else")
		}
		pins := must(heap.Pins())
		if pins.Candidates != 5 || pins.Bytes != [stats.PinKinds]stats.Bytes{16, 32, 64, 0} || pins.Objects[2].Type != "blob" {
			t.Errorf("got %v", pins)
		}
		if check(heap.ResetPins()); len(must(heap.Pins()).Objects) != 0 {
			t.Error("the statistics were not reset")
		}
		outer.Unpin(s)
		stack.Release(s)
		static.Release(s)
		if check(s.Collect(2)); len(must(heap.Pins()).Objects) != 0 {
			t.Error("something is still pinned")
		}
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestBytesStreamInAndOut(t *testing.T) {
	inScope(t, verified, func(heap *tenure.Heap, s tenure.Scope) {
		text := strings.Repeat("0123456789", 10_000)
		blob, source := must(s.NewSized(blobType, len(text))), iotest.HalfReader(strings.NewReader(text+"more"))
		var retained []byte
		read := must(blob.ReadFrom(readerFunc(func(p []byte) (int, error) {
			retained = p
			check(heap.Run(stats.OpCompact))
			return source.Read(p)
		})))
		clear(retained)
		var out bytes.Buffer
		if written := must(blob.WriteTo(&out)); read != written || out.String() != text {
			t.Errorf("read %d bytes, and wrote %d", read, written)
		}
		if n, err := blob.ReadFrom(io.MultiReader(strings.NewReader("ab"), iotest.ErrReader(os.ErrInvalid))); n != 2 || !errors.Is(err, os.ErrInvalid) {
			t.Errorf("got %d and %v", n, err)
		}
		blob.CopyIn([]byte("cd"), 2)
		if got := make([]byte, 5); blob.CopyOut(got, 1) != 5 || string(got) != "bcd45" {
			t.Errorf("got %q", got)
		}
		if check(s.Collect(2)); len(must(heap.Pins()).Objects) != 0 {
			t.Error("a stream left its pin")
		}
	})
}

func TestCloseLetsAWriteInProgressFinish(t *testing.T) {
	heap := must(tenure.New(tenure.Config{}))
	r, w, err := os.Pipe()
	check(err)
	text, done := strings.Repeat("x", 4<<20), make(chan error)
	go func() {
		err := must(heap.NewThread("writer")).Do(func(s tenure.Scope) error { return errorOf(must(s.NewString(text)).WriteTo(w)) })
		done <- errors.Join(err, w.Close())
	}()
	must(r.Read(make([]byte, 1)))
	check(heap.Close())
	if rest := must(io.ReadAll(r)); string(rest) != text[1:] {
		t.Errorf("read %d bytes", len(rest))
	}
	expectError(t, "the writer", <-done, tenure.ErrClosed)
}
