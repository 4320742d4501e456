package number

import "math"

// ln2Hi, like every logTable hi, is a multiple of 2^-42, so that k*ln2Hi + hi is exact.
const (
	ln2Hi = 0x1.62e42fefa38p-1
	ln2Lo = math.Ln2 - ln2Hi
)

// logEntry serves a 256th of [1, 2). inverse is a multiple of 2^-9 near the reciprocal of each m
// there, which makes m*inverse - 1 exact and less than 2^-8. hi + lo is -log(inverse).
type logEntry struct{ inverse, hi, lo float64 }

var logTable = makeLogTable()

func makeLogTable() (table [256]logEntry) {
	for i := range table {
		inverse := math.Round(512/(1+(float64(i)+0.5)/256)) / 512
		// -log(v) = 2 atanh((1-v) / (1+v))
		z := wide{hi: 1 - inverse}.over(wide{hi: 1 + inverse})
		var total wide
		for n, power := 0.5, z; power.hi > 0x1p-85; n, power = n+1, power.times(z.times(z)) {
			total = total.plus(power.over(wide{hi: n}))
		}
		hi := math.Round(total.hi*0x1p42) / 0x1p42
		table[i] = logEntry{inverse, hi, total.hi - hi + total.lo}
	}
	// Beside 1, on either side, the table's part must vanish exactly.
	table[0], table[255] = logEntry{inverse: 1}, logEntry{0.5, ln2Hi, ln2Lo}
	return table
}

// split returns m in [1, 2) and k with x = m * 2^k, for a finite, positive x.
func split(x float64) (m float64, k int) {
	if x < 0x1p-1022 {
		x, k = x*0x1p52, -52
	}
	b := math.Float64bits(x)
	return math.Float64frombits(b&fractionMask | exponentBias<<fractionBits), k + int(b>>fractionBits) - exponentBias
}

// wideLog is log(x) to about 69 bits, for a finite, positive x.
func wideLog(x float64) wide {
	m, k := split(x)
	entry := &logTable[uint8(math.Float64bits(m)>>(fractionBits-8))]
	r := math.FMA(m, entry.inverse, -1)
	square := product(r, r)
	r2 := square.hi
	series := step(step(1.0/3, r, -1.0/4), r2, step(step(1.0/5, r, -1.0/6), r2, step(step(1.0/7, r, -1.0/8), r2, 1.0/9)))
	linear := sum(float64(k)*ln2Hi+entry.hi, r)
	quadratic := orderedSum(linear.hi, -0.5*r2)
	small := step(entry.lo, float64(k), ln2Lo) + linear.lo + quadratic.lo - 0.5*square.lo
	return orderedSum(quadratic.hi, step(small, r*r2, series))
}

func hasFiniteLog(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func extremeLog(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x > 0:
		return x
	}
	return invalid(x)
}

// Log is the natural logarithm.
func Log(x float64) float64 {
	if !hasFiniteLog(x) {
		return extremeLog(x)
	}
	return wideLog(x).hi
}

// Log2 is the binary logarithm, exact for powers of two.
func Log2(x float64) float64 {
	if !hasFiniteLog(x) {
		return extremeLog(x)
	}
	const hi = 0x1.71547652b82fep0
	return wideLog(x).times(wide{hi, math.Log2E - hi}).hi
}

// Log10 is the decimal logarithm, exact for powers of ten.
func Log10(x float64) float64 {
	if x < 0 {
		return FlipNaN(math.NaN()) // Unlike the other two, glibc's prints as "nan".
	}
	if !hasFiniteLog(x) {
		return extremeLog(x)
	}
	// glibc's is not the nearest float in one case of sixteen. Taking the power of two out first, and
	// rounding at each step, gives its results.
	const log10Of2Hi = 0x1.34413509f6p-2
	m, k := split(x)
	if k < 0 {
		m, k = m/2, k+1
	}
	small := step(float64(float64(k)*(math.Ln2/math.Ln10-log10Of2Hi)), math.Log10E, wideLog(m).hi)
	return step(small, float64(k), log10Of2Hi)
}

// LogInBase is math.log(x, base).
func LogInBase(x, base float64) float64 {
	switch base {
	case 2:
		return Log2(x)
	case 10:
		return Log10(x)
	}
	return Log(x) / Log(base)
}
