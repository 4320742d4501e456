package lua

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/stats"
)

// Decode copies v into what target points to. It is the reverse of ValueOf, and runs no metamethod.
//
//   - Numbers must fit their targets exactly, but that floats round and a uint64 takes any bits.
//   - A struct takes the entries that name its fields, in any letter case, and ignores the others.
//   - Nil and Null give the zero value.
//   - A Value takes anything, and lives in the current scope.
//   - A userdata gives its Go value.
//   - An empty interface gets a bool, an int64, a float64, a string, a []any or a map[string]any. A table
//     gives a slice if it came from one, or if its keys are 1 to n with fewer holes than items.
//   - A json.Unmarshaler gets JSON, and an encoding.TextUnmarshaler a string.
//
// Anything else is ErrWrongType, with where it was. See also ErrCycle and ErrTooLarge.
func (v Value) Decode(target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("%w: Decode needs a pointer, and got %T", ErrWrongType, target)
	}
	if v.state == nil {
		return decodePlain(v, pointer.Elem())
	}
	return v.read(func(r *reader, object vm.Value) error { return r.decode(object, pointer.Elem()) })
}

// follow goes through pointers, and makes what they point to. It stops at one that can take host.
func follow(target reflect.Value, host reflect.Type) (reflect.Value, error) {
	for n := 0; target.Kind() == reflect.Pointer && (host == nil || !host.AssignableTo(target.Type())); n++ {
		if n == maxDepth {
			return target, errTooDeep
		} else if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		target = target.Elem()
	}
	return target, nil
}

func isAny(target reflect.Value) bool {
	return target.Kind() == reflect.Interface && target.NumMethod() == 0
}

func mismatch(target reflect.Value, got Type) error {
	expected := target.Type().String()
	switch kind := target.Kind(); {
	case target.CanInt() || target.CanUint() || target.CanFloat():
		expected = "number"
	case kind == reflect.Bool:
		expected = "boolean"
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map || kind == reflect.Struct:
		expected = "table"
	case isAny(target):
		expected = "data"
	}
	return wrongType(expected, got)
}

func decodePlain(v Value, target reflect.Value) error {
	if target.Type() != valueType && (v.IsNil() || v.IsNull()) {
		target.SetZero()
		return nil
	}
	target, err := follow(target, nil)
	if err != nil {
		return err
	}
	if target.Addr().NumMethod() > 0 {
		if done, err := unmarshal(v, target); done {
			return err
		}
	}
	switch t, kind := v.Type(), target.Kind(); {
	case isAny(target) && t != TypeUserdata:
		target.Set(reflect.ValueOf(v.plain()))
	case t == TypeBoolean && kind == reflect.Bool:
		target.SetBool(v.Truthy())
	case t == TypeNumber && target.Type() == jsonNumberType:
		text, err := v.MarshalJSON()
		target.SetString(string(text))
		return err
	case t == TypeNumber:
		return decodeNumber(v, target)
	case t == TypeString && kind == reflect.String:
		target.SetString(v.plainText())
	case t == TypeString && kind == reflect.Slice && target.Type().Elem().Kind() == reflect.Uint8:
		target.SetBytes([]byte(v.plainText()))
	default:
		return mismatch(target, t)
	}
	return nil
}

func unmarshal(v Value, target reflect.Value) (done bool, err error) {
	switch u := target.Addr().Interface().(type) {
	case *Value:
		*u = v
		return true, nil
	case json.Unmarshaler:
		text, err := v.MarshalJSON()
		if err != nil {
			return true, err
		}
		return true, safely(func() error { return u.UnmarshalJSON(text) })
	case encoding.TextUnmarshaler:
		if v.Type() == TypeString {
			return true, safely(func() error { return u.UnmarshalText([]byte(v.plainText())) })
		}
	}
	return false, nil
}

// plain gives a plain boolean, number or string as Go's own.
func (v Value) plain() any {
	switch v.form() {
	case formInt:
		return int64(v.word)
	case formFloat:
		f, _ := v.Float()
		return f
	case formText:
		return v.plainText()
	}
	return v.Truthy()
}

func decodeNumber(v Value, target reflect.Value) error {
	f, _ := v.Float()
	switch n, err := v.Int(); {
	case target.CanFloat() && !target.OverflowFloat(f):
		target.SetFloat(f)
	case !target.CanFloat() && !target.CanInt() && !target.CanUint():
		return mismatch(target, TypeNumber)
	case !target.CanFloat() && err != nil:
		return err
	case target.CanInt() && !target.OverflowInt(n):
		target.SetInt(n)
	case target.CanUint() && !target.OverflowUint(uint64(n)) && (n >= 0 || target.Kind() == reflect.Uint64):
		target.SetUint(uint64(n))
	default:
		return fmt.Errorf("%w: %v is out of range for %v", ErrWrongType, v, target.Type())
	}
	return nil
}

// scalar gives a plain copy of a value that is not a table, a function, a userdata or a coroutine.
func (r *reader) scalar(v vm.Value) (_ Value, ok bool, err error) {
	m := r.s.vm
	switch {
	case m.IsString(v):
		if err := r.count(valueSize + len(m.Bytes(v))); err != nil {
			return Value{}, true, err
		}
		return String(strings.Clone(m.Text(v))), true, nil
	case !v.IsRef() || m.IsText(v):
		return r.s.wrap(v), true, r.count(valueSize)
	}
	return Value{}, false, r.count(valueSize)
}

