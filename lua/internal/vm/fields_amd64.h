// Fields with constant names, through their inline caches.

// PROBE looks for the key in CX in the hash part DX, from the hash in BX. It leaves the offset of
// the value in SI; or goes to absent with the index's free position in BX.
#define PROBE(absent, first, again) \
	JMP first; \
again: \
	INCQ BX; \
first: \
	ANDQ  const_hashMask(rMEM)(DX*1), BX; \
	MOVQ  const_hashIndex(rMEM)(DX*1), SI; \
	ADDQ  rMEM, SI; \
	MOVL  const_indexData(SI)(BX*4), SI; \
	SHLQ  $4, SI; \
	JEQ   absent; \
	LEAQ  (const_hashData-8)(SI)(DX*1), SI; \
	CMPQ  CX, -8(rMEM)(SI*1); \
	JNE   again

// PROBE_STRING is PROBE for the short string in CX and the dictionary in AX.
#define PROBE_STRING(absent, first, again) \
	MOVQ const_tableFields(rMEM)(AX*1), DX; \
	MOVQ const_stringHash(rMEM)(CX*1), BX; \
	PROBE(absent, first, again)

// CACHED_PLACE leaves in BX the place of the key in CX in the shape in DX. It overwrites SI.
#define CACHED_PLACE(miss) \
	LEAQ  (CX)(CX*1), SI; \
	XORQ  DX, SI; \
	ANDL  $((const_shapeCacheSize-1)*8), SI; \
	MOVQ  State_shapeCache(rS), BX; \
	CMPQ  DX, shapeFact_shape(BX)(SI*2); \
	JNE   miss; \
	MOVQ  shapeFact_keyAndPlace(BX)(SI*2), BX; \
	MOVQ  BX, SI; \
	SHRQ  $8, SI; \
	CMPQ  SI, CX; \
	JNE   miss; \
	MOVBLZX BX, BX; \
	INCQ  (State_dispatch+DispatchStats_MegamorphicHits)(rS)

// FIELD loads the field of the table in AX whose place is in BX.
#define FIELD(r) \
	MOVQ const_tableFields(rMEM)(AX*1), r; \
	ADDQ rMEM, r; \
	MOVQ (r)(BX*8), r

// OWN_FIELD completes a load from the value in AX if the first entry has it. It goes to absent if
// that entry says that the table has no such field.
#define OWN_FIELD(absent) \
	IF_NOT_TABLE(AX, general); \
	MOVQ    const_tableShape(rMEM)(AX*1), DX; \
	CMPQ    DX, site_first(rPC); \
	JNE     general; \
	MOVBLZX site_places(rPC), BX; \
	TESTL   BX, BX; \
	JEQ     absent; \
	FIELD(SI); \
	TESTQ   SI, SI; \
	JEQ     unset; \
	RESULT(SI, const_loadSiteSize); \
unset: \
	CMPQ const_tableMeta(rMEM)(AX*1), $0; \
	JNE  general; \
	RESULT(SI, const_loadSiteSize); \
general: \
	JMP lookUp<>(SB)

HANDLER(getField<>)
	LOAD(OPERAND_B, AX)
	OWN_FIELD(unsetField)

unsetField:
	XORL SI, SI
	JMP  unset

HANDLER(getUpField<>)
	UPVALUE(OPERAND_B, AX)
	OWN_FIELD(general)

// A method is most often one link away, in the holder.
HANDLER(self<>)
	LOAD(OPERAND_B, AX)
	MOVBLZX OPERAND_A, CX
	MOVQ    AX, 8(rBASE)(CX*8)
	IF_NOT_TABLE(AX, string)
	MOVQ    const_tableShape(rMEM)(AX*1), DX
	CMPQ    DX, site_first(rPC)
	JNE     general
	MOVBLZX site_places(rPC), BX
	MOVQ    AX, SI
	TESTL   BX, BX
	JNE     own
	MOVQ    const_tableMeta(rMEM)(AX*1), SI

inherited:
	MOVQ    const_tableShape(rMEM)(SI*1), DX
	MOVQ    const_shapeIndexAt(rMEM)(DX*1), BX
	TESTL   BX, BX
	JEQ     general
	MOVQ    const_tableFields(rMEM)(SI*1), SI
	ADDQ    rMEM, SI
	MOVQ    (SI)(BX*8), SI
	IF_NOT_TABLE(SI, general)
	MOVQ    const_tableShape(rMEM)(SI*1), DX
	CMPQ    DX, site_holder(rPC)
	JNE     general
	MOVBLZX (site_places+3)(rPC), BX
	TESTL   BX, BX
	JEQ     general

