// Deadline runs a script that never ends in a sandbox of 64 MiB, and closes the state. It prints how
// many milliseconds after the timeout that was over.
//
//	deadline TIMEOUT SOURCE
//
// A source that holds "--compat" runs in that mode.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/bench/programs/must"
	"github.com/tenure/tenure/lua"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: deadline TIMEOUT SOURCE")
	}
	source := os.Args[2]
	state := must.Get(lua.New(lua.Options{
		Heap: tenure.Config{Limit: 64 * tenure.MiB}, Stdout: io.Discard, Stderr: io.Discard, Compat: strings.Contains(source, "--compat"),
	}))
	deadline := time.Now().Add(must.Get(time.ParseDuration(os.Args[1])))
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	_, err := state.RunString(ctx, "endless", source)
	if err = errors.Join(err, state.Close(ctx)); !errors.Is(err, context.DeadlineExceeded) {
		log.Fatalf("the script ended with %.200v", err)
	}
	fmt.Println(time.Since(deadline).Seconds() * 1000)
}
