package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/tenure/tenure/internal/analyser"
	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

const (
	traceResolution = 1000
	maxCounters     = 100
)

// History is a trace.Sink that gathers all of a page but the analysis. Live bytes, room and pins are
// those at one snapshot, so that they agree with the suspects.
type History struct {
	wanted, begun int // snapshots
	now           time.Duration
	start         trace.Start
	activity      *Activity
	tally         trace.Tally
	times         trace.Times
	functions     []trace.Function // by id, from 1
	room          *stats.Room
	roomAt        time.Duration
	roomStage     stats.Stage
	pins          *stats.Pins
	counters      []trace.Counter
	dropped       int64
}

// NewHistory makes a History for the snapshot of that number, from 1, or with 0 for the trace's end.
func NewHistory(snapshot int) *History {
	return &History{wanted: snapshot, activity: NewActivity(traceResolution)}
}

func (h *History) Write(record trace.Record) error {
	isPast := h.wanted != 0 && h.begun >= h.wanted
	switch r := record.(type) {
	case *trace.Start:
		h.start = *r
	case *trace.Function:
		h.functions = append(h.functions, *r)
	case *trace.Interval:
		h.now += r.Elapsed
	case *trace.Generations:
		h.activity.Sizes(h.now, r.Sizes, r.Committed, r.Limit)
	case *trace.Collection:
		h.activity.Collection(h.now, r.Event)
		if !isPast || h.room == nil {
			h.room, h.roomAt, h.roomStage = new(r.After), h.now, r.Stage
		}
	case *trace.Refusal:
		h.activity.Refusal(h.now, r.Figures, analyser.Locate(h.functions, r.Functions))
	case *trace.Pins:
		if !isPast {
			h.pins = new(r.Pins)
			h.pins.Objects = slices.Clone(r.Objects)
		}
	case *trace.Counter:
		h.count(*r)
	case *trace.Dropped:
		h.dropped += r.Events
		h.activity.beginGap()
	case *trace.Snapshot:
		if h.begun++; h.begun != h.wanted {
			return nil
		}
		h.activity.mark(h.now)
		h.activity.snapshot = new(h.activity.last)
	case *trace.Root, *trace.Object, *trace.References, *trace.SnapshotEnd:
		if h.begun != h.wanted {
			return nil
		}
	}
	if err := h.tally.Write(record); err != nil {
		return err
	}
	return h.times.Write(record)
}

func (h *History) count(c trace.Counter) {
	if i := slices.IndexFunc(h.counters, func(known trace.Counter) bool { return known.Name == c.Name }); i >= 0 {
		h.counters[i] = c
	} else if len(h.counters) < maxCounters {
		h.counters = append(h.counters, c)
	}
}

// Page gives a page with what has been gathered.
func (h *History) Page() *Page {
	p := &Page{Source: OfTrace, Title: h.start.Name, Activity: h.activity, Sites: h.tally.Sites(), Room: h.room, Pins: h.pins, Counters: h.counters}
	p.Times = h.times.Stacks()
	p.RoomNote = fmt.Sprintf("After the pause at %s.", duration(h.roomAt))
	if h.roomStage != stats.StageIdle {
		p.RoomNote += fmt.Sprintf(" A cycle was %v.", h.roomStage)
	}
	p.SitesNote = "Every object is counted."
	if h.start.Sample != 0 {
		p.SitesNote = fmt.Sprintf("Estimated from a sample every %v or so.", h.start.Sample)
	}
	if h.tally.Snapshots() > 0 {
		p.SitesNote += " Live means reachable at the snapshot."
	} else {
		p.SitesNote += " Live means not yet freed."
	}
	if h.dropped > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf(
			"the ring dropped %s: sizes, pauses and time cover only the rest, but the sites' totals are whole", graph.Quantity(h.dropped, "event")))
	}
	return p
}
