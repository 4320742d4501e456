package gc

import (
	"errors"
	"fmt"

	"github.com/tenure/tenure/stats"
)

// The errors that callers test for.
var (
	ErrClosed        = errors.New("tenure: the heap or the thread is closed")
	ErrStalled       = errors.New("tenure: a thread has not reached a safepoint")
	ErrAboveCeiling  = errors.New("tenure: the limit is above the heap's ceiling")
	ErrBelowLive     = errors.New("tenure: the limit is below the live size")
	ErrBadConfig     = errors.New("tenure: bad configuration")
	ErrNotPinned     = errors.New("tenure: the object is not pinned")
	ErrInterrupted   = errors.New("tenure: a collection was interrupted")
	ErrFinalizersDue = errors.New("tenure: finalizers must run before there can be room")
	ErrCorrupt       = errors.New("tenure: broken invariant")
)

func aboveCeiling(limit, ceiling stats.Bytes) error {
	return fmt.Errorf("%w: limit %v, ceiling %v", ErrAboveCeiling, limit, ceiling)
}
