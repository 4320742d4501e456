package vm

import (
	"math"
	"sync"
	"unsafe"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/raw"
)

// linker turns the functions of one chunk into code blocks, each after its children. The blocks that have
// no parent yet are the last of the thread's roots.
type linker struct {
	workspace
	budget   *bytecode.Budget
	source   raw.Root
	longs    raw.Root // a set, or nil: equal long literals of a chunk are one string
	captures []uint16 // for each block without a parent, where its closures find their cells
	ownsCode bool     // the functions are in the workspace, and not the host's

	// For the function at hand.
	children      raw.Root // a list
	constants     raw.Root // a list
	encoded       raw.Root // its record
	firstCaptures []uint32 // of each child
	given         Value    // that, pinned, if the function was decoded from it
	record        []byte
	starts        []uint32 // of each instruction, within its stream
}

// keptLinker is all the Go memory that the linking of a small chunk needs.
type keptLinker struct {
	linker
	ownBudget bytecode.Budget
	ownSlab   *slab
	take      func(*bytecode.Function) // link
}

var linkers = sync.Pool{New: func() any {
	l := &keptLinker{ownSlab: new(slab)}
	l.take = l.link
	return l
}}

// newLinker starts a chunk with a name. The caller must defer release.
func (s *State) newLinker(source Value) *keptLinker {
	l := linkers.Get().(*keptLinker)
	l.s, l.first, l.source, l.longs = s, l.ownSlab, s.t.PushRoot(source), s.t.PushRoot(Nil)
	l.ownBudget, l.budget = *bytecode.NewBudget(&l.workspace), &l.ownBudget
	return l
}

func (l *keptLinker) release() {
	l.workspace.release(l.budget)
	l.linker, l.ownBudget = linker{}, bytecode.Budget{}
	linkers.Put(l)
}

// finish drops the linker's roots, and pushes the main function of a chunk that is whole. May collect.
func (l *linker) finish(isWhole bool) {
	last := l.s.t.PopRoot()
	if l.s.t.TruncateRoots(l.source); isWhole {
		l.s.pushMain(last)
	}
}

// May collect.
func (l *linker) linkChunk(chunk *bytecode.Chunk) {
	l.s.t.SetRoot(l.source, l.s.Strings().New(chunk.Source))
	l.linkTree(chunk.Main)
}

func (l *linker) linkTree(f *bytecode.Function) {
	for _, child := range f.Children {
		l.linkTree(child)
	}
	l.link(f)
}

// mostKeptInstructions is how many a function may have for its bytecode to stay beside its block. That of a longer
// one is decoded twice instead.
const mostKeptInstructions = 1 << 11

// link puts the code block of f in the place of its children's. May collect.
func (l *linker) link(f *bytecode.Function) {
	s := l.s
	l.budget.Burn(len(f.Code))
	first := s.t.NextRoot() - raw.Root(len(f.Children))
	l.children = l.listOf(len(f.Children), func(i int) Value { return s.t.Root(first + raw.Root(i)) })
	ownCaptures := l.findCaptures(len(f.Children))
	f.NameChildren(func(i int, name string) { s.nameCode(l.child(i), name) })
	l.encoded = s.t.PushRoot(l.encode(f))
	span, instructions := lineSpan(f), len(f.Code)
	if l.ownsCode && len(f.Code) > mostKeptInstructions { // the block takes its room, and is made from the record
		f.Code = bytecode.Recycle(l.budget, f.Code)
	}
	l.constants = l.listOf(len(f.Constants), func(i int) Value { return l.constant(f.Constants[i]) })
	if l.ownsCode {
		f.Constants = bytecode.Recycle(l.budget, f.Constants)
	}
	words := l.layOut(f, instructions)
	passed := s.t.PushRoot(l.passedLines(f))
	info := s.newInfo(span, words)
	code := s.allocateWith(s.t.NewCode, newCode.WithLength(words), &info)
	s.t.SetWeakness(code.Ref(), tenure.WeakValues)
	s.forgetDecoded()

	*s.u8(addr(code) + codeParams), *s.u8(addr(code) + codeVararg) = f.Params, uint8(b2i(f.IsVararg))
	*s.u8(addr(code) + codeUpvalues), *s.u32(addr(code) + codeFrame) = uint8(len(f.Upvalues)), uint32(f.Registers)*word
	*s.u32(addr(code) + codeLines), *s.u32(addr(code) + codeLines + 4) = uint32(f.Line), uint32(f.LastLine)
	s.storeInNew(code, codeInfo, info)
	s.storeInNew(code, codeRecord, s.t.Root(l.encoded))
	s.storeInNew(code, codeSource, s.t.Root(l.source))
	s.storeInNew(code, codeChildren, s.t.Root(l.children))
	s.storeInNew(code, codePassed, s.t.Root(passed))
	l.eachInstruction(f, func(pc int, in *bytecode.Instruction) { l.emit(f, code, pc, in) })
	s.t.TruncateRoots(first)
	s.t.PushRoot(code)
	l.captures, l.starts = l.captures[:ownCaptures], bytecode.Recycle(l.budget, l.starts)
	for _, up := range f.Upvalues {
		l.captures = bytecode.Append(l.budget, l.captures, uint16(int(up.Index)+capturedRegister*b2i(up.InRegister)))
	}
}

