package vm

import (
	"math"
	"strconv"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/raw"
)

// Type is one of Lua's types.
type Type uint8

// The types. A light userdata is an immediate.
const (
	TypeNil Type = iota
	TypeBoolean
	TypeLightUserdata
	TypeNumber
	TypeString
	TypeTable
	TypeFunction
	TypeUserdata
	TypeThread
	typeCount
)

var typeNames = [typeCount]string{"nil", "boolean", "userdata", "number", "string", "table", "function", "userdata", "thread"}

func (t Type) String() string { return typeNames[t] }

// Only damaged bytecode can get hold of a cell, which then passes for a light userdata.
var typeOfTag = [tagTable + 1]Type{
	tagNone: TypeLightUserdata, tagCell: TypeLightUserdata, tagBox: TypeNumber, tagLongString: TypeString,
	tagShortString: TypeString, tagClosure: TypeFunction, tagNative: TypeFunction, tagUserdata: TypeUserdata,
	tagThread: TypeThread, tagFrozenTable: TypeTable, tagTable: TypeTable,
}

// Type gives the type of v.
func (s *State) Type(v Value) Type {
	switch {
	case v >= raw.NumberBias:
		return TypeNumber
	case v == Nil:
		return TypeNil
	case v <= True:
		return TypeBoolean
	}
	return typeOfTag[s.tagOf(v)]
}

// TypeString gives the name of v's type as a Lua string.
func (s *State) TypeString(v Value) Value { return s.specials[specialTypeNames+int(s.Type(v))] }

// TypeName gives the name of v's type for a message: its metatable's __name, if that is a string.
func (s *State) TypeName(v Value) string {
	if t := s.Type(v); t == TypeTable || t == TypeUserdata {
		if name := s.Metamethod(v, EventName); s.IsString(name) {
			return s.Excerpt(name)
		}
	}
	return s.Type(v).String()
}

// Truthy reports whether v is neither nil nor false.
func Truthy(v Value) bool { return v > False }

// Bool gives True or False.
func Bool(b bool) Value { return raw.Bool(b) }

// Float gives the value of any float.
func Float(f float64) Value { return raw.Float(f) }

// computed gives the value of the result of arithmetic on values, whose NaNs are canonical already.
func computed(f float64) Value { return Value(math.Float64bits(f)) + raw.NumberBias }

// SmallInt gives the value of a length, a count or a position.
func SmallInt(n int) Value { return raw.Int(int64(n)) }

// Int gives the value of any integer. May collect.
func (s *State) Int(n int64) Value {
	if raw.FitsInt(n) {
		return raw.Int(n)
	}
	return s.box(n)
}

func (s *State) box(n int64, keep ...*Value) Value {
	box := s.allocate(newBox, keep...)
	*s.scalar(box, boxValue) = uint64(n)
	return box
}

// Number gives the value of n. May collect.
func (s *State) Number(n number.Number) Value {
	if n.IsFloat {
		return Float(n.Float)
	}
	return s.Int(n.Int)
}

// IsTable reports whether v is a table.
func (s *State) IsTable(v Value) bool { return s.tagOf(v) >= tagFrozenTable }

// IsString reports whether v is a string.
func (s *State) IsString(v Value) bool {
	return s.tagOf(v)-tagLongString <= tagShortString-tagLongString
}

// IsFunction reports whether v is a function.
func (s *State) IsFunction(v Value) bool { return s.tagOf(v)-tagClosure <= tagNative-tagClosure }

// IsLuaFunction reports whether v is a function written in Lua.
func (s *State) IsLuaFunction(v Value) bool { return s.tagOf(v) == tagClosure }

// AsInt gives v if it is a number of the integer subtype.
func (s *State) AsInt(v Value) (int64, bool) {
	if v.IsInt() {
		return v.Int(), true
	}
	if s.tagOf(v) == tagBox {
		return int64(*s.scalar(v, boxValue)), true
	}
	return 0, false
}

// AsNumber gives v if it is a number.
func (s *State) AsNumber(v Value) (number.Number, bool) {
	if v.IsFloat() {
		return number.Number{IsFloat: true, Float: v.Float()}, true
	}
	n, ok := s.AsInt(v)
	return number.Number{Int: n}, ok
}

// ToNumber gives v if it is a number, or a string that spells one.
func (s *State) ToNumber(v Value) (number.Number, bool) {
	if s.IsString(v) {
		s.BurnBytes(8 * s.length(v))
		n, ok := s.ParseNumber(s.Bytes(v))
		s.Burn(n.ParsingSteps())
		return n, ok
	}
	return s.AsNumber(v)
}

// ParseNumber converts a numeral, as the dialect does.
func (s *State) ParseNumber(text []byte) (number.Number, bool) {
	if s.Compat {
		return number.ParseDouble(text)
	}
	return number.Parse(text)
}

// ToFloat is ToNumber, as a float.
func (s *State) ToFloat(v Value) (float64, bool) {
	n, ok := s.ToNumber(v)
	return n.ToFloat(), ok
}

// ToInt is ToNumber for a number that has an exact integer value.
func (s *State) ToInt(v Value) (int64, bool) {
	if n, ok := s.ToNumber(v); ok {
		return n.ToInteger()
	}
	return 0, false
}

// AppendNumber appends the text that tostring gives for the number v.
func (s *State) AppendNumber(dst []byte, v Value) []byte {
	if n, ok := s.AsInt(v); ok {
		return strconv.AppendInt(dst, n, 10)
	}
	if !s.Compat {
		return number.AppendFloat(dst, v.Float())
	}
	return number.AppendCompatFloat(dst, v.Float())
}

// Identity gives a number that stands for v in "%p", or 0 if v is not an object or a light userdata.
// May collect.
func (s *State) Identity(v Value) uint64 {
	if v.IsImmediate() {
		return v.Immediate()
	}
	var id raw.Identity
	if v.IsRef() && s.tagOf(v) != tagBox {
		s.collecting(func() (err error) {
			id, err = s.t.Identity(v.Ref())
			return err
		}, &v)
	}
	return uint64(id)
}
