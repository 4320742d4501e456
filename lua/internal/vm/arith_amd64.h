// Arithmetic and comparisons. The macro named by operands leaves the two in AX and DX. In compat mode,
// arithmetic on a wide integer or with a wide result is step's.

#define REGISTERS LOAD(OPERAND_B, AX); LOAD(OPERAND_C, DX)
#define REGISTER_CONSTANT LOAD(OPERAND_B, AX); MOVQ CONSTANT, DX
#define CONSTANT_REGISTER MOVQ CONSTANT, AX; LOAD(OPERAND_B, DX)

#define IF_NOT_INTS(label) \
	MOVQ AX, SI; \
	ANDQ DX, SI; \
	IF_NOT_INT(SI, label)

// FLOATS puts two numbers that are not boxed in X0 and X1. It overwrites them, and needs
// FLOAT_CONVERSIONS out of line.
#define FLOATS(other) \
	CMPQ AX, rINT; \
	JCC  convertFirst; \
	SUBQ rBIAS, AX; \
	JCS  other; \
	MOVQ AX, X0; \
firstConverted: \
	CMPQ DX, rINT; \
	JCC  convertSecond; \
	SUBQ rBIAS, DX; \
	JCS  other; \
	MOVQ DX, X1; \
secondConverted:

#define CONVERT(r, x) \
	ADDQ     rBIAS, r; \
	XORPS    x, x; \
	CVTSQ2SD r, x

#define FLOAT_CONVERSIONS \
convertFirst: \
	CONVERT(AX, X0); \
	JMP firstConverted; \
convertSecond: \
	CONVERT(DX, X1); \
	JMP secondConverted

#define FLOAT_RESULT(size) \
	MOVQ X0, AX; \
	ADDQ rBIAS, AX; \
	RESULT(AX, size)

// INTEGERS decodes two integers, small or boxed. It needs UNBOXING out of line.
#define INTEGERS \
	IF_NOT_INT(AX, unboxFirst); \
	ADDQ rBIAS, AX; \
firstUnboxed: \
	IF_NOT_INT(DX, unboxSecond); \
	ADDQ rBIAS, DX; \
secondUnboxed:

#define UNBOXING(other) \
unboxFirst: \
	IF_NOT_TAG(AX, const_tagBox, other); \
	MOVQ const_boxValue(rMEM)(AX*1), AX; \
	JMP  firstUnboxed; \
unboxSecond: \
	IF_NOT_TAG(DX, const_tagBox, other); \
	MOVQ const_boxValue(rMEM)(DX*1), DX; \
	JMP  secondUnboxed

// INTEGER_RESULT stores the integer in AX, in a box if it must.
#define INTEGER_RESULT(size) \
	MOVQ AX, DX; \
	SUBQ rBIAS, DX; \
	IF_NOT_INT(DX, box); \
	RESULT(DX, size); \
box: \
	MOVL $16, DX; \
	ALLOCATE(BX, DX, SI); \
	MOVQ (State_headers+headers_box)(rS), DX; \
	MOVQ DX, (rMEM)(BX*1); \
	MOVQ AX, const_boxValue(rMEM)(BX*1); \
	RESULT(BX, size)

// Each of these leaves an encoded result in AX, which is good if it is still an integer.
#define ADD_SMALL ADDQ DX, AX; ADDQ rBIAS, AX
#define SUB_SMALL SUBQ DX, AX; SUBQ rBIAS, AX
#define MUL_SMALL ADDQ rBIAS, AX; ADDQ rBIAS, DX; IMULQ DX, AX; JOS wide; SUBQ rBIAS, AX

// OR_HANDLER ends a handler with the label that tries a metamethod.
#define OR_HANDLER(operands, event, then) \
handler: \
	operands; \
	MOVL $event, BX; \
	MOVL $then, CX; \
	JMP  binaryHandler<>(SB)

// AS_WRITTEN is REGISTER_CONSTANT, or the reverse if the constant was on the left.
#define AS_WRITTEN \
	REGISTER_CONSTANT; \
	CMPB    OPERAND_C, $0; \
	CMOVQNE AX, DX; \
	CMOVQNE CONSTANT, AX

#define ARITHMETIC(name, operands, size, small, integer, float, event, handlerOperands) \
HANDLER(name); \
	operands; \
	IF_NOT_INTS(notSmall); \
	small; \
	IF_NOT_INT(AX, wide); \
	RESULT(AX, size); \
notSmall: \
	FLOATS(wide); \
	float X1, X0; \
	FLOAT_RESULT(size); \
	FLOAT_CONVERSIONS; \
