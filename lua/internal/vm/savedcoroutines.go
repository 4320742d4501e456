package vm

import (
	"errors"
	"math"
	"slices"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
)

// CoroutineForm is all of a coroutine but its calls.
type CoroutineForm struct {
	Status    Status
	HasFailed bool // it is dead, and keeps its calls, none of which ever goes on
	Pcalls    int
	CoroutineSettings
	Error, Resumer Value
}

// CoroutineSettings is the part that the main coroutine has too.
type CoroutineSettings struct {
	HookMask             HookMask
	HookCount, Countdown int   // the second is at least -1
	Environment          Value // a table, or nil
}

// The bounds of a coroutine's numbers. Message handlers can take a stack past MaxStack.
const (
	MaxSavedSlots = 16 * MaxStack
	MaxPcalls     = maxNesting + handlerNesting
	MaxHookCount  = math.MaxInt32
	MaxCountdown  = MaxHookCount * word
)

// CoroutineFormOf describes a coroutine.
func (s Saving) CoroutineFormOf(co Value) CoroutineForm {
	c := s.t.Context(co.Ref())
	form := CoroutineForm{Status: s.Coroutines().StatusOf(co), HasFailed: Status(s.local(co, localStatus)) == failed}
	form.HookMask, form.HookCount = s.Hooks().HookOf(co)
	if form.Countdown, form.Environment = s.local(co, localCountdown), c.Local(localEnvironment); co == s.Current() {
		form.Countdown = s.Hooks().countdown()
	}
	if form.Countdown = max(form.Countdown, -1); form.HookMask&HookCount == 0 {
		form.Countdown = 0
	}
	if form.HasFailed {
		form.Error = c.Local(localError)
	} else if form.Status == Normal {
		form.Resumer, form.Pcalls = c.Local(localResumer), s.local(co, localPcalls)
	}
	return form
}

// CallOnStack is a Call, with the positions of its values in its coroutine's Stack.
type CallOnStack struct {
	Call
	Function, FirstVararg, FirstSlot int // the first is 0 if there is none
	Stale                            int // a slot whose value is of no further use, or 0
}

// Stack lends the values of a coroutine that is not running.
func (s Saving) Stack(co Value) []Value { return s.t.Values(s.t.Context(co.Ref())) }

// Pending lends the positions of a coroutine's variables that are to be closed, in ascending order.
func (s Saving) Pending(co Value) []Value { return s.t.Retained(s.t.Context(co.Ref())) }

// AppendCalls describes the calls of a coroutine that is not running, outermost first. It fails if they could not be
// rebuilt.
func (p *Positions) AppendCalls(calls []CallOnStack, co Value) ([]CallOnStack, error) {
	form, top := p.CoroutineFormOf(co), p.topFrame(co)
	stack, _ := p.stacksOf(co)
	position := func(a addr) int { return int((a - stack) / word) }
	if form.Status == Dead && !form.HasFailed {
		return append(calls, CallOnStack{FirstSlot: 1}), nil
	}
	first, end, isSound := len(calls), p.t.Context(co.Ref()).Top(), true
	for c := top; ; c = p.below(c) {
		saved := CallOnStack{FirstSlot: position(c.base)}
		saved.Slots = max(end-saved.FirstSlot, 0)
		var placed placedCall
		if c.isCall() {
			placed.function, placed.pc, end = p.load(c.base-word), c.pc, position(p.destination(c.base, p.record(c.frame)))
			p.describeCall(&saved, c)
		}
		if c != top {
			p.dropStale(&saved, placed, continuations[calls[len(calls)-1].Return])
		}
		if placed.Call = saved.Call; c == top {
			isSound = p.mayRest(placed, form.Status, form.Resumer != Nil)
		} else {
			isSound = isSound && p.mayCall(placed, calls[len(calls)-1].Call, form.Status == Normal && form.Resumer == Nil)
		}
		if calls = append(calls, saved); !c.isCall() {
			break
		}
	}
	if slices.Reverse(calls[first:]); !isSound && !form.HasFailed {
		return nil, errBadWait
	}
	return calls, nil
}

