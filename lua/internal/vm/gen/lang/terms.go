// Package lang is the language in which the interpreter's fast paths are written. A definition is a Go
// function: running it records statements, which a back end then turns into a core.
//
// An Int, a Value, an Addr, a Ptr, a Float and a Cond are each an expression, which is worked out wherever
// it is used. Let works one out now, and names the result. Nothing sets flags, and nothing calls.
package lang

import (
	"strings"

	"github.com/tenure/tenure/lua/internal/vm/gen/ir"
)

type term = struct{ e *ir.Expr }

type (
	// Int is 64 bits with arithmetic.
	Int term
	// Value is a Lua value, or a reference to one of the interpreter's objects.
	Value term
	// Addr is the offset of a byte in the heap.
	Addr term
	// Ptr points into the heap, or to Go's memory.
	Ptr term
	// Float is a double.
	Float term
)

// Term is any expression but a Cond.
type Term interface {
	Int | Value | Addr | Ptr | Float
}

func exprOf[T Term](t T) *ir.Expr { return term(t).e }

func kindOf[T Term]() ir.Kind {
	switch any(T{}).(type) {
	case Ptr:
		return ir.Pointer
	case Float:
		return ir.Float
	}
	return ir.Word
}

func read(v *ir.Var) *ir.Expr { return &ir.Expr{Op: ir.Read, Kind: v.Kind, Var: v} }

func apply[T Term](op ir.Op, x, y *ir.Expr) T {
	return T{&ir.Expr{Op: op, Kind: kindOf[T](), X: x, Y: y}}
}

// The machine's registers.
var (
	State = Ptr{read(ir.State)} // the *vm.State
	Heap  = Ptr{read(ir.Heap)}  // what every Value and Addr is an offset from
	PC    = Ptr{read(ir.PC)}    // the current instruction
	Base  = Ptr{read(ir.Base)}  // the top frame's first register
	Frame = Ptr{read(ir.Frame)} // the top frame's record
	Fuel  = Int{read(ir.Fuel)}
	// LastFloat is some float that has been a value: most often the latest result of arithmetic.
	LastFloat = Float{read(ir.LastFloat)}
)

const wordShift = 3

func constant(o ir.Offset) Int { return Int{&ir.Expr{Op: ir.Constant, Offset: o}} }

// N is a number.
func N(n int64) Int {
	if n != int64(int32(n)) {
		return Int{&ir.Expr{Op: ir.Wide, Bits: uint64(n)}}
	}
	return constant(ir.Offset{Number: n})
}

// Bits is N for a pattern of bits.
func Bits(bits uint64) Int { return N(int64(bits)) }

func symbol(inGo, inAsm string) Int {
	return constant(ir.Offset{Symbols: []ir.Symbol{{Go: inGo, Asm: inAsm, Times: 1}}})
}

// Const is a constant of package vm, from 0 up to 1<<31.
func Const(name string) Int { return symbol(name, "const_"+name) }

// Flag is 1<<Const(name).
func Flag(name string) Int { return symbol("1<<"+name, "(1<<const_"+name+")") }

// OffsetOf is that of a field of package vm, such as "frame.want".
func OffsetOf(field string) Int {
	typ, name, _ := strings.Cut(field, ".")
	return symbol("unsafe.Offsetof("+typ+"{}."+name+")", typ+"_"+name)
}

func (x Int) isConstant() bool { return x.e.Op == ir.Constant }

// Plus is x + y.
func (x Int) Plus(y Int) Int {
	if x.isConstant() && y.isConstant() {
		return constant(x.e.Offset.Plus(y.e.Offset, 1))
	}
	return apply[Int](ir.Add, x.e, y.e)
}

// Minus is x - y.
func (x Int) Minus(y Int) Int {
	if n, ok := x.e.Number(); ok && y.e.Op == ir.Wide {
		return N(n - int64(y.e.Bits))
	}
	if y.isConstant() {
		return x.Plus(constant(ir.Offset{}.Plus(y.e.Offset, -1)))
	}
	return apply[Int](ir.Sub, x.e, y.e)
}

// Shl is x << y, for a y below 64.
func (x Int) Shl(y Int) Int {
	if n, ok := y.e.Number(); ok && x.isConstant() {
		return constant(ir.Offset{}.Plus(x.e.Offset, 1<<n))
	}
	return apply[Int](ir.Shl, x.e, y.e)
}

// Shr is x >> y, bringing in zeros, for a y below 64.
func (x Int) Shr(y Int) Int { return apply[Int](ir.Shr, x.e, y.e) }

// Sar is x >> y, bringing in the sign, for a y below 64.
func (x Int) Sar(y Int) Int { return apply[Int](ir.Sar, x.e, y.e) }

// Sign is all ones if x is negative, and otherwise 0.
func (x Int) Sign() Int { return x.Sar(N(63)) }

