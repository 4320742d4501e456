package bytecode

// Op is an operation of the register machine.
//
// In the comments R[x] is a register, U[x] the value in an upvalue's cell, Const the constant
// whose index is K, and Name the same where it must be a string of at most MaxShortString bytes.
// An open count is 0, and means "up to the last value that the previous instruction left";
// any other count is one more than the number of values.
type Op uint8

// The operations.
const (
	Move    Op = iota // R[A] = R[B]
	LoadK             // R[A] = Const
	LoadNil           // R[A], ..., R[A+B-1] = nil

	NewCell // R[A] = a new cell that holds R[B]
	GetCell // R[A] = the value in the cell R[B]
	SetCell // the value in the cell R[A] = R[B]
	GetUp   // R[A] = U[B]
	SetUp   // U[A] = R[B]

	GetUpField // R[A] = U[B][Name]
	SetUpField // U[A][Name] = R[B]
	GetField   // R[A] = R[B][Name]
	SetField   // R[A][Name] = R[B]
	Self       // R[A], R[A+1] = R[B][Name], R[B]
	GetIndex   // R[A] = R[B][R[C]]
	SetIndex   // R[A][R[B]] = R[C]
	SetIndexK  // R[A][R[B]] = Const
	GetInt     // R[A] = R[B][K], for the integer K >= 1
	SetInt     // R[A][K] = R[B], for the integer K >= 1

	NewTable  // R[A] = {}, with room for C named fields and K list items
	NewRecord // R[A] = {[Keys[K+i]] = R[B+i]} for i < C; Keys[K+C] is room for further fields
	NewList   // R[A] = {R[B], ...}, with the count C, which may be open
	SetList   // R[A][K+i] = R[A+i] for i from 1, with the count B, which may be open

	// R[A] = R[B] op R[C]
	Add
	Sub
	Mul
	Mod
	Pow
	Div
	IDiv
	BAnd
	BOr
	BXor
	Shl
	Shr

	// R[A] = R[B] op Const if C is 0, and Const op R[B] if it is 1. Const is a number.
	AddK
	SubK
	MulK
	ModK
	PowK
	DivK
	IDivK
	BAndK
	BOrK
	BXorK
	ShlK
	ShrK

	Unm    // R[A] = -R[B]
	BNot   // R[A] = ~R[B]
	Not    // R[A] = not R[B]
	Len    // R[A] = #R[B]
	Concat // R[A] = R[B] .. ... .. R[B+C-1], for C >= 2; it may overwrite its operands

	// A test goes to Target when its outcome is C: 1 for true, 0 for false.
	Jump // go to Target
	Test // R[A] is neither nil nor false
	Eq   // R[A] == R[B]
	Lt   // R[A] < R[B]
	Le   // R[A] <= R[B]
	EqK  // R[A] == Const
	LtK  // R[A] < Const, a number
	LeK  // R[A] <= Const, a number
	GtK  // Const < R[A], a number
	GeK  // Const <= R[A], a number

	Call        // R[A], ... = R[A](R[A+1], ...), with the argument count B and the result count C
	TailCall    // return R[A](R[A+1], ...), with the count B; an open Return of R[A] follows
	Return      // return R[A], ..., with the count B, after closing the frame's pending variables
	Vararg      // R[A], ... = ..., with the count C
	PackVarargs // R[A] = table.pack(...)
	Closure     // R[A] = a closure of Children[K]

	// R[A], R[A+1] and R[A+2] are a numeric loop's start, limit and step; R[A+3] is its variable.
	ForPrep // begin the loop, or go to Target, just past its ForLoop, if it has no turns
	ForLoop // advance, and go to Target, the body, unless the loop is over

	// R[A] to R[A+3] are a generic loop's iterator, state, control and closing values; its
	// variables start at R[A+4]. The frame reaches at least R[A+6].
	IterPrep // mark R[A+3] as ToClose does, and go to Target, the loop's IterCall
	IterCall // R[A+4], ..., R[A+3+C] = R[A](R[A+1], R[A+2]); an IterLoop follows
	IterLoop // unless R[A+4] is nil, copy it to R[A+2] and go to Target, the body

	ToClose // R[A] is to be closed; a NewCell may box it afterwards
	Close   // close the pending variables in R[A] and above

	OpCount // the number of operations
)
