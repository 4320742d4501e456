// Package cformat is the conversions of string.format.
//
// The caller copies literal text and "%%" itself. At any other '%' it checks that an argument is
// left ("no value"), calls Parse, and acts on Spec.Verb:
//
//	d i u o x X    AppendInteger
//	a A e E f g G  AppendFloat
//	c              AppendChar
//	s p            Layout ("(null)" for %p of a value with no address); unless the Spec is Bare,
//	               a string with a zero byte is the argument error "string contains zeros"
//	q              AppendQuotedInteger, AppendQuotedFloat, or AppendEscaped between two '"'
//
// No Append function adds more than MaxItemSize bytes, or allocates if dst has that much room.
package cformat

import (
	"bytes"
	"errors"
	"fmt"
)

// MaxItemSize covers the longest conversion, "%.99f" of -1e308.
const MaxItemSize = 420

const maxModifiers = 20

type flags uint8

const (
	leftAlign flags = 1 << iota
	plusSign
	spaceSign
	alternate
	zeroPad
	hasPrecision
)

var flagOf = [256]flags{'-': leftAlign, '+': plusSign, ' ': spaceSign, '#': alternate, '0': zeroPad}

var (
	errTooLong        = errors.New("invalid format (too long)")
	errQuoteModifiers = errors.New("specifier '%q' cannot have modifiers")
)

// Spec is one conversion specification.
type Spec struct {
	Verb byte
	// Bare is true when there are no flags, width or precision.
	Bare bool

	flags            flags
	width, precision int
}

func (s Spec) has(f flags) bool { return s.flags&f != 0 }

// Parse reads the specification at the start of text, which follows a '%', and returns its length.
func Parse(text []byte) (spec Spec, length int, err error) {
	for length < len(text) && (flagOf[text[length]] != 0 || text[length] == '.' || text[length]-'0' < 10) {
		if length++; length > maxModifiers {
			return Spec{}, 0, errTooLong
		}
	}
	if length < len(text) {
		spec.Verb = text[length]
	}
	spec.Bare = length == 0
	allowed, known := allowedFlags(spec.Verb)
	switch {
	case !known:
		shown := bytes.TrimSuffix(text[:min(length+1, len(text))], []byte{0})
		return Spec{}, 0, fmt.Errorf("invalid conversion '%%%s' to 'format'", string(shown))
	case spec.Bare:
	case spec.Verb == 'q':
		return Spec{}, 0, errQuoteModifiers
	case !spec.readModifiers(text[:length]) || spec.flags&^allowed != 0:
		return Spec{}, 0, fmt.Errorf("invalid conversion specification: '%%%s'", string(text[:length+1]))
	}
	return spec, length + 1, nil
}

func allowedFlags(verb byte) (allowed flags, known bool) {
	switch verb {
	case 'c', 'p', 'q':
		return leftAlign, true
	case 's':
		return leftAlign | hasPrecision, true
	case 'u':
		return leftAlign | hasPrecision | zeroPad, true
	case 'd', 'i':
		return ^alternate, true
	case 'o', 'x', 'X':
		return ^(plusSign | spaceSign), true
	case 'a', 'A', 'e', 'E', 'f', 'g', 'G':
		return ^flags(0), true
	}
	return 0, false
}

func (s *Spec) readModifiers(text []byte) bool {
	for len(text) > 0 && flagOf[text[0]] != 0 {
		s.flags |= flagOf[text[0]]
		text = text[1:]
	}
	s.width, text = twoDigits(text)
	if len(text) > 0 && text[0] == '.' {
		s.flags |= hasPrecision
		s.precision, text = twoDigits(text[1:])
	}
	return len(text) == 0
}

func twoDigits(text []byte) (value int, rest []byte) {
	for i := 0; i < 2 && len(text) > 0 && text[0]-'0' < 10; i++ {
		value, text = value*10+int(text[0]-'0'), text[1:]
	}
	return value, text
}
