package gc

import "runtime"

// Publish orders t's stores so far before its later ones, on processors that would not. A reader
// needs no fence: the address of what it loads depends on the reference that it has loaded.
func (t *Thread) Publish() {
	if runtime.GOARCH != "amd64" && t.heap.shared {
		t.fenceStores()
	}
}
