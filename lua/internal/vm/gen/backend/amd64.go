package backend

import (
	"fmt"
	"slices"

	"github.com/tenure/tenure/lua/internal/vm/gen/ir"
	"github.com/tenure/tenure/raw"
)

// AMD64 gives the source of the core for amd64. It leaves the frame pointer alone. Go restores R14, its g,
// after any function in assembly.
func AMD64(p *ir.Program) []byte {
	return processor{
		pins: []pin{
			{"rPC", "R8", ir.PC, 0}, {"rBASE", "R9", ir.Base, 0}, {"rHEAP", "R10", ir.Heap, 0}, {"rSTATE", "R11", ir.State, 0},
			{"rFRAME", "DI", ir.Frame, 0}, {"rFUEL", "R13", ir.Fuel, 0}, {"rLAST", "X8", ir.LastFloat, 0},
			{"rBIAS", "R14", nil, uint64(raw.NumberBias)}, {"rIMMEDIATE", "R12", nil, uint64(raw.FirstImmediate)},
		},
		words:  []string{"AX", "BX", "CX", "DX", "SI", "R15"},
		floats: []string{"X0", "X1", "X2", "X3", "X4", "X5", "X6", "X7"},
		move:   "MOVQ", moveReal: "MOVAPS",
		selector: func(a *assembler) selector { return amd64{a} },
	}.assemble(p)
}

type amd64 struct{ *assembler }

var (
	amd64Binary = map[ir.Op]string{
		ir.Add: "ADDQ", ir.Sub: "SUBQ", ir.Mul: "IMULQ", ir.And: "ANDQ", ir.Or: "ORQ", ir.Xor: "XORQ",
		ir.Shl: "SHLQ", ir.Shr: "SHRQ", ir.Sar: "SARQ",
		ir.FloatAdd: "ADDSD", ir.FloatSub: "SUBSD", ir.FloatMul: "MULSD", ir.FloatDiv: "DIVSD",
	}
	// Floats are compared the other way round, so that a NaN makes "above" false.
	amd64Jumps = map[ir.Relation]string{
		ir.Equal: "JEQ", ir.NotEqual: "JNE", ir.Below: "JCS", ir.AtLeast: "JCC", ir.Above: "JHI", ir.AtMost: "JLS",
		ir.Less: "JLT", ir.NotLess: "JGE", ir.Greater: "JGT", ir.NotGreater: "JLE", ir.Overlaps: "JNE", ir.Disjoint: "JEQ",
		ir.FloatLess: "JHI", ir.FloatNotLess: "JLS", ir.FloatAtMost: "JCC", ir.FloatNotAtMost: "JCS",
	}
	// These compare with zero the result that has just set the flags.
	amd64ResultJumps = map[ir.Relation]string{ir.Equal: "JEQ", ir.NotEqual: "JNE", ir.Less: "JMI", ir.NotLess: "JPL"}
	amd64Loads       = map[int]string{1: "MOVBLZX", 2: "MOVWLZX", 4: "MOVL", 8: "MOVQ"}
	amd64Suffixes    = map[int]string{1: "B", 2: "W", 4: "L", 8: "Q"}
)

// source gives e as a constant, a word of memory or a register.
func (a amd64) source(e *ir.Expr) operand {
	switch {
	case e.Op == ir.Constant:
		return immediate(e.Offset)
	case e.Op == ir.Load && e.Size == 8:
		return a.address(e.X)
	case e.Op == ir.Wide && a.holding(e) == nil:
		return a.pooled(e.Bits)
	}
	return a.value(e).operand()
}

func (a amd64) pooled(bits uint64) operand {
	if !slices.Contains(a.pool, bits) {
		a.pool = append(a.pool, bits)
	}
	return literal(poolName(bits))
}

// direct gives e as a constant or a register.
func (a amd64) direct(e *ir.Expr) operand {
	if e.Op == ir.Constant {
		return immediate(e.Offset)
	}
	return a.value(e).operand()
}

