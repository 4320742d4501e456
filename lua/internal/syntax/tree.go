// Package syntax parses Lua 5.4 into a flat tree in which names are resolved and constants folded.

// The parser finds every error but one, running out of registers, in source order. Nodes hold
// indexes and no pointers, so a tree is small and costs Go's collector nothing to trace.
package syntax

import "github.com/tenure/tenure/lua/internal/bytecode"

// Indexes into a Tree. Zero means none.
type (
	NodeID     int32
	LiteralID  int32
	VariableID int32
	LabelID    int32
)

// Kind says what a node is, and what its A and B hold. A list is its first node, linked by Next.
type Kind uint8

// Expressions.
const (
	Constant Kind = iota + 1 // A: literal; B: the <const> variable that it stands for, if any
	Local                    // A: variable
	Upvalue                  // A: index among the function's upvalues; B: variable
	Vararg
	PackedVarargs // the value of Lua 5.1's arg
	Closure       // A: index among the function's children
	Table         // A: list of items, Named and Keyed; B: list of Hint, and last any Closing
	Field         // A: table; B: a literal short string
	Index         // A: table; B: key
	Call          // A: function; B: list of arguments. Also a statement.
	MethodCall    // A: object; B: list of a Constant name, then arguments. Also a statement.
	Unary         // A: operand
	Binary        // A, B: operands of arithmetic
	Compare       // A, B: operands
	Concat        // A, B: operands
	And           // A: list of two or more operands; B: its last
	Or            // as And

	Named   // a constructor's field. A: value; B: a literal short string
	Keyed   // a constructor's field. A: value; B: key
	Hint    // B: the literal name of a field that later statements store
	Closing // Line closes a constructor that takes several
)

// Statements.
const (
	Block         Kind = iota + Closing + 1 // A: list of statements; B: the line that opens it. Line is its last.
	Declare                                 // A: the first of Count variables; B: list of values
	LocalFunction                           // A: variable; B: Closure
	Assign                                  // A: list of targets; B: list of values
	If                                      // A: list of Clause
	Clause                                  // A: condition, or none for else; B: Block
	While                                   // A: condition; B: Block
	Repeat                                  // A: condition, in the scope of B: Block
	NumericFor                              // A: the first of Count variables, hidden ones included; B: Loop
	GenericFor                              // as NumericFor
	Loop                                    // A: list of values; B: Block. Line is that of its "end".
	Return                                  // A: list of values
	Break
	Goto     // A: label
	Label    // A: label
	EndLabel // a Label that only labels follow: its block's variables are out of scope
)

// Operator is that of a Unary, Binary or Compare node.
type Operator uint8

// The operators. Add to Shr, and Negate to Length, are in the order of their instructions.
const (
	Add Operator = iota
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
	Negate
	Complement
	Not
	Length
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
)

// Node is an expression or a statement.
type Node struct {
	Kind          Kind
	Operator      Operator
	Count         uint8
	Parenthesised bool
	Line          int32 // to which C Lua credits the node's own instruction
	A, B          int32
	Next          NodeID
}

// Left returns A, where it is a node.
func (n *Node) Left() NodeID { return NodeID(n.A) }

// Right returns B, where it is a node.
func (n *Node) Right() NodeID { return NodeID(n.B) }

// IsCall reports whether the node calls a function or a method.
func (n *Node) IsCall() bool { return n.Kind == Call || n.Kind == MethodCall }

// IsMultiple reports whether the node yields any number of values at the end of a list.
func (n *Node) IsMultiple() bool { return !n.Parenthesised && (n.IsCall() || n.Kind == Vararg) }

// Variable is a declared local.
type Variable struct {
	Name          LiteralID
	Register      uint8
	Captured      bool // by some closure, and so kept in a cell
	SelfCaptured  bool // a local function that refers to itself
	ToBeClosed    bool
	readOnly      bool
	isUsed        bool
	depth         uint8      // of its function; 0 for the _ENV outside the main function
	value         LiteralID  // of a compile-time constant, which has no register
	shadows       VariableID // what the name meant before
	constructedBy NodeID     // the Table that initialises it
}

// LabelInfo describes a label.
type LabelInfo struct {
	Registers uint8 // that variables hold at the label
	line      int32
	depth     uint8 // of its function
	name      LiteralID
	shadows   LabelID // a label of the same name in an enclosing function
}

// Function is a function's definition.
type Function struct {
	FirstParam     VariableID
	Params         uint8
	IsVararg       bool
	Line, LastLine int32 // 0 for the main function
	EndLine        int32 // of its last token
	Body           NodeID
	Upvalues       []bytecode.Upvalue
	Size           int   // an estimate of its instructions
	Children       int32 // the functions that it defines
	ordinal        int32 // among those of the chunk, in the order of their beginnings
	nodesBefore    NodeID
	labelsBefore   LabelID
}

// Tree holds the functions that are being parsed, and none that has ended.
type Tree struct {
	Nodes     Arena[NodeID, Node]
	Variables Arena[VariableID, Variable]
	Labels    Arena[LabelID, LabelInfo]
	Literals  Literals
}

// Drop removes a function that has been parsed. Only the literals of its nodes stay.
func (t *Tree) Drop(f *Function) {
	budget := t.Literals.budget
	t.Nodes.Release(budget, f.nodesBefore)
	t.Variables.Release(budget, f.FirstParam-1)
	t.Labels.Release(budget, f.labelsBefore)
}
