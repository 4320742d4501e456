package raw

import (
	"math"

	"github.com/tenure/tenure/internal/object"
)

// Value is the content of a slot: nil, a boolean, a reference, an immediate, a float or a small
// integer. Zeroed memory holds nil. Two Values are equal when their bits are.
type Value uint64

// Ref refers to an object: it is the object's offset from the heap's base. Zero is no object.
type Ref uint64

// The fixed values. Nil and False are the only ones that are not above False.
const (
	Nil   = Value(object.Nil)
	False = Value(object.False)
	True  = Value(object.True)
)

// The encoding, for interpreters that test and compute without decoding. In ascending order a Value
// is a fixed value; from FirstRef a reference; from FirstImmediate an immediate; from NumberBias a
// float, as its bits plus NumberBias; and from IntTag a small integer, less NumberBias. The first
// FirstRef bytes of a heap read as zeroes, so a fixed value can be read as an object with tag 0.
const (
	FirstRef       = Value(object.FirstRef)
	FirstImmediate = Value(object.FirstImmediate)
	NumberBias     = Value(object.NumberBias)
	IntTag         = Value(object.IntTag)
)

// The range of small integers. A runtime boxes the others.
const (
	MinInt = object.MinInt
	MaxInt = object.MaxInt
)

// Bool gives True or False.
func Bool(b bool) Value {
	if b {
		return True
	}
	return False
}

// FitsInt reports whether n is a small integer.
func FitsInt(n int64) bool { return Value(n)-NumberBias >= IntTag }

// Int encodes a small integer.
func Int(n int64) Value { return Value(n) - NumberBias }

// Float encodes any float. A NaN keeps only its sign.
func Float(f float64) Value { return Value(object.Float(f)) }

// Immediate encodes the low 48 bits of n as a value that means nothing to the collector.
func Immediate(n uint64) Value { return FirstImmediate | Value(n)&(FirstImmediate-1) }

// IsRef reports whether v refers to an object.
func (v Value) IsRef() bool { return v-FirstRef < FirstImmediate-FirstRef }

// IsImmediate reports whether v came from Immediate.
func (v Value) IsImmediate() bool { return v-FirstImmediate < FirstImmediate }

// IsFloat reports whether v is a float.
func (v Value) IsFloat() bool { return v-NumberBias < IntTag-NumberBias }

// IsInt reports whether v is a small integer.
func (v Value) IsInt() bool { return v >= IntTag }

// Ref decodes a reference.
func (v Value) Ref() Ref { return Ref(v) }

// Immediate decodes an immediate.
func (v Value) Immediate() uint64 { return uint64(v - FirstImmediate) }

// Float decodes a float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v - NumberBias)) }

// Int decodes a small integer.
func (v Value) Int() int64 { return int64(v + NumberBias) }

// Value encodes a reference.
func (r Ref) Value() Value { return Value(r) }
