package inspect

import (
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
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

// Root is a root as an instrument sees it.
type Root struct {
	Holder Holder
	Object ref
	Index  int
	Thread *gc.Thread
	Name   string
	Pin    stats.PinKind
	Charge stats.Bytes
}

// EachRoot visits what a full collection starts from, and the named charges, in a repeatable order.
func EachRoot(world gc.Stopped, visit func(Root)) {
	offer := func(v object.Value, root Root) {
		if root.Object = ref(v); v.IsRef() {
			visit(root)
		}
	}
	for i, v := range world.Specials() {
		offer(v, Root{Holder: BySpecial, Index: i})
	}
	for _, t := range world.Threads() {
		offer(object.Value(t.Context), Root{Holder: ByContext, Thread: t})
		offer(object.Value(t.Spare), Root{Holder: ByContext, Thread: t})
		for i := range t.RootCount() {
			offer(t.Root(i), Root{Holder: ByThread, Thread: t})
		}
	}
	world.EachHandle(func(v object.Value, name string, isCharge bool) {
		if offer(v, Root{Holder: ByHandle, Name: name}); isCharge {
			visit(Root{Holder: ByCharge, Name: name, Charge: stats.Bytes(v.Int())})
		}
	})
	world.EachPin(func(obj ref, kind stats.PinKind) { offer(object.Value(obj), Root{Holder: ByPin, Pin: kind}) })
	world.EachQueued(func(obj ref) { offer(object.Value(obj), Root{Holder: ByFinalizers}) })
}
