package space

import (
	"errors"

	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/osmem"
	"github.com/tenure/tenure/stats"
)

// DestinationSpan is the bytes of tenured that share one entry of the compactor's table.
const DestinationSpan = object.Word * CardSize

// Spaces is one reservation and everything in it.
type Spaces struct {
	Memory object.Memory
	Cards  Cards
	// Starts has a bit for the header of each object in aging, tenured and code, and for the
	// nursery's residents.
	Starts Bitmap
	// The marks and the notes are clear but during a collection or a cycle. Only the old spaces have
	// notes, and the compactor borrows tenured's.
	Colors
	// Young covers the nursery and both aging halves.
	Young Range

	Nursery       Young
	Aging         [2]Young
	Tenured, Code Swept
	Large         Large

	Account  Account
	Geometry Geometry
	// Soiled says that its heap was closed in the middle of a cycle, which Wipe does not undo.
	Soiled bool

	// Overhead is what the side tables take, beyond their share of the heap, once every space is in use.
	Overhead size

	mapping   []byte
	tables    sideTables
	slivers   slivers
	markStack Range // the part in use. With the decks, which lie just before it, it is the work space.
}

// workSpace is the first of the side tables' parts.
const workSpace partSet = 1

// Reserve maps a reservation. Its account has no limit yet.
func Reserve(g Geometry) (*Spaces, error) {
	l, total := g.layout()
	mapping, err := osmem.Reserve(int(total))
	if err != nil {
		return nil, err
	}
	if err := osmem.Commit(mapping[:pageSize]); err != nil {
		return nil, errors.Join(err, osmem.Free(mapping))
	}
	mem := object.MemoryOf(mapping)
	s := &Spaces{
		Memory: mem, Geometry: g, mapping: mapping, markStack: Range{Lo: l.markStack.Lo, Hi: l.markStack.Lo},
		Cards:  Cards{mem.From(l.cards.origin), mem.From(l.decks.Lo)},
		Starts: Bitmap{mem.From(l.starts.origin)},
		Colors: Colors{Marks: Bitmap{mem.From(l.marks.origin)}, Notes: Cards{mem.From(l.notes.origin), mem.From(l.decks.Lo + l.decks.Size()/2)}, LargeLo: l.large.Lo},
		Young:  Range{Lo: l.aging[0].Lo, Hi: l.aging[1].Hi},
	}
	regions := s.regions()
	for i, r := range [...]Range{l.aging[0], l.nursery, l.aging[1], l.code, l.tenured, l.large} {
		*regions[i] = Region{Range: r, High: r.Lo, backing: s.backing(), staysHuge: r.Lo >= l.tenured.Lo}
	}
	s.divideTables(&l)
	s.reset()
	return s, nil
}

func (s *Spaces) backing() backing { return backing{s.Memory, &s.Account, &s.tables} }

func (s *Spaces) regions() [6]*Region {
	return [...]*Region{&s.Aging[0].Region, &s.Nursery.Region, &s.Aging[1].Region, &s.Code.Region, &s.Tenured.Region, &s.Large.Region}
}

// divideTables gives each region its part of each table that describes it.
func (s *Spaces) divideTables(l *layout) {
	parts := append(s.tables[:0], part{lo: l.decks.Lo, hi: l.decks.Lo, ratio: 1})
	for _, t := range [...]table{l.cards, l.notes, l.starts, l.marks} {
		for _, r := range s.regions() {
			if t.describes.Contains(r.Lo) {
				r.parts |= 1 << len(parts)
				parts = append(parts, part{lo: t.origin + r.Lo/t.ratio, hi: t.origin + r.Lo/t.ratio, ratio: t.ratio})
			}
		}
	}
	begun := s.tables.covering(^workSpace, 1).covering(workSpace, l.decks.Size())
	s.Overhead = begun.cost()
}

func (s *Spaces) reset() {
	for _, y := range s.YoungSpaces() {
		*y = Young{Region: y.Region, starts: s.Starts, Here: y.Lo, origin: y.Lo}
	}
	for _, old := range s.SweptSpaces() {
		*old = Swept{Region: old.Region, starts: s.Starts, marks: s.Marks, decks: old.decks[:0], Top: old.Lo}
	}
	s.Large = Large{Region: s.Large.Region, Runs: s.Large.Runs[:0]}
	s.slivers = s.slivers[:0]
}

// YoungSpaces gives the young spaces in order of address.
func (s *Spaces) YoungSpaces() [3]*Young { return [3]*Young{&s.Aging[0], &s.Nursery, &s.Aging[1]} }

// SweptSpaces gives code and tenured, in order of address.
func (s *Spaces) SweptSpaces() [2]*Swept { return [2]*Swept{&s.Code, &s.Tenured} }

