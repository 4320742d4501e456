package tenure

import (
	"runtime"
	"sync/atomic"
)

// Each call holds its thread from start to end. That protects all the thread's fields, and is what makes
// sharing one a named mistake instead of a corrupt heap.
//
// Between calls every reference that a safe thread has is among its roots, so a collection could run.
// A thread from NewThread keeps it waiting all the same, until a call that may collect. A borrowed
// one parks as it is released: its goroutine may be in a nested Heap.Do, and nothing could tell.

// tryHold takes the thread, until release, unless it is in another call.
func (t *Thread) tryHold() error {
	if t.holdAtOnce() {
		return nil
	}
	return t.holdAfterCollection()
}

func (t *Thread) holdAtOnce() bool {
	if t.borrowed {
		return t.core.TryLockAndUnpark()
	}
	return t.held.tryLock()
}

// holdAfterCollection follows a holdAtOnce that failed, which for a borrowed thread may only mean that it
// was asked to stop. If the heap has been closed, it leaves the thread parked and halted.
func (t *Thread) holdAfterCollection() error {
	if !t.borrowed {
		return ErrThreadBusy
	}
	if err := t.core.Heap().RefuseCallback(); err != nil {
		return err
	}
	if !t.core.TryLock() {
		return ErrThreadBusy
	}
	if err := t.core.Unpark(); err != nil {
		t.halted = err
	}
	return nil
}

// holdAnyway takes the thread for a clean-up, which cannot be refused.
func (t *Thread) holdAnyway() {
	for t.tryHold() != nil {
		runtime.Gosched()
	}
}

func (t *Thread) release() {
	if t.borrowed {
		t.releaseBorrowed()
	} else {
		t.held.unlock()
	}
}

func (t *Thread) releaseBorrowed() {
	if t.core.IsParked() {
		t.core.Unlock()
	} else {
		t.core.ParkAndUnlock()
	}
}

// callLock is a lock that nobody waits for.
type callLock uint32

func (l *callLock) tryLock() bool { return atomic.CompareAndSwapUint32((*uint32)(l), 0, 1) }