wide: \
	operands; \
	INTEGERS; \
	IF_COMPAT(exit); \
	integer DX, AX; \
	INTEGER_RESULT(size); \
	UNBOXING(handler); \
	OR_HANDLER(handlerOperands, event, STORING); \
	EXIT

ARITHMETIC(add<>, REGISTERS, 8, ADD_SMALL, ADDQ, ADDSD, const_EventAdd, REGISTERS)
ARITHMETIC(addK<>, REGISTER_CONSTANT, 16, ADD_SMALL, ADDQ, ADDSD, const_EventAdd, AS_WRITTEN)
ARITHMETIC(sub<>, REGISTERS, 8, SUB_SMALL, SUBQ, SUBSD, const_EventSub, REGISTERS)
ARITHMETIC(subK<>, REGISTER_CONSTANT, 16, SUB_SMALL, SUBQ, SUBSD, const_EventSub, AS_WRITTEN)
ARITHMETIC(kSub<>, CONSTANT_REGISTER, 16, SUB_SMALL, SUBQ, SUBSD, const_EventSub, CONSTANT_REGISTER)
ARITHMETIC(mul<>, REGISTERS, 8, MUL_SMALL, IMULQ, MULSD, const_EventMul, REGISTERS)
ARITHMETIC(mulK<>, REGISTER_CONSTANT, 16, MUL_SMALL, IMULQ, MULSD, const_EventMul, AS_WRITTEN)

#define DIVISION(name, operands, size) \
HANDLER(name); \
	operands; \
	FLOATS(handler); \
	DIVSD X1, X0; \
	FLOAT_RESULT(size); \
	FLOAT_CONVERSIONS; \
	OR_HANDLER(operands, const_EventDiv, STORING)

DIVISION(div<>, REGISTERS, 8)
DIVISION(divK<>, REGISTER_CONSTANT, 16)
DIVISION(kDiv<>, CONSTANT_REGISTER, 16)

// Only a square is done here.
HANDLER(powK<>)
	REGISTER_CONSTANT
	FLOATS(exit)
	MOVQ  X1, DX
	MOVQ  $0x4000000000000000, SI // 2.0
	CMPQ  DX, SI
	JNE   exit
	MULSD X0, X0
	FLOAT_RESULT(16)
	FLOAT_CONVERSIONS
	EXIT

#define INTEGRAL(name, operands, size, operation) \
HANDLER(name); \
	operands; \
	INTEGERS; \
	operation; \
	INTEGER_RESULT(size); \
	UNBOXING(exit); \
	EXIT

// DIVIDE leaves the quotient in AX, the remainder in DX, and in SI all ones if that is negative.
// The divisor, left in BX, must be positive.
#define DIVIDE \
	MOVQ  DX, BX; \
	TESTQ BX, BX; \
	JLE   exit; \
	CQO; \
	IDIVQ BX; \
	MOVQ  DX, SI; \
	SARQ  $63, SI

#define SHIFT(instruction) \
	CMPQ DX, $64; \
	JCC  exit; \
	MOVL DX, CX; \
	instruction CX, AX

#define MODULO DIVIDE; ANDQ BX, SI; LEAQ (DX)(SI*1), AX
#define FLOOR_DIVIDE DIVIDE; ADDQ SI, AX
#define BIT_AND ANDQ DX, AX
#define BIT_OR ORQ DX, AX
#define BIT_XOR XORQ DX, AX
#define SHIFT_LEFT SHIFT(SHLQ)
#define SHIFT_RIGHT SHIFT(SHRQ)
#define BIT_NOT NOTQ AX
#define REGISTER_TWICE LOAD(OPERAND_B, AX); MOVQ AX, DX

// TRUNCATE leaves in r and x the whole part of the float in from, whose sign bit must be clear.
#define TRUNCATE(from, r, x) \
	CVTTSD2SQ from, r; \
	MOVQ      from, SI; \
	ORQ       r, SI; \
	JMI       exit; \
	XORPS     x, x; \
	CVTSQ2SD  r, x

// For a whole divisor the remainder is that of the whole part plus the fraction, exactly.
#define FLOAT_MODULO \
	TRUNCATE(X1, DX, X2); \
	UCOMISD  X1, X2; \
	JNE      exit; \
	TRUNCATE(X0, AX, X2); \
	SUBSD    X2, X0; \
	DIVIDE; \
	CVTSQ2SD DX, X2; \
	ADDSD    X2, X0

#define FLOAT_FLOOR_DIVIDE DIVSD X1, X0; TRUNCATE(X0, AX, X2); MOVAPS X2, X0

#define FLOORED(name, operands, size, integer, float) \
HANDLER(name); \
	operands; \
	IF_NOT_INTS(notSmall); \
	ADDQ rBIAS, AX; \
	ADDQ rBIAS, DX; \
