package cformat

import (
	"math"
	"strconv"
)

// AppendQuotedInteger is %q of an integer.
func AppendQuotedInteger(dst []byte, value int64) []byte {
	if value == math.MinInt64 {
		return append(dst, "0x8000000000000000"...) // In decimal it would read back as a float.
	}
	return strconv.AppendInt(dst, value, 10)
}

// AppendQuotedFloat is %q of a float.
func AppendQuotedFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "(0/0)"...)
	case math.IsInf(f, 1):
		return append(dst, "1e9999"...)
	case math.IsInf(f, -1):
		return append(dst, "-1e9999"...)
	}
	return Spec{Verb: 'a'}.AppendFloat(dst, f)
}

// AppendEscaped appends the next piece of %q of a string, without the quotes, and returns how many
// bytes of text it used. Call it with all the rest of the string, until none is left.
func AppendEscaped(dst, text []byte) (out []byte, used int) {
	const longestEscape = 4
	for limit := len(dst) + MaxItemSize - longestEscape; used < len(text) && len(dst) <= limit; used++ {
		switch c := text[used]; {
		case c == '"' || c == '\\' || c == '\n':
			dst = append(dst, '\\', c)
		case c >= ' ' && c != 0x7f:
			dst = append(dst, c)
		case used+1 < len(text) && text[used+1]-'0' < 10:
			dst = append(dst, '\\', '0'+c/100, '0'+c/10%10, '0'+c%10)
		default:
			dst = strconv.AppendUint(append(dst, '\\'), uint64(c), 10)
		}
	}
	return dst, used
}
