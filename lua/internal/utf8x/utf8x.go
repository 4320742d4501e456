// Package utf8x is Lua's extended UTF-8, in which up to six bytes encode any value below 2^31.
package utf8x

import (
	"math/bits"
	"unicode/utf8"
)

const (
	// MaxRune is the largest value that has an encoding.
	MaxRune = 1<<31 - 1
	// MaxSize is the length of the longest encoding.
	MaxSize = 6
)

// Size is the length of the encoding of r, which must not be negative.
func Size(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	return (bits.Len32(uint32(r)) + 3) / 5 // n bytes hold 5n+1 bits.
}

// Append appends the encoding of r, which must not be negative.
func Append(dst []byte, r rune) []byte {
	size := Size(r)
	if size == 1 {
		return append(dst, byte(r))
	}
	shift := 6 * (size - 1)
	dst = append(dst, ^byte(0xff>>size)|byte(r>>shift))
	for shift -= 6; shift >= 0; shift -= 6 {
		dst = append(dst, 0x80|byte(r>>shift)&0x3f)
	}
	return dst
}

// IsContinuation reports whether c can only be a later byte of an encoding.
func IsContinuation(c byte) bool { return c&0xc0 == 0x80 }

// Decode reads the encoding at the start of text. size is 0 if there is none or it is overlong, and,
// unless lax, for a surrogate or a value above U+10FFFF.
func Decode(text []byte, lax bool) (r rune, size int) {
	if len(text) == 0 {
		return 0, 0
	}
	if text[0] < utf8.RuneSelf {
		return rune(text[0]), 1
	}
	size = bits.LeadingZeros8(^text[0])
	if size < 2 || size > MaxSize || size > len(text) {
		return 0, 0
	}
	r = rune(text[0] & (0x7f >> size))
	for _, c := range text[1:size] {
		if !IsContinuation(c) {
			return 0, 0
		}
		r = r<<6 | rune(c&0x3f)
	}
	if Size(r) != size || !lax && !utf8.ValidRune(r) {
		return 0, 0
	}
	return r, size
}

// Count counts the characters that start in text[from:to], and returns where it stopped: at or after
// to, or else at an invalid sequence. Count a long string in pieces, each from the last one's stop.
func Count(text []byte, from, to int, lax bool) (count, stop int) {
	for stop = from; stop < to; count++ {
		size := 1
		if text[stop] >= utf8.RuneSelf {
			if _, size = Decode(text[stop:], lax); size == 0 {
				break
			}
		}
		stop += size
	}
	return count, stop
}
