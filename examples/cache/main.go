// Cache is a TCP cache on the safe tier. Its connections share one store, in a heap that takes half of
// the container's memory limit, or of the machine's memory, up to 4 GiB.
//
//	PUT KEY SIZE, a newline and SIZE bytes   answers with SIZE and a newline
//	GET KEY and a newline                    answers with SIZE, a newline and the bytes; or with -1
//
// A key and its value can have at least 1 MiB. Anything else gets a line that starts with ERROR,
// and the connection closes.
package main

import (
	"flag"
	"log"
	"net"
	"runtime/debug"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/examples/cache/store"
	"github.com/tenure/tenure/machine"
)

func main() {
	address := flag.String("listen", "localhost:7070", "where to listen")
	flag.Parse()
	log.Fatal(run(*address))
}

func run(address string) error {
	budget, err := containerBudget()
	if err != nil {
		return err
	}
	heap, err := tenure.New(tenure.Config{Budget: budget})
	if err != nil {
		return err
	}
	cache, err := store.New(heap, min(budget.Size(), heap.Ceiling()))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	log.Printf("listening on %v with a budget of %v", listener.Addr(), budget.Size())
	return serve(cache, listener)
}

// containerBudget gives the heaps half of the container's memory. GOMEMLIMIT cannot see them, so it
// is kept at what they leave of nine tenths.
func containerBudget() (*tenure.Budget, error) {
	limit := machine.MemoryLimit()
	budget, err := tenure.NewBudget(limit / 2)
	if err != nil {
		return nil, err
	}
	go func() {
		for range time.Tick(time.Second) {
			debug.SetMemoryLimit(int64(limit/10*9) - int64(budget.Committed()))
		}
	}()
	return budget, nil
}
