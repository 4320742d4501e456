package cformat

import (
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/recorded"
)

func check(t *testing.T, name string, convert func(Spec, recorded.Case) []byte) {
	recorded.Check(t, name, func(c recorded.Case) (string, error) {
		spec, _, err := Parse([]byte(c[0][1:]))
		if err != nil {
			return "", err
		}
		return string(convert(spec, c)), nil
	})
}

func TestIntegersMatchReference(t *testing.T) {
	check(t, "integer", func(s Spec, c recorded.Case) []byte {
		switch s.Verb {
		case 'q':
			return AppendQuotedInteger(nil, c.Int(1))
		case 'c':
			return s.AppendChar(nil, byte(c.Int(1)))
		}
		return s.AppendInteger(nil, c.Int(1))
	})
}

func TestFloatsMatchReference(t *testing.T) {
	check(t, "float", func(s Spec, c recorded.Case) []byte {
		if s.Verb == 'q' {
			return AppendQuotedFloat(nil, c.Float(1))
		}
		return s.AppendFloat(nil, c.Float(1))
	})
}

func TestStringsMatchReference(t *testing.T) {
	check(t, "string", func(s Spec, c recorded.Case) []byte {
		if s.Verb == 'q' {
			out, _ := AppendEscaped([]byte{'"'}, []byte(c[1]))
			return append(out, '"')
		}
		before, keep, after := s.Layout(len(c[1]))
		return []byte(strings.Repeat(" ", before) + c[1][:keep] + strings.Repeat(" ", after))
	})
}

func TestLongestItemsFitWithoutAllocating(t *testing.T) {
	buffer, zeros := make([]byte, 0, MaxItemSize), make([]byte, 1000)
	if n := testing.AllocsPerRun(1, func() {
		spec, _, _ := Parse([]byte("#.99f"))
		spec.AppendFloat(buffer, -1.7e308)
		AppendEscaped(buffer, zeros)
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// C requires the zeros; glibc 2.36 drops them when rounding changes the style, and prints "1.e+06".
func TestAlternateFormKeepsZerosAfterRoundingUp(t *testing.T) {
	if got := (Spec{Verb: 'g', flags: alternate}).AppendFloat(nil, 999999.5); string(got) != "1.00000e+06" {
		t.Errorf("got %s", got)
	}
}
