package vm

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

// tag is the byte of an object's header that says what it is to Lua. Nil and the booleans read as
// objects with tagNone, so one test of the range and one of the tag identify any object.
type tag = uint8

const (
	tagNone tag = iota // not a Lua value
	tagCell
	tagBox // an integer too wide for a Value
	tagLongString
	tagShortString // interned
	tagClosure
	tagNative
	tagUserdata
	tagThread
	tagFrozenTable // the two highest, so that one comparison admits both to a read
	tagTable
)

// The layouts, as constants for the cores. Each is checked against the heap's own in init.
const (
	word              = 8
	headerTag    addr = 3
	headerLength addr = 4

	cellValue addr = 8
	boxValue  addr = 8

	stringHash addr = 8 // of a long string, 0 until it is needed
	stringData addr = 16

	tableIdentity addr = 8
	tableShape    addr = 16
	tableMeta     addr = 24
	tableFields   addr = 32 // the table itself, a vector, or (for a dictionary) its hash part
	tableArray    addr = 40 // the table itself, a vector, or nil
	// A vector's slots start where a table's own do, so that either can hold a table's fields or its list.
	slotsData   addr = 48
	firstField       = int(slotsData / word)
	vectorHint  addr = 8  // the list's length when it was last asked for, or its size if that is unknown
	vectorFront addr = 16 // of a list longer than maxOwnList, the bytes of nils that it is known to start with

	hashUsed   addr = 8  // entries appended so far
	hashMask   addr = 16 // of a position in the index
	hashFront  addr = 24 // 32 bits: the entries before it have neither key nor value, for good; and see fingerprint.go
	hashTopKey addr = 28 // 32 bits: see lastitem.go
	hashIndex  addr = 32 // 32 bits a position: 0, or an entry's number plus one; then 32 bits an entry: its fingerprint
	hashData   addr = 40
	indexData  addr = 8

	shapeLast        addr = 8  // the place of its newest field
	shapeIndexAt     addr = 16 // the place of __index, or 0
	shapeLacks       addr = 24 // a bit for each event that it has no field for, and notRootBit
	shapeParent      addr = 32
	shapeKeys        addr = 40 // a list, shared along a line of descent
	shapeTransitions addr = 48 // a hash part with weak values, for all children but the first
	shapeOlder       addr = 56 // of a lasting shape, the one that was made before it
	shapeChild       addr = 64 // weak

	listData addr = 8

	closureIdentity addr = 8
	closureCode     addr = 16
	closureCells    addr = 24

	nativeHost     addr = 8
	nativeIndex    addr = 16 // 32 bits; the next 8 are its intrinsic
	nativeKind     addr = 20
	nativeUpvalues addr = 32

	userdataMeta        = tableMeta
	userdataValues addr = 32

	contextTop       addr = 8
	contextLimit     addr = 12
	contextRetainTop addr = 28
	contextCallTop   addr = 32
	contextValues    addr = 56
	contextRetained  addr = 64
	contextCalls     addr = 72
	contextLocals    addr = 80
	stackData        addr = 8

	codeParams   addr = 8 // four bytes, and the frame's size
	codeVararg   addr = 9
	codeUpvalues addr = 10
	codeHeat     addr = 11 // see fusion.go
	codeFrame    addr = 12
	codeLines    addr = 16 // where it is defined: first and last, 32 bits each
	codeInfo     addr = 24 // see codeinfo.go
	codeRecord   addr = 32 // its bytecode, encoded
	codeSource   addr = 40
	codeChildren addr = 48
	codePassed   addr = 56 // bytes: a passedLine for each of the bytecode's, or nil
	codeStream   addr = 64 // weak
)

// notRootBit is in the shapeLacks of every shape that has a field.
const notRootBit = 1 << eventCount

// dictionary is the shape of a table that keeps its keys in a hash part. No cache ever holds it,
// and all its fields read as zero.
const dictionary = raw.False

