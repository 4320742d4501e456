package trace

import (
	"fmt"
	"testing"
	"time"
)

func TestTimesAddUpByStack(t *testing.T) {
	var times Times
	for _, r := range []Record{
		&Function{ID: 1, Name: "main", File: "a.lua", Line: 3}, &Function{ID: 2, Name: "string.rep"},
		&TimeSample{Time: 3, Functions: []FunctionID{1}}, &TimeSample{Time: 2, Functions: []FunctionID{2, 1}},
		&TimeSample{Time: 2, Thread: 2, Functions: []FunctionID{2, 1}},
	} {
		if err := times.Write(r); err != nil {
			t.Fatal(err)
		}
	}
	const want = "[{ [{0 string.rep  0 0} {0 main a.lua 3 0}] 4ns 2} { [{0 main a.lua 3 0}] 3ns 1}]"
	if got := fmt.Sprint(times.Stacks()); got != want {
		t.Errorf("got %s", got)
	}
	if times.Write(&TimeSample{Functions: []FunctionID{3}}) == nil {
		t.Error("a function that is not defined is accepted")
	}
}

func TestTimesAreBoundedAndLoseNoTime(t *testing.T) {
	var times Times
	const samples = 2*maxTimedStacks + 100
	for i := range samples {
		times.Add(TimedStack{Frames: []Function{{Line: i}, {}, {}}, Time: 1})
	}
	var total time.Duration
	for _, s := range times.Stacks() {
		total += s.Time
	}
	if n := len(times.Stacks()); n != 2*maxTimedStacks+1 || total != samples {
		t.Errorf("%d stacks have %v", n, total)
	}
}
