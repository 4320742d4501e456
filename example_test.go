package tenure_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/stats"
)

var (
	cellType   = tenure.MustType(tenure.TypeSpec{Name: "cell", Words: []string{"hits"}, Slots: []string{"item", "next"}})
	item, next = cellType.Slot("item"), cellType.Slot("next")
	hits       = cellType.Word("hits")
)

func Example() {
	heap, err := tenure.New(tenure.Config{Limit: 16 * tenure.MiB})
	if err != nil {
		log.Fatal(err)
	}
	thread, err := heap.NewThread("main")
	if err != nil {
		log.Fatal(err)
	}

	var kept tenure.Handle
	err = thread.Do(func(s tenure.Scope) error {
		cell, err := s.New(cellType)
		if err != nil {
			return err
		}
		cell.Set(item, tenure.Int(42))
		kept = s.Keep(cell, "the answer") // cell itself ends with this scope
		return nil
	})
	if err := errors.Join(err, heap.Collect(-1)); err != nil {
		log.Fatal(err)
	}
	err = thread.Do(func(s tenure.Scope) error {
		fmt.Println(kept.Get(s).Get(item).Int())
		return nil
	})
	fmt.Println(err, heap.Close())
	// Output:
	// 42
	// <nil> <nil>
}

// inNewHeap runs f in a scope of a new heap, and prints its error.
func inNewHeap(config tenure.Config, f func(tenure.Scope) error) {
	heap := must(tenure.New(config))
	if err := errors.Join(must(heap.NewThread("example")).Do(f), heap.Close()); err != nil {
		fmt.Println(err)
	}
}

func ExampleMap() {
	inNewHeap(tenure.Config{}, func(s tenure.Scope) error {
		ages := must(s.NewMap())
		if err := ages.Set(must(s.NewString("ada")), tenure.Int(36)); err != nil {
			return err
		}
		age, found := ages.GetString("ada")
		fmt.Println(age.Int(), found)
		for name, age := range ages.Range {
			fmt.Println(name.Text(), age.Int())
		}
		return nil
	})
	// Output:
	// 36 true
	// ada 36
}

func ExampleScope_NewWeak() {
	inNewHeap(tenure.Config{}, func(s tenure.Scope) error {
		weak := must(s.Eval(func(s tenure.Scope) (tenure.Value, error) {
			return s.NewWeak(must(s.New(cellType))) // only this scope holds the cell
		}))
		err := s.Collect(-1)
		fmt.Println(weak.At(0).IsNil())
		return err
	})
	// Output: true
}

func ExampleValue_WriteTo() {
	inNewHeap(tenure.Config{}, func(s tenure.Scope) error {
		_, err := must(s.NewString("written without a copy\n")).WriteTo(os.Stdout)
		return err
	})
	// Output: written without a copy
}

func ExampleBudget() {
	budget := must(tenure.NewBudget(8 * tenure.MiB))
	inNewHeap(tenure.Config{Limit: 64 * tenure.MiB, Budget: budget}, func(s tenure.Scope) error {
		_, err := s.Charge(16*tenure.MiB, "a buffer in Go")
		if refusal, ok := errors.AsType[*stats.Refusal](err); ok {
			fmt.Println(refusal.Requested, "refused by the", refusal.Bound)
		}
		return nil
	})
	// Output: 16.0 MiB refused by the budget
}
