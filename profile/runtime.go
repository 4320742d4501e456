package profile

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/internal/bridge"
	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/trace"
)

// Runtime lets an interpreter on the raw tier give the profiler its own frames and names. Without
// one, frames come from PushFrame, and names from types, their slots and handles.
//
// Its methods run within an allocation on its thread, or while that thread is stopped, and then
// perhaps on another goroutine. They may read the heap, and must not change it or collect. Strings
// that they return are kept, so none may be lent from the heap.
type Runtime interface {
	// Calls fills calls with as many of the thread's as fit, innermost first. To save time it may stop
	// short, and say how many of the outermost that it gave the last time are still there. Those count
	// towards what fits.
	Calls(calls []Call) (fresh, kept int)
	// Function describes a call. The result is remembered until its code dies. ID is ignored.
	Function(Call) trace.Function
	// Type gives the name that the guest has for a type, or "" for the declared one, and whether its
	// objects are only parts of others.
	Type(*tenure.Type) (name string, part bool)
	// Counters gives the current values of any counters that should be in the trace.
	Counters() []trace.Counter
	// Namer gives the Namer for one snapshot, during which nothing moves or changes.
	Namer() Namer
}

// Call is a place in the guest's code.
type Call struct {
	Code raw.Ref // a code block, which never moves; or 0
	Line int
}

// Namer says what the guest calls the things in a snapshot.
type Namer interface {
	// Special names a special object.
	Special(raw.Special) (trace.RootKind, string)
	// Label tells an object from others of its type, or gives "".
	Label(obj raw.Ref) string
	// Layout lets a snapshot name objects that are alike only once. Objects of one type and layout have
	// no label, and the same names, parts and deletions in the same slots. Zero says that obj may be like no other.
	Layout(obj, owner raw.Ref) Layout
	// References names some references of obj, or of its stacks if it is a context. Each has To and
	// Weak filled in, and lies at the same index of slots, which count from the heap's base. If obj
	// is a part, owner is an object that refers to it, or 0. It gives the list, from which it may
	// have deleted references that are weak, to obj itself or to a special object; or it changes nothing and
	// reports false, to have them named by their declared slots, indexes and keys.
	References(obj, owner raw.Ref, slots []raw.Offset, list []trace.Reference) (kept []trace.Reference, named bool)
}

// Layout is a Namer's own number for a class of objects.
type Layout uint64

// SetRuntime sets the runtime of a running thread. The first thread of a heap that has one names
// the types and the snapshots of the whole heap.
func SetRuntime(t *raw.Thread, r Runtime) {
	core := bridge.Thread(t)
	core.Runtime = &guest{Runtime: r}
	if s, isSampled := core.Timekeeper().(*sampler); isSampled {
		s.giveTimer(core)
	}
}

func runtimeOf(t *gc.Thread) Runtime {
	if g := guestOf(t); g != nil {
		return g.Runtime
	}
	return nil
}

func runtimeOfHeap(world gc.Stopped) Runtime {
	for _, t := range world.Threads() {
		if r := runtimeOf(t); r != nil {
			return r
		}
	}
	return nil
}
