// Package stats holds the plain values in which a heap describes itself: sizes, spaces,
// operations, room, collection events, counters, pins and refusals. Both tiers of the heap, the
// Lua runtime and the instruments share them.
package stats
