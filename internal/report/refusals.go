package report

import (
	"time"

	"github.com/tenure/tenure/stats"
)

// refusal is a refused request, with the heap's sizes at that moment. It never changes.
type refusal struct {
	moment
	figures  stats.Refusal
	location string
}

// refusals is those of a span of time: their number, and the first of the largest.
type refusals struct {
	count   int64
	largest *refusal
}

func (r *refusals) merge(later refusals) {
	if r.count += later.count; r.largest == nil || later.largest != nil && later.largest.figures.Requested > r.largest.figures.Requested {
		r.largest = later.largest
	}
}

// Refusal records a refused request at a time since the start, with the latest sizes.
func (a *Activity) Refusal(at time.Duration, figures stats.Refusal, location string) {
	b := a.mark(at)
	b.refusals.merge(refusals{1, &refusal{a.last, figures, shown(location, maxName)}})
	a.refusals++
}

// CountRefusals adds refusals of which nothing else is known. They get no mark.
func (a *Activity) CountRefusals(n int64) { a.refusals += n }

type refusalRow struct {
	stats.Refusal
	At       time.Duration
	Location string
	Others   int64 // in the same span of time
}

// Cause says what the request ran into.
func (r refusalRow) Cause() string {
	switch r.Bound {
	case stats.BoundBudget:
		return "shared budget of " + r.Limit.String()
	case stats.BoundSystem:
		return "operating system"
	}
	return "limit of " + r.Limit.String()
}

// Refusals gives a row for each of the first marks on the chart, and counts the refusals after them.
func (v view) Refusals() (t table[refusalRow]) {
	for _, b := range v.Activity.buckets {
		if r := b.refusals.largest; len(t.Rows) == maxRows {
			t.More += int(b.refusals.count)
		} else if r != nil {
			t.Rows = append(t.Rows, refusalRow{r.figures, r.at, r.location, b.refusals.count - 1})
		}
	}
	return t
}
