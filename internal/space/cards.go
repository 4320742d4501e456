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
	// A cycle has two more bits for an Unsettled card, which whoever decides its slots takes off: that
	// nobody has yet, and that a weak tail is among them.
	Undecided
	Guarded

	PointsToYoung = PointsToNursery | PointsToAging
)

// The top two bits of the note for a large object's header are its colour.
const largeColorShift = 6

// Cards is a table of cards and its table of decks. A heap has two: the write barrier's, and a cycle's
// notes, which the barrier must not overwrite.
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

const eachByte = 0x0101010101010101

// Scan calls visit for each run of cards in r that have any of the wanted bits, and counts the
// cards and decks. First it takes the bits in clean off those cards, and those that are also
// wanted off their decks; visit may set them again. r starts at a deck.
func (c Cards) Scan(r Range, wanted, clean CardBits, visit func(run Range)) (cards, decks int) {
	if r.Size() == 0 {
		return 0, 0
	}
	// A visit may fill the space beyond r, and set cards there that this scan never comes to. So the
	// deck that they share with r is cleaned before the first visit.
	last := object.AlignDown(r.Hi-1, DeckSize)
	lastWas := c.takeDeck(last, clean&wanted)
	inWord := uint64(wanted) * eachByte
	for deck := r.Lo; deck < last; deck += DeckSize {
		switch {
		case deck%(8*DeckSize) == 0 && deck+8*DeckSize <= last && *c.Decks.Word(deck >> DeckShift)&inWord == 0:
			deck += 7 * DeckSize
		case c.takeDeck(deck, clean&wanted)&wanted != 0:
			cards, decks = cards+c.scanDeck(Range{Lo: deck, Hi: deck + DeckSize}, wanted, clean, visit), decks+1
		}
	}
	if (lastWas|*c.Deck(last))&wanted != 0 {
		cards, decks = cards+c.scanDeck(Range{Lo: last, Hi: r.Hi}, wanted, clean, visit), decks+1
	}
	return cards, decks
}

// takeDeck takes some bits off a deck, and gives what it held. It writes to no deck that lacks them.
func (c Cards) takeDeck(deck addr, clean CardBits) CardBits {
	was := *c.Deck(deck)
	if was&clean != 0 {
		*c.Deck(deck) = was &^ clean
	}
	return was
}

func (c Cards) scanDeck(r Range, wanted, clean CardBits, visit func(run Range)) (cards int) {
	for a := c.NextCard(r, wanted); a < r.Hi; a = c.NextCard(Range{Lo: a, Hi: r.Hi}, wanted) {
		lo := a
		for ; a < r.Hi && *c.Card(a)&wanted != 0; a += CardSize {
			*c.Card(a) &^= clean
			cards++
		}
		visit(Range{Lo: lo, Hi: a})
	}
	return cards
}

// NextRun is Scan for a caller that may stop after any run, and gives the first, of most cards at
// most, or an empty one at the end of r. r starts at a deck, or where the last run ended.
func (c Cards) NextRun(r Range, wanted, clean CardBits, most int) Range {
	inWord := uint64(wanted) * eachByte
	for a := r.Lo; a < r.Hi; {
		switch {
		case a%(8*DeckSize) == 0 && a+8*DeckSize <= r.Hi && *c.Decks.Word(a >> DeckShift)&inWord == 0:
			a += 8 * DeckSize
			continue
		case a%DeckSize == 0 && *c.Deck(a)&wanted == 0:
			a += DeckSize
			continue
		case a%DeckSize == 0:
			*c.Deck(a) &^= clean & wanted
		}
		end := inDeck(Range{Lo: a, Hi: r.Hi}).Hi
		if a = c.NextCard(Range{Lo: a, Hi: end}, wanted); a < end {
			run := Range{Lo: a, Hi: a}
			for ; run.Hi < end && most > 0 && *c.Card(run.Hi)&wanted != 0; run.Hi, most = run.Hi+CardSize, most-1 {
				*c.Card(run.Hi) &^= clean
			}
			return run
		}
	}
	return Range{Lo: r.Hi, Hi: r.Hi}
}

// NextCard gives the first card of r that has any of the wanted bits, or r.Hi. r starts at a card.
func (c Cards) NextCard(r Range, wanted CardBits) addr {
	inWord := uint64(wanted) * eachByte
	for a := r.Lo; a < r.Hi; {
		group := object.AlignDown(a, 8*CardSize)
		if found := *c.Cards.Word(group >> CardShift) & inWord >> ((a - group) / CardSize * 8); found != 0 {
			return min(a+addr(bits.TrailingZeros64(found)/8)*CardSize, r.Hi)
		}
		for a = group + 8*CardSize; a+32*CardSize <= r.Hi; a += 32 * CardSize {
			if w := object.View[[4]uint64](c.Cards.Word(a >> CardShift)); (w[0]|w[1]|w[2]|w[3])&inWord != 0 {
				break
			}
		}
	}
	return r.Hi
}

// Estimate guesses how many cards of r have any of the wanted bits, from a sample of its decks.
func (c Cards) Estimate(r Range, wanted CardBits) int {
	const most = 32
	decks := c.Decks.Bytes(r.Lo>>DeckShift, object.AlignUp(r.Hi, DeckSize)>>DeckShift)
	stride, found := (len(decks)/most)|1, 0
	for i := 0; i < len(decks); i += stride {
		if decks[i]&wanted == 0 {
			continue
		}
		deck := inDeck(Range{Lo: r.Lo + size(i)*DeckSize, Hi: r.Hi})
		for a := c.NextCard(deck, wanted); a < deck.Hi; a = c.NextCard(Range{Lo: a + CardSize, Hi: deck.Hi}, wanted) {
			found++
		}
	}
	return found * stride
}
