package tenure

import (
	"bytes"
	"math"
	"strconv"

	"github.com/tenure/tenure/internal/object"
)

// Value is what a slot holds. The zero Value is nil. Nil, booleans, floats and the results of Int are
// good anywhere. Any other Value is good on one thread, until its scope ends. Each method panics with
// ErrWrongType for a Value of a kind or a type that it is not for.
type Value struct {
	_ [0]func() // two Values for one object differ: use Equal

	thread *Thread // nil if the value is not in the heap
	// bits is the value itself, or the stamp of the scope whose root holds it.
	bits uint64
	// One field, since Go keeps a struct in registers only if it has at most four.
	rootPlace
}

type rootPlace struct{ depth, root uint32 }

// Kind is a class of values.
type Kind uint8

// The kinds.
const (
	KindNil Kind = iota
	KindBool
	KindInt
	KindFloat
	KindString
	KindMap
	KindHost
	KindObject // of a declared type; or a weak reference or an ephemeron
	KindOpaque // an immediate that package raw has stored
)

// String gives the kind's name.
func (k Kind) String() string {
	if k > KindOpaque {
		return "kind " + strconv.Itoa(int(k))
	}
	return [...]string{"nil", "bool", "int", "float", "string", "map", "host", "object", "opaque"}[k]
}

// Bool gives a boolean.
func Bool(b bool) Value {
	if b {
		return Value{bits: uint64(object.True)}
	}
	return Value{bits: uint64(object.False)}
}

// Int gives an integer that is sure to fit in a slot. Scope.Int64 takes any.
func Int(n int32) Value { return Value{bits: uint64(object.Int(int64(n)))} }

// Float gives a float. A NaN keeps only its sign.
func Float(f float64) Value { return Value{bits: uint64(object.Float(f))} }

// Int64 gives any integer. One that is wider than 50 bits takes 16 bytes of the heap. May collect.
func (s Scope) Int64(n int64) (Value, error) {
	if object.MinInt <= n && n <= object.MaxInt {
		return Value{bits: uint64(object.Int(n))}, nil
	}
	t := s.hold()
	defer t.release()
	box, err := t.allocate(wideIntHeader, 0)
	if err == nil {
		*t.firstWord(box) = uint64(n)
	}
	return t.adopt(box, err)
}

func (t *Thread) firstWord(obj object.Ref) *uint64 {
	return t.core.Memory.Word(object.Addr(obj) + object.Word)
}

func (v Value) scope() Scope { return Scope{v.thread, v.bits, int(v.depth)} }

// wrap gives v a root in the innermost scope, if it needs one.
func (t *Thread) wrap(v object.Value) Value {
	if !v.IsRef() {
		return Value{bits: uint64(v)}
	}
	s := t.innermost()
	return Value{thread: t, bits: s.stamp, rootPlace: rootPlace{uint32(s.depth), uint32(t.core.PushRoot(v))}}
}

// unwrap gives v as it is until t next may collect.
func (t *Thread) unwrap(v Value) object.Value {
	switch {
	case v.thread == nil:
		return object.Value(v.bits)
	case v.thread != t && v.thread.core.Heap() != t.core.Heap():
		panic(ErrForeignHeap)
	case v.thread != t:
		panic(ErrForeignThread)
	case !v.scope().isOpen():
		panic(ErrScopeClosed)
	}
	return t.core.Root(int(v.root))
}

// hold takes the thread of an object, until release.
func (v Value) hold() (*Thread, object.Ref, object.Header) {
	if v.thread == nil {
		panic(mistake(ErrWrongType, "%v is not an object", v.Kind()))
	}
	t := v.scope().hold()
	obj := object.Ref(t.core.Root(int(v.root)))
	return t, obj, *t.core.Memory.Header(obj)
}

func wrongType(h object.Header, wanted string) error {
	return mistake(ErrWrongType, "got %s, want %s", object.Lookup(h.Type()).Spec().Name, wanted)
}

// expect checks that an object has the type of the header wanted.
func expect(h, wanted object.Header) {
	if h.Type() != wanted.Type() {
		panic(wrongType(h, object.Lookup(wanted.Type()).Spec().Name))
	}
}

// Kind gives the value's kind.
func (v Value) Kind() Kind {
	if v.thread != nil {
		t, _, h := v.hold()
		t.release()
		return kindOf(h)
	}
	switch bits := object.Value(v.bits); {
	case bits == object.Nil:
		return KindNil
	case bits <= object.True:
		return KindBool
	case bits >= object.IntTag:
		return KindInt
	case bits >= object.NumberBias:
		return KindFloat
	}
	return KindOpaque
}

func kindOf(h object.Header) Kind {
	switch h.Type() {
	case wideIntHeader.Type():
		return KindInt
	case stringHeader.Type():
		return KindString
	case mapHeader.Type():
		return KindMap
	case hostHeader.Type():
		return KindHost
	}
	return KindObject
}

func (v Value) expectKind(k Kind) {
	if got := v.Kind(); got != k {
		panic(mistake(ErrWrongType, "got %v, want %v", got, k))
	}
}

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.thread == nil && v.bits == 0 }

// Bool gives a boolean.
func (v Value) Bool() bool {
	v.expectKind(KindBool)
	return object.Value(v.bits) == object.True
}

// Float gives a float.
func (v Value) Float() float64 {
	v.expectKind(KindFloat)
	return math.Float64frombits(v.bits - uint64(object.NumberBias))
}

// Int gives an integer.
func (v Value) Int() int64 {
	v.expectKind(KindInt)
	if v.thread == nil {
		return object.Value(v.bits).Int()
	}
	t, box, _ := v.hold()
	defer t.release()
	return int64(*t.firstWord(box))
}

// Equal compares integers and strings by content, floats by their bits, and other objects by identity.
func (v Value) Equal(other Value) bool {
	if v.thread == nil {
		v, other = other, v
	}
	if v.thread == nil {
		return v.bits == other.bits
	}
	t, obj, _ := v.hold()
	defer t.release()
	return t.equal(object.Value(obj), t.unwrap(other))
}

func (t *Thread) equal(a, b object.Value) bool {
	if a == b || !a.IsRef() || !b.IsRef() {
		return a == b
	}
	mem, x, y := t.core.Memory, object.Ref(a), object.Ref(b)
	switch typ := mem.Header(x).Type(); {
	case typ != mem.Header(y).Type():
		return false
	case typ == stringHeader.Type():
		return bytes.Equal(mem.TailBytes(x), mem.TailBytes(y))
	default:
		return typ == wideIntHeader.Type() && *t.firstWord(x) == *t.firstWord(y)
	}
}

// Is reports whether v is an object of the type.
func (v Value) Is(typ *Type) bool {
	if v.thread == nil {
		return false
	}
	t, _, h := v.hold()
	t.release()
	return typ != nil && h.Type() == typ.core().Header().Type()
}

// Type gives an object's type.
func (v Value) Type() *Type {
	t, _, h := v.hold()
	t.release()
	return (*Type)(object.Lookup(h.Type()))
}

// Identity names an object for its life. It is never zero, is never used again in its heap, and says
// nothing of any address.
type Identity uint64

// Identity gives an object's identity. The first call takes memory, unless its type is Keyed.
// May collect.
func (v Value) Identity() (Identity, error) {
	t, obj, _ := v.hold()
	defer t.release()
	id, err := t.core.Identity(obj)
	return Identity(id), t.after(err)
}
