package compiler

import (
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/syntax"
)

type instruction = bytecode.Instruction

// register is the index of a register, wide enough to run past the limit unwrapped.
type register int

// openCount stands for all the values that a call or "..." yields. Counts are encoded plus one.
const openCount = -1

func (g *generator) pc() bytecode.PC { return bytecode.PC(len(g.code)) }

func (g *generator) emit(line int32, in instruction) {
	if len(g.code) == bytecode.MaxInstructions {
		bytecode.Abort(errInstructions)
	}
	if len(g.code) == cap(g.code) {
		g.code = bytecode.Append(g.budget, g.code, in)
	} else {
		g.code = g.code[:len(g.code)+1]
	}
	to := &g.code[len(g.code)-1]
	to.Op, to.A, to.B, to.C, to.Live, to.K, to.Target, to.Line = in.Op, in.A, in.B, in.C, uint8(g.top), in.K, in.Target, line
	g.budget.Burn(2)
}

// pass notes a line that every path into the next instruction passes.
func (g *generator) pass(line int32) {
	g.passedLines = bytecode.Append(g.budget, g.passedLines, bytecode.PassedLine{Before: g.pc(), Line: line})
}

// emitTo emits an instruction that writes dst, and then drops the temporaries from base up.
// dst is below base, or is base and so joins the stack.
func (g *generator) emitTo(dst, base register, line int32, in instruction) {
	in.A = uint8(dst)
	g.emit(line, in)
	g.setTop(max(base, dst+1))
}

// emitPush emits an instruction that writes a new temporary, and returns that.
func (g *generator) emitPush(line int32, in instruction) register {
	dst := g.top
	g.emitTo(dst, dst, line, in)
	return dst
}

func (g *generator) setTop(top register) {
	g.reserve(top)
	g.top = top
}

// reserve makes the frame hold at least size registers.
func (g *generator) reserve(size register) {
	if size > g.frame {
		if size > bytecode.MaxRegisters {
			bytecode.Abort(errRegisters)
		}
		g.frame = size
	}
}

func (g *generator) move(dst, base, src register, line int32) {
	if dst != src {
		g.emit(line, instruction{Op: bytecode.Move, A: uint8(dst), B: uint8(src)})
	}
	g.setTop(max(base, dst+1))
}

// constant returns a literal's index among the function's constants.
func (g *generator) constant(literal int32) int32 {
	id := syntax.LiteralID(literal)
	slot := &g.literals.At(id).Slot
	if *slot == 0 || int(*slot) > len(g.constants) || g.constants[*slot-1] != id {
		g.constants = bytecode.Append(g.budget, g.constants, id)
		*slot = int32(len(g.constants))
	}
	return *slot - 1
}

func (g *generator) literal(id int32) *syntax.Literal { return g.literals.At(syntax.LiteralID(id)) }

func flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