// eachInstruction visits those of the function at hand. visit must not collect.
func (l *linker) eachInstruction(f *bytecode.Function, visit func(pc int, in *bytecode.Instruction)) {
	if f.Code == nil {
		bytecode.EachInstruction(l.s.t.Bytes(l.s.t.Root(l.encoded).Ref()), visit)
	}
	for pc := range f.Code {
		visit(pc, &f.Code[pc])
	}
}

func (l *linker) constantAt(k int32) Value {
	return l.s.get(l.s.t.Root(l.constants), listData+slots(int(k)))
}

func (l *linker) child(i int) Value {
	return l.s.get(l.s.t.Root(l.children), listData+slots(i))
}

func (l *linker) upvaluesOf(child int) uint8 { return *l.s.u8(addr(l.child(child)) + codeUpvalues) }

// findCaptures finds those of each child, and gives where they all start. May collect.
func (l *linker) findCaptures(children int) int {
	l.firstCaptures = bytecode.Resize(l.budget, l.firstCaptures, children)
	first := len(l.captures)
	for i := children - 1; i >= 0; i-- {
		first -= int(l.upvaluesOf(i))
		l.firstCaptures[i] = uint32(first)
	}
	return first
}

// listOf pushes a root for a list, or for nil if it has no items. May collect.
func (l *linker) listOf(n int, item func(int) Value) raw.Root {
	s := l.s
	if n == 0 {
		return s.t.PushRoot(Nil)
	}
	list := s.t.PushRoot(s.allocate(newList.WithLength(n)))
	for i := range n {
		v := item(i)
		s.store(addr(s.t.Root(list))+listData+slots(i), v)
	}
	return list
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
		return s.Strings().New(k.Text)
	}
	if s.t.Root(l.longs) == Nil {
		s.t.SetRoot(l.longs, s.Tables().NewDictionary(1))
	}
	long := s.Strings().New(k.Text)
	if earlier := s.Tables().RawGet(s.t.Root(l.longs), long); earlier != Nil {
		return earlier
	}
	s.t.PushRoot(long)
	s.Tables().RawSet(s.t.Root(l.longs), long, long)
	return s.t.PopRoot()
}

// encode gives f's record, as bytes in the heap.
func (l *linker) encode(f *bytecode.Function) Value {
	if l.given != Nil {
		return l.given
	}
	most := f.MaxRecordSize()
	if most > bytecode.SlabSize {
		record := l.s.allocate(newBytes.WithLength(most))
		return l.s.shorten(record, len(f.AppendRecord(l.s.t.Bytes(record.Ref())[:0], false)))
	}
	l.record = f.AppendRecord(bytecode.Resize(l.budget, l.record, most)[:0], false)
	record := l.s.allocate(newBytes.WithLength(len(l.record)))
	copy(l.s.t.Bytes(record.Ref()), l.record)
	l.record = bytecode.Recycle(l.budget, l.record)
	return record
}

