// Computed keys, constructors and lengths.

// LIST_SLOT leaves in SI the offset of the slot whose position, from 0, is in BX.
#define LIST_SLOT(outside) \
	MOVQ const_tableArray(rMEM)(AX*1), SI; \
	MOVL LENGTH(SI), DX; \
	CMPQ BX, DX; \
	JCC  outside; \
	LEAQ const_slotsData(SI)(BX*8), SI

// find looks outside the list for the key in CX, in the table in AX, and keeps both. It leaves in SI
// the offset of the value; or 0 if there is none, with PROBE's DX and BX and the hash in X2 for a
// dictionary; or -1 if step must look.
HANDLER(find<>)
	MOVQ const_tableShape(rMEM)(AX*1), DX
	CMPQ CX, rINT
	JCC  integer
	IF_NOT_OBJECT(CX, float)
	CMPB TAG(CX), $const_tagShortString
	JNE  object
	CMPQ DX, $const_dictionary
	JNE  shaped
	MOVQ const_stringHash(rMEM)(CX*1), BX

hashed:
	MOVQ BX, X2
	MOVQ const_tableFields(rMEM)(AX*1), DX
	PROBE(absent, probe, probeAgain)
	RET

shaped:
	CACHED_PLACE(unknown)
	TESTL BX, BX
	JEQ   absent
	MOVQ  const_tableFields(rMEM)(AX*1), SI
	LEAQ  (SI)(BX*8), SI
	RET

object:
	CMPB TAG(CX), $const_tagClosure
	JEQ  identified
	CMPB TAG(CX), $const_tagFrozenTable
	JCS  unknown

identified:
	MOVQ  const_tableIdentity(rMEM)(CX*1), BX
	TESTQ BX, BX
	JNE   mix

unknown:
	MOVQ $-1, SI
	RET

	// A handler must get the key as it was, so a float is looked for only in the list.
float:
	MOVQ      CX, BX
	SUBQ      rBIAS, BX
	JCS       unknown
	MOVQ      BX, X0
	CVTTSD2SQ X0, BX
	XORPS     X1, X1
	CVTSQ2SD  BX, X1
	UCOMISD   X0, X1
	JNE       unknown
	DECQ      BX
	LIST_SLOT(unknown)
	RET

integer:
	MOVQ CX, BX

mix:
	CMPQ DX, $const_dictionary
	JNE  absent
	MOVQ AX, SI
	MOVQ BX, AX
	XORQ State_hashSeeds(rS), AX
	MULQ (State_hashSeeds+8)(rS)
	XORQ DX, AX
	MULQ (State_hashSeeds+8)(rS)
	XORQ DX, AX
	MOVQ AX, BX
	MOVQ SI, AX
	JMP  hashed

absent:
	XORL SI, SI
	RET

// POSITION is out of every list's range unless the key in CX is an integer.
#define POSITION LEAQ -1(CX)(rBIAS*1), BX

#define INTEGER_KEY \
	MOVL (rPC), BX; \
	MOVQ BX, CX; \
	SUBQ rBIAS, CX; \
	DECQ BX

#define GET_INDEX \
	IF_NOT_TABLE(AX, exit); \
	LIST_SLOT(outside); \
found: \
	MOVQ  (rMEM)(SI*1), SI; \
	TESTQ SI, SI; \
	JEQ   unset; \
	RESULT(SI, 8); \
outside: \
	CALL  find<>(SB); \
	TESTQ SI, SI; \
	JPL   found; \
	JMP   exit; \
unset: \
	IF_MAY_HAVE(AX, const_EventIndex, DX, inherit, plain); \
	RESULT(SI, 8); \
inherit: \
	JMP inheritIndex<>(SB); \
	EXIT

HANDLER(getIndex<>)
	LOAD(OPERAND_B, AX)
	LOAD(OPERAND_C, CX)
	POSITION
	GET_INDEX

HANDLER(getInt<>)
	LOAD(OPERAND_B, AX)
	INTEGER_KEY
	GET_INDEX

// inheritIndex follows __index tables from the table in AX, which lacks the key in CX.
HANDLER(inheritIndex<>)
	MOVB $const_freeLinks, State_links(rS)

link:
	DECB  State_links(rS)
	JEQ   exit
	MOVQ  AX, X3
	MOVQ  const_tableMeta(rMEM)(AX*1), AX
	MOVQ  const_tableShape(rMEM)(AX*1), DX
	MOVQ  const_shapeIndexAt(rMEM)(DX*1), BX
	TESTL BX, BX
	JEQ   exit
	FIELD(AX)
	IF_NOT_TABLE(AX, handler)
	POSITION
	LIST_SLOT(outside)

