package bytecode

import (
	"fmt"
)

// operands is a set of an instruction's fields.
type operands uint8

const (
	hasA operands = 1 << iota
	hasB
	hasC
	hasK
	hasTarget
	hasLine // in records only

	ab  = hasA | hasB
	abc = ab | hasC
	abk = ab | hasK
	ak  = hasA | hasK

	testA  = hasA | hasC | hasTarget
	testAB = testA | hasB
	testAK = testA | hasK
)

// formats gives each operation's name, the fields that it uses, and the metamethod that it may call.
var formats = [OpCount]struct {
	name     string
	operands operands
	event    string
}{
	Move:        {"Move", ab, ""},
	LoadK:       {"LoadK", ak, ""},
	LoadNil:     {"LoadNil", ab, ""},
	NewCell:     {"NewCell", ab, ""},
	GetCell:     {"GetCell", ab, ""},
	SetCell:     {"SetCell", ab, ""},
	GetUp:       {"GetUp", ab, ""},
	SetUp:       {"SetUp", ab, ""},
	GetUpField:  {"GetUpField", abk, "index"},
	SetUpField:  {"SetUpField", abk, "newindex"},
	GetField:    {"GetField", abk, "index"},
	SetField:    {"SetField", abk, "newindex"},
	Self:        {"Self", abk, "index"},
	GetIndex:    {"GetIndex", abc, "index"},
	SetIndex:    {"SetIndex", abc, "newindex"},
	SetIndexK:   {"SetIndexK", abk, "newindex"},
	GetInt:      {"GetInt", abk, "index"},
	SetInt:      {"SetInt", abk, "newindex"},
	NewTable:    {"NewTable", ak | hasC, ""},
	NewRecord:   {"NewRecord", abc | hasK, ""},
	NewList:     {"NewList", abc, ""},
	SetList:     {"SetList", abk, ""},
	Add:         {"Add", abc, "add"},
	Sub:         {"Sub", abc, "sub"},
	Mul:         {"Mul", abc, "mul"},
	Mod:         {"Mod", abc, "mod"},
	Pow:         {"Pow", abc, "pow"},
	Div:         {"Div", abc, "div"},
	IDiv:        {"IDiv", abc, "idiv"},
	BAnd:        {"BAnd", abc, "band"},
	BOr:         {"BOr", abc, "bor"},
	BXor:        {"BXor", abc, "bxor"},
	Shl:         {"Shl", abc, "shl"},
	Shr:         {"Shr", abc, "shr"},
	AddK:        {"AddK", abc | hasK, "add"},
	SubK:        {"SubK", abc | hasK, "sub"},
	MulK:        {"MulK", abc | hasK, "mul"},
	ModK:        {"ModK", abc | hasK, "mod"},
	PowK:        {"PowK", abc | hasK, "pow"},
	DivK:        {"DivK", abc | hasK, "div"},
	IDivK:       {"IDivK", abc | hasK, "idiv"},
	BAndK:       {"BAndK", abc | hasK, "band"},
	BOrK:        {"BOrK", abc | hasK, "bor"},
	BXorK:       {"BXorK", abc | hasK, "bxor"},
	ShlK:        {"ShlK", abc | hasK, "shl"},
	ShrK:        {"ShrK", abc | hasK, "shr"},
	Unm:         {"Unm", ab, "unm"},
	BNot:        {"BNot", ab, "bnot"},
	Not:         {"Not", ab, ""},
	Len:         {"Len", ab, "len"},
	Concat:      {"Concat", abc, "concat"},
	Jump:        {"Jump", hasTarget, ""},
	Test:        {"Test", testA, ""},
	Eq:          {"Eq", testAB, "eq"},
	Lt:          {"Lt", testAB, "lt"},
	Le:          {"Le", testAB, "le"},
	EqK:         {"EqK", testAK, ""},
	LtK:         {"LtK", testAK, "lt"},
	LeK:         {"LeK", testAK, "le"},
	GtK:         {"GtK", testAK, "lt"},
	GeK:         {"GeK", testAK, "le"},
	Call:        {"Call", abc, ""},
	TailCall:    {"TailCall", ab, ""},
	Return:      {"Return", ab, "close"},
	Vararg:      {"Vararg", hasA | hasC, ""},
	PackVarargs: {"PackVarargs", hasA, ""},
	Closure:     {"Closure", ak, ""},
	ForPrep:     {"ForPrep", hasA | hasTarget, ""},
	ForLoop:     {"ForLoop", hasA | hasTarget, ""},
	IterPrep:    {"IterPrep", hasA | hasTarget, ""},
	IterCall:    {"IterCall", hasA | hasC, ""},
	IterLoop:    {"IterLoop", hasA | hasTarget, ""},
	ToClose:     {"ToClose", hasA, ""},
	Close:       {"Close", hasA, "close"},
}

func (op Op) String() string {
	if op >= OpCount {
		return fmt.Sprintf("Op(%d)", uint8(op))
	}
	return formats[op].name
}

// HasTarget reports whether the operation may go to its Target.
func (op Op) HasTarget() bool { return formats[op].operands&hasTarget != 0 }

// nonZero returns the operands that are not zero.
func (in *Instruction) nonZero() operands {
	has := func(is bool) operands { return operands(flag(is)) }
	return has(in.A != 0)*hasA | has(in.B != 0)*hasB | has(in.C != 0)*hasC | has(in.K != 0)*hasK | has(in.Target != 0)*hasTarget
}

// written returns the registers that the instruction gives a value: count of them, from first.
// An open result counts as one.
func (in *Instruction) written() (first, count int) {
	a := int(in.A)
	switch in.Op {
	case SetCell, SetUp, SetUpField, SetField, SetIndex, SetIndexK, SetInt, SetList,
		Jump, Test, Eq, Lt, Le, EqK, LtK, LeK, GtK, GeK, Return, IterPrep, ToClose, Close:
		return 0, 0
	case LoadNil:
		return a, int(in.B)
	case Self:
		return a, 2
	case Call, Vararg:
		if in.C != 0 {
			return a, int(in.C) - 1
		}
	case ForPrep, ForLoop:
		return a, 4
	case IterCall:
		return a + 4, int(in.C)
	case IterLoop:
		return a + 2, 1
	}
	return a, 1
}

// producesOpen reports whether the instruction leaves any number of values for the next.
func (in *Instruction) producesOpen() bool {
	return in.Op == TailCall || (in.Op == Call || in.Op == Vararg) && in.C == 0
}

// consumesOpen reports whether the instruction takes the values that the previous one left,
// and the lowest register at which they may start.
func (in *Instruction) consumesOpen() (first int, ok bool) {
	switch in.Op {
	case Call, TailCall, SetList:
		return int(in.A) + 1, in.B == 0
	case Return:
		return int(in.A), in.B == 0
	case NewList:
		return int(in.B), in.C == 0
	}
	return 0, false
}

// usesConstant reports whether K is the index of a constant.
func (op Op) usesConstant() bool {
	switch op {
	case GetInt, SetInt, NewTable, NewRecord, SetList, Closure:
		return false
	}
	return formats[op].operands&hasK != 0
}
