package vm

import (
	"bytes"

	"github.com/tenure/tenure/lua/internal/number"
)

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

func (s *State) stepEqual(a, b Value) {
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

func (s *State) orderError(a, b Value) {
	first, second := s.TypeName(a), s.TypeName(b)
	if first == second {
		s.runtimeError("attempt to compare two %s values", first)
	}
	s.runtimeError("attempt to compare %s with %s", first, second)
}

// stepOrder performs a test of a < b or a <= b. Without __le, the second is not (b < a).
func (s *State) stepOrder(event Event, a, b Value) {
	if outcome, ok := s.order(event, a, b); ok {
		s.jumpIf(outcome)
	} else if handler := s.binaryHandler(event, a, b); handler != Nil {
		s.callHandler(thenTest, handler, a, b)
	} else if handler := s.binaryHandler(EventLt, b, a); handler != Nil {
		s.callHandler(thenTestNot, handler, b, a)
	} else {
		s.orderError(a, b)
	}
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
	if result, ok := s.order(EventLt, a, b); ok {
		return result
	}
	handler := s.binaryHandler(EventLt, a, b)
	if handler == Nil {
		s.orderError(a, b)
	}
	return Truthy(s.CallWith(handler, a, b))
}

// Equal gives a == b, with metamethods. May collect.
func (s *State) Equal(a, b Value) bool {
	result, handler := s.equality(a, b)
	return result || handler != Nil && Truthy(s.CallWith(handler, a, b))
}
