package vm

import (
	"strconv"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
)

// Frame is one active call. It stays good across collections, but not across calls.
type Frame struct {
	co raw.Root // where its coroutine is kept, plus one; 0 for the current one
	// Offsets within the coroutine's stacks. top is where the next frame's function was called.
	record, base, top addr
	pc                addr
}

// FrameAt gives the call that is level calls below the top of a coroutine, nil meaning the current
// one. Any other stays on the thread's root stack until ReleaseFrame.
func (s Debug) FrameAt(co Value, level int) (Frame, bool) {
	f := Frame{record: s.frame - s.frames, base: s.base - s.stack, top: s.top - s.stack, pc: s.pc}
	if co != Nil && co != s.Current() {
		c := s.t.Context(co.Ref())
		f = Frame{
			co: s.t.PushRoot(co) + 1, record: slots(c.CallTop()) - frameSize,
			base: slots(s.local(co, localBase)), top: slots(c.Top()), pc: addr(s.local(co, localPC)),
		}
	}
	ok := level >= 0 && addr(level) < f.record/frameSize
	for ; ok && level > 0; level-- {
		f, _ = s.Caller(f)
	}
	return f, ok
}

// ReleaseFrame ends the use of what FrameAt gave, whether or not it found the level.
func (s Debug) ReleaseFrame(f Frame) {
	if f.co != 0 {
		s.t.TruncateRoots(f.co - 1)
	}
}

func (s Debug) coroutineOf(f *Frame) Value {
	if f.co == 0 {
		return s.Current()
	}
	return s.t.Root(f.co - 1)
}

func (s Debug) open(f *Frame) (base addr, record *frame) {
	stack, frames := s.stacksOf(s.coroutineOf(f))
	return stack + f.base, s.record(frames + f.record)
}

// Caller gives the frame below f, if that is a call.
func (s Debug) Caller(f Frame) (Frame, bool) {
	base, record := s.open(&f)
	s.fuel--
	return Frame{
		co: f.co, record: f.record - frameSize, pc: record.returnPC - word,
		base: f.base - addr(record.delta), top: f.base - (base - s.destination(base, record)),
	}, f.record > frameSize
}

// Depth gives the number of calls from f down, f included.
func (f Frame) Depth() int { return int(f.record / frameSize) }

// FunctionOf gives the function that a frame runs.
func (s Debug) FunctionOf(f Frame) Value {
	base, _ := s.open(&f)
	return s.load(base - word)
}

// codeOf gives the code block of a Lua function, and nil for any other value.
func (s *State) codeOf(function Value) Value {
	if !s.IsLuaFunction(function) {
		return Nil
	}
	return s.get(function, closureCode)
}

// LineOf gives the line that a frame is at, or -1.
func (s Debug) LineOf(f Frame) int {
	code := s.codeOf(s.FunctionOf(f))
	if code == Nil || s.Hooks().isStripped(code) {
		return -1
	}
	if line := s.Hooks().hookAbout(f).line; line != 0 {
		return line // it may be a passed one
	}
	if line := s.lineAt(code, f.pc); line != 0 {
		return int(line)
	}
	return int(*s.u32(addr(code) + codeLines))
}

// IsTailCall reports whether a frame took the place of its caller's.
func (s Debug) IsTailCall(f Frame) bool {
	_, record := s.open(&f)
	return record.marks&isTail != 0
}

// Transfer gives, during a call or return hook for f, the first local and the number of the values.
func (s Debug) Transfer(f Frame) (first, count int) {
	hook := s.Hooks().hookAbout(f)
	return hook.firstTransferred, hook.transferred
}

// NameOf gives the name by which a frame's function was called, and what kind of name that is.
// May collect.
func (s Debug) NameOf(f Frame) (kind, name string) {
	_, record := s.open(&f)
	if record.marks&isTail != 0 {
		return "", ""
	}
	caller, _ := s.Caller(f)
	return s.nameCallee(caller, record.then)
}

