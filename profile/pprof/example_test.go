package pprof_test

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/profile/pprof"
)

// Then run "go tool pprof -top -lines cpu.pb.gz".
func ExampleWriteCPU() {
	ctx := context.Background()
	state, err := lua.New(lua.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer state.Close(ctx) //nolint:errcheck // it has no finalizers

	cpu := profile.StartCPU()
	if err := cpu.Add("tenant-1", state.Heap()); err != nil {
		log.Fatal(err)
	}
	if _, err := state.RunString(ctx, "app.lua", `for i = 1, 1e6 do tostring(i) end`); err != nil {
		log.Fatal(err)
	}
	found, err := cpu.Stop()
	if err != nil {
		log.Fatal(err)
	}

	file, err := os.Create("cpu.pb.gz")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(pprof.WriteCPU(file, found), file.Close()); err != nil {
		log.Fatal(err)
	}
}
