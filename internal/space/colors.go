package space

import (
	"sync/atomic"

	"github.com/tenure/tenure/internal/object"
)

// Color is what marking knows of an object. It is two bits.
type Color uint8

// The colours.
const (
	White    Color = 0
	Grey     Color = 1 // reached, and yet to be scanned
	Retained Color = 2 // reached only from objects that are about to be finalized
	Black          = Grey | Retained
)

// Colors holds the colours outside the objects, whose headers the threads may write meanwhile.
//
// Below the large-object space the two bits are the marks of an object's first two words. The marks
// of its other words are set when it is scanned, so that a sweep need read no object. A large object
// has them in the note for its header.
type Colors struct {
	Marks   Bitmap
	Notes   Cards
	LargeLo addr
	Shared  bool // several markers are running
}

// Of gives the colour of obj.
func (c *Colors) Of(obj object.Ref) (color Color) {
	a := addr(obj)
	if a >= c.LargeLo {
		return Color(*c.Notes.Card(a) >> largeColorShift)
	}
	if c.Marks.Has(a) {
		color = Grey
	}
	if c.Marks.Has(a + object.Word) {
		color |= Retained
	}
	return color
}

// IsReached reports whether obj is Grey or Black.
func (c *Colors) IsReached(obj object.Ref) bool {
	if addr(obj) >= c.LargeLo {
		return Color(*c.Notes.Card(addr(obj))>>largeColorShift)&Grey != 0
	}
	return c.Marks.Has(addr(obj))
}

// Paint adds Retained or Black to the colour of an object of n bytes. Of the markers that paint one
// object black at once, it reports true to one.
func (c *Colors) Paint(obj object.Ref, n size, color Color) (first bool) {
	a := addr(obj)
	if a >= c.LargeLo {
		return c.addLarge(a, color)
	}
	if color == Retained {
		a, n = a+object.Word, n-object.Word
	}
	first = c.Add(c.Marks.Word(a), Mask(a, a+n))&Bit(a) == 0
	for next := object.AlignUp(a+1, BitmapSpan); next < a+n; next += BitmapSpan {
		c.Add(c.Marks.Word(next), Mask(next, a+n))
	}
	return first
}

// Hint gives a white object just the two bits of a colour, or makes a retained one Grey.
func (c *Colors) Hint(obj object.Ref, color Color) {
	a := addr(obj)
	switch wasRetained := !c.Shared && c.Of(obj) == Retained; {
	case a >= c.LargeLo && wasRetained:
		*c.Notes.Card(a) ^= CardBits(Retained^color) << largeColorShift
	case a >= c.LargeLo:
		c.addLarge(a, color)
	case color == Retained:
		c.Marks.Set(a + object.Word)
	default:
		if c.Add(c.Marks.Word(a), Bit(a)); wasRetained {
			c.Marks.Unset(a + object.Word)
		}
	}
}

// Fade makes a black object retained.
func (c *Colors) Fade(obj object.Ref) {
	if a := addr(obj); a >= c.LargeLo {
		*c.Notes.Card(a) &^= CardBits(Grey) << largeColorShift
	} else {
		c.Marks.Unset(a)
	}
}

func (c *Colors) addLarge(a addr, color Color) (first bool) {
	i := a >> CardShift
	shift := i%object.Word*8 + largeColorShift
	return Color(c.Add(c.Notes.Cards.Word(object.AlignDown(i, object.Word)), uint64(color)<<shift)>>shift)&Grey == 0
}

// Add sets some bits of a word, and gives what it held.
func (c *Colors) Add(at *uint64, set uint64) (before uint64) {
	if before = *at; !c.Shared {
		*at = before | set
	} else if set&^before != 0 {
		before = atomic.OrUint64(at, set)
	}
	return before
}

// takeLarge makes a large object white, and reports whether it was not.
func (c *Colors) takeLarge(a addr) bool {
	note := c.Notes.Card(a)
	color := Color(*note >> largeColorShift)
	*note &^= CardBits(Black) << largeColorShift
	return color != White
}
