package lua_test

import (
	"testing"

	"github.com/tenure/tenure/lua"
)

type Wide struct {
	Name  string
	Other [63]string
}

func TestWhatPointersAndEscapesAddIsCounted(t *testing.T) {
	s := newState(t, small)
	check(fail(s, `function times(n, v) local t = {} for i = 1, n do t[i] = v end return t end`))
	var pointers [][]*Wide
	expectError(t, eval(s, "times(200, times(200, {}))").Decode(&pointers), lua.ErrTooLarge)
	var embedded [][]struct{ *Wide }
	expectError(t, eval(s, "times(200, times(200, {Name = ''}))").Decode(&embedded), lua.ErrTooLarge)
	expectError(t, eval(s, "{v = times(200, times(200, {}))}").Decode(new(reads[[][]Wide])), lua.ErrTooLarge)
	check(eval(s, "times(50, times(200, {}))").Decode(&pointers))

	expectError(t, second(eval(s, `times(100, ("\0"):rep(1 << 16))`).MarshalJSON()), lua.ErrTooLarge)
	expectError(t, second(eval(s, `times(100, {[("<"):rep(1 << 16)] = 1})`).MarshalJSON()), lua.ErrTooLarge)
	must(eval(s, `times(100, ("x"):rep(1 << 16))`).MarshalJSON())
}