// Words is the size in bytes of x words.
func (x Int) Words() Int { return x.Shl(N(wordShift)) }

// InWords is how many words x bytes are.
func (x Int) InWords() Int { return x.Shr(N(wordShift)) }

// Times is the low half of x * y.
func (x Int) Times(y Int) Int { return apply[Int](ir.Mul, x.e, y.e) }

// TimesHigh is the high half of the unsigned x * y.
func (x Int) TimesHigh(y Int) Int { return apply[Int](ir.MulHigh, x.e, y.e) }

// Quo is the signed x / y, rounded towards zero, for a positive y.
func (x Int) Quo(y Int) Int { return apply[Int](ir.Quo, x.e, y.e) }

// Rem is what Quo leaves.
func (x Int) Rem(y Int) Int { return apply[Int](ir.Rem, x.e, y.e) }

// And is x & y.
func (x Int) And(y Int) Int { return apply[Int](ir.And, x.e, y.e) }

// Or is x | y.
func (x Int) Or(y Int) Int { return apply[Int](ir.Or, x.e, y.e) }

// Xor is x ^ y.
func (x Int) Xor(y Int) Int { return apply[Int](ir.Xor, x.e, y.e) }

// TrailingZeros is the position of the lowest bit that is set in x, which must have one.
func (x Int) TrailingZeros() Int { return apply[Int](ir.TrailingZeros, x.e, nil) }

// ToFloat is the float nearest to the signed x.
func (x Int) ToFloat() Float { return apply[Float](ir.ToFloat, x.e, nil) }

// AsFloat is the float with x's bits.
func (x Int) AsFloat() Float { return apply[Float](ir.FromBits, x.e, nil) }

// Plus is f + g.
func (f Float) Plus(g Float) Float { return apply[Float](ir.FloatAdd, f.e, g.e) }

// Minus is f - g.
func (f Float) Minus(g Float) Float { return apply[Float](ir.FloatSub, f.e, g.e) }

// Times is f * g.
func (f Float) Times(g Float) Float { return apply[Float](ir.FloatMul, f.e, g.e) }

// Over is f / g.
func (f Float) Over(g Float) Float { return apply[Float](ir.FloatDiv, f.e, g.e) }

// Sqrt is the square root of f.
func (f Float) Sqrt() Float { return apply[Float](ir.Sqrt, f.e, nil) }

// Bits is f's representation.
func (f Float) Bits() Int { return apply[Int](ir.ToBits, f.e, nil) }

// Truncate is the whole part of f. Machines differ where that does not fit, so check first.
func (f Float) Truncate() Int { return apply[Int](ir.Truncate, f.e, nil) }

// At is the address of a byte of the object v.
func (v Value) At(offset Int) Addr { return Addr(Int(v).Plus(offset)) }

// Plus is a, some bytes on.
func (a Addr) Plus(bytes Int) Addr { return Addr(Int(a).Plus(bytes)) }

// Ptr points to a.
func (a Addr) Ptr() Ptr { return Heap.Plus(Int(a)) }

// Ptr points to the object v.
func (v Value) Ptr() Ptr { return Addr(v).Ptr() }

// Plus is p, some bytes on.
func (p Ptr) Plus(bytes Int) Ptr { return apply[Ptr](ir.Add, p.e, bytes.e) }

// Minus is p, some bytes back.
func (p Ptr) Minus(bytes Int) Ptr {
	if bytes.isConstant() {
		return p.Plus(N(0).Minus(bytes))
	}
	return apply[Ptr](ir.Sub, p.e, bytes.e)
}

// Slot is p, some words on.
func (p Ptr) Slot(i Int) Ptr { return p.Plus(i.Words()) }

// Bits is p as a number.
func (p Ptr) Bits() Int { return apply[Int](ir.PointerBits, p.e, nil) }

// Since is the bytes from q up to p.
func (p Ptr) Since(q Ptr) Int { return p.Bits().Minus(q.Bits()) }

// Addr is where p, which points into the heap, does.
func (p Ptr) Addr() Addr { return Addr(p.Since(Heap)) }

func load[T Term](p Ptr, size int, isSigned bool) T {
	return T{&ir.Expr{Op: ir.Load, Kind: kindOf[T](), X: p.e, Size: size, IsSigned: isSigned}}
}

// At is the word at p. Like those below, it is a place: it can be read, and given to Write.
func At[T Int | Value | Addr | Ptr](p Ptr) T { return load[T](p, 8, false) }

// U8 is the byte at p.
func U8(p Ptr) Int { return load[Int](p, 1, false) }

// U16 is the 16 bits at p.
func U16(p Ptr) Int { return load[Int](p, 2, false) }

// U32 is the 32 bits at p.
func U32(p Ptr) Int { return load[Int](p, 4, false) }

// I32 is the signed 32 bits at p.
func I32(p Ptr) Int { return load[Int](p, 4, true) }
