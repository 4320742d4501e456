package vm

import (
	"math"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
)

// linker turns the functions of one chunk into code blocks.
type linker struct {
	s      *State
	budget *bytecode.Budget
	source raw.Root
	longs  map[string]raw.Root // equal long literals of a chunk are one string
	record []byte
	starts []addr // of each instruction, within its stream
}

// link gives the code block of f. It may leave roots behind. May collect.
func (l *linker) link(f *bytecode.Function) Value { return l.linkAs(f, "") }

// linkAs is link for a function with a name, which only the profiler shows. May collect.
func (l *linker) linkAs(f *bytecode.Function, name string) Value {
	s := l.s
	l.budget.Burn(len(f.Code))
	names := f.ChildNames(l.budget)
	children := s.t.PushRoot(l.listOf(len(f.Children), func(i int) Value { return l.linkAs(f.Children[i], names[i]) }))
	constants := s.t.PushRoot(l.listOf(len(f.Constants), func(i int) Value { return l.constant(f.Constants[i]) }))
	record := s.t.PushRoot(l.encode(f))
	words := l.layOut(f)
	passed := s.t.PushRoot(l.passedLines(f))
	info := s.allocate(newBytes.WithLength(5*words + len(name)))
	copy(s.t.Bytes(info.Ref())[5*words:], name)
	code := s.allocateWith(s.t.NewCode, newCode.WithLength(words), &info)
	s.t.SetWeakness(code.Ref(), tenure.WeakValues)

	*s.u8(code + codeParams), *s.u8(code + codeVararg) = f.Params, uint8(b2i(f.IsVararg))
	*s.u8(code + codeUpvalues), *s.u32(code + codeFrame) = uint8(len(f.Upvalues)), uint32(f.Registers)*word
	*s.u32(code + codeLines), *s.u32(code + codeLines + 4) = uint32(f.Line), uint32(f.LastLine)
	*s.at(code + codeInfo), *s.at(code + codeRecord) = info, s.t.Root(record)
	*s.at(code + codeSource), *s.at(code + codeChildren) = s.t.Root(l.source), s.t.Root(children)
	*s.at(code + codePassed) = s.t.Root(passed)
	for pc := range f.Code {
		l.emit(f, code, pc, s.t.Root(constants))
	}
	return code
}

func (l *linker) listOf(n int, item func(int) Value) Value {
	s := l.s
	if n == 0 {
		return Nil
	}
	list := s.t.PushRoot(s.allocate(newList.WithLength(n)))
	for i := range n {
		v := item(i)
		s.store(s.t.Root(list)+listData+slots(i), v)
	}
	return s.t.Root(list)
}

func (l *linker) constant(k bytecode.Constant) Value {
	s := l.s
	switch k.Kind {
	case bytecode.Nil:
		return Nil
	case bytecode.False, bytecode.True:
		return Bool(k.Kind == bytecode.True)
	case bytecode.Integer:
		return s.Int(int64(k.Bits))
	case bytecode.Float:
		return Float(math.Float64frombits(k.Bits))
	}
	if len(k.Text) <= maxShort {
		return s.String(k.Text)
	}
	if _, ok := l.longs[k.Text]; !ok {
		l.budget.Charge(96)
		if l.longs == nil {
			l.longs = map[string]raw.Root{}
		}
		l.longs[k.Text] = s.t.PushRoot(s.String(k.Text))
	}
	return s.t.Root(l.longs[k.Text])
}

// encode gives f's record, as bytes in the heap.
func (l *linker) encode(f *bytecode.Function) Value {
	estimate := 64 + 10*len(f.Code) + 10*len(f.Constants) + 16*len(f.Locals) + 8*len(f.PassedLines)
	for _, k := range f.Constants {
		estimate += len(k.Text)
	}
	if cap(l.record) < estimate {
		l.record = bytecode.Make[byte](l.budget, estimate+estimate/4)
	}
	l.record = f.AppendRecord(l.record[:0], false)
	record := l.s.allocate(newBytes.WithLength(len(l.record)))
	copy(l.s.t.Bytes(record.Ref()), l.record)
	return record
}

// layOut places each instruction, and gives the words of them all.
func (l *linker) layOut(f *bytecode.Function) int {
	if cap(l.starts) < len(f.Code) {
		l.starts = bytecode.Make[addr](l.budget, len(f.Code)+len(f.Code)/4)
	}
	l.starts = l.starts[:len(f.Code)]
	var next addr
	for pc, in := range f.Code {
		l.starts[pc] = next
		next += choose(f, in).size()
	}
	if next > math.MaxInt32 {
		l.s.runtimeError("function too large")
	}
	return int(next / word)
}

// passedLines comes after layOut. May collect.
func (l *linker) passedLines(f *bytecode.Function) Value {
	if len(f.PassedLines) == 0 {
		return Nil
	}
	list := l.s.allocate(newBytes.WithLength(len(f.PassedLines) * int(unsafe.Sizeof(passedLine{}))))
	for i, passed := range f.PassedLines {
		l.s.passedLinesIn(list)[i] = passedLine{uint32(l.starts[passed.Before]), uint32(passed.Line)}
	}
	return list
}

