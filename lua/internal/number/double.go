package number

// Lua 5.1 has only doubles. Compat mode keeps small whole numbers as integers, which are quicker, and
// which no script can tell from the doubles that they equal.

// maxCompact bounds those integers. It is what the machine holds without a box.
const maxCompact = 1 << 49

// Double gives the number that Lua 5.1 has for n.
func (n Number) Double() Number {
	if n.IsFloat || -maxCompact <= n.Int && n.Int < maxCompact {
		return n
	}
	return Number{IsFloat: true, Float: float64(n.Int)}
}

// OnDoubles is Apply as in Lua 5.1: nothing wraps around, and a division by zero is no error. As in
// gopher-lua, negating a whole zero gives it a sign, and multiplying it does not. The bitwise operators,
// which it lacks, still work on all 64 bits.
func (op Operator) OnDoubles(x, y Number) (Number, bool) {
	if op.IsBitwise() {
		return op.Apply(x, y)
	}
	x, y = x.Double(), y.Double()
	f := op.OnFloats(x.ToFloat(), y.ToFloat())
	if x.IsFloat || y.IsFloat || op.NeedsFloats() || op == Negate && f == 0 || !(-maxCompact <= f && f < maxCompact) {
		return Number{IsFloat: true, Float: f}, true
	}
	return Number{Int: int64(f)}, true
}

// ParseDouble is Parse as in Lua 5.1, where no numeral wraps around.
func ParseDouble(text []byte) (Number, bool) {
	n, ok := parse(text, false)
	return n.Double(), ok
}

// ParseDoubleInBase is ParseInBase in the same way.
func ParseDoubleInBase(text []byte, base int) (Number, bool) {
	n, ok := ParseInBase(text, base)
	digits, negative := trimSign(text)
	var f float64
	for _, c := range digits {
		f = float64(f*float64(base)) + float64(digitValue(c))
	}
	if f < twoTo63/2 {
		return Number{Int: n}.Double(), ok
	} else if negative {
		f = -f
	}
	return Number{IsFloat: true, Float: f}, ok
}
