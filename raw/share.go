package raw

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/gc"
)

// SafeHandle gives h in the safe tier's form. The two are one handle: releasing either releases both.
// The safe tier can then write to the fields and the tail of whatever it reaches from h, so share
// nothing that must not change, such as interned objects.
func (t *Thread) SafeHandle(h Handle) tenure.Handle { return tenure.Handle(t.core.Own(h.core)) }

// RawHandle is the reverse of SafeHandle. It fails with tenure.ErrForeignHeap for another heap's handle.
func (t *Thread) RawHandle(h tenure.Handle) (Handle, error) {
	handle, ours := t.core.Disown(gc.OwnedHandle(h))
	if !ours {
		return Handle{}, tenure.ErrForeignHeap
	}
	return Handle{handle}, nil
}
