package lua_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Reflection cannot make types with methods or unexported parts, so those are declared here.

// reads has only UnmarshalJSON, writes only MarshalJSON, and both both. All keep the usual form.
type (
	plain[T any] struct {
		V     T       `json:"v"`
		Count int64   `json:"count,string"`
		Ratio float32 `json:",omitempty"`
	}
	reads[T any]  plain[T]
	writes[T any] plain[T]
	both[T any]   plain[T]
)

func (r *reads[T]) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, (*plain[T])(r)) }
func (w writes[T]) MarshalJSON() ([]byte, error)    { return json.Marshal(plain[T](w)) }
func (b *both[T]) MarshalJSON() ([]byte, error)     { return json.Marshal(plain[T](*b)) }
func (b *both[T]) UnmarshalJSON(text []byte) error  { return json.Unmarshal(text, (*plain[T])(b)) }

type level int8

func (l level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "level %d", l), nil }

func (l *level) UnmarshalText(text []byte) error {
	digits, ok := strings.CutPrefix(string(text), "level ")
	n, err := strconv.ParseInt(digits, 10, 8)
	if *l = level(n); !ok {
		return errors.New("not a level")
	}
	return err
}

// optional tells a null from a field that is not there.
type optional struct{ WasNull bool }

func (o optional) IsZero() bool { return !o.WasNull }

func (o optional) MarshalJSON() ([]byte, error) {
	if o.WasNull {
		return []byte("null"), nil
	}
	return []byte("0"), nil
}

func (o *optional) UnmarshalJSON(text []byte) error {
	o.WasNull = string(text) == "null"
	return nil
}

type (
	hidden struct {
		A string
		B int `json:"C"`
	}
	embedsValue struct {
		hidden
		C bool
	}
	embedsPointer struct {
		*hidden
		D uint8
	}
	embedsNamed struct {
		hidden `json:"inner"`
	}
	tree struct {
		Kids []tree `json:"kids,omitempty"`
		Next *tree
	}
	mixture struct {
		Empty  []string
		ByID   map[int]*bool
		Levels map[level][]*int16
		Any    any
		Pair   [2]float64
		Time   time.Time `json:"time,omitzero"`
		embedsValue
	}
	blob  []byte
	blobs struct {
		Raw   []byte
		Named []blob
		ByKey map[uint16][]byte
		IP    net.IP
	}
)

func typesOf(values ...any) (types []reflect.Type) {
	for _, v := range values {
		types = append(types, reflect.TypeOf(v))
	}
	return types
}

var (
	leafTypes = append(typesOf(
		false, "", 0, int8(0), int32(0), int64(0), uint(0), uint8(0), uint32(0), uint64(0), uintptr(0), float32(0), 0.0,
		[]byte{}, blob{}, json.Number(""), json.RawMessage{}, time.Time{}, time.Duration(0), netip.Addr{}, net.IP{}, big.Int{},
		level(0), optional{}, embedsValue{}, embedsPointer{}, embedsNamed{}, tree{},
		reads[mixture]{}, reads[blobs]{}, reads[[]reads[blob]]{}, reads[writes[blobs]]{}, reads[both[blobs]]{}, reads[*uint64]{},
		writes[mixture]{}, writes[blobs]{}, writes[reads[blobs]]{}, both[mixture]{}, both[blobs]{},
	), reflect.TypeFor[any]())
	keyTypes = typesOf("", 0, int8(0), uint64(0), level(0), netip.Addr{})

	// There are few names, so that fields often hide each other.
	fieldNames = []string{"A", "B", "C", "Ab", "AB"}
	tagNames   = []string{"", "", "", "A", "a", "C", "-", "two words", "bad'name", "é"}
	tagOptions = []string{"", "", "", ",", ",omitempty", ",omitzero", ",string", ",omitempty,string"}

	edgeInts   = []int64{0, 1, 2, 3, -1, 127, -128, 255, 1 << 31, 1 << 47, 1<<53 + 1, math.MaxInt64, math.MinInt64}
	edgeFloats = []float64{
		0, 2, -0.5, 0.1, 1e-7, 7.038531e-26, 1 << 53, 1 << 60, 1e21, math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat64,
	}
	edgeStrings  = []string{"", "a", "1", "null", "AAAA", "<é\n\"\\\u2028😀\x00>", strings.Repeat("long ", 20)}
	edgeNumerals = []string{"", "0", "-7", "2.0", "0.1", "1e+300", "9007199254740993"}
	wideNumerals = []string{"9223372036854775808", "-9223372036854775809", "0.12345678901234567890123", "1e400", "1e-400"}
)

