package lua

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tenure/tenure/lua/internal/number"
)

// LValue is any Lua value.
type LValue interface {
	String() string
	Type() LValueType
}

// LValueType is one of Lua's types.
type LValueType int

// The types.
const (
	LTNil LValueType = iota
	LTBool
	LTNumber
	LTString
	LTFunction
	LTUserData
	LTThread
	LTTable
	LTChannel
)

var typeNames = [...]string{"nil", "boolean", "number", "string", "function", "userdata", "thread", "table", "channel"}

// String gives the name that Lua's type does.
func (vt LValueType) String() string { return typeNames[vt] }

type (
	// LNilType is the type of LNil.
	LNilType struct{}
	// LBool is a boolean.
	LBool bool
	// LNumber is a number.
	LNumber float64
	// LString is a string.
	LString string
	// LChannel is a channel.
	LChannel chan LValue
)

// The fixed values.
var (
	LNil   = LValue(&LNilType{})
	LTrue  = LBool(true)
	LFalse = LBool(false)
)

// LUserData is a Go value that scripts can hold.
type LUserData struct {
	Value     any
	Env       *LTable
	Metatable LValue // LNil or a table

	seat seat
	link *link // only for a userdata of the standard library's
}

func (nl *LNilType) Type() LValueType  { return LTNil }
func (bl LBool) Type() LValueType      { return LTBool }
func (nm LNumber) Type() LValueType    { return LTNumber }
func (st LString) Type() LValueType    { return LTString }
func (ch LChannel) Type() LValueType   { return LTChannel }
func (ud *LUserData) Type() LValueType { return LTUserData }

func (nl *LNilType) String() string { return "nil" }
func (bl LBool) String() string     { return strconv.FormatBool(bool(bl)) }
func (st LString) String() string   { return string(st) }
func (ch LChannel) String() string  { return fmt.Sprintf("channel: %p", ch) }

func (ud *LUserData) String() string {
	if ud.link != nil {
		return ud.link.describe(LTUserData)
	}
	return fmt.Sprintf("userdata: %p", ud)
}

func (nm LNumber) String() string {
	var text [32]byte
	return string(number.AppendCompatFloat(text[:0], float64(nm)))
}

// Format writes the number as an integer, a float or a string, as the verb asks.
func (nm LNumber) Format(f fmt.State, c rune) {
	_, isWhole := number.ToInteger(float64(nm))
	switch {
	case c == 's' || c == 'q':
		format(f, c, nm.String())
	case c == 'i':
		format(f, 'd', int64(nm))
	case strings.ContainsRune("bcdoxXU", c) || isWhole && !strings.ContainsRune("eEfFgG", c):
		format(f, c, int64(nm))
	default:
		format(f, c, float64(nm))
	}
}

// Format writes the string, whichever of Lua's verbs asks.
func (st LString) Format(f fmt.State, c rune) {
	if c == 'd' || c == 'i' {
		c = 's'
	}
	format(f, c, string(st))
}

func format(f fmt.State, verb rune, v any) {
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), v) // a Formatter has no way to fail
}

// LVIsFalse reports whether v is nil or false.
func LVIsFalse(v LValue) bool {
	b, isBool := v.(LBool)
	return isBool && !bool(b) || v == LNil
}

// LVAsBool reports whether v is neither nil nor false.
func LVAsBool(v LValue) bool { return !LVIsFalse(v) }

// LVCanConvToString reports whether v is a string or a number.
func LVCanConvToString(v LValue) bool {
	switch v.(type) {
	case LString, LNumber:
		return true
	}
	return false
}

// LVAsString gives the text of a string or a number, and "" for any other value.
func LVAsString(v LValue) string {
	switch v := v.(type) {
	case LString:
		return string(v)
	case LNumber:
		return v.String()
	}
	return ""
}

// LVAsNumber gives a number, or the one that a string spells, and 0 for any other value.
func LVAsNumber(v LValue) LNumber {
	n, _ := toNumber(v)
	return n
}

// toNumber reads Go's numerals, as gopher-lua's API does.
func toNumber(v LValue) (LNumber, bool) {
	switch v := v.(type) {
	case LNumber:
		return v, true
	case LString:
		text := strings.Trim(string(v), " \t\n")
		if n, err := strconv.ParseInt(text, 0, 64); err == nil {
			return LNumber(n), true
		} else if f, err := strconv.ParseFloat(text, 64); err == nil {
			return LNumber(f), true
		}
	}
	return 0, false
}

func isNil(v LValue) bool {
	_, is := v.(*LNilType)
	return is || v == nil
}

func orNil(v LValue) LValue {
	if v == nil {
		return LNil
	}
	return v
}

func tableOrNil(tb *LTable) LValue {
	if tb == nil {
		return LNil
	}
	return tb
}
