package explain_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
)

func ExampleHeap() {
	ctx := context.Background()
	state, err := lua.New(lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}})
	if err != nil {
		log.Fatal(err)
	}
	defer state.Close(ctx) //nolint:errcheck // the state is closed whatever a finalizer does
	if _, err := profile.Start(state.Heap(), profile.Options{}); err != nil {
		log.Fatal(err)
	}

	_, err = state.RunString(ctx, "app.lua", `app = {sessions = {}}
		for i = 1, math.huge do app.sessions[i] = ("s"):rep(400) .. i end`)
	if errors.Is(err, lua.ErrOutOfMemory) {
		report, err := explain.Heap(ctx, state.Heap(), 32*tenure.MiB)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(report.Suspects[0].Path, report.Suspects[0].Location)
	}
	// Output: global 'app.sessions' app.lua:2
}
