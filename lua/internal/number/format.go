package number

import (
	"bytes"
	"math"
	"strconv"
)

// MaxTextSize bounds what AppendFloat appends, and an integer's decimal text.
const MaxTextSize = 24

// AppendFloat appends f as tostring shows it: "%.14g", with ".0" if that looks like an integer.
func AppendFloat(dst []byte, f float64) []byte {
	if i := int64(f); float64(i) == f && i != 0 && -1e14 < i && i < 1e14 {
		return append(strconv.AppendInt(dst, i, 10), ".0"...)
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		if math.Signbit(FlipNaN(f)) {
			dst = append(dst, '-')
		}
		if math.IsNaN(f) {
			return append(dst, "nan"...)
		}
		return append(dst, "inf"...)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'g', 14, 64)
	if bytes.IndexByte(dst[start:], '.') < 0 && bytes.IndexByte(dst[start:], 'e') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendCompatFloat appends f as tostring shows it in compat mode: as an integer if it is one, and
// otherwise with all its digits.
func AppendCompatFloat(dst []byte, f float64) []byte {
	if n, whole := ToInteger(f); whole {
		return strconv.AppendInt(dst, n, 10)
	}
	return strconv.AppendFloat(dst, f, 'g', -1, 64)
}