found:
	MOVQ  (rMEM)(SI*1), SI
	TESTQ SI, SI
	JNE   done
	IF_MAY_HAVE(AX, const_EventIndex, DX, link, done)
	RESULT(SI, 8)

outside:
	CALL  find<>(SB)
	TESTQ SI, SI
	JPL   found
	JMP   exit

handler:
	JMP indexHandler<>(SB)
	EXIT

// IF_GAP_IS_PLAIN goes to label if fillAfterGap would do nothing, for the slot at SI of the table in AX.
// It overwrites BX and DX, and needs EXIT.
#define IF_GAP_IS_PLAIN(label) \
	MOVQ const_tableArray(rMEM)(AX*1), DX; \
	CMPL LENGTH(DX), $const_smallList; \
	JHI  label; \
	CMPQ DX, AX; \
	JEQ  unhinted; \
	MOVQ const_vectorHint(rMEM)(DX*1), BX; \
	LEAQ const_slotsData(DX)(BX*8), BX; \
	CMPQ SI, BX; \
	JHI  exit; \
unhinted: \
	CMPL LENGTH(DX), $const_defaultSlots; \
	JNE  label; \
	CMPQ const_tableShape(rMEM)(AX*1), $const_dictionary; \
	JEQ  label; \
	CMPQ const_slotsData(rMEM)(DX*1), $0; \
	JEQ  label; \
	MOVQ (const_slotsData+8)(rMEM)(DX*1), BX; \
	ORQ  (const_slotsData+16)(rMEM)(DX*1), BX; \
	ORQ  (const_slotsData+24)(rMEM)(DX*1), BX; \
	JNE  label; \
	IF_COMPAT(label)

// SET_INDEX stores what the macro value loads into DX. A key that is new to a dictionary with room
// is added here, unless the list might want it. Any other new key is step's, but for the first of
// a list that can have the table's own slots. So is any store to __mode.
#define SET_INDEX(value, size) \
	IF_NOT_TAG(AX, const_tagTable, exit); \
	LIST_SLOT(outside); \
	CMPQ (rMEM)(SI*1), $0; \
	JEQ  unsetItem; \
store: \
	value(DX); \
	STORE_AND_NEXT(DX, SI, size); \
unsetItem: \
	CMPQ -8(rMEM)(SI*1), $0; \
	JEQ  afterNil; \
unset: \
	IF_MAY_HAVE(AX, const_EventNewIndex, DX, handler, plain); \
	value(DX); \
	MOVQ DX, (rMEM)(SI*1); \
	SUBQ $const_firstRef, DX; \
	CMPQ DX, State_storeSpan(rS); \
	JCS  young; \
	NEXT(size); \
outside: \
	MOVQ  State_specials(rS), SI; \
	CMPQ  CX, ((const_specialEvents+const_EventMode)*8)(SI); \
	JEQ   exit; \
	CALL  find<>(SB); \
	TESTQ SI, SI; \
	JLT   exit; \
	JEQ   absent; \
	CMPQ  (rMEM)(SI*1), $0; \
	JNE   store; \
	LEAVE_REFILL_TO_STEP; \
	JMP   unset; \
absent: \
	IF_MAY_HAVE(AX, const_EventNewIndex, SI, handler, mayAdd); \
	value(SI); \
	CALL  addKey<>(SB); \
	TESTQ SI, SI; \
	JGT   store; \
	JMP   exit; \
handler: \
	value(DX); \
	JMP newIndexHandler<>(SB); \
afterNil: \
	IF_GAP_IS_PLAIN(unset); \
	EXIT

// addKey makes a slot for the absent key in CX, after find, if the value in SI is not nil. It leaves
// the slot's offset in SI, or 0.
HANDLER(addKey<>)
	TESTQ SI, SI
	JEQ   no
	CMPQ  const_tableShape(rMEM)(AX*1), $const_dictionary
	JNE   claim
	IF_NOT_INT(CX, notInteger)
	MOVQ  const_tableArray(rMEM)(AX*1), SI
	MOVL  LENGTH(SI), SI
	LEAQ  -1(CX)(rBIAS*1), AX
	CMPQ  AX, SI
	JEQ   no
	CMPQ  AX, $const_smallList
	JCS   no
	JMP   append

	// Step may restore an erased entry that the probe has passed.
notInteger:
	MOVQ X2, AX

probed:
	ANDQ const_hashMask(rMEM)(DX*1), AX
	CMPQ AX, BX
	JEQ  append
	MOVQ const_hashIndex(rMEM)(DX*1), SI
	ADDQ rMEM, SI
	MOVL const_indexData(SI)(AX*4), SI
	SHLQ $4, SI
	ADDQ DX, SI
	INCQ AX
	CMPQ (const_hashData-16)(rMEM)(SI*1), $0
	JNE  probed
	JMP  no

