// Package persist writes a Lua state to a file, and reads one back. docs/saved-format.md specifies the format,
// which every later release must go on reading.
//
// Saving takes these steps:
//
//  1. library.go finds the objects that the state started with, and which of them scripts have changed.
//  2. walk.go lists all that the roots reach, breadth first, on the thread's root stack. An object's number is its
//     place in that list, so a file shows nothing of addresses. What cannot be saved fails here, with its path.
//  3. save.go writes what it takes to make each object, then what each holds, and then the roots.
//
// Restoring starts from a clone of a new state (images.go), and restore.go does the same three parts in turn,
// through the checking constructors of vm.Saving. Neither direction recurses on a script's data.
//
// The state is parked while the host's reader, writer or hooks run, so another goroutine may move its objects then.
// Everything that must outlast that is a root, and is known by its number.
package persist
