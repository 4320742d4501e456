package number

import (
	"math"
	"math/bits"
)

const (
	halfPiHi   = 0x1.921fb54442d18p0
	halfPiLo   = 0x1.1a62633145c07p-54
	halfPiRest = math.Pi/2 - halfPiHi - halfPiLo
)

var halfPi = wide{halfPiHi, halfPiLo}

// twoOverPi is the binary expansion of 2/pi, after two words of zeros.
var twoOverPi = [...]uint64{
	0, 0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
	0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
	0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// reduce returns r of at most pi/4, with x = quadrant*pi/2 + r modulo a turn, for a finite x >= 0.
func reduce(x float64) (r wide, quadrant uint) {
	if x < 1<<32 {
		n := step(rounder, x, 2/math.Pi) - rounder
		first, second := math.FMA(n, -halfPiHi, x), product(n, -halfPiLo) // both are exact
		if math.Abs(first) > 0x1p-14 || n == 0 {
			r = orderedSum(first, second.hi)
			return wide{r.hi, r.lo + step(second.lo, n, -halfPiRest)}, uint(n)
		}
	}
	// Multiply by the 192 bits of 2/pi that leave two bits before the point; earlier ones make whole turns.
	m, e := integerAndExponent(x)
	word, shift := uint(e+126)/64, uint(e+126)%64
	window := func(i uint) uint64 { return twoOverPi[word+i]<<shift | twoOverPi[word+i+1]>>(64-shift) }
	carried, _ := bits.Mul64(m, window(2))
	high, low := bits.Mul64(m, window(1))
	low, carry := bits.Add64(low, carried, 0)
	high += m*window(0) + carry
	fraction := int64(high << 2)
	r = sum(float64(fraction>>32)*0x1p-32, float64(uint32(fraction))*0x1p-64)
	r = r.plus(sum(float64(low>>32)*0x1p-94, float64(uint32(low))*0x1p-126))
	return r.times(halfPi), uint((high + 1<<61) >> 62)
}

const trigSteps = 128

// trigTable holds the sine and cosine of i/trigSteps, up to pi/4.
var trigTable = makeTrigTable()

func makeTrigTable() (table [102][2]wide) {
	for i := range table {
		x := float64(i) / trigSteps
		table[i][0] = taylor(wide{hi: x}, wide{hi: -x * x}, func(n float64) float64 { return 2 * n * (2*n + 1) })
		table[i][1] = taylor(wide{hi: 1}, wide{hi: -x * x}, func(n float64) float64 { return 2 * n * (2*n - 1) })
	}
	return table
}

// wideSin is sin(quadrant*pi/2 + r).
func wideSin(r wide, quadrant uint) wide {
	if r.hi < 0 {
		r, quadrant = r.negated(), 2-quadrant
	}
	i := int(r.hi*trigSteps + 0.5)
	d := r.hi - float64(i)/trigSteps
	value, slope := trigTable[i][0], trigTable[i][1]
	if quadrant&1 != 0 {
		value, slope = slope, value.negated()
	}
	// value*cos(d) + slope*sin(d), with r.lo added to d.
	d2 := d * d
	cosRest := step(float64(-d*r.lo), d2, step(-1.0/2, d2, step(1.0/24, d2, -1.0/720)))
	sinRest := step(r.lo, d*d2, step(-1.0/6, d2, step(1.0/120, d2, -1.0/5040)))
	linear := product(slope.hi, d)
	y := orderedSum(value.hi, linear.hi)
	y = orderedSum(y.hi, step(step(step(y.lo+value.lo+linear.lo, slope.lo, d), slope.hi, sinRest), value.hi, cosRest))
	if quadrant&2 != 0 {
		return y.negated()
	}
	return y
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Sin is the sine.
func Sin(x float64) float64 {
	if !isFinite(x) {
		return invalid(x)
	}
	return math.Copysign(1, x) * wideSin(reduce(math.Abs(x))).hi
}

// Cos is the cosine.
func Cos(x float64) float64 {
	if !isFinite(x) {
		return invalid(x)
	}
	r, quadrant := reduce(math.Abs(x))
	return wideSin(r, quadrant+1).hi
}

// Tan is the tangent.
func Tan(x float64) float64 {
	if !isFinite(x) {
		return invalid(x)
	}
	r, quadrant := reduce(math.Abs(x))
	return math.Copysign(1, x) * wideSin(r, quadrant).over(wideSin(r, quadrant+1)).hi
}
