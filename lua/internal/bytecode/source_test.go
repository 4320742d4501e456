package bytecode

import (
	"strings"
	"testing"
)

func TestShortSourceFitsInMessages(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	for name, want := range map[string]string{
		"":                `[string ""]`,
		"a\nb":            `[string "a..."]`,
		x(44):             `[string "` + x(44) + `"]`,
		x(45):             `[string "` + x(45) + `..."]`,
		"=" + x(70):       x(59),
		"@" + x(59):       x(59),
		"@" + x(59) + "t": "..." + x(55) + "t",
	} {
		if got := ShortSource(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
