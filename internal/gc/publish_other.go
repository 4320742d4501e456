//go:build !arm64 || purego

package gc

// fenceStores needs both operations. On ARMv8.0 the addition ends in a store-release, which holds
// back no later store. A load-acquire cannot pass that release, and nothing later can pass the load.
func (t *Thread) fenceStores() {
	t.state.Add(0)
	t.state.Load()
}
