package raw

import (
	"unsafe"

	"github.com/tenure/tenure/internal/gc"
	"github.com/tenure/tenure/internal/object"
)

// Sizes that a runtime can rely on.
const (
	// ContextLocals is the number of local slots in a context.
	ContextLocals = object.ContextLocals
	// ExposedSlack is how many exposed slots above the top stay exposed across a collection.
	ExposedSlack = gc.ExposedSlack
)

// exposeStep is how far Expose goes beyond what is asked.
const exposeStep = 64

// Context is the inside of a context object, lent from the heap: one coroutine's value stack, retain
// stack (temporary roots), call stack (words that are never traced) and local slots. Positions count
// words. Stores into a context have no barrier: after writing to one that is neither the current nor
// the spare context of a thread, call Remember.
type Context struct{ core object.Context }

// NewContext makes a context with empty stacks. It is a Keyed object like any other, and is
// collected when it is unreachable. May collect.
func (t *Thread) NewContext() (Ref, error) {
	obj, err := t.core.Allocate(object.ContextType.Header())
	return Ref(obj), err
}

// Context lends the inside of a context object.
func (t *Thread) Context(ctx Ref) *Context {
	t.Check(Value(ctx))
	return (*Context)(unsafe.Add(t.core.Memory.Base, ctx))
}

// Current gives the thread's current context, or 0.
func (t *Thread) Current() Ref { return Ref(t.core.Context) }

// SetCurrent changes the current context, which is a root.
func (t *Thread) SetCurrent(ctx Ref) { t.core.SwitchContext(object.Ref(ctx)) }

// Spare gives the thread's spare context, or 0.
func (t *Thread) Spare() Ref { return Ref(t.core.Spare) }

// SetSpare changes the spare context: a second root, with which a host can call in without
// allocating while the current one is busy.
func (t *Thread) SetSpare(ctx Ref) { t.core.SetSpare(object.Ref(ctx)) }

// Remember is the write barrier for a whole context.
func (t *Thread) Remember(ctx Ref) { t.core.RememberContext(object.Ref(ctx)) }

// Top gives the height of the value stack. Only the slots below it are traced.
func (c *Context) Top() int { return int(c.core.Top) }

// SetTop changes the height of the value stack, which must not pass Limit.
func (c *Context) SetTop(n int) { c.core.Top = uint32(n) }

// Limit gives the end of the exposed slots: those that hold nil or a value written since the last
// collection. A collection may lower it to ExposedSlack above the top.
func (c *Context) Limit() int { return int(c.core.Limit) }

// LowerLimit withdraws the exposed slots from n up, but none below the top.
func (c *Context) LowerLimit(n int) { c.core.Limit = uint32(max(min(n, c.Limit()), c.Top())) }

// Floor gives the slot below which the runtime has promised not to write. It is 0 at first.
func (c *Context) Floor() int { return int(c.core.Floor) }

// SetFloor promises that the runtime will neither write to the value stack below slot n, nor lower
// its top below n, before it calls SetFloor again. Young collections then stop rescanning that part.
func (c *Context) SetFloor(n int) {
	floor, marks := uint32(n), &c.core.LowWater
	c.core.Floor, marks[0], marks[1] = floor, min(marks[0], floor), min(marks[1], floor)
}

// CallTop gives the height of the call stack.
func (c *Context) CallTop() int { return int(c.core.CallTop) }

// SetCallTop changes the height of the call stack, within what ReserveCalls has made room for.
// A collection may shrink that room to ExposedSlack words above the top.
func (c *Context) SetCallTop(n int) { c.core.CallTop = uint32(n) }

// CallBottom gives what SetCallBottom stored.
func (c *Context) CallBottom() int { return int(c.core.CallBottom) }

// SetCallBottom records where the frames of the host's innermost call start.
func (c *Context) SetCallBottom(n int) { c.core.CallBottom = uint32(n) }

// Position gives what SetPosition stored.
func (c *Context) Position() uint32 { return c.core.Position }

// SetPosition records the runtime's place in its code.
func (c *Context) SetPosition(position uint32) { c.core.Position = position }

// Local reads a local slot.
func (c *Context) Local(i int) Value { return Value(c.core.Locals[i]) }

// SetLocal writes a local slot.
func (c *Context) SetLocal(i int, v Value) { c.core.Locals[i] = object.Value(v) }

// Values lends the exposed slots of a context's value stack.
func (t *Thread) Values(c *Context) []Value {
	return unsafe.Slice((*Value)(unsafe.Add(t.core.Memory.Base, c.core.Values+object.StackData)), c.core.Limit)
}

// Calls lends all the room of a context's call stack.
func (t *Thread) Calls(c *Context) []uint64 {
	mem := t.core.Memory
	return unsafe.Slice(mem.Word(object.StackSlot(c.core.Calls, 0)), mem.StackCapacity(c.core.Calls))
}

// Expose raises a context's Limit to at least n, and gives the context's reference afterwards.
// May collect.
func (t *Thread) Expose(ctx Ref, n int) (Ref, error) {
	ctx, err := t.reserve(ctx, gc.ValueStack, t.Context(ctx).core.Values, n)
	if c := &t.Context(ctx).core; err == nil && int(c.Limit) < n {
		limit := min(uint32(n)+exposeStep, t.core.Memory.StackCapacity(c.Values))
		clear(t.core.Memory.Values(object.StackSlot(c.Values, c.Limit), object.StackSlot(c.Values, limit)))
		c.Limit = limit
	}
	return ctx, err
}

// ReserveCalls makes room for n words in all on a context's call stack, and gives the context's
// reference afterwards. May collect.
func (t *Thread) ReserveCalls(ctx Ref, n int) (Ref, error) {
	return t.reserve(ctx, gc.CallStack, t.Context(ctx).core.Calls, n)
}

func (t *Thread) reserve(ctx Ref, which gc.Stack, stack object.Ref, n int) (Ref, error) {
	if n <= int(t.core.Memory.StackCapacity(stack)) {
		return ctx, nil
	}
	grown, err := t.core.GrowStack(object.Ref(ctx), which, n)
	return Ref(grown), err
}

// Retain pushes v on the current context's retain stack. May collect.
func (t *Thread) Retain(v Value) error {
	c := &t.Context(t.Current()).core
	if n := c.RetainTop + 1; n > t.core.Memory.StackCapacity(c.Retained) {
		t.PushRoot(v)
		_, err := t.reserve(t.Current(), gc.RetainStack, c.Retained, int(n))
		if v = t.PopRoot(); err != nil {
			return err
		}
		c = &t.Context(t.Current()).core
	}
	*t.core.Memory.Slot(object.StackSlot(c.Retained, c.RetainTop)) = object.Value(v)
	c.RetainTop++
	return nil
}

// Retained lends the contents of a context's retain stack, oldest first.
func (t *Thread) Retained(c *Context) []Value {
	return unsafe.Slice((*Value)(unsafe.Add(t.core.Memory.Base, c.core.Retained+object.StackData)), c.core.RetainTop)
}

// Release pops n values off the retain stack.
func (c *Context) Release(n int) { c.core.RetainTop -= uint32(n) }
