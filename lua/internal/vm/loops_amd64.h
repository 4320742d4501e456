// Numeric and generic loops. SI points to a loop's first register.

#define LOOP_REGISTERS \
	MOVBLZX OPERAND_A, SI; \
	LEAQ    (rBASE)(SI*8), SI

// NUMERIC_LOOP loads the value, the limit and the step. Encoded integers compare as signed words.
#define NUMERIC_LOOP(notSmall) \
	LOOP_REGISTERS; \
	MOVQ (SI), AX; \
	MOVQ 8(SI), BX; \
	MOVQ 16(SI), DX; \
	MOVQ AX, CX; \
	ANDQ DX, CX; \
	ANDQ BX, CX; \
	IF_NOT_INT(CX, notSmall)

HANDLER(forPrep<>)
	NUMERIC_LOOP(exit)
	MOVQ AX, 24(SI)
	ADDQ rBIAS, DX
	JEQ  exit
	JMI  down
	CMPQ AX, BX
	JGT  skip
	NEXT(8)

down:
	CMPQ AX, BX
	JLT  skip
	NEXT(8)

skip:
	TAKE_JUMP
	EXIT

#define NEXT_TURN \
	MOVQ AX, (SI); \
	MOVQ AX, 24(SI); \
	TAKE_JUMP

HANDLER(forLoop<>)
	NUMERIC_LOOP(notSmall)
	ADDQ rBIAS, DX
	JMI  down
	ADDQ DX, AX
	CMPQ AX, BX
	JGT  done

turn:
	NEXT_TURN

done:
	NEXT(8)

down:
	ADDQ DX, AX
	CMPQ AX, BX
	JLT  done
	NEXT_TURN

notSmall:
	IF_NOT_INT(AX, floats)
	IF_NOT_INT(DX, exit)
	IF_NOT_TAG(BX, const_tagBox, exit) // a boxed limit of the step's sign is beyond every small integer
	ADDQ rBIAS, DX
	ADDQ DX, AX
	XORQ const_boxValue(rMEM)(BX*1), DX
	JMI  exit
	IF_NOT_INT(AX, exit)
	JMP  turn

floats:
	CMPQ    BX, rINT
	JCC     exit
	CMPQ    DX, rINT
	JCC     exit
	SUBQ    rBIAS, AX
	JCS     exit
	SUBQ    rBIAS, BX
	JCS     exit
	SUBQ    rBIAS, DX
	JCS     exit
	JLE     exit
	MOVQ    AX, X0
	MOVQ    BX, X1
	MOVQ    DX, X2
	ADDSD   X2, X0
	UCOMISD X0, X1
	JCS     done
	MOVQ    X0, AX
	ADDQ    rBIAS, AX
	JMP     turn
	EXIT

HANDLER(iterPrep<>)
	LOOP_REGISTERS
	CMPQ 24(SI), $0
	JNE  exit
	MOVQ (SI), AX
	IF_NOT_TAG(AX, const_tagNative, start)
	CMPB const_nativeKind(rMEM)(AX*1), $const_IntrinsicNext
	JNE  notNext
	CMPQ 16(SI), $0
	JNE  start
	SUBQ rBIAS, 24(SI)

start:
	TAKE_JUMP

notNext:
	CMPB const_nativeKind(rMEM)(AX*1), $const_IntrinsicIpairsStep
	JNE  start
	MOVQ $const_overList, 24(SI)
	TAKE_JUMP
	EXIT

// YIELD_ENTRY gives the loop the key in CX and the value in DX, and does the IterLoop that follows.
#define YIELD_ENTRY \
	MOVQ CX, 16(SI); \
	MOVQ CX, 32(SI); \
	MOVQ DX, 40(SI); \
	ADDQ $8, rPC; \
	TAKE_JUMP

// YIELD_AT_CURSOR is YIELD_ENTRY that also saves the cursor in BX.
#define YIELD_AT_CURSOR \
	SUBQ rBIAS, BX; \
	MOVQ BX, 24(SI); \
	YIELD_ENTRY

