package space

import (
	"math/bits"

	"github.com/tenure/tenure/internal/object"
)

const (
	bitmapRatio = 64               // bytes of heap for each byte of bitmap
	BitmapSpan  = 64 * object.Word // bytes of heap for each word of bitmap
)

// Bitmap has one bit for each word of the heap below the large-object space.
type Bitmap struct{ mem object.Memory }

// Word points to the bitmap word that holds the bit for a.
func (b Bitmap) Word(a addr) *uint64 { return b.mem.Word(a / BitmapSpan * object.Word) }

// Bit gives the mask of a's bit within its word.
func Bit(a addr) uint64 { return 1 << (a / object.Word % 64) }

// Has reports whether a's bit is set.
func (b Bitmap) Has(a addr) bool { return *b.Word(a)&Bit(a) != 0 }

// Set sets a's bit.
func (b Bitmap) Set(a addr) { *b.Word(a) |= Bit(a) }

// Unset clears a's bit.
func (b Bitmap) Unset(a addr) { *b.Word(a) &^= Bit(a) }

// SetRange sets the bits of r.
func (b Bitmap) SetRange(r Range) {
	if r.Lo >= r.Hi {
		return
	}
	words := b.Words(r)
	words[0] |= Mask(r.Lo, r.Hi)
	if last := len(words) - 1; last > 0 {
		for i := 1; i < last; i++ {
			words[i] = ^uint64(0)
		}
		words[last] |= Bit(r.Hi-object.Word)<<1 - 1
	}
}

// UnsetRange clears the bits of r, and no others.
func (b Bitmap) UnsetRange(r Range) {
	for a := r.Lo; a < r.Hi; a = object.AlignUp(a+1, BitmapSpan) {
		*b.Word(a) &^= Mask(a, r.Hi)
	}
}

// Words lends the bitmap words that hold any bit of r.
func (b Bitmap) Words(r Range) []uint64 {
	return b.mem.Words(r.Lo/BitmapSpan*object.Word, object.AlignUp(r.Hi, BitmapSpan)/BitmapSpan*object.Word)
}

// Clear clears the bitmap words that hold any bit of r.
func (b Bitmap) Clear(r Range) { clear(b.Words(r)) }

// Mask gives those bits from lo up to hi that are in lo's word.
func Mask(lo, hi addr) uint64 {
	if hi/BitmapSpan > lo/BitmapSpan {
		return -Bit(lo)
	}
	return Bit(hi) - Bit(lo)
}

// Next gives the first address from lo up to hi whose bit is set, or hi.
func (b Bitmap) Next(lo, hi addr) addr { return b.next(lo, hi, 0) }

// NextClear gives the first address from lo up to hi whose bit is clear, or hi.
func (b Bitmap) NextClear(lo, hi addr) addr { return b.next(lo, hi, ^uint64(0)) }

func (b Bitmap) next(lo, hi addr, invert uint64) addr {
	if lo >= hi {
		return hi
	}
	if w := (*b.Word(lo) ^ invert) >> (lo / object.Word % 64); w != 0 {
		return min(object.AlignDown(lo, object.Word)+addr(bits.TrailingZeros64(w))*object.Word, hi)
	}
	for i, w := range b.Words(Range{Lo: lo, Hi: hi})[1:] {
		if w != invert {
			return min(object.AlignDown(lo, BitmapSpan)+addr(i+1)*BitmapSpan+addr(bits.TrailingZeros64(w^invert))*object.Word, hi)
		}
	}
	return hi
}

// Previous gives the last address at or below a whose bit is set, or 0. It may stop looking
// below floor.
func (b Bitmap) Previous(a, floor addr) addr {
	mask := Bit(a)<<1 - 1
	for a = object.AlignDown(a, BitmapSpan); a+BitmapSpan > floor; a -= BitmapSpan {
		if w := *b.Word(a) & mask; w != 0 {
			return a + addr(bits.Len64(w)-1)*object.Word
		}
		mask = ^uint64(0)
	}
	return 0
}

// Count gives the bytes of heap from lo up to hi whose bits are set.
func (b Bitmap) Count(lo, hi addr) size {
	n, mask := 0, -Bit(lo)
	for ; lo/BitmapSpan < hi/BitmapSpan; lo += BitmapSpan {
		n += bits.OnesCount64(*b.Word(lo) & mask)
		mask = ^uint64(0)
	}
	return size(n+bits.OnesCount64(*b.Word(lo)&mask&(Bit(hi)-1))) * object.Word
}

// Intersect clears each bit of r that is clear in other.
func (b Bitmap) Intersect(other Bitmap, r Range) {
	kept := other.Words(r)
	for i, words := 0, b.Words(r); i < len(words); i++ {
		words[i] &= kept[i]
	}
}
