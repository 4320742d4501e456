// Calls and returns. A calling instruction's d is the distance to the callee's base, and its c is
// the frame's want.

// PUSH_RECORD starts the record of a new frame. It overwrites BX.
#define PUSH_RECORD \
	ADDQ $const_frameSize, rFRAME; \
	LEAQ 8(rPC), BX; \
	SUBQ rMEM, BX; \
	MOVQ BX, frame_returnPC(rFRAME)

// PUSH_FRAME makes the pointer in SI the base of the frame that the instruction calls. It overwrites BX.
#define PUSH_FRAME \
	PUSH_RECORD; \
	MOVL    (rPC), BX; \
	MOVL    BX, frame_delta(rFRAME); \
	MOVBLZX OPERAND_C, BX; \
	MOVL    BX, frame_want(rFRAME); \
	MOVQ    SI, rBASE

// START begins the code that AX points to, and pays for all of it. It needs EXIT.
#define START \
	MOVL const_headerLength(AX), BX; \
	LEAQ const_codeStream(AX), rPC; \
	SHLQ $3, BX; \
	SUBQ BX, rFUEL; \
	JS   exit; \
	DISPATCH

// CODE_IF_FITS points AX at the code of the closure in it, whose frame must fit at base.
#define CODE_IF_FITS(base) \
	MOVQ const_closureCode(rMEM)(AX*1), AX; \
	ADDQ rMEM, AX; \
	MOVL const_codeFrame(AX), BX; \
	ADDQ base, BX; \
	CMPQ BX, State_coreLimit(rS); \
	JHI  exit

// IF_ANY_CALL_FITS makes sure of room for the code that AX points to, called at SI with the count in
// DX, even if it takes varargs and its arguments move up by two.
#define IF_ANY_CALL_FITS \
	MOVL const_codeFrame(AX), BX; \
	LEAQ 32(SI)(BX*2), BX; \
	LEAQ (BX)(DX*8), BX; \
	CMPQ BX, State_coreLimit(rS); \
	JHI  exit

#define CODE_IF_ANY_CALL_FITS \
	MOVQ const_closureCode(rMEM)(AX*1), AX; \
	ADDQ rMEM, AX; \
	IF_ANY_CALL_FITS

// SHIFT_UP moves DX values, from the one at offset from SI, up by one. It overwrites BX and CX.
#define SHIFT_UP(offset) \
	MOVL DX, BX; \
shift: \
	MOVQ (offset-8)(SI)(BX*8), CX; \
	MOVQ CX, offset(SI)(BX*8); \
	DECL BX; \
	JNE  shift

#define CALLEE_BASE \
	MOVL (rPC), SI; \
	ADDQ rBASE, SI

// OPEN_COUNT leaves in DX one more than the arguments, as operand B would be.
#define OPEN_COUNT \
	COUNT_TO_TOP(SI, DX); \
	INCQ DX; \
	CMPQ DX, $const_maxFreeValues; \
	JHI  exit

// CALL_VALUE calls with the base in SI and the count in DX. Read with the byte after it, the number of
// parameters is over 255 for a function with varargs, so that one test finds both slow cases.
#define CALL_VALUE \
	MOVQ    -8(SI), AX; \
	IF_NOT_TAG(AX, const_tagClosure, notLua); \
	CODE_IF_FITS(SI); \
	CMPQ    rFRAME, State_coreFrameLimit(rS); \
	JCC     exit; \
	MOVWLZX const_codeParams(AX), BX; \
	CMPL    DX, BX; \
	JLS     adjust; \
	PUSH_FRAME; \
	START; \
adjust: \
	JMP callAdjusted<>(SB); \
notLua: \
	JMP callNative<>(SB); \
	EXIT

HANDLER(call<>)
	CALLEE_BASE
	MOVBLZX OPERAND_B, DX
	CALL_VALUE

HANDLER(callOpen<>)
	CALLEE_BASE
	OPEN_COUNT
	CALL_VALUE

// FILL_PARAMETERS supplies nil for the missing of the BX parameters.
#define FILL_PARAMETERS \
fill: \
	CMPL DX, BX; \
	JHI  filled; \
	MOVQ $0, -8(SI)(DX*8); \
	INCL DX; \
	JMP  fill; \
filled:

// callAdjusted goes on with a call that lacks arguments, or whose function takes varargs.
HANDLER(callAdjusted<>)
	CMPB const_codeVararg(AX), $0
	JEQ  push
	IF_ANY_CALL_FITS

push:
	PUSH_FRAME
	JMP startClosure<>(SB)
	EXIT

// startClosure begins the code that AX points to, in a new frame at SI with the count in DX.
HANDLER(startClosure<>)
	MOVBLZX const_codeParams(AX), BX
	FILL_PARAMETERS
	CMPB    const_codeVararg(AX), $0
	JNE     varargs
	START

