package vm

import "github.com/tenure/tenure/lua/internal/bytecode"

// instruction is the first word of an instruction in a code block. Its operands are the bytecode's,
// but a constant is the next word, and d is a number from K or a jump's bytes from the next word.
// The opcode is the top byte and is never zero, so the collector does not take the word for a reference.
type instruction struct {
	d       int32
	a, b, c uint8
	op      opcode
}

// opcode chooses a core's fast path. Several may stand for one operation of the bytecode.
type opcode = uint8

// The opcodes. In each pair of tests, the first jumps if the outcome is true.
const (
	opSlow opcode = iota + 1 // a store to __mode, which step must see
	opSlowUp
	opMove
	opLoadK
	opLoadNil
	opNewCell
	opGetCell
	opSetCell
	opGetUp
	opSetUp
	opGetUpField
	opSetUpField
	opGetField
	opSetField
	opSelf
	opGetIndex
	opSetIndex
	opSetIndexK
	opGetInt
	opSetInt
	opNewTable
	opNewRecord
	opNewList
	opNewListOpen
	opSetList
	opSetListOpen

	opAdd
	opSub
	opMul
	opMod
	opPow
	opDiv
	opIDiv
	opBAnd
	opBOr
	opBXor
	opShl
	opShr

	opAddK
	opSubK
	opMulK
	opModK
	opPowK
	opDivK
	opIDivK
	opBAndK
	opBOrK
	opBXorK
	opShlK
	opShrK

	// The constant is on the left. The cores use the opcodes above where the order does not matter.
	opKSub
	opKMod
	opKPow
	opKDiv
	opKIDiv
	opKShl
	opKShr

	opUnm
	opBNot
	opNot
	opLen
	opConcat

	opJump
	opIfTrue
	opIfFalse
	opIfEq
	opIfNotEq
	opIfLt
	opIfNotLt
	opIfLe
	opIfNotLe
	opIfSame // as a constant that equals only itself
	opIfNotSame
	opIfEqK
	opIfNotEqK
	opIfLtK
	opIfNotLtK
	opIfLeK
	opIfNotLeK
	opIfGtK
	opIfNotGtK
	opIfGeK
	opIfNotGeK

	opCall
	opCallOpen
	opTailCall
	opTailCallOpen
	opReturn
	opReturn0
	opReturn1
	opReturnOpen
	opVararg
	opPackVarargs
	opClosure
	opForPrep
	opForLoop
	opIterPrep
	opIterCall
	opIterLoop
	opToClose
	opClose
	opcodeCount
)

// opcodeInfo is what step needs to know of an opcode.
type opcodeInfo struct {
	meaning bytecode.Op
	words   uint8 // before any that the operand C counts
	isOpen  bool  // it takes values up to the top
}

