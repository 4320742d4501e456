package lua

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

const (
	entrySize    = 2 * valueSize // what an entry of a Go map counts as, beside its item
	leastEntries = 8             // a Go map has room for those from the start
)

func (d *decoder) decodeTable(table Value, target reflect.Value, p *plan) error {
	switch p.kind {
	case reflect.Struct:
		return d.decodeStruct(table, target, p)
	case reflect.Map:
		return d.decodeMap(table, target, p)
	case reflect.Slice, reflect.Array:
		return d.decodeList(table, target, p)
	}
	return mismatch(p, TypeTable)
}

func (d *decoder) naturalTable(table Value) (any, error) {
	if shape, length := d.shapeOf(table); shape == listShape {
		if err := d.count(2 * length * valueSize); err != nil {
			return nil, err
		}
		list := make([]any, length)
		return list, d.eachItem(table, length, func(i int, item Value) (err error) {
			list[i], err = d.natural(item)
			return err
		})
	}
	if err := d.count(leastEntries * entrySize); err != nil {
		return nil, err
	}
	object := map[string]any{}
	return object, d.eachEntry(table, func(key, item Value) error {
		name, err := d.keyText(key)
		if err == nil {
			err = d.count(entrySize + 2*valueSize)
		}
		if err == nil {
			object[strings.Clone(name)], err = d.natural(item)
		}
		return err
	})
}

func (d *decoder) decodeList(table Value, target reflect.Value, p *plan) error {
	shape, length := d.shapeOf(table)
	switch {
	case shape == objectShape:
		return fmt.Errorf("%w: list expected, got a table with other keys", ErrWrongType)
	case p.kind == reflect.Array && length > target.Len():
		return fmt.Errorf("%w: %d items do not fit in a %v", ErrWrongType, length, p.typ)
	case p.kind == reflect.Array:
		target.SetZero()
	default:
		if err := d.count(length * int(p.elem.typ.Size())); err != nil {
			return err
		}
		target.Set(reflect.MakeSlice(p.typ, length, length))
	}
	return d.eachItem(table, length, func(i int, item Value) error { return d.decode(item, target.Index(i), p.elem) })
}

func errUnnamed(p *plan) error {
	return fmt.Errorf("%w: a list cannot fill a %v", ErrWrongType, p.kind)
}

// errUnnamedTable is for {name = "x", {deny = true}}. To skip the inner table, as an unknown name is
// skipped, would let fields in the wrong braces pass for zeroes.
var errUnnamedTable = fmt.Errorf("%w: a list cannot fill a struct, and this table has no name", ErrWrongType)

func (d *decoder) decodeStruct(table Value, target reflect.Value, p *plan) error {
	var last *field
	hasUnnamed := false
	err := d.eachEntry(table, func(key, item Value) error {
		if key.Type() != TypeString {
			if hasUnnamed = true; item.Type() == TypeTable {
				return errUnnamedTable
			}
		}
		f := d.fieldFor(key, p, last)
		if f == nil {
			return d.count(valueSize)
		}
		last = f
		place, made, err := f.reach(target)
		if err == nil && made > 0 {
			err = d.count(made)
		}
		if err != nil {
			return err
		}
		return d.decodeField(item, place, f)
	})
	// A list would pass for a struct that is all zeroes, and so would one with a count beside its items.
	if err == nil && last == nil && (hasUnnamed || d.markOf(table) == listMark) {
		return errUnnamed(p)
	}
	return err
}

// fieldFor first tries the field after the last, since a table that came from a struct is in its order.
func (d *decoder) fieldFor(key Value, p *plan, last *field) *field {
	if key.Type() != TypeString {
		return nil
	}
	name := d.text(key)
	if d.withinJSON {
		if f := p.jsonFields.named(name); f != nil && f.twin != nil {
			return f
		}
	} else if last != nil && last.next.name == name {
		return last.next
	}
	return p.fields.named(name)
}