HANDLER(iterCall<>)
	LOOP_REGISTERS
	MOVQ 24(SI), BX
	MOVQ 8(SI), AX
	IF_NOT_INT(BX, notCursor)
	IF_NOT_TABLE(AX, exit)
	CMPB OPERAND_C, $3
	JHI  exit
	ADDQ rBIAS, BX
	JMI  exit
	MOVQ const_tableArray(rMEM)(AX*1), CX
	ADDQ rMEM, CX

inList:
	MOVL  const_headerLength(CX), DX
	SUBQ  BX, DX
	JLE   afterList
	MOVQ  const_slotsData(CX)(BX*8), DX
	INCQ  BX
	DECQ  rFUEL
	TESTQ DX, DX
	JEQ   inList
	MOVQ  BX, CX
	SUBQ  rBIAS, CX
	YIELD_AT_CURSOR

afterList:
	MOVQ DX, CX
	NEGQ CX                                // the position among the other keys
	MOVQ const_tableShape(rMEM)(AX*1), DX
	MOVQ const_tableFields(rMEM)(AX*1), AX
	ADDQ rMEM, AX
	CMPQ DX, $const_dictionary
	JEQ  dictionary
	ADDQ $const_firstField, CX

inFields:
	CMPQ CX, const_shapeLast(rMEM)(DX*1)
	JHI  done
	INCQ BX
	INCQ CX
	DECQ rFUEL
	CMPQ -8(AX)(CX*8), $0
	JEQ  inFields
	MOVQ const_shapeKeys(rMEM)(DX*1), DX
	ADDQ rMEM, DX
	MOVQ -8(AX)(CX*8), AX
	MOVQ (const_listData-8-const_slotsData)(DX)(CX*8), CX
	MOVQ AX, DX
	YIELD_AT_CURSOR

dictionary:
	TESTQ CX, CX
	JNE   inDictionary
	CMPQ  const_hashUsed(AX), $0
	JEQ   done
	CMPQ  (const_hashData+8)(AX), $0
	JEQ   exit                       // step skips removed keys at the start for good

inDictionary:
	CMPQ CX, const_hashUsed(AX)
	JCC  done
	LEAQ (CX)(CX*1), DX
	INCQ BX
	INCQ CX
	DECQ rFUEL
	CMPQ (const_hashData+8)(AX)(DX*8), $0
	JEQ  inDictionary
	MOVQ const_hashData(AX)(DX*8), CX
	MOVQ (const_hashData+8)(AX)(DX*8), DX
	YIELD_AT_CURSOR

done:
	NEXT(16)

notCursor:
	CMPQ  BX, $const_overList
	JNE   general
	IF_NOT_TABLE(AX, general)
	CMPB  OPERAND_C, $3
	JHI   general
	MOVQ  16(SI), CX
	LEAQ  (CX)(rBIAS*1), BX
	MOVQ  const_tableArray(rMEM)(AX*1), DX
	ADDQ  rMEM, DX
	INCQ  CX
	CMPL  BX, const_headerLength(DX)
	JCC   pastList
	CMPQ  BX, $0x7FFFFFFF
	JHI   general
	MOVQ  const_slotsData(DX)(BX*8), DX
	TESTQ DX, DX
	JEQ   endOfList
	YIELD_ENTRY

pastList:
	CMPQ BX, $0x7FFFFFFF
	JHI  general
	CMPQ const_tableShape(rMEM)(AX*1), $const_dictionary
	JEQ  general

endOfList:
	IF_MAY_HAVE(AX, const_EventIndex, DX, general, plain)
	NEXT(16)

general:
	MOVQ (SI), AX
	MOVQ 8(SI), BX
	MOVQ 16(SI), CX
	MOVQ AX, 32(SI)
	MOVQ BX, 40(SI)
	MOVQ CX, 48(SI)
	JMP  call<>(SB)
	EXIT

HANDLER(iterLoop<>)
	LOOP_REGISTERS
	MOVQ  32(SI), AX
	TESTQ AX, AX
	JEQ   done
	MOVQ  AX, 16(SI)
	TAKE_JUMP

done:
	NEXT(8)
	EXIT
