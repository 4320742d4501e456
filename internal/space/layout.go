// Package space divides a heap's reservation into its five spaces and their side tables, and
// accounts for every page of them. It allocates and frees; it never traces.
//
// The reservation, from its base:
//
//	| zero page | aging A | nursery | aging B | code | tenured | large | side tables | mark stack |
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

// Range is the addresses from Lo up to Hi.
type Range = object.Range

// Geometry is all that a layout depends on. Heaps of one geometry can share mappings and images.
type Geometry struct {
	Ceiling size // the highest limit
	Nursery size // the nursery's largest size
}

// AgingRatio is the largest size of an aging half, in nurseries.
const AgingRatio = 2

// nurseryWindows is how many nurseries a checked build rotates through, so that a stale
// reference finds poison and not a newer object.
const nurseryWindows = 4

// layout places each part of the reservation.
type layout struct {
	aging                              [2]Range
	nursery, code, tenured, large      Range
	decks, cards, starts, marks, notes Range
	markStack                          Range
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

	unit = pageSize
	l.decks = take(2 * object.AlignUp(l.large.Hi/DeckSize, object.Word))
	l.cards = take(l.large.Hi / CardSize)
	l.starts = take(l.tenured.Hi/bitmapRatio + object.Word)
	l.marks = take(l.tenured.Hi/bitmapRatio + object.Word)
	l.notes = take(l.large.Hi/CardSize + object.Word)
	l.markStack = take(markStackSize(g.Ceiling))
	return l, object.AlignUp(next, osmem.HugePageSize)
}

// Reserved gives the address space that a heap of this geometry takes.
func (g Geometry) Reserved() size {
	_, total := g.layout()
	return total
}

// LargeThreshold gives the size above which an object has pages of its own.
func (g Geometry) LargeThreshold() size { return min(max(g.Nursery/4, 16<<10), 256<<10) }

func markStackSize(limit size) size { return object.AlignUp(min(limit/256, 4<<20), pageSize) }