func (p *Positions) describeCall(saved *CallOnStack, c stackCursor) {
	record := p.record(c.frame)
	saved.Function, saved.Return, saved.Want = saved.FirstSlot-1, Return(slices.Index(continuations[:], record.then)), int(record.want)-1
	saved.IsTail, saved.IsProtected, saved.HasFailed = record.marks&isTail != 0, record.flags&isProtected != 0, record.flags&hasFailed != 0
	if code := p.codeOf(p.load(c.base - word)); code != Nil {
		saved.Instruction = p.numberAt(code, c.pc)
	}
	if record.flags&hasVarargs != 0 {
		saved.Varargs = len(p.varargs(c.base))
		saved.FirstVararg = saved.FirstSlot - 2 - saved.Varargs
	}
}

// dropStale leaves a caller only the registers that are live: see isAboveRegisters.
func (p *Positions) dropStale(saved *CallOnStack, caller placedCall, then continuation) {
	if code := p.codeOf(caller.function); code == Nil || !p.holds(code, caller.pc) {
		return
	}
	if least, most, _ := p.whileCalling(caller.function, caller.pc, then); least <= most {
		saved.Slots = min(saved.Slots, most)
	}
	if in := p.instruction(caller.pc); opcodes[in.op].meaning == bytecode.Self && in.a >= *p.liveAt(p.codeOf(caller.function), caller.pc) {
		saved.Stale = saved.FirstSlot + int(in.a)
	}
}

// NewCoroutine makes a dead coroutine, for a CoroutineBuilder. May collect.
func (s Saving) NewCoroutine() (co Value) {
	s.collecting(func() (err error) {
		co, err = s.Coroutines().newContext()
		return err
	})
	s.setLocal(co, localStatus, int(Dead))
	return co
}

// SetSettings takes numbers that are within their bounds.
func (s Saving) SetSettings(co Value, settings CoroutineSettings) {
	s.setLocal(co, localHook, settings.HookCount<<8|int(settings.HookMask))
	s.setLocal(co, localCountdown, settings.Countdown)
	if s.Coroutines().SetEnvironmentOf(co, settings.Environment); co == s.Current() {
		s.Hooks().loadHook()
	}
}

// CoroutineBuilder gives a new coroutine its calls, outermost first. It lays the stacks out itself.
type CoroutineBuilder struct {
	*Positions
	co            raw.Root
	status        Status
	failed        bool
	hasResumer    bool
	top           Call
	pc            addr // of top, if that is a Lua function's
	base, reach   int  // reach is the end of the room that any frame counts on
	calls, closes int  // closes is the position of the last variable that is to be closed
}

// Build starts with a form whose values are of the right kinds. The first call to Add is for the first Call.
func (p *Positions) Build(co raw.Root, form CoroutineForm) CoroutineBuilder {
	v, status := p.t.Root(co), form.Status
	if form.HasFailed {
		status = failed
	}
	p.setLocal(v, localStatus, int(status))
	p.setLocal(v, localPcalls, form.Pcalls)
	p.t.Context(v.Ref()).SetLocal(localError, form.Error)
	p.t.Context(v.Ref()).SetLocal(localResumer, form.Resumer)
	p.SetSettings(v, form.CoroutineSettings)
	return CoroutineBuilder{Positions: p, co: co, status: form.Status, failed: form.HasFailed, hasResumer: form.Resumer != Nil, base: 1}
}

func (b *CoroutineBuilder) context() *raw.Context { return b.t.Context(b.t.Root(b.co).Ref()) }

func (b *CoroutineBuilder) placedTop() placedCall {
	placed := placedCall{Call: b.top, pc: b.pc}
	if b.calls > 1 {
		placed.function = b.Stack(b.t.Root(b.co))[b.base-1]
	}
	return placed
}

// Add appends a call whose values are all nil, for Set to fill. function is nil for the first. Each count is at most
// MaxSavedSlots. May collect.
func (b *CoroutineBuilder) Add(function Value, call Call) (CallOnStack, error) {
	saved := CallOnStack{Call: call, FirstSlot: 1}
	if b.calls > 0 {
		if err := b.enter(function, &saved); err != nil {
			return saved, err
		}
	}
	b.top, b.base, b.calls = call, saved.FirstSlot, b.calls+1
	if b.calls == 1 {
		b.reach = 1 + call.Slots + NativeSlots
		b.raiseTop(1+call.Slots, 1)
	}
	return saved, nil
}

