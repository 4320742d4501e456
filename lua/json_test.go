package lua_test

import (
	"encoding/json"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
)

func TestIntegerKeysComeBackFromJSON(t *testing.T) {
	s := newState(t, small)
	want := map[int64]string{-1: "a", 7: "b", math.MaxInt64: "c"}
	var got map[int64]string
	err := must(s.FromJSON(must(must(s.ValueOf(want)).MarshalJSON()))).Decode(&got)
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, table := range []string{`{x = "a"}`, `{["01"] = "a"}`, `{["1"] = "a", "b"}`} {
		expectError(t, eval(s, table).Decode(&got), lua.ErrWrongType)
	}
}

func TestVeryDeepJSONIsTooLarge(t *testing.T) {
	text := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	expectError(t, second(newState(t, small).FromJSON([]byte(text))), lua.ErrTooLarge)
}

func TestJSONThatIsNotUnicodeIsRefusedWithItsOffset(t *testing.T) {
	s := newState(t, small)
	for text, want := range map[string]string{
		"{\"caf\xe9\":1,\"caf\xe8\":2}": "offset 5: the byte 0xe9 is not UTF-8",
		"\uFEFF[\"\uFFFD\xc3\"]":        "offset 8: the byte 0xc3",
		"\xff\xfe1\x00":                 "offset 0: the byte 0xff",
		`["\ud83d"]`:                    `offset 2: \ud83d is half`,
		`"\\\ude00\ud83d"`:              `offset 3: \ude00 is half`,
		`"\ud83d\u0041"`:                `offset 1: \ud83d is half`,
		`"a","b"`:                       "offset 3: invalid character ','",
		`"`:                             "offset 0: unexpected end",
		"\uFEFF[1,]":                    "offset 6: invalid character ']'",
	} {
		expectMessage(t, second(s.FromJSON([]byte(text))), want)
	}
	expectMessage(t, second(s.ValueOf(json.RawMessage("\"\xe9\""))), "offset 1")
	if got := must(s.FromJSON([]byte(` "\ud83d\ude00 \\ud83d \ufffd\"" `))).String(); got != "😀 \\ud83d \uFFFD\"" {
		t.Errorf("got %q", got)
	}
}
