//go:build !windows

package gc

import "time"

var processStart = time.Now()

// fineClock reads the monotonic clock alone.
func fineClock() time.Duration { return time.Since(processStart) }

// fineClockAt gives what fineClock read at a recent moment.
func fineClockAt(moment time.Time) time.Duration { return moment.Sub(processStart) }
