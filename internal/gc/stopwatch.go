package gc

import "time"

// processStart lets the stopwatch read the monotonic clock alone.
var processStart = time.Now()

// stopwatch gives every moment of a pause to exactly one phase of its event. Nothing but the event
// depends on it.
type stopwatch struct {
	phase *time.Duration
	since time.Duration // from processStart
}

// start counts from an earlier moment, in phase.
func (w *stopwatch) start(at time.Time, phase *time.Duration) {
	w.phase, w.since = phase, at.Sub(processStart)
}

// turnTo counts in phase from now on.
func (w *stopwatch) turnTo(phase *time.Duration) {
	now := time.Since(processStart)
	*w.phase += now - w.since
	w.phase, w.since = phase, now
}

// stop gives the moment at which the last phase ended.
func (w *stopwatch) stop() time.Time {
	w.turnTo(nil)
	return processStart.Add(w.since)
}
