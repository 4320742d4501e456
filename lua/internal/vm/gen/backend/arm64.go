package backend

import (
	"fmt"

	"github.com/tenure/tenure/lua/internal/vm/gen/ir"
	"github.com/tenure/tenure/raw"
)

// ARM64 gives the source of the core for arm64. It leaves alone the linker's R16 and R17, the system's
// R18, the assembler's R27, Go's g in R28, the frame pointer and the link register.
func ARM64(p *ir.Program) []byte {
	return processor{
		pins: []pin{
			{"rPC", "R19", ir.PC, 0}, {"rBASE", "R20", ir.Base, 0}, {"rHEAP", "R21", ir.Heap, 0}, {"rSTATE", "R22", ir.State, 0},
			{"rFRAME", "R23", ir.Frame, 0}, {"rFUEL", "R24", ir.Fuel, 0}, {tablePin, "R25", nil, 0}, {"rLAST", "F8", ir.LastFloat, 0},
			{"rBIAS", "R26", nil, uint64(raw.NumberBias)}, {"rINT", "R15", nil, uint64(raw.IntTag)},
			{"rIMMEDIATE", "R14", nil, uint64(raw.FirstImmediate)}, {"rFLOATS", "R13", nil, uint64(raw.IntTag - raw.NumberBias)},
		},
		words:  []string{"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12"},
		floats: []string{"F0", "F1", "F2", "F3", "F4", "F5", "F6", "F7"},
		move:   "MOVD", moveReal: "FMOVD",
		selector: func(a *assembler) selector { return arm64{a} },
	}.assemble(p)
}

type arm64 struct{ *assembler }

var (
	// The first of these take a constant too.
	arm64Direct = map[ir.Op]string{ir.Sub: "SUB", ir.And: "AND", ir.Or: "ORR", ir.Xor: "EOR", ir.Shl: "LSL", ir.Shr: "LSR", ir.Sar: "ASR"}
	arm64Binary = map[ir.Op]string{
		ir.Mul: "MUL", ir.MulHigh: "UMULH", ir.Quo: "SDIV", ir.Rem: "REM",
		ir.FloatAdd: "FADDD", ir.FloatSub: "FSUBD", ir.FloatMul: "FMULD", ir.FloatDiv: "FDIVD",
	}
	arm64Unary = map[ir.Op]string{ir.Sqrt: "FSQRTD", ir.ToFloat: "SCVTFD", ir.Truncate: "FCVTZSD", ir.FromBits: "FMOVD", ir.ToBits: "FMOVD"}
	// A NaN sets the carry and overflow flags, so that MI and LS are false for it.
	arm64Jumps = map[ir.Relation]string{
		ir.Equal: "BEQ", ir.NotEqual: "BNE", ir.Below: "BLO", ir.AtLeast: "BHS", ir.Above: "BHI", ir.AtMost: "BLS",
		ir.Less: "BLT", ir.NotLess: "BGE", ir.Greater: "BGT", ir.NotGreater: "BLE", ir.Overlaps: "BNE", ir.Disjoint: "BEQ",
		ir.FloatEqual: "BEQ", ir.FloatNotEqual: "BNE", ir.FloatLess: "BMI", ir.FloatNotLess: "BPL", ir.FloatAtMost: "BLS", ir.FloatNotAtMost: "BHI",
	}
	arm64Loads  = map[int]string{1: "MOVBU", 2: "MOVHU", 4: "MOVWU", 8: "MOVD"}
	arm64Stores = map[int]string{1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}
)

// direct gives e as a constant, which the assembler loads if it must, or as a register.
func (a arm64) direct(e *ir.Expr) operand {
	if e.Op == ir.Constant {
		return immediate(e.Offset)
	}
	return a.value(e).operand()
}

func (a arm64) shifted(t ir.Term) operand {
	o := a.value(t.X).operand()
	if t.Shift != 0 {
		o.text = fmt.Sprint("?<<", t.Shift)
	}
	return o
}

// total gives a register with the sum of terms.
func (a arm64) total(terms []ir.Term) *register {
	sum := a.value(terms[0].X)
	if terms[0].Shift != 0 {
		first := sum
		sum = &register{}
		a.define("LSL", sum, immediate(ir.Offset{Number: terms[0].Shift}), first.operand())
	}
	for _, term := range terms[1:] {
		partial := sum
		sum = &register{}
		a.define("ADD", sum, a.shifted(term), partial.operand())
	}
	return sum
}