// layOut places each instruction, and gives the words of them all.
func (l *linker) layOut(f *bytecode.Function, instructions int) int {
	l.starts = bytecode.Resize(l.budget, l.starts, instructions)
	var next addr
	l.eachInstruction(f, func(pc int, in *bytecode.Instruction) {
		l.starts[pc] = uint32(next)
		var out instruction
		l.choose(f, in, &out)
		next += out.size()
	})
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
		l.s.passedLinesIn(list)[i] = passedLine{l.starts[passed.Before], uint32(passed.Line)}
	}
	return list
}

// choose writes the first word for an instruction, but for a jump's distance. Here and in the compiler, a
// structure is not copied just after its fields are written, which would stall the processor.
func (l *linker) choose(f *bytecode.Function, in *bytecode.Instruction, out *instruction) {
	out.a, out.b, out.c, out.op = in.A, in.B, in.C, plainOpcodes[in.Op]
	switch in.Op {
	case bytecode.SetField, bytecode.SetUpField:
		if out.c = cold; l.constantAt(in.K) == l.s.specials[specialEvents+int(EventMode)] {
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
		out.op += opcode(b2i(in.B == 0))
	case bytecode.TailCall:
		out.c, out.op = 0, out.op+opcode(b2i(in.B == 0))
	case bytecode.IterCall: // so that its c reads as a Call's
		out.c = in.C + 1
	case bytecode.GetField, bytecode.GetUpField, bytecode.Self:
		out.c = cold
	case bytecode.Return:
		if in.B < 3 {
			out.op = [...]opcode{opReturnOpen, opReturn0, opReturn1}[in.B]
		}
	case bytecode.Closure:
		out.c = l.upvaluesOf(int(in.K))
	case bytecode.EqK:
		if k := l.constantAt(in.K); k != Nil && k != False && k != True && l.s.tagOf(k) != tagShortString {
			out.op = opIfEqK
		}
	}
	if in.Op == bytecode.Move || in.Op >= bytecode.Add && in.Op <= bytecode.BNot {
		out.d = 1 << (in.A % 32) // see gen/paths/unboxed.go
	}
	if out.op >= opIfTrue && out.op <= opIfNotGeK && in.C == 0 {
		out.op++
	} else if in.C == 1 && out.op >= opAddK && out.op <= opShrK && reversedOpcodes[out.op] != 0 {
		out.op = reversedOpcodes[out.op]
	}
}

// capturedRegister flags the word of a Closure instruction for a cell that is in a register.
const capturedRegister = 1 << 8

// emit writes one instruction into a new block.
func (l *linker) emit(f *bytecode.Function, code Value, pc int, in *bytecode.Instruction) {
	s := l.s
	at := addr(code) + codeStream + addr(l.starts[pc])
	out := s.instruction(at)
	if l.choose(f, in, out); in.Op.HasTarget() {
		out.d = int32(l.starts[in.Target] - l.starts[pc] - word)
	}
	rest := s.values(at, int(out.size()/word))[1:]
	switch {
	case in.Op == bytecode.NewRecord:
		for i := range rest[1:] {
			rest[1+i] = l.constantAt(f.Keys[int(in.K)+i])
		}
	case in.Op == bytecode.Closure:
		rest[0] = l.child(int(in.K))
		for i := range rest[1:] {
			rest[1+i] = SmallInt(int(l.captures[int(l.firstCaptures[in.K])+i]))
		}
	case len(rest) == 1:
		rest[0] = l.constantAt(in.K)
	case len(rest) > 1:
		s.storeInNew(code, at-addr(code)+addr(unsafe.Offsetof(site{}.key)), l.constantAt(in.K))
	}
	s.describeWords(code, at, 1+len(rest), in)
}

// passedLine is a bytecode.PassedLine, with its instruction's offset in the stream.
type passedLine struct{ before, line uint32 }

// passedLinesIn lends those in a block's list, which may be nil.
func (m memory) passedLinesIn(list Value) []passedLine {
	return unsafe.Slice((*passedLine)(unsafe.Pointer(m.u8(addr(list)+bytesData))), m.length(list)/int(unsafe.Sizeof(passedLine{})))
}
