package stats

import (
	"strconv"
	"time"
)

// Operation is a kind of collection. The numbers are stable.
type Operation uint8

// The six operations.
const (
	OpNursery   Operation = iota // copy the nursery's survivors to aging
	OpAging                      // collect both young spaces; promote what older objects refer to
	OpToTenured                  // promote every young survivor
	OpFull                       // mark everything, and sweep the old spaces
	OpCompact                    // mark everything, and slide tenured together
	OpGrow                       // a full collection that ends by raising the old budget
)

// Operations is the number of operations. A later release may add to them, and to the causes.
const Operations = 6

// String gives the operation's name: nursery, aging, to-tenured, full, compact or grow.
func (o Operation) String() string {
	return name(o, "nursery", "aging", "to-tenured", "full", "compact", "grow")
}

// Generation gives the oldest generation that the operation collects: 0, 1 or 2.
func (o Operation) Generation() int {
	switch o {
	case OpNursery:
		return 0
	case OpAging, OpToTenured:
		return 1
	}
	return 2
}

// Cause is the reason for a collection. The numbers are stable.
type Cause uint8

// The causes.
const (
	CauseNurseryFull  Cause = iota // the nursery had no room
	CauseOldBudget                 // the old generation outgrew its budget
	CausePeriodic                  // much has been allocated since the last full collection
	CauseLimit                     // the limit is near, or was lowered
	CauseSharedBudget              // another heap needed room in a shared budget
	CauseRequested                 // the host or the guest asked
	CauseStress                    // stress testing is on
)

// String gives the cause's name.
func (c Cause) String() string {
	return name(c, "nursery-full", "old-budget", "periodic", "limit", "shared-budget", "requested", "stress")
}

// Event describes one collection.
type Event struct {
	Operation     Operation
	Cause         Cause
	Before, After Room

	CardsScanned      int
	DecksScanned      int
	CodeBlocksScanned int

	// Promoted holds the bytes that left generation 0 and generation 1 for an older one.
	Promoted [2]Bytes
	// PinnedObjects and PinnedBytes count the pins in the spaces that were collected.
	PinnedObjects int
	PinnedBytes   Bytes

	// Start is when the collector asked the threads to stop, and Total the whole pause.
	// The phases are parts of it that do not overlap.
	Start      time.Time
	Total      time.Duration
	CardScan   time.Duration
	CodeScan   time.Duration
	DataSweep  time.Duration
	CodeSweep  time.Duration
	Compaction time.Duration
}

func name[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "unknown(" + strconv.Itoa(int(value)) + ")"
}
