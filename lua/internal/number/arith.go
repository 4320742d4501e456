// Package number is Lua's arithmetic, and its conversions between numbers and text.
//
// Nothing here allocates or keeps its input. Parse and ParseInBase are linear in the text, so a
// caller burns fuel by its length; everything else takes bounded time.
//
// Pow, Exp, the logarithms and the trigonometric functions replace package math's, which are often
// wrong in the last place. They carry about 62 bits and round once, so they almost always return the
// nearest float, as glibc does. The compiler may fuse x*y+z on arm64; float64(x*y) forbids that, and
// every product here that meets a sum is either so written or exact, so all machines agree.
package number

import (
	"math"
	"math/bits"
)

const (
	twoTo63      = 1 << 63
	fractionBits = 52
	fractionMask = 1<<fractionBits - 1
	exponentBias = 1023
)

// FloorDiv is a // b. b must not be zero.
func FloorDiv(a, b int64) int64 {
	q := a / b
	if a^b < 0 && q*b != a {
		q--
	}
	return q
}

// FloorMod is a % b, which has the sign of b. b must not be zero.
func FloorMod(a, b int64) int64 {
	r := a % b
	if r != 0 && r^b < 0 {
		r += b
	}
	return r
}

// FloatMod is Lua's a % b, which has the sign of b.
func FloatMod(a, b float64) float64 {
	r := Fmod(a, b)
	if r > 0 && b < 0 || r < 0 && b > 0 {
		r += b
	}
	return r
}

// Fmod is C's fmod: the exact remainder of a / b, with the sign of a.
func Fmod(a, b float64) float64 {
	x, y := math.Abs(a), math.Abs(b)
	if x < y {
		return a
	}
	if q := x / y; q < 1<<fractionBits {
		// The rounded quotient is at most one too large, and either remainder is representable.
		r := math.FMA(-float64(int64(q)), y, x)
		if r < 0 {
			r += y
		}
		return math.Copysign(r, a)
	}
	if y == 0 || x > math.MaxFloat64 || math.IsNaN(x+y) {
		return invalid(firstNaN(a, a+b))
	}
	rest, xExponent := integerAndExponent(x)
	divisor, yExponent := integerAndExponent(y)
	rest %= divisor
	for gap := uint(xExponent - yExponent); gap > 0; {
		shift := min(gap, 64)
		_, rest = bits.Div64(rest>>(64-shift), rest<<shift, divisor)
		gap -= shift
	}
	return math.Copysign(math.Ldexp(float64(rest), yExponent), a)
}

// integerAndExponent splits a finite, positive x into m * 2^e, with m of exactly 53 bits.
func integerAndExponent(x float64) (m uint64, e int) {
	fraction, e := math.Frexp(x)
	return uint64(fraction * (1 << 53)), e - 53
}

// invalid is the result of an operation outside its domain: the operand if that is a NaN, else the
// NaN that prints as "-nan", which is what the processor makes.
func invalid(operand float64) float64 {
	if math.IsNaN(operand) {
		return operand
	}
	return FlipNaN(math.Copysign(math.NaN(), -1))
}

// ShiftLeft is a << n. A negative n shifts right, bringing in zeros.
func ShiftLeft(a, n int64) int64 {
	if n < 0 {
		return int64(uint64(a) >> uint64(-n))
	}
	return a << uint64(n)
}

// ToInteger returns the integer equal to f, if there is one.
func ToInteger(f float64) (int64, bool) {
	if i := int64(f); float64(i) == f && f < twoTo63 {
		return i, true
	}
	return 0, false
}

// ToFloat gives n as a float.
func (n Number) ToFloat() float64 {
	if n.IsFloat {
		return n.Float
	}
	return float64(n.Int)
}

// ToInteger gives the integer equal to n, if there is one.
func (n Number) ToInteger() (int64, bool) {
	if n.IsFloat {
		return ToInteger(n.Float)
	}
	return n.Int, true
}
