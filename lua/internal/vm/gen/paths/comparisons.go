package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// Tests come in pairs, which jump if the outcome is true and if it is false.
type sense bool

const (
	ifSo  sense = true
	ifNot sense = false
)

func (s sense) of(c Cond) Cond {
	if s {
		return c
	}
	return Not(c)
}

var (
	twoTested     = operands{x: registerA, y: registerB}
	testedFirst   = operands{x: registerA, y: constantK}
	constantFirst = operands{x: constantK, y: registerA}
)

func alwaysJump(in instruction) { jump(in.distance) }

func ifTruthy(s sense) path {
	return func(in instruction) { in.jumpIf(s.of(isTruthy(registerA))) }
}

func ifSame(s sense) path {
	return func(in instruction) { in.jumpIf(s.of(registerA.Is(constantK))) }
}

// comparisonHandler calls a metamethod, but in compat mode, whose rules are step's.
func comparisonHandler(from operands, event string) Label {
	return Once("handler", func() {
		When(isCompat, stop())
		x, y := from.load()
		binaryHandler(x, y, Const(event), ending(1, "thenTest"))
	})
}

type order struct {
	event      string
	onIntegers func(m, n Int) Cond
	onFloats   func(f, g Float) Cond
}

var (
	less        = order{"EventLt", Int.Less, Float.Less}
	lessOrEqual = order{"EventLe", func(m, n Int) Cond { return Not(m.Greater(n)) }, Float.AtMost}
)

// ifOrdered expects small integers. Once it has met a float, the instruction is ifFloatsOrdered's.
func ifOrdered(s sense, o order, from operands) path {
	return func(in instruction) {
		x, y := from.loadSmall(in.outline("Other", func(in instruction) {
			strings := Aside("strings", func() {
				x, y := from.load()
				Unless(All(isString(x), isString(y)), comparisonHandler(from, o.event))
				in.jumpIf(s.of(o.onIntegers(compareStrings(x, y), zero)))
			})
			x, y := from.load()
			f, g := toFloats(x, y, strings)
			in.specialise(floatVariant)
			in.jumpIf(s.of(o.onFloats(f, g)))
		}))
		in.jumpIf(s.of(o.onIntegers(Int(x), Int(y))))
	}
}

func ifFloatsOrdered(s sense, o order, from operands) path {
	return func(in instruction) {
		x, y := from.load()
		in.jumpIf(s.of(o.onFloats(mixedFloats(x, y, in.general()))))
	}
}

// compareStrings gives a number with the sign of x less y, or stops if their first bytes do not decide.
func compareStrings(x, y Value) Int {
	difference, i, decided := Var[Int]("difference"), Let("i", zero), NewLabel("decided")
	Repeat(func() {
		Rarely(Any(i.Is(lengthOf(x)), i.Is(lengthOf(y))), func() {
			Set(difference, lengthOf(x).Minus(lengthOf(y)))
			Goto(decided)
		})
		Set(difference, stringByte(x, i).Minus(stringByte(y, i)))
		When(difference.IsNot(zero), decided)
		Set(i, i.Plus(one))
	}, i.Below(Const("maxShort")))
	Goto(stop())
	decided.Here()
	return difference
}

func (in instruction) outcomes(s sense) (holds, fails Label) {
	if s {
		return in.taken(), Once("notTaken", in.next)
	}
	return Once("notTaken", in.next), in.taken()
}

func ifEqual(s sense, from operands) path {
	return func(in instruction) {
		x, y := from.load()
		Unless(All(isSmall(x), isSmall(y)), Aside("notSmall", func() {
			equal, unequal := in.outcomes(s)
			When(isNumber(x), in.outline("Number", func(in instruction) { equalNumber(in, s, from) }))
			When(x.Is(y), equal)
			// Two objects that are not the same can be equal only if they are boxes or long strings, or have __eq.
			Unless(hasHeader(x), unequal)
			tag := Let("tag", tagOf(x))
			When(tag.Is(Const("tagShortString")), unequal)
			If(tag.Below(Const("tagFrozenTable")), func() {
				When(Any(tag.Is(Const("tagBox")), tag.Is(Const("tagLongString")), tag.Is(Const("tagUserdata"))), stop())
				Goto(unequal)
			})
			Unless(isTable(y), unequal)
			Unless(lacks(x, "EventEq"), comparisonHandler(from, "EventEq"))
			require(lacks(y, "EventEq"))
			Goto(unequal)
		}))
		in.jumpIf(s.of(x.Is(y)))
	}
}

func equalNumber(in instruction, s sense, from operands) {
	x, y := from.load()
	Rarely(Not(isNumber(y)), func() {
		_, unequal := in.outcomes(s)
		When(hasTag(y, "tagBox"), stop())
		Goto(unequal)
	})
	f, g := toFloats(x, y, stop())
	in.jumpIf(s.of(f.Equals(g)))
}
