package export

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/tenure/tenure/trace"
)

func TestPprofKeepsFunctionsOfOneNameApart(t *testing.T) {
	frames := []trace.Function{
		{Name: "new", File: "a.lua", FirstLine: 3, Line: 4}, {Name: "new", File: "a.lua", FirstLine: 3, Line: 5},
		{Name: "new", File: "a.lua", FirstLine: 9, Line: 9}, {Name: "new", File: "b.lua", FirstLine: 3, Line: 4},
		{Name: "parse", File: "a.lua", FirstLine: 20, Line: 21}, {Name: "parse", File: "a.lua", FirstLine: 20, Line: 22},
		{Name: "main chunk", File: "b.lua", Line: 7}, {Name: "main chunk", File: "a.lua", Line: 30},
	}
	want := []string{"new (a.lua:3)", "new (a.lua:9)", "new (b.lua:3)", "parse", "main chunk (b.lua)", "main chunk (a.lua)"}
	var cpu, heap bytes.Buffer
	if err := PprofCPU(&cpu, []trace.TimedStack{{Frames: frames, Samples: 1}}, time.Time{}, 0); err != nil {
		t.Fatal(err)
	}
	if err := Pprof(&heap, Heap{Sites: []trace.Site{{Frames: frames}}}); err != nil {
		t.Fatal(err)
	}
	for _, file := range []*bytes.Buffer{&cpu, &heap} {
		read, err := profile.Parse(file)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, f := range read.Function {
			names = append(names, f.Name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("the functions are %q, want %q", names, want)
		}
	}
}
