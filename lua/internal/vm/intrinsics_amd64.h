// The simple cases of standard functions. Each starts with the function in AX, a pointer to the
// arguments in SI, and one more than their number in DX. It keeps SI and DX until it is sure.

// OTHERWISE ends an intrinsic with the label that calls the real function.
#define OTHERWISE \
native: \
	JMP enterNative<>(SB)

#define ARGUMENTS(n) \
	CMPL DX, $(n+1); \
	JNE  native

// GIVE completes the call with the result in r, which is not BX or DX.
#define GIVE(r) \
	MOVQ    r, -8(SI); \
	MOVBLZX OPERAND_C, BX; \
	DECL    BX; \
	CMPL    BX, $1; \
	JHI     adjust; \
	NEXT(8)

#define GIVE_END \
adjust: \
	MOVL $1, DX; \
	JMP  gave<>(SB); \
	OTHERWISE

// gave completes a call whose DX results start in the function's slot, below SI.
HANDLER(gave<>)
	MOVBLZX OPERAND_C, BX
	TESTL   BX, BX
	JNE     pad
	LEAQ    -8(SI)(DX*8), BX
	SET_TOP(BX)
	NEXT(8)

pad:
	INCL DX
	CMPL DX, BX
	JCC  done
	MOVQ $0, -16(SI)(DX*8)
	JMP  pad

done:
	NEXT(8)

HANDLER(intrinsicType<>)
	ARGUMENTS(1)
	MOVQ    (SI), AX
	MOVL    $const_TypeNumber, BX
	CMPQ    AX, rBIAS
	JCC     named
	IF_NOT_OBJECT(AX, native)
	MOVQ    State_typeOfTag(rS), CX
	MOVBLZX TAG(AX), BX
	MOVBLZX (CX)(BX*1), BX
	CMPQ    AX, $const_True
	JHI     named
	XORL    BX, BX
	TESTQ   AX, AX
	SETNE   BX

named:
	MOVQ State_specials(rS), AX
	MOVQ (const_specialTypeNames*8)(AX)(BX*8), AX
	GIVE(AX)
	GIVE_END

HANDLER(intrinsicAssert<>)
	CMPL DX, $1
	JEQ  native
	CMPQ (SI), $const_False
	JLS  native
	DECL DX
	XORL BX, BX

shift:
	MOVQ (SI)(BX*8), AX
	MOVQ AX, -8(SI)(BX*8)
	INCL BX
	CMPL BX, DX
	JCS  shift
	JMP  gave<>(SB)
	OTHERWISE

// IF_TOO_NESTED overwrites BX.
#define IF_TOO_NESTED(label) \
	MOVQ State_goDepth(rS), BX; \
	ADDQ State_outerCalls(rS), BX; \
	ADDQ State_pcalls(rS), BX; \
	CMPQ BX, $const_maxNesting; \
	JCC  label

// PROTECT_CHECKS makes sure that the closure in the first argument can be called under a pcall,
// and points AX at its code.
#define PROTECT_CHECKS(arguments) \
	CMPL DX, $arguments; \
	JLS  native; \
	MOVQ (SI), AX; \
	IF_NOT_TAG(AX, const_tagClosure, native); \
	IF_TOO_NESTED(native); \
	LEAQ const_frameSize(rFRAME), BX; \
	CMPQ BX, State_coreFrameLimit(rS); \
	JCC  exit; \
	CODE_IF_ANY_CALL_FITS; \
	LEAQ (const_NativeSlots*8)(SI), BX; \
	CMPQ BX, State_coreLimit(rS); \
	JHI  exit

HANDLER(intrinsicPcall<>)
	PROTECT_CHECKS(1)
	DECL DX
	SHIFT_UP(0)
	MOVQ $0, (SI)
	JMP  protect<>(SB)
	OTHERWISE
	EXIT

HANDLER(intrinsicXpcall<>)
	PROTECT_CHECKS(2)
	MOVQ 8(SI), CX
	IF_NOT_OBJECT(CX, native)
	MOVBLZX TAG(CX), BX
	SUBL $const_tagClosure, BX
	CMPL BX, $(const_tagNative-const_tagClosure)
	JHI  native
	MOVQ (SI), BX
	MOVQ CX, (SI)
	MOVQ BX, 8(SI)
	SUBL $2, DX
	JMP  protect<>(SB)
	OTHERWISE
	EXIT

// protect is ProtectThen: it pushes the pcall's frame and then its callee's.
HANDLER(protect<>)
	PUSH_FRAME
	MOVB $const_isProtected, frame_flags(rFRAME)
	INCQ State_pcalls(rS)
	PUSH_RECORD
	MOVL $16, frame_delta(rFRAME)
	MOVL $(const_thenNative<<16), frame_want(rFRAME)
	ADDQ $16, SI
	MOVQ SI, rBASE
	JMP  startClosure<>(SB)

