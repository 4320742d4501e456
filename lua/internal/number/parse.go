package number

import (
	"math"
	"strconv"
	"unsafe"
)

// Number is an integer or a float.
type Number struct {
	IsFloat bool
	Int     int64
	Float   float64
}

// Parse converts a decimal or hexadecimal numeral, with optional sign and surrounding space.
// Hexadecimal integers wrap around; decimal ones that overflow become floats.
func Parse(text []byte) (Number, bool) { return parse(text, true) }

func parse(text []byte, hexWraps bool) (Number, bool) {
	const exactHexDigits = 15
	text, negative := trimSign(text)
	base, marker := uint64(10), byte('e')
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		text, base, marker = text[2:], 16, 'p'
	}
	value, length := leadingDigits(text, base)
	isInteger := base == 16 && (hexWraps || length <= exactHexDigits) || base == 10 && fitsInteger(text, value, negative)
	if length > 0 && length == len(text) && isInteger {
		return Number{Int: signed(value, negative)}, true
	}
	n := numeral{whole: text[:length]}
	if !n.readTail(text[length:], base, marker) {
		return Number{}, false
	}
	var f float64
	if base == 16 {
		f = n.hexadecimal()
	} else {
		f = n.decimal()
	}
	if negative {
		f = -f
	}
	return Number{IsFloat: true, Float: f}, true
}

// ParseInBase is tonumber(text, base) for a base from 2 to 36. The result wraps around.
func ParseInBase(text []byte, base int) (int64, bool) {
	text, negative := trimSign(text)
	value, length := leadingDigits(text, uint64(base))
	if length == 0 || length < len(text) {
		return 0, false
	}
	return signed(value, negative), true
}

func signed(magnitude uint64, negative bool) int64 {
	if negative {
		return -int64(magnitude)
	}
	return int64(magnitude)
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }

// trimSign removes the surrounding space and the sign.
func trimSign(text []byte) (rest []byte, negative bool) {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return cutSign(text)
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// digitValue is at least 36 for a byte that is a digit in no base.
func digitValue(c byte) uint64 {
	if c-'0' < 10 {
		return uint64(c - '0')
	}
	return uint64((c|0x20)-'a') + 10
}

func leadingDigits(text []byte, base uint64) (wrapped uint64, length int) {
	for i, c := range text {
		digit := digitValue(c)
		if digit >= base {
			return wrapped, i
		}
		wrapped = wrapped*base + digit
	}
	return wrapped, len(text)
}

func fitsInteger(digits []byte, wrapped uint64, negative bool) bool {
	const mostDigits = 19
	for len(digits) > mostDigits && digits[0] == '0' {
		digits = digits[1:]
	}
	return len(digits) <= mostDigits && (wrapped < twoTo63 || negative && wrapped == twoTo63)
}

// numeral is an unsigned float's text, taken apart.
type numeral struct {
	whole, fraction []byte
	exponent        int64
}

// readTail reads the fraction and the exponent, and reports whether the numeral is well formed.
func (n *numeral) readTail(text []byte, base uint64, marker byte) bool {
	if len(text) > 0 && text[0] == '.' {
		_, length := leadingDigits(text[1:], base)
		n.fraction, text = text[1:1+length], text[1+length:]
	}
	if len(n.whole)+len(n.fraction) == 0 {
		return false
	}
	if len(text) == 0 {
		return true
	}
	if text[0]|0x20 != marker {
		return false
	}
	text, negative := cutSign(text[1:])
	var exponent uint64
	for _, c := range text {
		if c-'0' >= 10 {
			return false
		}
		exponent = min(exponent*10+uint64(c-'0'), 1<<50)
	}
	n.exponent = signed(exponent, negative)
	return len(text) > 0
}

// significant appends as many digits as dst has room for, without leading zeros. If it drops any
// but zeros, it ends with a 1, which rounds the same way. scale is the power of the base that the
// digits, read as an integer, are to be multiplied by.
func (n *numeral) significant(dst []byte) (digits []byte, scale int64) {
	scale = -int64(len(n.fraction))
	for _, part := range [...][]byte{n.whole, n.fraction} {
		for _, c := range part {
			switch {
			case len(dst) == cap(dst):
				scale++
				if c != '0' {
					dst[len(dst)-1] = '1'
				}
			case len(dst) > 0 || c != '0':
				dst = append(dst, c)
			}
		}
	}
	return dst, scale
}

func (n *numeral) decimal() float64 {
	if len(n.whole)+len(n.fraction) <= 15 && n.exponent == 0 {
		// Both operands are exact, so the division rounds once.
		whole, _ := leadingDigits(n.whole, 10)
		fraction, _ := leadingDigits(n.fraction, 10)
		scale := math.Pow10(len(n.fraction))
		return (float64(whole)*scale + float64(fraction)) / scale
	}
	// No midpoint between two floats has more than 768 significant digits.
	const mostDigits = 780
	var buffer [mostDigits + 8]byte
	digits, scale := n.significant(buffer[:0:mostDigits])
	if len(digits) == 0 {
		return 0
	}
	text := strconv.AppendInt(append(buffer[:len(digits)], 'e'), max(-9999, min(scale+n.exponent, 9999)), 10)
	return parseWellFormed(text)
}

func (n *numeral) hexadecimal() float64 {
	const mostDigits = 18
	buffer := [3 + mostDigits + 8]byte{'0', 'x', '0'}
	digits, scale := n.significant(buffer[3 : 3 : 3+mostDigits])
	text := strconv.AppendInt(append(buffer[:3+len(digits)], 'p'), max(-9999, min(4*scale+n.exponent, 9999)), 10)
	return parseWellFormed(text)
}

func parseWellFormed(text []byte) float64 {
	// The only possible error is overflow, and the infinity that comes with it is Lua's answer.
	f, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	return f
}

// ParsingSteps bounds the work of parsing n, beyond reading its digits. Rounding a hard case takes time
// in proportion to the exponent.
func (n Number) ParsingSteps() int {
	if !n.IsFloat || n.Float == 0 {
		return 0
	}
	exponent := int(math.Float64bits(n.Float)>>fractionBits&0x7FF) - 1023
	return 2 * max(exponent, -exponent)
}
