package raw_test

import (
	"fmt"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

var (
	cellType   = tenure.MustType(tenure.TypeSpec{Name: "cell", Slots: []string{"item", "next"}})
	cell       = raw.BlueprintOf(cellType)
	item, next = raw.OffsetOf(cellType, "item"), raw.OffsetOf(cellType, "next")
)

func Example() {
	heap := must(tenure.New(tenure.Config{Limit: 16 * tenure.MiB}))
	t := must(raw.NewThread(heap, "main"))
	check(t.Unpark())

	list := t.PushRoot(raw.Nil) // New may collect, so the list needs a root
	for i := range int64(100_000) {
		c := must(t.New(cell))
		t.Init(c, item, raw.Int(i))
		t.Init(c, next, t.Root(list))
		t.SetRoot(list, c.Value())
	}
	sum := int64(0)
	for c := t.PopRoot(); c != raw.Nil; c = t.Load(c.Ref(), next) { // nothing here collects
		sum += t.Load(c.Ref(), item).Int()
	}
	fmt.Println(sum, t.Close(), heap.Close())
	// Output: 4999950000 <nil> <nil>
}

func ExampleThread_SafeHandle() {
	heap := must(tenure.New(tenure.Config{}))
	fast, safe := must(raw.NewThread(heap, "fast")), must(heap.NewThread("safe"))
	check(fast.Unpark())
	shared := fast.SafeHandle(fast.NewHandle(must(fast.New(cell)).Value(), "shared"))
	fast.Park()

	check(safe.Do(func(s tenure.Scope) error {
		shared.Get(s).Set(cellType.Slot("item"), tenure.Float(1.5))
		return s.Collect(-1)
	}))

	check(fast.Unpark())
	c, _ := fast.LoadHandle(must(fast.RawHandle(shared)))
	fmt.Println(fast.Load(c.Ref(), item).Float(), fast.Close(), heap.Close())
	// Output: 1.5 <nil> <nil>
}
