package vm

import "math/bits"

// Fusing gives an instruction the opcode that runs on into the next one, or the next few, with no dispatch
// between them. It changes nothing else, so it shows only in speed.
//
// A function is fused when a slice of fuel ends in it, so code that hardly runs costs nothing, and by then
// its arithmetic has specialised. Since more of it may later, it is fused again at the 2nd, 4th and so on
// up to the 128th such time.

// noteHot follows a slice of fuel that has ended in code.
func (m memory) noteHot(code Value) {
	heat := m.u8(addr(code) + codeHeat)
	if *heat < 1<<7 {
		if *heat++; bits.OnesCount8(*heat) == 1 {
			m.fuse(addr(code)+codeStream, addr(code)+codeStream+slots(m.length(code)))
		}
	}
}

// longestRun is the most instructions that one opcode performs.
const longestRun = 4

// candidate is an instruction that may yet start a longer run.
type candidate struct {
	at    *instruction
	alone instruction
	best  opcode
}

func (c candidate) settle() {
	if c.at != nil && c.at.op != c.best { // a clone shares its template's pages until it writes them
		c.at.op = c.best
	}
}

// fuse gives each instruction the opcode for the longest run that starts with it.
func (m memory) fuse(from, end addr) {
	var earlier [longestRun - 1]candidate // the nearest first
	for pc := from; pc < end; pc += m.instruction(pc).size() {
		in := *m.instruction(pc)
		in.op = opcodes[in.op].alone
		if previous := earlier[0].alone; leavesFloat(opcodes[previous.op].alone) {
			in.op = chained(in, previous.a)
		}
		for i, run := 0, in; i < len(earlier); i++ {
			op := fused(earlier[i].alone, run)
			if op == 0 {
				break
			}
			earlier[i].best, run = op, earlier[i].alone
			run.op = op
		}
		earlier[len(earlier)-1].settle()
		copy(earlier[1:], earlier[:])
		earlier[0] = candidate{m.instruction(pc), in, in.op}
	}
	for _, c := range earlier {
		c.settle()
	}
}

// leavesFloat reports whether a core keeps an opcode's result at hand, for a chained one.
func leavesFloat(op opcode) bool {
	switch op {
	case opAddFloat, opSubFloat, opMulFloat, opAddKFloat, opSubKFloat, opMulKFloat, opKSubFloat, opDiv, opDivK, opKDiv:
		return true
	}
	return false
}
