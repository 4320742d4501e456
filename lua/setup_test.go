package lua_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
)

var background = context.Background()

// stressed moves objects at nearly every allocation, so that a stale reference shows.
var stressed = lua.Options{Heap: tenure.Config{Limit: 8 * tenure.MiB, StressEvery: 3, Verify: true}}

var small = lua.Options{Heap: tenure.Config{Limit: 4 * tenure.MiB}}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func second[T any](_ T, err error) error { return err }

func newState(t testing.TB, options lua.Options) *lua.State {
	s := must(lua.New(options))
	t.Cleanup(func() {
		if err := s.Heap().Verify(); err != nil && !errors.Is(err, lua.ErrClosed) {
			t.Error(err)
		}
		if err := s.Close(background); err != nil && !errors.Is(err, lua.ErrClosed) {
			t.Error(err)
		}
	})
	return s
}

func eval(s *lua.State, expression string) lua.Value {
	return must(s.RunString(background, "test", "return "+expression))[0]
}

func fail(s *lua.State, source string) error { return second(s.RunString(background, "test", source)) }

// expect compares what a script returns, as text.
func expect(t *testing.T, s *lua.State, source, want string) {
	t.Helper()
	results, err := s.RunString(background, "test", source)
	if got := strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(results), "["), "]"); err != nil || got != want {
		t.Errorf("%s\n got %s, %v\nwant %s", source, got, err, want)
	}
}

func expectError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func expectMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
