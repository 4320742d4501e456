package bytecode

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// A record is a function's fields in order of declaration, with a count before each list. Numbers
// wider than a byte are varints. An instruction is its operation, the set of fields that follow, and
// Live; then come its operands that are not zero, and its line if that differs from the last.

// The fewest bytes that encode an element, which bound the counts that a record can claim.
const (
	minInstructionBytes = 3
	minUpvalueBytes     = 3
	minLocalBytes       = 4
	minPassedLineBytes  = 2
)

var (
	errTruncated = errors.New("truncated chunk")
	errOverflow  = errors.New("integer overflow")
)

// AppendRecord encodes f, with the number of its children but not the children themselves.
// Stripping leaves out the lines of instructions and the names of variables.
func (f *Function) AppendRecord(dst []byte, strip bool) []byte {
	dst = append(dst, f.Params, f.Registers, flag(f.IsVararg))
	dst = appendNumber(appendNumber(dst, f.Line), f.LastLine)
	dst = appendCode(dst, f.Code, strip)
	dst = appendNumber(dst, len(f.Constants))
	for _, c := range f.Constants {
		dst = appendConstant(dst, c)
	}
	dst = appendNumber(dst, len(f.Keys))
	for _, key := range f.Keys {
		dst = appendNumber(dst, key)
	}
	dst = appendNumber(dst, len(f.Upvalues))
	for _, up := range f.Upvalues {
		if strip {
			up.Name = ""
		}
		dst = append(appendText(dst, up.Name), flag(up.InRegister), up.Index)
	}
	locals, passedLines := f.Locals, f.PassedLines
	if strip {
		locals, passedLines = nil, nil
	}
	dst = appendNumber(dst, len(locals))
	for _, local := range locals {
		dst = append(appendText(dst, local.Name), local.Register)
		dst = appendNumber(appendNumber(dst, local.Start), local.End)
	}
	dst = appendNumber(dst, len(passedLines))
	for _, passed := range passedLines {
		dst = appendNumber(appendNumber(dst, passed.Before), passed.Line)
	}
	return appendNumber(dst, len(f.Children))
}

// MaxRecordSize bounds what AppendRecord adds.
func (f *Function) MaxRecordSize() int {
	const number = binary.MaxVarintLen32
	size := 3 + 9*number + len(f.Keys)*number + len(f.PassedLines)*2*number
	for i := range f.Code {
		in := &f.Code[i]
		size += minInstructionBytes + int(flag(in.A != 0)+flag(in.B != 0)+flag(in.C != 0)) + numberSize(in.K) + numberSize(in.Target)
		size += number * int(flag(i == 0 || in.Line != f.Code[i-1].Line))
	}
	for _, c := range f.Constants {
		size += 1 + binary.MaxVarintLen64 + len(c.Text)
	}
	for _, up := range f.Upvalues {
		size += 2 + number + len(up.Name)
	}
	for _, local := range f.Locals {
		size += minLocalBytes + numberSize(len(local.Name)) + len(local.Name) + numberSize(local.Start) + numberSize(local.End)
	}
	return size
}

func appendCode(dst []byte, code []Instruction, strip bool) []byte {
	dst = appendNumber(dst, len(code))
	var line int32
	for i := range code {
		in := &code[i]
		fields := in.nonZero()
		if !strip && in.Line != line {
			fields |= hasLine
		}
		dst = appendOperand(appendOperand(appendOperand(append(dst, byte(in.Op), byte(fields), in.Live), in.A), in.B), in.C)
		if fields&hasK != 0 {
			dst = appendNumber(dst, in.K)
		}
		if fields&hasTarget != 0 {
			dst = appendNumber(dst, in.Target)
		}
		if fields&hasLine != 0 {
			dst = binary.AppendVarint(dst, int64(in.Line-line))
			line = in.Line
		}
	}
	return dst
}

func appendOperand(dst []byte, value uint8) []byte {
	if value != 0 {
		dst = append(dst, value)
	}
	return dst
}

