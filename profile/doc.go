// Package profile answers "which line holds the memory?" for any runtime on a heap. It keeps a map of
// the objects that it tracks, totals them by allocation site, and records their lives, with
// snapshots of who holds what, as a trace. docs/profiling.md is the guide.
//
// It works like this:
//
//  1. The heap sends an allocation to its slow path after a random number of bytes, or every one in
//     exact mode. The profile names its site (sites.go) and enters it in the map (objectmap.go).
//  2. Each collection tells the fate of the entries in the spaces that it collected (follow.go).
//  3. A snapshot marks with bits of its own, and streams the reachable objects (snapshot.go).
//  4. All of that goes, as records, to the outputs (outputs.go).
//
// A CPU answers "which line takes the time?" for the same runtimes (cpu.go, sampler.go): see docs/cpu.md.
//
// Watching changes nothing: a profile's memory is not charged to the heap, and it collects nothing
// and assigns no identity.
//
// Like the methods of a tenure.Heap, the functions here wait for the heap's threads to stop, so a
// thread parks before it calls them. A Lua state is parked within its Go functions.
package profile