var opcodes = [256]opcodeInfo{
	opSlow: {bytecode.SetField, 5, false}, opSlowUp: {bytecode.SetUpField, 5, false},
	opMove: {bytecode.Move, 1, false}, opLoadK: {bytecode.LoadK, 2, false}, opLoadNil: {bytecode.LoadNil, 1, false},
	opNewCell: {bytecode.NewCell, 1, false}, opGetCell: {bytecode.GetCell, 1, false}, opSetCell: {bytecode.SetCell, 1, false},
	opGetUp: {bytecode.GetUp, 1, false}, opSetUp: {bytecode.SetUp, 1, false},
	opGetUpField: {bytecode.GetUpField, 6, false}, opSetUpField: {bytecode.SetUpField, 5, false},
	opGetField: {bytecode.GetField, 6, false}, opSetField: {bytecode.SetField, 5, false}, opSelf: {bytecode.Self, 6, false},
	opGetIndex: {bytecode.GetIndex, 1, false}, opSetIndex: {bytecode.SetIndex, 1, false}, opSetIndexK: {bytecode.SetIndexK, 2, false},
	opGetInt: {bytecode.GetInt, 1, false}, opSetInt: {bytecode.SetInt, 1, false},
	opNewTable: {bytecode.NewTable, 1, false}, opNewRecord: {bytecode.NewRecord, 2, false},
	opNewList: {bytecode.NewList, 1, false}, opNewListOpen: {bytecode.NewList, 1, true},
	opSetList: {bytecode.SetList, 1, false}, opSetListOpen: {bytecode.SetList, 1, true},

	opKSub: {bytecode.SubK, 2, false}, opKMod: {bytecode.ModK, 2, false}, opKPow: {bytecode.PowK, 2, false},
	opKDiv: {bytecode.DivK, 2, false}, opKIDiv: {bytecode.IDivK, 2, false},
	opKShl: {bytecode.ShlK, 2, false}, opKShr: {bytecode.ShrK, 2, false},
	opUnm: {bytecode.Unm, 1, false}, opBNot: {bytecode.BNot, 1, false}, opNot: {bytecode.Not, 1, false},
	opLen: {bytecode.Len, 1, false}, opConcat: {bytecode.Concat, 1, false},

	opJump: {bytecode.Jump, 1, false}, opIfTrue: {bytecode.Test, 1, false},
	opIfEq: {bytecode.Eq, 1, false}, opIfLt: {bytecode.Lt, 1, false}, opIfLe: {bytecode.Le, 1, false},
	opIfSame: {bytecode.EqK, 2, false}, opIfEqK: {bytecode.EqK, 2, false},
	opIfLtK: {bytecode.LtK, 2, false}, opIfLeK: {bytecode.LeK, 2, false},
	opIfGtK: {bytecode.GtK, 2, false}, opIfGeK: {bytecode.GeK, 2, false},

	opCall: {bytecode.Call, 1, false}, opCallOpen: {bytecode.Call, 1, true},
	opTailCall: {bytecode.TailCall, 1, false}, opTailCallOpen: {bytecode.TailCall, 1, true},
	opReturn: {bytecode.Return, 1, false}, opReturn0: {bytecode.Return, 1, false},
	opReturn1: {bytecode.Return, 1, false}, opReturnOpen: {bytecode.Return, 1, true},
	opVararg: {bytecode.Vararg, 1, false}, opPackVarargs: {bytecode.PackVarargs, 1, false}, opClosure: {bytecode.Closure, 2, false},
	opForPrep: {bytecode.ForPrep, 1, false}, opForLoop: {bytecode.ForLoop, 1, false},
	opIterPrep: {bytecode.IterPrep, 1, false}, opIterCall: {bytecode.IterCall, 1, false}, opIterLoop: {bytecode.IterLoop, 1, false},
	opToClose: {bytecode.ToClose, 1, false}, opClose: {bytecode.Close, 1, false},
}

// plainOpcodes gives the first opcode with each meaning, which is the general one.
var plainOpcodes [bytecode.OpCount]opcode

func init() {
	for i := range opShr - opAdd + 1 {
		opcodes[opAdd+i] = opcodeInfo{bytecode.Add + bytecode.Op(i), 1, false}
		opcodes[opAddK+i] = opcodeInfo{bytecode.AddK + bytecode.Op(i), 2, false}
	}
	for op := opIfTrue; op < opIfNotGeK; op += 2 {
		opcodes[op+1] = opcodes[op]
	}
	for op := opcodeCount - 1; op >= opMove; op-- {
		plainOpcodes[opcodes[op].meaning] = op
	}
}

var reversedOpcodes = map[opcode]opcode{
	opSubK: opKSub, opModK: opKMod, opPowK: opKPow, opDivK: opKDiv, opIDivK: opKIDiv, opShlK: opKShl, opShrK: opKShr,
}

// size gives the bytes that an instruction takes, with its constants and its cache.
func (in instruction) size() addr {
	n := addr(opcodes[in.op].words)
	if in.op == opNewRecord || in.op == opClosure {
		n += addr(in.c)
	}
	return n * word
}