func (s Debug) nameCallee(caller Frame, then continuation) (kind, name string) {
	code := s.codeOf(s.FunctionOf(caller))
	switch {
	case then == thenHook:
		return "hook", "?"
	case then == thenFinalizer:
		return "metamethod", "__gc"
	case code == Nil:
		return "", ""
	}
	o := s.originOf(code, caller.pc, operand{source: asCallee})
	return o.kind, o.name
}

// Where gives "file:line: " for the call at a level of the current coroutine, if that is in Lua.
func (s Debug) Where(level int) string {
	return string(s.appendWhere(make([]byte, 0, messageRoom), level))
}

func (s Debug) appendWhere(text []byte, level int) []byte {
	if f, ok := s.FrameAt(Nil, level); ok {
		if line := s.LineOf(f); line > 0 {
			return s.appendPosition(text, f, line)
		}
	}
	return text
}

// position gives "file:line: " for the frame of a Lua function.
func (s Debug) position(f Frame) string { return string(s.appendPosition(nil, f, s.LineOf(f))) }

func (s Debug) appendPosition(text []byte, f Frame, line int) []byte {
	if source := s.Text(s.get(s.codeOf(s.FunctionOf(f)), codeSource)); s.Gopher {
		text = append(text, s.messages().chunkLabel(source)...)
	} else {
		text = bytecode.AppendShortSource(text, source)
	}
	return append(strconv.AppendInt(append(text, ':'), int64(line), 10), ": "...)
}

func (s Debug) shortSource(code Value) string {
	return excerpt(s.messages().chunkLabel(s.Text(s.get(code, codeSource))))
}

// findLocal gives the name and the address of local n of a frame: a variable, a temporary, or for a
// negative n an extra argument. The address is 0 for a register that is not in use. May collect.
func (s Debug) findLocal(f Frame, n int64) (name string, at addr) {
	code := s.codeOf(s.FunctionOf(f))
	name, register := "(C temporary)", n-1
	if code != Nil {
		name = "(temporary)"
		decoded, pc := s.decodeAt(code, f.pc)
		if local, ok := decoded.LocalAt(int(max(n, 0)), pc); ok {
			name, register = local.Name, int64(local.Register)
		}
	}
	base, record := s.open(&f)
	inUse := int64((f.top - f.base) / word)
	switch {
	case n < 0 && record.flags&hasVarargs != 0 && n >= -int64(len(s.varargs(base))):
		return "(vararg)", base - slots(len(s.varargs(base))+2) + addr(-n-1)*word
	case n > 0 && register < inUse:
		return name, base + addr(register)*word
	case n > 0 && code != Nil && s.isHooked(f) && register < int64(*s.u32(addr(code) + codeFrame)/word):
		return name, 0
	}
	return "", 0
}

// isHooked reports whether the frame above f is a hook's, so that all of f's registers are its own.
func (s Debug) isHooked(f Frame) bool {
	if f.co != 0 || f.record >= s.frame-s.frames {
		return false
	}
	return s.record(s.frames+f.record+frameSize).then == thenHook
}

// Local gives the name and the value of local n of a frame, or no name. May collect.
func (s Debug) Local(f Frame, n int64) (string, Value) {
	name, at := s.findLocal(f, n)
	return name, s.unboxed(s.load(at))
}

// SetLocal gives local n of a frame the value in a slot, and gives its name if it exists. The slots
// of a native function that is under way cannot be set: it relies on their types. May collect.
func (s Debug) SetLocal(f Frame, n int64, from Slot) string {
	name, at := s.findLocal(f, n)
	switch {
	case !s.IsLuaFunction(s.FunctionOf(f)):
		return ""
	case at == 0:
	case s.tagOf(s.load(at)) == tagCell:
		s.store(addr(s.load(at))+cellValue, s.Get(from))
	default:
		co := s.coroutineOf(&f).Ref()
		s.t.Context(co).SetFloor(0)
		s.storeInStack(at, s.Get(from))
		s.t.Remember(co)
	}
	return name
}
