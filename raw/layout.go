package raw

import (
	"unsafe"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/space"
)

// Offsets says where the heap keeps what generated code needs. They can change with any release:
// read them from Layout at run time.
type Offsets struct {
	Zone    ZoneOffsets
	Thread  ThreadOffsets
	Context ContextOffsets
	Header  HeaderOffsets
	Barrier BarrierLayout
}

// ZoneOffsets locates the 64-bit fields of a zone, an allocation buffer. To allocate, add the
// blueprint's size to Here; if that does not pass End, store it back, and store the blueprint's
// header at the old Here, which is the reference. The rest of the object is zero already.
type ZoneOffsets struct{ Start, Here, End, Size Offset }

// ThreadOffsets locates the 64-bit fields of a *Thread.
type ThreadOffsets struct {
	Nursery        Offset // the thread's zone
	Base           Offset // a pointer to the heap's base
	Context, Spare Offset // references; to change one, dirty the old context's card unless it is in the nursery
	Cards, Decks   Offset // pointers to the two tables of bytes
	Specials       Offset // a pointer to the special objects
	// The barrier's bounds: see BarrierLayout.
	YoungSpan, NurseryStart, NurserySpan, YoungEnd Offset
	// These two change when Epoch does.
	StoreSpan Offset
	Log       Offset // a pointer
}

// ContextOffsets locates the fields of a context object.
type ContextOffsets struct {
	// 32-bit counts of words; Position is the runtime's own.
	CallTop, CallBottom, Position Offset
	ValueTop, ValueLimit          Offset
	RetainTop                     Offset
	// References to the stacks' regions, or nil. A region's words start at StackData, and the
	// length in its header is their size in bytes.
	ValueStack, RetainStack, CallStack Offset
	StackData                          Offset
	Locals                             [ContextLocals]Offset
}

// HeaderOffsets locates the parts of a header, on a little-endian processor.
type HeaderOffsets struct {
	Tag    Offset // 8 bits
	Length Offset // 32 bits
}

// BarrierLayout describes the write barrier, which follows a store of v at offset a from the base. All
// comparisons are unsigned, and it does nothing where a-NurseryStart < NurserySpan. To dirty a is to
// store Dirty at Cards[a>>CardShift] and at Decks[a>>DeckShift].
//
// The simple barrier dirties a if v-FirstRef < YoungSpan, which holds for every reference.
//
// The precise one, which leaves young collections far fewer cards, does nothing unless v-FirstRef <
// StoreSpan. It dirties a if v < YoungEnd. Otherwise it subtracts 16 from the signed word at Log, giving
// n; if n is negative it dirties a, and if not it stores a at Log+n+8 and v at Log+n+16.
type BarrierLayout struct {
	CardShift, DeckShift uint8
	Dirty                uint8
}

// Layout gives the offsets for this build.
func Layout() Offsets {
	var (
		t gc.Thread
		c object.Context
	)
	cards := Offset(unsafe.Offsetof(t.Cards))
	l := Offsets{
		Zone: ZoneOffsets{
			Start: Offset(unsafe.Offsetof(t.Start)), Here: Offset(unsafe.Offsetof(t.Here)),
			End: Offset(unsafe.Offsetof(t.End)), Size: Offset(unsafe.Offsetof(t.Size)),
		},
		Thread: ThreadOffsets{
			Nursery: Offset(unsafe.Offsetof(t.Zone)), Base: Offset(unsafe.Offsetof(t.Memory)),
			Context: Offset(unsafe.Offsetof(t.Context)), Spare: Offset(unsafe.Offsetof(t.Spare)),
			Cards: cards + Offset(unsafe.Offsetof(t.Cards.Cards)), Decks: cards + Offset(unsafe.Offsetof(t.Cards.Decks)),
			Specials: Offset(unsafe.Offsetof(t.Specials)), YoungSpan: Offset(unsafe.Offsetof(t.RefSpan)),
			StoreSpan: Offset(unsafe.Offsetof(t.StoreSpan)), YoungEnd: Offset(unsafe.Offsetof(t.YoungEnd)), Log: Offset(unsafe.Offsetof(t.Log)),
			NurseryStart: Offset(unsafe.Offsetof(t.NurseryStart)), NurserySpan: Offset(unsafe.Offsetof(t.NurserySpan)),
		},
		Context: ContextOffsets{
			CallTop: Offset(unsafe.Offsetof(c.CallTop)), CallBottom: Offset(unsafe.Offsetof(c.CallBottom)),
			Position: Offset(unsafe.Offsetof(c.Position)), ValueTop: Offset(unsafe.Offsetof(c.Top)),
			ValueLimit: Offset(unsafe.Offsetof(c.Limit)), RetainTop: Offset(unsafe.Offsetof(c.RetainTop)),
			ValueStack: Offset(unsafe.Offsetof(c.Values)), RetainStack: Offset(unsafe.Offsetof(c.Retained)),
			CallStack: Offset(unsafe.Offsetof(c.Calls)), StackData: object.StackData,
		},
		Header:  HeaderOffsets{Tag: object.TagShift / 8, Length: object.LengthShift / 8},
		Barrier: BarrierLayout{CardShift: space.CardShift, DeckShift: space.DeckShift, Dirty: space.PointsToYoung},
	}
	for i := range l.Context.Locals {
		l.Context.Locals[i] = Offset(unsafe.Offsetof(c.Locals)).Plus(i)
	}
	return l
}
