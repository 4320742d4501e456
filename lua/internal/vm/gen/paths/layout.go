package paths

import . "github.com/tenure/tenure/lua/internal/vm/gen/lang"

// The places that the paths use. Each has the name of its constant or field in package vm.

// field gives the places at one offset in objects.
func field[T Term](offset string, at func(Ptr) T) func(Value) T {
	return func(obj Value) T { return at(obj.At(Const(offset)).Ptr()) }
}

var (
	tagOf    = field("headerTag", U8)
	lengthOf = field("headerLength", U32)

	cellValue  = field("cellValue", At[Value])
	boxValue   = field("boxValue", At[Int])
	stringHash = field("stringHash", At[Int])

	identityOf  = field("tableIdentity", At[Int]) // of a closure too
	tableShape  = field("tableShape", At[Value])
	tableMeta   = field("tableMeta", At[Value]) // of a userdata too
	tableFields = field("tableFields", At[Value])
	tableArray  = field("tableArray", At[Value])
	vectorFront = field("vectorFront", At[Int])
	vectorHint  = field("vectorHint", At[Int])

	hashUsed   = field("hashUsed", At[Int])
	hashMask   = field("hashMask", At[Int])
	hashFront  = field("hashFront", U32)
	hashTopKey = field("hashTopKey", U32)
	hashIndex  = field("hashIndex", At[Value])

	shapeLast    = field("shapeLast", At[Int])
	shapeIndexAt = field("shapeIndexAt", At[Int])
	shapeLacks   = field("shapeLacks", U32)
	shapeParent  = field("shapeParent", At[Value])
	shapeKeys    = field("shapeKeys", At[Value])
	shapeOlder   = field("shapeOlder", At[Value])
	shapeChild   = field("shapeChild", At[Value])

	shapeTransitions = field("shapeTransitions", At[Value])

	closureCode  = field("closureCode", At[Value])
	nativeKind   = field("nativeKind", U8)
	firstUpvalue = field("nativeUpvalues", At[Value])

	contextTop     = field("contextTop", U32)
	contextLimit   = field("contextLimit", U32)
	contextCallTop = field("contextCallTop", U32)
	contextValues  = field("contextValues", At[Value])
	contextCalls   = field("contextCalls", At[Value])

	slotsData  = Const("slotsData")
	dictionary = Value(Const("dictionary"))
)

func valueAt(a Addr) Value { return At[Value](a.Ptr()) }

// element is the address of word i of an object's tail.
func element(obj Value, tail string, i Int) Addr { return obj.At(Const(tail)).Plus(i.Words()) }

func listSlot(array Value, position Int) Addr  { return element(array, "slotsData", position) }
func listItem(array Value, position Int) Value { return valueAt(listSlot(array, position)) }
func fieldSlot(t Value, place Int) Addr        { return tableFields(t).At(place.Words()) }
func closureCell(closure Value, i Int) Value   { return valueAt(element(closure, "closureCells", i)) }
func stringByte(s Value, i Int) Int            { return U8(s.At(Const("stringData")).Plus(i).Ptr()) }

// fieldValue is the value at fieldSlot. The table's own load comes last, since the next instruction waits for it.
func fieldValue(t Value, place Int) Value {
	return At[Value](Let("offset", Heap.Slot(place)).Plus(Int(tableFields(t))))
}

// These are of the code block that code points to.
func codeWords(code Ptr) Int  { return U32(code.Plus(Const("headerLength"))) }
func codeFrame(code Ptr) Int  { return U32(code.Plus(Const("codeFrame"))) }
func codeParams(code Ptr) Int { return U8(code.Plus(Const("codeParams"))) }
func codeVararg(code Ptr) Int { return U8(code.Plus(Const("codeVararg"))) }

// liveRegisters is liveAt, for the current instruction.
func liveRegisters(code Ptr) Int {
	position := PC.Since(code).Minus(Const("codeStream")).InWords()
	return U8(At[Value](code.Plus(Const("codeInfo"))).At(Const("infoLive")).Plus(position).Ptr())
}

// leastArguments reads codeParams and codeVararg as one number, which is more than any call has if there are varargs.
func leastArguments(code Ptr) Int { return U16(code.Plus(Const("codeParams"))) }

func inState(field string) Ptr { return State.Plus(OffsetOf("State." + field)) }

var (
	stackTop = At[Addr](inState("top"))
	// The ends of the two stacks, as the bits of pointers.
	stackLimit = At[Int](inState("coreLimit"))
	frameLimit = At[Int](inState("coreFrameLimit"))

	pcalls     = At[Int](inState("pcalls"))
	outerCalls = At[Int](inState("outerCalls"))
	goDepth    = At[Int](inState("goDepth"))
	resumedAt  = At[Int](inState("resumedAt"))

	isCompat = U8(inState("Dialect").Plus(OffsetOf("Dialect.Compat"))).IsNot(zero)
	isGopher = U8(inState("Dialect").Plus(OffsetOf("Dialect.Gopher"))).IsNot(zero)
)

func special(i Int) Value      { return At[Value](At[Ptr](inState("specials")).Slot(i)) }
func eventKey(event Int) Value { return special(Const("specialEvents").Plus(event)) }
func stringMetatable() Value   { return special(Const("specialMetas").Plus(Const("TypeString"))) }

func inRecord(field string) Ptr { return Frame.Plus(OffsetOf("frame." + field)) }

// The top frame's record.
var (
	frameSize  = Const("frameSize")
	returnPC   = At[Addr](inRecord("returnPC"))
	frameDelta = U32(inRecord("delta"))
	frameWant  = U8(inRecord("want"))
	frameMarks = U8(inRecord("marks"))
	frameThen  = U8(inRecord("then"))
	frameFlags = U8(inRecord("flags"))
	// frameEnding is the last four as one number, which ending makes.
	frameEnding = U32(inRecord("want"))
)

// ending is the frameEnding of a new frame that wants some results, or -1 for all.
func ending(results int64, then string) Int { return Const(then).Shl(N(16)).Plus(N(results + 1)) }
