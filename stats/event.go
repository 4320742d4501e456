package stats

import (
	"strconv"
	"time"
)

// Operation is a kind of collection. The numbers are stable.
type Operation uint8

// The operations. Each is one pause.
const (
	OpNursery   Operation = iota // copy the nursery's survivors to aging
	OpAging                      // collect both young spaces; promote what older objects refer to
	OpToTenured                  // promote every young survivor
	OpFull                       // mark everything, and sweep the old spaces
	OpCompact                    // mark everything, and slide tenured together
	OpGrow                       // a full collection that ends by raising the old budget
	OpSlice                      // a bounded piece of a cycle, which collects the old generation bit by bit
)

// Operations is the number of operations. A later release may add to them, and to the causes.
const Operations = 7

// String gives the operation's name: nursery, aging, to-tenured, full, compact, grow or slice.
func (o Operation) String() string {
	return name(o, "nursery", "aging", "to-tenured", "full", "compact", "grow", "slice")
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

// Stage says how far a cycle has come. The numbers are stable.
type Stage uint8

// The stages, in the order in which a cycle passes through them.
const (
	StageIdle       Stage = iota // no cycle is under way
	StageMarking                 // finding what is reachable
	StageClearing                // clearing weak slots, queueing finalizers, and pruning the side tables
	StageSweeping                // listing the room that the dead have left
	StageEvacuating              // emptying fragmented windows
	StageReleasing               // giving pages back
)

// String gives the stage's name: idle, marking, clearing, sweeping, evacuating or releasing.
func (s Stage) String() string {
	return name(s, "idle", "marking", "clearing", "sweeping", "evacuating", "releasing")
}

// Event describes one pause: a collection, or a slice of a cycle.
type Event struct {
	Operation     Operation
	Cause         Cause // of a slice, what started its cycle
	Before, After Room
	// Stage is where the pause left the cycle. The slice that ends one has StageIdle.
	Stage Stage

	CardsScanned      int
	DecksScanned      int
	CodeBlocksScanned int

	// Promoted holds the bytes that left generation 0 and generation 1 for an older one.
	Promoted [2]Bytes
	// PinnedObjects and PinnedBytes count the pins in the spaces that were collected.
	PinnedObjects int
	PinnedBytes   Bytes

	// Start is when the collector asked the threads to stop, and Total the whole pause.
	Start time.Time
	Total time.Duration

	// The phases do not overlap, and add up to Total.
	Stopping    time.Duration // waiting for the threads
	CardScan    time.Duration
	CodeScan    time.Duration
	Copying     time.Duration // young survivors, from the roots on
	Marking     time.Duration
	WeakSlots   time.Duration // with ephemerons, and what finalizers keep alive
	SideTables  time.Duration // interned strings, finalizers, host objects, identities and the profiler's map
	DataSweep   time.Duration
	CodeSweep   time.Duration
	Compaction  time.Duration // sliding, or evacuating windows
	Release     time.Duration // giving pages back
	Bookkeeping time.Duration // the policy, the statistics, and verification where it is asked for
}

func name[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "unknown(" + strconv.Itoa(int(value)) + ")"
}