func (a amd64) address(e *ir.Expr) operand {
	terms, offset := e.Sum()
	slices.SortStableFunc(terms, func(x, y ir.Term) int { return int(x.Shift - y.Shift) })
	first := a.value(terms[0].X)
	sum := operand{"(?)", []*register{first}}
	if terms[0].Shift != 0 {
		sum.text = fmt.Sprintf("(?*%d)", 1<<terms[0].Shift)
	}
	for _, term := range terms[1:] {
		if sum.text != "(?)" {
			partial := &register{}
			a.define("LEAQ", partial, operand{"0" + sum.text, sum.registers})
			sum.registers = []*register{partial}
		}
		sum = operand{fmt.Sprintf("(?)(?*%d)", 1<<term.Shift), append(sum.registers, a.value(term.X))}
	}
	if offset.IsZero() && len(terms) == 1 && terms[0].Shift != 0 {
		return operand{"0" + sum.text, sum.registers}
	}
	return operand{displacement(offset) + sum.text, sum.registers}
}

func (a amd64) compute(to *register, e *ir.Expr) {
	if r := a.holding(e); r != nil {
		a.copy(to, r)
		return
	}
	switch e.Op {
	case ir.Constant:
		a.define("MOVQ", to, immediate(e.Offset))
	case ir.Wide:
		a.define("MOVQ", to, literal(fmt.Sprintf("$%#x", e.Bits)))
	case ir.PointerBits:
		a.compute(to, e.X)
	case ir.Load:
		mnemonic := amd64Loads[e.Size]
		if e.IsSigned {
			mnemonic = "MOVLQSX"
		}
		a.define(mnemonic, to, a.address(e.X))
	case ir.Add:
		a.add(to, e)
	case ir.Quo, ir.Rem, ir.MulHigh:
		a.computeInPair(to, e)
	case ir.Sqrt:
		a.compute(to, e.X)
		a.update("SQRTSD", to, to.operand())
	case ir.ToFloat:
		from := a.value(e.X)
		a.define("XORPS", to).repeatsResult = true // or the conversion would wait for what the register held
		a.update("CVTSQ2SD", to, from.operand())
	case ir.TrailingZeros:
		a.compute(to, e.X) // or it would wait for what the register held
		a.update("BSFQ", to, to.operand())
	case ir.Truncate:
		a.define("CVTTSD2SQ", to, a.value(e.X).operand())
	case ir.FromBits:
		if from := e.X; from.Op == ir.Sub && from.X.Op == ir.Load && from.X.Size == 8 && from.Y.Op == ir.Wide {
			a.define("MOVQ", to, a.address(from.X.X))
			a.update("PSUBQ", to, a.pooled(from.Y.Bits))
		} else {
			a.define("MOVQ", to, a.value(from).operand())
		}
	case ir.ToBits:
		a.define("MOVQ", to, a.value(e.X).operand())
	default:
		a.binary(to, e)
	}
}

func (a amd64) add(to *register, e *ir.Expr) {
	terms, offset := e.Sum()
	isPlain := func(t ir.Term) bool { return t.Shift == 0 }
	switch {
	case len(terms) == 1 && isPlain(terms[0]) && offset.IsZero():
		a.compute(to, terms[0].X)
	case len(terms) == 1 && isPlain(terms[0]) && a.holding(terms[0].X) == to:
		a.update("ADDQ", to, immediate(offset))
	case len(terms) == 2 && isPlain(terms[0]) && isPlain(terms[1]) && offset.IsZero() &&
		(a.holding(terms[0].X) == to || terms[1].X.Op == ir.Load && terms[1].X.Size == 8):
		a.binary(to, &ir.Expr{Op: ir.Add, X: terms[0].X, Y: terms[1].X})
	default:
		a.define("LEAQ", to, a.address(e))
	}
}

// binary emits an instruction that overwrites its first operand.
func (a amd64) binary(to *register, e *ir.Expr) {
	isShift := e.Op == ir.Shl || e.Op == ir.Shr || e.Op == ir.Sar
	var y operand
	if isShift {
		y = a.direct(e.Y)
	} else {
		y = a.source(e.Y)
	}
	result := to
	if slices.Contains(y.registers, to) && a.holding(e.X) != to {
		result = &register{isFloat: to.isFloat}
	}
	a.compute(result, e.X)
	if isShift && e.Y.Op != ir.Constant {
		a.copy(a.named("CX"), y.registers[0])
		y = a.named("CX").operand()
	}
	a.update(amd64Binary[e.Op], result, y)
	a.copy(to, result)
}

