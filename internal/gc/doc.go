// Package gc is the collector: threads and allocation, the six operations, the policy that chooses
// among them, and the tables that refer to objects from outside the heap.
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
// A full collection (full.go):
//
//  1. promotes every young survivor, so that each object has a start bit;
//  2. marks every word of each reachable object in a bitmap. A full mark stack means a rescan;
//  3. settles the weak slots and finalizers as above;
//  4. sweeps by reading the bitmap, or slides tenured together around the pins (compact.go);
//  5. sets the next old budget, and gives pages back (policy.go).
//
// Neither allocates, and so neither can fail. The invariants between collections have names, which
// verify.go lists and reports.
//
// Two locks protect a heap. The world lock covers the spaces and the policy; waiting for it is a
// safepoint, and only its holder stops the threads. The table lock covers the side tables, is taken
// only once a heap has a second thread, and is never held across a safepoint.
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
