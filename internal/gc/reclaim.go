package gc

import (
	"cmp"
	"slices"
	"time"

	"github.com/tenure/tenure/stats"
)

const (
	// givingWayTime is how long a budget waits for running heaps to reach a safepoint. One that has not
	// is not waited for again until it has: its thread may well belong to the goroutine that asks.
	givingWayTime = time.Second
	givingWayPoll = 50 * time.Microsecond
)

// reclaim tries to let asker borrow n bytes, and reports whether that changed anything. The asker has
// collected itself, and holds its own world lock. Once heaps have to give way they free an eighth of
// the budget, if they can, so that the next request does not stop them again.
func (b *Budget) reclaim(asker *Heap, n size) bool {
	if b == nil {
		return false
	}
	asker.asking.Store(true)
	defer asker.asking.Store(false)
	account := &asker.spaces.Account
	allows := func(n size) bool { return b.Allowance(stats.Bytes(account.Used)) >= stats.Bytes(n) }
	b.reclaiming.Lock()
	defer b.reclaiming.Unlock()
	if allows(n) {
		return true
	}
	before := b.Committed()
	b.shrinkUntil(func() bool { return allows(n) }, func() bool { return allows(n) && b.Available() >= b.Size()/8 })
	return allows(n) || b.Committed() < before
}

// shrinkUntil empties the pool and compacts idle heaps until there is enough. If there is not, running
// heaps give way until there is plenty: first with their young spaces, and then with all their garbage.
// The caller holds the reclaiming lock.
func (b *Budget) shrinkUntil(enough, plenty func() bool) {
	for !enough() && b.pool.freeOne() {
	}
	heaps := b.members()
	for _, h := range heaps {
		if enough() {
			return
		}
		h.shrinkIfIdle()
	}
	for _, op := range [...]stats.Operation{stats.OpToTenured, stats.OpCompact} {
		if !enough() {
			giveWay(slices.Clone(heaps), op, plenty)
		}
	}
}

// members gives the heaps, the largest first, and of equals the oldest, so that a run is repeatable.
func (b *Budget) members() []*Heap {
	b.mu.Lock()
	defer b.mu.Unlock()
	heaps, committed, arrived := make([]*Heap, 0, len(b.heaps)), map[*Heap]stats.Bytes{}, map[*Heap]arrival{}
	for member, n := range b.heaps {
		if h := member.Value(); h != nil {
			s, _ := h.Stats(stats.WantMemory) // a closed heap holds nothing
			heaps, committed[h], arrived[h] = append(heaps, h), s.Memory.Committed, n
		} else {
			delete(b.heaps, member)
		}
	}
	b.count.Store(int64(len(heaps)))
	slices.SortFunc(heaps, func(x, y *Heap) int {
		return cmp.Or(cmp.Compare(committed[y], committed[x]), cmp.Compare(arrived[x], arrived[y]))
	})
	return heaps
}

// shrinkIfIdle compacts a heap that nobody is using. It waits for nothing.
func (h *Heap) shrinkIfIdle() {
	if !h.world.TryLock() {
		return
	}
	defer h.leave()
	if h.couldGiveWay() && h.stopIdleThreads() {
		h.giveWay(stats.OpCompact)
	}
}

// couldGiveWay is false once a heap has been compacted, until a thread has run. The caller holds its lock.
func (h *Heap) couldGiveWay() bool { return !h.world.closed && !h.policy.rested }

// giveWay collects a stopped heap, and gives back every page that it can.
func (h *Heap) giveWay(op stats.Operation) {
	if op == stats.OpCompact {
		h.policy.rested = true
		for _, t := range h.world.threads {
			t.state.Or(threadRested)
		}
	}
	h.collect(request{op: op, cause: stats.CauseSharedBudget})
	h.spaces.Trim()
}

// giveWay asks the threads of all the heaps to stop at once, so that those which wait for a processor
// get one, and collects each heap that has stopped. It only tries their locks, since the holder of one
// may be waiting for its turn to reclaim.
func giveWay(heaps []*Heap, op stats.Operation, plenty func() bool) {
	var stopping []*Heap
	for start := time.Now(); len(heaps)+len(stopping) > 0 && !plenty(); time.Sleep(givingWayPoll) {
		late := time.Since(start) > givingWayTime
		heaps = slices.DeleteFunc(heaps, func(h *Heap) bool {
			locked := h.world.TryLock()
			if locked {
				stopping = append(stopping, h)
			}
			return locked || late || h.asking.Load()
		})
		stopping = slices.DeleteFunc(stopping, func(h *Heap) bool {
			switch {
			case !h.couldGiveWay() || plenty():
			case h.stopIdleThreads():
				h.giveWay(op)
			case late || h.ignoredAt == h.world.safepoints+1:
				h.ignoredAt = h.world.safepoints + 1
			default:
				return false
			}
			h.leave()
			return true
		})
	}
	for _, h := range stopping {
		h.leave()
	}
}