decoded: \
	integer; \
	INTEGER_RESULT(size); \
notSmall: \
	IF_COMPAT(floats); \
	INTEGERS; \
	JMP decoded; \
	UNBOXING(floats); \
floats: \
	operands; \
	FLOATS(exit); \
	float; \
	FLOAT_RESULT(size); \
	FLOAT_CONVERSIONS; \
	EXIT

FLOORED(mod<>, REGISTERS, 8, MODULO, FLOAT_MODULO)
FLOORED(modK<>, REGISTER_CONSTANT, 16, MODULO, FLOAT_MODULO)
FLOORED(kMod<>, CONSTANT_REGISTER, 16, MODULO, FLOAT_MODULO)
FLOORED(iDiv<>, REGISTERS, 8, FLOOR_DIVIDE, FLOAT_FLOOR_DIVIDE)
FLOORED(iDivK<>, REGISTER_CONSTANT, 16, FLOOR_DIVIDE, FLOAT_FLOOR_DIVIDE)
FLOORED(kIDiv<>, CONSTANT_REGISTER, 16, FLOOR_DIVIDE, FLOAT_FLOOR_DIVIDE)

INTEGRAL(bAnd<>, REGISTERS, 8, BIT_AND)
INTEGRAL(bAndK<>, REGISTER_CONSTANT, 16, BIT_AND)
INTEGRAL(bOr<>, REGISTERS, 8, BIT_OR)
INTEGRAL(bOrK<>, REGISTER_CONSTANT, 16, BIT_OR)
INTEGRAL(bXor<>, REGISTERS, 8, BIT_XOR)
INTEGRAL(bXorK<>, REGISTER_CONSTANT, 16, BIT_XOR)
INTEGRAL(shl<>, REGISTERS, 8, SHIFT_LEFT)
INTEGRAL(shlK<>, REGISTER_CONSTANT, 16, SHIFT_LEFT)
INTEGRAL(kShl<>, CONSTANT_REGISTER, 16, SHIFT_LEFT)
INTEGRAL(shr<>, REGISTERS, 8, SHIFT_RIGHT)
INTEGRAL(shrK<>, REGISTER_CONSTANT, 16, SHIFT_RIGHT)
INTEGRAL(kShr<>, CONSTANT_REGISTER, 16, SHIFT_RIGHT)
INTEGRAL(bNot<>, REGISTER_TWICE, 8, BIT_NOT)

HANDLER(unm<>)
	LOAD(OPERAND_B, AX)
	IF_NOT_INT(AX, float)
	ADDQ rBIAS, AX
	NEGQ AX
	INTEGER_RESULT(8)

float:
	SUBQ rBIAS, AX
	JCS  exit
	BTCQ $63, AX
	ADDQ rBIAS, AX
	RESULT(AX, 8)
	EXIT

HANDLER(not<>)
	LOAD(OPERAND_B, AX)
	MOVL    $const_False, DX
	MOVL    $const_True, SI
	CMPQ    AX, DX
	CMOVQLS SI, DX
	RESULT(DX, 8)

HANDLER(jump<>)
	TAKE_JUMP
	EXIT

// BRANCH ends a test, whose labels taken and notTaken come here.
#define BRANCH(size) \
notTaken: \
	NEXT(size); \
taken: \
	TAKE_JUMP; \
	EXIT

#define TEST(name, other, condition, size) \
HANDLER(name); \
	LOAD(OPERAND_A, AX); \
	CMPQ AX, other; \
	condition taken; \
	NEXT(size); \
taken: \
	TAKE_JUMP; \
	EXIT

TEST(ifTrue<>, $const_False, JHI, 8)
TEST(ifFalse<>, $const_False, JLS, 8)
TEST(ifSame<>, CONSTANT, JEQ, 16)
TEST(ifNotSame<>, CONSTANT, JNE, 16)

#define PAIR LOAD(OPERAND_A, AX); LOAD(OPERAND_B, DX)
#define PAIR_CONSTANT LOAD(OPERAND_A, AX); MOVQ CONSTANT, DX
#define CONSTANT_PAIR MOVQ CONSTANT, AX; LOAD(OPERAND_A, DX)

// compareStrings leaves in BX a number with the sign of the string AX less the string DX, if their
// first bytes decide that. Otherwise it clears SI.
HANDLER(compareStrings<>)
	IF_NOT_STRING(AX, BX, undecided)
	IF_NOT_STRING(DX, BX, undecided)
	ADDQ rMEM, AX
	ADDQ rMEM, DX
	XORL SI, SI

