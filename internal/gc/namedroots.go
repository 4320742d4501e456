package gc

import (
	"maps"
	"slices"

	"github.com/tenure/tenure/stats"
)

// Holder says where a root is.
type Holder uint8

// The holders.
const (
	BySpecial    Holder = iota // Index says which
	ByContext                  // of Thread, current or spare
	ByThread                   // on the stack of roots of Thread
	ByHandle                   // called Name
	ByCharge                   // a handle called Name, which holds Charge and no object
	ByPin                      // of the kind Pin
	ByFinalizers               // their queue
)

// NamedRoot is a root as an instrument sees it.
type NamedRoot struct {
	Holder Holder
	Object ref
	Index  int
	Thread *Thread
	Name   string
	Pin    stats.PinKind
	Charge stats.Bytes
}

// EachRoot visits what a full collection starts from, and the named charges, in a repeatable order.
func (s Stopped) EachRoot(visit func(NamedRoot)) {
	h := s.heap
	offer := func(v value, root NamedRoot) {
		if root.Object = ref(v); v.IsRef() {
			visit(root)
		}
	}
	for i, v := range h.specials {
		offer(v, NamedRoot{Holder: BySpecial, Index: i})
	}
	for _, t := range h.world.threads {
		offer(value(t.Context), NamedRoot{Holder: ByContext, Thread: t})
		offer(value(t.Spare), NamedRoot{Holder: ByContext, Thread: t})
		for _, v := range t.roots {
			offer(v, NamedRoot{Holder: ByThread, Thread: t})
		}
	}
	for _, slot := range h.handles.slots {
		if offer(slot.value, NamedRoot{Holder: ByHandle, Name: slot.name}); slot.isCharge {
			visit(NamedRoot{Holder: ByCharge, Name: slot.name, Charge: stats.Bytes(slot.value.Int())})
		}
	}
	for _, pins := range [...]map[ref]int{h.pins.young, h.pins.old} {
		for _, obj := range slices.Sorted(maps.Keys(pins)) {
			offer(value(obj), NamedRoot{Holder: ByPin, Pin: stats.PinExplicit})
		}
	}
	for _, r := range h.pins.ranges {
		for _, w := range r.Words {
			if value(w).IsRef() {
				offer(value(h.objectAt(addr(w))), NamedRoot{Holder: ByPin, Pin: r.Kind})
			}
		}
	}
	for _, obj := range h.finalizers.queued(h) {
		offer(value(obj), NamedRoot{Holder: ByFinalizers})
	}
}

// MarkCharge says that a handle holds the amount of a charge, as a small integer.
func (t *Thread) MarkCharge(handle Handle) {
	t.heap.lockTables()
	defer t.heap.unlockTables()
	t.heap.handles.find(handle).isCharge = true
}
