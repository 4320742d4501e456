package vm

import (
	"math"
	"strings"

	"github.com/tenure/tenure/lua/internal/number"
)

// A numeric loop keeps its current value, its limit and its step: three integers, or three floats.

func (s stepper) stepForPrep(in *instruction) {
	loop := func() []Value { return s.values(s.register(in.a), 4) }
	start, startIsInt := s.AsInt(loop()[0])
	step, stepIsInt := s.AsInt(loop()[2])
	var runs bool
	if startIsInt && stepIsInt && (step != 0 || !s.Compat) {
		if step == 0 {
			s.runtimeError("'for' step is zero")
		}
		var limit int64
		if limit, runs = intLimit(s.loopNumber(loop()[1], "limit"), step); runs {
			v := s.Int(limit)
			loop()[1], runs = v, step > 0 && start <= limit || step < 0 && start >= limit
		}
	} else {
		limit := s.loopNumber(loop()[1], "limit").ToFloat()
		step := s.loopNumber(loop()[2], "step").ToFloat()
		start := s.loopNumber(loop()[0], "initial value").ToFloat()
		if step == 0 && !s.Compat { // Lua 5.1 counts down by it, for ever
			s.runtimeError("'for' step is zero")
		}
		copy(loop(), []Value{Float(start), Float(limit), Float(step)})
		runs = !(step > 0 && limit < start) && (step > 0 || !(start < limit))
	}
	if loop()[3] = loop()[0]; runs {
		s.advance()
	} else {
		s.jump()
	}
}

func (s stepper) loopNumber(v Value, role string) number.Number {
	n, ok := s.ToNumber(v)
	if !ok && s.Gopher {
		s.messages().gopherError("for statement %s must be a number", strings.TrimSuffix(role, "ial value"))
	} else if !ok {
		s.runtimeError("bad 'for' %s (number expected, got %s)", role, s.TypeName(v))
	}
	return n
}

// intLimit gives the last integer that a loop may reach, unless there is none.
func intLimit(limit number.Number, step int64) (int64, bool) {
	if !limit.IsFloat {
		return limit.Int, true
	}
	f := math.Floor(limit.Float)
	if step < 0 {
		f = math.Ceil(limit.Float)
	}
	if n, ok := number.ToInteger(f); ok {
		return n, true
	}
	if f > 0 {
		return math.MaxInt64, step > 0
	}
	return math.MinInt64, step < 0 && f < 0
}

func (s stepper) stepForLoop(in *instruction) {
	loop := s.values(s.register(in.a), 3)
	next := Nil
	if loop[0].IsFloat() && loop[1].IsFloat() && loop[2].IsFloat() {
		limit, step := loop[1].Float(), loop[2].Float()
		if f := loop[0].Float() + step; step > 0 && f <= limit || !(step > 0) && limit <= f {
			next = computed(f)
		}
	} else {
		n, a := s.AsInt(loop[0])
		limit, b := s.AsInt(loop[1])
		step, c := s.AsInt(loop[2])
		if !a || !b || !c {
			s.runtimeError("'for' state has been changed")
		}
		// The distance left is exact as an unsigned number, so nothing overflows.
		if step > 0 && n < limit && uint64(limit-n) >= uint64(step) || step < 0 && n > limit && uint64(n-limit) >= -uint64(step) {
			next = s.Int(n + step)
		}
	}
	if next == Nil {
		s.advance()
		return
	}
	s.storeInStack(s.register(in.a), next)
	s.storeInStack(s.register(in.a)+3*word, next)
	s.jump()
}

// A generic loop over next or ipairs has no closing value, and uses that register to say so: it
// holds a Cursor, or overList. Neither could be closed, so neither can be mistaken.
const overList = True

func (s stepper) stepIterPrep(in *instruction) {
	loop := s.values(s.register(in.a), 4)
	switch intrinsic := s.intrinsicOf(loop[0]); {
	case loop[3] != Nil:
		s.markToClose(in.a + 3)
	case intrinsic == IntrinsicNext && loop[2] == Nil:
		loop[3] = SmallInt(0)
	case intrinsic == IntrinsicIpairsStep:
		loop[3] = overList
	}
	s.jump()
}

func (s stepper) stepIterCall(in *instruction) {
	loop := s.values(s.register(in.a), 4+max(int(in.c)-1, 3))
	if loop[3].IsInt() && !s.Hooks().isTraced() && s.IsTable(loop[1]) && loop[3].Int() >= 0 {
		key, v, next := s.Tables().Traverse(loop[1], Cursor(loop[3].Int()))
		clear(loop[4:])
		loop[3], loop[4], loop[5] = SmallInt(int(next)), key, v
		s.advance()
		return
	}
	if loop[3].IsInt() {
		loop[3] = Nil // the cursor would fall behind
	}
	copy(loop[4:7], loop[:3])
	s.top = s.register(in.a) + 7*word
	s.enter(2, in.c, thenLua)
}
