package lua

import (
	"encoding"
	"fmt"
	"reflect"
)

// Decode copies v into what target points to. It is the reverse of ValueOf, and runs no metamethod.
// The first of these applies:
//
//   - A Value takes anything, and lives in the current scope.
//   - Nil and Null give the zero value, or go to UnmarshalJSON as null.
//   - A userdata gives its Go value.
//   - A type with a Converter gets what that gives. A json.Unmarshaler gets the JSON that encoding/json
//     would write for its type. An encoding.TextUnmarshaler takes only a string.
//   - Numbers must fit their targets exactly, but that floats round.
//   - A struct takes the entries that name its fields, in any letter case, and ignores the others, but
//     refuses a table that has no name. Neither it nor a map with strings as keys takes a list.
//   - An empty interface gets a bool, an int64, a float64, a string, a []any or a map[string]any. In
//     compat mode a whole number is an int64. A table gives a slice if it came from one, or if its keys are
//     1 to n with fewer holes than items and it did not come from a map.
//
// Anything else is ErrWrongType, with where it was. See also ErrCycle and ErrTooLarge.
func (v Value) Decode(target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("%w: Decode needs a pointer, and got %T", ErrWrongType, target)
	}
	d := decoder{conventions: v.conventions()}
	return v.read(func(r *reader, v Value) error {
		d.reader = r
		return d.decode(v, pointer.Elem(), planOf(pointer.Type().Elem()))
	})
}

// decoder fills targets, each of which has an address.
type decoder struct {
	*reader
	conventions *conventions
	hops        int
	// withinJSON says that the value is part of a type with MarshalJSON, so that ValueOf gave it JSON's
	// names, base64 for bytes, and no converter.
	withinJSON bool
}

func (d *decoder) converter(t reflect.Type) *Converter {
	if d.withinJSON {
		return nil
	}
	return d.conventions.fromLua(t)
}

func (d *decoder) decode(v Value, target reflect.Value, p *plan) error {
	if err := d.count(valueSize); err != nil {
		return err
	}
	if !target.CanSet() { // an embedded struct that is unexported, whose methods are out of reach
		return d.decodeUnexported(v, target, p)
	}
	if host := d.hostOf(v); host != nil && reflect.TypeOf(host).AssignableTo(p.typ) && !p.isValue {
		target.Set(reflect.ValueOf(host))
		return nil
	}
	c := d.converter(p.typ)
	if c == nil {
		return d.decodeUnconverted(v, target, p)
	} else if v.isAbsent() {
		target.SetZero()
		return nil
	}
	converted, err := d.convert(v, c)
	if err == nil {
		target.Set(converted)
	}
	return err
}

func (d *decoder) decodeUnexported(v Value, target reflect.Value, p *plan) error {
	switch {
	case v.isAbsent():
		return nil
	case p.kind != reflect.Pointer:
		return d.decodeParts(v, target, p)
	case target.IsNil():
		return errUnexported(p.typ)
	}
	return d.decodeParts(v, target.Elem(), p.elem)
}

func (d *decoder) convert(v Value, c *Converter) (reflect.Value, error) {
	standIn, decode := reflect.New(c.standIn.typ).Elem(), d.decode
	if d.converter(c.standIn.typ) != nil { // a stand-in is not converted again
		decode = d.decodeUnconverted
	}
	if err := d.hop(c.standIn, func() error { return decode(v, standIn, c.standIn) }); err != nil {
		return standIn, err
	}
	return c.fromStandIn(standIn)
}

// hop goes on to a new Go value without going into a table, which a type can make endless.
func (d *decoder) hop(to *plan, body func() error) error {
	if d.hops == maxHops {
		return errTooDeep
	} else if err := d.count(int(to.typ.Size())); err != nil {
		return err
	}
	d.hops++
	err := body()
	d.hops--
	return err
}

func (d *decoder) decodeUnconverted(v Value, target reflect.Value, p *plan) error {
	switch {
	case p.isValue:
		*receiver[*Value](target) = d.own(v)
		return nil
	case p.unmarshaler == jsonFormat:
		return d.unmarshalJSON(v, target, p)
	case v.isAbsent():
		target.SetZero()
		return nil
	case p.unmarshaler == textFormat && v.Type() != TypeString:
		return wrongType("string", v.Type())
	case p.unmarshaler == textFormat:
		text, err := d.countedText(v)
		if err != nil {
			return err
		}
		return unmarshalText(text, target)
	case p.marshaler == jsonFormat && !d.withinJSON:
		d.withinJSON = true
		err := d.decodeParts(v, target, p)
		d.withinJSON = false
		return err
	}
	return d.decodeParts(v, target, p)
}

func unmarshalText(text string, target reflect.Value) error {
	return safely(func() error { return receiver[encoding.TextUnmarshaler](target).UnmarshalText([]byte(text)) })
}

// decodeParts goes by the target's kind.
func (d *decoder) decodeParts(v Value, target reflect.Value, p *plan) error {
	switch t := v.Type(); {
	case p.kind == reflect.Pointer:
		return d.hop(p.elem, func() error {
			if target.IsNil() {
				target.Set(reflect.New(p.elem.typ))
			}
			return d.decode(v, target.Elem(), p.elem)
		})
	case p.kind == reflect.Interface:
		return d.decodeInterface(v, target, p)
	case t == TypeTable:
		return d.decodeTable(v, target, p)
	case t == TypeString:
		return d.decodeString(v, target, p)
	case t == TypeNumber:
		return decodeNumber(v, target, p)
	case t == TypeBoolean && p.kind == reflect.Bool:
		target.SetBool(v.Truthy())
		return nil
	}
	return mismatch(p, v.Type())
}

func mismatch(p *plan, got Type) error {
	expected := p.typ.String()
	switch {
	case p.isNumeric() || p.isJSONNumber:
		expected = "number"
	case p.kind == reflect.Bool:
		expected = "boolean"
	case p.kind == reflect.String || p.isBytes:
		expected = "string"
	case p.kind == reflect.Struct && got == TypeUserdata: // of another type
	case p.kind == reflect.Slice || p.kind == reflect.Array || p.kind == reflect.Map || p.kind == reflect.Struct:
		expected = "table"
	}
	return wrongType(expected, got)
}

// decodeInterface fills what a pointer in the interface leads to, as encoding/json does.
func (d *decoder) decodeInterface(v Value, target reflect.Value, p *plan) error {
	if held := target.Elem(); held.Kind() == reflect.Pointer && !held.IsNil() && held.UnsafePointer() != target.Addr().UnsafePointer() {
		pointee := planOf(held.Type().Elem())
		return d.hop(pointee, func() error { return d.decode(v, held.Elem(), pointee) })
	} else if !p.isAny() {
		return mismatch(p, v.Type())
	}
	x, err := d.natural(v)
	if err == nil {
		target.Set(reflect.ValueOf(x))
	}
	return err
}

// natural gives what an empty interface takes.
func (d *decoder) natural(v Value) (any, error) {
	switch v.Type() {
	case TypeBoolean:
		return v.Truthy(), nil
	case TypeNumber:
		if v.IsInt() || d.conventions.isCompat() {
			if n, err := v.Int(); err == nil {
				return n, nil
			}
		}
		return v.Float()
	case TypeString:
		return d.copyText(v)
	case TypeTable:
		return d.naturalTable(v)
	}
	if host := d.hostOf(v); host != nil || v.isAbsent() {
		return host, nil
	}
	return nil, wrongType("data", v.Type())
}
