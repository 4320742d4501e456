package machine_test

import (
	"fmt"
	"log"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/machine"
)

func ExampleMemoryLimit() {
	budget, err := tenure.NewBudget(machine.MemoryLimit() / 2)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(budget.Committed())
	// Output: 0 B
}
