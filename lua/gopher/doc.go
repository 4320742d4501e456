// Package lua is the Go API of gopher-lua v1.1.2, on Tenure's heap and interpreter. Code that was written for
// github.com/yuin/gopher-lua needs only this import path, and every state then has a memory limit. The module
// github.com/tenure/tenure/dropin does the same with no change to any source file. docs/gopher-lua.md
// lists what differs.
//
// Beyond that API there are Options.MaxHeap, LState.Heap, and the variables TENURE_MAX_HEAP and TENURE_BUDGET.
package lua

// How Go's values stand for the heap's:
//
//  1. The stack of the API is in Go, and holds LValues. Only a call moves values to the machine's.
//  2. A table starts as plain Go data (plain.go). When it first enters Lua, or grows large, a state adopts it
//     and all that it reaches (adopt.go). From then on the *LTable is a proxy.
//  3. Rule one-object-one-pointer: export.go finds the proxy of a table, a Lua function or a coroutine by the
//     object's identity. A proxy keeps its object alive, and aging.go finds out which Go has dropped.
//     A table that Go keeps reading has a copy for that, until anything changes (view.go, numbers.go).
//  4. Userdata, Go functions and channels are the other way round: the object keeps the Go value alive, and is
//     made again if it has died by the time that Go hands the value in (hosted.go).
//  5. The fields Metatable and Env are the truth, and the heap asks for them (fields.go).
//  6. A store that passes the limit where no error can be raised waits in Go (backlog.go).
//  7. Close turns what Go can still reach back into plain data (close.go).
//
// The machine is locked while this package uses it, and parked and unlocked while the host's code runs.
