package cformat

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/tenure/tenure/lua/internal/number"
)

// AppendFloat is %a, %A, %e, %E, %f, %g and %G.
func (s Spec) AppendFloat(dst []byte, f float64) []byte {
	start := len(dst)
	dst = s.appendSign(dst, math.Signbit(number.FlipNaN(f)))
	f = math.Abs(f)
	switch {
	case math.IsNaN(f):
		return s.pad(append(dst, "nan"...), start, start, false)
	case math.IsInf(f, 1):
		return s.pad(append(dst, "inf"...), start, start, false)
	case s.Verb|0x20 == 'a':
		return s.pad(s.appendHexadecimal(append(dst, "0x"...), f), start, len(dst)+2, true)
	}
	return s.pad(s.appendDecimal(dst, f), start, len(dst), true)
}

func (s Spec) appendDecimal(dst []byte, f float64) []byte {
	start, verb, precision := len(dst), s.Verb|0x20, 6
	if s.has(hasPrecision) {
		precision = s.precision
	}
	if verb == 'g' {
		precision = max(precision, 1)
	}
	if verb == 'f' {
		dst = appendFixed(dst, f, precision)
	} else {
		dst = strconv.AppendFloat(dst, f, verb, precision, 64)
	}
	if !s.has(alternate) {
		return dst
	}
	end := len(dst)
	if i := bytes.IndexByte(dst[start:], 'e'); i >= 0 {
		end = start + i
	}
	if bytes.IndexByte(dst[start:], '.') < 0 {
		dst = insert(dst, end, '.', 1)
		end++
	}
	if verb == 'g' {
		significant := bytes.TrimLeft(dst[start:end], "0.")
		count := len(significant) - bytes.Count(significant, []byte{'.'})
		dst = insert(dst, end, '0', precision-max(count, 1))
	}
	return dst
}

// appendFixed is %f for f >= 0. Everyday values need only one 128-bit product.
func appendFixed(dst []byte, f float64, precision int) []byte {
	if f < 0x1p-11 || f >= 0x1p52 || precision == 0 || precision > 18 {
		return strconv.AppendFloat(dst, f, 'f', precision, 64)
	}
	raw := math.Float64bits(f)
	mantissa, shift := raw&(1<<52-1)|1<<52, 1075-raw>>52
	whole, scale := mantissa>>shift, uint64(math.Pow10(precision))
	fraction, rest := bits.Mul64(mantissa<<(64-shift), scale)
	if rest > 1<<63 || rest == 1<<63 && fraction&1 == 1 {
		fraction++
	}
	if fraction == scale {
		whole, fraction = whole+1, 0
	}
	// Adding scale keeps the fraction's leading zeros, behind a 1 that becomes the point.
	dst = strconv.AppendUint(dst, whole, 10)
	point := len(dst)
	dst = strconv.AppendUint(dst, scale+fraction, 10)
	dst[point] = '.'
	return dst
}

// appendHexadecimal follows glibc: a subnormal starts with 0, and rounding may carry to 2.
func (s Spec) appendHexadecimal(dst []byte, f float64) []byte {
	const hexDigits, fractionDigits = "0123456789abcdef", 13
	raw := math.Float64bits(f)
	mantissa, exponent := raw&(1<<52-1), int64(0)
	if raw>>52 != 0 {
		mantissa, exponent = mantissa|1<<52, int64(raw>>52)-1023
	} else if raw != 0 {
		exponent = -1022
	}
	count := s.precision
	if !s.has(hasPrecision) {
		count = fractionDigits - bits.TrailingZeros64(mantissa|1<<52)/4
	} else if count < fractionDigits {
		dropped := 4 * (fractionDigits - count)
		mantissa += 1<<(dropped-1) - 1 + mantissa>>dropped&1
	}
	dst = append(dst, hexDigits[mantissa>>52])
	if count > 0 || s.has(alternate) {
		dst = append(dst, '.')
	}
	for range count {
		dst = append(dst, hexDigits[mantissa>>48&15])
		mantissa <<= 4
	}
	if dst = append(dst, 'p'); exponent >= 0 {
		dst = append(dst, '+')
	}
	return strconv.AppendInt(dst, exponent, 10)
}
