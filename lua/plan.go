package lua

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
)

// plan is what conversion needs to know of a Go type. It never changes once planOf has given it out.
type plan struct {
	typ       reflect.Type
	kind      reflect.Kind
	elem, key *plan
	// A struct's fields, as Lua names them and as JSON does.
	fields, jsonFields *fieldSet

	// marshaler is the method that converts a value with an address, and copyMarshaler one without.
	marshaler, copyMarshaler format
	unmarshaler              format
	// As a map's key, a type can use only the methods for text.
	writesText, readsText bool

	isValue, isJSONNumber bool
	isBytes               bool // a slice that is a string in Lua, and base64 in JSON
	isOpaqueError         bool // a struct that has nothing to show but its Error method
}

// format is what a type's own method writes or reads.
type format uint8

const (
	noFormat format = iota
	luaFormat
	jsonFormat
	textFormat
)

var (
	valueType      = reflect.TypeFor[Value]()
	errorType      = reflect.TypeFor[error]()
	jsonNumberType = reflect.TypeFor[json.Number]()
	rawJSONType    = reflect.TypeFor[json.RawMessage]()
)

var plans sync.Map // of reflect.Type to *plan

func planOf(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	drafts := planner{}
	p := drafts.plan(t)
	for t, p := range drafts {
		plans.Store(t, p)
	}
	return p
}

// planner holds plans back until all are whole, since types can refer to each other.
type planner map[reflect.Type]*plan

func (drafts planner) plan(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	} else if p := drafts[t]; p != nil {
		return p
	}
	p := &plan{typ: t, kind: t.Kind(), isValue: t == valueType, isJSONNumber: t == jsonNumberType}
	drafts[t] = p
	p.findMethods()
	switch p.kind {
	case reflect.Map:
		p.key, p.elem = drafts.plan(t.Key()), drafts.plan(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		p.elem = drafts.plan(t.Elem())
		p.isBytes = p.kind == reflect.Slice && p.elem.kind == reflect.Uint8 && p.elem.marshaler == noFormat
	case reflect.Struct:
		p.fields, p.jsonFields = drafts.fieldSets(t)
		p.isOpaqueError = len(p.fields.list) == 0 && implements[error](reflect.PointerTo(t))
	}
	return p
}

func implements[I any](t reflect.Type) bool { return t.Implements(reflect.TypeFor[I]()) }

// findMethods finds none for a pointer or an interface: their methods are those of what they lead to.
func (p *plan) findMethods() {
	if p.kind == reflect.Pointer || p.kind == reflect.Interface {
		return
	}
	pointer := reflect.PointerTo(p.typ)
	p.readsText = implements[encoding.TextUnmarshaler](pointer)
	p.writesText = implements[encoding.TextMarshaler](p.typ) || p.readsText && implements[encoding.TextMarshaler](pointer)
	if implements[json.Unmarshaler](pointer) {
		p.unmarshaler = jsonFormat
	} else if p.readsText {
		p.unmarshaler = textFormat
	}
	p.marshaler, p.copyMarshaler = marshalerOf(pointer), marshalerOf(p.typ)
	// encoding/json skips a pointer's marshaler here, and so writes what the unmarshaler cannot read:
	// a big.Int as {}. MarshalLua is skipped, since a userdata for a copy would hide changes from the host.
	if p.copyMarshaler == noFormat && p.unmarshaler != noFormat && p.marshaler != luaFormat {
		p.copyMarshaler = p.marshaler
	}
}

func marshalerOf(t reflect.Type) format {
	switch {
	case implements[Marshaler](t):
		return luaFormat
	case implements[json.Marshaler](t):
		return jsonFormat
	case implements[encoding.TextMarshaler](t):
		return textFormat
	}
	return noFormat
}

// marshalsData reports whether the type's Lua form is what its own method writes, and not its parts.
func (p *plan) marshalsData() bool { return p.marshaler == jsonFormat || p.marshaler == textFormat }

func (p *plan) isInt() bool     { return reflect.Int <= p.kind && p.kind <= reflect.Int64 }
func (p *plan) isUint() bool    { return reflect.Uint <= p.kind && p.kind <= reflect.Uintptr }
func (p *plan) isFloat() bool   { return p.kind == reflect.Float32 || p.kind == reflect.Float64 }
func (p *plan) isNumeric() bool { return p.isInt() || p.isUint() || p.isFloat() }
func (p *plan) isAny() bool     { return p.kind == reflect.Interface && p.typ.NumMethod() == 0 }

// receiver gives v, or a copy if it has no address, as the interface I that a pointer to it satisfies.
func receiver[I any](v reflect.Value) I {
	if !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		v = copied
	}
	return v.Addr().Interface().(I)
}
