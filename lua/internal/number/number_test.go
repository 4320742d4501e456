package number

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func show(f float64) string {
	if math.IsNaN(f) {
		return "nan"
	}
	return strings.NewReplacer("p+0", "p+", "p-0", "p-", "+Inf", "inf", "Inf", "inf").Replace(fmt.Sprintf("%x", f))
}

// respell rewrites the floats of a recorded answer as show does; the two differ for subnormals.
func respell(answer string) string {
	fields := strings.Split(answer, ",")
	for i, field := range fields {
		if strings.Contains(field, "0x") {
			fields[i] = show(recorded.Case(fields).Float(i))
		}
	}
	return strings.Join(fields, ",")
}

func TestParseMatchesReference(t *testing.T) {
	recorded.Each("parse", func(c recorded.Case, want string) {
		got := "nil"
		if n, ok := Parse([]byte(c[0])); n.IsFloat {
			got = show(n.Float)
		} else if ok {
			got = fmt.Sprint(n.Int)
		}
		if got != respell(want) {
			t.Errorf("parse %q: got %s, want %s", c, got, want)
		}
	})
	recorded.Check(t, "base", func(c recorded.Case) (string, error) {
		if n, ok := ParseInBase([]byte(c[0]), int(c.Int(1))); ok {
			return fmt.Sprint(n), nil
		}
		return "nil", nil
	})
}

func TestLongNumeralsRoundOnceWithoutAllocating(t *testing.T) {
	zeros := strings.Repeat("0", 20000)
	for text, want := range map[string]float64{
		"0x." + zeros + "1p80004": 1, "1" + zeros + "e-20000": 1,
		"9007199254740993." + zeros: 1 << 53, "9007199254740993." + zeros + "1": 1<<53 + 2,
	} {
		var n Number
		input := []byte(text)
		if allocations := testing.AllocsPerRun(1, func() { n, _ = Parse(input) }); n.Float != want || allocations > 0 {
			t.Errorf("%.20s: got %v in %v allocations, want %v", text, n.Float, allocations, want)
		}
	}
}

func TestArithmeticMatchesReference(t *testing.T) {
	recorded.Each("exact", func(c recorded.Case, want string) {
		i, n, a, b := c.Int(0), c.Int(1), c.Float(2), c.Float(3)
		_, whole := ToInteger(a)
		got := fmt.Sprintf("%s,%d,%d,%d,%t,%t,%t,%t,%t,%s,%s", AppendFloat(nil, a), FloorDiv(i, n|1), FloorMod(i, n|1), ShiftLeft(i, n),
			IntLessFloat(i, a), IntLessEqualFloat(i, a), FloatLessInt(a, i), FloatLessEqualInt(a, i), whole, show(FloatMod(a, b)), show(Fmod(a, b)))
		if got != respell(want) {
			t.Errorf("exact %q: got %s, want %s", c, got, want)
		}
	})
}

func TestFunctionsAlmostAlwaysMatchReference(t *testing.T) {
	total, inexact := 0, map[string]int{}
	recorded.Each("functions", func(c recorded.Case, answer string) {
		a, b, want := c.Float(1), c.Float(2), recorded.Case{answer}.Float(0)
		got := map[string]float64{"pow": Pow(a, b), "exp": Exp(a), "log": Log(a), "log2": Log2(a), "log10": Log10(a),
			"sin": Sin(a), "cos": Cos(a), "tan": Tan(a), "asin": Asin(a), "acos": Acos(a), "atan": Atan2(a, b)}[c[0]]
		if total++; show(got) == show(want) {
			return
		}
		inexact[c[0]]++
		if want == 0 || math.Nextafter(got, want) != want {
			t.Errorf("functions %q: got %x, want %x", c, got, want)
		}
	})
	t.Log("last bit differs:", inexact, "of", total)
	for name, count := range inexact {
		if count > total/400 {
			t.Errorf("%s differs in %d of %d cases", name, count, total)
		}
	}
}

func TestRoundPowersAreExact(t *testing.T) {
	for k := -22; k <= 22; k++ {
		if x := math.Pow10(k); Pow(10, float64(k)) != x || Log10(x) != float64(k) || Log2(Pow(2, float64(k))) != float64(k) {
			t.Errorf("inexact at exponent %d", k)
		}
	}
}
