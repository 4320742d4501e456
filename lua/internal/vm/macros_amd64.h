// The registers of the assembly core. AX, BX, CX, DX, SI and the X registers are scratch.
#define rPC R8     // a pointer to the current instruction
#define rBASE R9   // a pointer to the first register
#define rMEM R10   // the heap's origin; every Value and addr is an offset from it
#define rS R11     // the *State
#define rOPS R12   // the table of handlers
#define rFUEL R13
#define rBIAS R14  // raw.NumberBias
#define rINT R15   // raw.IntTag
#define rFRAME DI  // a pointer to the top frame's record

#define HANDLER(name) TEXT name(SB), NOSPLIT|NOFRAME, $0-0

#define OPERAND_A 4(rPC)
#define OPERAND_B 5(rPC)
#define OPERAND_C 6(rPC)
#define CONSTANT 8(rPC)

// NEXT goes to the instruction that is size bytes on.
#define NEXT(size) \
	MOVBLZX (size+7)(rPC), AX; \
	ADDQ    $size, rPC; \
	JMP     (rOPS)(AX*8)

#define DISPATCH \
	MOVBLZX 7(rPC), AX; \
	JMP     (rOPS)(AX*8)

// EXIT ends a handler with the label that leaves the instruction to step.
#define EXIT \
exit: \
	JMP stop<>(SB)

// TAKE_JUMP follows the current instruction's jump. It needs EXIT.
#define TAKE_JUMP \
	MOVLQSX (rPC), AX; \
	LEAQ    8(rPC)(AX*1), rPC; \
	ADDQ    AX, rFUEL; \
	JS      exit; \
	DISPATCH

#define LOAD(operand, r) \
	MOVBLZX operand, r; \
	MOVQ    (rBASE)(r*8), r

// RESULT stores r, which is not CX, in register A.
#define RESULT(r, size) \
	MOVBLZX OPERAND_A, CX; \
	MOVQ    r, (rBASE)(CX*8); \
	NEXT(size)

#define TAG(r) const_headerTag(rMEM)(r*1)
#define LENGTH(r) const_headerLength(rMEM)(r*1)

// IF_NOT_OBJECT admits nil and the booleans, whose tag reads as tagNone.
#define IF_NOT_OBJECT(r, label) \
	CMPQ r, State_firstImmediate(rS); \
	JCC  label

#define IF_NOT_TAG(r, tag, label) \
	IF_NOT_OBJECT(r, label); \
	CMPB TAG(r), $tag; \
	JNE  label

// IF_NOT_TABLE admits frozen tables, and so is for reading.
#define IF_NOT_TABLE(r, label) \
	IF_NOT_OBJECT(r, label); \
	CMPB TAG(r), $const_tagFrozenTable; \
	JCS  label

#define IF_COMPAT(label) \
	CMPB (State_Dialect+Dialect_Compat)(rS), $0; \
	JNE  label

#define IF_NOT_INT(r, label) \
	CMPQ r, rINT; \
	JCS  label

// IF_NOT_STRING overwrites t.
#define IF_NOT_STRING(r, t, label) \
	IF_NOT_OBJECT(r, label); \
	MOVBLZX TAG(r), t; \
	SUBL    $const_tagLongString, t; \
	CMPL    t, $(const_tagShortString-const_tagLongString); \
	JHI     label

// IF_MAY_HAVE goes to label unless the table's metatable certainly lacks an event. It overwrites t.
#define IF_MAY_HAVE(table, event, t, label, plain) \
	CMPQ  const_tableMeta(rMEM)(table*1), $0; \
	JEQ   plain; \
	MOVQ  const_tableMeta(rMEM)(table*1), t; \
	MOVQ  const_tableShape(rMEM)(t*1), t; \
	TESTL $(1<<event), const_shapeLacks(rMEM)(t*1); \
	JEQ   label; \
plain:

#define IF_IN_NURSERY(at, t, label) \
	MOVQ at, t; \
	SUBQ State_nurseryStart(rS), t; \
	CMPQ t, State_nurserySpan(rS); \
	JCS  label