func (d *decoder) decodeField(v Value, target reflect.Value, f *field) error {
	if !f.isQuoted(d.converter) || v.isAbsent() {
		return d.decode(v, target, f.plan)
	} else if v.Type() != TypeString {
		return wrongType("string", v.Type())
	}
	w := jsonWriter{reader: d.reader, json: []byte(`{"V":`)}
	if err := w.write(v); err != nil {
		return err
	}
	holder := reflect.New(f.quoted)
	if err := safely(func() error { return json.Unmarshal(append(w.json, '}'), holder.Interface()) }); err != nil {
		return fmt.Errorf("%w: %w", ErrWrongType, err)
	}
	target.Set(holder.Elem().Field(0))
	return nil
}

// takesAsEntries reports whether a map with such keys can take a table. To one with numbers as keys, a
// script's {"a", "b"} is as good as any other way to write its entries.
func (r *reader) takesAsEntries(table Value, key *plan) bool {
	if key.isNumeric() || key.isAny() {
		return r.markOf(table) != listMark
	}
	shape, _ := r.shapeOf(table)
	return shape != listShape
}

// decodeMap adds to a map that is there already.
func (d *decoder) decodeMap(table Value, target reflect.Value, p *plan) error {
	keys := p.key
	if c := d.converter(keys.typ); c != nil {
		keys = c.standIn
	}
	if !d.takesAsEntries(table, keys) {
		return errUnnamed(p)
	}
	size := int(p.key.typ.Size() + p.elem.typ.Size())
	if err := d.count(leastEntries * size); err != nil {
		return err
	}
	made, goKey, goItem := reflect.MakeMap(p.typ), reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	err := d.eachEntry(table, func(key, item Value) error {
		goKey.SetZero()
		goItem.SetZero()
		if err := d.decodeKey(key, goKey, p.key); err != nil {
			return err
		} else if err := d.decode(item, goItem, p.elem); err != nil {
			return err
		}
		before := made.Len()
		if made.SetMapIndex(goKey, goItem); made.Len() == before {
			return fmt.Errorf("%w: two keys are the same in a %v", ErrWrongType, p.typ)
		}
		return d.count(valueSize + size)
	})
	switch {
	case err != nil:
	case target.IsNil():
		target.Set(made)
	default:
		for key, item := range made.Seq2() {
			target.SetMapIndex(key, item)
		}
	}
	return err
}

func (d *decoder) decodeKey(key Value, target reflect.Value, p *plan) error {
	switch {
	case key.IsNull():
		return wrongType("string or number key", TypeUserdata)
	case d.converter(p.typ) != nil || key.Type() == TypeUserdata:
	case p.readsText || p.kind == reflect.String || p.isNumeric() && key.Type() == TypeString:
		name, err := d.keyText(key)
		if err != nil {
			return err
		}
		return d.decodeName(name, target, p)
	case p.isNumeric(): // whose UnmarshalJSON is not for keys
		return d.decodeParts(key, target, p)
	}
	if err := d.decode(key, target, p); err != nil || target.Comparable() {
		return err
	}
	return wrongType("string or number key", key.Type())
}

// decodeName reads a key as JSON has it. A number must be written as JSON would write it.
func (d *decoder) decodeName(name string, target reflect.Value, p *plan) error {
	switch {
	case p.readsText && p.unmarshaler == jsonFormat:
		return d.unmarshalJSON(String(name), target, nil)
	case p.readsText:
		return unmarshalText(name, target)
	case p.kind == reflect.String:
		target.SetString(strings.Clone(name))
		return nil
	case p.isUint():
		if n, err := strconv.ParseUint(name, 10, p.typ.Bits()); err == nil && strconv.FormatUint(n, 10) == name {
			target.SetUint(n)
			return nil
		}
	case p.isInt():
		if n, err := strconv.ParseInt(name, 10, p.typ.Bits()); err == nil && strconv.FormatInt(n, 10) == name {
			target.SetInt(n)
			return nil
		}
	}
	return fmt.Errorf("%w: the key is no %v", ErrWrongType, p.typ)
}
