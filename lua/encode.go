package lua

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/tenure/tenure/lua/internal/vm"
)

// Marshaler is a Go type that makes its own Lua value, such as a userdata. MarshalLua is a scope.
type Marshaler interface {
	MarshalLua(*State) (Value, error)
}

// ValueOf copies a Go value into the state.
//
//   - A Value is itself. A Marshaler, or else a json.Marshaler or an encoding.TextMarshaler, is what
//     it gives.
//   - Booleans, floats and integers keep their type. A uint64 keeps its bits, as in Lua.
//   - Strings and byte slices become strings.
//   - Other slices and arrays become lists, with a frozen, empty metatable that marks them so.
//   - Maps become tables, filled in the order of their keys, which are strings or numbers.
//   - Structs become tables of their exported fields. A "lua" tag, or else a "json" tag, gives a
//     field's name, and may be "-". The option "omitzero" leaves out Go's zero value, and
//     "omitempty" an empty map or slice too.
//   - Functions are converted by Wrap.
//   - Pointers and interfaces are followed. A nil one, or a nil map or slice, is nil: see KeepNulls.
//
// Anything else is ErrWrongType; a cycle is ErrCycle, and nesting past 1,000 levels ErrTooLarge.
func (s *State) ValueOf(x any, options ...ConvertOption) (v Value, err error) {
	err = s.do(func() {
		e := encoder{s: s, absent: absentValue(options)}
		e.push(x)
		v = s.wrap(s.vm.Pop())
	})
	return v, err
}

// May collect.
func (s *State) encode(x any) vm.Value {
	e := encoder{s: s}
	e.push(x)
	return s.vm.Pop()
}

// encoder pushes Go values on the stack. Each of its methods may collect, and aborts on an error.
type encoder struct {
	s      *State
	absent vm.Value
	depth  int
	within []reflect.Value // the pointers, maps and slices that lead here
	keys   []string        // a stack of sorted runs
}

// push has short cuts for what encoding/json decodes to.
func (e *encoder) push(boxed any) {
	m := e.s.vm
	switch x := boxed.(type) {
	case nil:
		m.Push(e.absent)
	case Value:
		e.s.push(x)
	case string:
		m.Push(m.String(x))
	case bool:
		m.Push(vm.Bool(x))
	case int:
		m.Push(m.Int(int64(x)))
	case int64:
		m.Push(m.Int(x))
	case float64:
		m.Push(vm.Float(x))
	case map[string]any:
		e.pushObject(x)
	case []any:
		e.pushArray(x, reflect.ValueOf(boxed))
	default:
		e.pushReflected(reflect.ValueOf(x))
	}
}

// enter goes into a value that could contain itself.
func (e *encoder) enter(v reflect.Value) {
	for _, outer := range e.within {
		if outer.UnsafePointer() == v.UnsafePointer() && outer.Type() == v.Type() && (v.Kind() != reflect.Slice || outer.Len() == v.Len()) {
			e.s.vm.Abort(fmt.Errorf("%w, through a %v", ErrCycle, v.Type()))
		}
	}
	if e.within = append(e.within, v); len(e.within) > 3*maxDepth {
		e.s.vm.Abort(errTooDeep)
	}
}

func (e *encoder) leave() { e.within = e.within[:len(e.within)-1] }

func (e *encoder) descend() {
	e.depth++
	e.s.descend(e.depth)
}

func (e *encoder) pushObject(object map[string]any) {
	m := e.s.vm
	if object == nil {
		m.Push(e.absent)
		return
	}
	e.enter(reflect.ValueOf(object))
	e.descend()
	first := len(e.keys)
	for key := range object {
		e.keys = append(e.keys, key)
	}
	keys := e.keys[first:]
	slices.Sort(keys)
	m.Push(m.NewDictionary(len(keys)))
	for _, key := range keys {
		m.Push(m.String(key))
		e.push(object[key])
		e.s.storeEntry()
	}
	e.keys, e.depth = e.keys[:first], e.depth-1
	e.leave()
}

func (e *encoder) pushArray(array []any, reflected reflect.Value) {
	if array == nil {
		e.s.vm.Push(e.absent)
		return
	}
	e.enter(reflected)
	e.descend()
	e.s.pushList(len(array))
	for i, item := range array {
		e.push(item)
		e.s.storeItem(i + 1)
	}
	e.depth--
	e.leave()
}

var (
	valueType      = reflect.TypeFor[Value]()
	funcType       = reflect.TypeFor[Func]()
	jsonNumberType = reflect.TypeFor[json.Number]()
)

