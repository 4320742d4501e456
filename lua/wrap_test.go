package lua_test

import (
	"testing"

	"github.com/tenure/tenure/lua"
)

func TestWrappedArgumentsShareOneBound(t *testing.T) {
	s := newState(t, small)
	check(s.SetGlobal("strings", func(args ...string) int { return len(args) }))
	check(s.SetGlobal("values", func(args ...any) int { return len(args) }))
	check(s.SetGlobal("handles", func(args ...lua.Value) int { return len(args) }))
	check(fail(s, `local a = ("x"):rep(1 << 20) t = {} for i = 1, 100 do t[i] = a end`))
	expectMessage(t, fail(s, "strings(table.unpack(t))"), "too large")
	expectMessage(t, fail(s, "values(table.unpack(t))"), "too large")
	expect(t, s, "return strings(table.unpack(t, 1, 10)), values(table.unpack(t, 1, 10)), handles(table.unpack(t))", "10 10 100")
}
