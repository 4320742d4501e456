package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
	"github.com/tenure/tenure/profile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestALeakIsExplainedByItsLine(t *testing.T) {
	program := must(parse("leak.tiny", "(def all ())\n(while 1\n  (pair (pair 1 2) (pair 3 4))\n  (set all (pair 1 all)))"))
	heap := must(tenure.New(small))
	defer func() { must(0, heap.Close()) }()
	must(profile.Start(heap, profile.Options{}))
	err := must(heap.NewThread("main")).Do(func(s tenure.Scope) error {
		in := interpreter{file: "leak.tiny", out: io.Discard}
		globals := must(in.newGlobals(s))
		s.Keep(globals, "globals")
		s.PushFrame("main", in.file, 1)
		_, err := in.evalBody(s, program, globals)
		return err
	})
	if !errors.Is(err, tenure.ErrOutOfMemory) {
		t.Fatal(err)
	}
	report := must(explain.Heap(t.Context(), heap, 16*tenure.MiB))
	if s := report.Suspects[0]; s.Location != "leak.tiny:4" || !strings.HasSuffix(s.Path, "'globals' > variables.all") || s.Share < 0.9 {
		t.Errorf("got %v", report)
	}
}