func (r *reader) decode(v vm.Value, target reflect.Value) error {
	m := r.s.vm
	if target.Type() == valueType {
		*target.Addr().Interface().(*Value) = r.s.wrap(v)
		return r.count(valueSize)
	}
	if plain, ok, err := r.scalar(v); err != nil {
		return err
	} else if ok {
		return decodePlain(plain, target)
	}
	var host any
	if u, ok := m.HostOf(v).(*userdata); ok {
		host = u.value
	} else if err := r.countPointees(target.Type()); err != nil {
		return err
	}
	target, err := follow(target, reflect.TypeOf(host))
	switch kind := target.Kind(); {
	case err != nil:
		return err
	case target.Type() == valueType:
		return r.decode(v, target)
	case host != nil && reflect.TypeOf(host).AssignableTo(target.Type()):
		target.Set(reflect.ValueOf(host))
		return nil
	case m.IsTable(v):
		return r.decodeTable(v, target)
	case kind == reflect.Struct && m.Type(v) == vm.TypeUserdata:
		return wrongType(target.Type().String(), TypeUserdata)
	}
	return mismatch(target, types[m.Type(v)])
}

// countPointees counts what following a nil pointer of type t would make.
func (r *reader) countPointees(t reflect.Type) (err error) {
	for n := 0; t.Kind() == reflect.Pointer && n < maxDepth && err == nil; n++ {
		t = t.Elem()
		err = r.count(int(t.Size()))
	}
	return err
}

func (r *reader) decodeTable(table vm.Value, target reflect.Value) error {
	if u, ok := target.Addr().Interface().(json.Unmarshaler); ok {
		text, err := r.appendJSON(nil, table)
		if err != nil {
			return err
		}
		return safely(func() error { return u.UnmarshalJSON(text) })
	}
	switch kind := target.Kind(); {
	case kind == reflect.Struct:
		return r.decodeStruct(table, target)
	case kind == reflect.Map:
		return r.decodeMap(table, target)
	case kind == reflect.Slice || kind == reflect.Array:
		return r.decodeList(table, target)
	case !isAny(target):
		return mismatch(target, TypeTable)
	}
	natural := reflect.TypeFor[map[string]any]()
	if _, ok := r.asArray(table); ok {
		natural = reflect.TypeFor[[]any]()
	}
	made := reflect.New(natural).Elem()
	err := r.decodeTable(table, made)
	target.Set(made)
	return err
}

func (r *reader) decodeStruct(table vm.Value, target reflect.Value) error {
	m, fields := r.s.vm, fieldsOf(target.Type())
	return r.each(table, func(key, item vm.Value) error {
		if m.IsString(key) {
			if f := fieldNamed(fields, m.Text(key)); f != nil {
				place, made := f.within(target)
				r.size += stats.Bytes(made) // the count in decode finds it
				return r.decode(item, place)
			}
		}
		return r.count(valueSize)
	})
}

func (r *reader) decodeMap(table vm.Value, target reflect.Value) error {
	const entryCost, leastEntries = 2 * valueSize, 8 // a Go map has room for those from the start
	t := target.Type()
	if err := r.count(leastEntries * int(t.Key().Size()+t.Elem().Size())); err != nil {
		return err
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(t))
	}
	goKey, goItem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
	return r.each(table, func(key, item vm.Value) error {
		goKey.SetZero()
		goItem.SetZero()
		if t.Key().Kind() == reflect.String {
			text, err := r.keyText(table, key)
			if err != nil {
				return err
			}
			goKey.SetString(text)
		} else if err := r.decodeKey(table, key, goKey); err != nil {
			return err
		} else if !goKey.Comparable() {
			return wrongType("string or number key", types[r.s.vm.Type(key)])
		}
		if err := r.decode(item, goItem); err != nil {
			return err
		}
		target.SetMapIndex(goKey, goItem)
		return r.count(entryCost + int(t.Elem().Size()))
	})
}

// decodeKey takes an integer's text for the integer, as JSON writes it, unless the table has both.
func (r *reader) decodeKey(table, key vm.Value, target reflect.Value) error {
	m := r.s.vm
	_, readsText := target.Addr().Interface().(encoding.TextUnmarshaler)
	if m.IsString(key) && !readsText && (target.CanInt() || target.CanUint()) {
		n, err := strconv.ParseInt(m.Text(key), 10, 64)
		if err == nil && strconv.FormatInt(n, 10) == m.Text(key) && m.RawGetInt(table, n) == vm.Nil {
			return decodePlain(Int(n), target)
		}
	}
	return r.decode(key, target)
}

func (r *reader) decodeList(table vm.Value, target reflect.Value) error {
	length, ok := r.asList(table)
	switch {
	case !ok:
		return fmt.Errorf("%w: list expected, got a table with other keys", ErrWrongType)
	case target.Kind() == reflect.Array && length > target.Len():
		return fmt.Errorf("%w: %d items do not fit in a %v", ErrWrongType, length, target.Type())
	case target.Kind() == reflect.Array:
		target.SetZero()
	default:
		if err := r.count(length * int(target.Type().Elem().Size())); err != nil {
			return err
		}
		target.Set(reflect.MakeSlice(target.Type(), length, length))
	}
	return r.each(table, func(key, item vm.Value) error { return r.decode(item, target.Index(int(key.Int())-1)) })
}
