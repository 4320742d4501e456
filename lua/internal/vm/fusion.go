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
	heat := m.u8(code + codeHeat)
	if *heat < 1<<7 {
		if *heat++; bits.OnesCount8(*heat) == 1 {
			m.fuse(code+codeStream, code+codeStream+slots(m.length(code)))
		}
	}
}

// fuse takes each instruction with those after it, and prefers the longest run.
func (m memory) fuse(from, end addr) {
	after := func(pc addr) addr {
		if pc < end {
			return pc + m.instruction(pc).size()
		}
		return end
	}
	alone := func(pc addr) opcode {
		if pc < end {
			return opcodes[m.instruction(pc).op].alone
		}
		return 0
	}
	for pc := from; pc < end; pc = after(pc) {
		first, second, third := alone(pc), alone(after(pc)), alone(after(after(pc)))
		op := fused(first, fused(second, third))
		if op == first {
			op = fused(first, second)
		}
		if in := m.instruction(pc); in.op != op { // a clone shares its template's pages until it writes them
			in.op = op
		}
	}
}