// Wipe forgets every object, so that another heap can use the mapping. Pages stay committed and
// keep their rubbish, since every allocation clears its own bytes.
func (s *Spaces) Wipe() {
	for _, y := range s.YoungSpaces() {
		if y != &s.Nursery || y.ResidentsEnd != 0 {
			s.Starts.Clear(y.Filled())
		}
		s.Cards.Clear(y.Used())
	}
	for _, old := range s.SweptSpaces() {
		s.Starts.Clear(old.Filled())
		s.Cards.Clear(old.Used())
	}
	s.Cards.Clear(s.Large.Used())
	s.reset()
}

// Free ends the reservation and settles its account.
func (s *Spaces) Free() error {
	s.Account.Give(s.Account.Used)
	return osmem.Free(s.mapping)
}

// Reserved gives the size of the reservation.
func (s *Spaces) Reserved() size { return size(len(s.mapping)) }

// SetAsideWorkSpace sizes the mark stack for the limit, and counts it and the decks in the account,
// so that a collection never has to ask for memory.
func (s *Spaces) SetAsideWorkSpace() bool {
	capacity, _ := s.Account.Capacity()
	want := markStackSize(capacity)
	if s.Account.Lender != nil {
		want = min(want, 64<<10) // many heaps share a budget, and most never mark
	}
	switch n := s.markStack.Lo + want - s.tables[0].lo; {
	case want < s.markStack.Size():
		s.backing().shrink(workSpace, n)
	case want > s.markStack.Size() && !s.backing().grow(Range{}, workSpace, n):
		return s.markStack.Size() > 0
	}
	s.markStack.Hi = s.markStack.Lo + want
	return true
}

// Resident bounds the memory that a mapping really holds. A high limit sets a large mark stack aside, of
// which a heap that has stayed small has touched little. A lender is told of all of it.
func (s *Spaces) Resident() size {
	if stack := s.markStack.Size(); s.Account.Lender == nil && s.Account.Peak < stack+stack/2 {
		return s.Account.Used - stack
	}
	return s.Account.Used
}

// MarkStack lends the mark stack, empty. It must not be appended to beyond its capacity.
func (s *Spaces) MarkStack() []uint64 {
	return s.Memory.Words(s.markStack.Lo, s.markStack.Hi)[:0]
}

// Destination points to the compactor's entry for the span that holds a.
func (s *Spaces) Destination(a addr) *uint64 {
	return s.Notes.Cards.Word(a / DestinationSpan * object.Word)
}

// ForgetDestinations gives the compactor's table for r back to the notes.
func (s *Spaces) ForgetDestinations(r Range) {
	clear(s.Notes.Cards.Words(r.Lo>>CardShift, object.AlignUp(r.Hi, DestinationSpan)>>CardShift))
}

// IsUnswept reports whether the colour of the object at a says whether it lives.
func (s *Spaces) IsUnswept(a addr) bool {
	return s.Tenured.Unswept.Contains(a) || s.Large.Unswept.Contains(a) || s.Code.Unswept.Contains(a)
}

func (s *Spaces) regionOf(a addr) *Region {
	switch {
	case a >= s.Large.Lo:
		return &s.Large.Region
	case a >= s.Tenured.Lo:
		return &s.Tenured.Region
	case a >= s.Code.Lo:
		return &s.Code.Region
	case a >= s.Aging[1].Lo:
		return &s.Aging[1].Region
	case a >= s.Nursery.Lo:
		return &s.Nursery.Region
	}
	return &s.Aging[0].Region
}

// RegionOf gives the range of the space that holds a.
func (s *Spaces) RegionOf(a addr) Range { return s.regionOf(a).Range }

// IsCommitted reports whether the byte at a may be read.
func (s *Spaces) IsCommitted(a addr) bool {
	r := s.regionOf(a)
	return a < r.High && !r.isHole(a)
}

// SpaceOf gives the space whose region holds a.
func (s *Spaces) SpaceOf(a addr) stats.Space {
	switch {
	case s.Nursery.Contains(a):
		return stats.Nursery
	case a < s.Young.Hi:
		return stats.Aging
	case a < s.Code.Hi:
		return stats.Code
	case a < s.Tenured.Hi:
		return stats.Tenured
	}
	return stats.Large
}

// Room describes the spaces, given the aging half in use.
func (s *Spaces) Room(active int) stats.Room {
	room := stats.Room{
		Nursery: s.Nursery.Room(), Aging: s.Aging[active].Room(),
		Tenured: s.Tenured.Room(), Code: s.Code.Room(), Large: s.Large.Room(),
		MarkStack: stats.Bytes(s.markStack.Size()),
		Committed: stats.Bytes(s.Account.Used), Limit: stats.Bytes(s.Account.Limit),
	}
	idle := stats.Bytes(s.Aging[1-active].Occupied) // its residents
	room.Aging.Size += idle
	room.Aging.Occupied += idle
	for _, r := range s.regions() {
		room.Cards += stats.Bytes(r.Used().Size() / CardSize)
		room.Decks += stats.Bytes(object.AlignUp(r.Used().Size(), DeckSize) / DeckSize)
	}
	return room
}
