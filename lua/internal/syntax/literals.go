package syntax

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/tenure/tenure/lua/internal/bytecode"
	"github.com/tenure/tenure/lua/internal/number"
)

// Literal is a constant or a name. Equal literals of a chunk have one LiteralID.
type Literal struct {
	bits uint64 // of a number; for a string, the index of its text
	Slot int32  // free for the code generator's use
	Kind bytecode.ConstantKind
}

// IsTrue reports whether a condition accepts the literal.
func (l *Literal) IsTrue() bool { return l.Kind != bytecode.Nil && l.Kind != bytecode.False }

// IsNumber reports whether the literal is an integer or a float.
func (l *Literal) IsNumber() bool { return l.Kind == bytecode.Integer || l.Kind == bytecode.Float }

func (l *Literal) number() number.Number {
	if l.Kind == bytecode.Integer {
		return number.Number{Int: int64(l.bits)}
	}
	return number.Number{IsFloat: true, Float: math.Float64frombits(l.bits)}
}

// text is a string, with what it means as a name at the point that the parser has reached.
type text struct {
	value    string
	variable VariableID
	label    LabelID
	lastGoto gotoID // the newest goto that waits for a label of this name
}

// Literals interns a chunk's literals. Its hashes are seeded, so no source can make them collide.
type Literals struct {
	// Arenas would scatter blocks among those of the tree, and keep its room from being of use when it goes.
	all    []Literal
	texts  []text
	table  []LiteralID // open addressing; a power of two, at most three quarters full
	folded LiteralID   // a result of folding that has been asked for only once, or 0
	source []byte
	budget *bytecode.Budget
}

// At points to a literal, until the next is interned.
func (l *Literals) At(id LiteralID) *Literal { return &l.all[id-1] }

func (l *Literals) last() LiteralID { return LiteralID(len(l.all)) }

func (l *Literals) add(literal Literal) LiteralID {
	l.all = bytecode.Append(l.budget, l.all, literal)
	return l.last()
}

var hashSeed = maphash.MakeSeed()

// hashBits avoids maphash.Comparable, which allocates under the purego tag.
func hashBits(bits uint64) uint64 {
	return maphash.Bytes(hashSeed, binary.LittleEndian.AppendUint64(make([]byte, 0, 8), bits))
}

// Constant returns a literal's value.
func (l *Literals) Constant(id LiteralID) bytecode.Constant {
	literal := l.At(id)
	if literal.Kind == bytecode.String {
		return bytecode.Constant{Kind: bytecode.String, Text: l.Text(id)}
	}
	return bytecode.Constant{Kind: literal.Kind, Bits: literal.bits}
}

// Text returns the value of a string literal.
func (l *Literals) Text(id LiteralID) string { return l.meaning(id).value }

// IsName reports whether a literal is a string short enough to name a field.
func (l *Literals) IsName(id LiteralID) bool {
	return l.At(id).Kind == bytecode.String && len(l.Text(id)) <= bytecode.MaxShortString
}

func (l *Literals) meaning(id LiteralID) *text { return &l.texts[l.At(id).bits] }

// Scalar interns a literal other than a string.
func (l *Literals) Scalar(kind bytecode.ConstantKind, bits uint64) LiteralID {
	slot := l.findScalar(kind, bits)
	switch *slot {
	case 0:
		*slot = l.add(Literal{Kind: kind, bits: bits})
	case l.folded:
		l.folded = 0
	}
	return *slot
}

func (l *Literals) findScalar(kind bytecode.ConstantKind, bits uint64) *LiteralID {
	return l.find(hashBits(bits), func(other *Literal) bool { return other.Kind == kind && other.bits == bits })
}

// result is number for a result of folding, which takes the place of an operand. So a long sum
// leaves no trail of literals.
func (l *Literals) result(n number.Number, operand LiteralID) LiteralID {
	if operand != 0 && operand == l.folded && operand == l.last() { // no probe has passed the newest
		*l.findScalar(l.At(operand).Kind, l.At(operand).bits) = 0
		l.all, l.folded = l.all[:operand-1], 0
	}
	before := l.last()
	id := l.number(n)
	if id > before {
		l.folded = id
	}
	return id
}

func (l *Literals) number(n number.Number) LiteralID {
	if n.IsFloat {
		return l.Scalar(bytecode.Float, math.Float64bits(n.Float))
	}
	return l.Scalar(bytecode.Integer, uint64(n.Int))
}

// Boolean interns true or false.
func (l *Literals) Boolean(value bool) LiteralID {
	if value {
		return l.Scalar(bytecode.True, 0)
	}
	return l.Scalar(bytecode.False, 0)
}

func (l *Literals) intern(value []byte) LiteralID {
	slot := l.find(maphash.Bytes(hashSeed, value), func(other *Literal) bool {
		return other.Kind == bytecode.String && l.texts[other.bits].value == string(value)
	})
	if *slot == 0 {
		l.texts = bytecode.Append(l.budget, l.texts, text{value: l.budget.TextFrom(l.source, value)})
		*slot = l.add(Literal{Kind: bytecode.String, bits: uint64(len(l.texts) - 1)})
	}
	return *slot
}

// find returns the slot of the literal that matches, or the empty slot where it belongs.
func (l *Literals) find(hash uint64, matches func(*Literal) bool) *LiteralID {
	if 4*len(l.all) >= 3*len(l.table) {
		l.grow()
	}
	for ; ; hash++ {
		slot := &l.table[hash&uint64(len(l.table)-1)]
		if *slot == 0 || matches(l.At(*slot)) {
			return slot
		}
	}
}

func (l *Literals) grow() {
	size := max(64, 2*len(l.table))
	bytecode.Recycle(l.budget, l.table)
	l.table = bytecode.Make[LiteralID](l.budget, size)
	for id := LiteralID(1); id <= l.last(); id++ {
		hash := hashBits(l.At(id).bits)
		if l.At(id).Kind == bytecode.String {
			hash = maphash.String(hashSeed, l.Text(id))
		}
		*l.find(hash, func(*Literal) bool { return false }) = id
		l.budget.Burn(1)
	}
}

// Release ends the use of the literals. Their texts stay good.
func (l *Literals) Release() {
	l.all, l.texts = bytecode.Recycle(l.budget, l.all), bytecode.Recycle(l.budget, l.texts)
}

// Seal gives back the memory that only interning needs. No literal may follow.
func (l *Literals) Seal() { l.table = bytecode.Recycle(l.budget, l.table) }
