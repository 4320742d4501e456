package lua

import (
	"fmt"
	"slices"
	"strings"
)

// ArgError raises an error about argument n of the running Go function.
func (ls *LState) ArgError(n int, message string) {
	ls.RaiseError("bad argument #%d to %s (%s)", n, ls.functionName(), message)
}

// TypeError raises the error that argument n is not of a type.
func (ls *LState) TypeError(n int, typ LValueType) { ls.mismatch(n, typ.String()) }

func (ls *LState) mismatch(n int, expected string) {
	ls.ArgError(n, fmt.Sprintf("%s expected, got %v", expected, orNil(ls.Get(n)).Type()))
}

func check[T LValue](ls *LState, n int) T {
	v, ok := ls.Get(n).(T)
	if !ok {
		ls.TypeError(n, v.Type())
	}
	return v
}

func optional[T LValue](ls *LState, n int, otherwise T) T {
	if isNil(ls.Get(n)) {
		return otherwise
	}
	return check[T](ls, n)
}

func to[T LValue](ls *LState, n int) T {
	v, _ := ls.Get(n).(T)
	return v
}

// CheckAny gives argument n, which may be nil but must be there.
func (ls *LState) CheckAny(n int) LValue {
	if n > ls.GetTop() {
		ls.ArgError(n, "value expected")
	}
	return ls.Get(n)
}

// CheckType raises an error unless argument n is of a type.
func (ls *LState) CheckType(n int, typ LValueType) { ls.CheckTypes(n, typ) }

// CheckTypes raises an error unless argument n is of one of the types.
func (ls *LState) CheckTypes(n int, typs ...LValueType) {
	if !slices.Contains(typs, ls.Get(n).Type()) {
		var names []string
		for _, typ := range typs {
			names = append(names, typ.String())
		}
		ls.mismatch(n, strings.Join(names, " or "))
	}
}

// CheckOption gives the index of argument n among the options.
func (ls *LState) CheckOption(n int, options []string) int {
	option := ls.CheckString(n)
	i := slices.Index(options, option)
	if i < 0 {
		ls.ArgError(n, fmt.Sprintf("invalid option: %s (must be one of %s)", option, strings.Join(options, ",")))
	}
	return i
}

// CheckNumber gives argument n, which must be a number or a string that spells one.
func (ls *LState) CheckNumber(n int) LNumber {
	v, ok := toNumber(ls.Get(n))
	if !ok {
		ls.TypeError(n, LTNumber)
	}
	return v
}

// CheckString gives the text of argument n, which must be a string or a number.
func (ls *LState) CheckString(n int) string {
	v := ls.Get(n)
	if !LVCanConvToString(v) {
		ls.TypeError(n, LTString)
	}
	return LVAsString(v)
}

// CheckInt gives argument n, which must be a number, without its fraction.
func (ls *LState) CheckInt(n int) int { return int(check[LNumber](ls, n)) }

// CheckInt64 gives argument n, which must be a number, without its fraction.
func (ls *LState) CheckInt64(n int) int64 { return int64(check[LNumber](ls, n)) }

// CheckBool gives argument n, which must be a boolean.
func (ls *LState) CheckBool(n int) bool { return bool(check[LBool](ls, n)) }

// CheckTable gives argument n, which must be a table.
func (ls *LState) CheckTable(n int) *LTable { return check[*LTable](ls, n) }

// CheckFunction gives argument n, which must be a function.
func (ls *LState) CheckFunction(n int) *LFunction { return check[*LFunction](ls, n) }

// CheckUserData gives argument n, which must be a userdata.
func (ls *LState) CheckUserData(n int) *LUserData { return check[*LUserData](ls, n) }

// CheckThread gives argument n, which must be a coroutine.
func (ls *LState) CheckThread(n int) *LState { return check[*LState](ls, n) }

// CheckChannel gives argument n, which must be a channel.
func (ls *LState) CheckChannel(n int) chan LValue { return check[LChannel](ls, n) }

// OptInt is CheckInt that gives d for nil.
func (ls *LState) OptInt(n int, d int) int {
	if isNil(ls.Get(n)) {
		return d
	}
	return ls.CheckInt(n)
}

// OptInt64 is CheckInt64 that gives d for nil.
func (ls *LState) OptInt64(n int, d int64) int64 {
	if isNil(ls.Get(n)) {
		return d
	}
	return ls.CheckInt64(n)
}

// OptBool gives argument n, which must be a boolean, or d for nil.
func (ls *LState) OptBool(n int, d bool) bool { return bool(optional(ls, n, LBool(d))) }

// OptTable gives argument n, which must be a table, or d for nil.
func (ls *LState) OptTable(n int, d *LTable) *LTable { return optional(ls, n, d) }

// OptFunction gives argument n, which must be a function, or d for nil.
func (ls *LState) OptFunction(n int, d *LFunction) *LFunction { return optional(ls, n, d) }

// OptUserData gives argument n, which must be a userdata, or d for nil.
func (ls *LState) OptUserData(n int, d *LUserData) *LUserData { return optional(ls, n, d) }

// OptChannel gives argument n, which must be a channel, or d for nil.
func (ls *LState) OptChannel(n int, d chan LValue) chan LValue { return optional(ls, n, LChannel(d)) }

// OptNumber gives argument n, which must be a number, or d for nil.
func (ls *LState) OptNumber(n int, d LNumber) LNumber { return optional(ls, n, d) }

// OptString gives argument n, which must be a string, or d for nil.
func (ls *LState) OptString(n int, d string) string { return string(optional(ls, n, LString(d))) }

// ToBool is LVAsBool of the value at an index.
func (ls *LState) ToBool(n int) bool { return LVAsBool(ls.Get(n)) }

// ToNumber is LVAsNumber of the value at an index.
func (ls *LState) ToNumber(n int) LNumber { return LVAsNumber(ls.Get(n)) }

// ToString is LVAsString of the value at an index.
func (ls *LState) ToString(n int) string { return LVAsString(ls.Get(n)) }

// ToInt is ToNumber without the fraction.
func (ls *LState) ToInt(n int) int { return int(ls.ToNumber(n)) }

// ToInt64 is ToNumber without the fraction.
func (ls *LState) ToInt64(n int) int64 { return int64(ls.ToNumber(n)) }

// ToTable gives the value at an index if it is a table, and otherwise nil.
func (ls *LState) ToTable(n int) *LTable { return to[*LTable](ls, n) }

// ToFunction gives the value at an index if it is a function, and otherwise nil.
func (ls *LState) ToFunction(n int) *LFunction { return to[*LFunction](ls, n) }

// ToUserData gives the value at an index if it is a userdata, and otherwise nil.
func (ls *LState) ToUserData(n int) *LUserData { return to[*LUserData](ls, n) }

// ToThread gives the value at an index if it is a coroutine, and otherwise nil.
func (ls *LState) ToThread(n int) *LState { return to[*LState](ls, n) }

// ToChannel gives the value at an index if it is a channel, and otherwise nil.
func (ls *LState) ToChannel(n int) chan LValue { return to[LChannel](ls, n) }
