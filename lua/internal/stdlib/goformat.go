package stdlib

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/cformat"
	"github.com/tenure/tenure/lua/internal/vm"
)

// gopher-lua gives string.format's conversions to Go, so its scripts use some that C Lua refuses,
// and some that mean something else to it.
var goConversion = regexp.MustCompile(`^[-+ #0]{0,5}\d{0,3}(\.\d{0,3})?[vtsqbdoxXeEfgG]`)

const (
	maxGoConversion = 16   // bytes of one that goConversion matches
	maxCField       = 99   // bytes that a width or a precision of C Lua's can ask for
	maxGoField      = 4000 // bytes of the 999 characters that a width or a precision can ask for
)

// differsInGo reports whether Go may write something else than C does, for a conversion that both have.
func differsInGo(s *vm.State, spec cformat.Spec, arg vm.Slot) bool {
	switch spec.Verb {
	case 'q', 'g', 'G':
		return true
	case 'x', 'X':
		return s.IsString(s.Get(arg)) || s.CheckInt(arg) < 0
	case 's': // Go counts characters, and C bytes
		return !spec.Bare && s.IsString(s.Get(arg)) && !isASCII(textAt(s, arg))
	case 'o':
		return s.CheckInt(arg) < 0
	}
	return false
}

// isASCII looks only at as much as a width or a precision can ask for.
func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text[:min(len(text), maxCField)], func(c byte) bool { return c >= utf8.RuneSelf })
}

// May collect.
func addGoConversion(s *vm.State, b *vm.Buffer, conversion string, arg vm.Slot) {
	var operand any
	whole := 0 // the length of a string that is longer than any width, and that no precision cuts
	last := len(conversion) - 1
	verb := conversion[last]
	if verb == 'q' {
		s.Set(arg, s.ToString(s.Get(arg)))
		rewrite(s, arg, `"`, appendQuoted)
		verb = 's'
	} else if verb|0x20 == 'x' && s.IsString(s.Get(arg)) {
		format := "%" + conversion[last:]
		rewrite(s, arg, "", func(dst, char []byte) []byte { return fmt.Appendf(dst, format, char) })
		verb = 's'
	}
	switch verb {
	case 'v', 't', 's':
		s.Set(arg, s.ToString(s.Get(arg)))
		text := textAt(s, arg)
		operand, conversion = string(text[:min(len(text), maxGoField)]), conversion[:last]+"s"
		if len(text) > maxGoField && !strings.Contains(conversion, ".") {
			whole = len(text)
		}
	case 'b', 'd', 'o', 'x', 'X':
		operand = s.CheckInt(arg)
	default:
		operand = s.CheckFloat(arg)
	}
	text := fmt.Sprintf(conversion, operand)
	s.Burn(100 + len(text))
	if b.AddText(text); whole > 0 {
		b.AddSubstring(s.Get(arg), maxGoField, whole)
	}
}

// rewrite replaces the string in a slot with what appendChar makes of each character, between two
// delimiters. May collect.
func rewrite(s *vm.State, text vm.Slot, delimiter string, appendChar func(dst, char []byte) []byte) {
	var b vm.Buffer
	b.Init(s)
	b.AddText(delimiter)
	for at := 0; at < len(textAt(s, text)); s.Burn(8) {
		_, size := utf8.DecodeRune(textAt(s, text)[at:])
		b.Add(appendChar(scratchOf(s).text[:0], textAt(s, text)[at:at+size]))
		at += size
	}
	b.AddText(delimiter)
	b.Finish()
	s.Set(text, s.Pop())
}

// appendQuoted is Go's %q, but with decimal escapes where Go's would not read back in Lua 5.1.
func appendQuoted(dst, char []byte) []byte {
	quoted := strconv.AppendQuote(dst, string(char))
	if inner := quoted[len(dst)+1 : len(quoted)-1]; inner[0] != '\\' || len(inner) == 2 {
		return append(dst, inner...)
	}
	for _, c := range char {
		dst = fmt.Appendf(dst, `\%03d`, c)
	}
	return dst
}
