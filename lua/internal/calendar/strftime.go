package calendar

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxPieceSize bounds what one call of AppendFormat appends.
const MaxPieceSize = 256

// maxConversionSize bounds one conversion, and the format text that an error quotes.
const maxConversionSize = 64

// AppendFormat appends the next piece of the formatted time, and returns how many bytes of format it
// used. An error is a "bad argument" error about the format.
func AppendFormat(dst, format []byte, t time.Time) (out []byte, used int, err error) {
	for limit := len(dst) + MaxPieceSize - maxConversionSize; used < len(format) && len(dst) <= limit; used++ {
		if format[used] != '%' {
			dst = append(dst, format[used])
			continue
		}
		rest := format[used+1:]
		length := specifierLength(rest)
		if length == 0 {
			shown, _, _ := bytes.Cut(rest[:min(len(rest), maxConversionSize)], []byte{0})
			return dst, used, fmt.Errorf("invalid conversion specifier '%%%s'", string(shown))
		}
		used += length
		dst = appendConversion(dst, format[used], t)
	}
	return dst, used, nil
}

// AppendCompatFormat is AppendFormat with gopher-lua's %c and %P. It copies a specifier that is not valid.
func AppendCompatFormat(dst, format []byte, t time.Time) (out []byte, used int, err error) {
	switch {
	case bytes.HasPrefix(format, []byte("%c")):
		return t.AppendFormat(dst, time.RFC822), 2, nil
	case bytes.HasPrefix(format, []byte("%P")):
		return t.AppendFormat(dst, "pm"), 2, nil
	case format[0] == '%' && specifierLength(format[1:]) > 0:
		return AppendFormat(dst, format[:1+specifierLength(format[1:])], t)
	}
	return append(dst, format[0]), 1, nil
}

// specifierLength is 0 for an invalid specifier. The modifiers E and O change nothing in the C locale.
func specifierLength(text []byte) int {
	switch {
	case len(text) > 0 && strings.IndexByte("aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%", text[0]) >= 0:
		return 1
	case len(text) > 1 && text[0] == 'E' && strings.IndexByte("cCxXyY", text[1]) >= 0,
		len(text) > 1 && text[0] == 'O' && strings.IndexByte("deHImMSuUVwWy", text[1]) >= 0:
		return 2
	}
	return 0
}

// layouts are the conversions that package time has, and composites those made of others.
var (
	layouts = [128]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'd': "02", 'e': "_2", 'H': "15",
		'I': "03", 'j': "002", 'm': "01", 'M': "04", 'n': "\n", 'p': "PM", 'r': "03:04:05 PM", 'R': "15:04",
		'S': "05", 't': "\t", 'T': "15:04:05", 'X': "15:04:05", 'z': "-0700", '%': "%",
	}
	composites = [128]string{'c': "a b e T Y", 'D': "m/d/y", 'x': "m/d/y", 'F': "Y-m-d"}
)

func appendConversion(dst []byte, verb byte, t time.Time) []byte {
	if layouts[verb] != "" {
		return t.AppendFormat(dst, layouts[verb])
	}
	if parts := composites[verb]; parts != "" {
		for i := 0; i < len(parts)-1; i += 2 {
			dst = append(appendConversion(dst, parts[i], t), parts[i+1])
		}
		return appendConversion(dst, parts[len(parts)-1], t)
	}
	if verb == 'Z' {
		name, _ := t.Zone()
		if t.Location() == time.UTC {
			name = "GMT"
		}
		return append(dst, name[:min(len(name), maxConversionSize)]...)
	}
	value, twoDigits := numericField(verb, t)
	if twoDigits && value < 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(value), 10)
}

func numericField(verb byte, t time.Time) (value int, twoDigits bool) {
	year, sinceSunday := t.Year(), int(t.Weekday())
	sinceMonday := (sinceSunday + 6) % 7
	if verb == 'g' || verb == 'G' {
		year, _ = t.ISOWeek()
	}
	inCentury := (year%100 + 100) % 100
	switch verb {
	case 'C':
		return (year - inCentury) / 100, false
	case 'g', 'y':
		return inCentury, true
	case 'u':
		return sinceMonday + 1, false
	case 'w':
		return sinceSunday, false
	case 'U':
		return (t.YearDay() + 6 - sinceSunday) / 7, true
	case 'W':
		return (t.YearDay() + 6 - sinceMonday) / 7, true
	case 'V':
		_, week := t.ISOWeek()
		return week, true
	}
	return year, false
}
