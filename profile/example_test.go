package profile_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

func Example() {
	ctx := context.Background()
	state, err := lua.New(lua.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer state.Close(ctx) //nolint:errcheck // it has no finalizers

	p, err := profile.Start(state.Heap(), profile.Options{Exact: true})
	if err != nil {
		log.Fatal(err)
	}
	_, err = state.RunString(ctx, "app.lua", `
		orders = {}
		for i = 1, 1000 do
			orders[i] = {id = i, paid = false}
		end`)
	if err != nil {
		log.Fatal(err)
	}
	top := p.Sites()[0]
	fmt.Println(top.Location, top.Type, top.LiveObjects)
	// Output: app.lua:4 table 1000
}

// A sink subscribes to the object map's events.
func ExampleOptions_sink() {
	heap, err := tenure.New(tenure.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer heap.Close() //nolint:errcheck // an example

	_, err = profile.Start(heap, profile.Options{Exact: true, Sink: trace.SinkFunc(func(r trace.Record) error {
		switch r := r.(type) {
		case *trace.Allocation:
			fmt.Println("allocated", r.Size, "in", r.Arena)
		case *trace.Move:
			fmt.Println("moved to", r.ToArena)
		case *trace.DeleteArena:
			fmt.Println("the rest died in", r.Arena)
		}
		return nil
	})})
	if err != nil {
		log.Fatal(err)
	}
	thread, err := heap.NewThread("main")
	if err != nil {
		log.Fatal(err)
	}
	err = thread.Do(func(s tenure.Scope) error {
		if _, err := s.NewString("garbage"); err != nil {
			return err
		}
		kept, err := s.NewString("this one is kept")
		s.Keep(kept, "example")
		return err
	})
	if err != nil || heap.Collect(0) != nil {
		log.Fatal("it failed: ", err)
	}
	// Output:
	// allocated 16 B in nursery
	// allocated 24 B in nursery
	// moved to aging
	// the rest died in nursery
}

func ExampleCPU() {
	ctx := context.Background()
	state, err := lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}})
	if err != nil {
		log.Fatal(err)
	}
	defer state.Close(ctx) //nolint:errcheck // it has no finalizers

	cpu := profile.StartCPU()
	if err := cpu.Add("tenant-1", state.Heap()); err != nil {
		log.Fatal(err)
	}
	_, err = state.RunString(ctx, "app.lua", `
		local text = ("a"):rep(2000)
		for _ = 1, 40 do text:find("a-b") end`)
	if err != nil {
		log.Fatal(err)
	}
	found, err := cpu.Stop()
	if err != nil {
		log.Fatal(err)
	}
	hottest := found.Stacks[0]
	fmt.Println(hottest.Heap, hottest.Frames[0].Name, hottest.Frames[1].Location())
	// Output: tenant-1 string.find app.lua:3
}
