package gc

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tenure/tenure/internal/object"
)

// claim is a run of the nursery: adjacent objects from Lo, then zeroes.
type claim struct {
	span
	owner *Thread
}

func (h *Heap) addClaim(c claim) {
	if n := len(h.claims); n > 0 && c.Lo < h.claims[n-1].Lo {
		h.shuffled = true
	}
	h.claims = append(h.claims, c)
}

// sortClaims puts the claims in order of address. The threads are stopped.
func (h *Heap) sortClaims() {
	if !h.shuffled {
		return
	}
	h.shuffled = false
	slices.SortFunc(h.claims, func(a, b claim) int { return cmp.Compare(a.Lo, b.Lo) })
	for _, t := range h.world.threads {
		if t.bufferEnd != 0 {
			t.claim = h.claimAbove(t.Start)
		}
	}
}

// claimAbove gives the index of the first of the sorted claims that ends above a.
func (h *Heap) claimAbove(a addr) int {
	return sort.Search(len(h.claims), func(i int) bool { return h.claims[i].Hi > a })
}

// assignLanes ends a collection by sharing the nursery among the threads that have allocated since the
// one before. A lane is wide enough for two of any young object.
func (h *Heap) assignLanes() {
	busy := 0
	for _, t := range h.world.threads {
		if t.retired > t.atCollection {
			t.lane = busy
			busy++
		} else {
			t.nextBuffer = min(t.nextBuffer, fullBuffer)
		}
	}
	nursery := &h.spaces.Nursery
	nursery.Split(busy, 2*h.spaces.Geometry.LargeThreshold())
	h.sharedBuffer = 0
	if busy > 1 { // the buffers that a collection cuts short waste a sixteenth of the nursery at most
		h.sharedBuffer = min(object.AlignDown(nursery.Size/size(16*busy), firstBuffer), widestBuffer)
	}
	for _, t := range h.world.threads {
		t.nextBuffer = min(t.nextBuffer, h.largestBuffer())
	}
}

func (h *Heap) largestBuffer() size { return max(fullBuffer, h.sharedBuffer) }