varargs:
	LEAL 8(DX*8), CX
	ADDQ CX, rBASE
	ADDL CX, frame_delta(rFRAME)
	MOVB $const_hasVarargs, frame_flags(rFRAME)
	MOVQ -8(SI), CX
	MOVQ CX, -8(rBASE)
	MOVBLZX const_codeParams(AX), BX
	DECQ DX
	SUBQ DX, rFUEL
	SUBQ BX, DX
	SUBQ rBIAS, DX
	MOVQ DX, -16(rBASE)
	TESTL BX, BX
	JEQ  start

moveParameter:
	MOVQ -8(SI)(BX*8), CX
	MOVQ CX, -8(rBASE)(BX*8)
	MOVQ $0, -8(SI)(BX*8)
	DECL BX
	JNE  moveParameter

start:
	START
	EXIT

// callNative goes on with a call of the value in AX, which is no closure.
HANDLER(callNative<>)
	IF_NOT_TAG(AX, const_tagNative, other)
	MOVBLZX const_nativeKind(rMEM)(AX*1), BX
	JMP     (const_opcodeCount*8)(rOPS)(BX*8)

other:
	JMP callTable<>(SB)

// enterNative pushes the frame of the native function below SI, for Go to run.
HANDLER(enterNative<>)
	LEAQ (const_NativeSlots*8-8)(SI)(DX*8), BX
	CMPQ BX, State_coreLimit(rS)
	JHI  exit
	CMPQ rFRAME, State_coreFrameLimit(rS)
	JCC  exit
	PUSH_FRAME
	LEAQ -8(SI)(DX*8), BX
	SET_TOP(BX)
	LEAVE(const_toNative)
	EXIT

// BELOW_VARARGS lowers the pointer in CX from the top frame's function to where that was called.
#define BELOW_VARARGS(t) \
	MOVQ    -8(rBASE), t; \
	MOVQ    const_closureCode(rMEM)(t*1), t; \
	MOVBLZX const_codeParams(rMEM)(t*1), t; \
	ADDQ    -16(rBASE), t; \
	LEAQ    2(t)(rBIAS*1), t; \
	SHLQ    $3, t; \
	SUBQ    t, CX

#define TAIL_CALL \
	MOVQ -8(SI), AX; \
	IF_NOT_TAG(AX, const_tagClosure, notLua); \
	CODE_IF_ANY_CALL_FITS; \
	LEAQ -8(rBASE), CX; \
	CMPB frame_flags(rFRAME), $const_hasVarargs; \
	JHI  exit; \
	JNE  replace; \
	BELOW_VARARGS(BX); \
	SUBL BX, frame_delta(rFRAME); \
	SUBQ BX, rBASE; \
	MOVB $0, frame_flags(rFRAME); \
replace: \
	XORL BX, BX; \
moveDown: \
	MOVQ -8(SI)(BX*8), X0; \
	MOVQ X0, (CX)(BX*8); \
	INCL BX; \
	CMPL BX, DX; \
	JCS  moveDown; \
	MOVB $const_isTail, frame_marks(rFRAME); \
	MOVQ rBASE, SI; \
	JMP  startClosure<>(SB); \
notLua: \
	JMP callNative<>(SB); \
	EXIT

HANDLER(tailCall<>)
	CALLEE_BASE
	MOVBLZX OPERAND_B, DX
	TAIL_CALL

HANDLER(tailCallOpen<>)
	CALLEE_BASE
	OPEN_COUNT
	TAIL_CALL

#define POP_FRAME \
	MOVQ frame_returnPC(rFRAME), rPC; \
	MOVL frame_delta(rFRAME), CX; \
	ADDQ rMEM, rPC; \
	SUBQ CX, rBASE; \
	SUBQ $const_frameSize, rFRAME

// RETURN_ONE returns AX where at most one result is wanted and nothing else is to be done. A result
// that is not wanted does no harm in the function's slot.
#define RETURN_ONE(otherwise) \
	MOVL frame_want(rFRAME), BX; \
	ANDL $~0xFF00, BX; \
	DECL BX; \
	CMPL BX, $1; \
	JHI  otherwise; \
	MOVQ AX, -8(rBASE); \
	POP_FRAME; \
	DISPATCH

// returnOne returns AX from a plain frame that wants it.
HANDLER(returnOne<>)
	MOVQ AX, -8(rBASE)
	POP_FRAME
	DISPATCH

// MOVE_ADJUSTED moves the DX values at the pointer in SI to BX slots at the pointer in CX, dropping
// some or adding nils. It leaves CX past those slots.
#define MOVE_ADJUSTED \
	CMPQ    DX, BX; \
	CMOVQHI BX, DX; \
	SUBQ    DX, BX; \
	TESTQ   DX, DX; \
	JEQ     pad; \
	COPY(SI, CX, DX, AX, copy); \
