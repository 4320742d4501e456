package number

import "math"

const atanSteps = 128

// atanTable holds the arc tangent of i/atanSteps, up to 1.
var atanTable = makeAtanTable()

func makeAtanTable() (table [atanSteps + 1]wide) {
	for i := range atanSteps {
		// The tangent of the angle from one entry to the next.
		z := wide{hi: atanSteps}.over(wide{hi: float64(atanSteps*atanSteps + i*(i+1))})
		total, factor := table[i], z.times(z).negated()
		for n, power := 1.0, z; math.Abs(power.hi) > 0x1p-85; n, power = n+2, power.times(factor) {
			total = total.plus(power.over(wide{hi: n}))
		}
		table[i+1] = total
	}
	return table
}

// angleOf is the angle of the point (x, y), for a positive y. Both are far from the ends of the floats.
func angleOf(y, x wide) float64 {
	// Mirror the point into the first eighth of the circle: the angle is then origin + sign*atan(y/x).
	origin, sign := wide{}, 1.0
	if x.hi < 0 {
		x, origin, sign = x.negated(), wide{2 * halfPiHi, 2 * halfPiLo}, -1
	}
	if y.hi > x.hi {
		x, y, origin, sign = y, x, halfPi, -sign
	}
	// Turn it back by the nearest angle of the table, which leaves a tangent t of at most 2^-8.
	i := int(step(0.5, y.hi/x.hi, atanSteps))
	slope := wide{hi: float64(i) / atanSteps}
	t := y.plus(x.times(slope).negated()).over(x.plus(y.times(slope)))
	t2 := t.hi * t.hi
	t.lo = step(t.lo, t.hi*t2, step(-1.0/3, t2, step(1.0/5, t2, -1.0/7)))
	angle := atanTable[i].plus(t)
	return origin.plus(wide{sign * angle.hi, sign * angle.lo}).hi
}

// Atan2 is math.atan(y, x).
func Atan2(y, x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	if math.IsNaN(y) {
		return y
	}
	ax, ay := math.Abs(x), math.Abs(y)
	if min(ax, ay) < 0x1p-900 || max(ax, ay) > 0x1p1000 || ay < ax*0x1p-900 {
		return math.Copysign(math.Atan2(y, x), y)
	}
	return math.Copysign(angleOf(wide{hi: ay}, wide{hi: x}), y)
}

// otherLeg is sqrt(1 - x*x), for |x| < 1.
func otherLeg(x float64) wide {
	square := sum(1, -x).times(sum(1, x))
	root := math.Sqrt(square.hi)
	return wide{root, (math.FMA(-root, root, square.hi) + square.lo) / (2 * root)}
}

// Asin is the arc sine.
func Asin(x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) < 0x1p-30 {
		return x
	}
	if math.Abs(x) >= 1 {
		return FlipNaN(math.Asin(x))
	}
	return math.Copysign(angleOf(wide{hi: math.Abs(x)}, otherLeg(x)), x)
}

// Acos is the arc cosine.
func Acos(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	if math.Abs(x) >= 1 {
		return FlipNaN(math.Acos(x))
	}
	return angleOf(otherLeg(x), wide{hi: x})
}
