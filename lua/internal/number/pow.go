package number

import "math"

const (
	expSteps = 128
	// Adding and subtracting rounder rounds a float below 2^51 to a whole number.
	rounder = 0x1.8p52
)

// expTable holds 2^(i/expSteps).
var expTable = makeExpTable()

func makeExpTable() (table [expSteps]wide) {
	root := taylor(wide{hi: 1}, orderedSum(ln2Hi/expSteps, ln2Lo/expSteps), func(n float64) float64 { return n })
	table[0] = wide{hi: 1}
	for i := 1; i < expSteps; i++ {
		table[i] = table[i-1].times(root)
	}
	return table
}

// Exp is e^x.
func Exp(x float64) float64 { return expOfWide(wide{hi: x}) }

func expOfWide(x wide) float64 {
	switch {
	case x.hi > 710:
		return math.Inf(1)
	case x.hi < -746:
		return 0
	case math.IsNaN(x.hi):
		return x.hi
	}
	// e^x = 2^(n/expSteps) * e^r
	n := step(rounder, x.hi, expSteps/math.Ln2) - rounder
	r := sum(math.FMA(n, -ln2Hi/expSteps, x.hi), step(x.lo, n, -ln2Lo/expSteps))
	r2 := r.hi * r.hi
	rest := step(r.lo, r2, step(step(1.0/2, r.hi, 1.0/6), r2, step(step(1.0/24, r.hi, 1.0/120), r2, 1.0/720)))
	base := expTable[int(n)&(expSteps-1)]
	linear := product(base.hi, r.hi)
	y := orderedSum(base.hi, linear.hi)
	y.lo += step(step(base.lo, base.lo, r.hi)+linear.lo, base.hi, rest)
	k := int(n) >> 7
	if k > -1022 && k < 1024 {
		return (y.hi + y.lo) * math.Float64frombits(uint64(k+exponentBias)<<fractionBits)
	}
	return scaleToExtreme(y, k)
}

// scaleToExtreme is y * 2^k, rounded once even where the result is subnormal.
func scaleToExtreme(y wide, k int) float64 {
	if leastNormal := math.Ldexp(1, -1022-k); y.hi+y.lo < leastNormal {
		return math.Ldexp(y.plus(wide{hi: leastNormal}).hi-leastNormal, k)
	}
	return math.Ldexp(y.hi+y.lo, k)
}

// Pow is a ^ b.
func Pow(a, b float64) float64 {
	switch {
	case b == 2:
		return a * a
	case b == 0.5 && a > 0:
		return math.Sqrt(a)
	case a == 2 && b == float64(int8(b)):
		return math.Float64frombits(uint64(int(b)+exponentBias) << fractionBits)
	case !hasFiniteLog(math.Abs(a)) || !hasFiniteLog(math.Abs(b)):
		if result := math.Pow(a, b); !math.IsNaN(result) {
			return result
		}
		return firstNaN(a, a+b)
	case a > 0:
		return positivePow(a, b)
	case b != math.Trunc(b):
		return invalid(a)
	case math.Abs(b) < 1<<53 && int64(b)&1 == 1:
		return -positivePow(-a, b)
	}
	return positivePow(-a, b)
}

func positivePow(a, b float64) float64 {
	log := wideLog(a)
	exponent := product(log.hi, b)
	exponent.lo = step(exponent.lo, log.lo, b)
	return expOfWide(exponent)
}
