package lua

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/vm"
)

// Marshaler is a Go type that makes its own Lua value, such as a userdata. MarshalLua is a scope.
type Marshaler interface {
	MarshalLua(*State) (Value, error)
}

// ValueOf copies a Go value into the state, so that Decode gives it back. The first of these applies:
//
//   - A Value is itself. A nil pointer, interface, map or slice is nil, or Null in a list: see KeepNulls.
//   - A type with a Converter, or else a Marshaler, a json.Marshaler or an encoding.TextMarshaler, is
//     what that gives.
//   - An error is its text, if it is in an interface or has no fields to show.
//   - Booleans, floats and integers keep their type. A json.Number is a number. A number that Lua cannot
//     hold, as a uint64 past math.MaxInt64, is an error. So is one that would come back spelt another
//     way, as the json.Number 1.50. See RoundNumbers.
//   - Strings and byte slices become strings.
//   - Other slices and arrays become lists, with a frozen, empty metatable that marks them so.
//   - Maps become tables, filled in the order of their keys: strings, numbers or what MarshalText gives.
//   - Structs become tables of the fields that encoding/json writes, with its options. A "lua" tag takes
//     the place of a "json" tag.
//   - Functions are converted by Wrap.
//   - Pointers and interfaces are followed.
//
// Anything else is ErrWrongType; a cycle is ErrCycle, and nesting past 1,000 levels ErrTooLarge. The
// error says where.
func (s *State) ValueOf(x any, options ...ConvertOption) (v Value, err error) {
	err = s.do(func() { v = s.wrap(s.encode(x, options)) })
	return v, err
}

// May collect.
func (s *State) encode(x any, options []ConvertOption) vm.Value {
	e := newEncoder(s, exactly, options)
	if _, isError := x.(error); isError {
		// The caller had no way to pass it but in an interface.
		e.push(reflect.ValueOf(x), planOf(reflect.TypeOf(x)))
	} else {
		e.pushHeld(x)
	}
	return s.vm.Pop()
}

// pushBoxed pushes what an interface holds. Decode gives that back as plain data, which has no spelling.
func (e *encoder) pushBoxed(x any) {
	kept := e.keepsSpelling
	e.keepsSpelling = false
	e.pushHeld(x)
	e.keepsSpelling = kept
}

func (e *encoder) pushHeld(x any) {
	t := reflect.TypeOf(x)
	if e.s.conventions.toLua(t) != nil {
		e.push(reflect.ValueOf(x), planOf(t))
		return
	}
	// The short cuts are for what encoding/json decodes to.
	switch m := e.s.vm; held := x.(type) {
	case nil:
		m.Push(e.absent)
	case Value:
		e.s.push(held)
	case string:
		m.Push(m.Strings().New(held))
	case bool:
		m.Push(vm.Bool(held))
	case int:
		m.Push(m.Int(int64(held)))
	case int64:
		m.Push(m.Int(held))
	case float64:
		m.Push(vm.Float(number.FlipNaN(held)))
	case map[string]any:
		e.pushObject(held)
	case error:
		e.pushBoxedError(held)
	default:
		e.push(reflect.ValueOf(x), planOf(t))
	}
}

// pushBoxedError lets an error that has a converter or a marshaler use that.
func (e *encoder) pushBoxedError(x error) {
	v := reflect.ValueOf(x)
	if isNil(v) || marshalerOf(v.Type()) != noFormat || e.s.conventions.toLua(reflect.Indirect(v).Type()) != nil {
		e.push(v, planOf(v.Type()))
	} else {
		e.pushErrorText(x)
	}
}

func (e *encoder) pushErrorText(x error) {
	var text string
	e.check(safely(func() error { text = x.Error(); return nil }))
	e.s.vm.Push(e.s.vm.Strings().New(text))
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice, reflect.Func:
		return v.IsNil()
	}
	return false
}

func (e *encoder) push(v reflect.Value, p *plan) {
	c := e.s.conventions.toLua(p.typ)
	switch {
	case c == nil || !v.CanInterface():
		e.pushUnconverted(v, p)
	case isNil(v):
		e.s.vm.Push(e.absent)
	default:
		standIn, err := c.toStandIn(v)
		e.check(err)
		e.take(hop{typ: p.typ})
		kept := e.keepsSpelling
		e.keepsSpelling = false // the host has said what stands for the value
		e.pushUnconverted(standIn, c.standIn)
		e.keepsSpelling = kept
		e.leave()
	}
}

func (e *encoder) pushUnconverted(v reflect.Value, p *plan) {
	method := p.copyMarshaler
	if v.CanAddr() {
		method = p.marshaler
	}
	switch {
	case !v.CanInterface(): // an embedded struct that is unexported, whose methods are out of reach
		e.pushParts(v, p)
	case p.isValue:
		value, _ := reflect.TypeAssert[Value](v)
		e.s.push(value)
	case method == luaFormat && !isNil(v):
		e.pushMadeBy(receiver[Marshaler](v))
	case method == jsonFormat:
		e.pushMarshaled(p, func() ([]byte, error) { return receiver[json.Marshaler](v).MarshalJSON() })
	case method == textFormat:
		e.s.vm.Push(e.s.vm.Strings().FromBytes(e.marshalText(v)))
	case p.marshaler == jsonFormat:
		// Decode takes the type as JSON has it, whether or not the value had an address for its method.
		e.pushMarshaled(p, func() ([]byte, error) { return json.Marshal(v.Interface()) })
	case p.isOpaqueError:
		e.pushErrorText(receiver[error](v))
	default:
		e.pushParts(v, p)
	}
}

