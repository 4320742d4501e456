package lua_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
)

var compat = lua.Options{Heap: small.Heap, Compat: true}

func TestANumberThatLuaCannotHoldIsRefused(t *testing.T) {
	s := newState(t, small)
	for _, x := range []any{
		uint64(math.MaxUint64), uint(1 << 63), map[uint64]bool{1 << 63: true}, new(big.Int).Lsh(big.NewInt(1), 70),
		json.Number("0.10000000000000001"), json.Number("1e999"), json.RawMessage("12345678901234567.89"),
	} {
		expectMessage(t, second(s.ValueOf(x)), "does not fit in a Lua")
		must(s.ValueOf(x, lua.RoundNumbers))
	}
	for _, text := range []string{"9223372036854775808", "-100000000000000000000", "9007199254740993.0", "3.14159265358979323846", "1e400", "1e-400", "1.2345e-322"} {
		expectError(t, second(s.FromJSON([]byte(text))), lua.ErrWrongType)
	}
	for _, text := range []string{"true", `"1"`, " 1", "1 ", "01", "0x1", "1,2", "NaN", "-"} {
		expectMessage(t, second(s.ValueOf(json.Number(text))), "not a JSON number")
	}
	if got := must(must(s.FromJSON([]byte("3.14159265358979323846"), lua.RoundNumbers, lua.KeepNulls)).Float()); got != math.Pi {
		t.Errorf("got %v", got)
	}
	type quoted struct {
		N uint64 `json:",string"`
	}
	expectRoundTrip(t, s, quoted{math.MaxUint64})
}

// scaled is a decimal that keeps its scale, and cents one that always has two places.
type (
	scaled struct{ text string }
	cents  float64
)

func (d scaled) MarshalJSON() ([]byte, error)     { return []byte(d.text), nil }
func (d *scaled) UnmarshalJSON(text []byte) error { d.text = string(text); return nil }
func (c cents) MarshalJSON() ([]byte, error)      { return fmt.Appendf(nil, "%.2f", float64(c)), nil }
func (c *cents) UnmarshalJSON(text []byte) error  { return json.Unmarshal(text, (*float64)(c)) }

func TestANumeralComesBackAsItWasSpeltOrIsRefused(t *testing.T) {
	s := newState(t, stressed)
	for want, x := range map[string]any{
		"json.Number 1.10 would come back as 1.1 ": json.Number("1.10"),
		"1e2 would come back as 100.0":             []json.Number{"1e2"},
		"-0 would come back as 0":                  new(json.Number("-0")),
		"scaled 2.0 would come back as 2 ":         scaled{"2.0"},
		`at ["price"]`:                             map[string]scaled{"price": {"1.50"}},
	} {
		expectMessage(t, second(s.ValueOf(x)), want)
		must(s.ValueOf(x, lua.RoundNumbers))
	}
	expectMessage(t, second(newState(t, compat).ValueOf(json.Number("2.0"))), "would come back as 2 ")
	expectRoundTrip(t, s, []json.Number{"2.0", "1.5", "1e+300", "9223372036854775807"})
	expectRoundTrip(t, s, []scaled{{"1.5"}, {"2"}})
	expectRoundTrip(t, s, []cents{1.5, 2, 0.07})
	check(s.SetGlobal("data", map[string]any{"price": json.Number("1.50")}))
	expect(t, s, "return data.price", "1.5")
}

func TestAFloatCrossesJSONAsItself(t *testing.T) {
	s := newState(t, small)
	for text, want := range map[string]string{
		"0.10000000000000001": "0.1", "0.1000000000000000055511151231257827": "0.1", "1.50": "1.5", "1E2": "100.0", "-0.0": "-0.0",
		"0e999": "0.0", "5e-324": "5e-324", "1e-7": "1e-7", "1.152921504606847e18": "1152921504606846976.0",
		"1152921504606846976.0": "1152921504606846976.0", "1e19": "1e+19",
	} {
		if got := string(must(must(s.FromJSON([]byte(text))).MarshalJSON())); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	check(s.SetGlobal("tenth", float32(0.1)))
	expect(t, s, "return tenth == 0.1", "true")
	for _, f := range []float32{7.038531e-26, math.MaxFloat32, math.SmallestNonzeroFloat32, float32(math.Inf(-1))} {
		expectRoundTrip(t, s, f)
	}
}

func TestAParameterNeverGetsAnotherNumber(t *testing.T) {
	for _, options := range []lua.Options{small, compat} {
		s := newState(t, options)
		check(s.SetGlobal("null", lua.Null()))
		check(s.SetGlobal("unsigned", func(uint64, ...uint) {}))
		check(s.SetGlobal("wait", func(d time.Duration) time.Duration { return d }))
		for source, want := range map[string]string{
			"unsigned(10 - 15)": "-5 is out of range for uint64", "unsigned(1, '-1')": "-1 is out of range for uint",
			"wait(2 ^ 70)": "no integer representation", "wait(-1 / 0)": "no integer representation", "wait(0 / 0)": "no integer representation",
			"wait(null)": "number expected", "wait(1.5)": "bad argument #1 to 'wait' (number has no integer representation)",
			"unsigned(-0.5)": "no integer representation", "unsigned(1, '2.5')": "no integer representation",
		} {
			expectMessage(t, fail(s, source), want)
		}
		expect(t, s, "return wait(4 / 2), wait(math.maxinteger)", "2 9223372036854775807")
	}
}

func TestACompatNumberReachesTheHostAsItPrints(t *testing.T) {
	s, standard := newState(t, compat), newState(t, small)
	check(s.SetGlobal("text", func(v lua.Value) string { return v.String() }))
	check(s.SetGlobal("json", func(c lua.Call) error { return c.Return(lua.String(string(must(c.Arg(1).MarshalJSON())))) }))
	for _, expression := range []string{"4 / 2", "0.1 + 0.2", "1 / 3", "2 ^ 53", "2 ^ 70", "1e15 + 0.5", "-1e-7", "1e100"} {
		want := eval(s, "tostring("+expression+")").String()
		v := eval(s, expression)
		for way, got := range map[string]string{
			"String": v.String(), "MarshalJSON": string(must(v.MarshalJSON())), "copied": must(s.Copy(eval(standard, expression))).String(),
			"argument": eval(s, "text("+expression+")").String(), "JSON argument": eval(s, "json("+expression+")").String(),
			"item": must(eval(s, "{"+expression+"}").Get(lua.Int(1))).String(),
		} {
			if got != want {
				t.Errorf("%s, %s: got %s, want %s", expression, way, got, want)
			}
		}
		expect(t, s, "return json{"+expression+"}", "["+want+"]")
	}
	expectDecoded[any](t, s, "4 / 2", int64(2))
	expectDecoded(t, s, "{4 / 2, 1 / 2, 2 ^ 70}", []any{int64(2), 0.5, 0x1p70})
	expectDecoded(t, s, "4 / 2", json.Number("2"))
	expectDecoded[any](t, standard, "4 / 2", 2.0)
	expect(t, standard, "return 4 / 2", "2.0")
}
