package stdlib

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
)

// gopher-lua gives string.format's conversions to Go, so its scripts use some that C Lua refuses.
var goConversion = regexp.MustCompile(`^[-+ #0]{0,5}\d{0,3}(\.\d{0,3})?[vtsbdoxXeEfgG]`)

const (
	maxGoConversion = 16   // bytes of one that goConversion matches
	maxGoField      = 4000 // bytes of the 999 characters that a width or a precision can ask for
)

// May collect.
func addGoConversion(s *vm.State, b *vm.Buffer, conversion string, arg vm.Slot) {
	var operand any
	whole := 0 // the length of a string that is longer than any width, and that no precision cuts
	switch last := len(conversion) - 1; conversion[last] {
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
