package lua

import (
	"fmt"
	"math"
	"strconv"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
)

// Type is one of Lua's types.
type Type uint8

// The types.
const (
	TypeNil Type = iota
	TypeBoolean
	TypeNumber
	TypeString
	TypeTable
	TypeFunction
	TypeUserdata
	TypeThread // a coroutine
)

var types = [...]Type{
	vm.TypeNil: TypeNil, vm.TypeBoolean: TypeBoolean, vm.TypeLightUserdata: TypeUserdata, vm.TypeNumber: TypeNumber,
	vm.TypeString: TypeString, vm.TypeTable: TypeTable, vm.TypeFunction: TypeFunction, vm.TypeUserdata: TypeUserdata,
	vm.TypeThread: TypeThread,
}

// String gives the name that Lua's type does.
func (t Type) String() string {
	if t > TypeThread {
		return "unknown(" + strconv.Itoa(int(t)) + ")"
	}
	return [...]string{"nil", "boolean", "number", "string", "table", "function", "userdata", "thread"}[t]
}

// Value is a Lua value. The zero Value is nil. The package's comment says how long one lives.
type Value struct {
	// Four words, which Go keeps in registers.
	state *State         // unless it is plain
	data  unsafe.Pointer // the bytes of a plain string; the conventions of a number's or a boolean's state
	word  uint64         // see form
	place place
}

// form says what a Value's word is.
type form uint8

const (
	formBits   form = iota // a vm.Value that refers to nothing
	formInt                // an int64
	formFloat              // a float64
	formText               // the length of text
	formScoped             // the serial of its scope
	formKept               // the serial of its Kept
	formLent               // a vm.Value that refers to an object, good only within a reader
)

// place packs a Value's type, its form, the depth of its scope, and its index among the roots or
// the kept values.
type place struct {
	_    [0]func() // == would not be Lua's equality
	bits uint64
}

func placeOf(t Type, f form, depth, index int) place {
	return place{bits: uint64(t) | uint64(f)<<4 | uint64(depth)<<8 | uint64(index)<<32}
}

const maxScopes = 1 << 24

func (v Value) form() form { return form(v.place.bits >> 4 & 15) }
func (v Value) depth() int { return int(v.place.bits >> 8 % maxScopes) }
func (v Value) index() int { return int(v.place.bits >> 32) }

// bare gives the machine's form of a value, if that refers to nothing.
func (v *Value) bare() (vm.Value, bool) {
	switch v.form() {
	case formInt:
		return raw.Int(int64(v.word)), raw.FitsInt(int64(v.word))
	case formFloat:
		return raw.Float(math.Float64frombits(v.word)), true
	}
	return vm.Value(v.word), v.form() == formBits
}

func (v Value) plainText() string { return unsafe.String((*byte)(v.data), v.word) }

// adopt makes a number or a boolean print and decode as the state's own do.
func (s *State) adopt(v Value) Value {
	v.data = unsafe.Pointer(s.conventions)
	return v
}

// conventions gives those of the state that v came from.
func (v Value) conventions() *conventions {
	switch {
	case v.state != nil:
		return v.state.conventions
	case v.form() == formText:
		return nil
	}
	return (*conventions)(v.data)
}

// Nil gives nil, the zero Value.
func Nil() Value { return Value{} }

// Bool gives a boolean.
func Bool(b bool) Value {
	return Value{word: uint64(vm.Bool(b)), place: placeOf(TypeBoolean, formBits, 0, 0)}
}

// Int gives an integer.
func Int(n int64) Value { return Value{word: uint64(n), place: placeOf(TypeNumber, formInt, 0, 0)} }

// Float gives a float.
func Float(f float64) Value { return heldFloat(number.FlipNaN(f)) }

// heldFloat is Float for one that comes from a state.
func heldFloat(f float64) Value {
	return Value{word: math.Float64bits(f), place: placeOf(TypeNumber, formFloat, 0, 0)}
}

