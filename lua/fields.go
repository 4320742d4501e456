package lua

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is a struct's field as Lua sees it.
type field struct {
	name      string
	index     []int
	omitEmpty bool
	omitZero  bool
}

var fieldCache sync.Map // of reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if fields, ok := fieldCache.Load(t); ok {
		return fields.([]field)
	}
	all := appendFields(nil, t, nil, nil)
	// Of the fields with one name, the first of the least embedded hides the rest.
	var fields []field
	for i, f := range all {
		hidden := false
		for j, other := range all {
			hidden = hidden || other.name == f.name && cmp.Or(len(other.index)-len(f.index), j-i) < 0
		}
		if !hidden {
			fields = append(fields, f)
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func appendFields(fields []field, t reflect.Type, index []int, within []reflect.Type) []field {
	if slices.Contains(within, t) {
		return fields
	}
	for f := range t.Fields() {
		tag, ok := f.Tag.Lookup("lua")
		if !ok {
			tag = f.Tag.Get("json")
		}
		name, options, _ := strings.Cut(tag, ",")
		at, inner := slices.Concat(index, f.Index), f.Type
		if inner.Kind() == reflect.Pointer && f.IsExported() {
			inner = inner.Elem()
		}
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct && inner != valueType:
			fields = appendFields(fields, inner, at, append(within, t))
		case f.IsExported():
			flags := strings.Split(options, ",")
			fields = append(fields, field{cmp.Or(name, f.Name), at, slices.Contains(flags, "omitempty"), slices.Contains(flags, "omitzero")})
		}
	}
	return fields
}

// fieldNamed prefers the exact name to one in another letter case.
func fieldNamed(fields []field, name string) *field {
	i := slices.IndexFunc(fields, func(f field) bool { return f.name == name })
	if i < 0 {
		i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, name) })
	}
	if i < 0 {
		return nil
	}
	return &fields[i]
}

// within gives the field of a struct, and makes any embedded struct that it lies in, of made bytes in all.
func (f *field) within(v reflect.Value) (_ reflect.Value, made uintptr) {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
				made += v.Type().Elem().Size()
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, made
}

// omits reports whether the field's tag leaves v out.
func (f *field) omits(v reflect.Value) bool {
	if kind := v.Kind(); f.omitEmpty && (kind == reflect.Map || kind == reflect.Slice) {
		return v.Len() == 0
	}
	return (f.omitEmpty || f.omitZero) && v.IsZero()
}
