//go:build !purego

package gc

func (*Thread) fenceStores() { storeBarrier() }

// storeBarrier is DMB ISHST.
func storeBarrier()
