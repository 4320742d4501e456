// Package ir is the form in which package lang hands the fast paths to the back ends: routines, each a
// list of statements over trees of pure expressions.
package ir

import "slices"

// Kind is how a machine holds a quantity.
type Kind uint8

// The kinds. Only Go tells a pointer from a word.
const (
	Word Kind = iota
	Pointer
	Float
)

// Var is a temporary of one routine, or one of the machine's registers.
type Var struct {
	Name string
	Kind Kind
}

// The machine's registers, which all routines share.
var (
	State     = &Var{"state", Pointer}
	Heap      = &Var{"heap", Pointer}
	PC        = &Var{"pc", Pointer}
	Base      = &Var{"base", Pointer}
	Frame     = &Var{"record", Pointer}
	Fuel      = &Var{"fuel", Word}
	LastFloat = &Var{"lastFloat", Float}

	Registers = []*Var{State, Heap, PC, Base, Frame, Fuel, LastFloat}
)

// Op is what an expression does.
type Op uint8

// The operations. Those on words wrap around.
const (
	Read     Op = iota // of Var
	Constant           // Offset, which fits in 32 signed bits
	Wide               // Bits, which does not
	Load               // Size bytes at X
	Add
	Sub
	Mul
	MulHigh // unsigned
	Quo     // signed, by a positive Y
	Rem
	And
	Or
	Xor
	Shl // by less than 64
	Shr
	Sar
	FloatAdd
	FloatSub
	FloatMul
	FloatDiv
	TrailingZeros // of a word that is not 0
	Sqrt
	ToFloat
	Truncate // anything, if the whole part of X does not fit
	FromBits
	ToBits
	PointerBits
)

// Expr is a tree with no effects. It is never changed, so trees share their parts.
type Expr struct {
	Op       Op
	Kind     Kind
	X, Y     *Expr
	Var      *Var
	Offset   Offset
	Bits     uint64
	Size     int
	IsSigned bool
}

// Visit calls f for each variable that e, which may be nil, reads.
func (e *Expr) Visit(f func(*Var)) {
	if e == nil {
		return
	}
	if e.Op == Read {
		f(e.Var)
	}
	e.X.Visit(f)
	e.Y.Visit(f)
}

// Reads reports whether e depends on v.
func (e *Expr) Reads(v *Var) (found bool) {
	e.Visit(func(read *Var) { found = found || read == v })
	return found
}

// Number gives e's value if it is a constant with no symbols.
func (e *Expr) Number() (int64, bool) {
	return e.Offset.Number, e.Op == Constant && len(e.Offset.Symbols) == 0
}

// IsZero reports whether e is the constant 0.
func (e *Expr) IsZero() bool {
	n, ok := e.Number()
	return ok && n == 0
}

// Symbol is a multiple of a constant of package vm, in Go and as go_asm.h has it. The generated cores
// name such constants, and so follow a change of layout without being generated again.
type Symbol struct {
	Go, Asm string
	Times   int64
}

// Offset is a sum of constants.
type Offset struct {
	Symbols []Symbol
	Number  int64
}

// Plus gives o + p*times.
func (o Offset) Plus(p Offset, times int64) Offset {
	sum := Offset{slices.Clone(o.Symbols), o.Number + p.Number*times}
	for _, s := range p.Symbols {
		s.Times *= times
		sum.Symbols = append(sum.Symbols, s)
	}
	return sum
}

// IsZero reports whether o has no parts.
func (o Offset) IsZero() bool { return o.Number == 0 && len(o.Symbols) == 0 }

// Term is an expression shifted left by at most 3 bits.
type Term struct {
	X     *Expr
	Shift int64
}

// Sum flattens e into terms and a constant, from which a back end makes an address. A pointer comes first.
func (e *Expr) Sum() ([]Term, Offset) {
	switch e.Op {
	case Constant:
		return nil, e.Offset
	case Add:
		left, a := e.X.Sum()
		right, b := e.Y.Sum()
		return append(left, right...), a.Plus(b, 1)
	case Shl:
		terms, offset := e.X.Sum()
		if n, ok := e.Y.Number(); ok && n <= 3 {
			if len(terms) == 1 && terms[0].Shift == 0 {
				return []Term{{terms[0].X, n}}, Offset{}.Plus(offset, 1<<n)
			}
			return []Term{{e.X, n}}, Offset{}
		}
	}
	return []Term{{X: e}}, Offset{}
}

// Replacing gives e with another expression wherever it has old.
func (e *Expr) Replacing(old, with *Expr) *Expr {
	switch e {
	case nil:
		return nil
	case old:
		return with
	}
	x, y := e.X.Replacing(old, with), e.Y.Replacing(old, with)
	if x == e.X && y == e.Y {
		return e
	}
	changed := *e
	changed.X, changed.Y = x, y
	return &changed
}
