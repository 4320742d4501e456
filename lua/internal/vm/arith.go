package vm

import (
	"bytes"

	"github.com/tenure/tenure/lua/internal/number"
)

func (e Event) operator() number.Operator { return number.Operator(e - EventAdd) }

// Arith applies the operator of an event from EventAdd to EventBNot to two numbers. A unary one
// takes its operand twice. It reports false if a bitwise operand is not whole. May collect.
func (s *State) Arith(event Event, x, y number.Number) (Value, bool) {
	op := event.operator()
	if !op.IsBitwise() && (x.IsFloat || y.IsFloat || op.NeedsFloats() || op == number.Modulo && y.Int == 0 && s.Compat) {
		return Float(op.OnFloats(floatOf(x), floatOf(y))), true
	}
	a, aWhole := intOf(x)
	b, bWhole := intOf(y)
	if !aWhole || !bWhole {
		return Nil, false
	}
	result, ok := op.OnIntegers(a, b)
	if !ok && op == number.Modulo {
		s.runtimeError("attempt to perform 'n%%0'")
	} else if !ok {
		s.runtimeError("attempt to divide by zero")
	}
	return s.Int(result), true
}

// binaryHandler gives the metamethod of either operand, or nil.
func (s *State) binaryHandler(event Event, a, b Value) Value {
	if handler := s.Metamethod(a, event); handler != Nil {
		return handler
	}
	return s.Metamethod(b, event)
}

// stepArith performs an arithmetic instruction.
func (s *State) stepArith(op Event, a, b Value, fromA, fromB operand) {
	x, aIsNumber := s.AsNumber(a)
	y, bIsNumber := s.AsNumber(b)
	if aIsNumber && bIsNumber {
		if v, ok := s.Arith(op, x, y); ok {
			s.complete(v)
			return
		}
	}
	if handler := s.binaryHandler(op, a, b); handler != Nil {
		s.callHandler(thenStore, handler, a, b)
		return
	}
	if _, whole := intOf(x); aIsNumber && (!bIsNumber || whole) {
		a, fromA = b, fromB
	}
	switch {
	case aIsNumber && bIsNumber:
		s.runtimeError("number%s has no integer representation", s.describe(fromA))
	case op.operator().IsBitwise():
		s.typeError(a, "perform bitwise operation on", fromA)
	}
	s.typeError(a, "perform arithmetic on", fromA)
}

// RawEqual compares without metamethods.
func (s *State) RawEqual(a, b Value) bool {
	if x, ok := s.AsNumber(a); ok {
		y, ok := s.AsNumber(b)
		if x.IsFloat && y.IsFloat {
			return x.Float == y.Float
		}
		i, xWhole := intOf(x)
		j, yWhole := intOf(y)
		return ok && xWhole && yWhole && i == j
	}
	return a == b || s.tagOf(a) == tagLongString && s.tagOf(b) == tagLongString && s.sameBytes(a, b)
}

// equality gives a == b, or else the function to call with them.
func (s *State) equality(a, b Value) (result bool, handler Value) {
	if a != b && (s.IsTable(a) && s.IsTable(b) || s.tagOf(a) == tagUserdata && s.tagOf(b) == tagUserdata) {
		return false, s.binaryHandler(EventEq, a, b)
	}
	return s.RawEqual(a, b), Nil
}

// NotGreaterKey is the registry's key for the function that stands in for __le in compat mode.
const NotGreaterKey = "_NOTGREATER"

// order gives a < b or a <= b, or else the function to call with them.
func (s *State) order(event Event, a, b Value) (result bool, handler Value) {
	if s.IsString(a) && s.IsString(b) {
		s.fuel -= int64(min(s.length(a), s.length(b))) / 4
		return bytes.Compare(s.Bytes(a), s.Bytes(b)) < b2i(event == EventLe), Nil
	}
	x, aIsNumber := s.AsNumber(a)
	y, bIsNumber := s.AsNumber(b)
	switch {
	case aIsNumber && bIsNumber && event == EventLt:
		return less(x, y), Nil
	case aIsNumber && bIsNumber:
		return lessOrEqual(x, y), Nil
	}
	if handler = s.binaryHandler(event, a, b); handler == Nil && s.Compat && s.binaryHandler(EventLt, a, b) != Nil {
		handler = s.RawGetField(s.Registry(), NotGreaterKey)
	}
	if handler == Nil {
		first, second := s.TypeName(a), s.TypeName(b)
		if first == second {
			s.runtimeError("attempt to compare two %s values", first)
		}
		s.runtimeError("attempt to compare %s with %s", first, second)
	}
	return false, handler
}

func less(x, y number.Number) bool {
	switch {
	case x.IsFloat && y.IsFloat:
		return x.Float < y.Float
	case x.IsFloat:
		return number.FloatLessInt(x.Float, y.Int)
	case y.IsFloat:
		return number.IntLessFloat(x.Int, y.Float)
	}
	return x.Int < y.Int
}

func lessOrEqual(x, y number.Number) bool {
	switch {
	case x.IsFloat && y.IsFloat:
		return x.Float <= y.Float
	case x.IsFloat:
		return number.FloatLessEqualInt(x.Float, y.Int)
	case y.IsFloat:
		return number.IntLessEqualFloat(x.Int, y.Float)
	}
	return x.Int <= y.Int
}

// Less gives a < b, with metamethods. May collect.
func (s *State) Less(a, b Value) bool {
	result, handler := s.order(EventLt, a, b)
	return result || handler != Nil && Truthy(s.CallWith(handler, a, b))
}

// Equal gives a == b, with metamethods. May collect.
func (s *State) Equal(a, b Value) bool {
	result, handler := s.equality(a, b)
	return result || handler != Nil && Truthy(s.CallWith(handler, a, b))
}