HANDLER(intrinsicRawGet<>)
	ARGUMENTS(2)
	MOVQ  (SI), AX
	MOVQ  8(SI), CX
	IF_NOT_TABLE(AX, native)
	MOVQ  SI, X3
	POSITION
	LIST_SLOT(outside)

found:
	MOVQ (rMEM)(SI*1), AX
	MOVQ X3, SI
	GIVE(AX)

outside:
	CALL  find<>(SB)
	TESTQ SI, SI
	JPL   found
	MOVQ  X3, SI
	MOVL  $3, DX
	JMP   native
	GIVE_END

HANDLER(intrinsicSelect<>)
	CMPL DX, $1
	JEQ  native
	MOVQ (SI), AX
	IF_NOT_INT(AX, count)
	ADDQ rBIAS, AX
	JLE  native
	LEAQ -1(DX), BX
	SUBQ AX, BX
	JLE  native
	MOVQ BX, DX
	LEAQ (SI)(AX*8), AX
	LEAQ -8(SI), CX

shift:
	MOVQ (AX), X0
	MOVQ X0, (CX)
	ADDQ $8, AX
	ADDQ $8, CX
	DECQ BX
	JNE  shift
	JMP  gave<>(SB)

count:
	IF_NOT_TAG(AX, const_tagShortString, native)
	CMPL LENGTH(AX), $1
	JNE  native
	CMPB const_stringData(rMEM)(AX*1), $'#'
	JNE  native
	LEAQ -2(DX), AX
	SUBQ rBIAS, AX
	GIVE(AX)
	GIVE_END

// A table without a metatable is not weak, and this metatable makes it neither weak nor finalized.
// One with no fields is left for followMode to mark.
HANDLER(intrinsicSetMetatable<>)
	ARGUMENTS(2)
	MOVQ (SI), AX
	MOVQ 8(SI), CX
	IF_NOT_TAG(AX, const_tagTable, native)
	IF_NOT_TABLE(CX, native)
	MOVQ const_tableShape(rMEM)(CX*1), BX
	MOVL const_shapeLacks(rMEM)(BX*1), BX
	NOTL BX
	TESTL $((1<<const_EventGC)|(1<<const_EventMode)|const_notRootBit), BX
	JNE  native
	CMPQ const_tableMeta(rMEM)(AX*1), $0
	JNE  replace

set:
	LEAQ const_tableMeta(AX), BX
	STORE(CX, BX, stored)
	GIVE(AX)

replace:
	CMPQ const_tableShape(rMEM)(AX*1), $const_dictionary
	JEQ  native
	IF_MAY_HAVE(AX, const_EventMetatable, BX, native, unprotected)
	JMP  set
	GIVE_END

HANDLER(intrinsicGetMetatable<>)
	ARGUMENTS(1)
	MOVQ (SI), AX
	IF_NOT_TABLE(AX, native)
	IF_MAY_HAVE(AX, const_EventMetatable, BX, native, unprotected)
	MOVQ const_tableMeta(rMEM)(AX*1), AX
	GIVE(AX)
	GIVE_END

// ITERATOR gives the function's first upvalue, its argument, and the control value in CX.
#define ITERATOR \
	MOVQ const_nativeUpvalues(rMEM)(AX*1), AX; \
	MOVQ AX, -8(SI); \
	MOVQ CX, 8(SI); \
	MOVL $3, DX; \
	JMP  gave<>(SB)

// A call that wants three results or more has a register for the third.
#define WANTS_ITERATOR \
	ARGUMENTS(1); \
	CMPB OPERAND_C, $4; \
	JCS  native; \
	MOVQ (SI), CX; \
	IF_NOT_TABLE(CX, native)

HANDLER(intrinsicIpairs<>)
	WANTS_ITERATOR
	MOVQ rBIAS, CX
	NEGQ CX
	ITERATOR
	OTHERWISE

HANDLER(intrinsicPairs<>)
	WANTS_ITERATOR
	IF_MAY_HAVE(CX, const_EventPairs, BX, native, plain)
	XORL CX, CX
	ITERATOR
	OTHERWISE

HANDLER(intrinsicAbs<>)
	ARGUMENTS(1)
	MOVQ    (SI), AX
	IF_NOT_INT(AX, float)
	ADDQ    rBIAS, AX
	MOVQ    AX, CX
	NEGQ    CX
	CMOVQPL CX, AX
	SUBQ    rBIAS, AX
	IF_NOT_INT(AX, native)
	GIVE(AX)

float:
	SUBQ rBIAS, AX
	JCS  native
	BTRQ $63, AX
	ADDQ rBIAS, AX
	GIVE(AX)
	GIVE_END

