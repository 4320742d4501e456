package hprof

import (
	"math"

	"github.com/tenure/tenure/internal/graph"
)

// Site is an entry in a dump's table of allocation sites.
type Site struct {
	Type            string
	Stack           []graph.Frame
	Live, Allocated graph.Count
}

// Every frame has this signature: the format demands one.
const signature = "()V"

func (e *exporter) writeTraces(stacks [][]graph.Frame) {
	for _, stack := range stacks {
		for _, f := range stack {
			if e.frames[f] == 0 {
				e.frames[f] = graph.ID(len(e.frames) + 1)
				line := int32(-1)
				if f.Line > 0 {
					line = int32(min(f.Line, math.MaxInt32))
				}
				b := body{}.ids(e.frames[f], e.texts[f.Function], e.texts[signature], e.texts[f.File])
				e.record(tagFrame, b.serial(classGuest).u32(uint32(line)), 0)
			}
		}
	}
	for i, stack := range stacks {
		b := body{}.serial(firstTrace + serial(i)).u32(0).u32(uint32(len(stack)))
		for _, f := range stack {
			b = b.ids(e.frames[f])
		}
		e.record(tagTrace, b, 0)
	}
}

func (e *exporter) writeSites(sites []Site) {
	if len(sites) == 0 {
		return
	}
	counts := func(b body, c graph.Count) body {
		return b.u32(uint32(min(c.Bytes, math.MaxUint32))).u32(uint32(min(c.Objects, math.MaxUint32)))
	}
	var entries body
	var live, allocated graph.Count
	for i, s := range sites {
		entries = entries.u8(0).serial(e.byType[s.Type]).serial(firstTrace + serial(len(e.g.Sites)+i))
		entries = counts(counts(entries, s.Live), s.Allocated)
		live.Add(s.Live)
		allocated.Add(s.Allocated)
	}
	head := counts(body{}.u16(0).u32(0), live).u64(uint64(allocated.Bytes)).u64(uint64(allocated.Objects)).u32(uint32(len(sites)))
	e.record(tagSites, append(head, entries...), 0)
}
