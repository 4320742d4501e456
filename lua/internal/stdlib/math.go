package stdlib

import (
	"math"
	"math/rand/v2"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/random"
	"github.com/tenure/tenure/lua/internal/vm"
)

var mathFunctions = []function{
	intrinsic("abs", mathAbs, vm.IntrinsicAbs),
	intrinsic("floor", func(s *vm.State) vm.Results { return round(s, math.Floor) }, vm.IntrinsicFloor),
	intrinsic("sqrt", ofFloat(math.Sqrt), vm.IntrinsicSqrt),
	intrinsic("min", func(s *vm.State) vm.Results { return extreme(s, false) }, vm.IntrinsicMin),
	intrinsic("max", func(s *vm.State) vm.Results { return extreme(s, true) }, vm.IntrinsicMax),
	plain("acos", ofFloat(number.Acos)),
	plain("asin", ofFloat(number.Asin)),
	plain("atan", func(s *vm.State) vm.Results { keepArguments(s, 1); return mathAtan(s) }),
	plain("ceil", func(s *vm.State) vm.Results { return round(s, math.Ceil) }),
	plain("cos", ofFloat(number.Cos)),
	plain("deg", ofFloat(func(x float64) float64 { return x * (180 / math.Pi) })),
	plain("exp", ofFloat(number.Exp)),
	plain("fmod", mathFmod),
	plain("log", mathLog),
	plain("modf", mathModf),
	plain("rad", ofFloat(func(x float64) float64 { return x * (math.Pi / 180) })),
	plain("random", mathRandom),
	plain("randomseed", mathRandomseed),
	plain("sin", ofFloat(number.Sin)),
	plain("tan", ofFloat(number.Tan)),
	plain("tointeger", mathTointeger),
	plain("type", mathType),
	plain("ult", mathUlt),

	// The manual has dropped these, but stock builds of C Lua keep them.
	plain("atan2", mathAtan),
	plain("cosh", ofFloat(number.Cosh)),
	plain("frexp", mathFrexp),
	plain("ldexp", mathLdexp),
	plain("log10", ofFloat(number.Log10)),
	plain("pow", ofFloats(number.Pow)),
	plain("sinh", ofFloat(math.Sinh)),
	plain("tanh", ofFloat(math.Tanh)),
}

func pushMath(s *vm.State) vm.Slot {
	library := pushLibrary(s, mathFunctions, 4)
	setField(s, library, "pi", vm.Float(math.Pi))
	setField(s, library, "huge", vm.Float(math.Inf(1)))
	setField(s, library, "maxinteger", s.Int(math.MaxInt64))
	setField(s, library, "mininteger", s.Int(math.MinInt64))
	return library
}

func ofFloat(f func(float64) float64) body {
	return func(s *vm.State) vm.Results { return one(s, vm.Float(f(s.CheckFloat(1)))) }
}

func ofFloats(f func(a, b float64) float64) body {
	return func(s *vm.State) vm.Results { return one(s, vm.Float(f(s.CheckFloat(1), s.CheckFloat(2)))) }
}

func mathFrexp(s *vm.State) vm.Results {
	fraction, exponent := math.Frexp(s.CheckFloat(1))
	s.Push(vm.Float(fraction))
	s.Push(vm.SmallInt(exponent))
	return 2
}

func mathLdexp(s *vm.State) vm.Results {
	return one(s, vm.Float(math.Ldexp(s.CheckFloat(1), int(min(max(s.CheckInt(2), math.MinInt32), math.MaxInt32)))))
}

// integerOperand gives an argument, if arithmetic takes it for an integer.
func integerOperand(s *vm.State, i vm.Slot) (int64, bool) {
	n, isInt := s.AsInt(s.Get(i))
	return n, isInt && (!s.Compat || s.Get(i).IsInt())
}

func mathAbs(s *vm.State) vm.Results {
	if n, isInt := integerOperand(s, 1); isInt {
		return one(s, s.Int(max(n, -n)))
	}
	return one(s, vm.Float(number.Abs(s.CheckFloat(1))))
}

// round returns a whole number: an integer, if one can hold it.
func round(s *vm.State, toWhole func(float64) float64) vm.Results {
	if _, isInt := s.AsInt(s.Get(1)); isInt {
		return one(s, s.Get(1))
	}
	f := toWhole(s.CheckFloat(1))
	if n, fits := number.ToInteger(f); fits && (!s.Compat || n != 0 || !math.Signbit(f)) {
		return one(s, s.Int(n))
	}
	return one(s, vm.Float(f))
}

