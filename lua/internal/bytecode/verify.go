package bytecode

import (
	"errors"
	"fmt"
)

const (
	// MaxNesting bounds the depth of functions, blocks and expressions.
	MaxNesting = 200
	// MaxSpareFields bounds the room that a NewRecord keeps for further fields.
	MaxSpareFields = 64
)

var errTooDeep = errors.New("functions nest too deeply")

// Verify checks that f and its descendants can run without bounds checks.
//
// It also proves that Live exposes no stale register: on every path, each register below an
// instruction's Live was written after it was last at or above Live. It does not check the types in
// registers, that an active Local is below Live, or that a variable is closed before it leaves Live.
func Verify(f *Function) error { return verifyTree(f, 0, NewBudget(nil)) }

func verifyTree(f *Function, depth int, budget *Budget) error {
	if depth > MaxNesting {
		return errTooDeep
	}
	if f == nil {
		return errors.New("missing function")
	}
	for _, child := range f.Children {
		if err := verifyTree(child, depth+1, budget); err != nil {
			return err
		}
	}
	return verifyOne(f, budget)
}

// verifier checks one function. Its methods return what is wrong, or "".
type verifier struct {
	*Function
	budget    *Budget
	listItems int // that all its SetList instructions store, open values aside
}

func verifyOne(f *Function, budget *Budget) error {
	v := verifier{Function: f, budget: budget}
	if fault := v.tables(); fault != "" {
		return fmt.Errorf("function at line %d: %s", f.Line, fault)
	}
	for i := range f.Code {
		if in := &f.Code[i]; in.Op == SetList {
			v.listItems += max(0, int(in.Live)-int(in.A)-1)
		}
	}
	for pc := range f.Code {
		in := &f.Code[pc]
		fault := v.operands(in)
		if fault == "" {
			fault = v.flow(PC(pc))
		}
		if fault != "" {
			return fmt.Errorf("function at line %d, instruction %d, %v: %s", f.Line, pc, in.Op, fault)
		}
		budget.Burn(2)
	}
	return nil
}

// tables checks everything but the instructions.
func (v *verifier) tables() string {
	switch {
	case len(v.Code) == 0 || len(v.Code) > MaxInstructions:
		return "bad number of instructions"
	case v.Params > v.Registers:
		return "more parameters than registers"
	case len(v.Upvalues) > MaxUpvalues:
		return "too many upvalues"
	case v.Code[0].Live > v.Params:
		return "unwritten register is live on entry"
	}
	if _, ok := v.Code[0].consumesOpen(); ok {
		return "no open values on entry"
	}
	for _, c := range v.Constants {
		if c.Kind > String {
			return "bad kind of constant"
		}
	}
	for _, local := range v.Locals {
		if local.Register >= v.Registers || local.Start < 0 || local.Start > local.End || int(local.End) > len(v.Code) {
			return "local out of range"
		}
	}
	for i, passed := range v.PassedLines {
		if int(passed.Before) >= len(v.Code) || passed.Before < 0 || i > 0 && passed.Before < v.PassedLines[i-1].Before {
			return "passed line out of order"
		}
	}
	for _, child := range v.Children {
		for _, up := range child.Upvalues {
			if up.InRegister && up.Index >= v.Registers || !up.InRegister && int(up.Index) >= len(v.Upvalues) {
				return "captured variable out of range"
			}
		}
	}
	return ""
}

func (v *verifier) operands(in *Instruction) string {
	if in.Op >= OpCount {
		return "unknown operation"
	}
	first, count := in.written()
	switch {
	case in.nonZero()&^formats[in.Op].operands != 0:
		return "unused operand is not zero"
	case in.K < 0 || in.Line < 0:
		return "negative operand"
	case in.Live > v.Registers || first+count > int(v.Registers):
		return "register out of range"
	case in.readLimit() > int(in.Live):
		return "operand is not live"
	case in.Op.usesConstant() && int(in.K) >= len(v.Constants):
		return "constant out of range"
	}
	return v.particulars(in)
}

// readLimit returns one more than the highest register that the instruction reads, open values aside.
func (in *Instruction) readLimit() int {
	a, b, c := int(in.A), int(in.B), int(in.C)
	switch in.Op {
	case LoadK, LoadNil, GetUp, GetUpField, NewTable, Jump, PackVarargs, Closure:
		return 0
	case SetCell, SetField, SetIndexK, SetInt, Eq, Lt, Le:
		return max(a, b) + 1
	case SetIndex:
		return max(a, b, c) + 1
	case GetIndex, Add, Sub, Mul, Mod, Pow, Div, IDiv, BAnd, BOr, BXor, Shl, Shr:
		return max(b, c) + 1
	case NewRecord, Concat:
		return b + c
	case NewList:
		return b + max(c-1, 0)
	case SetList, Call, TailCall:
		return a + max(b, 1)
	case Return:
		return a + max(b-1, 0)
	case Vararg, Close:
		return a
	case Test, EqK, LtK, LeK, GtK, GeK, ToClose:
		return a + 1
	case ForPrep, ForLoop:
		return a + 3
	case IterPrep, IterCall:
		return a + 4
	case IterLoop:
		return a + 5
	}
	return b + 1
}

