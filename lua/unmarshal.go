package lua

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
)

// unmarshalJSON passes v to the target's method, written for the type that p plans, if there is one.
func (d *decoder) unmarshalJSON(v Value, target reflect.Value, p *plan) error {
	if v.Type() == TypeUserdata && !v.IsNull() { // of another type
		return wrongType(target.Type().String(), TypeUserdata)
	}
	const usualSize = 48
	w := typedWriter{jsonWriter{reader: d.reader, json: make([]byte, 0, usualSize), dropsPoints: true}, d}
	var err error
	if p == nil || d.withinJSON && !keepsPoints(p) {
		err = w.write(v)
	} else {
		err = w.writeUnconverted(v, p)
	}
	if err != nil {
		return err
	}
	return safely(func() error { return receiver[json.Unmarshaler](target).UnmarshalJSON(w.json) })
}

// keepsPoints reports whether a type holds JSON's text, and so tells 2.0 from 2.
func keepsPoints(p *plan) bool { return p.typ == rawJSONType || p.isJSONNumber }

// typedWriter writes what encoding/json would for the Go value that a Lua value stands for. A type with
// only UnmarshalJSON went into Lua by its parts, and its method expects them as JSON has them: bytes in
// base64, the names of "json" tags, an empty slice as []. The method may take other shapes as well, so
// what does not match the type is written as MarshalJSON writes it.
type typedWriter struct {
	jsonWriter
	d *decoder
}

// itemWriter counts the Go memory that the method will take for each item of a list or a map.
func (w *typedWriter) itemWriter(p *plan) func(Value) error {
	return func(v Value) error {
		if err := w.count(int(p.typ.Size())); err != nil {
			return err
		}
		return w.writeAs(v, p)
	}
}

func (w *typedWriter) writeAs(v Value, p *plan) error {
	if w.d.converter(p.typ) == nil || v.isAbsent() {
		return w.writeUnconverted(v, p)
	}
	return w.rewrite(p, func(target reflect.Value) error { return w.d.decode(v, target, p) })
}

// rewrite writes a part whose forms in Lua and in JSON have nothing in common, by way of its Go value.
func (w *typedWriter) rewrite(p *plan, decode func(target reflect.Value) error) error {
	return w.d.hop(p, func() error {
		pointer := reflect.New(p.typ)
		if err := decode(pointer.Elem()); err != nil {
			return err
		}
		var text []byte
		if err := safely(func() (err error) { text, err = json.Marshal(pointer.Interface()); return err }); err != nil {
			return err
		}
		w.json = append(w.json, text...)
		return w.count(len(text))
	})
}

func (w *typedWriter) writeUnconverted(v Value, p *plan) error {
	switch {
	case p.kind == reflect.Struct && len(p.fields.list) > 0 && v.Type() == TypeTable && w.hasTableBesideNames(v):
		return errUnnamedTable // as an object, its items would be members that the method skips
	case keepsPoints(p):
		w.dropsPoints = false
		defer func() { w.dropsPoints = true }()
	case p.isValue && !v.isAbsent():
		return fmt.Errorf("%w: a Value cannot pass through UnmarshalJSON", ErrWrongType)
	case p.marshalsData() || v.isAbsent():
	case p.kind == reflect.Pointer:
		return w.d.hop(p.elem, func() error { return w.writeAs(v, p.elem) })
	case p.isBytes && p.unmarshaler != textFormat && v.Type() == TypeString:
		return w.writeBase64(w.text(v))
	case v.Type() == TypeTable:
		return w.writeTableAs(v, p)
	}
	return w.write(v)
}

func (w *typedWriter) writeBase64(text string) error {
	if err := w.count(valueSize + base64.StdEncoding.EncodedLen(len(text))); err != nil {
		return err
	}
	w.json = append(base64.StdEncoding.AppendEncode(append(w.json, '"'), []byte(text)), '"')
	return nil
}

func (w *typedWriter) writeTableAs(table Value, p *plan) error {
	if err := w.count(valueSize); err != nil {
		return err
	}
	switch shape, length := w.shapeOf(table); {
	case (p.kind == reflect.Slice || p.kind == reflect.Array) && shape != objectShape:
		return w.writeArray(table, length, w.itemWriter(p.elem))
	case p.kind == reflect.Map && w.d.converter(p.key.typ) != nil:
		return w.rewrite(p, func(target reflect.Value) error { return w.d.decodeMap(table, target, p) })
	case p.kind == reflect.Map && w.takesAsEntries(table, p.key):
		writeItem := w.itemWriter(p.elem)
		return w.writeObject(table, func(name string, item Value) error { return w.writeMember(name, item, writeItem) })
	case p.kind == reflect.Struct && shape != listShape:
		return w.writeObject(table, func(name string, item Value) error { return w.writeField(name, item, p) })
	}
	return w.writeTable(table)
}

func (w *typedWriter) writeField(name string, v Value, p *plan) error {
	f := p.fields.named(name)
	switch {
	case f == nil:
		if hidden := p.jsonFields.named(name); hidden != nil && hidden.twin == nil {
			return nil // its tag keeps scripts from it
		}
		return w.writeMember(name, v, w.write)
	case f.twin == nil:
		return fmt.Errorf("%w: %v has UnmarshalJSON, and JSON leaves this field out", ErrWrongType, p.typ)
	case f.name != f.twin.name:
		name = f.twin.name
	}
	if f.isQuoted(w.d.converter) == (f.twin.quoted != nil) || v.isAbsent() {
		return w.writeMember(name, v, func(v Value) error { return w.writeAs(v, f.plan) })
	}
	return w.writeMember(name, v, func(v Value) error { return w.requote(v, f) })
}

// requote writes a field that has the option "string" in only one of Lua and JSON.
func (w *typedWriter) requote(v Value, f *field) error {
	start := len(w.json)
	err := w.rewrite(f.plan, func(target reflect.Value) error { return w.d.decodeField(v, target, f) })
	if err != nil || f.twin.quoted == nil {
		return err
	}
	text := string(w.json[start:])
	w.json = w.json[:start]
	return w.writeString(text)
}
