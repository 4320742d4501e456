package gc

import "github.com/tenure/tenure/stats"

// stressRound is weighted to young collections, which find missing barriers. Its length is prime,
// so that it does not fall into step with a guest's loop.
var stressRound = [...]stats.Operation{
	stats.OpNursery, stats.OpNursery, stats.OpAging, stats.OpNursery, stats.OpToTenured, stats.OpNursery,
	stats.OpFull, stats.OpNursery, stats.OpAging, stats.OpCompact, stats.OpSlice, stats.OpAging, stats.OpGrow,
}

var stressWithinCycle = [...]stats.Operation{
	stats.OpSlice, stats.OpNursery, stats.OpSlice, stats.OpSlice, stats.OpAging, stats.OpSlice, stats.OpSlice,
}

// FailAllocation makes t's nth allocation from now fail as if at the limit. Zero cancels that.
func (t *Thread) FailAllocation(n int) {
	t.untilFault = n
	t.setZoneEnd()
}

// stress counts an allocation of n bytes, and collects or fails if its turn has come.
func (t *Thread) stress(n size) error {
	if t.untilFault > 0 {
		if t.untilFault--; t.untilFault == 0 {
			return t.Refuse(n)
		}
	}
	if t.untilStress == 0 {
		return nil
	}
	if t.untilStress--; t.untilStress > 0 {
		return nil
	}
	h := t.heap
	t.untilStress = h.config.StressEvery
	return t.exclusively(func() error {
		if !h.policy.paused {
			op := h.nextStress()
			h.collect(request{op: op, cause: stats.CauseStress, byPolicy: op == stats.OpSlice})
		}
		return nil
	})
}

// nextStress goes round stressRound, but lets a cycle finish, in slices between young collections.
func (h *Heap) nextStress() stats.Operation {
	if h.cycle.step != idle {
		h.stressedCycles++
		return stressWithinCycle[h.stressedCycles%len(stressWithinCycle)]
	}
	h.stressed++
	return stressRound[h.stressed%len(stressRound)]
}

// checkIfAsked panics if the configuration asks for verification and it fails: after that, nothing
// in the heap can be trusted.
func (h *Heap) checkIfAsked() {
	if h.config.Verify {
		if err := h.verify(); err != nil {
			panic(err)
		}
	}
}
