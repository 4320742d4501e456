package lua

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// field is a struct's field, under its name in Lua or in JSON.
type field struct {
	name  string
	index []int
	plan  *plan
	next  *field // in its set, in a ring
	twin  *field // the same field in the struct's other set, if it is there

	isTagged            bool
	omitEmpty, omitZero bool
	hasIsZero           bool
	// quoted is set for the option "string". It is a struct with that option on its only field, for
	// encoding/json to decode.
	quoted reflect.Type
}

// fieldSet is the fields of a struct that encoding/json's rules leave visible, in their order.
type fieldSet struct {
	list    []*field
	byName  map[string]*field
	longest int // of the names
}

type zeroer interface{ IsZero() bool }

func (drafts planner) fieldSets(t reflect.Type) (inLua, inJSON *fieldSet) {
	inLua, inJSON = newFieldSet(drafts.candidates(t, luaTag)), newFieldSet(drafts.candidates(t, jsonTag))
	for _, f := range inLua.list {
		if i, found := slices.BinarySearchFunc(inJSON.list, f, compareIndexes); found {
			f.twin, inJSON.list[i].twin = inJSON.list[i], f
		}
	}
	return inLua, inJSON
}

func compareIndexes(a, b *field) int { return slices.Compare(a.index, b.index) }

func luaTag(f reflect.StructField) string {
	if tag, ok := f.Tag.Lookup("lua"); ok {
		return tag
	}
	return jsonTag(f)
}

// jsonTag drops a name that encoding/json does not accept.
func jsonTag(f reflect.StructField) string {
	tag := f.Tag.Get("json")
	name, _, _ := strings.Cut(tag, ",")
	if strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < ' ' || r > '~' || strings.ContainsRune("\"'`\\", r))
	}) {
		return tag[len(name):]
	}
	return tag
}

// embedding is a struct whose fields count as those of the one that embeds it.
type embedding struct {
	typ      reflect.Type
	index    []int
	repeated bool // at this depth, so that each of its fields has a rival
}

// candidates gives every field that could be visible, the least embedded first.
func (drafts planner) candidates(t reflect.Type, tagOf func(reflect.StructField) string) (found []*field) {
	queue := []*embedding{{typ: t}}
	seen := map[reflect.Type]*embedding{t: queue[0]}
	for ; len(queue) > 0; queue = queue[1:] {
		outer := queue[0]
		for f := range outer.typ.Fields() {
			tag, index, inner := tagOf(f), slices.Concat(outer.index, f.Index), f.Type
			if inner.Kind() == reflect.Pointer && inner.Name() == "" {
				inner = inner.Elem()
			}
			embeds := f.Anonymous && inner.Kind() == reflect.Struct && inner != valueType
			switch name, _, _ := strings.Cut(tag, ","); {
			case tag == "-" || !f.IsExported() && !embeds:
			case !embeds || name != "":
				if found = append(found, drafts.field(f, tag, index)); outer.repeated {
					found = append(found, found[len(found)-1])
				}
			case seen[inner] == nil:
				seen[inner] = &embedding{typ: inner, index: index}
				queue = append(queue, seen[inner])
			case len(seen[inner].index) == len(index):
				seen[inner].repeated = true
			}
		}
	}
	return found
}

func (drafts planner) field(declared reflect.StructField, tag string, index []int) *field {
	parts, t := strings.Split(tag, ","), declared.Type
	f := &field{name: parts[0], index: index, plan: drafts.plan(t), isTagged: parts[0] != ""}
	if !f.isTagged {
		f.name = declared.Name
	}
	f.omitEmpty, f.omitZero = slices.Contains(parts[1:], "omitempty"), slices.Contains(parts[1:], "omitzero")
	f.hasIsZero = declared.IsExported() && (implements[zeroer](t) || implements[zeroer](reflect.PointerTo(t)))
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	if p := drafts.plan(t); slices.Contains(parts[1:], "string") && p.marshaler == noFormat &&
		(p.isNumeric() || p.kind == reflect.Bool || p.kind == reflect.String) {
		f.quoted = reflect.StructOf([]reflect.StructField{{Name: "V", Type: declared.Type, Tag: `json:",string"`}})
	}
	return f
}

// newFieldSet gives each name to its least embedded field, and among those to a tagged one. A tie
// hides them all.
func newFieldSet(candidates []*field) *fieldSet {
	best, tied := map[string]*field{}, map[string]bool{}
	for _, f := range candidates {
		switch rival := best[f.name]; {
		case rival != nil && len(rival.index) < len(f.index):
		case rival == nil || f.isTagged && !rival.isTagged:
			best[f.name], tied[f.name] = f, false
		case f.isTagged == rival.isTagged:
			tied[f.name] = true
		}
	}
	set := &fieldSet{byName: best}
	for name, f := range best {
		if tied[name] {
			delete(best, name)
		} else {
			set.list, set.longest = append(set.list, f), max(set.longest, len(name))
		}
	}
	slices.SortFunc(set.list, compareIndexes)
	for i, f := range set.list {
		f.next = set.list[(i+1)%len(set.list)]
	}
	return set
}

// named prefers the exact name to one in another letter case. It gives nil if there is neither.
func (set *fieldSet) named(name string) *field {
	if len(name) > utf8.UTFMax*set.longest { // a script's key can be long enough to make hashing slow
		return nil
	} else if f := set.byName[name]; f != nil {
		return f
	}
	for _, f := range set.list {
		if strings.EqualFold(f.name, name) {
			return f
		}
	}
	return nil
}

// reach gives the field of a struct, and makes any embedded struct that it lies in, of made bytes in all.
func (f *field) reach(v reflect.Value) (_ reflect.Value, made int, err error) {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() && !v.CanSet() {
				return v, made, errUnexported(v.Type())
			} else if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
				made += int(v.Type().Elem().Size())
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, made, nil
}

func errUnexported(pointer reflect.Type) error {
	return fmt.Errorf("%w: the embedded %v is nil, and cannot be set because it is unexported", ErrWrongType, pointer)
}

// omits reports whether the field's tag leaves v out. The error is the panic of an IsZero method.
func (f *field) omits(v reflect.Value) (omitted bool, err error) {
	switch {
	case f.omitEmpty && isEmpty(v):
		return true, nil
	case !f.omitZero:
		return false, nil
	case !f.hasIsZero:
		return v.IsZero(), nil
	}
	for v.Kind() == reflect.Interface || v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return true, nil
		}
		v = v.Elem()
	}
	err = safely(func() error { omitted = receiver[zeroer](v).IsZero(); return nil })
	return omitted, err
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

// isQuoted reports whether the option "string" applies, which it does not to a type with a converter.
func (f *field) isQuoted(converter func(reflect.Type) *Converter) bool {
	return f.quoted != nil && converter(f.plan.typ) == nil && (f.plan.elem == nil || converter(f.plan.elem.typ) == nil)
}
