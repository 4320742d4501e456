package bytecode

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func (c Constant) String() string {
	switch c.Kind {
	case Nil:
		return "nil"
	case False:
		return "false"
	case True:
		return "true"
	case Integer:
		return strconv.FormatInt(int64(c.Bits), 10)
	case Float:
		return fmt.Sprintf("%gf", math.Float64frombits(c.Bits))
	}
	return strconv.Quote(c.Text)
}

// Disassemble lists a verified function and then its descendants, one instruction a line.
func (f *Function) Disassemble() string {
	var out strings.Builder
	f.disassemble(&out)
	return out.String()
}

func (f *Function) disassemble(out *strings.Builder) {
	fmt.Fprintf(out, "function at line %d: %d params, %d registers\n", f.Line, f.Params, f.Registers)
	for pc, in := range f.Code {
		fmt.Fprintf(out, "%4d  line %-4d live %-3d %s\n", pc, in.Line, in.Live, f.InstructionText(PC(pc)))
	}
	for _, child := range f.Children {
		child.disassemble(out)
	}
}

// InstructionText spells out one instruction of a verified function, with its constants.
func (f *Function) InstructionText(pc PC) string {
	in := f.Code[pc]
	used := formats[in.Op].operands
	words := []string{in.Op.String()}
	for i, value := range [...]uint8{in.A, in.B, in.C} {
		if used&(hasA<<i) != 0 {
			words = append(words, strconv.Itoa(int(value)))
		}
	}
	switch {
	case in.Op.usesConstant():
		words = append(words, f.Constants[in.K].String())
	case in.Op == NewRecord:
		keys := f.Keys[in.K:]
		for _, key := range keys[:in.C] {
			words = append(words, f.Constants[key].String())
		}
		words = append(words, fmt.Sprintf("+%d", keys[in.C]))
	case used&hasK != 0:
		words = append(words, fmt.Sprintf("#%d", in.K))
	}
	if used&hasTarget != 0 {
		words = append(words, fmt.Sprintf("->%d", in.Target))
	}
	return strings.Join(words, " ")
}
