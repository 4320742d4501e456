package persist_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

var background = context.Background()

// ended is for closing a state without its finalizers.
var ended = func() context.Context {
	ctx, cancel := context.WithCancel(background)
	cancel()
	return ctx
}()

var (
	small    = tenure.Config{Limit: 4 * tenure.MiB, Ceiling: 4 * tenure.MiB}
	stressed = tenure.Config{Limit: 4 * tenure.MiB, Ceiling: 4 * tenure.MiB, StressEvery: 7}
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newState(t testing.TB, options lua.Options, source string) *lua.State {
	s := must(lua.New(options))
	t.Cleanup(func() { _ = s.Close(ended) })
	must(s.RunString(background, "setup", source))
	return s
}

func save(s *lua.State) []byte {
	var file bytes.Buffer
	check(s.Save(background, &file))
	return file.Bytes()
}

func restore(t testing.TB, file []byte, options lua.Options) *lua.State {
	s := must(lua.Restore(background, bytes.NewReader(file), options))
	t.Cleanup(func() { _ = s.Close(ended) })
	check(s.Heap().Verify())
	return s
}

// expect compares what a script returns, as text.
func expect(t *testing.T, s *lua.State, source, want string) {
	t.Helper()
	results, err := s.RunString(background, "test", source)
	if got := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(results), "["), "]"); err != nil || got != want {
		t.Errorf("%s\n got %s, %v\nwant %s", source, got, err, want)
	}
}

// outcome is all that shows of a program's run.
type outcome struct {
	printed, err string
	steps        lua.Steps
}

// runInSlices runs a program as a task. At each pause it saves the state, and goes on with a restored one.
func runInSlices(source string, options lua.Options, slice func(pauses int) lua.Steps) (o outcome, pauses int) {
	var out strings.Builder
	options.Stdout, options.Stderr = &out, &out
	s := must(lua.New(options))
	task := must(s.StartMain(must(s.LoadString(background, "program", source))))
	for ; ; pauses++ {
		_, status, err := task.Run(background, slice(pauses))
		if status == lua.TaskDone {
			o.steps = task.Steps()
			check(s.Heap().Verify())
			check(s.Close(background))
			o.printed, o.err = out.String(), fmt.Sprint(err)
			return o, pauses
		}
		file := save(s)
		check(s.Close(ended))
		s = must(lua.Restore(background, bytes.NewReader(file), options))
		task = must(s.Tasks())[0]
	}
}

func expectSameInSlices(t *testing.T, source string, options lua.Options, slice func(pauses int, steps lua.Steps) lua.Steps) outcome {
	t.Helper()
	unstressed := options
	unstressed.Heap.StressEvery = 0
	want, _ := runInSlices(source, unstressed, func(int) lua.Steps { return 0 })
	got, pauses := runInSlices(source, options, func(pauses int) lua.Steps { return slice(pauses, want.steps) })
	if got.steps != want.steps { // a script that fills a weak table takes steps by when it is cleared
		unstressed.Heap.Nursery = 16 * tenure.KiB
		if other, _ := runInSlices(source, unstressed, func(int) lua.Steps { return 0 }); other.steps != want.steps {
			t.Logf("it watches the collector: %d or %d steps with no pause, and %d with", want.steps, other.steps, got.steps)
			got.steps = want.steps
		}
	}
	if got != want || pauses == 0 {
		t.Errorf("after %d pauses: %d steps, error %s, output\n%.3000s\nwithout: %d steps, error %s, output\n%.3000s",
			pauses, got.steps, got.err, got.printed, want.steps, want.err, want.printed)
	}
	return want
}
