package trace

import (
	"strconv"
)

// Record is a pointer to one of this package's record types.
type Record interface {
	// Kind tells which.
	Kind() Kind
	code(*codec)
}

// Sink takes records in order. A record and its slices are only lent: they change once Write returns.
type Sink interface {
	Write(Record) error
}

// SinkFunc makes a function a Sink.
type SinkFunc func(Record) error

// Write calls f.
func (f SinkFunc) Write(r Record) error { return f(r) }

// Kind is a kind of record. The numbers are those of the format.
type Kind uint8

// The kinds of record.
const (
	KindStart Kind = iota + 1
	kindEnd
	KindFunction
	KindType
	KindStack
	KindAllocation
	KindMove
	KindFree
	KindDeleteArena
	KindInterval
	KindGenerations
	KindCollection
	KindRefusal
	KindPins
	KindCounter
	KindDropped
	KindSiteTotal
	KindSnapshot
	KindRoot
	KindObject
	KindReferences
	KindSnapshotEnd
	KindTimeSample

	kindLimit
)

// String gives the kind's name, such as "allocation" or "delete-arena".
func (k Kind) String() string {
	return name(k-1, "start", "end", "function", "type", "stack", "allocation", "move", "free", "delete-arena",
		"interval", "generations", "collection", "refusal", "pins", "counter", "dropped", "site-total",
		"snapshot", "root", "object", "references", "snapshot-end", "time-sample")
}

// Kinds gives every kind of record that a Reader can give.
func Kinds() []Kind {
	var kinds []Kind
	for k := KindStart; k < kindLimit; k++ {
		if k != kindEnd {
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// records holds one record of each kind, to decode into.
type records [kindLimit]Record

func newRecords() (all records) {
	for _, r := range []Record{
		new(Start), new(end), new(Function), new(Type), new(Stack), new(Allocation), new(Move), new(Free),
		new(DeleteArena), new(Interval), new(Generations), new(Collection), new(Refusal), new(Pins), new(Counter),
		new(Dropped), new(SiteTotal), new(Snapshot), new(Root), new(Object), new(References), new(SnapshotEnd),
		new(TimeSample),
	} {
		all[r.Kind()] = r
	}
	return all
}

func name[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return "unknown(" + strconv.Itoa(int(value)) + ")"
}

// Kind gives KindStart.
func (*Start) Kind() Kind { return KindStart }

func (*end) Kind() Kind { return kindEnd }

// Kind gives KindFunction.
func (*Function) Kind() Kind { return KindFunction }

// Kind gives KindType.
func (*Type) Kind() Kind { return KindType }

// Kind gives KindStack.
func (*Stack) Kind() Kind { return KindStack }

// Kind gives KindAllocation.
func (*Allocation) Kind() Kind { return KindAllocation }

// Kind gives KindMove.
func (*Move) Kind() Kind { return KindMove }

// Kind gives KindFree.
func (*Free) Kind() Kind { return KindFree }

// Kind gives KindDeleteArena.
func (*DeleteArena) Kind() Kind { return KindDeleteArena }

// Kind gives KindInterval.
func (*Interval) Kind() Kind { return KindInterval }

// Kind gives KindGenerations.
func (*Generations) Kind() Kind { return KindGenerations }

// Kind gives KindCollection.
func (*Collection) Kind() Kind { return KindCollection }

// Kind gives KindRefusal.
func (*Refusal) Kind() Kind { return KindRefusal }

// Kind gives KindPins.
func (*Pins) Kind() Kind { return KindPins }

// Kind gives KindCounter.
func (*Counter) Kind() Kind { return KindCounter }

// Kind gives KindDropped.
func (*Dropped) Kind() Kind { return KindDropped }

// Kind gives KindSiteTotal.
func (*SiteTotal) Kind() Kind { return KindSiteTotal }

// Kind gives KindSnapshot.
func (*Snapshot) Kind() Kind { return KindSnapshot }

// Kind gives KindRoot.
func (*Root) Kind() Kind { return KindRoot }

// Kind gives KindObject.
func (*Object) Kind() Kind { return KindObject }

// Kind gives KindReferences.
func (*References) Kind() Kind { return KindReferences }

// Kind gives KindSnapshotEnd.
func (*SnapshotEnd) Kind() Kind { return KindSnapshotEnd }

// Kind gives KindTimeSample.
func (*TimeSample) Kind() Kind { return KindTimeSample }
