package lua_test

import (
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