func (a arm64) address(place *ir.Expr) operand {
	terms, offset := place.X.Sum()
	if last := terms[len(terms)-1]; len(terms) > 1 && offset.IsZero() && (last.Shift == 0 || 1<<last.Shift == place.Size) {
		base, index := a.total(terms[:len(terms)-1]), a.shifted(last)
		return operand{"(?)(" + index.text + ")", []*register{base, index.registers[0]}}
	}
	return operand{displacement(offset) + "(?)", []*register{a.total(terms)}}
}

func (a arm64) compute(to *register, e *ir.Expr) {
	switch r := a.holding(e); {
	case r != nil:
		a.copy(to, r)
	case e.Op == ir.Constant:
		a.define("MOVD", to, immediate(e.Offset))
	case e.Op == ir.Wide:
		a.define("MOVD", to, literal(fmt.Sprintf("$%#x", e.Bits)))
	case e.Op == ir.PointerBits:
		a.compute(to, e.X)
	case e.Op == ir.Load && e.IsSigned:
		a.define("MOVW", to, a.address(e))
	case e.Op == ir.Load:
		a.define(arm64Loads[e.Size], to, a.address(e))
	case e.Op == ir.Add:
		a.add(to, e)
	case e.Op == ir.TrailingZeros:
		a.define("RBIT", to, a.value(e.X).operand())
		a.define("CLZ", to, to.operand())
	case arm64Unary[e.Op] != "":
		a.define(arm64Unary[e.Op], to, a.value(e.X).operand())
	case arm64Direct[e.Op] != "":
		a.define(arm64Direct[e.Op], to, a.direct(e.Y), a.value(e.X).operand())
	default:
		a.define(arm64Binary[e.Op], to, a.value(e.Y).operand(), a.value(e.X).operand())
	}
}

func (a arm64) add(to *register, e *ir.Expr) {
	switch terms, offset := e.Sum(); {
	case offset.Number < 0 && len(offset.Symbols) == 0:
		a.define("SUB", to, immediate(ir.Offset{Number: -offset.Number}), a.total(terms).operand())
	case !offset.IsZero():
		a.define("ADD", to, immediate(offset), a.total(terms).operand())
	case len(terms) == 1:
		a.copy(to, a.total(terms))
	default:
		a.define("ADD", to, a.shifted(terms[len(terms)-1]), a.total(terms[:len(terms)-1]).operand())
	}
}

func (a arm64) store(place, e *ir.Expr) {
	from := literal("ZR")
	if !e.IsZero() {
		from = a.value(e).operand()
	}
	a.emit(arm64Stores[place.Size], from, a.address(place))
}

func (a arm64) branch(r ir.Relation, x, y *ir.Expr, to *ir.Label) {
	left := a.value(x).operand()
	switch {
	case y.IsZero() && r == ir.Equal:
		a.jump("CBZ", to, left)
		return
	case y.IsZero() && r == ir.NotEqual:
		a.jump("CBNZ", to, left)
		return
	case y.IsZero() && r == ir.Less:
		a.jump("TBNZ", to, literal("$63"), left)
		return
	case r >= ir.FloatEqual:
		a.emit("FCMPD", a.value(y).operand(), left)
	case r >= ir.Overlaps:
		a.emit("TST", a.direct(y), left)
	default:
		a.emit("CMP", a.direct(y), left)
	}
	a.jump(arm64Jumps[r], to)
}

func (a arm64) multiply(to *register, x, y *ir.Expr, overflow *ir.Label) {
	left, right, high := a.value(x).operand(), a.value(y).operand(), &register{}
	a.define("SMULH", high, right, left)
	a.define("MUL", to, right, left)
	a.emit("CMP", operand{"?->63", []*register{to}}, high.operand())
	a.jump("BNE", overflow)
}

func (a arm64) entry(key *register, offset int) operand {
	table, target := a.named(tablePin), &register{}
	if offset != 0 {
		table = &register{}
		a.define("ADD", table, immediate(ir.Offset{Number: int64(offset)}), a.named(tablePin).operand())
	}
	a.define("MOVD", target, operand{"(?)(?<<3)", []*register{table, key}})
	return operand{"(?)", []*register{target}}
}
