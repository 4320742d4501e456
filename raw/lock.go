package raw

// TryLock takes the thread's lock, or reports that it is taken. Any goroutine may call it. The lock
// means nothing to the heap: it is for a runtime that must notice two goroutines using one thread.
func (t *Thread) TryLock() bool { return t.core.TryLock() }

// Unlock gives the lock back.
func (t *Thread) Unlock() { t.core.Unlock() }

// TryLockAndUnpark is TryLock and Unpark in one atomic operation. If either might fail or wait, it
// does neither and reports false. May collect.
func (t *Thread) TryLockAndUnpark() bool { return t.core.TryLockAndUnpark() }

// ParkAndUnlock is Park and Unlock in one atomic operation.
func (t *Thread) ParkAndUnlock() { t.core.ParkAndUnlock() }
