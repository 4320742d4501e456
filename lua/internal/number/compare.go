package number

// Rounding i to a float keeps its order with every float but the one it lands on. That one is a
// whole number, and fits an integer unless it is 2^63.

// IntLessFloat is the exact i < f.
func IntLessFloat(i int64, f float64) bool {
	return float64(i) < f || float64(i) == f && (f == twoTo63 || i < int64(f))
}

// IntLessEqualFloat is the exact i <= f.
func IntLessEqualFloat(i int64, f float64) bool {
	return float64(i) < f || float64(i) == f && (f == twoTo63 || i <= int64(f))
}

// FloatLessInt is the exact f < i.
func FloatLessInt(f float64, i int64) bool {
	return f < float64(i) || f == float64(i) && f != twoTo63 && int64(f) < i
}

// FloatLessEqualInt is the exact f <= i.
func FloatLessEqualInt(f float64, i int64) bool {
	return f < float64(i) || f == float64(i) && f != twoTo63 && int64(f) <= i
}
