package gc

import (
	"fmt"

	"github.com/tenure/tenure/internal/osmem"
	"github.com/tenure/tenure/internal/space"
	"github.com/tenure/tenure/stats"
)

// reserveFor gives the part of a limit that is opened only after a refusal, for the error path.
// Any reserve costs a page, which a limit of under sixteen cannot spare.
func reserveFor(limit size) size {
	if limit < 16*size(osmem.PageSize) {
		return 0
	}
	return min(limit/32, 256<<10)
}

func (h *Heap) setLimit(limit size) {
	h.spaces.Account.Limit, h.spaces.Account.Reserve = limit, reserveFor(limit)
}

// collectForNursery empties the nursery for a request of n bytes. t holds the world lock.
func (t *Thread) collectForNursery(n size) error {
	h := t.heap
	h.wantNursery(2 * h.policy.nurseryWanted)
	op, cause := h.chooseOperation()
	t.stopOthers()
	if r := (request{op: op, cause: cause, byPolicy: true, pending: n}); op != stats.OpFull {
		h.collect(r)
	} else if err := t.collectInterruptibly(r); err != nil {
		return err
	}
	if h.kit.copier.stranded || op == stats.OpFull && h.isExhausted(h.oldSize()+n) {
		return t.lastResort(n, func() bool { return true })
	}
	return nil
}

// growOld calls take, which adds about n bytes to the old generation, and collects as needed to
// make it succeed. t holds the world lock.
func (t *Thread) growOld(n size, take func() bool) error {
	h := t.heap
	if n > h.spaces.Account.Limit {
		return t.lastResort(n, take)
	}
	if !h.policy.paused && h.isSmall() && h.oldSize()+n > h.policy.oldBudget {
		t.stopOthers()
		h.collect(request{op: stats.OpFull, cause: stats.CauseOldBudget, byPolicy: true, pending: n})
		if h.isExhausted(h.oldSize() + n) {
			return t.lastResort(n, take)
		}
	} else if err := t.pace(n, n); err != nil {
		return err
	}
	h.aged += n
	if !take() && (!h.spaces.MakeRoom(h.withTables(n)+space.ReleaseStep) || !take()) {
		if h.spaces.Trim(); !take() {
			return t.lastResort(n, take)
		}
	}
	if n >= size(MinNursery) {
		h.sizeYoungSpaces()
	}
	return nil
}

// roomFor gives the room that a request of n bytes must find. Without a margin the next collection would
// come at once, and free as little.
func (h *Heap) roomFor(n size) size {
	if h.isMarginWaived {
		return n
	}
	capacity, _ := h.spaces.Account.Capacity()
	return h.withTables(n) + capacity/20 + h.spaces.Account.Reserve
}

// maxWaivers bounds the requests that may go into the margin, since each costs whole-heap collections.
const maxWaivers = 32

// WaiveMargin says whether t's next requests may use all of the limit.
func (t *Thread) WaiveMargin(on bool) {
	if t.waivers = 0; on {
		t.waivers = maxWaivers
	}
}

// withTables adds to n bytes the side tables that they need.
func (h *Heap) withTables(n size) size {
	if n > h.spaces.Geometry.LargeThreshold() {
		return n + n/128
	}
	return n + n/24
}

// fits reports whether a request of n bytes finds room as the heap is, and whether it would with no waste.
func (h *Heap) fits(n size) (now, ifCompacted bool) {
	capacity, _ := h.spaces.Account.Capacity()
	needed, waste := h.spaces.Account.Used+less(h.roomFor(n), h.spaces.Tenured.LastPageRoom()), h.waste()
	return needed <= capacity, needed <= capacity+waste+h.spaces.Tenured.Gaps()/24
}

// maxReclaims bounds how often one request makes room in a budget, which other heaps may take first.
const maxReclaims = 32

// maxGraces is how many requests in a row may go into the margin and the reserve while further finalizers
// wait. Those will free room, but the one that is running may need some first.
const maxGraces = 8

// lastResort collects the whole heap, compacts it if that would help, asks the shared budget and then the
// host for room, and otherwise refuses.
func (t *Thread) lastResort(n size, take func() bool) error {
	h, account := t.heap, &t.heap.spaces.Account
	t.stopOthers()
	collected, compacted, packed, reclaims := false, false, false, 0
	defer func() { h.isMarginWaived = false }()
	for {
		if !collected && n <= account.Limit && t.canInterrupt() {
			if err := t.collectInterruptibly(request{op: stats.OpFull, cause: stats.CauseLimit, byPolicy: true, pending: n}); err != nil {
				return err
			}
			collected = true
		}
		if h.isMarginWaived {
			account.Reserve = 0
		}
		now, ifCompacted := h.fits(n)
		if !compacted && n <= account.Limit && (!collected || !now && ifCompacted || h.kit.copier.stranded) {
			collected, compacted = true, true
			h.collect(request{op: stats.OpCompact, cause: stats.CauseLimit, pending: n})
			continue
		}
		capacity, bound := account.Capacity()
		if now {
			if take() {
				t.graces = 0
				h.resume(capacity)
				return nil
			}
			if bound = account.Struck; bound == stats.BoundLimit && !packed { // it fits, but no gap does
				packed = true
				h.collect(request{op: stats.OpCompact, cause: stats.CauseLimit, pending: n, packsLargeFor: t})
				continue
			}
		} else if account.Used+h.roomFor(n) > account.Limit {
			bound = stats.BoundLimit // no budget would be enough
		}
		if reclaims++; bound == stats.BoundBudget && reclaims <= maxReclaims && h.config.Budget.reclaim(h, h.roomFor(n)+h.roomFor(0)) {
			continue
		}
		if t.isFinalizing && t.graces < maxGraces && h.takeWithoutMargin(n, take) {
			t.graces++
			h.resume(capacity)
			return nil
		}
		if t.waivers > 0 && !h.isMarginWaived {
			t.waivers, h.isMarginWaived = t.waivers-1, true
			continue
		}
		h.isMarginWaived = false
		if t.DefersRefusals && n <= account.Limit && h.kit.finalizers.due() {
			t.isFinalizing, t.graces = true, 0
			return ErrFinalizersDue
		}
		if refusal := h.refusal(n, bound); !h.askHost(refusal) {
			return t.refuse(refusal)
		}
	}
}

