package lua_test

import (
	"testing"

	"github.com/tenure/tenure/lua"
)

func TestATemplateLeavesOutWhatAnEndedScopeHeld(t *testing.T) {
	private := lua.Class[int]{Name: "private"}
	open, ended := newState(t, small), newState(t, small)
	must(private.New(open, 1))
	expectError(t, second(open.Template()), lua.ErrNotCloneable)
	check(ended.Scope(func() error { return second(private.New(ended, 1)) }))
	must(ended.Template())
}