func extreme(s *vm.State, greatest bool) vm.Results {
	best := vm.Slot(1)
	if s.Top() == 0 && s.Gopher {
		s.Errorf("wrong number of arguments")
	} else if s.Top() == 0 {
		s.ArgError(1, "value expected")
	}
	for i := vm.Slot(1); s.Compat && i <= s.Top(); i++ {
		if n, ok := s.ToNumber(s.Get(i)); ok {
			s.Set(i, s.Number(n))
		} else if s.Gopher {
			s.ArgTypeError(i, "number")
		}
	}
	for i := vm.Slot(2); i <= s.Top(); i++ {
		if greatest && s.Less(s.Get(best), s.Get(i)) || !greatest && s.Less(s.Get(i), s.Get(best)) {
			best = i
		}
	}
	return one(s, s.Get(best))
}

func mathAtan(s *vm.State) vm.Results {
	y, x := s.CheckFloat(1), 1.0
	if s.Get(2) != vm.Nil {
		x = s.CheckFloat(2)
	}
	return one(s, vm.Float(number.Atan2(y, x)))
}

func mathFmod(s *vm.State) vm.Results {
	a, aIsInt := integerOperand(s, 1)
	b, bIsInt := integerOperand(s, 2)
	if !aIsInt || !bIsInt || s.Compat && (b == 0 || a < 0 && a%b == 0) { // a NaN, or a zero with a sign
		return one(s, vm.Float(number.Fmod(s.CheckFloat(1), s.CheckFloat(2))))
	}
	if b == 0 {
		s.ArgError(2, "zero")
	}
	return one(s, s.Int(a%b))
}

func mathLog(s *vm.State) vm.Results {
	if keepArguments(s, 1); s.Get(2) == vm.Nil {
		return one(s, vm.Float(number.Log(s.CheckFloat(1))))
	}
	return one(s, vm.Float(number.LogInBase(s.CheckFloat(1), s.CheckFloat(2))))
}

func mathModf(s *vm.State) vm.Results {
	f, fraction := s.CheckFloat(1), 0.0
	if whole := math.Trunc(f); whole != f {
		fraction = f - whole
	}
	round(s, math.Trunc)
	s.Push(vm.Float(fraction))
	return 2
}

func mathTointeger(s *vm.State) vm.Results {
	if n, ok := s.ToInt(s.CheckAny(1)); ok {
		return one(s, s.Int(n))
	}
	return one(s, vm.Nil)
}

func mathType(s *vm.State) vm.Results {
	n, isNumber := s.AsNumber(s.CheckAny(1))
	switch {
	case !isNumber:
		return one(s, vm.Nil)
	case n.IsFloat:
		return one(s, s.Strings().New("float"))
	}
	return one(s, s.Strings().New("integer"))
}

func mathUlt(s *vm.State) vm.Results {
	return one(s, vm.Bool(uint64(s.CheckInt(1)) < uint64(s.CheckInt(2))))
}

func mathRandom(s *vm.State) vm.Results {
	g := &EnvOf(s).generator
	if *g == (random.Generator{}) {
		g.Seed(rand.Int64(), rand.Int64())
	}
	low, high := int64(1), int64(0)
	switch s.Top() {
	case 0:
		return one(s, vm.Float(g.Float()))
	case 1:
		if high = s.CheckInt(1); high == 0 && !s.Gopher {
			return one(s, s.Int(int64(g.Uint64())))
		}
	case 2:
		low, high = s.CheckInt(1), s.CheckInt(2)
	default:
		g.Uint64()
		s.Errorf("wrong number of arguments")
	}
	if low > high {
		g.Uint64()
		s.ArgError(s.Top(), "interval is empty")
	}
	return one(s, s.Int(g.Between(low, high)))
}

func mathRandomseed(s *vm.State) vm.Results {
	first, second := rand.Int64(), rand.Int64()
	if s.Top() > 0 {
		first, second = s.CheckInt(1), s.OptInt(2, 0)
	}
	EnvOf(s).generator.Seed(first, second)
	s.Push(s.Int(first))
	s.Push(s.Int(second))
	return 2
}