func (e *encoder) pushReflected(v reflect.Value) {
	m, kind := e.s.vm, v.Kind()
	switch kind {
	case reflect.Interface:
		e.push(v.Interface())
		return
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func:
		if v.IsNil() {
			m.Push(e.absent)
			return
		}
		if kind != reflect.Func {
			e.enter(v)
			defer e.leave()
		}
	}
	switch {
	case e.pushMarshaled(v):
	case v.CanInt():
		m.Push(m.Int(v.Int()))
	case v.CanUint():
		m.Push(m.Int(int64(v.Uint())))
	case v.CanFloat():
		m.Push(vm.Float(v.Float()))
	case kind == reflect.Bool:
		m.Push(vm.Bool(v.Bool()))
	case v.Type() == jsonNumberType:
		e.s.pushJSON([]byte(v.String()), e.absent, e.depth)
	case kind == reflect.String:
		m.Push(m.String(v.String()))
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		m.Push(m.StringOf(v.Bytes()))
	case kind == reflect.Slice || kind == reflect.Array:
		e.pushList(v)
	case kind == reflect.Map:
		e.pushMap(v)
	case kind == reflect.Struct:
		e.pushStruct(v)
	case kind == reflect.Pointer:
		e.pushReflected(v.Elem())
	case kind == reflect.Func:
		m.Push(e.s.newFunction(Wrap(v.Interface())))
	default:
		m.Abort(fmt.Errorf("%w: Lua has nothing like a %v", ErrWrongType, v.Type()))
	}
}

func (e *encoder) pushMarshaled(v reflect.Value) bool {
	if v.Kind() == reflect.Pointer && v.Type().Elem() == valueType {
		v = v.Elem()
	} else if v.CanAddr() && v.Kind() != reflect.Pointer && v.Type() != valueType {
		v = v.Addr()
	}
	if v.NumMethod() == 0 {
		return false
	}
	var text []byte
	switch x := v.Interface().(type) {
	case Value:
		e.s.push(x)
	case Marshaler:
		e.pushMadeBy(x)
	case json.Marshaler:
		e.check(safely(func() (err error) { text, err = x.MarshalJSON(); return err }))
		e.s.pushJSON(text, e.absent, e.depth)
	case encoding.TextMarshaler:
		e.check(safely(func() (err error) { text, err = x.MarshalText(); return err }))
		e.s.vm.Push(e.s.vm.StringOf(text))
	default:
		return false
	}
	return true
}

func (e *encoder) check(err error) {
	if err != nil {
		e.s.vm.Abort(err)
	}
}

func (e *encoder) pushMadeBy(x Marshaler) {
	s := e.s
	if s.depth > maxDepth {
		s.vm.Abort(errTooDeep)
	}
	a := s.prepareActivation()
	s.activate(a)
	defer s.deactivate(a)
	var v Value
	err := s.callOut(func(Call) (err error) { v, err = x.MarshalLua(s); return err }, Call{})
	if s.broken {
		err = ErrClosed
	}
	e.check(err)
	s.push(v)
}

func (e *encoder) pushList(v reflect.Value) {
	e.descend()
	e.s.pushList(v.Len())
	for i := range v.Len() {
		e.pushReflected(v.Index(i))
		e.s.storeItem(i + 1)
	}
	e.depth--
}

func (e *encoder) pushMap(v reflect.Value) {
	e.descend()
	keys := v.MapKeys()
	slices.SortFunc(keys, e.compareKeys)
	e.s.vm.Push(e.s.vm.NewDictionary(len(keys)))
	for _, key := range keys {
		if concrete := concreteKey(key); concrete.Kind() == reflect.String {
			e.s.vm.Push(e.s.vm.String(concrete.String()))
		} else if e.keyRank(concrete); concrete.CanFloat() && !v.MapIndex(key).IsValid() {
			e.check(fmt.Errorf("%w: a key is NaN", ErrWrongType))
		} else {
			e.pushReflected(key)
		}
		e.pushReflected(v.MapIndex(key))
		e.s.storeEntry()
	}
	e.depth--
}

func concreteKey(key reflect.Value) reflect.Value {
	if key.Kind() == reflect.Interface && !key.IsNil() {
		return key.Elem()
	}
	return key
}

// keyRank orders the kinds of key, and aborts for any other.
func (e *encoder) keyRank(key reflect.Value) int {
	rank := slices.Index([]bool{key.CanInt(), key.CanUint(), key.CanFloat(), key.Kind() == reflect.String}, true)
	if rank < 0 {
		e.check(fmt.Errorf("%w: a map's keys must be strings or numbers, and one is a %v", ErrWrongType, key.Type()))
	}
	return rank
}

func (e *encoder) compareKeys(a, b reflect.Value) int {
	a, b = concreteKey(a), concreteKey(b)
	switch order := e.keyRank(a) - e.keyRank(b); {
	case order != 0:
		return order
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Compare(a.String(), b.String())
}

func (e *encoder) pushStruct(v reflect.Value) {
	e.descend()
	m, fields := e.s.vm, fieldsOf(v.Type())
	m.Push(m.NewTable(0, len(fields)))
	for _, f := range fields {
		// The error is a nil pointer to the embedded struct.
		if item, err := v.FieldByIndexErr(f.index); err == nil && !f.omits(item) {
			e.pushReflected(item)
			bare := m.Pop()
			m.RawSetField(e.s.top(), f.name, bare)
		}
	}
	e.depth--
}
