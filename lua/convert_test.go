package lua_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tenure/tenure/lua"
)

type Audit struct {
	When time.Time `json:"when"`
	ID   string    // hidden by order's
}

type order struct {
	*Audit
	ID      uint64
	Items   []item         `lua:"items" json:"other"`
	None    []int          `lua:"none"`
	Counts  map[int]string `lua:"counts"`
	Note    *string        `lua:"note,omitempty"`
	Secret  string         `lua:"-"`
	Raw     []byte
	Pair    [2]float32
	From    netip.Addr
	Extra   any
	Nested  json.RawMessage
	private int
}

type item struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

func TestStructsMakeARoundTrip(t *testing.T) {
	s := newState(t, stressed)
	in := order{
		Audit: &Audit{When: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)}, ID: math.MaxInt64, Items: []item{{"a", math.MinInt64}},
		None: []int{}, Counts: map[int]string{10: "x", -1: "y"}, Secret: "s", Raw: []byte{0, 255}, Pair: [2]float32{0.5, 2},
		From: netip.MustParseAddr("192.0.2.1"), Extra: map[string]any{"list": []any{}, "object": map[string]any{}, "n": []any{int64(1), nil, 2.0}},
		Nested: json.RawMessage(`{"b":[],"a":1}`), private: 1,
	}
	check(s.SetGlobal("o", &in))
	expect(t, s, "return o.when, o.ID, o.items[1].name, o.note, o.Secret, o.private, o.From, o.Nested.a", "2020-01-02T03:04:05Z 9223372036854775807 a nil nil nil 192.0.2.1 1")
	var out order
	check(eval(s, "o").Decode(&out))
	if in.Secret, in.private = "", 0; !reflect.DeepEqual(in, out) {
		t.Errorf(" got %+v\nwant %+v", out, in)
	}
}

func TestDecodeTakesAnyLetterCaseAndKeepsValues(t *testing.T) {
	s := newState(t, stressed)
	var out struct {
		Status   string
		Callback lua.Value
		At       *point
	}
	check(s.SetGlobal("p", &point{1, 2}))
	check(eval(s, "{status = 'ok', callback = function() return 5 end, at = p, unknown = print, 1}").Decode(&out))
	if out.Status != "ok" || must(s.Call(background, out.Callback))[0].String() != "5" || out.At != must(lua.Userdata[*point](eval(s, "p"))) {
		t.Errorf("got %+v", out)
	}
	check(s.SetGlobal("back", &out))
	expect(t, s, "return back.Callback(), back.At:sum()", "5 3")
}

func TestMapsConvertInSortedOrder(t *testing.T) {
	s := newState(t, small)
	for want, m := range map[string]any{
		"a b c d":      map[string]any{"d": 1, "b": 1, "a": 1, "c": 1},
		"A Z a z":      map[string]bool{"z": true, "Z": true, "a": true, "A": true},
		"-5 100 200 x": map[any]int{200: 1, "x": 1, -5: 1, 100: 1},
	} {
		check(s.SetGlobal("m", m))
		expect(t, s, "local keys = {} for k in pairs(m) do keys[#keys + 1] = k end return table.concat(keys, ' ')", want)
	}
}

func TestJSONMakesARoundTrip(t *testing.T) {
	s, other := newState(t, stressed), newState(t, stressed)
	const text = `{"z":[],"a":{},"big":[9223372036854775807,-9223372036854775808],"f":[1.0,1e+300,0.1],"n":null,"holes":[null,1,null],"s":"é\"\n","7":false}`
	v := must(s.FromJSON([]byte("\uFEFF"+text+"\r\n"), lua.KeepNulls))
	for _, v := range []lua.Value{v, must(s.Copy(v)), must(other.Copy(v))} {
		if got := string(must(json.Marshal(v))); got != text {
			t.Errorf("got %s", got)
		}
	}
	if !must(v.Field("n")).IsNull() || !must(must(s.ValueOf([]*int{nil}, lua.KeepNulls)).Get(lua.Int(1))).IsNull() {
		t.Error("a null is lost")
	}
	check(s.SetGlobal("v", must(s.FromJSON([]byte(`{"n":null,"list":[1],"holes":[null,null,3]}`)))))
	for expression, want := range map[string]string{
		"table.remove(v.list) and v": `{"list":[],"holes":[null,null,3]}`, "{}": "{}", "{1, 2}": "[1,2]", "{[5] = 1}": `{"5":1}`,
		"{1, x = 2}": `{"1":1,"x":2}`, "nil": "null", "'a'": `"a"`,
	} {
		if got := string(must(eval(s, expression).MarshalJSON())); got != want {
			t.Errorf("%s: got %s, want %s", expression, got, want)
		}
	}
	for _, bad := range []string{"", "{", "[1,]", "1 2"} {
		expectMessage(t, second(s.FromJSON([]byte(bad))), "bad JSON")
	}
}

