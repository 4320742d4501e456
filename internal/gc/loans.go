package gc

// Lend keeps the heap's mapping in place until EndLoan, even past Close, so that a parked thread
// can leave a pinned object's bytes with a system call.
func (t *Thread) Lend() { t.heap.loans.Add(1) }

// EndLoan ends a Lend.
func (t *Thread) EndLoan() error { return t.heap.releaseMapping() }

// releaseMapping is called by Close and at the end of each loan. The last of them does the work.
func (h *Heap) releaseMapping() error {
	if h.loans.Add(-1) >= 0 {
		return nil
	}
	return h.config.Budget.recycle(h.spaces)
}
