package analyser

import (
	"slices"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

const (
	// A request is huge if it is for more than this many times the live data. Up to that, it may be a
	// collection that doubles, and its holder explains it.
	hugeFactor = 2

	// A heap with less than this, and far from its limit, is mostly the runtime's own.
	slightHeap = stats.MiB

	maxKeptRequests  = 64
	maxShownRequests = 3
)

// request is the latest that was refused at one line.
type request struct {
	figures     stats.Refusal
	location    string
	times       int
	hasSnapshot bool
}

// requests has the large ones, the latest first. Few of them get a snapshot of their own.
type requests []request

func (list *requests) add(r request) {
	if r.figures.Requested <= min(r.figures.Live, r.figures.Limit) {
		return
	}
	if i := slices.IndexFunc(*list, func(other request) bool { return other.location == r.location }); i >= 0 {
		r.times += (*list)[i].times
		*list = slices.Delete(*list, i, i+1)
	}
	*list = slices.Insert((*list)[:min(len(*list), maxKeptRequests-1)], 0, r)
}

// explained notes that the latest refusal got a snapshot.
func (list requests) explained(figures stats.Refusal) {
	if len(list) > 0 && list[0].figures == figures {
		list[0].hasSnapshot = true
	}
}

// AddRefusal counts a refusal that is in no trace.
func (c *Census) AddRefusal(figures stats.Refusal, location string) {
	c.refused.add(request{figures: figures, location: graph.Printable(location), times: 1})
}

// CopyRefusals replaces c's refusals with those of other.
func (c *Census) CopyRefusals(other *Census) { c.refused = slices.Clone(other.refused) }

// Locate gives the innermost line of a stack.
func Locate(functions []trace.Function, stack []trace.FunctionID) string {
	definitions := trace.Definitions{Functions: functions}
	for _, id := range stack {
		if f := definitions.Function(id); f.File != "" && f.Line > 0 {
			return graph.Printable(f.Location())
		}
	}
	return ""
}

// addRequests makes suspects of the huge ones among refused, and of the snapshot's own. They come first,
// unless the heap has since filled or grown, and is the better explanation.
func (r *Result) addRequests(refused requests) {
	s := r.Snapshot
	isHuge := func(q request) bool { return q.figures.Requested/hugeFactor > r.Reachable.Bytes }
	own := request{figures: stats.Refusal{Requested: s.Requested, Live: s.Live}, location: s.Location, times: 1}
	huge := slices.DeleteFunc(slices.Clone(refused), func(q request) bool { return !isHuge(q) })
	huge = huge[:min(len(huge), maxShownRequests)]
	if isHuge(own) && !slices.ContainsFunc(huge, func(q request) bool { return q.location == own.location }) {
		huge = append(huge, own)
	}
	isSlight := r.Reachable.Bytes < min(slightHeap, s.Limit/4)
	var first, last []graph.Suspect
	for _, q := range huge {
		if isHuge(own) || isSlight || s.Requested == 0 && !q.hasSnapshot && r.Reachable.Bytes <= q.figures.Live {
			first = append(first, q.suspect())
		} else {
			last = append(last, q.suspect())
		}
	}
	if len(huge) > 0 {
		r.Suspects = slices.Concat(first, r.Suspects, last)
	}
}

func (q request) suspect() graph.Suspect {
	const holder = "a refused request"
	return graph.Suspect{Holding: graph.Holding{
		Path: holder, Holder: holder, HolderCount: q.times, Location: q.location, RequestedBytes: q.figures.Requested,
	}}
}