own:
	MOVQ  const_tableFields(rMEM)(SI*1), SI
	ADDQ  rMEM, SI
	MOVQ  (SI)(BX*8), SI
	TESTQ SI, SI
	JEQ   general
	MOVQ  SI, (rBASE)(CX*8)
	NEXT(const_loadSiteSize)

string:
	IF_NOT_STRING(AX, BX, general)
	CMPQ site_first(rPC), $const_stringReceiver
	JNE  general
	MOVQ State_specials(rS), SI
	MOVQ (const_specialStringMeta*8)(SI), SI
	JMP  inherited

general:
	JMP lookUp<>(SB)

// lookUp completes a load from any value in AX, along a chain of tables. State.links counts down,
// so that step reports a cycle; its second byte says that the receiver is no table, for which step
// must decide what finding nothing means.
HANDLER(lookUp<>)
	MOVQ    site_key(rPC), CX
	IF_NOT_TABLE(AX, notTable)
	MOVW    $const_freeLinks, State_links(rS)
	MOVQ    const_tableShape(rMEM)(AX*1), DX
	MOVBLZX site_places(rPC), BX
	CMPQ    DX, site_first(rPC)
	JEQ     placed
	MOVBLZX (site_places+1)(rPC), BX
	CMPQ    DX, site_second(rPC)
	JEQ     placed
	MOVBLZX (site_places+2)(rPC), BX
	CMPQ    DX, site_third(rPC)
	JEQ     placed
	CMPQ    DX, $const_dictionary
	JEQ     inDictionary
	CMPB    site_state(rPC), $const_megamorphic
	JNE     exit

inCache:
	CACHED_PLACE(exit)

placed:
	TESTL BX, BX
	JEQ   inherit
	FIELD(SI)

loaded:
	TESTQ SI, SI
	JEQ   inherit
	RESULT(SI, const_loadSiteSize)

inDictionary:
	PROBE_STRING(inherit, probe, probeAgain)
	MOVQ (rMEM)(SI*1), SI
	JMP  loaded

inherit:
	MOVQ AX, X3
	MOVQ const_tableMeta(rMEM)(AX*1), AX

inMetatable:
	TESTQ AX, AX
	JEQ   nothing
	DECB  State_links(rS)
	JEQ   exit
	MOVQ  const_tableShape(rMEM)(AX*1), DX
	MOVQ  const_shapeIndexAt(rMEM)(DX*1), BX
	TESTL BX, BX
	JEQ   noIndexPlace
	FIELD(AX)

link:
	IF_NOT_TABLE(AX, handler)
	MOVQ    const_tableShape(rMEM)(AX*1), DX
	MOVBLZX (site_places+3)(rPC), BX
	CMPQ    DX, site_holder(rPC)
	JEQ     placed
	CMPQ    DX, $const_dictionary
	JNE     inCache
	JMP     inDictionary

handler:
	JMP indexHandler<>(SB)

noIndexPlace:
	CMPQ DX, $const_dictionary
	JNE  nothing
	MOVQ State_specials(rS), CX
	MOVQ ((const_specialEvents+const_EventIndex)*8)(CX), CX
	PROBE_STRING(nothing, probeIndex, probeIndexAgain)
	MOVQ (rMEM)(SI*1), AX
	MOVQ site_key(rPC), CX
	JMP  link

nothing:
	CMPB (State_links+1)(rS), $0
	JNE  exit
	XORL SI, SI
	RESULT(SI, const_loadSiteSize)

notTable:
	MOVW $(0x100|const_freeLinks), State_links(rS)
	MOVQ AX, X3
	IF_NOT_OBJECT(AX, exit)
	CMPB TAG(AX), $const_tagUserdata
	JEQ  userdata
	IF_NOT_STRING(AX, BX, exit)
	MOVQ State_specials(rS), AX
	MOVQ (const_specialStringMeta*8)(AX), AX
	MOVL $const_stringReceiver, DX
	JMP  byTag

userdata:
	MOVQ const_userdataMeta(rMEM)(AX*1), AX
	MOVL $const_userdataReceiver, DX

