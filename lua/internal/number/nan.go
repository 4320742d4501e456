package number

import (
	"math"
	"runtime"
)

// FlipNaN converts a float, either way, between how a state holds it and how everyone else sees it.
//
// An invalid operation such as 0/0 gives a negative NaN on x86, and a positive one on other processors.
// Arithmetic cannot afford to look, so on those a state holds every NaN with the other sign, and what
// shows, reads or sets that sign goes through here.
func FlipNaN(f float64) float64 {
	if runtime.GOARCH != "amd64" && math.IsNaN(f) {
		return -f
	}
	return f
}

// firstNaN is the result of a sum or product, or its first operand if that is a NaN. Of two NaNs a processor
// keeps the first, but a compiler is free to swap them.
func firstNaN(first, result float64) float64 {
	if math.IsNaN(first) {
		return first
	}
	return result
}

// Abs is C's fabs, which clears the sign of a NaN too.
func Abs(f float64) float64 { return FlipNaN(math.Abs(f)) }

// Cosh is C's cosh, which keeps the sign of a NaN.
func Cosh(f float64) float64 {
	if math.IsNaN(f) {
		return f
	}
	return math.Cosh(f)
}
