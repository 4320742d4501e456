//go:build !purego

// The assembly core: the fast paths of core_portable.go and some more, with each handler jumping
// straight to the next. A handler that cannot finish its instruction changes nothing that matters
// and goes to stop. None has a frame, calls Go or can be preempted; fuel bounds how long they run.

#include "textflag.h"
#include "go_asm.h"
#include "macros_amd64.h"

// func runCore(s *State, results int) coreExit
TEXT ·runCore(SB), NOSPLIT|NOFRAME, $0-17
	MOVQ s+0(FP), rS
	MOVQ results+8(FP), DX
	MOVB $const_toStep, ret+16(FP)
	LEAQ handlers<>(SB), rOPS
	MOVQ State_memory(rS), rMEM
	MOVQ State_fuel(rS), rFUEL
	MOVQ $const_numberBias, rBIAS
	MOVQ $(-2*const_numberBias), rINT
	MOVQ State_pc(rS), rPC
	MOVQ State_base(rS), rBASE
	MOVQ State_frame(rS), rFRAME
	MOVQ State_limit(rS), AX
	MOVQ State_frameLimit(rS), BX
	ADDQ rMEM, rPC
	ADDQ rMEM, rBASE
	ADDQ rMEM, rFRAME
	ADDQ rMEM, AX
	ADDQ rMEM, BX
	MOVQ AX, State_coreLimit(rS)
	MOVQ BX, State_coreFrameLimit(rS)
	TESTQ DX, DX
	JPL  fromNative
	DISPATCH

fromNative:
	MOVQ State_top(rS), SI
	ADDQ rMEM, SI
	CMPQ DX, $1
	JNE  general
	MOVQ -8(SI), AX
	CMPB frame_want(rFRAME), $2
	JNE  general
	JMP  returnOne<>(SB)

general:
	LEAQ (DX*8), AX
	SUBQ AX, SI
	JMP  returnValues<>(SB)

HANDLER(stop<>)
	SAVE_STATE
	RET

#include "moves_amd64.h"
#include "fields_amd64.h"
#include "tables_amd64.h"
#include "arith_amd64.h"
#include "calls_amd64.h"
#include "handlers_amd64.h"
#include "loops_amd64.h"
#include "intrinsics_amd64.h"
#include "coroutines_amd64.h"

// The handlers of the opcodes, and after them those of the intrinsics.
#define OPCODE(op, handler) DATA handlers<>+(op*8)(SB)/8, $handler(SB)
#define INTRINSIC(kind, handler) OPCODE((const_opcodeCount+kind), handler)