append:
	MOVQ const_hashUsed(rMEM)(DX*1), AX
	LEAL (AX)(AX*1), SI
	CMPL SI, LENGTH(DX)
	JEQ  no
	INCQ AX
	MOVQ AX, const_hashUsed(rMEM)(DX*1)
	MOVQ const_hashIndex(rMEM)(DX*1), SI
	ADDQ rMEM, SI
	MOVL AX, const_indexData(SI)(BX*4)
	MOVQ const_hashMask(rMEM)(DX*1), BX
	LEAQ (SI)(BX*4), SI
	MOVQ X2, BX
	SHRQ $32, BX
	MOVL BX, const_indexData(SI)(AX*4)
	SHLQ $4, AX
	LEAQ (const_hashData-16)(DX)(AX*1), AX
	LEAQ 8(AX), SI
	STORE(CX, AX, added)
	RET

claim:
	POSITION
	TESTQ BX, BX
	JNE  no
	CMPQ const_tableArray(rMEM)(AX*1), $0
	JNE  no
	CMPQ AX, const_tableFields(rMEM)(AX*1)
	JEQ  no
	CMPL LENGTH(AX), $const_defaultSlots
	JNE  no
	LEAQ const_slotsData(AX), SI
	LEAQ const_tableArray(AX), DX
	STORE(AX, DX, claimed)
	RET

no:
	XORL SI, SI
	RET

#define VALUE_B(r) LOAD(OPERAND_B, r)
#define VALUE_C(r) LOAD(OPERAND_C, r)
#define VALUE_K(r) MOVQ CONSTANT, r

HANDLER(setIndex<>)
	LOAD(OPERAND_A, AX)
	LOAD(OPERAND_B, CX)
	POSITION
	SET_INDEX(VALUE_C, 8)

HANDLER(setIndexK<>)
	LOAD(OPERAND_A, AX)
	LOAD(OPERAND_B, CX)
	POSITION
	SET_INDEX(VALUE_K, 16)

HANDLER(setInt<>)
	LOAD(OPERAND_A, AX)
	INTEGER_KEY
	SET_INDEX(VALUE_B, 8)

// NEW_TABLE leaves in AX a table with BX slots of its own and the root shape.
#define NEW_TABLE \
	LEAQ const_slotsData(BX*8), DX; \
	ALLOCATE(AX, DX, SI); \
	HEADER(AX, headers_table, BX, DX); \
	MOVQ State_rootShape(rS), DX; \
	MOVQ DX, const_tableShape(rMEM)(AX*1)

HANDLER(newTable<>)
	MOVBLZX OPERAND_C, BX
	CMPL    (rPC), $0
	JNE     withList
	TESTL   BX, BX
	JNE     sized
	MOVL    $const_defaultSlots, BX
	NEW_TABLE
	RESULT(AX, 8)

sized:
	CMPL BX, $const_maxFields
	JHI  exit
	NEW_TABLE
	MOVQ AX, const_tableFields(rMEM)(AX*1)
	RESULT(AX, 8)

	// The table and the vector after it are taken together.
withList:
	LEAL -1(BX), DX
	CMPL DX, $const_maxFields
	JCC  exit
	MOVL (rPC), CX
	LEAQ (BX)(CX*1), DX
	LEAQ (2*const_slotsData)(DX*8), DX
	ALLOCATE(AX, DX, SI)
	HEADER(AX, headers_table, BX, DX)
	LEAQ const_slotsData(AX)(BX*8), SI
	HEADER(SI, headers_vector, CX, DX)
	MOVQ CX, const_vectorHint(rMEM)(SI*1)
	MOVQ State_rootShape(rS), DX
	MOVQ DX, const_tableShape(rMEM)(AX*1)
	MOVQ AX, const_tableFields(rMEM)(AX*1)
	MOVQ SI, const_tableArray(rMEM)(AX*1)
	RESULT(AX, 8)
	EXIT

// A list that has room, and is still in the nursery, needs no barrier.
HANDLER(setList<>)
	MOVBLZX OPERAND_A, SI
	LEAQ    8(rBASE)(SI*8), SI
	MOVQ    -8(SI), AX
	IF_NOT_TAG(AX, const_tagTable, exit)
	MOVQ    const_tableArray(rMEM)(AX*1), AX
	MOVQ    AX, DX
	SUBQ    State_nurseryStart(rS), DX
	CMPQ    DX, State_nurserySpan(rS)
	JCC     exit
	MOVBLZX OPERAND_B, BX
	DECL    BX
	JEQ     exit
	MOVL    (rPC), DX
	LEAL    (DX)(BX*1), CX
	CMPL    CX, LENGTH(AX)
	JHI     exit
	ADDQ    rMEM, AX
	LEAQ    const_slotsData(AX)(DX*8), DX
	COPY(SI, DX, BX, CX, fill)
	NEXT(8)
	EXIT

