// Package export writes a trace in the formats of other tools.
package export

import (
	"io"
	"time"

	"github.com/google/pprof/profile"

	"github.com/tenure/tenure/internal/cputime"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// Heap is what a pprof profile says. Sites may come from several heaps: equal ones are not merged
// here, since pprof does that itself.
type Heap struct {
	Sites    []trace.Site
	Interval stats.Bytes // between samples; 0 if exact
	Start    time.Time
	Duration time.Duration
}

// Pprof writes a gzipped profile with the four sample types of Go's heap profiles. Each sample has
// its type in the label "type". A site without frames gets one that names its type.
func Pprof(w io.Writer, heap Heap) error {
	b := newPprofBuilder(heap.Start, &profile.Profile{
		SampleType: []*profile.ValueType{
			{Type: "alloc_objects", Unit: "count"}, {Type: "alloc_space", Unit: "bytes"},
			{Type: "inuse_objects", Unit: "count"}, {Type: "inuse_space", Unit: "bytes"},
		},
		DefaultSampleType: "inuse_space",
		PeriodType:        &profile.ValueType{Type: "space", Unit: "bytes"},
		Period:            int64(max(heap.Interval, 1)),
		DurationNanos:     int64(heap.Duration),
	})
	for _, site := range heap.Sites {
		b.add(site)
	}
	return b.write(w)
}

// PprofCPU writes a gzipped profile with the two sample types of Go's CPU profiles.
func PprofCPU(w io.Writer, stacks []trace.TimedStack, start time.Time, duration time.Duration) error {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	b := newPprofBuilder(start, &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu},
		PeriodType: cpu, Period: int64(cputime.Period), DurationNanos: int64(duration),
	})
	for _, stack := range stacks {
		sample := &profile.Sample{Value: []int64{stack.Samples, int64(stack.Time)}}
		if stack.Heap != "" {
			sample.Label = map[string][]string{"heap": {graph.Printable(stack.Heap)}}
		}
		b.addSample(sample, stack.Frames, "[no known line]")
	}
	return b.write(w)
}

type pprofBuilder struct {
	out       *profile.Profile
	functions map[trace.Function]*profile.Function
	locations map[trace.Function]*profile.Location
}

func newPprofBuilder(start time.Time, out *profile.Profile) pprofBuilder {
	// A mapping that has its symbols keeps pprof from looking for a binary.
	out.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	if !start.IsZero() {
		out.TimeNanos = start.UnixNano()
	}
	return pprofBuilder{out, map[trace.Function]*profile.Function{}, map[trace.Function]*profile.Location{}}
}

// write adds its place to the name of each function that has a namesake, since pprof's views merge by name.
func (b *pprofBuilder) write(w io.Writer) error {
	bearers := map[string]int{}
	for _, f := range b.out.Function {
		bearers[f.Name]++
	}
	for _, f := range b.out.Function {
		if bearers[f.Name] > 1 && f.Filename != "" {
			f.Name += " (" + trace.Function{File: f.Filename, Line: int(f.StartLine)}.Location() + ")"
		}
	}
	return b.out.Write(w)
}

func (b *pprofBuilder) add(site trace.Site) {
	sample := &profile.Sample{
		Value: []int64{site.AllocatedObjects, int64(site.AllocatedBytes), site.LiveObjects, int64(site.LiveBytes)},
		Label: map[string][]string{"type": {graph.Printable(site.Type)}},
	}
	b.addSample(sample, site.Frames, "["+site.Type+" from no known line]")
}

func (b *pprofBuilder) addSample(sample *profile.Sample, frames []trace.Function, ifNone string) {
	if len(frames) == 0 {
		frames = []trace.Function{{Name: ifNone}}
	}
	for _, frame := range frames {
		sample.Location = append(sample.Location, b.location(frame))
	}
	b.out.Sample = append(b.out.Sample, sample)
}

func (b *pprofBuilder) location(frame trace.Function) *profile.Location {
	frame.ID = 0
	if b.locations[frame] == nil {
		b.locations[frame] = &profile.Location{
			ID: uint64(len(b.locations) + 1), Mapping: b.out.Mapping[0],
			Line: []profile.Line{{Function: b.function(frame), Line: int64(frame.Line)}},
		}
		b.out.Location = append(b.out.Location, b.locations[frame])
	}
	return b.locations[frame]
}

func (b *pprofBuilder) function(frame trace.Function) *profile.Function {
	frame.Line = 0
	if b.functions[frame] == nil {
		// With no SystemName, pprof does not try to demangle the name.
		b.functions[frame] = &profile.Function{
			ID: uint64(len(b.functions) + 1), Name: graph.Printable(frame.Name), Filename: graph.Printable(frame.File), StartLine: int64(frame.FirstLine),
		}
		b.out.Function = append(b.out.Function, b.functions[frame])
	}
	return b.functions[frame]
}
