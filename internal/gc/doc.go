// Package gc is the collector: threads and allocation, the operations, the policy that chooses among
// them, and the tables that refer to objects from outside the heap.
//
// A young collection (young.go):
//
//  1. stops the threads and condemns one range: the nursery, and perhaps aging;
//  2. resolves the pin queue, and leaves the pinned objects where they stand;
//  3. copies what the dirty cards and the roots refer to, depth first. The list of unscanned
//     objects runs through their old copies, and an object with nowhere to go stays too;
//  4. settles ephemerons, weak slots and finalizers (weak.go);
//  5. updates the young parts of the side tables, and empties the range around what stayed.
//
// A cycle (cycle.go) collects the old generation in slices: pauses of bounded work, which allocation
// pays for (pace.go), with the threads and young collections running in between. It:
//
//  1. chooses the windows that it will empty (windows.go), and widens the barrier to every reference;
//  2. marks from the roots (cyclemark.go). An old object that a thread stores anywhere turns grey
//     (barrier.go). What is promoted or allocated old is black, and is scanned straight after the young
//     collection, as are the stacks that have been written (changes.go);
//  3. marks what unreached finalizers refer to, in a third colour that the threads can still turn black;
//  4. resolves ephemerons (cycleweak.go). Marking ends in a pause that empties the young spaces, looks
//     at the few roots again, and then finds nothing left to do. White objects are dead from here on;
//  5. clears weak slots. Until it has, a thread that comes to one clears it first;
//  6. queues finalizers, and takes the dead out of the side tables (cycletables.go);
//  7. sweeps, by a cursor that an allocation moves on if it finds no gap;
//  8. empties each window into gaps elsewhere, and mends the cards that lead there (evacuate.go);
//  9. sets the next old budget, shrinks the side tables, and gives pages back (policy.go).
//
// A whole-heap collection (full.go) is for a small heap, a request, the last resort (limit.go), or weak
// entries that cycles keep reviving (revivals.go). It:
//
//  1. abandons or finishes a cycle, and promotes every young survivor;
//  2. marks every word of each reachable object in a bitmap, on several processors if there are many.
//     A small heap that is asked again and again compares what stands still instead (standing.go);
//  3. settles the weak slots and finalizers as a young collection does;
//  4. sweeps by reading the bitmap, or slides tenured together around the pins (compact.go);
//  5. sets the next old budget, and gives pages back.
//
// For a thread that can be interrupted, a large one is a cycle whose slices follow one another at once.
//
// None of them can fail: where a cycle finds no room for a table, it moves less or keeps more. The
// invariants between pauses have names, which verify.go and verifycycle.go list and report. The rules of
// tracing are in package object.
//
// Two locks protect a heap. The world lock covers the spaces and the policy; waiting for it is a
// safepoint, and only its holder stops the threads. The table lock covers the side tables and what the
// threads tell a cycle, is taken only once a heap has a second thread, and is never held across a
// safepoint.
package gc

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

type (
	value  = object.Value
	ref    = object.Ref
	addr   = object.Addr
	size   = object.Size
	header = object.Header
	span   = space.Range
)

const word = object.Word