// May collect.
func (b *CoroutineBuilder) enter(function Value, saved *CallOnStack) error {
	code, called := b.codeOf(function), b.base+b.top.Slots
	isVararg := code != Nil && *b.u8(addr(code) + codeVararg) != 0
	switch {
	case !b.IsFunction(function) || int(saved.Return) >= len(continuations) || saved.Want >= math.MaxUint8 || saved.Varargs > 0 && !isVararg:
		return errors.New("a call is malformed")
	case !b.failed && !b.mayCall(b.placedTop(), saved.Call, b.status == Normal && !b.hasResumer):
		return errBadWait
	}
	if caller := b.codeOf(b.placedTop().function); caller != Nil && b.isAboveRegisters(b.pc, continuations[saved.Return]) {
		called = max(called, b.base+int(*b.u32(addr(caller) + codeFrame)/word))
	}
	record := frame{
		returnPC: b.pc + word, want: uint8(saved.Want + 1), then: continuations[saved.Return], marks: isTail * frameMarks(b2i(saved.IsTail)),
		flags: isProtected*frameFlags(b2i(saved.IsProtected)) | hasFailed*frameFlags(b2i(saved.HasFailed)),
	}
	if saved.FirstSlot = called + 1; isVararg {
		saved.FirstVararg = called + 1 + int(*b.u8(addr(code) + codeParams))
		saved.FirstSlot, record.flags = saved.FirstVararg+saved.Varargs+2, record.flags|hasVarargs
	}
	if saved.FirstSlot+saved.Slots > MaxSavedSlots {
		return errors.New("a stack is too deep")
	}
	if b.pc = 0; code != Nil {
		var err error
		if b.pc, err = b.addressOf(code, saved.Instruction); err != nil {
			return err
		}
		b.reach = max(b.reach, saved.FirstSlot+int(*b.u32(addr(code) + codeFrame)/word))
	} else {
		b.reach = max(b.reach, saved.FirstSlot+saved.Slots+NativeSlots)
	}
	b.raiseTop(saved.FirstSlot+saved.Slots, b.calls+1, &function)

	co := b.t.Root(b.co)
	saved.Function, record.delta = saved.FirstSlot-1, uint32(slots(saved.FirstSlot-b.base))
	b.Set(called, function)
	if b.Set(saved.Function, function); isVararg {
		b.Set(saved.Function-1, SmallInt(saved.Varargs))
	}
	_, frames := b.stacksOf(co)
	*b.record(frames + addr(b.calls)*frameSize) = record
	b.context().SetCallTop((b.calls + 1) * int(frameSize/word))
	b.setLocal(co, localBase, saved.FirstSlot)
	b.setLocal(co, localPC, int(b.pc))
	return nil
}

// raiseTop also makes room for so many records and one more. A collection leaves what the frames need of the room
// above the top: see raw.ExposedSlack. May collect.
func (b *CoroutineBuilder) raiseTop(top, records int, keep ...*Value) {
	b.collecting(func() error {
		co, err := b.t.ReserveCalls(b.t.Root(b.co).Ref(), (records+1)*int(frameSize/word))
		if err == nil {
			err = b.expose(co, max(top, b.reach), MaxStack)
		}
		return err
	}, keep...)
	b.context().SetTop(top)
}

// Set writes a position that Add has given.
func (b *CoroutineBuilder) Set(position int, v Value) {
	co := b.t.Root(b.co)
	if b.Stack(co)[position] = v; v.IsRef() {
		b.t.Remember(co.Ref())
	}
}

// MarkToClose marks a slot of the last call, from 0. May collect.
func (b *CoroutineBuilder) MarkToClose(slot int) error {
	if slot >= b.top.Slots || b.base+slot <= b.closes {
		return errors.New("the variables to close are out of order")
	}
	b.closes = b.base + slot
	b.check(b.callHeap(func() error { // only the current context can retain
		current := b.t.PushRoot(b.Current())
		b.t.SetCurrent(b.t.Root(b.co).Ref())
		err := b.t.Retain(SmallInt(b.closes))
		b.t.SetCurrent(b.t.Root(current).Ref())
		b.t.TruncateRoots(current)
		return err
	}))
	if b.IsLuaFunction(b.placedTop().function) {
		b.record(b.topFrame(b.t.Root(b.co)).frame).flags |= hasToClose
	}
	return nil
}

// Finish follows the last call.
func (b *CoroutineBuilder) Finish() error {
	if b.calls == 0 || !b.failed && !b.mayRest(b.placedTop(), b.status, b.hasResumer) {
		return errBadWait
	}
	return nil
}
