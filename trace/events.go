package trace

import (
	"strconv"
	"time"

	"github.com/tenure/tenure/stats"
)

// ObjectID is an object's offset in its heap. It changes when the object moves, and is used again
// after it dies. Zero is no object.
type ObjectID uint64

// String gives the id in hexadecimal, as "0x1f40".
func (id ObjectID) String() string { return "0x" + strconv.FormatUint(uint64(id), 16) }

// Start is the first record of a trace.
type Start struct {
	Time   time.Time
	Name   string      // of the program or the tenant
	Sample stats.Bytes // the mean interval between samples at the start; 0 if every object is tracked
	Limit  stats.Bytes
}

// end is the last record. A Reader gives io.EOF for it.
type end struct{}

// Allocation says that an object is tracked from here on.
type Allocation struct {
	Object ObjectID
	Stack  StackID
	Thread int
	Arena  stats.Space
	Size   stats.Bytes
	// Weight is the bytes that this object stands for: Size if every object is tracked, and more
	// if it is a sample. It stands for Weight/Size objects.
	Weight stats.Bytes
	// Existing marks an object that was there before profiling began. Its stack has no frames, and
	// it counts as live but not as allocated.
	Existing bool
}

// Move says that a tracked object has a new id. No other tracked object has that id at this point.
type Move struct {
	From, To           ObjectID
	FromArena, ToArena stats.Space
}

// Free says that a tracked object has died.
type Free struct {
	Object ObjectID
	Arena  stats.Space
}

// DeleteArena says that every tracked object still in an arena has died.
type DeleteArena struct {
	Arena stats.Space
}

// Interval says that time has passed. A record's time is Start.Time plus the intervals before it.
type Interval struct {
	Elapsed time.Duration
}

// Generations gives the sizes of the heap.
type Generations struct {
	Sizes     [3]stats.Bytes // of the objects in each generation; large ones are in the last
	Committed stats.Bytes
	Limit     stats.Bytes
}

// Collection describes a pause: a collection, or a slice of a cycle. It follows the moves and deaths that the
// pause caused. Its phases add up to less than Total if its writer did not time them all.
type Collection struct {
	stats.Event
}

// Refusal says that a request was refused. A snapshot may follow.
type Refusal struct {
	Figures   stats.Refusal
	Thread    int
	Functions []FunctionID // where the request was made, innermost first
}

// Pins describes the pin queue of the collection before it. Objects holds at most MaxList entries.
type Pins struct {
	stats.Pins
}

// Counter gives the current value of one of a runtime's counters, such as
// "dispatch.megamorphic_hits". The part of the name before the first dot is its group.
type Counter struct {
	Name  string
	Value int64
}

// Dropped says that events are missing here. What is known about single objects no longer holds,
// and a SiteTotal for each site follows the events that were kept.
type Dropped struct {
	Events int64
}

// Totals counts a site's objects. From samples they are estimates.
type Totals struct {
	LiveObjects      int64
	LiveBytes        stats.Bytes
	AllocatedObjects int64
	AllocatedBytes   stats.Bytes
}

// SiteTotal gives a site's totals so far, which replace what the events before it add up to.
// Live means not yet freed.
type SiteTotal struct {
	Stack StackID
	Totals
}

func (s *Start) code(c *codec) {
	c.time(&s.Time)
	c.text(&s.Name)
	number(c, &s.Sample)
	number(c, &s.Limit)
}

func (*end) code(*codec) {}

// The fields are in the order that leaves the most zeroes at the end, where they take no room.
func (a *Allocation) code(c *codec) {
	c.object(&a.Object, &c.cursor)
	number(c, &a.Stack)
	number(c, &a.Thread)
	c.excess(&a.Size, c.definitions.Stack(a.Stack).Size)
	c.excess(&a.Weight, a.Size)
	number(c, &a.Arena)
	c.flags(&a.Existing)
}

func (m *Move) code(c *codec) {
	c.object(&m.From, &c.cursor)
	c.object(&m.To, &c.destination)
	number(c, &m.ToArena)
	number(c, &m.FromArena)
}

func (f *Free) code(c *codec) {
	c.object(&f.Object, &c.cursor)
	number(c, &f.Arena)
}

func (d *DeleteArena) code(c *codec) { number(c, &d.Arena) }

func (i *Interval) code(c *codec) { number(c, &i.Elapsed) }

func (g *Generations) code(c *codec) {
	numbers(c, &g.Sizes[0], &g.Sizes[1], &g.Sizes[2], &g.Committed, &g.Limit)
}

func (e *Collection) code(c *codec) {
	number(c, &e.Operation)
	number(c, &e.Cause)
	c.time(&e.Start)
	numbers(c, &e.Total, &e.CardScan, &e.CodeScan, &e.DataSweep, &e.CodeSweep, &e.Compaction)
	numbers(c, &e.CardsScanned, &e.DecksScanned, &e.CodeBlocksScanned, &e.PinnedObjects)
	numbers(c, &e.PinnedBytes, &e.Promoted[0], &e.Promoted[1])
	c.room(&e.Before)
	c.room(&e.After)
	numbers(c, &e.Stopping, &e.Copying, &e.Marking, &e.WeakSlots, &e.SideTables, &e.Release, &e.Bookkeeping)
	number(c, &e.Stage)
}

func (c *codec) room(r *stats.Room) {
	for _, young := range [...]*stats.YoungRoom{&r.Nursery, &r.Aging} {
		numbers(c, &young.Size, &young.Occupied, &young.Free)
	}
	for _, old := range [...]*stats.OldRoom{&r.Tenured, &r.Code} {
		numbers(c, &old.Size, &old.Occupied, &old.Free, &old.LargestFree)
		number(c, &old.FreeBlocks)
	}
	number(c, &r.Large.Objects)
	numbers(c, &r.Large.Size, &r.Large.Occupied, &r.Cards, &r.Decks, &r.MarkStack, &r.Committed, &r.Limit)
}

func (c *codec) refusal(r *stats.Refusal) {
	number(c, &r.Bound)
	numbers(c, &r.Requested, &r.Live, &r.Limit)
}

func (r *Refusal) code(c *codec) {
	c.refusal(&r.Figures)
	number(c, &r.Thread)
	c.functions(&r.Functions)
}

func (p *Pins) code(c *codec) {
	number(c, &p.Candidates)
	numbers(c, &p.Bytes[stats.PinExplicit], &p.Bytes[stats.PinStack], &p.Bytes[stats.PinStatic], &p.Bytes[stats.PinOther])
	for i := range list(c, &p.Objects) {
		o := &p.Objects[i]
		number(c, &o.Offset)
		number(c, &o.Space)
		number(c, &o.Kind)
		c.text(&o.Type)
		number(c, &o.Size)
	}
}

func (n *Counter) code(c *codec) {
	c.text(&n.Name)
	c.signed(&n.Value)
}

func (d *Dropped) code(c *codec) { number(c, &d.Events) }

func (s *SiteTotal) code(c *codec) {
	number(c, &s.Stack)
	numbers(c, &s.AllocatedObjects, &s.LiveObjects)
	numbers(c, &s.AllocatedBytes, &s.LiveBytes)
}
