package gc

import (
	"github.com/tenure/tenure/stats"
)

const (
	// smallHeap is the old generation that a whole-heap collection goes through in about a slice.
	smallHeap = 4 << 20
	// firstDensity is the work for each byte of the old generation, until a cycle has measured it.
	firstDensity = 0.5
	// briskPace is the allocation that pays for a slice of a cycle that is behind.
	briskPace = 128 << 10
)

// pacer spreads the work of a cycle over what is allocated meanwhile.
type pacer struct {
	density        float64
	expected, done work

	// As they were when the cycle began.
	oldSize, aged, allocated, openRoom size
	// runway is how much the old generation may take in before the cycle should have swept.
	runway size

	wait size // the bytes to be allocated before the next look at what is owed
}

func (p *pacer) begin(h *Heap) {
	if p.density == 0 {
		p.density = firstDensity
	}
	p.oldSize, p.aged, p.allocated, p.openRoom = h.oldSize(), h.aged, h.allocated, h.openRoom()
	p.expected, p.done = work(p.density*float64(p.oldSize))+work(len(h.cycle.windows.list))*windowWork+sliceWork, 0
	p.runway = max(less(h.policy.oldBudget, p.oldSize), h.policy.runway()/2, size(MinNursery))
}

// end learns from a cycle that went at the threads' pace. How a team shares its work is not repeatable.
func (p *pacer) end(h *Heap) {
	if h.kit.event.Operation == stats.OpSlice {
		p.density = max(float64(p.done-work(len(h.cycle.windows.list))*windowWork)/float64(p.oldSize+1), p.density/2)
	}
}

// owed gives the work that the cycle is behind by, once the old generation has taken n more bytes.
// The cycle should be over when the runway is used up; or when the program has allocated as much as
// the heap holds, if little of that lasts; and surely before the open room is gone.
func (p *pacer) owed(h *Heap, n size) work {
	progress := max(float64(h.aged+n-p.aged)/float64(p.runway), float64(h.allocated-p.allocated)/float64(2*p.oldSize+1))
	if left := less(h.openRoom(), n); left < p.openRoom {
		progress = max(progress, float64(p.openRoom-left)/float64(left+p.openRoom/64+1))
	}
	return work(progress*float64(max(p.expected, p.done+p.done/8))) - p.done
}

// space sets how much may be allocated before the next slice, so that what is owed is paid in even
// steps before the nursery is full again.
func (p *pacer) space(h *Heap) {
	slices := work(8)
	if h.cycle.step != idle {
		slices = max(slices, p.owed(h, 0)/h.sliceSize()+2)
	}
	p.wait = max(h.spaces.Nursery.Size, size(MinNursery)) / size(slices) // a heap that is short of room has no nursery
	if h.cycle.step != idle && p.mayLag(h) {
		p.wait = max(p.wait, min(briskPace, h.spaces.Nursery.Size/4))
	}
	if h.mustOutrunRevivals() {
		p.wait = 0
	}
}

// mayLag reports whether the cycle had better end late than crowd its slices, which the program would
// feel as one long pause. It may overrun by a quarter, while the limit is far away.
func (p *pacer) mayLag(h *Heap) bool {
	return h.aged-p.aged < p.runway+p.runway/4 && h.openRoom() > p.openRoom-p.openRoom/4
}

// sliceSize gives the work of a slice. Under stress it is so little that a small heap takes many.
func (h *Heap) sliceSize() work {
	if h.config.StressEvery > 0 {
		return min(work(h.oldSize()/32)+50, sliceWork)
	}
	return sliceWork
}

// pace does the slices that are due before t allocates n bytes, of which old go to the old generation.
// A request pays with one slice, or if it is large, in proportion. t holds the world lock.
func (t *Thread) pace(n, old size) error {
	h, p := t.heap, &t.heap.pacer
	p.wait = less(p.wait, old)
	if p.wait > 0 || h.policy.paused {
		return nil
	}
	defer p.space(h)
	for h.mustOutrunRevivals() {
		if err := t.slice(h.cycle.cause, n); err != nil || t.isInterrupted() {
			return err
		}
	}
	if h.isNurseryOverdue() {
		return t.collectForNursery(n)
	}
	if h.cycle.step == idle {
		cause, due := h.isCycleDue(old)
		if !due {
			return nil
		}
		if h.slidesInsteadOfWindows(cause) {
			t.stopOthers()
			h.collect(request{op: stats.OpCompact, cause: cause, pending: old})
			return t.checkRoom(h.kit.copier.stranded, n)
		}
		if err := t.slice(cause, n); err != nil {
			return err
		}
	}
	for paid := size(0); paid <= old && h.cycle.step != idle && p.owed(h, old) >= h.sliceSize()/2; paid += h.bytesPerSlice() {
		if err := t.slice(h.cycle.cause, n); err != nil || t.isInterrupted() {
			return err
		}
	}
	return nil
}

func (t *Thread) isInterrupted() bool { return t.interrupted != nil && t.interrupted() }

// bytesPerSlice gives how much of one request pays for a slice: about what takes as long to fill, unless
// the cycle is falling behind.
func (h *Heap) bytesPerSlice() size {
	if p := &h.pacer; h.aged-p.aged > p.runway || h.openRoom() < p.openRoom/2 {
		return briskPace
	}
	return 4 << 20
}

// slice pauses the threads for one, on behalf of a request of n bytes. t holds the world lock.
func (t *Thread) slice(cause stats.Cause, n size) error {
	h := t.heap
	t.stopOthers()
	return t.checkRoom(h.collect(request{op: stats.OpSlice, cause: cause, byPolicy: true}), n)
}

// checkRoom follows a pause, and takes the last resort if that found the heap full.
func (t *Thread) checkRoom(stranded bool, n size) error {
	if h := t.heap; stranded || h.cycle.step == idle && h.isExhausted(h.policy.oldLive) {
		return t.lastResort(n, func() bool { return true })
	}
	return nil
}