// computeInPair is for the instructions that work in DX and AX.
func (a amd64) computeInPair(to *register, e *ir.Expr) {
	x, y, low, high := a.value(e.X), a.value(e.Y), a.named("AX"), a.named("DX")
	a.copy(low, x)
	mnemonic, reads, result := "MULQ", []*register{low}, high
	if e.Op != ir.MulHigh {
		extend := a.emit("CQO")
		extend.alsoReads, extend.alsoWrites = []*register{low}, []*register{high}
		mnemonic, reads = "IDIVQ", []*register{low, high}
	}
	in := a.emit(mnemonic, y.operand())
	if in.alsoReads, in.alsoWrites = reads, []*register{low, high}; e.Op == ir.Quo {
		result = low
	}
	a.copy(to, result)
}

func (a amd64) store(place, e *ir.Expr) {
	if e.Op == ir.Add && e.X.Op == ir.ToBits && e.Y.Op == ir.Wide && place.Size == 8 {
		sum := &register{isFloat: true} // a move between the two kinds of register takes as long as a multiplication
		a.compute(sum, e.X.X)
		a.update("PADDQ", sum, a.pooled(e.Y.Bits))
		a.emit("MOVQ", sum.operand(), a.address(place.X))
		return
	}
	mnemonic := "MOV"
	if e.Op == ir.Add && e.X == place {
		mnemonic, e = "ADD", e.Y
	}
	a.emit(mnemonic+amd64Suffixes[place.Size], a.direct(e), a.address(place.X))
}

func (a amd64) branch(r ir.Relation, x, y *ir.Expr, to *ir.Label) {
	isSigned := r >= ir.Less && r <= ir.NotGreater
	fitsInPlace := x.Op == ir.Load && (x.Size == 8 || y.Op == ir.Constant && !isSigned && !x.IsSigned)
	switch {
	case r >= ir.FloatEqual:
		a.branchOnFloats(r, a.value(x), a.value(y), to)
		return
	case y.IsZero() && amd64ResultJumps[r] != "" && a.hasSetFlags(a.holding(x)):
		a.jump(amd64ResultJumps[r], to)
		return
	case r >= ir.Overlaps && fitsInPlace:
		a.emit("TEST"+amd64Suffixes[x.Size], a.direct(y), a.address(x.X))
	case r >= ir.Overlaps:
		a.emit("TESTQ", a.direct(y), a.value(x).operand())
	case fitsInPlace:
		a.emit("CMP"+amd64Suffixes[x.Size], a.address(x.X), a.direct(y))
	case y.IsZero():
		v := a.value(x).operand()
		a.emit("TESTQ", v, v)
	default:
		a.emit("CMPQ", a.value(x).operand(), a.source(y))
	}
	a.jump(amd64Jumps[r], to)
}

// hasSetFlags reports whether the last instruction left r, and flags that describe it.
func (a amd64) hasSetFlags(r *register) bool {
	if r == nil || len(a.code) == 0 {
		return false
	}
	last := a.code[len(a.code)-1]
	return last.result == r && slices.Contains([]string{"ADDQ", "SUBQ", "ANDQ", "ORQ", "XORQ"}, last.mnemonic)
}

func (a amd64) branchOnFloats(r ir.Relation, x, y *register, to *ir.Label) {
	a.emit("UCOMISD", x.operand(), y.operand())
	switch r {
	case ir.FloatEqual:
		differ := a.newLabel()
		a.jump("JNE", differ)
		a.jump("JPC", to)
		a.mark(differ)
	case ir.FloatNotEqual:
		if x != y {
			a.jump("JNE", to)
		}
		a.jump("JPS", to)
	default:
		a.jump(amd64Jumps[r], to)
	}
}

func (a amd64) multiply(to *register, x, y *ir.Expr, overflow *ir.Label) {
	a.binary(to, &ir.Expr{Op: ir.Mul, X: x, Y: y})
	a.jump("JOS", overflow)
}

func (a amd64) entry(key *register, offset int) operand {
	table := &register{}
	a.define("LEAQ", table, literal(fmt.Sprintf("table<>+%d(SB)", offset)))
	return operand{"(?)(?*8)", []*register{table, key}}
}
