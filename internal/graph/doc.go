// Package graph explains who holds a heap's memory. It knows no file format: a loader describes
// objects and references to a Builder, and Analyse then works in these steps:
//
//  1. dominators.go finds each object's immediate dominator, and retained.go what it alone keeps alive.
//  2. routes.go gives each object one route from the roots, the shortest in the guest's own names.
//     The routes form a tree, and an object's weight is the size of its subtree. Whatever an object
//     retains is routed through it, so its weight is at least its retained size.
//  3. hoards.go follows the weight down that tree to where it spreads out. Holders that are alike
//     (kin.go) are followed together (groups.go). suspects.go puts what is found into words.
//
// Suspects, and the holders of a diff (holders.go), are disjoint parts of the tree of routes, and so
// never overlap.
//
// Whatever grows with the heap lives in columns (column.go), whose pages are counted against an
// allowance and reused from step to step. No walk of objects recurses.
package graph