func TestWhatCannotConvertIsANamedError(t *testing.T) {
	s, other := newState(t, small), newState(t, small)
	expect(t, s, `
		cycle = {{}} cycle[1].up = cycle
		function nest(n) local t = {} for i = 2, n do t = {t} end return t end
		wide = {('x'):rep(1000)} for i = 1, 60 do wide = {wide, wide} end`, "")
	for expression, want := range map[string]error{
		"cycle": lua.ErrCycle, "nest(1000)": nil, "nest(1001)": lua.ErrTooLarge, "wide": lua.ErrTooLarge, "{print}": lua.ErrWrongType, "{io.stdout}": lua.ErrWrongType,
	} {
		v := eval(s, expression)
		expectError(t, v.Decode(new(any)), want)
		expectError(t, second(v.MarshalJSON()), want)
		if expression == "wide" {
			want = lua.ErrOutOfMemory
		}
		expectError(t, second(other.Copy(v)), want)
	}
	for _, expression := range []string{"0/0", "{1/0}", "'\\xff'", "{[{}] = 1}", "{1, ['1'] = 2}"} {
		expectError(t, second(eval(s, expression).MarshalJSON()), lua.ErrWrongType)
	}
	for expression, target := range map[string]any{
		"1.5": new(int), "-1": new(uint32), "1e300": new(float32), "'1'": new(int), "1": new(string), "{x = 1}": new([]int),
		"{[1 << 40] = 1}": new([]int), "{1, 2}": new([1]int), "{[{}] = 1}": new(map[any]int), "{}": 5, "true": (*bool)(nil),
	} {
		expectError(t, eval(s, expression).Decode(target), lua.ErrWrongType)
	}
	expectMessage(t, eval(s, "{items = {{}, {count = 'x'}}}").Decode(new(order)), `number expected, got string, at ["items"][2]["count"]`)

	type link struct{ Next *link }
	loop, object, list, deep := &link{}, map[string]any{}, []any{nil}, &link{}
	loop.Next, object["self"], list[0] = loop, object, list
	for range 1000 {
		deep = &link{deep}
	}
	for _, cyclic := range []any{loop, object, list} {
		expectError(t, second(s.ValueOf(cyclic)), lua.ErrCycle)
	}
	expectError(t, second(s.ValueOf(deep)), lua.ErrTooLarge)
	expectError(t, second(s.FromJSON([]byte(strings.Repeat("[", 1001)+strings.Repeat("]", 1001)))), lua.ErrTooLarge)
	for _, odd := range []any{make(chan int), 1i, map[bool]int{true: 1}, map[float64]int{math.NaN(): 1}, map[any]int{nil: 1}} {
		expectError(t, second(s.ValueOf(odd)), lua.ErrWrongType)
	}
	expect(t, s, "return 'usable'", "usable")
}

// roundTrip gives what x comes back as.
func roundTrip[T any](s *lua.State, x T) (back T, err error) {
	v, err := s.ValueOf(x)
	if err == nil {
		err = v.Decode(&back)
	}
	return back, err
}

func expectRoundTrip[T any](t *testing.T, s *lua.State, x T) {
	t.Helper()
	if back, err := roundTrip(s, x); err != nil || !reflect.DeepEqual(back, x) {
		t.Errorf("%#v came back as %#v, %v", x, back, err)
	}
}

