// Package pack is the format language and the encodings of string.pack, unpack and packsize.
//
// While a Reader has More, take the Next item, write or skip its Padding (zeros), and then:
//
//	Kind              pack                                     unpack, after CheckRoom
//	Signed, Unsigned  AppendInteger                            Integer
//	Float             AppendFloat                              Float
//	the three strings AppendStringPrefix, the string, and      String
//	                  that call's count of zeros
//	Blank             nothing: it has no value                 nothing
//
// Each call is linear in the bytes that it passes, so the caller burns fuel by item and by
// byte. Append functions add at most MaxIntegerSize bytes.
//
// A FormatError is a "bad argument" error about argument 1. A ValueError is one about the value being
// packed, or about unpack's data. Any other error is raised as it is.
package pack

import (
	"encoding/binary"
	"fmt"
	"math"
)

const (
	// MaxIntegerSize is the size of the widest integer.
	MaxIntegerSize = 16

	maxSize         = math.MaxInt32
	nativeAlignment = 8
)

var nativeIsBig = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// FormatError is a fault in the format argument.
type FormatError string

func (e FormatError) Error() string { return string(e) }

// ValueError is a fault in a value or in packed data.
type ValueError string

func (e ValueError) Error() string { return string(e) }

// Kind is what an item holds.
type Kind uint8

// The kinds of item.
const (
	Blank Kind = iota
	Signed
	Unsigned
	Float
	FixedString
	CountedString
	ZeroEndedString
)

// Item is one option of a format.
type Item struct {
	Kind Kind
	// Padding bytes come first, then Size bytes, then the text of a counted or zero-ended string.
	Padding, Size int

	bigEndian bool
}

// Reader is a position in a format, with the settings made so far. Its zero value is the start. The
// format is passed anew to each call, since it may have moved.
type Reader struct {
	at, maxAlignment int
	swapped          bool
}

// More reports whether an option is left. A zero byte ends the format.
func (r *Reader) More(format []byte) bool { return r.at < len(format) && format[r.at] != 0 }

// Next reads one option, for an item that starts offset bytes into the packed data.
func (r *Reader) Next(format []byte, offset int) (Item, error) {
	option := format[r.at]
	kind, size, err := r.readOption(format)
	if err != nil {
		return Item{}, err
	}
	item, alignment := Item{Kind: kind, Size: size, bigEndian: r.swapped != nativeIsBig}, size
	switch option {
	case 'x':
		return Item{Padding: 1}, nil
	case 'c':
		return item, nil
	case 'X':
		if r.More(format) {
			if kind, alignment, err = r.readOption(format); err != nil {
				return Item{}, err
			}
		}
		if kind == FixedString || alignment == 0 {
			return Item{}, FormatError("invalid next option for option 'X'")
		}
	}
	if alignment = min(alignment, r.maxAlignment); alignment > 1 {
		if alignment&(alignment-1) != 0 {
			return Item{}, FormatError("format asks for alignment not power of 2")
		}
		item.Padding = -offset & (alignment - 1)
	}
	return item, nil
}

func (r *Reader) readOption(format []byte) (kind Kind, size int, err error) {
	option := format[r.at]
	r.at++
	integer := Unsigned
	if option >= 'a' {
		integer = Signed
	}
	switch option {
	case 'b', 'B':
		return integer, 1, nil
	case 'h', 'H':
		return integer, 2, nil
	case 'l', 'L', 'j', 'J', 'T':
		return integer, 8, nil
	case 'i', 'I':
		size, err = r.readIntegerSize(format, 4)
		return integer, size, err
	case 'f':
		return Float, 4, nil
	case 'd', 'n':
		return Float, 8, nil
	case 's':
		size, err = r.readIntegerSize(format, 8)
		return CountedString, size, err
	case 'c':
		if size = r.readNumber(format, -1); size < 0 {
			err = fmt.Errorf("missing size for format option '%c'", option)
		}
		return FixedString, size, err
	case 'z':
		return ZeroEndedString, 0, nil
	case 'x':
		return Blank, 1, nil
	case '<', '>', '=':
		r.swapped = option != '=' && (option == '>') != nativeIsBig
	case '!':
		r.maxAlignment, err = r.readIntegerSize(format, nativeAlignment)
	case ' ', 'X':
	default:
		err = fmt.Errorf("invalid format option '%s'", []byte{option})
	}
	return Blank, 0, err
}

// readNumber stops before a digit that could overflow.
func (r *Reader) readNumber(format []byte, absent int) int {
	start, n := r.at, 0
	for ; r.at < len(format) && format[r.at]-'0' < 10 && n <= (maxSize-9)/10; r.at++ {
		n = n*10 + int(format[r.at]-'0')
	}
	if r.at == start {
		return absent
	}
	return n
}

func (r *Reader) readIntegerSize(format []byte, absent int) (int, error) {
	size := r.readNumber(format, absent)
	if size < 1 || size > MaxIntegerSize {
		return 0, fmt.Errorf("integral size (%d) out of limits [1,%d]", size, MaxIntegerSize)
	}
	return size, nil
}

// AddSize is a step of string.packsize: it returns total plus the item's bytes.
func (it Item) AddSize(total int) (int, error) {
	if it.Kind == CountedString || it.Kind == ZeroEndedString {
		return 0, FormatError("variable-length format")
	}
	if total > maxSize-it.Padding-it.Size {
		return 0, FormatError("format result too large")
	}
	return total + it.Padding + it.Size, nil
}
