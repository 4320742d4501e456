package gc

// await takes the world lock after a try has failed. It spins only while no thread sleeps on it: a mutex
// with a long queue is handed from sleeper to sleeper, so each of thousands would spin in vain, and for
// long enough to keep that queue up.
func (w *world) await() {
	locked := false
	spinUntil(func() bool {
		locked = w.TryLock()
		return locked || w.sleepers.Load() > 0
	})
	if !locked {
		w.sleepers.Add(1)
		w.Lock()
		w.sleepers.Add(-1)
	}
}
