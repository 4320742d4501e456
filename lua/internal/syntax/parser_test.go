package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// parse drops no function, and gives the body of the main one.
func parse(source string) (tree *Tree, body NodeID, err error) {
	err = bytecode.Catch(func() {
		Standard.Parse([]byte(source), "=s", bytecode.NewBudget(nil), func(t *Tree, f *Function) { tree, body = t, f.Body })
	})
	return tree, body, err
}

func TestErrorsReadLikeCLuas(t *testing.T) {
	for source, want := range map[string]string{
		"x = = 1":                         "s:1: unexpected symbol near '='",
		"x y":                             "s:1: syntax error near 'y'",
		"(a) = 1":                         "s:1: syntax error near '='",
		"x = {\r\n\n\r":                   "s:3: unexpected symbol near <eof>",
		"if x then\nelse else":            "s:2: 'end' expected (to close 'if' at line 1) near 'else'",
		"return 1 2":                      "s:1: <eof> expected near '2'",
		"a\x01":                           `s:1: syntax error near '<\1>'`,
		"x = \x00":                        "s:1: unexpected symbol",
		`x = 1 'a\65'`:                    "s:1: unexpected symbol near ''aA''",
		"x = 'a\nb'":                      "s:1: unfinished string near ''a'",
		`x = '\q'`:                        `s:1: invalid escape sequence near ''\q'`,
		`x = '\400'`:                      `s:1: decimal escape too large near ''\400''`,
		`x = '\u{110000000}'`:             `s:1: UTF-8 value too large near ''\u{110000000'`,
		"--[[\n":                          "s:2: unfinished long comment (starting at line 1) near <eof>",
		"x = [=a":                         "s:1: invalid long string delimiter near '[='",
		"x = 3..2":                        "s:1: malformed number near '3..2'",
		"function f() return ... end":     "s:1: cannot use '...' outside a vararg function near '...'",
		"do break end\nx = 1":             "s:2: break outside loop at line 1",
		"goto a do ::a:: end":             "s:1: no visible label 'a' for <goto> at line 1",
		"::a:: function f() goto a end":   "s:1: no visible label 'a' for <goto> at line 1",
		"::a::\n::a::\nx = 1":             "s:3: label 'a' already defined on line 2",
		"goto a; local x ::a:: x = 1":     "s:1: <goto a> at line 1 jumps into the scope of local 'x'",
		"local x <const> = 1; x = 2":      "s:1: attempt to assign to const variable 'x'",
		"local x <shut>":                  "s:1: unknown attribute 'shut'",
		"local x <close>, y <close>":      "s:1: multiple to-be-closed variables in local list",
		strings.Repeat("local a ", 201):   "s:1: too many local variables (limit is 200) in main function near <eof>",
		"x = " + strings.Repeat("(", 300): "C stack overflow",
	} {
		_, _, err := parse(source)
		var got *Error
		if !errors.As(err, &got) || got.Error() != want || got.Incomplete != strings.HasSuffix(want, "near <eof>") {
			t.Errorf("%.40q: got %#v, want %s", source, err, want)
		}
	}
}

func TestUpvaluesAreLimited(t *testing.T) {
	var locals [2]string
	sum := "0"
	for i := range 256 {
		locals[i%2] += fmt.Sprintf("local v%d ", i)
		sum += fmt.Sprintf(" + v%d", i)
	}
	_, _, err := parse(locals[0] + "function f() " + locals[1] + "\nreturn function() return " + sum + " end end")
	if want := "s:2: too many upvalues (limit is 255) in function at line 2 near 'end'"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestConstantsHaveTheirValues(t *testing.T) {
	for source, want := range map[string]string{
		`"\a\x41\0659\z   \
"`: `"\aAA9\n"`,
		`'\u{7F}\u{80}\u{FFFF}\u{7FFFFFFF}'`: `"\x7f\u0080\uffff\xfd\xbf\xbf\xbf\xbf\xbf"`,
		"[==[\r\na\r\n\r]]]==]":              `"a\n\n]]"`,
		"0xffffffffffffffff":                 "-1",
		"9223372036854775807 + 1":            "-9223372036854775808",
		"0x.8p1 + .5e1":                      "6f",
		"-7 // 2 * 10 + -7 % 3":              "-38",
		"-2 ^ 2":                             "-4f",
		"~0 >> 63 ~ 2.0":                     "3",
		"not nil and 'x'":                    `"x"`,
	} {
		tree, main, err := parse("return " + source)
		if err != nil {
			t.Fatal(err)
		}
		body := tree.Nodes.At(main)
		value := tree.Nodes.At(tree.Nodes.At(body.Left()).Left())
		if value.Kind != Constant {
			t.Errorf("%s is not folded", source)
		} else if got := tree.Literals.Constant(LiteralID(value.A)).String(); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}
