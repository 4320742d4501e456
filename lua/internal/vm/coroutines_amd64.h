// Switches between coroutines, where the one that waits does so in a plain call of resume, yield or
// a wrapped coroutine, and has no hook. They are intrinsics, and do what coroutine.go does.

#define LOCAL(which, co) (const_contextLocals+which*8)(rMEM)(co*1)

// GET_LOCAL and SET_LOCAL are for the small integers among a context's locals. SET_LOCAL overwrites r.
#define GET_LOCAL(which, co, r) \
	MOVQ LOCAL(which, co), r; \
	ADDQ rBIAS, r

#define SET_LOCAL(which, co, r) \
	SUBQ rBIAS, r; \
	MOVQ r, LOCAL(which, co)

#define SET_STATUS(status, co, t) \
	MOVL $status, t; \
	SET_LOCAL(const_localStatus, co, t)

// WAITING_IN leaves in BX the intrinsic that the coroutine in AX waits in, and in X5 a pointer to that
// call's first slot. It goes to native unless the call is plain, and has room for DX values.
#define WAITING_IN \
	GET_LOCAL(const_localHook, AX, BX); \
	JNE     native; \
	MOVL    const_contextCallTop(rMEM)(AX*1), BX; \
	CMPL    BX, $(const_frameSize/8); \
	JEQ     native; \
	MOVQ    const_contextCalls(rMEM)(AX*1), CX; \
	ADDQ    rMEM, CX; \
	CMPW    (const_stackData-const_frameSize+frame_then)(CX)(BX*8), $0; \
	JNE     native; \
	GET_LOCAL(const_localBase, AX, BX); \
	LEAQ    (BX)(DX*1), CX; \
	CMPL    CX, const_contextLimit(rMEM)(AX*1); \
	JHI     native; \
	MOVQ    const_contextValues(rMEM)(AX*1), CX; \
	ADDQ    rMEM, CX; \
	LEAQ    const_stackData(CX)(BX*8), CX; \
	MOVQ    CX, X5; \
	MOVQ    -8(CX), BX; \
	IF_NOT_TAG(BX, const_tagNative, native); \
	MOVBLZX const_nativeKind(rMEM)(BX*1), BX

// FRAME_FITS makes sure of room for the frame of the intrinsic, as enterNative does.
#define FRAME_FITS \
	LEAQ (const_NativeSlots*8-8)(SI)(DX*8), BX; \
	CMPQ BX, State_coreLimit(rS); \
	JHI  native; \
	CMPQ rFRAME, State_coreFrameLimit(rS); \
	JCC  native

// CURRENT loads the current coroutine into r.
#define CURRENT(r) \
	MOVQ State_current(rS), r; \
	MOVQ (r), r

// RESUME runs the coroutine in AX with the arguments after the first few, which stay in the frame.
#define RESUME(few) \
	IF_NOT_TAG(AX, const_tagThread, native); \
	GET_LOCAL(const_localStatus, AX, BX); \
	JNE  native; \
	IF_TOO_NESTED(native); \
	FRAME_FITS; \
	WAITING_IN; \
	CMPL BX, $const_IntrinsicYield; \
	JNE  native; \
	PUSH_FRAME; \
	ADDQ $(few*8), SI; \
	SUBL $few, DX; \
	JMP  resume<>(SB); \
	OTHERWISE

HANDLER(intrinsicResume<>)
	CMPL DX, $1
	JEQ  native
	MOVQ (SI), AX
	RESUME(1)

HANDLER(intrinsicWrapped<>)
	MOVQ const_nativeUpvalues(rMEM)(AX*1), AX
	RESUME(0)

// resume is switchTo, for the coroutine in AX.
HANDLER(resume<>)
	CURRENT(CX)
	MOVQ CX, LOCAL(const_localResumer, AX)
	SET_STATUS(const_Normal, CX, BX)
	MOVQ State_pcalls(rS), BX
	MOVQ $0, State_pcalls(rS)
	ADDQ BX, State_outerCalls(rS)
	INCQ State_outerCalls(rS)
	SET_LOCAL(const_localPcalls, CX, BX)
	MOVQ State_resumedAt(rS), BX
	SET_LOCAL(const_localResumedAt, CX, BX)
	MOVQ State_goDepth(rS), BX
	MOVQ BX, State_resumedAt(rS)
	INCQ State_level(rS)
	XORPS X4, X4
	JMP  switchContext<>(SB)