// FILL_TABLE copies BX values, at least one, from register B to the slots of the table in AX.
#define FILL_TABLE \
	MOVBLZX OPERAND_B, SI; \
	LEAQ    (rBASE)(SI*8), SI; \
	LEAQ    const_slotsData(rMEM)(AX*1), DX; \
	COPY(SI, DX, BX, CX, fill)

HANDLER(newRecord<>)
	MOVQ    CONSTANT, CX
	TESTQ   CX, CX
	JEQ     exit
	MOVL    (rPC), BX
	NEW_TABLE
	MOVQ    CX, const_tableShape(rMEM)(AX*1)
	MOVQ    AX, const_tableFields(rMEM)(AX*1)
	MOVBLZX OPERAND_C, BX
	FILL_TABLE
	MOVBLZX OPERAND_A, CX
	MOVQ    AX, (rBASE)(CX*8)
	MOVBLZX OPERAND_C, BX
	LEAQ    16(rPC)(BX*8), rPC
	DISPATCH
	EXIT

#define NEW_LIST \
	LEAQ -1(BX), DX; \
	CMPQ DX, $const_maxOwnList; \
	JCC  exit; \
	NEW_TABLE; \
	MOVQ AX, const_tableArray(rMEM)(AX*1); \
	FILL_TABLE; \
	RESULT(AX, 8); \
	EXIT

HANDLER(newList<>)
	MOVBLZX OPERAND_C, BX
	DECQ    BX
	NEW_LIST

HANDLER(newListOpen<>)
	MOVBLZX OPERAND_B, SI
	LEAQ    (rBASE)(SI*8), SI
	COUNT_TO_TOP(SI, BX)
	NEW_LIST

// border is RawLen for the table in AX. It leaves the length in BX and the list's holder in CX, or
// -1 in BX if step must look. It keeps AX and SI.
HANDLER(border<>)
	MOVQ  const_tableArray(rMEM)(AX*1), CX
	MOVL  LENGTH(CX), BX
	TESTL BX, BX
	JEQ   full
	LEAQ  (rMEM)(CX*1), DX
	CMPQ  (const_slotsData-8)(DX)(BX*8), $0
	JNE   lastPresent
	CMPQ  CX, AX
	JEQ   own
	MOVQ  const_vectorHint(DX), CX
	CMPQ  CX, BX
	JCC   unknown
	MOVQ  CX, BX
	CMPQ  const_slotsData(DX)(BX*8), $0
	JEQ   atOrBelow
	INCQ  BX
	CMPQ  const_slotsData(DX)(BX*8), $0
	JNE   unknown

hinted:
	MOVQ BX, const_vectorHint(DX)
	MOVQ const_tableArray(rMEM)(AX*1), CX
	RET

atOrBelow:
	TESTQ BX, BX
	JEQ   hinted
	CMPQ  (const_slotsData-8)(DX)(BX*8), $0
	JNE   hinted
	DECQ  BX
	JEQ   hinted
	CMPQ  (const_slotsData-8)(DX)(BX*8), $0
	JNE   hinted

unknown:
	MOVQ $-1, BX
	RET

	// Among a table's first slots, firstBorder finds the last item.
own:
	DECQ BX
	JEQ  done
	CMPQ (const_slotsData-8)(DX)(BX*8), $0
	JNE  done
	CMPL BX, $const_defaultSlots
	JCS  own
	JMP  unknown

done:
	RET

lastPresent:
	CMPQ const_slotsData(DX), $0
	JEQ  unknown

full:
	CMPQ const_tableShape(rMEM)(AX*1), $const_dictionary
	JEQ  unknown
	RET

HANDLER(length<>)
	LOAD(OPERAND_B, AX)
	IF_NOT_TABLE(AX, notTable)
	IF_MAY_HAVE(AX, const_EventLen, DX, exit, plain)
	CALL  border<>(SB)
	TESTQ BX, BX
	JMI   exit
	SUBQ  rBIAS, BX
	RESULT(BX, 8)

notTable:
	IF_NOT_STRING(AX, BX, exit)
	MOVL LENGTH(AX), BX
	SUBQ rBIAS, BX
	RESULT(BX, 8)
	EXIT
