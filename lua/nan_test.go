package lua_test

import (
	"math"
	"testing"

	"github.com/tenure/tenure/lua"
)

// The signs are those of C Lua on x86.
func TestANaNHasTheSameSignOnEveryProcessor(t *testing.T) {
	s := newState(t, lua.Options{})
	check(s.SetGlobal("constructed", lua.Float(math.NaN())))
	check(s.SetGlobal("encoded", math.NaN()))
	for want, expressions := range map[string][]string{
		"-nan": {
			"0/0", "zero/zero", "zero//zero", "inf-inf", "inf*0", "inf%2", "1%zero", "0/0+1", "(0/0)^3", "(-1)^0.5", "-constructed",
			"math.sqrt(-1)", "math.log(-1)", "math.sin(inf)", "math.fmod(inf,1)", "math.exp(0/0)",
			"math.cosh(0/0)", "math.sinh(0/0)", "math.tanh(0/0)", "select(2,math.modf(0/0))", "math.frexp(0/0)",
			`string.unpack(">d","\xff\xf8\0\0\0\0\0\0")`, `string.unpack("f",string.pack("f",0/0))`,
		},
		"nan": {
			"-(0/0)", "-(0/0)*2", "math.abs(0/0)", "math.abs(-(0/0))", "math.log(-1,10)", "math.exp(-(0/0))", "math.cosh(-(0/0))",
			"math.acos(2)", "math.asin(inf)", "math.atan(0/0,-(0/0))", "constructed", "encoded", `string.unpack(">f","\x7f\xc0\0\0")`,
		},
	} {
		for _, expression := range expressions {
			results := must(s.RunString(t.Context(), expression, "local zero, inf = 0.0, 1/0 local x = "+expression+
				` return x, tostring(x), ("%g"):format(x), string.pack(">d", x):byte() > 127 and "-nan" or "nan"`))
			for i, result := range results {
				if result.String() != want {
					t.Errorf("%s, shown in way %d: got %v, want %s", expression, i, result, want)
				}
			}
			if math.Signbit(must(results[0].Float())) != (want == "-nan") {
				t.Errorf("%s has the wrong sign in Go", expression)
			}
		}
	}
}