byTag:
	CMPQ DX, site_first(rPC)
	JEQ  inMetatable
	CMPQ DX, site_second(rPC)
	JEQ  inMetatable
	CMPQ DX, site_third(rPC)
	JEQ  inMetatable
	CMPB site_state(rPC), $const_megamorphic
	JEQ  inMetatable
	EXIT

// SET_FIELD stores into the value in AX. A storing site learns only shapes that have the key, or
// (for a table that refused it) the place 0.
#define SET_FIELD \
	IF_NOT_TAG(AX, const_tagTable, exit); \
	MOVQ    const_tableShape(rMEM)(AX*1), DX; \
	CMPQ    DX, site_first(rPC); \
	JNE     general; \
	MOVBLZX site_places(rPC), BX; \
	TESTL   BX, BX; \
	JEQ     absent; \
	MOVQ    const_tableFields(rMEM)(AX*1), SI; \
	LEAQ    (SI)(BX*8), SI; \
	CMPQ    (rMEM)(SI*1), $0; \
	JEQ     unset; \
store: \
	LOAD(OPERAND_B, DX); \
	STORE_AND_NEXT(DX, SI, const_storeSiteSize); \
unset: \
	IF_MAY_HAVE(AX, const_EventNewIndex, DX, absent, plain); \
	JMP store; \
absent: \
	MOVQ site_key(rPC), CX; \
	LOAD(OPERAND_B, DX); \
	JMP  newIndexHandler<>(SB); \
general: \
	JMP assign<>(SB); \
	EXIT

HANDLER(setField<>)
	LOAD(OPERAND_A, AX)
	SET_FIELD

HANDLER(setUpField<>)
	UPVALUE(OPERAND_A, AX)
	SET_FIELD

// IF_ADDS goes to add if the entry is the child, by the site's key, of the shape in DX.
#define IF_ADDS(entry, i, no) \
	MOVQ    entry(rPC), CX; \
	CMPQ    DX, const_shapeParent(rMEM)(CX*1); \
	JNE     no; \
	MOVBLZX (site_places+i)(rPC), BX; \
	CMPQ    BX, const_shapeLast(rMEM)(CX*1); \
	JEQ     add; \
no:

// assign stores into the table in AX, whose shape in DX is not the site's first.
HANDLER(assign<>)
	IF_ADDS(site_first, 0, notFirst)
	MOVBLZX (site_places+1)(rPC), BX
	CMPQ    DX, site_second(rPC)
	JEQ     placed
	MOVBLZX (site_places+2)(rPC), BX
	CMPQ    DX, site_third(rPC)
	JEQ     placed
	IF_ADDS(site_second, 1, notSecond)
	IF_ADDS(site_third, 2, notThird)
	MOVQ    site_key(rPC), CX
	CMPQ    DX, $const_dictionary
	JEQ     inDictionary
	CMPB    site_state(rPC), $const_megamorphic
	JNE     exit
	CACHED_PLACE(exit)

placed:
	TESTL BX, BX
	JEQ   exit
	MOVQ  const_tableFields(rMEM)(AX*1), SI
	LEAQ  (SI)(BX*8), SI

found:
	CMPQ (rMEM)(SI*1), $0
	JNE  store
	IF_MAY_HAVE(AX, const_EventNewIndex, DX, exit, store)
	LOAD(OPERAND_B, DX)
	STORE_AND_NEXT(DX, SI, const_storeSiteSize)

inDictionary:
	PROBE_STRING(exit, probe, probeAgain)
	CMPQ (rMEM)(SI*1), $0
	JNE  store
	LEAVE_REFILL_TO_STEP
	JMP found

add:
	IF_MAY_HAVE(AX, const_EventNewIndex, DX, exit, mayAdd)
	MOVQ const_tableFields(rMEM)(AX*1), SI
	MOVL LENGTH(SI), DX
	ADDL $const_firstField, DX
	CMPL BX, DX
	JCC  claim

reshape:
	LEAQ (SI)(BX*8), SI
	ADDQ $const_tableShape, AX
	STORE(CX, AX, reshaped)
	JMP  store

claim:
	TESTQ SI, SI
	JNE   exit
	CMPQ  AX, const_tableArray(rMEM)(AX*1)
	JEQ   exit
	CMPL  LENGTH(AX), $0
	JEQ   exit
	MOVQ  AX, DX
	LEAQ  const_tableFields(AX), SI
	STORE(DX, SI, claimed)
	MOVQ  AX, SI
	JMP   reshape
	EXIT