// generator makes one random type and value, and notes what is in them.
type generator struct {
	*rand.Rand
	hasBytes, hasWideNumber, hasNull bool
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) randomType(depth int) reflect.Type {
	if depth == 0 {
		return pick(g, leafTypes)
	}
	switch g.IntN(8) {
	case 0:
		return reflect.PointerTo(g.randomType(depth - 1))
	case 1:
		return reflect.SliceOf(g.randomType(depth - 1))
	case 2:
		return reflect.ArrayOf(g.IntN(3), g.randomType(depth-1))
	case 3:
		item := g.randomType(depth - 1)
		if strings.Contains(item.String(), "big.Int") { // which encoding/json writes as {} where it has no address
			item = reflect.PointerTo(item)
		}
		return reflect.MapOf(pick(g, keyTypes), item)
	case 4:
		return g.randomStruct(depth)
	}
	return pick(g, leafTypes)
}

func (g *generator) randomStruct(depth int) reflect.Type {
	var fields []reflect.StructField
	var embedded reflect.Type
	for _, i := range g.Perm(len(fieldNames))[:g.IntN(len(fieldNames))] {
		f := reflect.StructField{Name: fieldNames[i], Anonymous: depth > 1 && g.IntN(3) == 0}
		if !f.Anonymous {
			f.Type = g.randomType(depth - 1)
		} else {
			if embedded == nil || g.IntN(3) > 0 { // or else one type is embedded twice
				embedded = g.randomStruct(depth - 1)
			}
			f.Type = pick(g, []reflect.Type{embedded, reflect.PointerTo(embedded)})
		}
		options := pick(g, tagOptions)
		// encoding/json cannot read what it writes for "string" on a type with a marshaler.
		if name := f.Type.String(); !strings.HasSuffix(name, ".level") || !strings.Contains(options, "string") {
			f.Tag = reflect.StructTag(fmt.Sprintf("json:%q", pick(g, tagNames)+options))
		}
		fields = append(fields, f)
	}
	return reflect.StructOf(fields)
}

func (g *generator) wide() bool {
	is := g.IntN(20) == 0
	g.hasWideNumber = g.hasWideNumber || is
	return is
}

// fillDeclared makes values of the types that must keep an invariant.
func (g *generator) fillDeclared(v reflect.Value) bool {
	switch x := v.Addr().Interface().(type) {
	case *time.Time:
		*x = pick(g, []time.Time{{}, time.Unix(g.Int64N(1<<32), g.Int64N(1e9)).UTC()})
	case *netip.Addr:
		*x = pick(g, []netip.Addr{{}, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")})
	case *net.IP:
		*x = pick(g, []net.IP{nil, net.ParseIP("192.0.2.1")})
	case *big.Int:
		if x.SetInt64(pick(g, edgeInts)); g.wide() {
			x.SetString(pick(g, wideNumerals[:2]), 10)
		}
	case *json.Number:
		if *x = json.Number(pick(g, edgeNumerals)); g.wide() {
			*x = json.Number(pick(g, wideNumerals))
		}
	case *json.RawMessage:
		*x = json.RawMessage(pick(g, []string{"null", "[]", "{}", "[1,null]", `{"b":2.0,"a":[[]]}`, `"x"`}))
		g.hasNull = true
	case *optional:
		x.WasNull, g.hasNull = g.IntN(2) == 0, true
	case *any:
		*x = pick(g, []any{nil, true, "a", 2.5, []any{}, []any{nil, "b", nil}, map[string]any{}, map[string]any{"1": []any{0.5}}})
		g.hasNull = g.hasNull || *x == nil
	case *embedsPointer:
		if x.D = uint8(g.Int()); g.IntN(2) == 0 {
			x.hidden = &hidden{"a", 1}
		}
	default:
		return false
	}
	return true
}

func (g *generator) fill(v reflect.Value, depth int) {
	if v.CanInterface() && g.fillDeclared(v) {
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(g.IntN(2) == 0)
	case kind == reflect.String:
		v.SetString(pick(g, edgeStrings))
	case v.CanInt():
		v.SetInt(pick(g, edgeInts))
	case v.CanUint():
		if v.SetUint(uint64(pick(g, edgeInts)) % (1 << 63)); v.Type().Bits() == 64 && g.wide() {
			v.SetUint(pick(g, []uint64{1 << 63, math.MaxUint64}))
		}
	case v.CanFloat():
		if f := pick(g, append(slices.Clip(edgeFloats), g.NormFloat64())); !v.OverflowFloat(f) {
			v.SetFloat(f)
		}
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			g.fill(field, depth)
		}
	case kind == reflect.Array:
		for _, item := range v.Seq2() {
			g.fill(item, depth)
		}
	case depth == 0 || g.IntN(6) == 0:
		g.hasNull = true
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		g.fill(v.Elem(), depth-1)
	case kind == reflect.Slice:
		n := g.IntN(4)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		g.hasBytes = g.hasBytes || v.Type().Elem() == reflect.TypeFor[byte]()
		for _, item := range v.Seq2() {
			g.fill(item, depth-1)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range g.IntN(4) {
			key, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			g.fill(key, 0)
			g.fill(item, depth-1)
			v.SetMapIndex(key, item)
		}
	}
}
