package gc

import "testing"

func TestOpenBuffersKeepTheirClaimsThroughASort(t *testing.T) {
	var h Heap
	for _, lo := range []addr{3000, 1000, 2000} {
		thread := &Thread{Zone: Zone{Start: lo}, bufferEnd: lo + 1000, claim: len(h.claims)}
		h.world.threads = append(h.world.threads, thread)
		h.addClaim(claim{span{Lo: lo, Hi: thread.bufferEnd}, thread})
	}
	h.sortClaims()
	for i, want := range []int{2, 0, 1} {
		if thread := h.world.threads[i]; thread.claim != want || h.claims[want].owner != thread {
			t.Errorf("the buffer at %d has claim %d, and should have %d", thread.Start, thread.claim, want)
		}
	}
}
