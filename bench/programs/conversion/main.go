// Conversion takes 200 structs out of Go and back, through Lua or through encoding/json, and prints the
// CPU nanoseconds that each round trip took. That counts both collectors, and leaves out the setting up.
//
//	conversion tenure|json structs|maps|unmarshalers
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"reflect"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/bench/programs/usage"
	"github.com/tenure/tenure/lua"
)

type order struct {
	ID       int64             `json:"id"`
	Customer string            `json:"customer"`
	Total    float64           `json:"total"`
	Paid     bool              `json:"paid"`
	Placed   time.Time         `json:"placed"`
	Tags     []string          `json:"tags"`
	Labels   map[string]string `json:"labels"`
	Note     *string           `json:"note,omitempty"`
}

// checkedOrder makes Decode write JSON for it, on top of all that encoding/json does to read that.
type checkedOrder order

func (o *checkedOrder) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, (*order)(o)) }

func orders[T order | checkedOrder]() (all []T) {
	for i := range 200 {
		all = append(all, T(order{
			ID: int64(1000 + i), Customer: fmt.Sprint("customer ", i), Total: float64(i) + 0.25, Paid: i%2 == 0,
			Placed: time.Unix(1_700_000_000+int64(i), 0).UTC(), Tags: []string{"web", fmt.Sprint("batch-", i%7)},
			Labels: map[string]string{"region": "eu", "tier": fmt.Sprint(i % 3)},
		}))
	}
	return all
}

// roundTrip copies x to what target points to.
type roundTrip func(x, target any)

func throughJSON(x, target any) { must.Do(json.Unmarshal(must.Get(json.Marshal(x)), target)) }

func throughLua() roundTrip {
	state := must.Get(lua.New(lua.Options{Heap: tenure.Config{Limit: 16 * tenure.MiB}}))
	return func(x, target any) {
		must.Do(state.Scope(func() error { return must.Get(state.ValueOf(x)).Decode(target) }))
	}
}

func measure[T any](trip roundTrip, x T) {
	var back T
	fmt.Println(usage.CPUTimeOfOne(func(n int) {
		for range n {
			back = *new(T)
			trip(x, &back)
		}
	}, 20))
	if !reflect.DeepEqual(back, x) {
		log.Fatal("the value came back changed")
	}
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: conversion WAY DATA")
	}
	trip := map[string]roundTrip{"tenure": throughLua(), "json": throughJSON}[os.Args[1]]
	if trip == nil {
		log.Fatalf("there is no way %q", os.Args[1])
	}
	switch os.Args[2] {
	case "structs":
		measure(trip, orders[order]())
	case "maps":
		var untyped any
		throughJSON(orders[order](), &untyped)
		measure(trip, untyped)
	case "unmarshalers":
		measure(trip, orders[checkedOrder]())
	default:
		log.Fatalf("there is no data %q", os.Args[2])
	}
}
