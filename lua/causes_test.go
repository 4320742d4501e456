package lua_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
)

func TestAnUncaughtErrorUnwrapsToItsGoError(t *testing.T) {
	s := newState(t, small)
	denied, long := errors.New("denied"), errors.New(strings.Repeat("x", 70_000))
	check(s.SetGlobal("fetch", func() error { return denied }))
	check(s.SetGlobal("long", func() error { return long }))
	check(s.SetGlobal("rollback", func() error { return errors.New("no transaction") }))
	check(s.SetGlobal("validate", func(c lua.Call) error { return c.ArgError(1, denied) }))
	check(s.SetGlobal("take", func(any) {}))
	expectError(t, fail(s, "validate(1)"), denied)
	expectError(t, fail(s, "local t = {} t[1] = t take(t)"), lua.ErrCycle)
	expectError(t, fail(s, "local _, e = pcall(fetch) pcall(rollback) error(e)"), denied)
	expectError(t, fail(s, "local x <close> = setmetatable({}, {__close = function() pcall(rollback) end}) fetch()"), denied)
	if !errors.Is(fail(s, "long()"), long) {
		t.Error("a long error does not unwrap")
	}
	if err := fail(s, "pcall(fetch) error('other')"); errors.Is(err, denied) {
		t.Errorf("%v unwraps to an error that was caught", err)
	}
}
