package gc

import (
	"fmt"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// Budget is memory that several heaps share. A nil Budget is no bound, and uses the process's pool.
type Budget struct {
	size, used atomic.Int64
	pool       pool

	mu    sync.Mutex
	heaps map[weak.Pointer[Heap]]struct{} // weak, so that a dropped heap is still released
}

// NewBudget makes a budget of n bytes.
func NewBudget(n stats.Bytes) (*Budget, error) {
	if n < MinLimit {
		return nil, fmt.Errorf("%w: a budget of %v is below the smallest, %v", ErrBadConfig, n, MinLimit)
	}
	b := &Budget{heaps: map[weak.Pointer[Heap]]struct{}{}}
	b.size.Store(int64(n))
	return b, nil
}

// Size gives the budget's size.
func (b *Budget) Size() stats.Bytes { return stats.Bytes(b.size.Load()) }

// Committed gives what the heaps and the pooled mappings use.
func (b *Budget) Committed() stats.Bytes { return stats.Bytes(b.used.Load()) }

// Available gives what could be borrowed without collecting any heap.
func (b *Budget) Available() stats.Bytes { return b.Size() - b.Committed() + b.pool.size() }

// Borrow takes n bytes, emptying the pool if it must.
func (b *Budget) Borrow(n stats.Bytes, force bool) bool {
	for {
		if used := b.used.Load(); force || used+int64(n) <= b.size.Load() {
			if b.used.CompareAndSwap(used, used+int64(n)) {
				return true
			}
		} else if !b.pool.freeOne() {
			return false
		}
	}
}

// Return gives n bytes back.
func (b *Budget) Return(n stats.Bytes) { b.used.Add(-int64(n)) }

// Resize changes the size. Below what is committed it empties the pool and collects idle heaps; if
// that is not enough it fails and changes nothing.
func (b *Budget) Resize(n stats.Bytes) error {
	if n < MinLimit {
		return fmt.Errorf("%w: a budget of %v is below the smallest, %v", ErrBadConfig, n, MinLimit)
	}
	fits := func() bool { return b.Committed() <= n }
	b.shrinkUntil(nil, fits)
	before := b.size.Swap(int64(n))
	if !fits() {
		b.size.CompareAndSwap(int64(n), before)
		return fmt.Errorf("%w: budget %v, committed %v", ErrBelowLive, n, b.Committed())
	}
	return nil
}

// reclaim tries to make n bytes available to asker, and reports whether it did.
func (b *Budget) reclaim(asker *Heap, n size) bool {
	return b != nil && b.shrinkUntil(asker, func() bool { return b.Size()-b.Committed() >= stats.Bytes(n) })
}

func (b *Budget) shrinkUntil(asker *Heap, enough func() bool) bool {
	for !enough() && b.pool.freeOne() {
	}
	if enough() {
		return true
	}
	for _, h := range b.members() {
		if h != asker && h.shrinkIfIdle() && enough() {
			return true
		}
	}
	return enough()
}

func (b *Budget) members() []*Heap {
	b.mu.Lock()
	defer b.mu.Unlock()
	heaps := make([]*Heap, 0, len(b.heaps))
	for member := range b.heaps {
		if h := member.Value(); h != nil {
			heaps = append(heaps, h)
		} else {
			delete(b.heaps, member)
		}
	}
	return heaps
}

// shrinkIfIdle compacts a heap that nobody is using, unless no thread has run since the last
// time. It waits for nothing, since its caller holds another heap's world lock.
func (h *Heap) shrinkIfIdle() bool {
	if !h.world.TryLock() {
		return false
	}
	defer h.leave()
	if h.world.closed || h.policy.rested || !h.stopIdleThreads() {
		return false
	}
	h.policy.rested = true
	for _, t := range h.world.threads {
		t.state.Or(threadRested)
	}
	h.collect(request{op: stats.OpCompact, cause: stats.CauseSharedBudget})
	return true
}

func (b *Budget) join(h *Heap) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.heaps[weak.Make(h)] = struct{}{}
	}
}

func (b *Budget) leave(h *Heap) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.heaps, weak.Make(h))
	}
}

var processPool pool

func (b *Budget) mappings() *pool {
	if b == nil {
		return &processPool
	}
	return &b.pool
}

// spaces gives empty spaces, from the pool if it has any.
func (b *Budget) spaces(g space.Geometry) (*space.Spaces, error) {
	if s := b.mappings().take(g); s != nil {
		return s, nil
	}
	s, err := space.Reserve(g)
	for err != nil && b.mappings().freeOne() {
		s, err = space.Reserve(g)
	}
	if err == nil && b != nil {
		s.Account.Lender = b
	}
	return s, err
}

// recycle pools or frees the spaces of a closed heap.
func (b *Budget) recycle(s *space.Spaces) error {
	if b.mappings().put(s) {
		return nil
	}
	return s.Free()
}
