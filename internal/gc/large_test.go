package gc

import (
	"strconv"
	"testing"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/stats"
)

func TestLargeObjectsMoveTogetherWhenNoGapFits(t *testing.T) {
	const limit, each, n = 32 << 20, 300 << 10, 80
	thread := running(t, Config{Limit: limit, Ceiling: limit, Verify: true})
	kept := thread.rootList(slotsType, 0, 2*n)
	code := thread.PushRoot(value(must(thread.AllocateIn(InCode, bytesType.Header().WithLength(each)))))
	for i := range n {
		large := value(thread.newSlots(each / word))
		thread.store(kept(), i, large)
		thread.store(ref(large), 0, object.Int(int64(i)))
		for j := range 100 { // the string table's segments come in between
			text := thread.intern(strconv.Itoa(100*i + j))
			thread.store(ref(thread.load(kept(), i)), 1+j, text)
		}
	}
	for i := 1; i < n; i += 2 {
		thread.store(kept(), i, 0)
	}
	young, pinned, codeAt := thread.newSlots(1), thread.load(kept(), 2), thread.Root(code)
	thread.Pin(young)
	thread.Pin(ref(pinned))
	thread.store(ref(thread.load(kept(), n-2)), 200, value(young))
	identity := must(thread.Identity(ref(thread.load(kept(), n-2))))

	thread.newBytes(limit / 3)
	if last := ref(thread.load(kept(), n-2)); thread.load(kept(), 2) != pinned || thread.Root(code) != codeAt || must(thread.Identity(last)) != identity {
		t.Error("a pinned object or code has moved, or an identity is lost")
	}
	for i := 0; i < n; i += 2 {
		text := thread.intern(strconv.Itoa(100 * i))
		if large := ref(thread.load(kept(), i)); thread.load(large, 0) != object.Int(int64(i)) || thread.load(large, 1) != text {
			t.Fatalf("object %d has lost its contents", i)
		}
	}
}

func TestOneListGrowsToSeventyPercentOfALimitThatIsTheCeiling(t *testing.T) {
	const limit = 16 << 20
	thread := running(t, Config{Limit: limit, Ceiling: limit, Verify: true})
	list := thread.PushRoot(value(thread.newSlots(1 << 15)))
	for n := 1 << 15; n*word < limit/100*62; n += n / 8 {
		thread.store(ref(thread.Root(list)), n-1, object.Int(int64(n)))
		if thread.RootCount() < 4 && n > 1<<18 {
			thread.PushRoot(thread.newBytes(int(thread.heap.spaces.Geometry.LargeThreshold())))
		}
		grown := must(thread.Extend(ref(thread.Root(list)), n+n/8, n+n/8))
		if thread.SetRoot(list, value(grown)); thread.load(grown, n-1) != object.Int(int64(n)) || thread.load(grown, n) != 0 {
			t.Fatalf("the list is wrong at a length of %d", n)
		}
	}
	check(thread.Collect(stats.OpFull, false))
}
