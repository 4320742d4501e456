// Package trace writes and reads the record of a heap's life: what was allocated where, what moved
// and died, each collection, and snapshots of who holds what. docs/trace.md specifies the format.
//
// A trace is a sequence of records of three sorts:
//
//   - definitions (Function, Type, Stack), which come before their first use;
//   - events (Allocation, Move, Free, Collection and others);
//   - snapshots: a Snapshot, its Roots, its Objects and a SnapshotEnd, with only definitions between.
//
// Package profile produces records, and any Sink can take them: a Writer, a Ring, a Tally or the
// caller's own. A Reader gives them back. Later versions may add kinds of record, fields, and values
// of the enumerations, so a switch over them needs a default.
//
// Text in a trace comes from the guest. It may hold any bytes, and must be escaped for display.
package trace
