package cli

import "runtime/debug"

// SaveMemoryForGraph is for a process that is about to read a trace's snapshot. That leaves its names
// behind as garbage, which must not double the graph's memory.
func SaveMemoryForGraph() { debug.SetGCPercent(10) }