// particulars checks the rules that hold for only a few operations.
func (v *verifier) particulars(in *Instruction) string {
	op := in.Op
	isArithmeticK := AddK <= op && op <= ShrK
	switch {
	case (op == GetUp || op == GetUpField) && int(in.B) >= len(v.Upvalues),
		(op == SetUp || op == SetUpField) && int(in.A) >= len(v.Upvalues):
		return "upvalue out of range"
	case GetUpField <= op && op <= Self && !v.isName(in.K):
		return "constant is not a name"
	case (isArithmeticK || LtK <= op && op <= GeK) && v.Constants[in.K].Kind != Integer && v.Constants[in.K].Kind != Float:
		return "constant is not a number"
	case (isArithmeticK || Test <= op && op <= GeK) && in.C > 1:
		return "flag is neither 0 nor 1"
	case (op == GetInt || op == SetInt) && in.K < 1:
		return "index is not positive"
	case op == LoadNil && in.B == 0, op == Concat && in.C < 2, op == IterCall && in.C == 0:
		return "count is too small"
	case (op == NewTable || op == SetList) && int(in.K) > v.listItems:
		return "list is longer than the code can fill"
	case IterPrep <= op && op <= IterLoop && int(in.A)+7 > int(v.Registers):
		return "no room to call the iterator"
	case (op == Vararg || op == PackVarargs) && !v.IsVararg:
		return "function has no varargs"
	case op == NewRecord:
		return v.recordKeys(in)
	case op == Closure:
		return v.closure(in)
	}
	return ""
}

func (v *verifier) isName(k int32) bool {
	return k >= 0 && int(k) < len(v.Constants) &&
		v.Constants[k].Kind == String && len(v.Constants[k].Text) <= MaxShortString
}

func (v *verifier) recordKeys(in *Instruction) string {
	if in.C == 0 || in.C > MaxRecordFields || int(in.K)+int(in.C) >= len(v.Keys) {
		return "keys out of range"
	}
	keys := v.Keys[in.K:]
	if spare := keys[in.C]; spare < 0 || spare > MaxSpareFields {
		return "too much spare room"
	}
	for i, key := range keys[:in.C] {
		if !v.isName(key) {
			return "key is not a name"
		}
		for _, earlier := range keys[:i] {
			if v.Constants[earlier].Text == v.Constants[key].Text {
				return "repeated key"
			}
		}
		v.budget.Burn(i)
	}
	return ""
}

func (v *verifier) closure(in *Instruction) string {
	if int(in.K) >= len(v.Children) {
		return "function out of range"
	}
	upvalues := v.Children[in.K].Upvalues
	v.budget.Burn(len(upvalues))
	for _, up := range upvalues {
		if up.InRegister && up.Index >= in.Live {
			return "captured register is not live"
		}
	}
	return ""
}

// flow checks the instructions that may run next.
func (v *verifier) flow(pc PC) string {
	in := &v.Code[pc]
	if in.Op.HasTarget() {
		if fault := v.jump(in); fault != "" {
			return fault
		}
	}
	continues := in.Op != Jump && in.Op != Return && in.Op != IterPrep
	if int(pc)+1 == len(v.Code) {
		if continues {
			return "falls off the end"
		}
		return ""
	}
	next := &v.Code[pc+1]
	first, consumes := next.consumesOpen()
	switch {
	case consumes != in.producesOpen():
		return "open values need a producer and then a consumer"
	case consumes && (first > int(in.A) || next.Live != in.A):
		return "open values are out of place"
	case in.Op == TailCall && (next.Op != Return || next.A != in.A):
		return "its Return does not follow"
	case in.Op == IterCall && (next.Op != IterLoop || next.A != in.A):
		return "its IterLoop does not follow"
	case continues && int(next.Live) > in.validAfter(false):
		return "unwritten register is live afterwards"
	}
	return ""
}

func (v *verifier) jump(in *Instruction) string {
	if in.Target < 0 || int(in.Target) >= len(v.Code) {
		return "target out of range"
	}
	target := &v.Code[in.Target]
	_, consumes := target.consumesOpen()
	switch {
	case consumes:
		return "target takes open values"
	case in.Op == IterPrep && (target.Op != IterCall || target.A != in.A):
		return "target is not its IterCall"
	case in.Op == ForPrep && (in.Target == 0 || v.Code[in.Target-1].Op != ForLoop || v.Code[in.Target-1].A != in.A):
		return "target is not past its ForLoop"
	case int(target.Live) > in.validAfter(true):
		return "unwritten register is live at the target"
	}
	return ""
}

// validAfter returns how many registers hold values once the instruction has run.
func (in *Instruction) validAfter(jumped bool) int {
	valid := int(in.Live)
	first, count := in.written()
	switch {
	case in.producesOpen():
		return int(in.A)
	case in.Op == Call, in.Op == IterCall:
		return first + count // the callee's frame covered the rest
	case in.Op == ForPrep && jumped, in.Op == ForLoop && !jumped:
		return valid
	case in.Op == Concat:
		valid = int(in.B)
	}
	if first <= valid {
		return max(valid, first+count)
	}
	return valid
}
