package tenure

import "runtime"

// Each call holds its thread from start to end. That protects all the thread's fields, and is what makes
// sharing one a named mistake instead of a corrupt heap.
//
// Between calls every reference that a safe thread has is among its roots, so a collection could run.
// A thread from NewThread keeps it waiting all the same, until a call that may collect. A borrowed
// one parks as it is released: its goroutine may be in a nested Heap.Do, and nothing could tell.

// tryHold takes the thread, until release, unless it is in another call.
func (t *Thread) tryHold() error {
	switch {
	case !t.borrowed:
		if t.held.CompareAndSwap(false, true) {
			return nil
		}
		return ErrThreadBusy
	case t.core.TryLockAndUnpark():
		return nil
	}
	return t.holdAfterCollection()
}

// holdAfterCollection is tryHold for a borrowed thread that may have been asked to stop. If the heap
// has been closed, it leaves the thread parked and halted.
func (t *Thread) holdAfterCollection() error {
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
	switch {
	case !t.borrowed:
		t.held.Store(false)
	case t.core.IsParked():
		t.core.Unlock()
	default:
		t.core.ParkAndUnlock()
	}
}
