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
	// Calls fills calls with the thread's innermost ones, innermost first, and gives their number.
	Calls(calls []Call) int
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
	// Reference names the reference in a slot of obj, or of its stacks if it is a context. slot
	// counts from the heap's base, and r has To and Weak filled in. If obj is a part, owner is an
	// object that refers to it, or 0. Only a weak reference, or one to obj itself, may be left out.
	Reference(obj, owner raw.Ref, slot raw.Offset, r *trace.Reference) Naming
}

// Naming is what a Namer has done with a reference.
type Naming uint8

// The namings.
const (
	Unnamed Naming = iota // name it by its declared slot, index or key
	Named
	Omitted
)

// SetRuntime sets the runtime of a running thread. The first thread of a heap that has one names
// the types and the snapshots of the whole heap.
func SetRuntime(t *raw.Thread, r Runtime) { bridge.Thread(t).Runtime = r }

func runtimeOf(t *gc.Thread) Runtime {
	r, _ := t.Runtime.(Runtime)
	return r
}

func runtimeOfHeap(world gc.Stopped) Runtime {
	for _, t := range world.Threads() {
		if r := runtimeOf(t); r != nil {
			return r
		}
	}
	return nil
}