var (
	cellType   = tenure.MustType(tenure.TypeSpec{Name: "upvalue", Slots: []string{"value"}, Tag: tagCell})
	boxType    = tenure.MustType(tenure.TypeSpec{Name: "integer", Words: []string{"value"}, ValueLike: true, Tag: tagBox})
	stringType = tenure.MustType(tenure.TypeSpec{
		Name: "string", Words: []string{"hash"}, Tail: tenure.BytesTail, ValueLike: true, Tag: tagShortString,
	})
	tableType = tenure.MustType(tenure.TypeSpec{
		Name: "table", Slots: []string{"shape", "metatable", "fields", "array"}, Tail: tenure.SlotsTail, Keyed: true, Tag: tagTable,
	})
	vectorType = tenure.MustType(tenure.TypeSpec{
		Name: "table slots", Words: []string{"hint", "front", "unused 1", "unused 2", "unused 3"}, Tail: tenure.SlotsTail,
	})
	hashType = tenure.MustType(tenure.TypeSpec{
		Name: "table hash", Words: []string{"used", "mask", "front and top key"}, Slots: []string{"index"}, Tail: tenure.PairsTail,
	})
	indexType = tenure.MustType(tenure.TypeSpec{Name: "table index", Tail: tenure.BytesTail})
	shapeType = tenure.MustType(tenure.TypeSpec{
		Name: "shape", Words: []string{"last", "index", "lacks"}, Slots: []string{"parent", "keys", "transitions", "older"}, Tail: tenure.SlotsTail,
	})
	listType    = tenure.MustType(tenure.TypeSpec{Name: "list", Tail: tenure.SlotsTail})
	bytesType   = tenure.MustType(tenure.TypeSpec{Name: "bytes", Tail: tenure.BytesTail})
	closureType = tenure.MustType(tenure.TypeSpec{
		Name: "function", Slots: []string{"code"}, Tail: tenure.SlotsTail, Keyed: true, Tag: tagClosure,
	})
	nativeType = tenure.MustType(tenure.TypeSpec{
		Name: "native function", Words: []string{"host", "index"}, Tail: tenure.SlotsTail, Keyed: true, Tag: tagNative,
	})
	userdataType = tenure.MustType(tenure.TypeSpec{
		Name: "userdata", Words: []string{"host"}, Slots: []string{"metatable"}, Tail: tenure.SlotsTail, Keyed: true, Tag: tagUserdata,
	})
	codeType = tenure.MustType(tenure.TypeSpec{
		Name: "code", Words: []string{"signature", "lines"}, Slots: []string{"info", "record", "source", "children", "passed lines"}, Tail: tenure.SlotsTail,
	})

	newCell     = raw.BlueprintOf(cellType)
	newBox      = raw.BlueprintOf(boxType)
	newString   = raw.BlueprintOf(stringType)
	newTable    = raw.BlueprintOf(tableType)
	newVector   = raw.BlueprintOf(vectorType)
	newHash     = raw.BlueprintOf(hashType)
	newIndex    = raw.BlueprintOf(indexType)
	newShape    = raw.BlueprintOf(shapeType).WithLength(1)
	newList     = raw.BlueprintOf(listType)
	newBytes    = raw.BlueprintOf(bytesType)
	newClosure  = raw.BlueprintOf(closureType)
	newNative   = raw.BlueprintOf(nativeType)
	newUserdata = raw.BlueprintOf(userdataType)
	newCode     = raw.BlueprintOf(codeType)

	layout = raw.Layout()
)

func init() {
	for _, pair := range []struct {
		ours  addr
		heaps raw.Offset
	}{
		{headerTag, layout.Header.Tag}, {headerLength, layout.Header.Length}, {addr(layout.Zone.Here) + word, layout.Zone.End},
		{cardShift, raw.Offset(layout.Barrier.CardShift)}, {deckShift, raw.Offset(layout.Barrier.DeckShift)},
		{dirtyCard, raw.Offset(layout.Barrier.Dirty)},
		{cellValue, raw.OffsetOf(cellType, "value")}, {boxValue, raw.OffsetOf(boxType, "value")},
		{stringData, raw.TailOffset(stringType)}, {tableShape, raw.OffsetOf(tableType, "shape")},
		{slotsData, raw.TailOffset(tableType)}, {slotsData, raw.TailOffset(vectorType)},
		{hashData, raw.TailOffset(hashType)}, {indexData, raw.TailOffset(indexType)},
		{shapeChild, raw.TailOffset(shapeType)}, {listData, raw.TailOffset(listType)},
		{closureCode, raw.OffsetOf(closureType, "code")}, {closureCells, raw.TailOffset(closureType)},
		{nativeIndex, raw.OffsetOf(nativeType, "index")}, {nativeUpvalues, raw.TailOffset(nativeType)},
		{userdataMeta, raw.OffsetOf(userdataType, "metatable")}, {userdataValues, raw.TailOffset(userdataType)},
		{contextTop, layout.Context.ValueTop}, {contextLimit, layout.Context.ValueLimit}, {contextCallTop, layout.Context.CallTop},
		{contextValues, layout.Context.ValueStack}, {contextCalls, layout.Context.CallStack},
		{contextRetainTop, layout.Context.RetainTop}, {contextRetained, layout.Context.RetainStack},
		{contextLocals, layout.Context.Locals[0]}, {stackData, layout.Context.StackData},
		{codeInfo, raw.OffsetOf(codeType, "info")}, {codeStream, raw.TailOffset(codeType)},
	} {
		if pair.ours != addr(pair.heaps) {
			panic("vm: the interpreter's constants do not match the heap's layout")
		}
	}
}
