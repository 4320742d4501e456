package paths

import (
	"strings"

	. "github.com/tenure/tenure/lua/internal/vm/gen/lang"
)

// The linker takes the first opcode with a meaning as the usual one, and expects an open opcode straight
// after its counted one, and a test that jumps on false after the one that jumps on true.
func init() {
	var variants []*Opcode
	withFloats := func(op *Opcode, p path) { variants = append(variants, op.variant(floatVariant, p)) }
	addArithmetic := func(name, meaning string, words int64, op operator, from operands) {
		plain := add(name, meaning, words, Fixed, arithmetic(op, from))
		plain.unboxed = unboxedBinary(op.onIntegers, from)
		withFloats(plain, floatArithmetic(op, from))
		floats := variants[len(variants)-1]
		for _, operand := range []struct {
			side  side
			place Value
		}{{left, from.x}, {right, from.y}} {
			if operand.place != constantK {
				chained := plain.variant(string(operand.side), chainedArithmetic(op, from, operand.side))
				chained.Unchained, chained.ChainsC = floats, operand.place == registerC
				variants = append(variants, chained)
			}
		}
	}
	addFloored := func(name, meaning string, words int64, op floored, from operands) {
		add(name, meaning, words, Fixed, flooredArithmetic(op, from)).unboxed = unboxedDivision(op, from)
	}
	addBitwise := func(name string, words int64, op func(m, n Int) Int, from operands) {
		add(name, name, words, Fixed, bitwise(op, from)).unboxed = unboxedBinary(op, from)
	}
	addShift := func(name, meaning string, words int64, op func(m, n Int) Int, from operands) {
		add(name, meaning, words, Fixed, shift(op, from)).unboxed = unboxedShift(op, from)
	}
	addOrder := func(name string, words int64, o order, from operands) {
		withFloats(add("If"+name, name, words, Fixed, ifOrdered(ifSo, o, from)), ifFloatsOrdered(ifSo, o, from))
		withFloats(add("IfNot"+name, name, words, Fixed, ifOrdered(ifNot, o, from)), ifFloatsOrdered(ifNot, o, from))
	}

	add("Move", "Move", 1, Fixed, move).unboxed = unboxedMove
	add("LoadK", "LoadK", 2, Fixed, loadK).unboxed = unboxedLoad(constantK)
	add("LoadNil", "LoadNil", 1, Fixed, loadNil)
	add("NewCell", "NewCell", 1, Fixed, newCell)
	add("GetCell", "GetCell", 1, Fixed, getCell)
	add("SetCell", "SetCell", 1, Fixed, setCell)
	add("GetUp", "GetUp", 1, Fixed, getUp).unboxed = unboxedLoad(cellValue(upvalueCell(operandB)))
	add("SetUp", "SetUp", 1, Fixed, setUp)

	add("GetUpField", "GetUpField", 6, Fixed, getUpField)
	add("GetField", "GetField", 6, Fixed, getField)
	add("Self", "Self", 6, Fixed, self)
	add("SetUpField", "SetUpField", 5, Fixed, setUpField)
	add("SetField", "SetField", 5, Fixed, setField)
	add("SetMode", "SetField", 5, Fixed, leftToStep) // step must see a store to __mode
	add("SetUpMode", "SetUpField", 5, Fixed, leftToStep)
	add("GetIndex", "GetIndex", 1, Fixed, getIndex(keyIn(registerC))).unboxed = unboxedGetIndex(keyIn(registerC))
	add("GetInt", "GetInt", 1, Fixed, getIndex(integerKey)).unboxed = unboxedGetIndex(integerKey)
	add("SetIndex", "SetIndex", 1, Fixed, setIndex(keyIn(registerB), registerC)).unboxed = unboxedSetIndex(keyIn(registerB), registerC)
	add("SetIndexK", "SetIndexK", 2, Fixed, setIndex(keyIn(registerB), constantK))
	add("SetInt", "SetInt", 1, Fixed, setIndex(integerKey, registerB)).unboxed = unboxedSetIndex(integerKey, registerB)

	add("NewTable", "NewTable", 1, Fixed, newTable)
	add("NewRecord", "NewRecord", 2, Counted, newRecord)
	add("NewList", "NewList", 1, Fixed, newList(operandC.Minus(one)))
	add("NewListOpen", "NewList", 1, Open, newList(countToTop(Base.Slot(operandB))))
	add("SetList", "SetList", 1, Fixed, setList)
	add("SetListOpen", "SetList", 1, Open, leftToStep)

	for _, form := range []struct {
		suffix string
		words  int64
		from   operands
		power  path
	}{{"", 1, registers, leftToStep}, {"K", 2, withConstant, square}} {
		k, words, from := form.suffix, form.words, form.from
		addArithmetic("Add"+k, "Add"+k, words, addition, from)
		addArithmetic("Sub"+k, "Sub"+k, words, subtraction, from)
		addArithmetic("Mul"+k, "Mul"+k, words, multiplication, from)
		addFloored("Mod"+k, "Mod"+k, words, modulo, from)
		add("Pow"+k, "Pow"+k, words, Fixed, form.power)
		add("Div"+k, "Div"+k, words, Fixed, division(from))
		addFloored("IDiv"+k, "IDiv"+k, words, floorDivision, from)
		addBitwise("BAnd"+k, words, Int.And, from)
		addBitwise("BOr"+k, words, Int.Or, from)
		addBitwise("BXor"+k, words, Int.Xor, from)
		addShift("Shl"+k, "Shl"+k, words, Int.Shl, from)
		addShift("Shr"+k, "Shr"+k, words, Int.Shr, from)
	}
	// The constant is on the left. The opcodes above serve where the order does not matter.
	addArithmetic("KSub", "SubK", 2, subtraction, fromConstant)
	addFloored("KMod", "ModK", 2, modulo, fromConstant)
	add("KPow", "PowK", 2, Fixed, leftToStep)
	add("KDiv", "DivK", 2, Fixed, division(fromConstant))
	addFloored("KIDiv", "IDivK", 2, floorDivision, fromConstant)
	addShift("KShl", "ShlK", 2, Int.Shl, fromConstant)
	addShift("KShr", "ShrK", 2, Int.Shr, fromConstant)

	add("Unm", "Unm", 1, Fixed, negate)
	add("BNot", "BNot", 1, Fixed, complement).unboxed = unboxedComplement
	add("Not", "Not", 1, Fixed, not)
	add("Len", "Len", 1, Fixed, length)
	add("Concat", "Concat", 1, Fixed, leftToStep)

	add("Jump", "Jump", 1, Fixed, alwaysJump)
	add("IfTrue", "Test", 1, Fixed, ifTruthy(ifSo))
	add("IfFalse", "Test", 1, Fixed, ifTruthy(ifNot))
	add("IfEq", "Eq", 1, Fixed, ifEqual(ifSo, twoTested))
	add("IfNotEq", "Eq", 1, Fixed, ifEqual(ifNot, twoTested))
	add("IfSame", "EqK", 2, Fixed, ifSame(ifSo)) // as a constant that equals only itself
	add("IfNotSame", "EqK", 2, Fixed, ifSame(ifNot))
	add("IfEqK", "EqK", 2, Fixed, ifEqual(ifSo, testedFirst))
	add("IfNotEqK", "EqK", 2, Fixed, ifEqual(ifNot, testedFirst))
	addOrder("Lt", 1, less, twoTested)
	addOrder("Le", 1, lessOrEqual, twoTested)
	addOrder("LtK", 2, less, testedFirst)
	addOrder("LeK", 2, lessOrEqual, testedFirst)
	addOrder("GtK", 2, less, constantFirst)
	addOrder("GeK", 2, lessOrEqual, constantFirst)

	add("Call", "Call", 1, Fixed, call(counted))
	add("CallOpen", "Call", 1, Open, call(upToTop))
	add("TailCall", "TailCall", 1, Fixed, tailCall(counted))
	add("TailCallOpen", "TailCall", 1, Open, tailCall(upToTop))
	add("Return", "Return", 1, Fixed, returnCounted)
	add("ReturnOpen", "Return", 1, Open, returnOpen)
	add("Return0", "Return", 1, Fixed, return0)
	add("Return1", "Return", 1, Fixed, return1)
	add("Vararg", "Vararg", 1, Fixed, vararg)
	add("PackVarargs", "PackVarargs", 1, Fixed, leftToStep)
	add("Closure", "Closure", 2, Counted, closure)
	add("ForPrep", "ForPrep", 1, Fixed, forPrep)
	add("ForLoop", "ForLoop", 1, Fixed, forLoop).unboxed = unboxedForLoop
	add("IterPrep", "IterPrep", 1, Fixed, iterPrep)
	add("IterCall", "IterCall", 1, Fixed, iterCall)
	add("IterLoop", "IterLoop", 1, Fixed, iterLoop)
	add("ToClose", "ToClose", 1, Fixed, markToClose)
	add("Close", "Close", 1, Fixed, closeFromA)

	Opcodes = append(Opcodes, variants...)
	for _, row := range fusions {
		for second := range strings.FieldsSeq(row.seconds) {
			second, fed, _ := strings.Cut(second, ".")
			Opcodes = append(Opcodes, fuse(opcodeNamed("op"+row.first), opcodeNamed("op"+second), fed))
		}
	}
}

