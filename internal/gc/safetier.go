package gc

import "sync/atomic"

// safeTier is what a heap carries for package tenure. Every thread reads it in every scope, and it is
// seldom written, so it has a cache line to itself.
type safeTier struct {
	_            [64]byte
	idleThreads  atomic.Value
	handleWrites atomic.Uint64 // since the heap was shared
	_            [64]byte
}

// IdleThreads is where package tenure keeps the threads that it lends. The heap only carries it.
func (h *Heap) IdleThreads() *atomic.Value { return &h.safeTier.idleThreads }

// HandleCache lets one thread read a few handles again and again without the table lock, whose cache
// line would otherwise pass between the processors at each read.
type HandleCache [8]struct {
	handle Handle
	value  value
	// The value is good until a collection, or a write to any handle.
	epoch, writes uint64
}

// outdateHandleCaches goes with each write to a handle in use, under the table lock.
func (h *Heap) outdateHandleCaches() {
	if h.shared {
		h.safeTier.handleWrites.Add(1)
	}
}

// LoadCachedHandle is LoadHandle through a cache, which only t may use.
func (t *Thread) LoadCachedHandle(cache *HandleCache, handle Handle) (v value, ok bool) {
	if !t.heap.shared || handle == (Handle{}) {
		return t.LoadHandle(handle)
	}
	c, writes := &cache[handle.index%uint32(len(cache))], t.heap.safeTier.handleWrites.Load()
	if c.handle == handle && c.epoch == t.Epoch && c.writes == writes {
		return c.value, true
	}
	if v, ok = t.LoadHandle(handle); ok {
		c.handle, c.value, c.epoch, c.writes = handle, v, t.Epoch, writes
	}
	return v, ok
}
