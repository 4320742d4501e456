package vm

import (
	"errors"

	"github.com/tenure/tenure/raw"
)

// Saving describes a state's objects without their addresses, and rebuilds objects from such descriptions,
// for package persist. This file and its kin know the layouts, and that package knows the file format.
//
// Rule rebuild-trusts-nothing: a description may be made up. Whatever a core or a library function assumes of
// an object, the method that rebuilds it checks, or works out for itself.
type Saving struct{ *State }

// Saving gives those methods.
func (s *State) Saving() Saving { return Saving{s} }

// Kind says what an object is to a saved state.
type Kind uint8

// The kinds. Scripts never hold a layout or a prototype.
const (
	KindNone Kind = iota // no object, or a wide integer
	KindLayout
	KindPrototype
	KindString
	KindCell
	KindClosure
	KindNative
	KindUserdata
	KindCoroutine
	KindTable
)

var kindOfTag = [tagTable + 1]Kind{
	tagCell: KindCell, tagLongString: KindString, tagShortString: KindString, tagClosure: KindClosure, tagNative: KindNative,
	tagUserdata: KindUserdata, tagThread: KindCoroutine, tagFrozenTable: KindTable, tagTable: KindTable,
}

// KindOf gives the kind of any value.
func (s Saving) KindOf(v Value) Kind {
	switch tag := s.tagOf(v); {
	case tag != tagNone || !v.IsRef():
		return kindOfTag[tag]
	case s.isA(v, newShape):
		return KindLayout
	case s.isA(v, newCode):
		return KindPrototype
	}
	return KindNone
}

// IsHashed reports whether a script has paid for the hash of a long string.
func (s Saving) IsHashed(str Value) bool {
	return s.tagOf(str) == tagLongString && *s.scalar(str, stringHash) != 0
}

// Hash makes IsHashed true.
func (s Saving) Hash(str Value) { s.Tables().hashOf(str) }

// NewLongString makes one for the caller to fill, through Bytes. May collect.
func (s Saving) NewLongString(n int) Value { return s.Strings().longString(n) }

// NewCell makes a variable that closures can share. May collect.
func (s Saving) NewCell() Value { return s.allocate(newCell) }

// NewClosure makes a function that must be given all its cells before it runs. May collect.
func (s Saving) NewClosure(prototype Value) Value {
	closure := s.allocate(newClosure.WithLength(int(*s.u8(addr(prototype) + codeUpvalues))), &prototype)
	s.storeInNew(closure, closureCode, prototype)
	return closure
}

// PrototypeOf gives that of a closure.
func (s Saving) PrototypeOf(closure Value) Value { return s.get(closure, closureCode) }

// NativeOf gives what a native function runs.
func (s Saving) NativeOf(function Value) *Native { return s.nativeOf(function) }

// Captured lends a closure's cells, a native function's upvalues, or the one value of a cell.
func (s Saving) Captured(obj Value) []Value {
	switch s.tagOf(obj) {
	case tagClosure:
		return s.values(addr(obj)+closureCells, s.length(obj))
	case tagNative:
		return s.values(addr(obj)+nativeUpvalues, s.length(obj))
	}
	return s.values(addr(obj)+cellValue, 1)
}

// SetCaptured writes one of those, from 0.
func (s Saving) SetCaptured(obj Value, i int, v Value) error {
	first := cellValue
	switch tag := s.tagOf(obj); {
	case tag == tagNative:
		first = nativeUpvalues
	case tag == tagClosure && s.tagOf(v) != tagCell:
		return errors.New("a closure's upvalue is not a cell")
	case tag == tagClosure:
		first = closureCells
	}
	s.store(addr(obj)+first+slots(i), v)
	return nil
}

// SetMetatable gives a table or a userdata a metatable or nil, and neither weakness nor a finalizer.
func (s Saving) SetMetatable(obj, meta Value) { s.store(addr(obj)+tableMeta, meta) }

// TypeMetatable points to the metatable that all values of a type share.
func (s Saving) TypeMetatable(t Type) *Value { return &s.specials[specialMetas+int(t)] }

// SetIdentity gives an object an identity, if that is greater than any so far. May collect.
func (s Saving) SetIdentity(obj Value, id raw.Identity) {
	s.t.SkipIdentities(id - 1)
	s.Identity(obj)
}

// AddFinalizer arranges for an object's finalizer, and runs no other to make room. May collect.
func (s Saving) AddFinalizer(obj Value) {
	s.check(s.callHeap(func() error {
		_, err := s.t.AddFinalizer(obj.Ref())
		return err
	}))
}

// Collect performs a full collection, and runs no finalizer. May collect.
func (s Saving) Collect() { s.check(s.callHeap(s.t.CollectAll)) }

// EndGuard lets a cycle finish clearing weak slots, so that lending a table's parts costs nothing. May collect.
func (s Saving) EndGuard() {
	for s.guarded = s.t.IsGuarded(); s.guarded; s.guarded = s.t.IsGuarded() {
		s.check(s.callHeap(func() error {
			_, err := s.t.Poll()
			return err
		}))
	}
}
