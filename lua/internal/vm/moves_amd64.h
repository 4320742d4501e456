// Registers, cells and upvalues.

HANDLER(move<>)
	LOAD(OPERAND_B, AX)
	RESULT(AX, 8)

HANDLER(loadK<>)
	MOVQ CONSTANT, AX
	RESULT(AX, 16)

HANDLER(loadNil<>)
	MOVBLZX OPERAND_A, CX
	MOVBLZX OPERAND_B, DX
	LEAQ    (rBASE)(CX*8), SI
	TESTL   DX, DX
	JEQ     done

again:
	MOVQ $0, -8(SI)(DX*8)
	DECL DX
	JNE  again

done:
	NEXT(8)

HANDLER(newCell<>)
	MOVL $16, DX
	ALLOCATE(AX, DX, SI)
	MOVQ (State_headers+headers_cell)(rS), DX
	MOVQ DX, (rMEM)(AX*1)
	LOAD(OPERAND_B, DX)
	MOVQ DX, const_cellValue(rMEM)(AX*1)
	RESULT(AX, 8)
	EXIT

HANDLER(getCell<>)
	LOAD(OPERAND_B, AX)
	IF_NOT_TAG(AX, const_tagCell, exit)
	MOVQ const_cellValue(rMEM)(AX*1), AX
	RESULT(AX, 8)
	EXIT

HANDLER(setCell<>)
	LOAD(OPERAND_A, SI)
	IF_NOT_TAG(SI, const_tagCell, exit)
	ADDQ $const_cellValue, SI
	LOAD(OPERAND_B, DX)
	STORE_AND_NEXT(DX, SI, 8)
	EXIT

// UPVALUE_CELL overwrites CX.
#define UPVALUE_CELL(operand, r) \
	MOVBLZX operand, CX; \
	MOVQ    -8(rBASE), r; \
	ADDQ    rMEM, r; \
	MOVQ    const_closureCells(r)(CX*8), r

#define UPVALUE(operand, r) \
	UPVALUE_CELL(operand, r); \
	MOVQ const_cellValue(rMEM)(r*1), r

HANDLER(getUp<>)
	UPVALUE(OPERAND_B, AX)
	RESULT(AX, 8)

HANDLER(setUp<>)
	UPVALUE_CELL(OPERAND_A, SI)
	ADDQ $const_cellValue, SI
	LOAD(OPERAND_B, DX)
	STORE_AND_NEXT(DX, SI, 8)

// The closure is built in the zone's free space, which is only taken once every cell has proved good.
HANDLER(closure<>)
	MOVBLZX OPERAND_C, BX
	MOVQ    State_here(rS), SI
	MOVQ    (SI), AX
	LEAQ    const_closureCells(AX)(BX*8), DX
	CMPQ    DX, 8(SI)
	JHI     exit
	ADDQ    rMEM, AX
	TESTL   BX, BX
	JEQ     take

capture:
	MOVBLZX 8(rPC)(BX*8), CX
	TESTB   $(const_capturedRegister>>8), 9(rPC)(BX*8)
	JEQ     inherit
	MOVQ    (rBASE)(CX*8), CX
	IF_NOT_TAG(CX, const_tagCell, undo)
	JMP     captured

inherit:
	MOVQ -8(rBASE), SI
	ADDQ rMEM, SI
	MOVQ const_closureCells(SI)(CX*8), CX

captured:
	MOVQ CX, (const_closureCells-8)(AX)(BX*8)
	DECL BX
	JNE  capture

take:
	MOVQ    State_here(rS), SI
	MOVQ    DX, (SI)
	MOVQ    CONSTANT, DX
	MOVQ    DX, const_closureCode(AX)
	SUBQ    rMEM, AX
	MOVBLZX OPERAND_C, BX
	HEADER(AX, headers_closure, BX, DX)
	MOVBLZX OPERAND_A, CX
	MOVQ    AX, (rBASE)(CX*8)
	LEAQ    16(rPC)(BX*8), rPC
	DISPATCH

undo:
	MOVBLZX OPERAND_C, BX

clear:
	MOVQ $0, (const_closureCells-8)(AX)(BX*8)
	DECL BX
	JNE  clear
	EXIT