// A float out of range converts to the lowest integer, which is not small.
HANDLER(intrinsicFloor<>)
	ARGUMENTS(1)
	MOVQ      (SI), AX
	CMPQ      AX, rINT
	JCC       whole
	SUBQ      rBIAS, AX
	JCS       native
	MOVQ      AX, X0
	CVTTSD2SQ X0, AX
	XORPS     X1, X1
	CVTSQ2SD  AX, X1
	UCOMISD   X1, X0
	SBBQ      rBIAS, AX
	IF_NOT_INT(AX, native)

whole:
	GIVE(AX)
	GIVE_END

HANDLER(intrinsicSqrt<>)
	ARGUMENTS(1)
	MOVQ (SI), AX
	CMPQ AX, rINT
	JCC  integer
	SUBQ rBIAS, AX
	JCS  native
	MOVQ AX, X0

root:
	SQRTSD X0, X0
	MOVQ   X0, AX
	ADDQ   rBIAS, AX
	GIVE(AX)

integer:
	CONVERT(AX, X0)
	JMP root
	GIVE_END

// EXTREME gives the second of two numbers of one subtype if lesser is less than greater.
#define EXTREME(name, lesser, greater) \
HANDLER(name); \
	ARGUMENTS(2); \
	MOVQ    lesser(SI), BX; \
	MOVQ    greater(SI), CX; \
	MOVQ    (SI), AX; \
	IF_NOT_INT(BX, floats); \
	IF_NOT_INT(CX, native); \
	CMPQ    BX, CX; \
	CMOVQLT 8(SI), AX; \
	GIVE(AX); \
floats: \
	CMPQ    CX, rINT; \
	JCC     native; \
	SUBQ    rBIAS, BX; \
	JCS     native; \
	SUBQ    rBIAS, CX; \
	JCS     native; \
	MOVQ    BX, X0; \
	MOVQ    CX, X1; \
	UCOMISD X0, X1; \
	CMOVQHI 8(SI), AX; \
	GIVE(AX); \
	GIVE_END

EXTREME(intrinsicMin<>, 8, 0)
EXTREME(intrinsicMax<>, 0, 8)

// BYTE_AT loads into CX the byte of the first argument at the position in CX, a value.
#define BYTE_AT \
	MOVQ    (SI), AX; \
	IF_NOT_STRING(AX, BX, native); \
	LEAQ    -1(CX)(rBIAS*1), CX; \
	MOVL    LENGTH(AX), BX; \
	CMPQ    CX, BX; \
	JCC     native; \
	ADDQ    rMEM, AX; \
	MOVBLZX const_stringData(AX)(CX*1), CX

HANDLER(intrinsicByte<>)
	MOVL $1, CX
	SUBQ rBIAS, CX
	CMPL DX, $2
	JEQ  positioned
	JCS  native
	MOVQ 8(SI), CX
	CMPL DX, $3
	JEQ  positioned
	CMPQ CX, 16(SI)
	JNE  native

positioned:
	BYTE_AT
	SUBQ rBIAS, CX
	GIVE(CX)
	GIVE_END

HANDLER(intrinsicSub<>)
	ARGUMENTS(3)
	MOVQ  8(SI), CX
	CMPQ  CX, 16(SI)
	JNE   native
	BYTE_AT
	MOVQ  State_specials(rS), AX
	MOVQ  (const_specialLetters*8)(AX), AX
	ADDQ  rMEM, AX
	MOVQ  const_listData(AX)(CX*8), AX
	TESTQ AX, AX
	JEQ   native
	GIVE(AX)
	GIVE_END

HANDLER(intrinsicLen<>)
	ARGUMENTS(1)
	MOVQ (SI), AX
	IF_NOT_STRING(AX, BX, native)
	MOVL LENGTH(AX), AX
	SUBQ rBIAS, AX
	GIVE(AX)
	GIVE_END

// An append to a list that has room.
HANDLER(intrinsicInsert<>)
	ARGUMENTS(2)
	MOVQ (SI), AX
	IF_NOT_TAG(AX, const_tagTable, native)
	IF_MAY_HAVE(AX, const_EventLen, BX, native, noLen)
	IF_MAY_HAVE(AX, const_EventNewIndex, BX, native, noNewIndex)
	CALL border<>(SB)
	TESTQ BX, BX
	JMI  full
	MOVL LENGTH(CX), DX
	CMPQ BX, DX
	JCC  full
	LEAQ const_slotsData(CX)(BX*8), BX
	MOVQ 8(SI), CX
	STORE(CX, BX, stored)
	XORL DX, DX
	JMP  gave<>(SB)

full:
	MOVL $3, DX
	OTHERWISE
