package vm

import (
	"unsafe"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// workspace is the memory of one load. It lends pinned objects, which count against the limit for exactly as
// long as they take room. Only the first slab is Go's, and is reused, so that a small chunk allocates none.
type workspace struct {
	meter
	first  *slab // all zeroes until it is lent
	lent   int   // slabs
	pinned map[Value]struct{}
}

type slab [bytecode.SlabSize / word]uint64

func (w *workspace) Slab() []byte {
	if w.lent++; w.lent > 1 {
		return w.Extend(nil, bytecode.SlabSize)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(w.first)), bytecode.SlabSize)
}

// May collect.
func (w *workspace) Extend(block *byte, n int) []byte {
	var obj Value
	s := w.s
	if block == nil {
		obj = s.allocateWith(s.t.NewTenured, newBytes.WithLength(n))
	} else {
		w.TakeBack(block)
		obj = s.extend(w.objectOf(block), n, n)
	}
	if w.pinned == nil {
		w.pinned = map[Value]struct{}{}
	}
	s.Pin(obj)
	w.pinned[obj] = struct{}{}
	return s.bytes(addr(obj)+bytesData, n)
}

func (w *workspace) TakeBack(block *byte) {
	delete(w.pinned, w.objectOf(block))
	w.s.Unpin(w.objectOf(block))
}

func (w *workspace) objectOf(block *byte) Value {
	return Value(addr(uintptr(unsafe.Pointer(block))-uintptr(w.s.origin)) - bytesData)
}

// release takes everything back. last is a budget that has drawn on the workspace; there may have been others.
func (w *workspace) release(last *bytecode.Budget) {
	for obj := range w.pinned {
		w.s.Unpin(obj)
	}
	if w.lent > 0 {
		clear(w.first[:len(w.first)-last.Unused()/word*b2i(w.lent == 1)])
	}
	w.meter.release()
}
