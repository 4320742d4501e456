// Package bytecode defines compiled Lua functions as plain Go values, with their verifier, their
// binary form, and the names that error messages give to registers.
package bytecode

// Limits of one function.
const (
	MaxRegisters    = 255
	MaxUpvalues     = 255
	MaxShortString  = 40 // longer strings are not interned, and so cannot name a field
	MaxRecordFields = 32 // of a NewRecord
	MaxInstructions = 1 << 24
)

// PC is the index of an instruction in its function.
type PC int32

// Instruction is one operation with its operands. Those that the operation does not use are zero.
type Instruction struct {
	Op      Op
	A, B, C uint8
	// Live is the number of registers in use as the instruction starts: locals, pending temporaries
	// and its own operands. While it runs, a collection or a metamethod may overwrite any others.
	Live   uint8
	K      int32
	Target PC
	// Line is 0 in a stripped function, and in the NewCell instructions that box parameters.
	Line int32
}

// ConstantKind tells which field of a Constant holds its value.
type ConstantKind uint8

// The kinds of constant.
const (
	Nil ConstantKind = iota
	False
	True
	Integer
	Float
	String
)

// Constant is a literal value.
type Constant struct {
	Kind ConstantKind
	Bits uint64 // of an Integer or a Float
	Text string
}

// Upvalue says where a new closure finds one of its cells.
type Upvalue struct {
	Name       string // empty when stripped
	InRegister bool   // Index is a register of the enclosing function, and not one of its upvalues
	Index      uint8
}

// Local names a register for the instructions from Start up to, but not including, End.
// If closures capture the variable, the register holds its cell.
type Local struct {
	Name       string
	Register   uint8
	Start, End PC
}

// PassedLine is a line that control passes on its way into an instruction, and that has no instruction
// of its own there. Only line hooks see it.
type PassedLine struct {
	Before PC
	Line   int32
}

// Function is a compiled function. It is immutable, and states may share it.
type Function struct {
	Params      uint8
	Registers   uint8 // the size of its frame
	IsVararg    bool
	Line        int32 // of its definition; 0 for a main chunk
	LastLine    int32
	Code        []Instruction
	Constants   []Constant
	Keys        []int32 // for each NewRecord: indexes of distinct Name constants, then a count
	Upvalues    []Upvalue
	Locals      []Local      // in order of declaration
	PassedLines []PassedLine // in the order of passing
	Children    []*Function
}

// Chunk is a main function and the name of its source, as given to load.
type Chunk struct {
	Source string
	Main   *Function
}

// Meter accounts for the work done on a guest's behalf. Either call may return an error, which
// stops the work and is returned unchanged. The owner releases all charges once the work is over.
type Meter interface {
	// Charge comes before Go memory is allocated, whether it will be kept or become garbage.
	Charge(bytes int) error
	// Burn reports time spent, in steps of about one simple Lua instruction.
	Burn(steps int) error
}
