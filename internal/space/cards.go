package space

import (
	"math/bits"
	"sync/atomic"

	"github.com/tenure/tenure/internal/object"
)

// A card describes CardSize bytes of the heap, and a deck is the union of its 1,024 cards.
const (
	CardShift = 8
	DeckShift = 18
	CardSize  = 1 << CardShift
	DeckSize  = 1 << DeckShift
)

// CardBits is the content of a card or a deck.
type CardBits = uint8

// What a card can say about its slots.
const (
	PointsToNursery CardBits = 1 << iota
	PointsToAging
	// Unsettled marks weak slots that the running collection must come back to. The cards are its
	// list of weak objects, which therefore cannot overflow.
	Unsettled
	// Dropped marks the headers of objects that did not fit on the mark stack.
	Dropped

	PointsToYoung = PointsToNursery | PointsToAging
)

// Cards is the card table and the deck table.
type Cards struct{ Cards, Decks object.Memory }

// Card points to the card for a.
func (c Cards) Card(a addr) *CardBits { return c.Cards.Byte(a >> CardShift) }

// Deck points to the deck for a.
func (c Cards) Deck(a addr) *CardBits { return c.Decks.Byte(a >> DeckShift) }

// Dirty is the write barrier's store. Between collections no other bit is set, so threads can race.
func (c Cards) Dirty(a addr) {
	*c.Cards.Byte(a >> CardShift) = PointsToYoung
	*c.Decks.Byte(a >> DeckShift) = PointsToYoung
}

// DirtyRange dirties the cards of all slots from lo up to hi.
func (c Cards) DirtyRange(lo, hi addr) {
	for a := object.AlignDown(lo, CardSize); a < hi; a += CardSize {
		c.Dirty(a)
	}
}

// Add sets more bits in the card and the deck for a.
func (c Cards) Add(a addr, more CardBits) {
	*c.Card(a) |= more
	*c.Deck(a) |= more
}

// AddShared is Add for markers that run at once.
func (c Cards) AddShared(a addr, more CardBits) {
	addToByte(c.Cards, a>>CardShift, more)
	addToByte(c.Decks, a>>DeckShift, more)
}

func addToByte(table object.Memory, i addr, more CardBits) {
	if *table.Byte(i)&more != more {
		atomic.OrUint64(table.Word(object.AlignDown(i, object.Word)), uint64(more)<<(i%object.Word*8))
	}
}

// Clear cleans the cards of r, and the decks that start in it: r must reach the end of whatever
// is in use in its last deck. It writes only to dirty decks, so untouched pages stay so.
func (c Cards) Clear(r Range) {
	for deck := object.AlignDown(r.Lo, DeckSize); deck < r.Hi; deck += DeckSize {
		if *c.Deck(deck) == 0 {
			continue
		}
		lo, hi := max(deck, r.Lo), object.AlignUp(min(deck+DeckSize, r.Hi), CardSize)
		clear(c.Cards.Bytes(lo>>CardShift, hi>>CardShift))
		if deck >= r.Lo {
			*c.Deck(deck) = 0
		}
	}
}

// Scan calls visit for each run of cards in r that have any of the wanted bits, and counts the
// cards and decks. First it takes the bits in clean off those cards, and those that are also
// wanted off their decks; visit may set them again. r starts at a deck.
func (c Cards) Scan(r Range, wanted, clean CardBits, visit func(run Range)) (cards, decks int) {
	const eachByte = 0x0101010101010101
	inWord := uint64(wanted) * eachByte
	for deck := r.Lo; deck < r.Hi; deck += DeckSize {
		if deck%(8*DeckSize) == 0 && deck+8*DeckSize <= r.Hi && *c.Decks.Word(deck >> DeckShift)&inWord == 0 {
			deck += 7 * DeckSize
			continue
		}
		if *c.Deck(deck)&wanted == 0 {
			continue
		}
		decks++
		*c.Deck(deck) &^= clean & wanted
		end := min(deck+DeckSize, r.Hi)
		for a := deck; a < end; {
			group := object.AlignDown(a, 8*CardSize)
			dirty := *c.Cards.Word(group >> CardShift) & inWord >> ((a - group) / CardSize * 8)
			if dirty == 0 {
				a = group + 8*CardSize
				continue
			}
			a += addr(bits.TrailingZeros64(dirty)/8) * CardSize
			lo := a
			for ; a < end && *c.Card(a)&wanted != 0; a += CardSize {
				*c.Card(a) &^= clean
				cards++
			}
			if lo < a {
				visit(Range{Lo: lo, Hi: a})
			}
		}
	}
	return cards, decks
}
