package lua

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tenure/tenure/lua/internal/vm"
)

// encoder builds a value on the stack, and knows the path to its current part. Each of its methods may
// collect, and aborts on an error.
type encoder struct {
	s         *State
	absent    vm.Value
	precision precision
	// keepsSpelling refuses a numeral that Decode would give its type back spelt another way.
	keepsSpelling bool

	path []Value // a plain key for each table under construction
	hops []hop   // that lead here
	// Each map under way has a sorted run on one of these.
	names   []string
	entries []mapEntry
}

// hop is a pointer, a map or a slice, any of which could contain itself; or, with no address, a converter.
type hop struct {
	address unsafe.Pointer
	length  int
	typ     reflect.Type
}

func newEncoder(s *State, p precision, options []ConvertOption) encoder {
	var set ConvertOption
	for _, option := range options {
		set |= option
	}
	e := encoder{s: s, precision: p}
	if set&KeepNulls != 0 {
		e.absent = null
	}
	if set&RoundNumbers != 0 {
		e.precision = rounded
	}
	e.keepsSpelling = e.precision == exactly
	return e
}

// appendRoomily gives a new stack the room that most values need, in one allocation.
func appendRoomily[T any](stack []T, item T) []T {
	const usualDepth = 8
	if stack == nil {
		stack = make([]T, 0, usualDepth)
	}
	return append(stack, item)
}

func (e *encoder) check(err error) {
	if err != nil {
		e.s.vm.Abort(located(err, e.path))
	}
}

func (e *encoder) enter(v reflect.Value) {
	h := hop{address: v.UnsafePointer(), typ: v.Type()}
	if v.Kind() == reflect.Slice {
		h.length = v.Len()
	}
	if slices.Contains(e.hops, h) {
		e.check(fmt.Errorf("%w, through a %v", ErrCycle, h.typ))
	}
	e.take(h)
}

func (e *encoder) take(h hop) {
	if e.hops = appendRoomily(e.hops, h); len(e.hops) > maxHops {
		e.check(errTooDeep)
	}
}

func (e *encoder) leave() { e.hops = e.hops[:len(e.hops)-1] }

// descend comes before a table is pushed, at before each of its entries, and ascend after the last.
func (e *encoder) descend() {
	if len(e.path) == maxDepth {
		e.check(errTooDeep)
	}
	e.s.reserveLevel()
	e.path = appendRoomily(e.path, Value{})
}

func (e *encoder) at(key Value) { e.path[len(e.path)-1] = key }
func (e *encoder) ascend()      { e.path = e.path[:len(e.path)-1] }

func (e *encoder) beginList(n int) {
	e.descend()
	e.s.vm.Push(e.s.vm.Tables().New(n, 0))
	e.s.setMark(listMark)
}

// storeItem pops a value into the list below it. A nil would end the list for # and ipairs.
func (e *encoder) storeItem(position int) {
	item := e.s.vm.Pop()
	if item == vm.Nil {
		item = null
	}
	e.s.vm.Tables().RawSetInt(e.s.top(), int64(position), item)
}
