package vm

import (
	"unsafe"

	"github.com/tenure/tenure/lua/internal/bytecode"
)

// instruction is the first word of an instruction in a code block. Its operands are the bytecode's,
// but a constant is the next word, and d is a number from K or a jump's bytes from the next word; that
// of a call, a move or arithmetic is the cores' own.
// The opcode is the top byte and is never zero, so the collector does not take the word for a reference.
type instruction struct {
	d       int32
	a, b, c uint8
	op      opcode
}

// opcode chooses a core's fast path. Several may stand for one operation of the bytecode: gen/paths/table.go
// lists them.
type opcode = uint8

// opcodeInfo is what step needs to know of an opcode.
type opcodeInfo struct {
	meaning bytecode.Op
	words   uint8
	extent  extent
	alone   opcode // what it is when it is not fused with the next
}

const opcodeInfoSize = unsafe.Sizeof(opcodeInfo{})

// extent is how far an instruction reaches, beyond its operands and its words.
type extent uint8

const (
	fixedExtent   extent = iota
	openExtent           // it takes values up to the top
	countedExtent        // operand C counts more words
)

var reversedOpcodes = [256]opcode{
	opSubK: opKSub, opModK: opKMod, opPowK: opKPow, opDivK: opKDiv, opIDivK: opKIDiv, opShlK: opKShl, opShrK: opKShr,
}

// size gives the bytes that an instruction takes, with its constants and its cache.
func (in *instruction) size() addr {
	n := addr(opcodes[in.op].words)
	if opcodes[in.op].extent == countedExtent {
		n += addr(in.c)
	}
	return n * word
}
