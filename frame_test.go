package tenure

import (
	"slices"
	"testing"

	"github.com/tenure/tenure/internal/gc"
)

func TestFramesEndWithTheirScope(t *testing.T) {
	heap, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	thread, err := heap.NewThread("test")
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want ...gc.Frame) {
		t.Helper()
		if got := thread.core.Frames(); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	main := gc.Frame{Function: "main", File: "a", Line: 2}
	err = thread.Do(func(s Scope) error {
		s.PushFrame("main", "a", 1)
		defer expect(main)
		return s.Do(func(s Scope) error {
			s.SetLine(2)
			s.PushFrame("f", "b", 3)
			s.PushFrame("g", "b", 4)
			s.PopFrame()
			expect(main, gc.Frame{Function: "f", File: "b", Line: 3})
			return nil
		})
	})
	if expect(); err != nil || heap.Close() != nil {
		t.Error("the scope or the heap failed", err)
	}
}
