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

// fuse takes each instruction with the two after it, and prefers the longest run.
func (m memory) fuse(from, end addr) {
	var previous instruction
	ahead := from
	// take gives the opcode of the next instruction by itself, or 0 past the end.
	take := func() opcode {
		if ahead == end {
			return 0
		}
		in := *m.instruction(ahead)
		in.op = opcodes[in.op].alone
		op := in.op
		if leavesFloat(previous.op) {
			op = chained(in, previous.a)
		}
		previous, ahead = in, ahead+in.size()
		return op
	}
	first, second := take(), take()
	for pc := from; pc < end; pc += m.instruction(pc).size() {
		third := take()
		op := fused(first, fused(second, third))
		if op == first {
			op = fused(first, second)
		}
		if in := m.instruction(pc); in.op != op { // a clone shares its template's pages until it writes them
			in.op = op
		}
		first, second = second, third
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
