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

// fuse takes each instruction with those after it, and prefers the longest run.
func (m memory) fuse(from, end addr) {
	var window [longestRun]instruction // each by itself, or with no opcode past the end
	ahead := from
	advance := func() {
		var in instruction
		if ahead != end {
			in = *m.instruction(ahead)
			in.op, ahead = opcodes[in.op].alone, ahead+in.size()
			if previous := window[longestRun-1]; leavesFloat(opcodes[previous.op].alone) {
				in.op = chained(in, previous.a)
			}
		}
		copy(window[:], window[1:])
		window[longestRun-1] = in
	}
	for range longestRun - 1 {
		advance()
	}
	for pc := from; pc < end; pc += m.instruction(pc).size() {
		advance()
		var op opcode
		for n := longestRun; op == 0; n-- {
			op = opcodeFor(window[:n])
		}
		if in := m.instruction(pc); in.op != op { // a clone shares its template's pages until it writes them
			in.op = op
		}
	}
}

// opcodeFor gives the opcode that performs all of a run, or 0.
func opcodeFor(run []instruction) opcode {
	if len(run) == 1 {
		return run[0].op
	}
	rest := run[1]
	rest.op = opcodeFor(run[1:])
	return fused(run[0], rest)
}

// leavesFloat reports whether a core keeps an opcode's result at hand, for a chained one.
func leavesFloat(op opcode) bool {
	switch op {
	case opAddFloat, opSubFloat, opMulFloat, opAddKFloat, opSubKFloat, opMulKFloat, opKSubFloat, opDiv, opDivK, opKDiv:
		return true
	}
	return false
}
