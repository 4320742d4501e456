package tenure

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/stats"
)

// Errors, for errors.Is.
var (
	// ErrOutOfMemory matches a *stats.Refusal, which has the figures.
	ErrOutOfMemory = stats.ErrOutOfMemory
	// ErrClosed is the use of a heap or a thread after Close.
	ErrClosed = gc.ErrClosed
	// ErrStalled names a thread that neither polled nor parked within Config.StallTime.
	ErrStalled = gc.ErrStalled
	// ErrBadConfig is a Config or a size that is out of range.
	ErrBadConfig = gc.ErrBadConfig
	// ErrAboveCeiling is a limit above the heap's ceiling.
	ErrAboveCeiling = gc.ErrAboveCeiling
	// ErrBelowLive is a limit or a budget below what is in use.
	ErrBelowLive = gc.ErrBelowLive
	// ErrNotPinned is an Unpin without a Pin.
	ErrNotPinned = gc.ErrNotPinned
	// ErrCorrupt is an invariant that the verifier found broken.
	ErrCorrupt = gc.ErrCorrupt
)
