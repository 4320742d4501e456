// Metamethods that are Lua functions. Their frames start above all of the caller's registers.

// FIND_HANDLER leaves in AX the field for the event in BX of the table in AX, or goes to none.
// It needs EXIT.
#define FIND_HANDLER(none) \
	MOVQ  const_tableMeta(rMEM)(AX*1), AX; \
	TESTQ AX, AX; \
	JEQ   none; \
	MOVQ  State_specials(rS), CX; \
	MOVQ  (const_specialEvents*8)(CX)(BX*8), CX; \
	CALL  find<>(SB); \
	TESTQ SI, SI; \
	JMI   exit; \
	MOVQ  (rMEM)(SI*1), AX; \
	TESTQ AX, AX; \
	JEQ   none

// callHandler calls the value in AX with the arguments in X3, X4 and X5, of which DX is one more than
// the number. CX is STORING, TESTING or ADVANCING.
HANDLER(callHandler<>)
	IF_NOT_TAG(AX, const_tagClosure, exit)
	MOVQ -8(rBASE), SI
	MOVQ const_closureCode(rMEM)(SI*1), SI
	MOVL const_codeFrame(rMEM)(SI*1), SI
	LEAQ 8(rBASE)(SI*1), SI
	MOVQ AX, X0
	CODE_IF_ANY_CALL_FITS
	CMPQ rFRAME, State_coreFrameLimit(rS)
	JCC  exit
	MOVQ X0, -8(SI)
	MOVQ X3, (SI)
	MOVQ X4, 8(SI)
	CMPL DX, $4
	JNE  push
	MOVQ X5, 16(SI)

push:
	PUSH_RECORD
	MOVL CX, frame_want(rFRAME)
	MOVQ SI, BX
	SUBQ rBASE, BX
	MOVL BX, frame_delta(rFRAME)
	MOVQ SI, rBASE
	JMP  startClosure<>(SB)
	EXIT

// binaryHandler calls the metamethod for the event in BX of AX, or else of DX if AX is a number.
// CX is STORING or TESTING.
HANDLER(binaryHandler<>)
	CMPL CX, $TESTING
	JNE  either
	IF_COMPAT(exit) // see comparisonHandler

either:
	MOVQ AX, X3
	MOVQ DX, X4
	MOVQ CX, X5
	CMPQ AX, rBIAS
	CMOVQCC DX, AX
	IF_NOT_TABLE(AX, exit)
	FIND_HANDLER(exit)
	MOVQ X5, CX
	MOVL $3, DX
	JMP  callHandler<>(SB)
	EXIT

// indexHandler calls the __index in AX for the table in X3 and the key in CX.
HANDLER(indexHandler<>)
	MOVQ CX, X4
	MOVL $STORING, CX
	MOVL $3, DX
	JMP  callHandler<>(SB)

// newIndexHandler calls the __newindex of the table in AX for the key in CX and the value in DX.
HANDLER(newIndexHandler<>)
	MOVQ AX, X3
	MOVQ CX, X4
	MOVQ DX, X5
	MOVL $const_EventNewIndex, BX
	FIND_HANDLER(exit)
	MOVL $ADVANCING, CX
	MOVL $4, DX
	JMP  callHandler<>(SB)
	EXIT

// callTable goes on with a call, but not a tail call, of the value in AX, which is no function.
HANDLER(callTable<>)
	IF_NOT_TABLE(AX, exit)
	MOVBLZX 7(rPC), BX
	SUBL    $const_opTailCall, BX
	CMPL    BX, $(const_opTailCallOpen-const_opTailCall)
	JLS     exit
	MOVQ    SI, X3
	MOVQ    DX, X4
	MOVL    $const_EventCall, BX
	FIND_HANDLER(exit)
	IF_NOT_TAG(AX, const_tagClosure, exit)
	MOVQ    X3, SI
	MOVQ    X4, DX
	MOVQ    AX, X0
	CODE_IF_ANY_CALL_FITS
	CMPQ    rFRAME, State_coreFrameLimit(rS)
	JCC     exit
	SHIFT_UP(-8)
	MOVQ    X0, -8(SI)
	INCL    DX
	PUSH_FRAME
	JMP     startClosure<>(SB)
	EXIT