OPCODE(const_opSlow, stop<>)
OPCODE(const_opSlowUp, stop<>)
OPCODE(const_opMove, move<>)
OPCODE(const_opLoadK, loadK<>)
OPCODE(const_opLoadNil, loadNil<>)
OPCODE(const_opNewCell, newCell<>)
OPCODE(const_opGetCell, getCell<>)
OPCODE(const_opSetCell, setCell<>)
OPCODE(const_opGetUp, getUp<>)
OPCODE(const_opSetUp, setUp<>)
OPCODE(const_opGetUpField, getUpField<>)
OPCODE(const_opSetUpField, setUpField<>)
OPCODE(const_opGetField, getField<>)
OPCODE(const_opSetField, setField<>)
OPCODE(const_opSelf, self<>)
OPCODE(const_opGetIndex, getIndex<>)
OPCODE(const_opSetIndex, setIndex<>)
OPCODE(const_opSetIndexK, setIndexK<>)
OPCODE(const_opGetInt, getInt<>)
OPCODE(const_opSetInt, setInt<>)
OPCODE(const_opNewTable, newTable<>)
OPCODE(const_opNewRecord, newRecord<>)
OPCODE(const_opNewList, newList<>)
OPCODE(const_opNewListOpen, newListOpen<>)
OPCODE(const_opSetList, setList<>)
OPCODE(const_opSetListOpen, stop<>)
OPCODE(const_opAdd, add<>)
OPCODE(const_opSub, sub<>)
OPCODE(const_opMul, mul<>)
OPCODE(const_opMod, mod<>)
OPCODE(const_opPow, stop<>)
OPCODE(const_opDiv, div<>)
OPCODE(const_opIDiv, iDiv<>)
OPCODE(const_opBAnd, bAnd<>)
OPCODE(const_opBOr, bOr<>)
OPCODE(const_opBXor, bXor<>)
OPCODE(const_opShl, shl<>)
OPCODE(const_opShr, shr<>)
OPCODE(const_opAddK, addK<>)
OPCODE(const_opSubK, subK<>)
OPCODE(const_opMulK, mulK<>)
OPCODE(const_opModK, modK<>)
OPCODE(const_opPowK, powK<>)
OPCODE(const_opDivK, divK<>)
OPCODE(const_opIDivK, iDivK<>)
OPCODE(const_opBAndK, bAndK<>)
OPCODE(const_opBOrK, bOrK<>)
OPCODE(const_opBXorK, bXorK<>)
OPCODE(const_opShlK, shlK<>)
OPCODE(const_opShrK, shrK<>)
OPCODE(const_opKSub, kSub<>)
OPCODE(const_opKMod, kMod<>)
OPCODE(const_opKPow, stop<>)
OPCODE(const_opKDiv, kDiv<>)
OPCODE(const_opKIDiv, kIDiv<>)
OPCODE(const_opKShl, kShl<>)
OPCODE(const_opKShr, kShr<>)
OPCODE(const_opUnm, unm<>)
OPCODE(const_opBNot, bNot<>)
OPCODE(const_opNot, not<>)
OPCODE(const_opLen, length<>)
OPCODE(const_opConcat, stop<>)
OPCODE(const_opJump, jump<>)
OPCODE(const_opIfTrue, ifTrue<>)
OPCODE(const_opIfFalse, ifFalse<>)
OPCODE(const_opIfEq, ifEq<>)
OPCODE(const_opIfNotEq, ifNotEq<>)
OPCODE(const_opIfLt, ifLt<>)
OPCODE(const_opIfNotLt, ifNotLt<>)
OPCODE(const_opIfLe, ifLe<>)
OPCODE(const_opIfNotLe, ifNotLe<>)
OPCODE(const_opIfSame, ifSame<>)
OPCODE(const_opIfNotSame, ifNotSame<>)
OPCODE(const_opIfEqK, ifEqK<>)
OPCODE(const_opIfNotEqK, ifNotEqK<>)
OPCODE(const_opIfLtK, ifLtK<>)
OPCODE(const_opIfNotLtK, ifNotLtK<>)
OPCODE(const_opIfLeK, ifLeK<>)
OPCODE(const_opIfNotLeK, ifNotLeK<>)
OPCODE(const_opIfGtK, ifGtK<>)
OPCODE(const_opIfNotGtK, ifNotGtK<>)
OPCODE(const_opIfGeK, ifGeK<>)
OPCODE(const_opIfNotGeK, ifNotGeK<>)
OPCODE(const_opCall, call<>)
OPCODE(const_opCallOpen, callOpen<>)
OPCODE(const_opTailCall, tailCall<>)
OPCODE(const_opTailCallOpen, tailCallOpen<>)
OPCODE(const_opReturn, returnMany<>)
OPCODE(const_opReturn0, return0<>)
OPCODE(const_opReturn1, return1<>)
OPCODE(const_opReturnOpen, returnOpen<>)
OPCODE(const_opVararg, vararg<>)
OPCODE(const_opPackVarargs, stop<>)
OPCODE(const_opClosure, closure<>)
OPCODE(const_opForPrep, forPrep<>)
OPCODE(const_opForLoop, forLoop<>)
OPCODE(const_opIterPrep, iterPrep<>)
OPCODE(const_opIterCall, iterCall<>)
OPCODE(const_opIterLoop, iterLoop<>)
OPCODE(const_opToClose, stop<>)
OPCODE(const_opClose, close<>)
INTRINSIC(const_NotIntrinsic, enterNative<>)
INTRINSIC(const_IntrinsicNext, enterNative<>)
INTRINSIC(const_IntrinsicIpairsStep, enterNative<>)
INTRINSIC(const_IntrinsicIpairs, intrinsicIpairs<>)
INTRINSIC(const_IntrinsicPairs, intrinsicPairs<>)
INTRINSIC(const_IntrinsicType, intrinsicType<>)
INTRINSIC(const_IntrinsicAssert, intrinsicAssert<>)
INTRINSIC(const_IntrinsicSelect, intrinsicSelect<>)
INTRINSIC(const_IntrinsicSetMetatable, intrinsicSetMetatable<>)
INTRINSIC(const_IntrinsicGetMetatable, intrinsicGetMetatable<>)
INTRINSIC(const_IntrinsicRawGet, intrinsicRawGet<>)
INTRINSIC(const_IntrinsicAbs, intrinsicAbs<>)
INTRINSIC(const_IntrinsicFloor, intrinsicFloor<>)
INTRINSIC(const_IntrinsicSqrt, intrinsicSqrt<>)
INTRINSIC(const_IntrinsicMin, intrinsicMin<>)
INTRINSIC(const_IntrinsicMax, intrinsicMax<>)
INTRINSIC(const_IntrinsicByte, intrinsicByte<>)
INTRINSIC(const_IntrinsicSub, intrinsicSub<>)
INTRINSIC(const_IntrinsicLen, intrinsicLen<>)
INTRINSIC(const_IntrinsicInsert, intrinsicInsert<>)
INTRINSIC(const_IntrinsicPcall, intrinsicPcall<>)
INTRINSIC(const_IntrinsicXpcall, intrinsicXpcall<>)
INTRINSIC(const_IntrinsicYield, intrinsicYield<>)
INTRINSIC(const_IntrinsicWrapped, intrinsicWrapped<>)
INTRINSIC(const_IntrinsicResume, intrinsicResume<>)
GLOBL handlers<>(SB), NOPTR, $((const_opcodeCount+const_intrinsicCount)*8)