func expectDecoded[T any](t *testing.T, s *lua.State, expression string, want T) {
	t.Helper()
	var got T
	if err := eval(s, expression).Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, %v; want %#v", expression, got, err, want)
	}
}

func TestAListFillsNeitherAStructNorAnObject(t *testing.T) {
	type rule struct{ Deny bool }
	s := newState(t, small)
	check(s.SetGlobal("list", lua.List))
	for _, expression := range []string{"{{deny = true}}", "{true}", "table.pack({deny = true})", "{[7] = {deny = true}}", "list()", "{deny = false, {deny = true}}"} {
		expectMessage(t, eval(s, expression).Decode(new(rule)), "a list cannot fill a struct")
	}
	expectMessage(t, eval(s, "{a = {'admin'}}").Decode(new(map[string]map[string]string)), `a list cannot fill a map, at ["a"]`)
	expectMessage(t, eval(s, "{{count = '1'}}").Decode(new(reads[int])), "cannot unmarshal array")
	expectMessage(t, eval(s, "{{count = '1', {count = '2'}}}").Decode(new([]reads[int])), "a list cannot fill a struct")
	expectDecoded(t, s, "{}", rule{})
	expectDecoded(t, s, "{'a', 'b'}", map[int]string{1: "a", 2: "b"})
}

func TestAMapWithPositionsAsKeysIsNoList(t *testing.T) {
	s, other := newState(t, stressed), newState(t, small)
	v := must(s.ValueOf(map[uint8]string{2: "b", 1: "a"}))
	if got := string(must(must(other.Copy(v)).MarshalJSON())); got != `{"1":"a","2":"b"}` {
		t.Errorf("got %s", got)
	}
	expectError(t, v.Decode(new([]string)), lua.ErrWrongType)
}

func TestAListKeepsItsNulls(t *testing.T) {
	s := newState(t, stressed)
	one := 1
	expectRoundTrip(t, s, []*int{&one, nil})
	expectRoundTrip(t, s, make([]any, 2000))
	check(s.SetGlobal("v", must(s.FromJSON([]byte(`{"list":[1,null],"gone":null}`)))))
	check(s.SetGlobal("null", lua.Null()))
	expect(t, s, "return #v.list, v.list[2] == null, v.gone", "2 true nil")
}

func TestAScriptCanMakeAnEmptyList(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("list", lua.List))
	if got := string(must(eval(s, "{list(), list{}, list(list{1}), {}}").MarshalJSON())); got != "[[],[],[1],{}]" {
		t.Errorf("got %s", got)
	}
	expectDecoded[any](t, s, "list()", []any{})
	expectMessage(t, fail(s, "list(1)"), "bad argument #1 to 'list' (table expected, got number)")
	expectMessage(t, fail(s, "list({}, {})"), "bad argument #2 to 'list'")
	expectMessage(t, fail(s, "list(setmetatable({}, {}))"), "bad argument #1 to 'list' (the table has a metatable)")
}

type folded string

func (f *folded) UnmarshalText(text []byte) error {
	*f = folded(strings.ToLower(string(text)))
	return nil
}

func TestKeysNeverMerge(t *testing.T) {
	s := newState(t, small)
	expectMessage(t, second(s.ValueOf(map[any]int{1: 1, 1.0: 2})), "two keys")
	expectMessage(t, eval(s, "{a = 1, A = 2}").Decode(&map[folded]int{"b": 0}), `two keys are the same in a map[lua_test.folded]int, at ["A"]`)
	check(s.SetGlobal("null", lua.Null()))
	expectError(t, eval(s, "{[null] = 1}").Decode(new(map[string]int)), lua.ErrWrongType)
	expectDecoded(t, s, "{A = 1, [7] = 2}", map[folded]int{"a": 1, "7": 2})
	expectDecoded(t, s, "{[0.1 + 0.2] = 1, [0.3] = 2}", map[string]int{"0.30000000000000004": 1, "0.3": 2})
	expectDecoded(t, s, "{['18446744073709551615'] = 1}", map[uint64]int{math.MaxUint64: 1})
}

