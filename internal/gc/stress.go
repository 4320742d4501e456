package gc

import "github.com/tenure/tenure/stats"

// stressCycle is weighted to young collections, which find missing barriers. Its length is prime,
// so that it does not fall into step with a guest's loop.
var stressCycle = [...]stats.Operation{
	stats.OpNursery, stats.OpNursery, stats.OpAging, stats.OpNursery, stats.OpToTenured, stats.OpNursery,
	stats.OpFull, stats.OpNursery, stats.OpAging, stats.OpCompact, stats.OpNursery, stats.OpAging, stats.OpGrow,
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
			h.stressed++
			h.collect(request{op: stressCycle[h.stressed%len(stressCycle)], cause: stats.CauseStress})
		}
		return nil
	})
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
