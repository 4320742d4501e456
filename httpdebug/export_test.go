package httpdebug

// IsSampling reports whether a request is waiting for a CPU profile.
func IsSampling(h *Handler) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.samplings) > 0
}