again:
	CMPL    SI, const_headerLength(AX)
	JEQ     byLength
	CMPL    SI, const_headerLength(DX)
	JEQ     byLength
	MOVBLZX const_stringData(AX)(SI*1), BX
	MOVBLZX const_stringData(DX)(SI*1), CX
	INCL    SI
	SUBQ    CX, BX
	JNE     decided
	CMPL    SI, $const_maxShort
	JCS     again

undecided:
	XORL SI, SI
	RET

byLength:
	MOVL const_headerLength(AX), BX
	MOVL const_headerLength(DX), CX
	SUBQ CX, BX
	INCL SI

decided:
	RET

// The floats are compared the other way round, so that a NaN makes "above" false.
#define ORDER(name, operands, size, integers, floats, event) \
HANDLER(name); \
	operands; \
	IF_NOT_INTS(notSmall); \
	CMPQ AX, DX; \
	integers taken; \
	NEXT(size); \
taken: \
	TAKE_JUMP; \
notSmall: \
	FLOATS(strings); \
	UCOMISD X0, X1; \
	floats takenByFloats; \
	NEXT(size); \
takenByFloats: \
	TAKE_JUMP; \
	FLOAT_CONVERSIONS; \
strings: \
	operands; \
	CALL  compareStrings<>(SB); \
	TESTL SI, SI; \
	JEQ   handler; \
	CMPQ  BX, $0; \
	integers taken; \
	NEXT(size); \
	OR_HANDLER(operands, event, TESTING); \
	EXIT

ORDER(ifLt<>, PAIR, 8, JLT, JHI, const_EventLt)
ORDER(ifNotLt<>, PAIR, 8, JGE, JLS, const_EventLt)
ORDER(ifLe<>, PAIR, 8, JLE, JCC, const_EventLe)
ORDER(ifNotLe<>, PAIR, 8, JGT, JCS, const_EventLe)
ORDER(ifLtK<>, PAIR_CONSTANT, 16, JLT, JHI, const_EventLt)
ORDER(ifNotLtK<>, PAIR_CONSTANT, 16, JGE, JLS, const_EventLt)
ORDER(ifLeK<>, PAIR_CONSTANT, 16, JLE, JCC, const_EventLe)
ORDER(ifNotLeK<>, PAIR_CONSTANT, 16, JGT, JCS, const_EventLe)
ORDER(ifGtK<>, CONSTANT_PAIR, 16, JLT, JHI, const_EventLt)
ORDER(ifNotGtK<>, CONSTANT_PAIR, 16, JGE, JLS, const_EventLt)
ORDER(ifGeK<>, CONSTANT_PAIR, 16, JLE, JCC, const_EventLe)
ORDER(ifNotGeK<>, CONSTANT_PAIR, 16, JGT, JCS, const_EventLe)

// Two objects that are not the same can be equal only if both have one of these tags.
#define COMPARED_TAGS ((1<<const_tagBox)|(1<<const_tagLongString)|(1<<const_tagUserdata)|(1<<const_tagFrozenTable)|(1<<const_tagTable))

#define EQUALITY(name, operands, size, equal, unequal) \
HANDLER(name); \
	operands; \
	IF_NOT_INTS(notSmall); \
	CMPQ AX, DX; \
	JEQ  equal; \
	JMP  unequal; \
notSmall: \
	CMPQ AX, rBIAS; \
	JCC  number; \
	CMPQ AX, DX; \
	JEQ  equal; \
	IF_NOT_OBJECT(AX, unequal); \
	MOVBLZX TAG(AX), BX; \
	MOVL $COMPARED_TAGS, SI; \
	BTL  BX, SI; \
	JCC  unequal; \
	CMPL BX, $const_tagFrozenTable; \
	JCS  exit; \
	IF_NOT_TABLE(DX, unequal); \
	IF_MAY_HAVE(AX, const_EventEq, BX, handler, firstPlain); \
	IF_MAY_HAVE(DX, const_EventEq, BX, exit, secondPlain); \
	JMP  unequal; \
number: \
	CMPQ DX, rBIAS; \
	JCC  numbers; \
	IF_NOT_TAG(DX, const_tagBox, unequal); \
	JMP  exit; \
numbers: \
	FLOATS(exit); \
	UCOMISD X0, X1; \
	JNE  unequal; \
	JPS  unequal; \
	JMP  equal; \
	FLOAT_CONVERSIONS; \
	OR_HANDLER(operands, const_EventEq, TESTING); \
	BRANCH(size)

EQUALITY(ifEq<>, PAIR, 8, taken, notTaken)
EQUALITY(ifNotEq<>, PAIR, 8, notTaken, taken)
EQUALITY(ifEqK<>, PAIR_CONSTANT, 16, taken, notTaken)
EQUALITY(ifNotEqK<>, PAIR_CONSTANT, 16, notTaken, taken)
