// Package space divides a heap's reservation into its five spaces and their side tables, and
// accounts for every page of them. It allocates and frees; it never traces.
//
// The reservation, from its base:
//
//	| zero page | aging A | nursery | aging B | code | tenured | large | decks | mark stack | side tables |
//
// The nursery lies between the aging halves so that whatever a young collection condemns is one
// range. Nothing here locks: the collector's world lock protects it all.
package space

import (
	"github.com/tenure/tenure/internal/object"
	"github.com/tenure/tenure/internal/osmem"
)

type (
	addr = object.Addr
	size = object.Size
)

// Limits of a layout.
const (
	MaxCeiling = 256 << 30 // keeps every offset within 40 bits
	MaxNursery = 128 << 20
	maxCode    = 1 << 30 // keeps offsets in the code space within 32 bits
)

var pageSize = size(osmem.PageSize)

// granule is the smallest page of any system, and the unit of what may share a larger one.
const granule = 4 << 10

// Range is the addresses from Lo up to Hi.
type Range = object.Range

// Geometry is all that a layout depends on. Heaps of one geometry can share mappings and images.
type Geometry struct {
	Ceiling size // the highest limit
	Nursery size // the nursery's largest size
}

// AgingRatio is the largest size of an aging half, in nurseries.
const AgingRatio = 2

// FitYoung gives the sizes of the nursery and of an aging half, for a nursery of n bytes. Each takes a
// page however small it is, so a heap that has only a few free does without aging, and then without either.
func FitYoung(n, free size) (nursery, aging size) {
	switch {
	case free < 2*pageSize:
		return 0, 0
	case free < 6*pageSize:
		return n, 0
	}
	return n, AgingRatio * n
}

// nurseryWindows is how many nurseries a checked build rotates through, so that a stale
// reference finds poison and not a newer object.
const nurseryWindows = 4

// layout places each part of the reservation.
type layout struct {
	aging                         [2]Range
	nursery, code, tenured, large Range
	decks, markStack              Range
	cards, notes, starts, marks   table
}

// table is a side table with one byte for every ratio bytes of the heap.
type table struct {
	origin    addr // where the byte for address 0 would be
	ratio     size
	describes Range
}

func (g Geometry) layout() (l layout, total size) {
	unit := size(DeckSize) // no two spaces share a deck
	if g.Nursery >= osmem.HugePageSize {
		unit = osmem.HugePageSize
	}
	next := unit
	take := func(n size) Range {
		r := Range{Lo: next, Hi: next + object.AlignUp(n, unit)}
		next = r.Hi
		return r
	}
	nursery := g.Nursery
	if object.Checked {
		nursery *= nurseryWindows
	}
	l.aging[0] = take(AgingRatio * g.Nursery)
	l.nursery = take(nursery)
	l.aging[1] = take(AgingRatio * g.Nursery)
	l.code = take(min(g.Ceiling/4, maxCode))
	l.tenured = take(g.Ceiling)
	l.large = take(g.Ceiling)

	unit = 64 // a cache line
	describe := func(lo, hi addr, ratio size) table {
		return table{origin: take((hi-lo)/ratio+object.Word).Lo - lo/ratio, ratio: ratio, describes: Range{Lo: lo, Hi: hi}}
	}
	l.decks = take(2 * object.AlignUp(l.large.Hi/DeckSize, object.Word))
	l.markStack = take(markStackSize(g.Ceiling))
	l.cards = describe(l.aging[0].Lo, l.large.Hi, CardSize)
	l.notes = describe(l.code.Lo, l.large.Hi, CardSize)
	l.starts = describe(l.aging[0].Lo, l.tenured.Hi, bitmapRatio)
	l.marks = describe(l.aging[0].Lo, l.tenured.Hi, bitmapRatio)
	return l, object.AlignUp(next, osmem.HugePageSize)
}

// Reserved gives the address space that a heap of this geometry takes.
func (g Geometry) Reserved() size {
	_, total := g.layout()
	return total
}

// LargeThreshold gives the size above which an object has pages of its own. With four at least, a fifth
// of them at most is wasted.
func (g Geometry) LargeThreshold() size { return min(max(g.Nursery/4, 4*pageSize), 256<<10) }

func markStackSize(limit size) size { return object.AlignUp(min(max(limit/256, 1), 4<<20), granule) }
