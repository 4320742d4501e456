package tenure

import (
	"errors"
	"fmt"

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
	// ErrNotPinned is an Unpin without a Pin, or the use of a Pin after it.
	ErrNotPinned = gc.ErrNotPinned
	// ErrCorrupt is an invariant that the verifier found broken.
	ErrCorrupt = gc.ErrCorrupt
	// ErrCallback is a callback that panicked, or that called its own heap.
	ErrCallback = gc.ErrCallback
	// ErrAlreadySet is a second SetStartupLimits.
	ErrAlreadySet = errors.New("tenure: the startup limits are set already")

	// ErrThreadBusy is a Thread used by two goroutines at once, or entered from its own scope.
	ErrThreadBusy = errors.New("tenure: the thread is in use: each goroutine needs its own, and Scope.Do nests scopes")
	// ErrParked is the use of a scope or its values within Scope.Park.
	ErrParked = errors.New("tenure: the thread is parked")
	// ErrScopeClosed is the use of a Scope or a Value after its scope has ended.
	ErrScopeClosed = errors.New("tenure: the scope has ended: carry a value out with Scope.Eval or Scope.Keep")
	// ErrForeignHeap is a Value, Handle, Pin, Charge or Range used with another heap.
	ErrForeignHeap = errors.New("tenure: it belongs to another heap")
	// ErrForeignThread is a Value used with another thread of its heap.
	ErrForeignThread = errors.New("tenure: the value belongs to another thread: pass it in a Handle")
	// ErrReleased is the use of a Handle, Charge or Range after Release.
	ErrReleased = errors.New("tenure: it has been released")
	// ErrWrongType is an operation that a value's type does not have, or a field that a Type lacks.
	ErrWrongType = errors.New("tenure: wrong type")
	// ErrBadIndex is an index, an offset or a length that is out of range.
	ErrBadIndex = errors.New("tenure: out of range")
	// ErrImmutable is a write to a string.
	ErrImmutable = errors.New("tenure: a string cannot change")
	// ErrNoFrame is a SetLine or a PopFrame without a PushFrame.
	ErrNoFrame = errors.New("tenure: no frame has been pushed")
)

// mistake gives a named error with its particulars.
func mistake(named error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", named, fmt.Sprintf(format, args...))
}

func checkIndex(i, length int) {
	if uint(i) >= uint(length) {
		panic(mistake(ErrBadIndex, "index %d, length %d", i, length))
	}
}