// DIRTY dirties the card for the offset in at. It overwrites at and t.
#define DIRTY(at, t) \
	SHRQ $const_cardShift, at; \
	MOVQ State_cards(rS), t; \
	MOVB $const_dirtyCard, (t)(at*1); \
	SHRQ $(const_deckShift-const_cardShift), at; \
	MOVQ State_decks(rS), t; \
	MOVB $const_dirtyCard, (t)(at*1)

// REMEMBER is the precise barrier's taken branch, for the slot at the offset in at. Both of its short
// jumps go to DIRTY. It overwrites at and t.
#define REMEMBER(at, t, done) \
	IF_IN_NURSERY(at, t, done); \
	MOVQ (rMEM)(at*1), t; \
	CMPQ t, State_youngEnd(rS); \
	JCS  9(PC); \
	MOVQ State_log(rS), t; \
	SUBQ $const_logEntry, (t); \
	JLT  6(PC); \
	ADDQ (t), t; \
	MOVQ at, 8(t); \
	MOVQ (rMEM)(at*1), at; \
	MOVQ at, 16(t); \
	JMP  done; \
	DIRTY(at, t); \
done:

// LEAVE_REFILL_TO_STEP keeps the rule refill-stores-the-key. It needs EXIT.
#define LEAVE_REFILL_TO_STEP \
	CMPQ State_log(rS), $0; \
	JNE  exit

// STORE writes v to the slot at the offset in at, with the barrier. It overwrites both.
#define STORE(v, at, done) \
	MOVQ v, (rMEM)(at*1); \
	SUBQ $const_firstRef, v; \
	CMPQ v, State_storeSpan(rS); \
	JCC  done; \
	REMEMBER(at, v, done)

// STORE_AND_NEXT is STORE and NEXT, with no jump for a value that needs no barrier.
#define STORE_AND_NEXT(v, at, size) \
	MOVQ v, (rMEM)(at*1); \
	SUBQ $const_firstRef, v; \
	CMPQ v, State_storeSpan(rS); \
	JCS  young; \
	NEXT(size); \
young: \
	REMEMBER(at, v, remembered); \
	NEXT(size)

// ALLOCATE takes size bytes of zeroes from the zone, and leaves their offset in obj. It overwrites
// size and t, and needs EXIT. Nothing may exit after it: the object must get its header.
#define ALLOCATE(obj, size, t) \
	MOVQ State_here(rS), t; \
	MOVQ (t), obj; \
	ADDQ obj, size; \
	CMPQ size, 8(t); \
	JHI  exit; \
	MOVQ size, (t)

// HEADER writes a header from State.headers, with the length in n. It overwrites t.
#define HEADER(obj, which, n, t) \
	MOVQ n, t; \
	SHLQ $32, t; \
	ORQ  (State_headers+which)(rS), t; \
	MOVQ t, (rMEM)(obj*1)

// COPY moves n values, at least one, upwards from the pointer from to the pointer to. It overwrites
// n and t, and leaves both pointers past the values.
#define COPY(from, to, n, t, again) \
again: \
	MOVQ (from), t; \
	MOVQ t, (to); \
	ADDQ $8, from; \
	ADDQ $8, to; \
	DECQ n; \
	JNE  again

// SET_TOP makes the pointer in r the top. It overwrites r.
#define SET_TOP(r) \
	SUBQ rMEM, r; \
	MOVQ r, State_top(rS)

// COUNT_TO_TOP leaves in n the number of values from the pointer first up to the top.
#define COUNT_TO_TOP(first, n) \
	MOVQ State_top(rS), n; \
	ADDQ rMEM, n; \
	SUBQ first, n; \
	SHRQ $3, n

// The second word of a metamethod's frame record, without its delta.
#define STORING ((const_thenStore<<16)|2)
#define TESTING ((const_thenTest<<16)|2)
#define ADVANCING ((const_thenAdvance<<16)|1)

#define SAVE_STATE \
	SUBQ rMEM, rPC; \
	SUBQ rMEM, rBASE; \
	SUBQ rMEM, rFRAME; \
	MOVQ rPC, State_pc(rS); \
	MOVQ rBASE, State_base(rS); \
	MOVQ rFRAME, State_frame(rS); \
	MOVQ rFUEL, State_fuel(rS)

// LEAVE returns from runCore. No handler has a frame, so its result is where it was on entry.
#define LEAVE(why) \
	SAVE_STATE; \
	MOVB $why, 24(SP); \
	RET
