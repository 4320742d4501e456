package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/tenure/tenure/internal/pause"
	"github.com/tenure/tenure/stats"
)

// Activity is a heap's sizes and pauses over any length of time, in bounded memory. Time is cut into
// buckets, which double in width whenever there are too many. Each keeps its emptiest and its fullest
// moment and its longest pauses, so no peak is averaged away. It is for one goroutine at a time.
type Activity struct {
	resolution int
	width      time.Duration
	buckets    []bucket
	last       moment
	pauses     pause.Tally
	cycles     []stretch   // those that have ended, and no more than there may be buckets
	peak       stats.Bytes // committed
	refusals   int64
	snapshot   *moment

	gaps    []stretch // whose events a ring dropped: the longest ones
	unseen  time.Duration
	isInGap bool
}

type stretch struct{ from, to time.Duration }

const maxGaps = 100

type moment struct {
	at               time.Duration
	generations      [3]stats.Bytes
	committed, limit stats.Bytes
}

func (m moment) occupied() stats.Bytes { return m.generations[0] + m.generations[1] + m.generations[2] }

type bucket struct {
	low, high moment
	longest   [stats.Operations]time.Duration
	pausedAt  time.Duration // when the longest of them ended
	refusals  refusals
}

// NewActivity makes an Activity of at most so many buckets, of 184 bytes each.
func NewActivity(resolution int) *Activity {
	return &Activity{resolution: max(resolution, 2), width: 1}
}

// Clone gives a copy that shares nothing that changes.
func (a *Activity) Clone() *Activity {
	clone := *a
	clone.buckets, clone.cycles, clone.gaps = slices.Clone(a.buckets), slices.Clone(a.cycles), slices.Clone(a.gaps)
	return &clone
}

// Sizes records the heap's size at a time since the start.
func (a *Activity) Sizes(at time.Duration, generations [3]stats.Bytes, committed, limit stats.Bytes) {
	a.add(moment{at, generations, committed, limit})
}

// Collection records a pause that ended at a time since the start.
func (a *Activity) Collection(at time.Duration, e stats.Event) {
	a.Sizes(at-e.Total, e.Before.Generations(), e.Before.Committed, e.Before.Limit)
	b := a.add(moment{at, e.After.Generations(), e.After.Committed, e.After.Limit})
	if e.Operation >= stats.Operations || e.Total < 0 { // of a later version, or not true
		return
	}
	if e.Total > b.longestPause() {
		b.pausedAt = a.last.at
	}
	b.longest[e.Operation] = max(b.longest[e.Operation], e.Total)
	if a.pauses.Add(a.last.at, &e) {
		a.keepCycle()
	}
}

// keepCycle adds the latest cycle. Where there are too many, it joins those that begin in one bucket.
func (a *Activity) keepCycle() {
	all := append(a.cycles, stretch{a.pauses.Cycle.Start, a.pauses.Cycle.End})
	if a.cycles = all; len(all) <= a.resolution {
		return
	}
	a.cycles = all[:1]
	for _, c := range all[1:] {
		if last := &a.cycles[len(a.cycles)-1]; c.from/a.width <= last.from/a.width {
			last.to = c.to
		} else {
			a.cycles = append(a.cycles, c)
		}
	}
}

// mark extends the latest sizes to a time.
func (a *Activity) mark(at time.Duration) *bucket {
	m := a.last
	m.at = at
	return a.add(m)
}

func (a *Activity) add(m moment) *bucket {
	m.at = max(m.at, a.last.at)
	if a.isInGap {
		a.endGap(m.at)
	}
	a.last, a.peak = m, max(a.peak, m.committed)
	for len(a.buckets) >= a.resolution && !a.together(a.buckets[len(a.buckets)-1], m) {
		a.width *= 2
		all := a.buckets
		a.buckets = all[:0]
		for _, b := range all {
			a.put(b)
		}
	}
	return a.put(bucket{low: m, high: m})
}

// beginGap says that nothing is known from the last moment to the next.
// If there is nothing before it but the opening sizes, the history starts after it.
func (a *Activity) beginGap() {
	if a.pauses.IsUnderWay() {
		a.keepCycle()
		a.pauses.Forget()
	}
	if a.isInGap = !a.isEmpty(); !a.isInGap {
		a.buckets, a.cycles = nil, nil
	}
}

func (a *Activity) endGap(at time.Duration) {
	a.isInGap, a.unseen, a.gaps = false, a.unseen+at-a.last.at, append(a.gaps, stretch{a.last.at, at})
	if len(a.gaps) > maxGaps {
		slices.SortStableFunc(a.gaps, func(x, y stretch) int { return cmp.Compare(y.to-y.from, x.to-x.from) })
		a.gaps = a.gaps[:maxGaps]
	}
}

func (a *Activity) together(b bucket, m moment) bool { return b.low.at/a.width == m.at/a.width }

func (a *Activity) put(b bucket) *bucket {
	if n := len(a.buckets); n > 0 && a.together(a.buckets[n-1], b.low) {
		a.buckets[n-1].merge(b)
	} else {
		a.buckets = append(a.buckets, b)
	}
	return &a.buckets[len(a.buckets)-1]
}

func (b *bucket) merge(later bucket) {
	if later.low.occupied() < b.low.occupied() {
		b.low = later.low
	}
	committed := max(b.high.committed, later.high.committed)
	if later.high.occupied() >= b.high.occupied() {
		b.high = later.high
	}
	b.high.committed = committed
	b.refusals.merge(later.refusals)
	if later.longestPause() > b.longestPause() {
		b.pausedAt = later.pausedAt
	}
	for op, pause := range later.longest {
		b.longest[op] = max(b.longest[op], pause)
	}
}

func (b bucket) longestPause() time.Duration { return slices.Max(b.longest[:]) }

// moments gives the bucket's extremes in order of time.
func (b bucket) moments() []moment {
	switch {
	case b.low == b.high:
		return []moment{b.low}
	case b.high.at < b.low.at:
		return []moment{b.high, b.low}
	}
	return []moment{b.low, b.high}
}