// String gives a string. It is copied into a state each time that it is passed to one.
func String(text string) Value {
	return Value{data: unsafe.Pointer(unsafe.StringData(text)), word: uint64(len(text)), place: placeOf(TypeString, formText, 0, 0)}
}

// Type gives the type of v.
func (v Value) Type() Type { return Type(v.place.bits & 15) }

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.Type() == TypeNil }

// IsInt reports whether v is a number of the integer subtype.
func (v Value) IsInt() bool { return v.form() == formInt }

// Truthy reports whether v is neither nil nor false.
func (v Value) Truthy() bool { return v.form() != formBits || vm.Truthy(vm.Value(v.word)) }

// Int gives a number that has an exact integer value.
func (v Value) Int() (int64, error) {
	if v.form() == formInt {
		return int64(v.word), nil
	}
	return v.floatToInt()
}

func (v Value) floatToInt() (int64, error) {
	if v.form() != formFloat {
		return 0, wrongType("number", v.Type())
	}
	n, exact := number.ToInteger(math.Float64frombits(v.word))
	if !exact {
		return 0, fmt.Errorf("%w: number has no integer representation", ErrWrongType)
	}
	return n, nil
}

// Float gives any number.
func (v Value) Float() (float64, error) {
	switch v.form() {
	case formFloat:
		return number.FlipNaN(math.Float64frombits(v.word)), nil
	case formInt:
		return float64(int64(v.word)), nil
	}
	return 0, wrongType("number", v.Type())
}

// Text gives a copy of a string.
func (v Value) Text() (string, error) {
	if v.form() == formText {
		return v.plainText(), nil
	}
	text, err := v.AppendBytes(nil)
	return unsafe.String(unsafe.SliceData(text), len(text)), err
}

// AppendBytes appends the bytes of a string to dst.
func (v Value) AppendBytes(dst []byte) ([]byte, error) {
	if v.form() == formText {
		return append(dst, v.plainText()...), nil
	}
	err := v.use(TypeString, func(s *State, str vm.Value) { dst = append(dst, s.vm.Bytes(str)...) })
	return dst, err
}

// String gives a string's text, a number as its state prints it, or a description of any other value,
// for fmt. It runs no metamethod: see State.ToString.
func (v Value) String() string {
	switch v.Type() {
	case TypeBoolean:
		return strconv.FormatBool(v.Truthy())
	case TypeNumber:
		if v.IsInt() {
			return strconv.FormatInt(int64(v.word), 10)
		} else if v.conventions().isCompat() {
			return string(number.AppendCompatFloat(nil, math.Float64frombits(v.word)))
		}
		return string(number.AppendFloat(nil, math.Float64frombits(v.word)))
	case TypeString:
		text, err := v.Text()
		if err != nil {
			return "string (" + err.Error() + ")"
		}
		return text
	}
	return v.Type().String()
}

// Equal reports whether v and other are equal without metamethods, as rawequal does.
func (v Value) Equal(other Value) (equal bool, err error) {
	s := v.state
	if s == nil {
		s = other.state
	}
	if s == nil {
		return v.equalsPlain(other), nil
	}
	err = s.do(func() {
		s.push(v)
		s.push(other)
		equal = s.vm.RawEqual(s.vm.Pop(), s.vm.Pop())
	})
	return equal, err
}

func (v Value) equalsPlain(other Value) bool {
	switch a, b := v.form(), other.form(); {
	case v.Type() != other.Type():
		return false
	case a == formText:
		return v.plainText() == other.plainText()
	case a == formFloat && b == formFloat:
		return math.Float64frombits(v.word) == math.Float64frombits(other.word)
	case a == b:
		return v.word == other.word
	}
	x, errX := v.Int()
	y, errY := other.Int()
	return errX == nil && errY == nil && x == y
}

// use runs body with v, which must be an object of type t, in v's own state.
func (v Value) use(t Type, body func(s *State, object vm.Value)) error {
	s := v.state
	if v.Type() != t || s == nil {
		return wrongType(t.String(), v.Type())
	}
	return s.do(func() { body(s, s.open(v)) })
}
