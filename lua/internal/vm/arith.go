package vm

import (
	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/raw"
)

func (e Event) operator() number.Operator { return number.Operator(e - EventAdd) }

// Arith applies the operator of an event from EventAdd to EventBNot to two numbers. A unary one
// takes its operand twice. It reports false if a bitwise operand is not whole. May collect.
func (s *State) Arith(event Event, x, y number.Number) (Value, bool) {
	op := event.operator()
	var (
		result number.Number
		ok     bool
	)
	if s.Compat {
		result, ok = op.OnDoubles(x, y)
	} else {
		result, ok = op.Apply(x, y)
	}
	switch {
	case ok:
		return s.Number(result), true
	case op == number.Modulo:
		s.runtimeError("attempt to perform 'n%%0'")
	case op == number.FloorDivide:
		s.runtimeError("attempt to divide by zero")
	}
	return Nil, false
}

// binaryHandler gives the metamethod of either operand, or nil.
func (s *State) binaryHandler(event Event, a, b Value) Value {
	if handler := s.Metamethod(a, event); handler != Nil {
		return handler
	}
	return s.Metamethod(b, event)
}

// stepArith performs an arithmetic instruction.
func (s stepper) stepArith(op Event, a, b Value, fromA, fromB operand) {
	if a.IsInt() && b.IsInt() && op <= EventSub {
		if n := a.Int() + b.Int()*int64(1-2*b2i(op == EventSub)); raw.FitsInt(n) {
			s.complete(raw.Int(n))
			return
		}
	}
	x, aIsNumber := s.AsNumber(a)
	y, bIsNumber := s.AsNumber(b)
	if aIsNumber && bIsNumber {
		if op == EventPow { // the cores leave most powers to step
			s.complete(Float(number.Pow(x.ToFloat(), y.ToFloat())))
			return
		}
		if v, ok := s.Arith(op, x, y); ok {
			s.complete(v)
			return
		}
	}
	s.Proxies().unveilBoth(&a, &b)
	if handler := s.binaryHandler(op, a, b); handler != Nil {
		s.callHandler(thenStore, handler, a, b)
		return
	}
	if !op.operator().IsBitwise() {
		if s.Gopher && s.stepOnNumerals(op, a, b) {
			return
		}
		s.GopherOperandError(op, a, b)
	}
	if _, whole := x.ToInteger(); aIsNumber && (!bIsNumber || whole) {
		a, fromA = b, fromB
	}
	switch {
	case aIsNumber && bIsNumber:
		s.Raise(s.messages().fractionMessage(fromA))
	case op.operator().IsBitwise():
		s.Raise(s.messages().typeMessage(a, "perform bitwise operation on", fromA))
	default:
		s.Raise(s.messages().typeMessage(a, "perform arithmetic on", fromA))
	}
}

// stepOnNumerals does what the metatable of strings does in the other dialects. In Gopher, hosts replace that.
func (s stepper) stepOnNumerals(op Event, a, b Value) bool {
	x, aIsNumber := s.ToNumber(a)
	y, bIsNumber := s.ToNumber(b)
	if aIsNumber && bIsNumber {
		v, _ := s.Arith(op, x, y)
		s.complete(v)
	}
	return aIsNumber && bIsNumber
}
