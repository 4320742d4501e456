// Package object defines what lies in a heap: values, headers and types. It is the one place that
// knows an object's size and where its references are.
//
// An object is a header word, its type's raw words, its slots, and an optional tail:
//
//	| header | raw words | slots | tail: bytes, slots or pairs |
//
// so all of an object's slots are adjacent.
package object

import "math"

// Value is the content of a slot. In ascending order:
//
//	0, 8, 16            nil, false, true
//	[FirstRef, 2^48)    a reference: the object's offset from the heap's base
//	[2^48, 2^49)        an immediate
//	[2^49, IntTag)      a float: its bits plus 2^49
//	[IntTag, 2^64)      a small integer: its value minus 2^49
//
// Floats stop at 0xFFFA<<48, the processor's own NaN. The collector borrows codes above that.
type Value uint64

// The fixed values and the bounds between kinds.
const (
	Nil   Value = 0
	False Value = 8
	True  Value = 16

	FirstRef       Value = 4096
	FirstImmediate Value = 1 << 48
	NumberBias     Value = 1 << 49
	IntTag         Value = 0xFFFC << 48
)

// The range of small integers.
const (
	MinInt = -1 << 49
	MaxInt = 1<<49 - 1
)

// Ref is the offset of an object's header. It has no arithmetic: see Addr.
type Ref uint64

// Addr is the offset of any byte in the heap.
type Addr uint64

// Size is a number of bytes in the heap.
type Size = Addr

// Word is the size of a header and of a slot, and the alignment of every object.
const Word = 8

// MinSize is the size of the smallest object. A moved object and a free block each need two words.
const MinSize = 2 * Word

// IsRef reports whether v refers to an object.
func (v Value) IsRef() bool { return v-FirstRef < FirstImmediate-FirstRef }

// Int encodes n, which must lie between MinInt and MaxInt.
func Int(n int64) Value { return Value(n) - NumberBias }

// Int decodes a small integer.
func (v Value) Int() int64 { return int64(v + NumberBias) }

// Float encodes f. A NaN keeps only its sign, since its payload could pass for another kind.
func Float(f float64) Value {
	bits := math.Float64bits(f)
	if f != f {
		bits = bits&(1<<63) | 0x7FF8<<48
	}
	return Value(bits) + NumberBias
}

// AlignUp rounds a up to a multiple of unit, a power of two.
func AlignUp(a Addr, unit Size) Addr { return (a + unit - 1) &^ (unit - 1) }

// AlignDown rounds a down to a multiple of unit, a power of two.
func AlignDown(a Addr, unit Size) Addr { return a &^ (unit - 1) }