// fusions lists the instructions that most often follow each other, in Are We Fast Yet and in the programs of
// the command's tests. A second may be a run from an earlier row. After a dot comes the operand in which
// it takes the first's result: such a run has Into in its name, and any other Then.
var fusions = []struct{ first, seconds string }{
	{"Move", "Call Move LoadK GetField GetUp TailCall IfTrue AddK"},
	{"LoadK", "Call LoadK Move Return1.a ForPrep GetField SetField.b"},
	{"Move", "MoveThenCall MoveThenMove LoadKThenCall"},
	{"GetUp", "Move MoveThenCall MoveThenMove GetField GetField.b Call Self.b GetIndex.b IfEq IfNotEq"},
	{"GetUpField", "Move MoveThenCall GetField.b"},
	{"Self", "Call.a Move MoveThenCall MoveThenMove MoveThenMoveThenCall LoadK GetField"},
	{"GetIndex", "IfFalse.a GetField SetIndex.c Call Add.c"},
	{"GetInt", "IfFalse.a"},
	{"Add", "IfLe.a SetField.b GetIndex.c ForLoop"},
	{"AddK", "SetField.b GetIndex.c SetIndex.b Call IfFalse"},
	{"SubK", "GetIndex.c SetIndexK.b Move Call GetIndexIntoIfFalse.c"},
	{"Len", "AddK.b"},
	{"GetField", "GetField GetField.b GetIndex.b SetIndex.a SetField.b Self.b Call Move GetUp Len.b Return1.a"},
	{"GetField", "Add.c AddK.b MulFloat.c SubFloat.c AddIntoSetField.c AddKIntoSetField.b GetIndexIntoIfFalse.b"},
	{"GetField", "IfTrue.a IfFalse.a IfSame.a IfNotSame.a IfEq IfNotLt IfNotLtK.a SelfIntoCall.b"},
	{"GetField", "GetFieldIntoIfTrue GetFieldIntoMulFloat"},
	{"SetField", "GetField Return0 Return1 GetUp"},
	{"SetIndex", "GetField Return0 ForLoop"},
	{"SetIndexK", "ForLoop"},
	{"IfFalse", "GetField GetUp IfLtK"},
	{"IfNotSame", "GetField"},
	{"AddFloat", "SetField.b"},
	{"AddLeft", "MulFloat"},
	{"AddRight", "SetField.b IfNotGtKFloat.a"},
	{"SubFloat", "AddLeft GetField"},
	{"SubRight", "SetField.b"},
	{"MulFloat", "AddLeft AddRight SubRight MulFloat MulLeft MulFloatThenAddRight"},
	{"MulLeft", "AddLeft AddRightIntoSetField SubRightIntoSetField"},
	{"MulKLeft", "MulLeft MulLeftThenAddLeft"},
	{"ShlK", "BXor.c BOr"},
	{"ShrK", "BXor.c BAndK.b"},
}