func appendConstant(dst []byte, c Constant) []byte {
	dst = append(dst, byte(c.Kind))
	switch c.Kind {
	case Integer:
		return binary.AppendVarint(dst, int64(c.Bits))
	case Float:
		return binary.LittleEndian.AppendUint64(dst, c.Bits)
	case String:
		return appendText(dst, c.Text)
	}
	return dst
}

func appendNumber[T int | int32 | PC](dst []byte, n T) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

// numberSize gives what appendNumber adds, or nothing for zero.
func numberSize[T int | int32 | PC](n T) int { return (bits.Len64(uint64(n)) + 6) / 7 }

func appendText(dst []byte, text string) []byte {
	return append(appendNumber(dst, len(text)), text...)
}

func flag(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// DecodeRecord is the inverse of AppendRecord. The function's Children are nil, it shares no memory
// with record, and it is not verified. The meter may be nil.
func DecodeRecord(record []byte, meter Meter) (f *Function, err error) {
	d := decoder{data: record, budget: NewBudget(meter)}
	if err := Catch(func() { f = d.record(); d.budget.Flush() }); err != nil {
		return nil, err
	}
	return f, nil
}

// LoadRecord decodes and verifies one record, whose children have been loaded already. Those have only their
// Upvalues, which must be in the budget's memory.
func LoadRecord(record []byte, budget *Budget, children int, upvaluesOf func(child int) []Upvalue) (f *Function, err error) {
	d := decoder{data: record, budget: budget}
	err = Catch(func() {
		if f = d.record(); len(f.Children) != children || len(d.data) > 0 {
			d.fail(errors.New("a function does not match its record"))
		}
		for i := range f.Children {
			f.Children[i] = New[Function](budget)
			f.Children[i].Upvalues = upvaluesOf(i)
		}
		if err := verifyOne(f, budget); err != nil {
			d.fail(err)
		}
	})
	return f, err
}

// DecodeVariables gives only the upvalues and the locals of a record.
func DecodeVariables(record []byte) (upvalues []Upvalue, locals []Local, err error) {
	d := decoder{data: record, budget: NewBudget(nil), onlyVariables: true}
	err = Catch(func() {
		f := d.record()
		upvalues, locals = f.Upvalues, f.Locals
	})
	return upvalues, locals, err
}

// decoder reads records, and aborts at the first fault.
type decoder struct {
	data          []byte // what is left
	budget        *Budget
	onlyVariables bool // skip the code and the constants
	damaged       bool // the abort came from the data, and not from the meter
}

func (d *decoder) fail(err error) {
	d.damaged = true
	Abort(err)
}

func (d *decoder) record() *Function {
	f := New[Function](d.budget)
	d.signature(f)
	f.Code = d.code()
	if n := d.count(1); d.onlyVariables {
		d.skipConstants(n)
	} else {
		f.Constants = Make[Constant](d.budget, n)
		for i := range f.Constants {
			f.Constants[i] = d.constant()
		}
	}
	f.Keys = Make[int32](d.budget, d.count(1))
	for i := range f.Keys {
		f.Keys[i] = d.number()
	}
	f.Upvalues = Make[Upvalue](d.budget, d.count(minUpvalueBytes))
	for i := range f.Upvalues {
		f.Upvalues[i] = Upvalue{Name: d.text(), InRegister: d.byte() != 0, Index: d.byte()}
	}
	f.Locals = Make[Local](d.budget, d.count(minLocalBytes))
	for i := range f.Locals {
		f.Locals[i] = Local{Name: d.text(), Register: d.byte(), Start: PC(d.number()), End: PC(d.number())}
	}
	if d.onlyVariables {
		return f
	}
	f.PassedLines = Make[PassedLine](d.budget, d.count(minPassedLineBytes))
	for i := range f.PassedLines {
		f.PassedLines[i] = PassedLine{Before: PC(d.number()), Line: d.number()}
	}
	children := int(d.number())
	if children > len(f.Code) {
		d.fail(errors.New("more functions than instructions"))
	}
	f.Children = Make[*Function](d.budget, children)
	return f
}

func (d *decoder) code() (code []Instruction) {
	n := d.count(minInstructionBytes)
	if d.onlyVariables {
		d.skipInstructions(n)
		return nil
	}
	code = Make[Instruction](d.budget, n)
	d.instructions(n, func(pc int, in *Instruction) { code[pc] = *in })
	return code
}

// skipInstructions is instructions for a snapshot, which reads the record of every function.
func (d *decoder) skipInstructions(n int) {
	data, at := d.data, 0
	for ; n > 0 && at+1 < len(data); n-- {
		fields := operands(data[at+1])
		at += 3 + bits.OnesCount8(uint8(fields&(hasA|hasB|hasC)))
		for numbers := bits.OnesCount8(uint8(fields & (hasK | hasTarget | hasLine))); numbers > 0 && at < len(data); at++ {
			numbers -= int(^data[at] >> 7)
		}
	}
	d.take(at + n)
}

// EachInstruction visits the code in a record that AppendRecord has made.
func EachInstruction(record []byte, visit func(pc int, in *Instruction)) {
	d := decoder{data: record, budget: NewBudget(nil)}
	d.signature(new(Function))
	d.instructions(d.count(minInstructionBytes), visit)
}

func (d *decoder) signature(f *Function) {
	f.Params, f.Registers, f.IsVararg = d.byte(), d.byte(), d.byte() != 0
	f.Line, f.LastLine = d.number(), d.number()
}

func (d *decoder) instructions(n int, visit func(pc int, in *Instruction)) {
	var line int32
	in := new(Instruction)
	for pc := range n {
		in.K, in.Target = 0, 0
		in.Op = Op(d.byte())
		fields := operands(d.byte())
		in.Live = d.byte()
		in.A, in.B, in.C = d.operand(fields&hasA), d.operand(fields&hasB), d.operand(fields&hasC)
		if fields&hasK != 0 {
			in.K = d.number()
		}
		if fields&hasTarget != 0 {
			in.Target = PC(d.number())
		}
		if fields&hasLine != 0 {
			line += int32(d.signed())
		}
		in.Line = line
		visit(pc, in)
		d.budget.Burn(2)
	}
}

func (d *decoder) operand(present operands) uint8 {
	if present == 0 {
		return 0
	}
	return d.byte()
}

func (d *decoder) constant() Constant {
	c := Constant{Kind: ConstantKind(d.byte())}
	switch c.Kind {
	case Integer:
		c.Bits = uint64(d.signed())
	case Float:
		c.Bits = binary.LittleEndian.Uint64(d.take(8))
	case String:
		c.Text = d.text()
	}
	return c
}

func (d *decoder) skipConstants(n int) {
	for range n {
		if len(d.data) > 0 && ConstantKind(d.data[0]) == String {
			d.byte()
			d.take(int(d.number()))
		} else {
			d.constant()
		}
	}
}

func (d *decoder) take(n int) []byte {
	if n > len(d.data) {
		d.fail(errTruncated)
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) byte() byte { return d.take(1)[0] }

// skipVarint takes the size that encoding/binary reported.
func (d *decoder) skipVarint(size int) {
	switch {
	case size == 0:
		d.fail(errTruncated)
	case size < 0:
		d.fail(errOverflow)
	}
	d.data = d.data[size:]
}

func (d *decoder) signed() int64 {
	n, size := binary.Varint(d.data)
	d.skipVarint(size)
	return n
}

func (d *decoder) number() int32 {
	n, size := binary.Uvarint(d.data)
	d.skipVarint(size)
	if n > math.MaxInt32 {
		d.fail(errOverflow)
	}
	return int32(n)
}

// count reads the length of a list whose elements take at least elementBytes each.
func (d *decoder) count(elementBytes int) int {
	n := int(d.number())
	if n > len(d.data)/elementBytes {
		d.fail(errTruncated)
	}
	d.budget.Burn(n)
	return n
}

func (d *decoder) text() string {
	text := d.take(int(d.number()))
	d.budget.Burn(len(text) / 64)
	return d.budget.Text(text)
}