pad: \
	DECQ BX; \
	JMI  moved; \
	MOVQ $0, (CX); \
	ADDQ $8, CX; \
	JMP  pad; \
moved:

#define FIRST_RESULT \
	MOVBLZX OPERAND_A, SI; \
	LEAQ    (rBASE)(SI*8), SI

HANDLER(return0<>)
	XORL AX, AX
	RETURN_ONE(general)

general:
	MOVQ rBASE, SI
	XORL DX, DX
	JMP  returnValues<>(SB)

HANDLER(return1<>)
	LOAD(OPERAND_A, AX)
	RETURN_ONE(notPlain)

notPlain:
	CMPL BX, $((const_thenGo<<16)|1) // RETURN_ONE has taken the marks off, and one from want
	JNE  general
	MOVQ AX, -8(rBASE)
	MOVQ rBASE, AX
	SET_TOP(AX)
	POP_FRAME
	MOVB $const_thenGo, State_pendingThen(rS)
	LEAVE(const_toProceed)

general:
	FIRST_RESULT
	MOVL $1, DX
	JMP  returnValues<>(SB)

HANDLER(returnMany<>)
	FIRST_RESULT
	MOVBLZX OPERAND_B, DX
	DECL    DX
	JMP     returnValues<>(SB)

HANDLER(returnOpen<>)
	FIRST_RESULT
	COUNT_TO_TOP(SI, DX)
	CMPQ DX, $const_maxFreeValues
	JHI  exit
	JMP  returnValues<>(SB)
	EXIT

// returnValues returns DX values from the pointer in SI, to Lua or to anything else that wants
// at most one of them or all.
HANDLER(returnValues<>)
	LEAQ -8(rBASE), CX
	CMPB frame_flags(rFRAME), $const_hasVarargs
	JHI  exit
	JEQ  belowVarargs

placed:
	MOVBLZX frame_want(rFRAME), BX
	CMPB    frame_then(rFRAME), $const_thenLua
	JNE     notToLua

move:
	DECQ BX
	JPL  counted
	MOVQ DX, BX

counted:
	MOVE_ADJUSTED
	SET_TOP(CX)
	MOVBLZX frame_then(rFRAME), BX
	POP_FRAME
	TESTL   BX, BX
	JNE     proceed
	DISPATCH

notToLua:
	CMPL BX, $2
	JLS  move
	JMP  exit

proceed:
	CMPL BX, $const_thenAdvance
	JEQ  advance
	CMPL BX, $const_thenNative
	JEQ  inNative
	CMPL BX, $const_thenTest
	JHI  toGo
	MOVQ State_top(rS), AX
	MOVQ -8(rMEM)(AX*1), AX
	JEQ  test
	MOVBLZX -4(rPC), CX
	MOVQ AX, (rBASE)(CX*8)

advance:
	MOVBLZX -1(rPC), AX
	MOVQ    State_opcodes(rS), CX
	LEAQ    (AX)(AX*2), AX
	MOVBLZX opcodeInfo_words(CX)(AX*1), AX
	LEAQ    -8(rPC)(AX*8), rPC
	DISPATCH

test:
	CMPQ  AX, $const_False
	SETHI AX
	CMPB  AX, -2(rPC)
	JNE   advance
	SUBQ  $8, rPC
	TAKE_JUMP

	// A pcall that Lua made, and whose call has succeeded, returns true and the results.
inNative:
	CMPW frame_then(rFRAME), $((const_isProtected<<8)|const_thenLua)
	JNE  toGo
	MOVB $0, frame_flags(rFRAME)
	SUBQ $1, State_pcalls(rS)
	ADCQ $0, State_pcalls(rS) // not below zero, as in popFrame
	MOVQ $const_True, (rBASE)
	MOVQ rBASE, SI
	COUNT_TO_TOP(SI, DX)
	LEAQ -8(rBASE), CX
	JMP  placed

toGo:
	MOVB BX, State_pendingThen(rS)
	LEAVE(const_toProceed)

belowVarargs:
	BELOW_VARARGS(AX)
	JMP placed
	EXIT

HANDLER(vararg<>)
	MOVQ    -16(rBASE), DX
	ADDQ    rBIAS, DX
	LEAQ    16(DX*8), AX
	MOVQ    rBASE, SI
	SUBQ    AX, SI
	MOVBLZX OPERAND_A, CX
	LEAQ    (rBASE)(CX*8), CX
	MOVBLZX OPERAND_C, BX
	DECQ    BX
	JPL     counted
	MOVQ    DX, BX
	LEAQ    (CX)(DX*8), AX
	CMPQ    AX, State_coreLimit(rS)
	JHI     exit
	SET_TOP(AX)

counted:
	SUBQ BX, rFUEL
	MOVE_ADJUSTED
	NEXT(8)
	EXIT

HANDLER(close<>)
	TESTB $const_hasToClose, frame_flags(rFRAME)
	JNE   exit
	NEXT(8)
	EXIT
