package object

import "unsafe"

// ContextLocals is the number of local slots in a context.
const ContextLocals = 10

// Context is the layout of a context object: one coroutine's stacks. Positions count words.
//
// The stacks are separate objects that hold no slots of their own: the collector traces the value
// and retain stacks through their context, up to their tops, and never traces the call stack.
type Context struct {
	Header Header

	// Slots from Top up to Limit are exposed: each is nil or was written since the last
	// collection, so Top may rise over them. Those above Limit hold rubbish.
	Top, Limit uint32
	// The runtime writes no slot below Floor without lowering it first.
	Floor uint32
	// LowWater[0] is the first slot that may point to the nursery, and LowWater[1] the first that
	// may point to either young space. LowWater[1] <= LowWater[0] <= Floor.
	LowWater [2]uint32

	RetainTop           uint32
	CallTop, CallBottom uint32
	// Attached is set during a young collection in a thread's current or spare context. That is a
	// root, and its card is ignored.
	Attached uint32
	Position uint32 // the runtime's saved position in its code
	Identity uint64

	Values, Retained, Calls Ref
	Locals                  [ContextLocals]Value
}

// StackData is the offset of a stack's first word.
const StackData = Word

// ContextSlots is the offset of a context's first slot.
const ContextSlots = Addr(unsafe.Offsetof(Context{}.Values))

// The types of a context and of its stacks.
var (
	ContextType = MustRegister(Spec{
		Name:  "context",
		Words: []string{"top", "floor", "marks", "call top", "position"},
		Slots: []string{"value stack", "retain stack", "call stack",
			"local 0", "local 1", "local 2", "local 3", "local 4", "local 5", "local 6", "local 7", "local 8", "local 9"},
		Keyed: true, Context: true,
	})
	StackType = MustRegister(Spec{Name: "stack", Tail: BytesTail})
)

// StackSlot gives the address of word i of stack.
func StackSlot(stack Ref, i uint32) Addr { return Addr(stack) + StackData + Addr(i)*Word }

// StackCapacity gives the number of words in stack. It is 0 for nil, whose header reads as zero.
func (m Memory) StackCapacity(stack Ref) uint32 { return uint32(m.Header(stack).Length() / Word) }

// ValueSlots gives the live slots of the value stack.
func (c *Context) ValueSlots() Range {
	return Range{StackSlot(c.Values, 0), StackSlot(c.Values, c.Top)}
}

// RetainedSlots gives the live slots of the retain stack.
func (c *Context) RetainedSlots() Range {
	return Range{StackSlot(c.Retained, 0), StackSlot(c.Retained, c.RetainTop)}
}
