package stats

// Flags chooses the parts of Heap to compute.
type Flags uint32

// The parts of Heap.
const (
	WantCounts Flags = 1 << iota
	WantMemory
)

// Heap holds a heap's counters. A part that was not asked for is zero.
type Heap struct {
	Counts Counts
	Memory Memory
}

// Counts counts collections and refusals since the heap was made.
type Counts struct {
	Explicit    int64             // collections that the host or the guest asked for
	Generations [3]int64          // by the oldest generation collected; each collection, and each whole cycle, counts once
	Operations  [Operations]int64 // by pause
	Refusals    int64
}

// Memory describes a heap's memory. While threads run, their allocation buffers count as full.
type Memory struct {
	Committed     Bytes // all that counts against the limit: pages, side tables and charges
	PeakCommitted Bytes
	Reserved      Bytes // address space
	Charged       Bytes // Go memory held for the guest; a part of Committed
	Limit         Bytes

	Generations  [3]Bytes // objects' bytes, without the large ones
	LargeObjects Bytes
	// Allocated counts since the heap was made. A thread's current buffer counts at the next pause, at
	// Close, or if Threads finds it parked.
	Allocated Bytes
	Promoted  [2]Bytes // out of generations 0 and 1, since the heap was made
}

// Thread describes one thread's allocation.
type Thread struct {
	ID   int
	Name string
	// SinceCollection counts from the last collection of generation 0, which every collection is.
	SinceCollection Bytes
	Allocated       Bytes
	// Promoted tells whether anything that it put in the nursery survived the last collection.
	Promoted bool
	Parked   bool
}