// intrinsicYield is switchBack.
HANDLER(intrinsicYield<>)
	MOVQ  State_goDepth(rS), BX
	CMPQ  BX, State_resumedAt(rS)
	JNE   native
	CURRENT(AX)
	MOVQ  LOCAL(const_localResumer, AX), AX
	TESTQ AX, AX
	JEQ   native
	FRAME_FITS
	WAITING_IN
	SUBL  $const_IntrinsicWrapped, BX
	CMPL  BX, $(const_IntrinsicResume-const_IntrinsicWrapped)
	JHI   native
	MOVQ  BX, X4
	PUSH_FRAME
	CURRENT(CX)
	MOVQ  $0, LOCAL(const_localResumer, CX)
	SET_STATUS(const_Suspended, CX, BX)
	GET_LOCAL(const_localPcalls, AX, BX)
	MOVQ  BX, State_pcalls(rS)
	INCQ  BX
	SUBQ  BX, State_outerCalls(rS)
	GET_LOCAL(const_localResumedAt, AX, BX)
	MOVQ  BX, State_resumedAt(rS)
	DECQ  State_level(rS)
	JMP   switchContext<>(SB)
	OTHERWISE

// switchContext leaves the coroutine in CX with its top at SI, and enters the one in AX. The call that
// waits there, whose first slot X5 points to, returns the values from SI, of which DX is one more than
// the number; and true before them, if X4 is 1.
HANDLER(switchContext<>)
	SET_STATUS(const_Running, AX, BX)
	MOVQ State_current(rS), BX
	MOVQ AX, (BX)
	MOVB $0, State_stampsHold(rS)

	SUBQ rMEM, rPC
	SET_LOCAL(const_localPC, CX, rPC)
	MOVQ State_stack(rS), rPC
	ADDQ rMEM, rPC
	SUBQ rPC, rBASE
	SHRQ $3, rBASE
	SET_LOCAL(const_localBase, CX, rBASE)
	MOVQ SI, BX
	SUBQ rPC, BX
	SHRQ $3, BX
	MOVL BX, const_contextTop(rMEM)(CX*1)
	SUBQ rMEM, rFRAME
	SUBQ State_frames(rS), rFRAME
	ADDQ $const_frameSize, rFRAME
	SHRQ $3, rFRAME
	MOVL rFRAME, const_contextCallTop(rMEM)(CX*1)
	IF_IN_NURSERY(CX, BX, remembered)
	DIRTY(CX, BX)

remembered:

	MOVQ const_contextValues(rMEM)(AX*1), CX
	ADDQ $const_stackData, CX
	MOVQ CX, State_stack(rS)
	MOVL const_contextLimit(rMEM)(AX*1), BX
	LEAQ (CX)(BX*8), CX
	MOVQ CX, State_limit(rS)
	ADDQ rMEM, CX
	MOVQ CX, State_coreLimit(rS)
	MOVQ const_contextCalls(rMEM)(AX*1), CX
	MOVL LENGTH(CX), BX
	ADDQ $const_stackData, CX
	MOVQ CX, State_frames(rS)
	SUBQ $const_frameSize, CX
	ADDQ CX, BX
	MOVQ BX, State_frameLimit(rS)
	ADDQ rMEM, BX
	MOVQ BX, State_coreFrameLimit(rS)
	MOVL const_contextCallTop(rMEM)(AX*1), BX
	ADDQ rMEM, CX
	LEAQ (CX)(BX*8), rFRAME
	MOVQ X5, rBASE

	DECL  DX
	MOVQ  X4, BX
	TESTL BX, BX
	JNE   withTrue
	JMP   returnValues<>(SB)

withTrue:
	MOVQ  $const_True, (rBASE)
	MOVL  DX, BX
	INCL  DX
	TESTL BX, BX
	JEQ   placed
	LEAQ  8(rBASE), CX
	COPY(SI, CX, BX, AX, copy)

placed:
	MOVQ rBASE, SI
	JMP  returnValues<>(SB)
