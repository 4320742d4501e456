package vm

import (
	"slices"
	"testing"
	"unsafe"
)

func TestFusingPrefersTheLongestRunAndFollowsSpecialisation(t *testing.T) {
	var stream []instruction
	for _, op := range []opcode{opMove, opMove, opCall, opMulFloat, opAdd, opReturn0} {
		stream = append(stream, instruction{op: op})
	}
	expect := func(want ...opcode) {
		t.Helper()
		memory{unsafe.Pointer(&stream[0])}.fuse(0, slots(len(stream)))
		if !slices.EqualFunc(stream, want, func(in instruction, op opcode) bool { return in.op == op }) {
			t.Errorf("the stream is %v, and should have the opcodes %v", stream, want)
		}
	}
	expect(opMoveThenMoveThenCall, opMoveThenCall, opCall, opMulFloat, opAdd, opReturn0)
	stream[4].op = opAddFloat
	expect(opMoveThenMoveThenCall, opMoveThenCall, opCall, opMulFloatThenAddLeft, opAddLeft, opReturn0)

	stream = []instruction{{op: opAdd, a: 1}, {op: opGetIndex, c: 1}, {op: opAdd, a: 1}, {op: opGetIndex, b: 1}}
	expect(opAddIntoGetIndex, opGetIndexIntoAdd, opAdd, opGetIndex)
}
