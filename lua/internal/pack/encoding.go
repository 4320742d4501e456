package pack

import (
	"bytes"
	"fmt"
	"math"
)

// index is where the byte of the given significance, 0 being the least, stands in the item.
func (it Item) index(significance int) int {
	if it.bigEndian {
		return it.Size - 1 - significance
	}
	return significance
}

// appendBits appends Size bytes. Those beyond the eighth are extension.
func (it Item) appendBits(dst []byte, bits uint64, extension byte) []byte {
	var encoded [MaxIntegerSize]byte
	for i := range it.Size {
		encoded[it.index(i)] = byte(bits)
		bits = bits>>8 | uint64(extension)<<56
	}
	return append(dst, encoded[:it.Size]...)
}

func (it Item) lowBits(data []byte) (bits uint64) {
	for i := range min(it.Size, 8) {
		bits |= uint64(data[it.index(i)]) << (8 * i)
	}
	return bits
}

// extend fills the bits that the item has no room for, as its kind demands.
func (it Item) extend(value int64) (extended int64, extension byte) {
	spare := 64 - 8*min(it.Size, 8)
	if it.Kind == Signed {
		return value << spare >> spare, byte(value >> 63)
	}
	return int64(uint64(value) << spare >> spare), 0
}

// AppendInteger encodes a Signed or Unsigned item.
func (it Item) AppendInteger(dst []byte, value int64) ([]byte, error) {
	extended, extension := it.extend(value)
	switch {
	case extended == value:
		return it.appendBits(dst, uint64(value), extension), nil
	case it.Kind == Signed:
		return dst, ValueError("integer overflow")
	}
	return dst, ValueError("unsigned overflow")
}

// AppendFloat encodes a Float item.
func (it Item) AppendFloat(dst []byte, f float64) []byte {
	if it.Size == 4 {
		return it.appendBits(dst, uint64(math.Float32bits(float32(f))), 0)
	}
	return it.appendBits(dst, math.Float64bits(f), 0)
}

// AppendStringPrefix checks that text suits the item and appends what precedes it. zeros is the
// number of zero bytes that follow it.
func (it Item) AppendStringPrefix(dst, text []byte) (out []byte, zeros int, err error) {
	switch it.Kind {
	case FixedString:
		if len(text) > it.Size {
			return dst, 0, ValueError("string longer than given size")
		}
		return dst, it.Size - len(text), nil
	case CountedString:
		if uint64(len(text))>>(8*it.Size) != 0 {
			return dst, 0, ValueError("string length does not fit in given size")
		}
		return it.appendBits(dst, uint64(len(text)), 0), 0, nil
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return dst, 0, ValueError("string contains zeros")
	}
	return dst, 1, nil
}

const errTooShort = ValueError("data string too short")

// CheckRoom checks that the remaining bytes of data hold the item's Padding and Size.
func (it Item) CheckRoom(remaining int) error {
	if it.Size > remaining-it.Padding {
		return errTooShort
	}
	return nil
}

// Integer decodes the Signed or Unsigned item at the start of data.
func (it Item) Integer(data []byte) (int64, error) {
	value, extension := it.extend(int64(it.lowBits(data)))
	for i := 8; i < it.Size; i++ {
		if data[it.index(i)] != extension {
			return 0, fmt.Errorf("%d-byte integer does not fit into Lua Integer", it.Size)
		}
	}
	return value, nil
}

// Float decodes the Float item at the start of data. A NaN keeps only its sign, so that data cannot
// choose the bits of a boxed value.
func (it Item) Float(data []byte) float64 {
	bits := it.lowBits(data)
	f := math.Float64frombits(bits)
	if it.Size == 4 {
		f = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(f) {
		return math.Copysign(math.NaN(), f)
	}
	return f
}

// String decodes the string item at the start of data: its text is data[start:end], and the next
// item begins at next.
func (it Item) String(data []byte) (start, end, next int, err error) {
	switch it.Kind {
	case FixedString:
		return 0, it.Size, it.Size, nil
	case CountedString:
		length, err := it.Integer(data)
		if err != nil {
			return 0, 0, 0, err
		}
		if uint64(length) > uint64(len(data)-it.Size) {
			return 0, 0, 0, errTooShort
		}
		return it.Size, it.Size + int(length), it.Size + int(length), nil
	}
	if end = bytes.IndexByte(data, 0); end < 0 {
		return 0, 0, 0, ValueError("unfinished string for format 'z'")
	}
	return 0, end, end + 1, nil
}