func init() {
	Intrinsics = []Intrinsic{
		{"NotIntrinsic", "", nativeCall.inGo},
		{"IntrinsicNext", "next", nextEntry},
		{"IntrinsicIpairsStep", "the function that ipairs returns, which only a loop does itself", nativeCall.inGo},
		{"IntrinsicIpairs", "ipairs, whose first upvalue is that function", ipairs},
		{"IntrinsicPairs", "pairs, whose first upvalue is next", pairs},
		{"IntrinsicType", "type", typeOf},
		{"IntrinsicAssert", "assert", assert},
		{"IntrinsicSelect", "select", selectArguments},
		{"IntrinsicSetMetatable", "setmetatable", setMetatable},
		{"IntrinsicGetMetatable", "getmetatable", getMetatable},
		{"IntrinsicRawGet", "rawget", rawGetOf},
		{"IntrinsicAbs", "math.abs", abs},
		{"IntrinsicFloor", "math.floor", floor},
		{"IntrinsicSqrt", "math.sqrt", sqrt},
		{"IntrinsicMin", "math.min", extreme(byBeingLess)},
		{"IntrinsicMax", "math.max", extreme(byBeingGreater)},
		{"IntrinsicByte", "string.byte", stringByteOf},
		{"IntrinsicSub", "string.sub", substring},
		{"IntrinsicFind", "string.find", findInString},
		{"IntrinsicMatch", "string.match", matchInString},
		{"IntrinsicGsub", "string.gsub", replaceInString},
		{"IntrinsicLen", "string.len", stringLength},
		{"IntrinsicInsert", "table.insert", insert},
		{"IntrinsicPcall", "pcall, whose Resume is FinishProtected", pcall},
		{"IntrinsicXpcall", "xpcall, likewise", xpcall},
		{"IntrinsicYield", "coroutine.yield", yield},
		{"IntrinsicWrapped", "what coroutine.wrap gives, whose first upvalue is the coroutine", resumeWrapped},
		{"IntrinsicResume", "coroutine.resume", resume},
		{"IntrinsicRemove", "table.remove", remove},
		{"IntrinsicUnpack", "table.unpack", unpack},
		{"IntrinsicChar", "string.char", stringChar},
		{"IntrinsicToString", "tostring", toString},
	}
}
