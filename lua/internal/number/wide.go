package number

import "math"

// wide is the unevaluated sum of two floats, lo much the smaller: about 106 bits.
type wide struct{ hi, lo float64 }

// sum is the exact a + b.
func sum(a, b float64) wide {
	hi := a + b
	fromB := hi - a
	return wide{hi, (a - (hi - fromB)) + (b - fromB)}
}

// orderedSum is the exact a + b, where a is zero or has at least b's exponent.
func orderedSum(a, b float64) wide {
	hi := a + b
	return wide{hi, b - (hi - a)}
}

// product is the exact a * b.
func product(a, b float64) wide {
	hi := float64(a * b)
	return wide{hi, math.FMA(a, b, -hi)}
}

func (a wide) negated() wide { return wide{-a.hi, -a.lo} }

func (a wide) plus(b wide) wide {
	s := sum(a.hi, b.hi)
	return orderedSum(s.hi, s.lo+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	p := product(a.hi, b.hi)
	return orderedSum(p.hi, p.lo+(float64(a.hi*b.lo)+float64(a.lo*b.hi)))
}

func (a wide) over(b wide) wide {
	q := a.hi / b.hi
	return orderedSum(q, (math.FMA(-q, b.hi, a.hi)+a.lo-float64(q*b.lo))/b.hi)
}

// step is one step of Horner's rule, c + x*rest, never fused.
func step(c, x, rest float64) float64 { return c + float64(x*rest) }

// taylor sums first + first*x/divisor(1) + first*x^2/(divisor(1)*divisor(2)) + ..., for the tables.
func taylor(first, x wide, divisor func(n float64) float64) wide {
	total := first
	for n, term := 1.0, first; math.Abs(term.hi) > 0x1p-100; n++ {
		term = term.times(x).over(wide{hi: divisor(n)})
		total = total.plus(term)
	}
	return total
}
