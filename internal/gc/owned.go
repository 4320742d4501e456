package gc

// OwnedHandle is a Handle that knows its heap. It exports no field, because tenure.Handle is
// defined as this type.
type OwnedHandle struct {
	heap   *Heap
	handle Handle
}

// Own ties a handle to t's heap.
func (t *Thread) Own(handle Handle) OwnedHandle { return OwnedHandle{t.heap, handle} }

// Disown gives the bare handle, unless it is another heap's. The zero OwnedHandle is a released one.
func (t *Thread) Disown(owned OwnedHandle) (Handle, bool) {
	return owned.handle, owned.heap == t.heap || owned.heap == nil
}