func (e *encoder) marshalText(v reflect.Value) (text []byte) {
	e.check(safely(func() (err error) { text, err = receiver[encoding.TextMarshaler](v).MarshalText(); return err }))
	return text
}

func (e *encoder) pushMarshaled(p *plan, marshalJSON func() ([]byte, error)) {
	var text []byte
	e.check(safely(func() (err error) { text, err = marshalJSON(); return err }))
	if e.pushJSON(text, 0); p.unmarshaler == jsonFormat && e.s.vm.Type(e.s.top()) == vm.TypeNumber {
		e.checkSpelling(string(bytes.TrimSpace(text)), p)
	}
}

func (e *encoder) pushMadeBy(x Marshaler) {
	s := e.s
	if s.depth > maxDepth {
		e.check(errTooDeep)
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

// pushParts goes by a value's kind.
func (e *encoder) pushParts(v reflect.Value, p *plan) {
	switch m := e.s.vm; {
	case p.isNumeric():
		e.s.push(e.number(v, p))
	case p.isJSONNumber:
		numeral, err := jsonNumeral(v.String())
		e.check(err)
		e.s.push(e.numeral(numeral))
		e.checkSpelling(numeral, p)
	case p.kind == reflect.String:
		m.Push(m.Strings().New(v.String()))
	case p.kind == reflect.Bool:
		m.Push(vm.Bool(v.Bool()))
	case p.kind == reflect.Struct:
		e.pushStruct(v, p.fields.list)
	case p.kind == reflect.Array:
		e.pushList(v, p.elem)
	case isNil(v):
		m.Push(e.absent)
	case p.kind == reflect.Interface:
		e.pushBoxed(v.Interface())
	case p.isBytes:
		m.Push(m.Strings().FromBytes(v.Bytes()))
	case p.kind == reflect.Slice:
		e.enter(v)
		e.pushList(v, p.elem)
		e.leave()
	case p.kind == reflect.Pointer:
		e.enter(v)
		e.push(v.Elem(), p.elem)
		e.leave()
	case p.kind == reflect.Map:
		e.pushMap(v, p)
	case p.kind == reflect.Func:
		m.Push(m.NewFunction(nativeFor(Wrap(v.Interface()), v.Interface()), 0))
	default:
		e.check(fmt.Errorf("%w: Lua has nothing like a %v", ErrWrongType, p.typ))
	}
}

func (e *encoder) number(v reflect.Value, p *plan) Value {
	switch {
	case p.isInt():
		return Int(v.Int())
	case p.kind == reflect.Float64:
		return Float(v.Float())
	case p.kind == reflect.Float32:
		f, _ := withBits(v.Float(), 32, 64) // it is never too large
		return Float(f)
	case v.Uint() <= math.MaxInt64:
		return Int(int64(v.Uint()))
	}
	return e.numeral(strconv.FormatUint(v.Uint(), 10))
}

func (e *encoder) numeral(text string) Value {
	n, err := numberOf(text, e.precision)
	e.check(err)
	return n
}

func (e *encoder) pushList(v reflect.Value, item *plan) {
	e.beginList(v.Len())
	for i := range v.Len() {
		e.at(Int(int64(i + 1)))
		e.push(v.Index(i), item)
		e.storeItem(i + 1)
	}
	e.ascend()
}

func (e *encoder) pushStruct(v reflect.Value, fields []*field) {
	m := e.s.vm
	e.descend()
	m.Push(m.Tables().New(0, len(fields)))
	for _, f := range fields {
		item, err := v.FieldByIndexErr(f.index)
		if err != nil { // it lies in an embedded pointer that is nil
			continue
		}
		e.at(String(f.name))
		omitted, err := f.omits(item)
		if e.check(err); omitted {
			continue
		}
		if f.isQuoted(e.s.conventions.toLua) && !isNil(item) {
			e.pushQuoted(reflect.Indirect(item))
		} else {
			e.push(item, f.plan)
		}
		bare := m.Pop()
		m.Tables().RawSetField(e.s.top(), f.name, bare)
	}
	e.ascend()
}

// pushQuoted pushes the JSON text of a boolean, a number or a string.
func (e *encoder) pushQuoted(v reflect.Value) {
	if v.Kind() == reflect.String && !utf8.ValidString(v.String()) {
		e.check(errNotUTF8)
	}
	text, err := json.Marshal(v.Interface())
	if err != nil {
		e.check(fmt.Errorf("%w: %w", ErrWrongType, err))
	}
	e.s.vm.Push(e.s.vm.Strings().FromBytes(text))
}
