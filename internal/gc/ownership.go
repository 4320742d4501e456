package gc

// threadOwned is the bit of a thread's state that is a lock for its runtime. The collector ignores it.
// Sharing the word lets one atomic operation both take the lock and unpark.
const threadOwned = 1 << 31

// TryLock takes the lock, or reports that it is taken.
func (t *Thread) TryLock() bool { return t.state.Or(threadOwned)&threadOwned == 0 }

// Unlock gives the lock back.
func (t *Thread) Unlock() { t.state.And(^uint32(threadOwned)) }

// TryLockAndUnpark does both or, if either would fail or wait, neither. May collect.
func (t *Thread) TryLockAndUnpark() bool { return t.state.CompareAndSwap(threadParked, threadOwned) }

// ParkAndUnlock does both.
func (t *Thread) ParkAndUnlock() {
	if t.state.Add(threadParked+threadOwned)&threadStop != 0 { // the top bit carries out
		t.signalParked()
	}
}
