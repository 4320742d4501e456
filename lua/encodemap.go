package lua

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

// pushObject is a quicker pushMap for what encoding/json decodes to.
func (e *encoder) pushObject(object map[string]any) {
	m, v := e.s.vm, reflect.ValueOf(object)
	if object == nil || e.s.conventions.toLua(v.Type().Key()) != nil {
		e.pushParts(v, planOf(v.Type()))
		return
	}
	first := len(e.names)
	for name := range object {
		e.names = append(e.names, name)
	}
	names := e.names[first:]
	slices.Sort(names)
	e.enter(v)
	e.descend()
	m.Push(m.Tables().NewDictionary(len(names)))
	for _, name := range names {
		e.at(String(name))
		m.Push(m.Strings().New(name))
		e.pushBoxed(object[name])
		e.s.storeEntry()
	}
	e.ascend()
	e.leave()
	e.names = e.names[:first]
}

// mapEntry has a plain string or number as its key.
type mapEntry struct {
	key  Value
	item reflect.Value
}

func (e *encoder) pushMap(v reflect.Value, p *plan) {
	first, key := len(e.entries), reflect.New(p.key.typ).Elem()
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		e.entries = append(e.entries, mapEntry{e.key(key, p.key), entry.Value()})
	}
	entries := e.entries[first:]
	slices.SortFunc(entries, func(a, b mapEntry) int { return compareKeys(a.key, b.key) })
	e.enter(v)
	e.descend()
	e.s.vm.Push(e.s.vm.Tables().NewDictionary(len(entries)))
	if p.key.isNumeric() || len(entries) > 0 && entries[0].key.Type() == TypeNumber {
		e.s.setMark(objectMark)
	}
	for i, entry := range entries {
		if e.at(entry.key); i > 0 && compareKeys(entries[i-1].key, entry.key) == 0 {
			e.check(fmt.Errorf("%w: two keys of a %v are the same in Lua", ErrWrongType, p.typ))
		}
		e.s.push(entry.key)
		e.push(entry.item, p.elem)
		e.s.storeEntry()
	}
	e.ascend()
	e.leave()
	e.entries = e.entries[:first]
}

// key gives a map's key as a table will hold it.
func (e *encoder) key(v reflect.Value, p *plan) Value {
	v, p = concrete(v, p)
	if c := e.s.conventions.toLua(p.typ); c != nil && !isNil(v) {
		standIn, err := c.toStandIn(v)
		e.check(err)
		v, p = concrete(standIn, c.standIn)
	}
	switch {
	case p.kind == reflect.String:
		return String(v.String())
	case p.writesText:
		return String(string(e.marshalText(v)))
	case p.kind == reflect.Pointer && !v.IsNil() && implements[encoding.TextMarshaler](p.typ):
		return String(string(e.marshalText(v.Elem())))
	case !p.isNumeric():
		e.check(fmt.Errorf("%w: a key must be a string or a number, or have MarshalText, and one is a %v", ErrWrongType, p.typ))
	case p.isFloat() && math.IsNaN(v.Float()):
		e.check(fmt.Errorf("%w: a key is NaN", ErrWrongType))
	}
	key := e.number(v, p)
	if n, err := key.Int(); err == nil {
		return Int(n)
	}
	return key
}

func concrete(v reflect.Value, p *plan) (reflect.Value, *plan) {
	if p.kind == reflect.Interface && !v.IsNil() {
		return v.Elem(), planOf(v.Elem().Type())
	}
	return v, p
}

// compareKeys puts integers first, then floats, then strings.
func compareKeys(a, b Value) int {
	switch {
	case a.form() != b.form():
		return cmp.Compare(a.form(), b.form())
	case a.form() == formText:
		return strings.Compare(a.plainText(), b.plainText())
	case a.form() == formInt:
		return cmp.Compare(int64(a.word), int64(b.word))
	}
	return cmp.Compare(math.Float64frombits(a.word), math.Float64frombits(b.word))
}
