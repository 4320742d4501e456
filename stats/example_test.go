package stats_test

import (
	"errors"
	"fmt"

	"github.com/tenure/tenure/stats"
)

func ExampleBytes() {
	fmt.Println(stats.Bytes(1023), 3*stats.KiB/2, -64*stats.MiB, 4*stats.GiB)
	// Output: 1023 B 1.5 KiB -64.0 MiB 4.0 GiB
}

func ExampleOperation() {
	for op := range stats.Operation(stats.Operations) {
		fmt.Println(uint8(op), op, op.Generation())
	}
	// Output:
	// 0 nursery 0
	// 1 aging 1
	// 2 to-tenured 1
	// 3 full 2
	// 4 compact 2
	// 5 grow 2
	// 6 slice 2
}

func ExampleRefusal() {
	refusal := &stats.Refusal{Requested: 16 * stats.MiB, Live: 58 * stats.MiB, Limit: 64 * stats.MiB}
	fmt.Println(errors.Is(refusal, stats.ErrOutOfMemory), refusal)
	refusal.Bound = stats.BoundBudget
	fmt.Println(refusal)
	// Output:
	// true not enough memory: 16.0 MiB requested, 58.0 MiB live, limit 64.0 MiB
	// not enough memory: 16.0 MiB requested, 58.0 MiB live, shared budget of 64.0 MiB spent
}

func ExamplePins() {
	fmt.Print(stats.Pins{Candidates: 5, Objects: []stats.PinnedObject{
		{Offset: 0x80000, Space: stats.Nursery, Kind: stats.PinStack, Type: "pair", Size: 24},
		{Offset: 0x900000, Space: stats.Large, Kind: stats.PinExplicit, Type: "buffer", Size: stats.MiB},
	}})
	// Output:
	// pin queue: 5 candidates, 2 objects
	// nursery:
	//   0x0000080000 stack          24 B "pair"
	// large:
	//   0x0000900000 explicit    1.0 MiB "buffer"
}
