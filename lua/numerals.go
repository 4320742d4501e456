package lua

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/tenure/tenure/lua/internal/number"
)

// A number crosses as itself or not at all. A float stands for the decimal that appendFloat writes.
//
// A userdata could carry a wider number, but neither type nor == would take it for one, and a script's
// test of it would silently go the wrong way. A host that wants that says so with a Converter.

// precision says which numerals may become a float that does not stand for them.
type precision uint8

const (
	// exactly takes none. It is for Go's values, which must come back equal.
	exactly precision = iota
	// asDoubles takes what another program may have written for a float, as 0.10000000000000001 for 0.1.
	asDoubles
	// rounded takes all.
	rounded
)

const (
	safeDigits    = 15  // a float keeps so many of any decimal's digits
	doubleDigits  = 17  // so many tell any two floats apart
	longestDouble = 767 // the most that a float's exact value has
	leastNormal   = 0x1p-1022
)

// numberOf reads a valid JSON number.
func numberOf(numeral string, p precision) (Value, error) {
	isInteger := !strings.ContainsAny(numeral, ".eE")
	if isInteger {
		if n, err := strconv.ParseInt(numeral, 10, 64); err == nil {
			return Int(n), nil
		}
	}
	f, err := strconv.ParseFloat(numeral, 64)
	switch {
	case p == rounded || !isInteger && err == nil && p.accepts(f, significantDigits(numeral)):
		return Float(f), nil
	case isInteger:
		return Value{}, fmt.Errorf("%w: %s does not fit in a Lua integer", ErrWrongType, abridged(numeral))
	}
	return Value{}, fmt.Errorf("%w: %s does not fit in a Lua float", ErrWrongType, abridged(numeral))
}

// accepts reports whether f, the nearest float to a numeral with these digits, may take its place.
func (p precision) accepts(f float64, digits string) bool {
	n, isModerate := len(digits), leastNormal <= math.Abs(f) && math.Abs(f) < 1<<53
	switch {
	case isModerate && n <= safeDigits, digits == significantDigits(string(appendFloat(nil, f))):
		return true
	case p == exactly || n > longestDouble:
		return false
	}
	return isModerate && n <= doubleDigits || digits == significantDigits(strconv.FormatFloat(f, 'e', n-1, 64))
}

// significantDigits gives none for zero.
func significantDigits(numeral string) string {
	if exponent := strings.IndexAny(numeral, "eE"); exponent >= 0 {
		numeral = numeral[:exponent]
	}
	return strings.Trim(strings.Replace(numeral, ".", "", 1), "-0")
}

func abridged(text string) string {
	const shown = 60
	if len(text) > shown {
		return text[:shown] + "..."
	}
	return text
}

// jsonNumeral gives the numeral that encoding/json writes for a json.Number.
func jsonNumeral(text string) (string, error) {
	text = cmp.Or(text, "0")
	if text[0] != '-' && !isDigit(text[0]) || !isDigit(text[len(text)-1]) || !json.Valid([]byte(text)) {
		return "", fmt.Errorf("%w: %q is not a JSON number", ErrWrongType, abridged(text))
	}
	return text, nil
}

// checkSpelling aborts if the number on the top of the stack, which a value of p's type wrote as numeral,
// would decode to another value. A json.Number tells 1.10 from 1.1, and so does a decimal with a scale.
func (e *encoder) checkSpelling(numeral string, p *plan) {
	if !e.keepsSpelling {
		return
	}
	w := jsonWriter{dropsPoints: !keepsPoints(p)}
	if e.check(w.writeNumber(e.s.wrap(e.s.top()))); string(w.json) == numeral {
		return
	}
	if !p.isJSONNumber {
		back := reflect.New(p.typ).Interface()
		var again []byte
		err := safely(func() (err error) {
			if err = json.Unmarshal(w.json, back); err == nil {
				again, err = json.Marshal(back)
			}
			return err
		})
		if err == nil && string(again) == numeral {
			return
		}
	}
	e.check(fmt.Errorf("%w: the %v %s would come back as %s (allow that with RoundNumbers or a Converter)",
		ErrWrongType, p.typ, abridged(numeral), w.json))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// appendFloat writes a finite float as JSON. A whole one in the range of integers has all of its
// digits and no point. Any other has as few as tell it from its neighbours, and never looks like an integer.
func appendFloat(dst []byte, f float64) []byte {
	if _, isWhole := number.ToInteger(f); isWhole {
		return strconv.AppendFloat(dst, f, 'f', 0, 64)
	} else if 1e-6 <= math.Abs(f) && math.Abs(f) < 1<<53 {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	var scratch [32]byte
	return append(dst, bytes.Replace(strconv.AppendFloat(scratch[:0], f, 'e', -1, 64), []byte("e-0"), []byte("e-"), 1)...)
}

// appendNumeral writes a number as JSON, with no digit lost. A float shows that it is one, but in
// compat mode, where it is written as the script would print it.
func (v Value) appendNumeral(dst []byte) ([]byte, error) {
	f, _ := v.Float()
	switch _, isWhole := number.ToInteger(f); {
	case v.IsInt():
		return strconv.AppendInt(dst, int64(v.word), 10), nil
	case math.IsNaN(f) || math.IsInf(f, 0):
		return dst, fmt.Errorf("%w: JSON cannot hold %v", ErrWrongType, v)
	case v.conventions().isCompat():
		return number.AppendCompatFloat(dst, f), nil
	case isWhole:
		return append(appendFloat(dst, f), ".0"...), nil
	}
	return appendFloat(dst, f), nil
}

// withBits rereads the shortest decimal for a float of one size as a float of the other, so that 0.1
// stays 0.1. The error is for one that is too large.
func withBits(f float64, from, to int) (float64, error) {
	var scratch [32]byte
	return strconv.ParseFloat(string(strconv.AppendFloat(scratch[:0], f, 'e', -1, from)), to)
}