// choose gives the first word for an instruction, but for a jump's distance.
func choose(f *bytecode.Function, in bytecode.Instruction) instruction {
	out := instruction{a: in.A, b: in.B, c: in.C, op: plainOpcodes[in.Op]}
	switch in.Op {
	case bytecode.SetField, bytecode.SetUpField:
		if out.c = cold; f.Constants[in.K].Text == EventMode.String() {
			out.op = opSetMode + opcode(b2i(in.Op == bytecode.SetUpField))
		}
	case bytecode.GetInt, bytecode.SetInt, bytecode.NewTable:
		out.d = in.K
	case bytecode.NewRecord:
		out.d = int32(in.C) + f.Keys[in.K+int32(in.C)]
	case bytecode.NewList:
		out.op += opcode(b2i(in.C == 0))
	case bytecode.SetList:
		out.d, out.op = in.K, out.op+opcode(b2i(in.B == 0))
	case bytecode.Call:
		out.d, out.op = (int32(in.A)+1)*word, out.op+opcode(b2i(in.B == 0))
	case bytecode.TailCall:
		out.d, out.c, out.op = (int32(in.A)+1)*word, 0, out.op+opcode(b2i(in.B == 0))
	case bytecode.IterCall: // so that it reads as a Call of its copies
		out.d, out.b, out.c = (int32(in.A)+5)*word, 3, in.C+1
	case bytecode.GetField, bytecode.GetUpField, bytecode.Self:
		out.c = cold
	case bytecode.Return:
		if in.B < 3 {
			out.op = [...]opcode{opReturnOpen, opReturn0, opReturn1}[in.B]
		}
	case bytecode.Closure:
		out.c = uint8(len(f.Children[in.K].Upvalues))
	case bytecode.EqK:
		if k := f.Constants[in.K]; k.Kind == bytecode.Integer || k.Kind == bytecode.Float || len(k.Text) > maxShort {
			out.op = opIfEqK
		}
	}
	if out.op >= opIfTrue && out.op <= opIfNotGeK && in.C == 0 {
		out.op++
	} else if in.C == 1 && out.op >= opAddK && out.op <= opShrK && reversedOpcodes[out.op] != 0 {
		out.op = reversedOpcodes[out.op]
	}
	return out
}

// capturedRegister flags the word of a Closure instruction for a cell that is in a register.
const capturedRegister = 1 << 8

// emit writes one instruction into a new block.
func (l *linker) emit(f *bytecode.Function, code Value, pc int, constants Value) {
	s, in := l.s, f.Code[pc]
	out, at := choose(f, in), code+codeStream+l.starts[pc]
	constant := func(k int32) Value { return *s.at(constants + listData + addr(k)*word) }
	if in.Op.HasTarget() {
		out.d = int32(l.starts[in.Target] - l.starts[pc] - word)
	}
	rest := s.values(at, int(out.size()/word))[1:]
	switch {
	case in.Op == bytecode.NewRecord:
		for i := range rest[1:] {
			rest[1+i] = constant(f.Keys[int(in.K)+i])
		}
	case in.Op == bytecode.Closure:
		rest[0] = *s.at(*s.at(code + codeChildren) + listData + addr(in.K)*word)
		for i, up := range f.Children[in.K].Upvalues {
			rest[1+i] = SmallInt(int(up.Index) + capturedRegister*b2i(up.InRegister))
		}
	case len(rest) == 1:
		rest[0] = constant(in.K)
	case len(rest) > 1:
		*s.at(at + addr(unsafe.Offsetof(site{}.key))) = constant(in.K)
	}
	*s.instruction(at) = out
	for a := at; a < at+out.size(); a += word {
		*s.lineAt(code, a), *s.liveAt(code, a) = uint32(in.Line), in.Live
	}
}

const bytesData = 8

// lineAt points to the line of the word at pc.
func (m memory) lineAt(code Value, pc addr) *uint32 {
	return m.u32(*m.at(code + codeInfo) + bytesData + (pc-code-codeStream)/2)
}

// liveAt points to the number of registers in use at pc.
func (m memory) liveAt(code Value, pc addr) *uint8 {
	return m.u8(*m.at(code + codeInfo) + bytesData + 4*addr(m.length(code)) + (pc-code-codeStream)/word)
}

// passedLine is a bytecode.PassedLine, with its instruction's offset in the stream.
type passedLine struct{ before, line uint32 }

// passedLinesIn lends those in a block's list, which may be nil.
func (m memory) passedLinesIn(list Value) []passedLine {
	return unsafe.Slice((*passedLine)(unsafe.Pointer(m.at(list+bytesData))), m.length(list)/int(unsafe.Sizeof(passedLine{})))
}