// takeWithoutMargin calls take with the reserve open, if the request could fit at all.
func (h *Heap) takeWithoutMargin(n size, take func() bool) bool {
	account := &h.spaces.Account
	if capacity, _ := account.Capacity(); account.Used+less(h.withTables(n), h.spaces.Tenured.LastPageRoom()) > capacity {
		return false
	}
	account.Reserve = 0
	return take()
}

// resume follows a last resort that has found room.
func (h *Heap) resume(capacity size) {
	h.policy.oldBudget = max(h.policy.oldBudget, h.budgetFor(h.oldSize()), h.oldSize()+capacity/32)
	h.sizeYoungSpaces()
}

// setAsideWorkSpace fits the mark stack to the limit, unless a cycle is using it.
func (h *Heap) setAsideWorkSpace() {
	if h.cycle.step != marking {
		h.spaces.SetAsideWorkSpace()
	}
}

// askHost reports whether the host's callback raised the limit.
func (h *Heap) askHost(refusal *stats.Refusal) bool {
	if h.config.NearLimit == nil || refusal.Bound != stats.BoundLimit {
		return false
	}
	var limit stats.Bytes
	h.callOut("NearLimit", func() { limit = min(h.config.NearLimit(*refusal), h.config.Ceiling) })
	if limit <= refusal.Limit {
		return false
	}
	h.setLimit(size(limit))
	h.setAsideWorkSpace()
	return true
}

func (h *Heap) refusal(n size, bound stats.Bound) *stats.Refusal {
	r := &stats.Refusal{Bound: bound, Requested: stats.Bytes(n), Live: h.liveSize(), Limit: stats.Bytes(h.spaces.Account.Limit)}
	if bound == stats.BoundBudget {
		r.Limit = h.config.Budget.Size()
	}
	return r
}

func (h *Heap) liveSize() stats.Bytes {
	return h.room().Occupied() + stats.Bytes(h.charged+h.spaces.Large.VectorsPages)
}

// refuse opens the reserve and reports a refusal. The other threads are stopped.
func (t *Thread) refuse(refusal *stats.Refusal) error {
	h := t.heap
	h.counts.Refusals++
	h.lastRefusal = refusal
	h.spaces.Account.Reserve = 0
	for _, watch := range h.onRefusal {
		watch(t, *refusal, h.room())
	}
	if h.observer != nil {
		h.observer.Refused(t, refusal)
	}
	return refusal
}

// Refuse gives the error for a request of n bytes that no heap could meet. May collect.
func (t *Thread) Refuse(n size) error {
	return t.exclusively(func() error { return t.refuse(t.heap.refusal(n, stats.BoundLimit)) })
}

// Charge counts n bytes of Go memory against the limit, until Uncharge. May collect.
func (t *Thread) Charge(n size) error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	h := t.heap
	defer h.leave()
	return t.growOld(n, func() bool {
		ok := h.spaces.Account.Take(n)
		if ok {
			h.charged += n
		}
		return ok
	})
}

// Uncharge takes back a charge. May collect.
func (t *Thread) Uncharge(n size) error {
	if err := t.lockWorld(); err != nil {
		return err
	}
	defer t.heap.leave()
	t.heap.uncharge(n)
	return nil
}

func (h *Heap) uncharge(n size) {
	n = min(n, h.charged)
	h.charged -= n
	h.spaces.Account.Give(n)
}

// SetLimit changes the limit, for a caller that is not a running thread.
func (h *Heap) SetLimit(limit stats.Bytes) error {
	return h.exclusively(func() error { return h.changeLimit(limit) })
}

// SetLimit changes the limit. May collect.
func (t *Thread) SetLimit(limit stats.Bytes) error {
	return t.exclusively(func() error { return t.heap.changeLimit(limit) })
}

func (h *Heap) changeLimit(limit stats.Bytes) error {
	if limit > h.config.Ceiling {
		return aboveCeiling(limit, h.config.Ceiling)
	}
	account := &h.spaces.Account
	before := account.Limit
	if limit < stats.Bytes(before) {
		h.collect(request{op: stats.OpCompact, cause: stats.CauseLimit})
	}
	h.setLimit(size(max(limit, 0)))
	h.setAsideWorkSpace()
	if needed := max(stats.Bytes(account.Used+account.Reserve), MinLimit); limit < stats.Bytes(before) && limit < needed {
		h.setLimit(before)
		h.setAsideWorkSpace()
		return fmt.Errorf("%w: limit %v, live %v, which needs %v with its tables", ErrBelowLive, limit, h.liveSize(), needed)
	}
	h.policy.oldBudget = h.budgetFor(max(h.policy.oldLive, h.oldSize()/2))
	h.sizeYoungSpaces()
	return nil
}