type statusError struct{ Code int }

func (e *statusError) Error() string { return fmt.Sprint("status ", e.Code) }

func TestAScriptReadsTheTextOfAnError(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("top", io.EOF))
	check(s.SetGlobal("first", func() (error, int) { return &statusError{500}, 1 })) //nolint:staticcheck // a last error would be raised
	check(s.SetGlobal("v", struct {
		Field, Unset, TypedNil error
		Map                    map[string]any
		List                   []error
		Concrete               *statusError
	}{fmt.Errorf("a: %w", io.EOF), nil, (*statusError)(nil), map[string]any{"e": &statusError{404}}, []error{io.EOF}, &statusError{403}}))
	expect(t, s, "return top, first(), v.Field, v.Unset, v.TypedNil, v.Map.e, v.List[1], v.Concrete.Code", "EOF status 500 a: EOF nil nil status 404 EOF 403")
	expectRoundTrip(t, s, &statusError{403})
	expectMessage(t, second(roundTrip(s, struct{ Err error }{io.EOF})), `error expected, got string, at ["Err"]`)
}

func TestEveryFailureNamesItsPlace(t *testing.T) {
	s := newState(t, stressed)
	check(s.SetGlobal("result", func() (int, []any) { return 1, []any{1i} }))
	deep := any(make(chan int))
	for range 40 {
		deep = []any{deep}
	}
	for want, err := range map[string]error{
		`chan int, at ["a"][2]["Any"]`:  s.SetGlobal("x", map[string][]mixture{"a": {{}, {Any: make(chan int)}}}),
		`at [7]["when"]`:                s.SetGlobal("x", map[int]Audit{7: {When: time.Date(-1, 1, 1, 0, 0, 0, 0, time.UTC)}}),
		`integer, at [1]["a"][2]`:       s.SetGlobal("x", []json.RawMessage{[]byte(`{"a":[1,99999999999999999999]}`)}),
		`got function, at ["a"][2]`:     second(s.Copy(eval(s, "{a = {1, print}}"))),
		`not UTF-8, at [1]["text"]`:     second(eval(s, `{{text = "\xff"}}`).MarshalJSON()),
		`not a level, at ["Levels"][1]`: eval(s, "{Levels = {{}}}").Decode(new(struct{ Levels map[level]any })),
		`[1]...[1]`:                     s.SetGlobal("x", map[string]any{"deep": deep}),
		`bad result #2: Lua has nothing like a complex128, at [1]`: fail(s, "result()"),
	} {
		expectMessage(t, err, want)
	}
}

func TestATypeThatNeverEndsIsTooLarge(t *testing.T) {
	type pointer *pointer
	s := newState(t, small)
	expectError(t, lua.Int(1).Decode(new(pointer)), lua.ErrTooLarge)
	expectError(t, eval(s, "{v = 1}").Decode(new(reads[pointer])), lua.ErrTooLarge)
}

func TestDecodeFillsWhatIsThereAlready(t *testing.T) {
	s := newState(t, small)
	got := struct {
		embedsPointer
		Spec   any
		Counts map[string]int
	}{embedsPointer{hidden: &hidden{B: 1}}, &item{Count: 2}, map[string]int{"a": 1, "b": 1}}
	check(eval(s, "{A = 'a', Spec = {name = 'n'}, Counts = {b = 2}}").Decode(&got))
	if text := string(must(json.Marshal(got))); text != `{"A":"a","C":1,"D":0,"Spec":{"name":"n","count":2},"Counts":{"a":1,"b":2}}` {
		t.Errorf("got %s", text)
	}
}

func TestTagsOmitWhatIsZeroOrEmpty(t *testing.T) {
	type record struct {
		Unset time.Time `json:"unset,omitzero"`
		Zero  []int     `json:"zero,omitzero"`
		Empty []int     `json:"empty,omitempty"`
		Count int       `json:"count"`
	}
	v := must(newState(t, small).ValueOf(record{Zero: []int{}, Empty: []int{}}))
	if got, want := string(must(v.MarshalJSON())), `{"zero":[],"count":0}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
