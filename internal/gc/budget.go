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

	reclaiming sync.Mutex // one asker at a time makes the others give way

	count   atomic.Int64 // of heaps
	mu      sync.Mutex
	heaps   map[weak.Pointer[Heap]]arrival // weak, so that a dropped heap is still released
	arrived arrival
}

// arrival numbers the heaps of a budget in the order in which they joined it.
type arrival uint64

// NewBudget makes a budget of n bytes.
func NewBudget(n stats.Bytes) (*Budget, error) {
	if n < MinLimit {
		return nil, fmt.Errorf("%w: a budget of %v is below the smallest, %v", ErrBadConfig, n, MinLimit)
	}
	b := &Budget{heaps: map[weak.Pointer[Heap]]arrival{}}
	b.size.Store(int64(n))
	return b, nil
}

// Size gives the budget's size.
func (b *Budget) Size() stats.Bytes { return stats.Bytes(b.size.Load()) }

// Committed gives what the heaps and the pooled mappings use.
func (b *Budget) Committed() stats.Bytes { return stats.Bytes(b.used.Load()) }

// Available gives what could be borrowed without collecting any heap.
func (b *Budget) Available() stats.Bytes { return b.Size() - b.Committed() + b.pool.size() }

// share gives what each heap is entitled to, with one more yet to come.
func (b *Budget) share() stats.Bytes { return b.Size() / stats.Bytes(b.count.Load()+1) }

// Allowance gives what a heap that holds so much could borrow without collecting any. The last twentieth
// of the budget is for heaps within their share, so that the refusal falls on one that is not.
func (b *Budget) Allowance(held stats.Bytes) stats.Bytes {
	available := b.Available()
	return max(min(available, b.share()-held), available-b.Size()/20, 0)
}

// youngRoom gives the room that a heap with so much old data should size its young spaces by: what is
// left of its share, or a part of what nobody uses.
func (b *Budget) youngRoom(old size) size {
	if b == nil {
		return ^size(0)
	}
	return max(less(size(b.share()), old), size(max(b.Available()-b.Size()/4, 0))/2)
}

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

// Resize changes the size. Below what is committed it empties the pool and collects the heaps; if
// that is not enough it fails and changes nothing.
func (b *Budget) Resize(n stats.Bytes) error {
	if n < MinLimit {
		return fmt.Errorf("%w: a budget of %v is below the smallest, %v", ErrBadConfig, n, MinLimit)
	}
	fits := func() bool { return b.Committed() <= n }
	b.reclaiming.Lock()
	defer b.reclaiming.Unlock()
	b.shrinkUntil(fits, fits)
	before := b.size.Swap(int64(n))
	if !fits() {
		b.size.CompareAndSwap(int64(n), before)
		return fmt.Errorf("%w: budget %v, committed %v", ErrBelowLive, n, b.Committed())
	}
	return nil
}

func (b *Budget) join(h *Heap) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.arrived++
		b.heaps[weak.Make(h)] = b.arrived
		b.count.Store(int64(len(b.heaps)))
	}
}

func (b *Budget) leave(h *Heap) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.heaps, weak.Make(h))
		b.count.Store(int64(len(b.heaps)))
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
