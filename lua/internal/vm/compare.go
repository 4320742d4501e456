package vm

import (
	"bytes"

	"github.com/tenure/tenure/lua/internal/number"
)

// RawEqual compares without metamethods.
func (s *State) RawEqual(a, b Value) bool {
	if x, ok := s.AsNumber(a); ok {
		y, ok := s.AsNumber(b)
		if s.compareAsFloats(x, y) {
			return ok && x.ToFloat() == y.ToFloat()
		}
		i, xWhole := x.ToInteger()
		j, yWhole := y.ToInteger()
		return ok && xWhole && yWhole && i == j
	}
	return a == b || s.tagOf(a) == tagLongString && s.tagOf(b) == tagLongString && s.sameBytes(a, b)
}

// compareAsFloats reports whether two numbers do. In compat mode a wide integer from the host thus
// equals the numeral that spells it, which is a float.
func (s *State) compareAsFloats(x, y number.Number) bool {
	return x.IsFloat && y.IsFloat || s.Compat && x.IsFloat != y.IsFloat
}

// comparisonHandler is binaryHandler, but in Lua 5.1 both operands must have the same.
func (s *State) comparisonHandler(event Event, a, b Value) Value {
	if s.Compat && s.Metamethod(a, event) != s.Metamethod(b, event) {
		return Nil
	}
	return s.binaryHandler(event, a, b)
}

// equality gives a == b, or else the function to call with them.
func (s *State) equality(a, b Value) (result bool, handler Value) {
	if a != b && (s.IsTable(a) && s.IsTable(b) || s.tagOf(a) == tagUserdata && s.tagOf(b) == tagUserdata) {
		return false, s.comparisonHandler(EventEq, a, b)
	}
	return s.RawEqual(a, b), Nil
}

func (s stepper) stepEqual(a, b Value) {
	s.Proxies().unveilBoth(&a, &b)
	if outcome, handler := s.equality(a, b); handler != Nil {
		s.callHandler(thenTest, handler, a, b)
	} else {
		s.jumpIf(outcome)
	}
}

// order gives a < b or a <= b, if both are strings or both are numbers.
func (s *State) order(event Event, a, b Value) (result, ok bool) {
	if s.IsString(a) && s.IsString(b) {
		return s.compareStrings(a, b) < b2i(event == EventLe), true
	}
	x, aIsNumber := s.AsNumber(a)
	y, bIsNumber := s.AsNumber(b)
	switch {
	case !aIsNumber || !bIsNumber:
		return false, false
	case s.compareAsFloats(x, y):
		return x.ToFloat() < y.ToFloat() || event == EventLe && x.ToFloat() == y.ToFloat(), true
	case event == EventLt:
		return less(x, y), true
	}
	return lessOrEqual(x, y), true
}

// compareStrings burns nothing for strings that differ as early as a core looks.
func (s *State) compareStrings(a, b Value) int {
	x, y := s.Bytes(a), s.Bytes(b)
	if n := min(len(x), len(y)); n >= maxShort && bytes.Equal(x[:maxShort], y[:maxShort]) {
		s.fuel -= int64(n) / 4
	}
	return bytes.Compare(x, y)
}

// May collect.
func (s *State) orderMessage(a, b Value) Value {
	s.GopherOperandError(EventLt, a, b)
	first, second := s.TypeName(a), s.TypeName(b)
	if first == second {
		return s.messages().message("attempt to compare two ", first, " values")
	}
	return s.messages().message("attempt to compare ", first, " with ", second)
}

// stepOrder performs a test of a < b or a <= b. Without __le, the second is not (b < a).
func (s stepper) stepOrder(event Event, a, b Value) {
	s.Proxies().unveilBoth(&a, &b)
	if outcome, ok := s.order(event, a, b); ok {
		s.jumpIf(outcome)
	} else if handler := s.comparisonHandler(event, a, b); handler != Nil {
		s.callHandler(thenTest, handler, a, b)
	} else if handler := s.comparisonHandler(EventLt, b, a); handler != Nil {
		s.callHandler(thenTestNot, handler, b, a)
	} else {
		s.Raise(s.orderMessage(a, b))
	}
}

// less and lessOrEqual take at most one float.
func less(x, y number.Number) bool {
	switch {
	case x.IsFloat:
		return number.FloatLessInt(x.Float, y.Int)
	case y.IsFloat:
		return number.IntLessFloat(x.Int, y.Float)
	}
	return x.Int < y.Int
}

func lessOrEqual(x, y number.Number) bool {
	switch {
	case x.IsFloat:
		return number.FloatLessEqualInt(x.Float, y.Int)
	case y.IsFloat:
		return number.IntLessEqualFloat(x.Int, y.Float)
	}
	return x.Int <= y.Int
}

// Less gives a < b, with metamethods. May collect.
func (s *State) Less(a, b Value) bool {
	if result, ok := s.order(EventLt, a, b); ok {
		return result
	}
	s.Proxies().unveilBoth(&a, &b)
	handler := s.comparisonHandler(EventLt, a, b)
	if handler == Nil {
		s.Throw(s.orderMessage(a, b))
	}
	return Truthy(s.CallWith(handler, a, b))
}

// Equal gives a == b, with metamethods. May collect.
func (s *State) Equal(a, b Value) bool {
	s.Proxies().unveilBoth(&a, &b)
	result, handler := s.equality(a, b)
	return result || handler != Nil && Truthy(s.CallWith(handler, a, b))
}
