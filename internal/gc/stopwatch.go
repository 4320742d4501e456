package gc

import "time"

// stopwatch gives every moment of a pause to exactly one phase of its event. Nothing but the event
// depends on it.
type stopwatch struct {
	phase *time.Duration
	since time.Duration // a reading of fineClock

	began   time.Time
	atBegan time.Duration // what fineClock read then
}

// start counts from an earlier moment, in phase.
func (w *stopwatch) start(at time.Time, phase *time.Duration) {
	w.phase, w.since = phase, fineClockAt(at)
	w.began, w.atBegan = at, w.since
}

// turnTo counts in phase from now on.
func (w *stopwatch) turnTo(phase *time.Duration) {
	if phase == w.phase {
		return
	}
	now := fineClock()
	*w.phase += now - w.since
	w.phase, w.since = phase, now
}

// stop gives the moment at which the last phase ended.
func (w *stopwatch) stop() time.Time {
	w.turnTo(nil)
	return w.began.Add(w.since - w.atBegan)
}
